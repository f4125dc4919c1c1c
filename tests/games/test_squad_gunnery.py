"""What decides a fight in Squad Commander: facing, range, charge and position. The figures are the manual's."""

import numpy as np
import pytest

from engine import Transform, World, math3d
from engine.kits.combat import Formation, Gunner, Health, Hit, Projectile, Target
from engine.runner import default_plugins
from games.squad import SquadCommander
from games.squad.commander import best_orders
from games.squad.fleet import Fighter, Squad, form_squads, give_formation, give_order, give_task
from games.squad.launching import launch
from games.squad.leaders import way_round
from games.squad.mission_data import RockField
from games.squad.rocks import strew_rocks
from games.squad.vessels import Gun, commission, moor, training_guns
from games.squad.wiring import battle_systems
from tests.games.lazy import begun

AHEAD, SIDE, BEHIND = np.array([(0, 0, -1.0), (1, 0, 0), (0, 0, 1)])


@pytest.fixture(scope="module")
def data():
    return begun(SquadCommander(), 1).game.data


class Bout:
    """An enemy squad at the origin, in Delta and facing -Z, and an allied one at `place`. Both keep Tight."""

    def __init__(self, data, place, kind="fighter"):
        self.world = world = World(1, 1 << 10)
        self.data = data
        self.own = self._squad(0, place, kind)
        self.other = self._squad(1, (0, 0, 0), "fighter")
        world.add_plugins(*battle_systems(data, 9), training_guns, defaults=default_plugins())

    def _squad(self, side, place, kind):
        squad = Squad(side, order="tight", kind=kind)
        squads = form_squads(self.world, self.data, squad, np.array([place], float), math3d.euler(0.0))
        give_formation(self.world, self.data, squads, "delta")
        launch(self.world, self.data, squads)
        return int(squads[0])

    def squad(self, entity):
        return self.world.get(entity, Squad)

    def share_of_a_hit(self, weapon="ally", target=None):
        """From our leader, at theirs."""
        world, target = self.world, target or self.squad(self.other).leader
        health = world.get(target, Health)
        before = health.hull + health.shield
        point = world.get(target, Transform).position.copy()
        world.emit(Hit(target, 10.0, self.squad(self.own).leader, point, side=0, weapon=weapon))
        world.step()
        return (before - health.hull - health.shield) / 10

    def run(self, seconds):
        for _ in range(round(seconds * 60)):
            self.world.step()

    def make_unbreakable(self):
        self.world.columns(Health).hull[self.world.rows(Health)] = 1e9


@pytest.mark.parametrize(("way", "share"), [(AHEAD, 0.42), (SIDE, 1.8), (BEHIND, 2.3)])
def test_a_formation_is_strong_ahead_and_weak_behind_whatever_the_orders(data, way, share):
    for order in ("tight", "escort", "envelop"):
        bout = Bout(data, way * 100)
        give_order(bout.world, data, np.array([bout.own]), order)
        assert bout.share_of_a_hit() == pytest.approx(share)


@pytest.mark.parametrize(
    ("weapon", "metres", "share"),
    [("ally", 120, 1), ("ally", 215, 0.625), ("ally", 400, 0.25), ("ally_lance", 100, 0.25), ("ally_lance", 380, 1)],
)
def test_a_gun_is_strong_near_and_a_lance_far_off(data, weapon, metres, share):
    assert Bout(data, SIDE * metres).share_of_a_hit(weapon) == pytest.approx(1.8 * share, abs=0.01)


def test_a_spent_squad_has_weak_guns_and_no_shields(data):
    for who, share in (("own", 0.42 * 0.45), ("other", 1.3)):
        bout = Bout(data, AHEAD * 100)
        squad = bout.squad(getattr(bout, who))
        squad.charge, squad.is_spent = 0.0, True
        assert bout.share_of_a_hit() == pytest.approx(share)


def test_a_squad_that_has_dug_in_is_stronger_ahead_and_slow_to_turn(data):
    bout = Bout(data, AHEAD * 100)
    give_task(bout.world, np.array([bout.other]), "hold")
    assert bout.share_of_a_hit() == pytest.approx(0.42 * 0.6)
    bout = Bout(data, BEHIND * 200)
    give_task(bout.world, np.array([bout.other]), "hold")
    bout.run(4)
    assert 5 < np.degrees(math3d.angle_between(bout.world.get(bout.other, Formation).frame, math3d.euler(0.0))) < 10.5


def test_charge_lasts_fourteen_seconds_out_of_formation_and_comes_back_in_it(data):
    bout = Bout(data, BEHIND * 3000)
    own = bout.squad(bout.own)
    give_order(bout.world, data, np.array([bout.own]), "attack")
    bout.run(13.5)
    assert not own.is_spent
    bout.run(1.5)
    assert own.is_spent and own.loose == 8
    give_order(bout.world, data, np.array([bout.own]), "tight")
    bout.run(6)
    assert own.charge == pytest.approx(0.5, abs=0.03) and not own.is_spent


def test_a_squad_that_is_sent_round_keeps_out_of_range_until_it_is_behind(data):
    bout = Bout(data, AHEAD * 500)
    bout.make_unbreakable()
    give_task(bout.world, np.array([bout.other]), "hold")
    give_task(bout.world, np.array([bout.own]), "flank", mark=bout.other, point=BEHIND)
    pose = bout.world.get(bout.own, Transform)
    while bout.squad(bout.own).task == "flank":
        bout.run(0.5)
        assert math3d.length(pose.position) > 280 and bout.world.time < 30
    assert pose.position[2] > 2 * abs(pose.position[0])


def test_the_way_round_starts_along_the_tangent():
    place = way_round(np.array((0.0, 0.0, 800.0)), math3d.normalize(np.array((1.0, 0.0, -1.0))), 400.0)
    assert place == pytest.approx((400 * np.sin(np.pi / 3), 0, 200))


@pytest.mark.parametrize(("way", "share", "is_fired_on"), [(AHEAD, 0.4, True), (BEHIND, 1.8, False)])
def test_a_carriers_stern_is_thin_and_out_of_her_guns_arc(data, way, share, is_fired_on):
    bout = Bout(data, (5000, 0, 0) + way * 300, "lancer")
    hull = moor(bout.world, data.vessels["carrier"], 1, Transform((5000, 0, 0)))
    commission(bout.world, data, hull, "carrier", 1, "Malice")
    assert bout.share_of_a_hit("ally_lance", hull) == pytest.approx(share)
    bout.run(0.6)
    aiming = [gunner for _, (_, gunner) in bout.world.query(Gun, Gunner) if gunner.aim.any()]
    assert {gunner.free for gunner in aiming} == {is_fired_on}


def test_a_rock_stops_shots(data):
    bout = Bout(data, BEHIND * 240)
    give_task(bout.world, np.array([bout.own, bout.other]), "hold", point=[BEHIND * 240, (0, 0, 0)])
    strew_rocks(bout.world, RockField((0, 0, 120), (0, 0, 0), 1, (100, 100)))
    bout.run(3)
    assert bout.world.each(Projectile)
    assert all(health.since_hit > 3 for _, (_, health) in bout.world.query(Fighter, Health))


@pytest.mark.parametrize(
    ("metres", "charge", "foe_is_spent", "order"),
    [(600, 1.0, False, "tight"), (200, 1.0, False, "envelop"), (200, 0.5, False, "tight"), (200, 0.5, True, "attack")],
)
def test_the_commander_breaks_only_when_he_is_near_and_charged_or_the_foe_is_spent(
    data, metres, charge, foe_is_spent, order
):
    bout = Bout(data, AHEAD * metres)
    target = bout.world.get(bout.squad(bout.other).leader, Target)
    target.entity, target.distance = bout.squad(bout.own).leader, metres
    bout.squad(bout.other).charge, bout.squad(bout.own).is_spent = charge, foe_is_spent
    assert best_orders(bout.world, np.array([bout.other]))[0].tolist() == [order]
