import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine import Body, Transform, World, math3d
from engine.ai import Boid, Flock, Steering
from engine.ai.flocking import drive_boids, keep_with_flocks
from engine.ai.steering import steer, wander_by_chance
from engine.physics.body import move_bodies

LAYOUTS = {
    "cube": lambda rng: rng.uniform(-20, 20, (400, 3)),
    "sheet": lambda rng: rng.uniform(-40, 40, (400, 3)) * (1, 0, 1),
    "far clumps": lambda rng: rng.normal(0, 4, (400, 3)) + rng.uniform(-1e6, 1e6, (8, 3)).repeat(50, axis=0),
    "piled up": lambda rng: rng.integers(0, 3, (400, 3)) * 1.1,
    "alone": lambda rng: rng.normal(size=(1, 3)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.filterwarnings("ignore:.*no system serves it")
def test_the_three_rules_match_brute_force(layout):
    rng, world = np.random.default_rng(3), World(max_entities=512)
    world.set_systems([wander_by_chance, steer, keep_with_flocks])
    world.step()
    at = LAYOUTS[layout](rng)
    moving, radii = rng.normal(size=at.shape), rng.uniform(3, 6, len(at))
    world.spawn_batch(len(at), Transform(at), Body(moving), Steering(top_speed=1e9), Flock(radii, 2.0, 0.3, 0.7))
    world.step()
    expected = moving.copy()
    for n, distances in enumerate(cdist(at, at)):
        if (near := (distances > 0) & (distances <= radii[n])).any():
            offsets = at[near] - at[n]
            expected[n] += 0.3 * (moving[near].mean(axis=0) - moving[n]) + 0.7 * offsets.mean(axis=0)
            expected[n] -= 2.0 * (offsets / distances[near, None] ** 2).sum(axis=0)
    assert world.columns(Steering).wanted[: len(at)] == pytest.approx(expected)


def test_a_flock_comes_to_fly_one_way():
    world = World(max_entities=128)
    world.set_systems([wander_by_chance, steer, keep_with_flocks, drive_boids, move_bodies])
    at, moving = world.rng.uniform(-5, 5, (100, 3)), world.rng.normal((1, 0, 0), 3, (100, 3))
    world.spawn_batch(100, Transform(at), Body(moving), Steering(), Flock(8.0, 0.1, 0.8, 0.05), Boid())
    for _ in range(300):
        world.step()
    assert np.linalg.norm(math3d.normalize(world.columns(Body).velocity[:100]).mean(axis=0)) > 0.95


@pytest.mark.parametrize("wanted", [(30, 40, 0), (0, 0, 50)])
@pytest.mark.filterwarnings("ignore:.*no system serves it")
def test_a_boid_speeds_up_within_its_limit_and_faces_its_way(wanted):
    world, pose, body = World(max_entities=4), Transform(), Body()
    world.set_systems([drive_boids])
    world.spawn(pose, body, Steering(acceleration=5, wanted=wanted), Boid())
    for _ in range(60):
        world.step()
    assert body.velocity == pytest.approx(np.divide(wanted, 10))
    assert math3d.forward(pose.rotation) == pytest.approx(np.divide(wanted, 50))
