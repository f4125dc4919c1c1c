"""Boids with separation, alignment and cohesion, beside the same rules on scipy's k-d tree."""

import numpy as np

from benchmarks.trial import Trial
from engine import Array, Body, Transform, World
from engine.ai import Boid, Flock, Steering
from engine.ai.flocking import drive_boids, keep_with_flocks
from engine.ai.steering import steer, wander_by_chance
from engine.physics.body import move_bodies

DT, RULES, LIMITS = 1 / 60, Flock(radius=5.0), Steering(top_speed=10.0, acceleration=10.0)


def _start(count: int) -> tuple[Array, Array]:
    """About five neighbours each."""
    rng = np.random.default_rng(0)
    return rng.uniform(0, 4.6 * count ** (1 / 3), (count, 3)), rng.uniform(-4, 4, (count, 3))


def _limited(vectors: Array, most: float) -> Array:
    return vectors * np.minimum(1, most / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def centari(count: int) -> Trial:
    world, (positions, velocities) = World(), _start(count)
    world.set_systems([wander_by_chance, steer, keep_with_flocks, drive_boids, move_bodies])
    world.spawn_batch(count, Transform(positions), Body(velocities), LIMITS, RULES, Boid(face=False))
    return Trial(world.step, lambda: np.abs(world.columns(Body).velocity[:count]).sum())


def kd_tree(count: int) -> Trial:
    from scipy.spatial import KDTree

    positions, velocities = _start(count)

    def step() -> None:
        a, b = KDTree(positions).query_pairs(RULES.radius, output_type="ndarray").T
        own, other = np.concatenate([a, b]), np.concatenate([b, a])
        offsets, counts = positions[other] - positions[own], np.bincount(own, minlength=count)[:, None]
        means = RULES.alignment * (velocities[other] - velocities[own]) + RULES.cohesion * offsets
        bends = means / counts[own] - RULES.separation * offsets / np.einsum("ij,ij->i", offsets, offsets)[:, None]
        wanted = velocities + np.column_stack([np.bincount(own, axis, count) for axis in bends.T])
        velocities[:] += _limited(_limited(wanted, LIMITS.top_speed) - velocities, LIMITS.acceleration * DT)
        positions[:] += velocities * DT

    return Trial(step, lambda: np.abs(velocities).sum())
