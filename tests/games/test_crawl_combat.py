import numpy as np
import pytest

from engine import Transform
from engine.ai import Brain, State
from engine.collision import Slider, Walls
from engine.collision.sliding import move_sliders
from engine.content import read_catalogue
from engine.ecs.lifetime import count_down_lifetimes
from engine.kits.combat import Health, Team
from engine.kits.combat.health import HealthPlugin
from engine.kits.tiles import Figure, on_map
from engine.navigation import Chaser, ChaserPlugin
from engine.physics.body import move_bodies
from engine.scene import Sprite
from games.crawl.attacks import Attack
from games.crawl.combat import Attacked, Blow, Combatant, Rolled, carry_out_attacks, fly_shots, recover
from games.crawl.prowling import Prowler, prowl

ATTACKS = {
    "sword": Attack("Sword", dice="d6"),
    "bow": Attack("Bow", "arrow", reach=8),
    "bolt": Attack("Bolt", "missile", "10", reach=8, speed=5),
    "ball": Attack("Ball", "missile", "10", reach=8, speed=5, blast=2),
}


def fighter(world, x, y, side, **more):
    parts = Slider(0.6), Sprite(), Figure(), Health(1e6, 1e6), Team(side), Combatant(attack="sword", recoil=0, **more)
    return world.spawn(Transform((x, 0, y)), *parts)


def rolls(world, ticks):
    return [event for _ in range(ticks) for event in world.step() or world.events(Rolled)]


@pytest.fixture
def hero(world):
    world.set_resource(Walls(np.zeros((20, 20), bool)))
    minds = prowl.given(states=read_catalogue("crawl/minds.toml", State))
    world.set_systems(
        [
            minds,
            *ChaserPlugin().systems(),
            fly_shots.given(attacks=ATTACKS),
            carry_out_attacks.given(attacks=ATTACKS),
            recover,
            move_sliders,
            move_bodies,
            *HealthPlugin().systems(),
            count_down_lifetimes,
        ]
    )
    return fighter(world, 5.5, 5.5, 0, abilities={"str": 16}, level=2)


def test_blows_hit_and_hurt_as_often_as_the_dice_say(world, hero):
    foe = fighter(world, 6.5, 5.5, 1, armour=17)
    for _ in range(4000):
        world.emit(Blow("sword", side=0, skill=6, bonus=3, target=foe))
    damage = np.array([event.damage for event in rolls(world, 1)])
    assert (damage > 0).mean() == pytest.approx(0.5, abs=0.03)
    assert damage.mean() == pytest.approx(0.45 * 6.5 + 0.05 * 10, abs=0.2)
    assert world.get(foe, Health).hull == 1e6 - damage.sum()


def test_a_swing_reaches_only_the_foes_in_its_arc(world, hero):
    ahead, _, _, _ = (fighter(world, *at) for at in [(6.5, 5.9, 1), (4.5, 5.5, 1), (8, 5.5, 1), (6.3, 5, 0)])
    world.emit(Attacked(hero, "sword", (1, 0)))
    (event,) = rolls(world, 1)
    assert (event.victim, event.check.bonus) == (ahead, 3 + 2 + 1)


@pytest.mark.parametrize(("attack", "step", "count"), [("bolt", 0, 1), ("bolt", 3, 0), ("bow", 3, 1)])
def test_a_missile_can_be_dodged_and_an_arrow_cannot(world, hero, attack, step, count):
    world.get(fighter(world, 11.5, 5.5, 1), Slider).velocity = 0, step
    world.emit(Attacked(hero, attack, (1, 0)))
    assert len(rolls(world, 120)) == count


def test_a_wall_stops_a_missile_and_its_blast_is_saved_against_for_half(world, hero):
    world.resource(Walls).solid[:, 9] = True
    near = [fighter(world, 8.5, y, 1) for y in (4.5, 6.6)]
    fighter(world, 10.4, 5.5, 1)
    world.emit(Attacked(hero, "ball", (1, 0)))
    events = rolls(world, 120)
    assert [event.victim for event in events] == near
    assert all(event.damage == (6 if event.check.passed else 13) for event in events)


def test_a_prowler_wanders_notices_chases_strikes_and_flees(world, hero):
    monster = fighter(world, 15.5, 15.5, 1)
    world.add(monster, Brain(), Chaser(), Prowler(hero, sight=4, flees=0.5))

    def states(ticks):
        return list(dict.fromkeys(world.step() or world.get(monster, Brain).state for _ in range(ticks)))

    assert states(200) == ["rest", "wander"] and tuple(on_map(world, monster)) != (15.5, 15.5)
    world.get(monster, Prowler).sight = 30
    assert states(480) == ["notice", "chase", "wind_up", "strike"]
    world.get(monster, Health).hull = 10
    assert "flee" in states(100) and np.linalg.norm(on_map(world, monster) - 5.5) > 2.5
