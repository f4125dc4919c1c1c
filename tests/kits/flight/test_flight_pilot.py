import numpy as np
import pytest

from engine import Body, Transform, World, math3d
from engine.ai import Arrive, Steering
from engine.ai.steering import steer, wander_by_chance
from engine.collision import Collider
from engine.kits.combat import Gunner, Health, Target, Team, Weapon, WeaponType
from engine.kits.combat.health import HealthPlugin
from engine.kits.combat.projectiles import sweep_shots
from engine.kits.combat.targeting import TargetPlugin, aim_guns
from engine.kits.combat.weapons import fire_weapons
from engine.kits.flight import Flight, FlightPilot
from engine.kits.flight.flight import fly
from engine.kits.flight.flight_pilot import pilot_flights
from engine.physics.body import move_bodies

GUNS = {"gun": WeaponType(damage=1, speed=200, interval=0.5, radius=0)}


@pytest.fixture
def world():
    world = World(max_entities=256)
    thinking = *TargetPlugin().systems(), aim_guns.given(kinds=GUNS), wander_by_chance, steer, pilot_flights
    world.set_systems(
        [*thinking, fly, move_bodies, sweep_shots, fire_weapons.given(kinds=GUNS), *HealthPlugin().systems()]
    )
    return world


@pytest.mark.parametrize("face", [(1, 0, 0), (0, 0, 1), (0.3, -0.8, 0.5), (0.01, 0, -1)])
def test_the_nose_settles_without_swinging_past(world, face):
    pose, goal = Transform(), math3d.normalize(face)
    world.spawn(pose, Body(), Flight(), Steering(), FlightPilot(face))
    errors = [world.step() or np.linalg.norm(math3d.forward(pose.rotation) - goal) for _ in range(300)]
    assert np.diff(errors).max() < 1e-9
    assert errors[-1] < 1e-3


def test_it_flies_one_way_while_facing_another(world):
    pose = Transform()
    world.spawn(pose, Body(), Flight(), Steering(30, 20), Arrive(point=(40, 10, 0)), FlightPilot((0, 1, 0), (1, 0, 0)))
    for _ in range(480):
        world.step()
    assert pose.position == pytest.approx((40, 10, 0), abs=0.01)
    assert math3d.forward(pose.rotation) == pytest.approx((0, 1, 0), abs=1e-3)
    assert math3d.up(pose.rotation) == pytest.approx((1, 0, 0), abs=1e-3)


@pytest.mark.parametrize(("lead", "hits"), [(1.0, True), (0.0, False)])
@pytest.mark.filterwarnings("ignore:.*no system serves it")
def test_only_a_led_shot_hits_a_crossing_target(world, lead, hits):
    health = Health()
    world.spawn(Transform((-150, 20, -150)), Body((60, 0, 0)), Collider(2), Team(1), health)
    gun = Target(), Gunner(cone=0.01, range=400, lead=lead), Weapon("gun")
    world.spawn(Transform(), Body((0, 10, 0)), Flight(), Steering(), FlightPilot(engage=400), Team(0), *gun)
    for _ in range(300):
        world.step()
    assert len(world.rows(Body)) > 2
    assert health.hull <= 95 if hits else health.hull == 100
