"""Finds what is in each `Trigger`, and what has passed right through one within a tick."""

from collections import defaultdict

import numpy as np
import rapier3d as rapier

from engine.collision.bodies import Character, RigidBody, Trigger, Visitor
from engine.ecs import World, row_of
from engine.kernel import Array
from engine.physics.events import TriggerEntered, TriggerLeft
from engine.physics.parts import SKIN, capsule
from engine.physics.solver import SolverState, groups, refuse
from engine.scene import Transform

_BRISK = 0.02  # metres in a tick; whatever goes less far cannot pass a trigger unseen
_CAST = rapier.ShapeCastOptions(1.0, stop_at_penetration=True)
_SENSORS = rapier.QueryFilterFlags.EXCLUDE_SOLIDS


class Watch:
    """One tick's. Make it before the step."""

    def __init__(self, world: World, state: SolverState, dynamic: Array) -> None:
        self.world = world
        self.state = state
        self.solver = state.live.world
        self.triggers = world.entities(Trigger).tolist()
        self.inside: dict[int, set[int]] = defaultdict(set)
        if self.triggers:
            self.movers = np.flatnonzero(dynamic | world.has(state.bodies.ids, Character))
            self.starts = self._places()

    def _places(self) -> Array:
        """A character's body follows its Transform a tick later."""
        ids, bodies = self.state.bodies.ids[self.movers], self.state.live.bodies
        places = self.world.columns(Transform).position[row_of(ids)]
        for n in np.flatnonzero(self.world.has(ids, Character)).tolist():
            places[n] = bodies[self.movers[n]].translation.to_tuple()
        return places

    def emit_events(self) -> None:
        if not self.triggers:
            return
        self._find_bodies()
        self._find_passers()
        self._find_visitors()
        column = self.world.columns(Trigger).inside
        for trigger in self.triggers:
            if (now := tuple(sorted(self.inside.get(trigger, ())))) != (before := column[row_of(trigger)]):
                column[row_of(trigger)] = now
                for entity in (entity for entity in before if entity not in now):
                    self.world.emit(TriggerLeft(trigger, entity))
                for entity in (entity for entity in now if entity not in before):
                    self.world.emit(TriggerEntered(trigger, entity))

    def _body(self, collider: rapier.Collider) -> rapier.RigidBody:
        assert collider.parent
        return self.solver.rigid_bodies[collider.parent]

    def _find_bodies(self) -> None:
        colliders = self.solver.colliders
        for first, second, touching in self.solver.narrow_phase.intersection_pairs():
            if touching and (a := colliders[first]).is_sensor != (b := colliders[second]).is_sensor:
                region, visitor = (self._body(one) for one in ((a, b) if a.is_sensor else (b, a)))
                if not visitor.is_fixed:
                    self.inside[region.user_data].add(visitor.user_data)

    def _near_triggers(self, low: Array, high: Array) -> Array:
        """Which of these boxes meet the box round some trigger."""
        near = np.zeros(len(low), np.bool_)
        for trigger in self.triggers:
            for handle in self.state.live.bodies[self.state.bodies.place_of(trigger)].colliders:
                box = self.solver.colliders[handle].compute_aabb()
                near |= ((low <= box.maxs.to_tuple()) & (high >= box.mins.to_tuple())).all(axis=1)
        return np.flatnonzero(near)

    def _find_passers(self) -> None:
        """Cast each shape back along its move. One that was inside already is left to come out."""
        ids, ends = self.state.bodies.ids[self.movers], self._places()
        if not len(brisk := np.flatnonzero(np.abs(ends - self.starts).max(axis=1, initial=0) > _BRISK)):
            return
        starts, ends = self.starts[brisk], ends[brisk]
        reach = self.state.bodies.last("reach", 1)[self.movers[brisk]]
        for n in self._near_triggers(np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach).tolist():
            body, entity = self.state.live.bodies[self.movers[brisk[n]]], ids.item(brisk[n])
            for handle in body.colliders:
                if not (part := self.solver.colliders[handle]).is_sensor:
                    for trigger in self._triggers_along(part, starts[n] - ends[n]):
                        if entity not in self.world.get(trigger, Trigger).inside:
                            self.inside[trigger].add(entity)

    def _triggers_along(self, part: rapier.Collider, way: Array) -> list[int]:
        met: list[int] = []
        sensors = rapier.QueryFilter(_SENSORS, part.collision_groups)
        unmet = sensors.predicate(lambda _, collider: self._body(collider).user_data not in met)
        while found := self.solver.query_pipeline.cast_shape(
            part.position, tuple(way.tolist()), part.shape, _CAST, unmet
        ):
            met.append(self._body(self.solver.colliders[found[0]]).user_data)
        return met

    def _find_visitors(self) -> None:
        rows = self.world.rows(Visitor, Transform, without=(Character, RigidBody))
        if not len(rows):
            return
        own, feet = self.world.columns(Visitor), self.world.columns(Transform).position[rows]
        radii, heights = own.radius[rows, None], own.height[rows, None]
        for n in self._near_triggers(feet - radii, feet + radii + heights * (0, 1, 0)).tolist():
            entity = self.world.ids.item(rows[n])
            visitor = self.world.get(entity, Visitor)
            if not 2 * SKIN < visitor.radius < 1e6:
                raise refuse(entity, f"a Visitor needs a radius above {2 * SKIN} m")
            shape = capsule(visitor.radius, max(visitor.height, 2 * visitor.radius))
            met: list[rapier.ColliderHandle] = []
            place, sensors = (
                rapier.Isometry3(tuple(feet[n].tolist())),
                rapier.QueryFilter(_SENSORS, groups(visitor.layers, -1)),
            )
            self.solver.query_pipeline.intersect_shape(place, shape, met.append, sensors)
            for handle in met:
                self.inside[self._body(self.solver.colliders[handle]).user_data].add(entity)
