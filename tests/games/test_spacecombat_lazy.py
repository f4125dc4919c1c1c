"""Space Combat needs its pilot: no input, one held key and parking each lose, and the flagship is dangerous."""

import numpy as np
import pytest

from engine import Transform, math3d
from engine.ai import Brain, lay_route
from engine.collision import SolidMesh
from engine.kits.combat import Arsenal, Health, Hit, WaveProgress
from engine.kits.flight import Cruise, CruisePilot
from games.spacecombat import SpaceCombat
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.spawning import Bounty, Player, spawn_raider
from tests.games.lazy import begun, holding, play, slow

SEEDS = (0, 1, 2)


def own(runner, cls):
    return runner.world.get(runner.world.first(Player), cls)


def shot_down(runner, player, seconds):
    """The wave in which the ship was lost."""
    play(runner, seconds, player, lambda: own(runner, Health).hull <= 0)
    assert own(runner, Health).hull <= 0
    return runner.world.resource(WaveProgress).number


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("key", ["", "gun", "missile", "up", "left", "accelerate", "decelerate"])
def test_no_input_or_one_held_key_loses(key, seed):
    assert shot_down(begun(SpaceCombat(), seed), holding(*key.split()), 240) <= (2 if key in ("gun", "missile") else 1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_parking_far_above_the_field_loses(seed):
    runner = begun(SpaceCombat(), seed)
    play(runner, 1, holding())
    own(runner, Transform).position, own(runner, Cruise).speed = (0, 2700, 0), 0.0
    assert shot_down(runner, holding(), 180) == 1


def test_raiders_who_patrol_in_vain_come_looking():
    runner = begun(SpaceCombat(), 0)
    runner.game.data.mission.patience = 1.0
    play(runner, 0.5, holding())
    own(runner, Transform).position = 0, 2500, 0
    for seconds, state in ((0.5, "patrol"), (1.5, "attack")):
        play(runner, seconds, holding())
        assert {brain.state for _, brain in runner.world.each(Brain)} == {state}


@pytest.mark.parametrize(("weapon", "hounds"), [("tail_gun", 2), ("pulse", 0), ("seeker", 0)])
def test_hunters_come_for_a_pilot_who_lands_no_hits(weapon, hounds):
    runner = begun(SpaceCombat(), 0)
    world = runner.world
    play(runner, 0.5, holding())
    own(runner, Player).lull = runner.game.data.mission.lull - 0.2
    world.emit(Hit(world.first(Dogfighter), 1.0, world.first(Player), weapon=weapon))
    play(runner, 0.5, holding())
    assert [bounty.label for _, bounty in world.each(Bounty)].count("Hound") == hounds


def before_the_flagship(seed, place):
    """The player at rest in empty space, facing a flagship that is alone and still."""
    runner = begun(SpaceCombat(), seed)
    world, data = runner.world, runner.game.data
    world.despawn(world.entities(SolidMesh))
    world.resource(WaveProgress).delay = data.mission.lull = 1e9
    flagship = spawn_raider(world, data, data.ships["leviathan"], np.zeros(3), lay_route(world, [(0, 0, -1)])[0])
    world.remove(flagship, Cruise, CruisePilot)
    world.add(world.first(Player), Transform(place, math3d.look_rotation(np.negative(place) + 0.01)))
    own(runner, Cruise).speed = 0.0
    return runner


@pytest.mark.parametrize(
    ("seed", "place"),
    [(0, (0, -500, 0)), slow(1, (0, 0, -500)), slow(2, (0, 0, 500)), slow(3, (500, 0, 0)), slow(4, (0, 500, 0))],
)
def test_a_ship_stopped_500_m_from_the_flagship_is_lost_within_half_a_minute(seed, place):
    shot_down(before_the_flagship(seed, place), holding(), 30)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "place"), [(0, (1150, 0, 0)), (1, (0, 0, 1300)), (2, (0, 1100, 300))])
def test_the_flagship_cannot_be_sniped_from_beyond_its_turrets(seed, place):
    runner = before_the_flagship(seed, place)
    own(runner, Arsenal).selected["gun"] = runner.game.data.player.guns.index("lance")
    shot_down(runner, holding("gun"), 160)
    flagship = runner.world.get(runner.world.first(Dogfighter), Health)
    assert flagship.hull > 0 and flagship.since_hit < 3
