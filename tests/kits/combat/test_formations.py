import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, EngineError, Transform, World
from engine.ai import Boid, Match, Steering
from engine.ai.flocking import drive_boids
from engine.ai.steering import steer, wander_by_chance
from engine.kits.combat import Formation, FormationShape, Slot
from engine.kits.combat.formations import FormationPlugin
from engine.physics.body import move_bodies

SHAPES = {"vee": FormationShape([(-1, 0, 1), (1, 0, 1), (0, 1, 2)])}


def squad(shape="vee", **slot):
    world, pose = World(max_entities=16), Transform(rotation=Rotation.from_euler("y", 1.0).as_quat())
    world.set_systems([*FormationPlugin(SHAPES).systems(), wander_by_chance, steer, drive_boids, move_bodies])
    leader = world.spawn(pose, Body((5, 0, 0)), Formation(shape, spacing=4))
    world.spawn_batch(4, Transform(), Body(), Steering(30, 30), Boid(), Match(), Slot(leader, np.arange(4), **slot))
    return world, pose


def test_followers_take_their_places_in_the_leaders_frame_and_extras_fall_in_behind():
    world, pose = squad()
    for _ in range(600):
        world.step()
    places = Rotation.from_quat(pose.rotation).inv().apply(world.columns(Transform).position[1:5] - pose.position)
    assert places == pytest.approx(4 * np.array([(-1, 0, 1), (1, 0, 1), (0, 1, 2), (-1, 0, 3)]), abs=0.01)


def test_a_slot_that_is_not_held_leaves_the_goal_alone():
    world, _ = squad(held=False)
    world.step()
    assert not world.columns(Match).target.any()


def test_an_unknown_shape_is_named():
    with pytest.raises(EngineError, match=r"unknown formation 'vea'.*vee"):
        squad("vea")[0].step()
