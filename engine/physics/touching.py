"""Turns what Rapier found touching into `Contact` events."""

import numpy as np

from engine.collision import Contact
from engine.ecs import World, row_of
from engine.kernel import Array
from engine.physics.solver import SolverState


def emit_contacts(world: World, state: SolverState, dynamic: Array) -> None:
    """One for each pair that has begun to touch. `state` must still have the velocities from before the step."""
    solver, found = state.live.world, []
    colliders = solver.colliders
    narrow = solver.narrow_phase
    bodies = solver.rigid_bodies
    for event in state.live.events.drain_collision_events():
        if not event.started or event.sensor or not (pair := narrow.contact_pair(event.collider1, event.collider2)):
            continue
        for manifold in pair.manifolds:
            if (data := manifold.data).num_active_contacts and data.rigid_body1 and data.rigid_body2:
                point = colliders[pair.collider1].position.transform_point(manifold.points[0].local_p1)
                ends = bodies[data.rigid_body1].user_data, bodies[data.rigid_body2].user_data
                found.append((ends, point.to_tuple(), data.normal.to_tuple()))
                break
    if not found:
        return
    ids, points, normals = (np.array(part) for part in zip(*sorted(found)))
    places, before = np.searchsorted(row_of(state.bodies.ids), row_of(ids)), state.bodies.last
    arms = points[:, None] - before("Transform.position", 3)[places]
    velocities = before("Body.velocity", 3)[places] + np.cross(before("Body.spin", 3)[places], arms)
    speeds = np.maximum(((velocities[:, 0] - velocities[:, 1]) * normals).sum(axis=1), 0.0)
    swapped = ~dynamic[places[:, 0]]  # `entity` is always one that can be pushed
    ids[swapped], normals = ids[swapped, ::-1], np.where(swapped[:, None], normals, -normals)
    for (entity, other), point, normal, speed in zip(ids.tolist(), points, normals, speeds.tolist()):
        world.emit(Contact(entity, other, point, normal, speed))
