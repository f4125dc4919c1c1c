"""Agents that cross a square among pillars, each to a goal of its own."""

import numpy as np

from benchmarks.trial import Trial
from engine import Transform, World
from engine.collision import Collider
from engine.navigation import NavAgent, NavAgentPlugin, NavMesh
from engine.physics import RigidBody, static_triangles

STEPS = 240


def centari(count: int) -> Trial:
    level, rng = World(), np.random.default_rng(0)
    level.spawn(Transform((0, -0.5, 0)), Collider(0, (50, 0.5, 50)), RigidBody("static"))
    for x, z in rng.uniform(-45, 45, (60, 2)):
        level.spawn(Transform((x, 0.5, z)), Collider(0, (1, 0.5, 1)), RigidBody("static"))
    world = World()
    world.add_plugins(NavAgentPlugin())
    mesh = world.set_resource(NavMesh.bake(static_triangles(level)))
    for start, goal in rng.uniform(-48, 48, (count, 2, 3)) * (1, 0, 1):
        world.spawn(Transform(mesh.nearest(start)), NavAgent(mesh.nearest(goal)))
    starts = world.columns(Transform).position[:count].copy()

    def walked() -> list[float]:
        return [float(np.linalg.norm(world.columns(Transform).position[:count] - starts, axis=1).mean())]

    return Trial(world.step, walked, STEPS)
