"""Turns what Rapier found touching into events."""

import numpy as np
import rapier3d as rapier

from engine.collision import Contact
from engine.collision.bodies import Trigger
from engine.ecs import World, row_of
from engine.kernel import Array
from engine.physics.events import TriggerEntered, TriggerLeft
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


def emit_trigger_events(world: World, state: SolverState) -> None:
    if not len(world.rows(Trigger)):
        return
    solver, inside = state.live.world, dict[int, set[int]]()
    for first, second, touching in solver.narrow_phase.intersection_pairs():
        if touching and (a := solver.colliders[first]).is_sensor != (b := solver.colliders[second]).is_sensor:
            region, visitor = (_body(solver, one) for one in ((a, b) if a.is_sensor else (b, a)))
            if not visitor.is_fixed:
                inside.setdefault(region.user_data, set()).add(visitor.user_data)
    column = world.columns(Trigger).inside
    for row in world.rows(Trigger).tolist():
        trigger = world.ids.item(row)
        if (now := tuple(sorted(inside.get(trigger, ())))) != (before := column[row]):
            column[row] = now
            for entity in (entity for entity in before if entity not in now):
                world.emit(TriggerLeft(trigger, entity))
            for entity in (entity for entity in now if entity not in before):
                world.emit(TriggerEntered(trigger, entity))


def _body(solver: rapier.PhysicsWorld, collider: rapier.Collider) -> rapier.RigidBody:
    assert collider.parent
    return solver.rigid_bodies[collider.parent]
