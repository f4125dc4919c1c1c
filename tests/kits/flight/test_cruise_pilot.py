import numpy as np
import pytest
from scipy.optimize import brentq

from engine import Body, Transform, math3d
from engine.ai import Seek, Steering
from engine.ai.steering import steer, wander_by_chance
from engine.kits.flight import Cruise, CruisePilot
from engine.kits.flight.cruise import drive_cruisers
from engine.kits.flight.cruise_pilot import Lead, lead_targets, pilot_cruisers
from engine.physics.body import move_bodies


def seeker(world, place, velocity=(0, 0, 0), speed=0.0, response=0.08):
    world.set_systems([lead_targets, wander_by_chance, steer, pilot_cruisers, drive_cruisers, move_bodies])
    target, pose = world.spawn(Transform(place), Body(velocity)), Transform()
    drive, pilot = Cruise(speed, speed=speed, turn_rate=(1.2, 1.2, 2)), CruisePilot(response)
    return world.spawn(pose, Body(), drive, pilot, Steering(100), Seek(target), Lead(400)), pose


def noses(world, pose, ticks):
    return np.array([world.step() or math3d.forward(pose.rotation) for _ in range(ticks)])


@pytest.mark.parametrize("response", [0.0, 0.08, 0.3])
@pytest.mark.parametrize("place", [(300, 100, -50), (0, 0, 400), (-2000, 900, 700)])
def test_the_nose_settles_without_ever_turning_too_far(world, place, response):
    path = noses(world, seeker(world, place, response=response)[1], 480)
    errors = np.linalg.norm(path - math3d.normalize(place), axis=1)
    assert (np.diff(errors) < 1e-12).all() and errors[-1] < 1e-6
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() <= 1.2 / 60


def test_a_chase_at_speed_across_the_edge_of_the_lead_does_not_shake(world):
    steps = np.diff(noses(world, seeker(world, (200, 0, -800), (0, 30, -10), 100)[1], 420), axis=0)[90:]
    assert np.linalg.norm(np.diff(steps, axis=0), axis=1).max() < 1e-3
    assert (math3d.dot(steps[1:], steps[:-1]) < 0).sum() <= 2  # a ship that vibrates reverses at every tick


@pytest.mark.parametrize(("distance", "leads"), [(300, True), (501, False)])
def test_velocity_is_allowed_for_only_within_500_metres(world, distance, leads):
    gap, velocity = np.array([0, 0, -distance]), np.array([60, 20, 0])
    ship, _ = seeker(world, gap, velocity)
    world.step()
    seconds = brentq(lambda t: np.linalg.norm(gap + velocity * t) - 400 * t, 0, 10)
    assert world.get(ship, Seek).point == pytest.approx(velocity * seconds * leads)


def test_it_banks_into_a_turn_and_holds_the_wanted_speed(world):
    ship, pose = seeker(world, (-5000, 0, 0), speed=150)
    noses(world, pose, 20)
    assert math3d.right(pose.rotation)[1] > 0.1
    noses(world, pose, 100)
    assert world.get(ship, Cruise).speed == pytest.approx(100)
