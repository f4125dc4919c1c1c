import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, Transform
from engine.collision import Collider, raycast, sweep, sweep_bodies
from engine.ecs import row_of


def first_touches(starts, moves, centres, drifts, reach):
    """The quadratic, for every pair."""
    p, d = starts[:, None] - centres, moves[:, None] - drifts
    a, b, c = (d * d).sum(-1), (p * d).sum(-1), (p * p).sum(-1) - reach**2
    with np.errstate(invalid="ignore"):
        time = np.where(c <= 0, 0, (-b - np.sqrt(b * b - a * c)) / a)
    return np.where((time >= 0) & (time <= 1), time, np.inf)


@pytest.mark.parametrize(("seed", "speed", "huge"), [(0, 3, 1), (1, 30, 1), (2, 3000, 1), (3, 10, 25)])
def test_moving_spheres_match_brute_force(world, seed, speed, huge):
    rng = np.random.default_rng(seed)
    centres, drifts, radii = rng.uniform(-40, 40, (150, 3)), rng.normal(0, 3, (150, 3)), rng.uniform(0.5, 3, 150)
    radii[0] *= huge
    layers = rng.integers(1, 4, 150)
    ids = world.spawn_batch(150, Transform(centres + drifts), Body(drifts * 60), Collider(radii, layers=layers))
    starts, moves, sizes = (
        rng.uniform(-40, 40, (1500, 3)),
        rng.normal(0, speed, (1500, 3)),
        rng.uniform(0, 1, 1500) ** 4,
    )
    hits = sweep(world, starts, moves, sizes, mask=1, dt=1 / 60)
    times = np.where(layers & 1, first_touches(starts, moves, centres, drifts, sizes[:, None] + radii), np.inf)
    assert sorted(hits.sweep) == np.flatnonzero(times.min(axis=1) <= 1).tolist() and len(hits.sweep) > 10
    assert hits.time == pytest.approx(times.min(axis=1)[hits.sweep], abs=1e-9)
    assert hits.entity.tolist() == ids[times.argmin(axis=1)[hits.sweep]].tolist()
    assert (np.diff(hits.time) >= 0).all()


def test_turned_boxes_match_small_steps(world):
    rng, turn, half = np.random.default_rng(0), Rotation.from_euler("xyz", (0.4, 1.0, 2.0)), np.array([3, 0.5, 1])
    world.spawn(Transform(rotation=turn.as_quat()), Collider(0.2, half))
    starts = rng.normal(size=(100, 3))
    starts *= 8 / np.linalg.norm(starts, axis=1, keepdims=True)
    moves, steps = rng.normal(0, 2, (100, 3)) - 2 * starts, np.linspace(0, 1, 4001)
    local = turn.inv().apply((starts[:, None] + moves[:, None] * steps[:, None]).reshape(-1, 3)).reshape(100, -1, 3)
    inside = np.linalg.norm(np.maximum(np.abs(local) - half, 0), axis=-1) <= 0.5
    hits = sweep(world, starts, moves, 0.3)
    assert sorted(hits.sweep) == np.flatnonzero(inside.any(axis=1)).tolist()
    assert hits.time == pytest.approx(steps[inside.argmax(axis=1)][hits.sweep], abs=3e-4)


@pytest.mark.parametrize(("aside", "hit"), [(0.999, True), (1.001, False)])
def test_a_graze_from_far_away_is_told_from_a_miss(world, aside, hit):
    world.spawn(Transform(), Collider(1.0))
    assert len(sweep(world, (-1e7, aside, 0), (2e7, 0, 0)).entity) == hit


def test_a_ray_finds_the_nearest_that_it_may(world):
    near, far = (world.spawn(Transform((0, 0, -z)), Collider(1.0)) for z in (5, 9))
    hit = raycast(world, (0, 0, 0), (0, 0, -7))
    assert (hit.entity, hit.distance) == (near, pytest.approx(4))
    assert hit.point == pytest.approx((0, 0, -4)) and hit.normal == pytest.approx((0, 0, 1))
    assert raycast(world, (0, 0, 0), (0, 0, -1), ignore=near).entity == far
    assert raycast(world, (0, 0, 0), (0, 0, -1), 3.9) is None
    assert raycast(world, (0, 0, 0), (0, 0, 1)) is None


@pytest.mark.parametrize("offset", [0, -777, 1e9])
def test_a_volley_through_mostly_empty_space_hits_what_its_shots_hit_in_small_groups(world, offset):
    rng = np.random.default_rng(0)
    centres = rng.uniform(-900, 900, (300, 3)) + offset
    world.spawn_batch(300, Transform(centres), Collider(rng.uniform(1, 4, 300)))
    starts, moves = np.repeat(centres, 10, axis=0) + rng.normal(0, 7, (3000, 3)), rng.normal(0, 5, (3000, 3))
    groups = [n + sweep(world, starts[n : n + 500], moves[n : n + 500], 0.2).sweep for n in range(0, 3000, 500)]
    assert sorted(sweep(world, starts, moves, 0.2).sweep) == sorted(np.concatenate(groups)) != []


@pytest.mark.parametrize(("radius", "distance"), [(0.0, None), (0.4, None), (1.0, 10 - (4 - 2.25) ** 0.5)])
def test_a_ray_with_a_radius_meets_what_a_thin_one_passes(world, radius, distance):
    world.spawn(Transform((1.5, 0, -10)), Collider(1.0))
    hit = raycast(world, (0, 0, 0), (0, 0, -1), 20, radius=radius)
    assert (hit and hit.distance) == pytest.approx(distance)


@pytest.mark.parametrize("count", [40, 1500])
def test_bodies_are_swept_along_their_last_moves(world, count):
    rng = np.random.default_rng(0)
    centres, radii = rng.uniform(-20, 20, (60, 3)), rng.uniform(1, 3, 60)
    targets = world.spawn_batch(60, Transform(centres), Collider(radii))
    starts, moves = rng.uniform(-20, 20, (count, 3)), rng.normal(0, 9, (count, 3))
    rows = row_of(world.spawn_batch(count, Transform(starts + moves), Body(moves * 2)))
    size = world.max_entities
    hits = sweep_bodies(world, rows, np.full(size, 0.25), np.full(size, -1), np.full(size, targets[0]), 0.5)
    times = first_touches(starts, moves, centres[1:], 0.0, radii[1:] + 0.25)
    assert sorted(hits.sweep) == np.flatnonzero(times.min(axis=1) <= 1).tolist() and len(hits.sweep) > 3
    assert hits.entity.tolist() == targets[1:][times.argmin(axis=1)[hits.sweep]].tolist()
    assert hits.time == pytest.approx(times.min(axis=1)[hits.sweep], abs=1e-9)
