import math

import numpy as np
import pytest

from engine import Body, Transform, math3d
from engine.collision import Collider
from engine.physics import Joint, JointBroken, RigidBody

pytestmark = pytest.mark.usefixtures("floor")


def bob(world, place, *more, turn=(0, 0, 0, 1), **settings):
    entity = world.spawn(Transform(place, turn), Collider(0.05), RigidBody(can_sleep=False, **settings), *more)
    return entity, world.get(entity, Transform)


@pytest.mark.parametrize("kind", ["hinge", "ball"])
def test_a_pendulum_has_its_period(world, run, kind):
    _, pose = bob(world, (0.1, 5, 0), Joint(kind, anchor=(-0.1, 2, 0), axis=(0, 0, 1)))
    run(math.pi * math.sqrt(2 / 9.81))
    assert pose.position == pytest.approx((-0.1, 5, 0), abs=0.005)


@pytest.mark.filterwarnings("ignore:.*only one limit")
def test_a_motor_turns_a_hinge_the_right_way_up_to_its_limit(world, run):
    entity, pose = bob(
        world, (0, 5, 0), joint := Joint("hinge", speed=1, strength=50, high=1.2), turn=math3d.euler(0.5)
    )
    run(0.5)
    assert world.get(entity, Body).spin == pytest.approx((0, 1, 0), abs=0.01)
    run(2)
    assert math3d.heading(pose.rotation) == pytest.approx(1.7, abs=0.02)
    joint.speed = -2
    run(0.5)
    assert math3d.heading(pose.rotation) == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize(("strength", "height"), [(0, 3), (5, 3), (50, 6)])
def test_a_slider_keeps_to_its_axis_and_a_weak_motor_cannot_lift_it(world, run, strength, height):
    _, pose = bob(
        world, (0, 5, 0), Joint("slider", low=-2, high=1, speed=bool(strength), strength=strength), Body((3, 0, 0))
    )
    run(2)
    assert pose.position == pytest.approx((0, height, 0), abs=0.02)


def test_a_spring_sags_by_weight_over_stiffness(world, run):
    _, pose = bob(world, (0, 7, 0), Joint("spring", other_anchor=(0, 9, 0), rest=2, stiffness=40, damping=10), mass=2)
    run(5)
    assert pose.position == pytest.approx((0, 7 - 2 * 9.81 / 40, 0), abs=0.02)


def test_a_fixed_joint_holds_two_together_until_one_goes(world, run):
    first, a = bob(world, (0, 50, 0), Body((0, 0, 3)), turn=math3d.euler(1, 2))
    second, b = bob(world, (0.2, 50, 0))
    joint = world.spawn(Joint("fixed", first, body=second))
    run(1)
    assert np.linalg.norm(a.position - b.position) == pytest.approx(0.2, abs=0.01)
    assert math3d.angle_between(math3d.multiply(b.rotation, math3d.euler(1, 2)), a.rotation) < 0.05
    world.despawn(first)
    assert run(0.1, JointBroken) == [JointBroken(joint)] and not world.has(joint, Joint)
