import numpy as np
import pytest

from engine import Body, Transform, math3d
from engine.ai import Brain, Flee, Patrol, Pursue, Seek, State, Steering, Transition
from engine.ai.steering import steer, wander_by_chance
from engine.kits.combat import Health, Target, Team
from engine.kits.combat.targeting import TargetPlugin
from games.spacecombat.dogfight import Dogfighter, dogfight_by

STATES = {
    "patrol": State(transitions=[Transition("tracking", "attack")]),
    "attack": State(transitions=[Transition("close", "break away")]),
    "break away": State(transitions=[Transition("clear", "attack"), Transition("faced", "jink")]),
    "jink": State(),
}


@pytest.fixture
def duel(world):
    """A fighter that cannot move, at the origin, and a way to put its enemy somewhere on +X."""
    world.warn_of_unserved = False
    world.set_systems([*TargetPlugin().systems(), dogfight_by(STATES), wander_by_chance, steer])
    goals = Patrol(point=(0, 0, 9e3)), Seek(), Flee(), Pursue()
    mind = Brain(), Target(range=500, interval=0), Dogfighter(80, 100, 300)
    fighter = world.spawn(Transform(), Body(), Steering(), Team(1), Health(), *mind, *goals)
    world.spawn(pose := Transform(), Team(0), Health())

    def after(distance, facing=(1, 0, 0)):
        pose.position, pose.rotation = (distance, 0, 0), math3d.look_rotation(facing)
        for _ in range(3):
            world.step()
        return world.get(fighter, Brain).state, world.get(fighter, Steering).wanted.round(6).tolist()

    return fighter, after


def test_a_pass_goes_from_patrol_to_attack_to_breaking_away_and_round_again(duel):
    _, after = duel
    assert after(501)[0] == "patrol"
    assert after(499) == after(101) == ("attack", [80, 0, 0])
    assert after(99) == after(299) == ("break away", [-80, 0, 0])
    assert after(301)[0] == "attack"


def test_it_jinks_aside_only_when_faced(duel):
    _, after = duel
    assert after(99, (-1, 0.4, 0))[0] == "break away"
    state, wanted = after(99, (-1, 0.1, 0))
    assert state == "jink" and np.hypot(*wanted[1:]) > 5


def test_a_hit_from_beyond_its_notice_wakes_it(world, duel):
    fighter, after = duel
    world.get(fighter, Health).since_hit = 0.0
    assert after(2000)[0] == "attack"
