"""Moves each `Character`, by casting its capsule through Rapier's shapes.

On the ground a move is three casts: up by a step, across, and down again. That keeps the floor out of the way, climbs
stairs, and follows a slope downward. If it would end on something too high or too steep, it is made again
without the step.
"""

import math
from typing import NamedTuple

import numpy as np
import rapier3d as rapier
from rapier3d import Vec3

from engine import math3d
from engine.collision import Contact
from engine.collision.bodies import Body, Character
from engine.ecs import NOBODY, World
from engine.physics.parts import SKIN, capsule_of
from engine.physics.solver import SolverState, check_numbers, groups, refuse
from engine.scene import Transform

_UP = Vec3(0, 1, 0)
_SLIDES = 4
_STRIDES = 16  # the most in a tick; each is no longer than the radius, so that it does not vault a wall
_CAST = rapier.ShapeCastOptions(1.0, stop_at_penetration=False)
_dot = Vec3.dot  # Rapier's own, and so as portable as the rest of it
_BEYOND = 4 * SKIN  # how much further than a move it is cast


class _Hit(NamedTuple):
    place: Vec3  # of the feet
    left: Vec3  # of the move
    point: Vec3
    normal: Vec3
    body: rapier.RigidBody


def _level(vector: Vec3) -> Vec3:
    return Vec3(vector.x, 0, vector.z)


def footings(world: World, state: SolverState) -> dict[int, rapier.Isometry3]:
    """Where each body that a character stands on is before the step."""
    grounds = {walker.ground: state.bodies.place_of(walker.ground) for _, walker in world.each(Character)}
    return {ground: state.live.bodies[n].position for ground, n in grounds.items() if n >= 0}


class Walk:
    """One character's tick."""

    def __init__(self, world: World, state: SolverState, entity: int) -> None:
        self.world = world
        self.state = state
        self.entity = entity
        self.solver = state.live.world
        self.walker = world.get(entity, Character)
        self.pose = world.get(entity, Transform)
        self.n = state.bodies.place_of(entity)
        walker, self.shape = self.walker, capsule_of(entity, self.walker)
        numbers = walker.move, walker.carried, walker.jump, walker.rise, walker.gravity_scale, walker.push
        check_numbers(entity, "Character's move, jump, rise, gravity_scale or push", *numbers)
        if not (0 <= walker.step < walker.height and 0 <= walker.max_slope < math.pi / 2):
            raise refuse(entity, "a Character needs a step from 0 up to its height, and a max_slope from 0 up to π/2")
        self.flat = float(math3d.cos(walker.max_slope)) - 1e-3  # the least y of a normal that can be stood on
        own = rapier.RigidBodyHandle(*state.bodies.handles[self.n].tolist())
        self.others = rapier.QueryFilter(
            rapier.QueryFilterFlags.EXCLUDE_SENSORS, groups(walker.layers, walker.mask), None, own
        )

    def run(self, footings: dict[int, rapier.Isometry3], gravity: float, dt: float) -> None:
        walker, first = self.walker, Vec3(*self.pose.position.tolist())
        start = self._carried(first, footings, dt)
        place = self._freed(start)
        if walker.grounded and walker.jump:
            walker.rise = walker.jump + max(walker.carried[1], 0.0)
        wanted, walker.jump = Vec3(*walker.move.tolist()), 0.0
        ground = self._ground(place, 4 * SKIN) if walker.rise <= 0 and wanted.y <= 0 else None
        if ground:
            strides = min(math.ceil(wanted.norm() * dt / walker.radius), _STRIDES)
            place = ground.place
            for _ in range(strides):
                if ground:
                    place, ground = self._walk(ground, _level(wanted), dt / strides)
                else:
                    place = self._slide(place, _level(wanted) * (dt / strides), dt / strides)
        else:
            place, ground = self._fly(place, wanted + _level(Vec3(*walker.carried.tolist())), gravity, dt)
        if ground and not walker.grounded:
            self._tell(ground, -walker.rise)
        walker.grounded, walker.ground = bool(ground), ground.body.user_data if ground else NOBODY
        walker.rise = 0.0 if ground else walker.rise
        place = (
            start if (place - start).norm() < SKIN / 5 and wanted.norm() == 0 and ground else place
        )  # so that it does not creep
        walker.velocity = ((place - start) / dt).to_tuple()
        if self.world.has(self.entity, Body):
            self.world.get(self.entity, Body).velocity = ((place - first) / dt).to_tuple()
        if place != first:
            self.pose.position = self.state.bodies.values["Transform.position"][self.n] = place.to_tuple()
            self.state.live.bodies[self.n].set_next_kinematic_translation(place)
        self.state.bodies.values["Transform.rotation"][self.n] = self.pose.rotation

    def _cast(self, place: Vec3, move: Vec3) -> _Hit | None:
        """It stops a skin short. Rapier can keep such a distance, but then misses walls that it starts against."""
        if (length := move.norm()) < 1e-7:
            return None
        way, queries = move / length, self.solver.query_pipeline
        found = queries.cast_shape(rapier.Isometry3(place), way * (length + _BEYOND), self.shape, _CAST, self.others)
        if not found:
            return None
        handle, hit = found
        free = hit.time_of_impact * (length + _BEYOND) - SKIN / max(-_dot(way, hit.normal1), SKIN / _BEYOND)
        if (free := max(free, 0.0)) >= length:
            return None
        point = Vec3(*hit.witness1.to_tuple())
        return _Hit(place + way * free, way * (length - free), point, hit.normal1, self._body(handle))

    def _body(self, collider: rapier.ColliderHandle) -> rapier.RigidBody:
        parent = self.solver.colliders[collider].parent
        assert parent
        return self.solver.rigid_bodies[parent]

    def _below(self, point: Vec3, reach: float) -> _Hit | None:
        """The surface straight down from a point."""
        found = self.solver.query_pipeline.cast_ray_and_get_normal(rapier.Ray(point, -_UP), reach, True, self.others)
        if not found or found[1].toi <= 0:
            return None
        at, normal = point - _UP * found[1].toi, found[1].normal
        return _Hit(at, at - at, at, normal if normal.y > 0 else -normal, self._body(found[0]))

    def _carried(self, place: Vec3, footings: dict[int, rapier.Isometry3], dt: float) -> Vec3:
        """Go, and turn, with what it stands on."""
        walker = self.walker
        if not walker.grounded or walker.ground not in footings:
            return place
        before = footings[walker.ground]
        now = self.state.live.bodies[self.state.bodies.place_of(walker.ground)].position
        if before.bitwise_equal(now):
            walker.carried = 0.0, 0.0, 0.0
            return place
        move = Vec3(*now.transform_point(before.inverse().transform_point(place).to_tuple()).to_tuple()) - place
        walker.carried = (move / dt).to_tuple()
        if turn := (now.rotation * before.rotation.inverse()).scaled_axis.y:
            self.pose.rotation = math3d.multiply(math3d.euler(turn), self.pose.rotation)
        return self._slide(place + _UP * move.y, _level(move), 0.0)

    def _freed(self, place: Vec3) -> Vec3:
        """Out of anything that it was put in, or that has moved into it."""
        radius, height = self.walker.radius, self.walker.height
        for up in np.linspace(radius, height - radius, math.ceil(height / radius) - 1).tolist():
            centre = place + _UP * up
            if found := self.solver.query_pipeline.project_point(centre, False, self.others, radius):
                away, inside = centre - Vec3(*found[1].point.to_tuple()), found[1].is_inside
                if 1e-6 < away.norm() < radius - SKIN / 2:
                    place += away.normalize() * (-radius - away.norm() if inside else radius - away.norm())
        return place

    def _ground(self, place: Vec3, reach: float) -> _Hit | None:
        if not (hit := self._cast(place + _UP * SKIN, _UP * -(reach + SKIN))) or hit.normal.y >= self.flat:
            return hit
        floor = self._below(hit.place + _UP * 2 * SKIN, self.walker.radius)  # it may only be leaning on what it hit
        if floor and floor.normal.y >= self.flat:
            hover = self.walker.radius * (1 / floor.normal.y - 1)  # of a capsule's lowest point, over a slope
            if hit.place.y - floor.point.y <= hover + 3 * SKIN:
                return floor._replace(place=floor.point + _UP * hover)
        return hit if self._bears(hit) else None

    def _surface(self, hit: _Hit) -> Vec3:
        """The normal of the face that was hit, or of the one above the edge that was."""
        inward = _level(hit.normal) * (-0.02 / max(_level(hit.normal).norm(), 1e-3))
        return face.normal if (face := self._below(hit.point + inward + _UP * 0.05, 0.1)) else hit.normal

    def _bears(self, hit: _Hit) -> bool:
        """Whether it can be stood on: a gentle slope, or the edge of one."""
        return hit.normal.y >= self.flat or (hit.normal.y > 0.02 and self._surface(hit).y >= self.flat)

    def _slide(self, place: Vec3, move: Vec3, dt: float) -> Vec3:
        """A level move. Whatever cannot be stood on is a wall. With `dt`, it pushes what it meets, and tells of it."""
        wanted = move
        for _ in range(_SLIDES):
            if not (hit := self._cast(place, move)):
                return place + move
            normal = hit.normal
            if normal.y < self.flat:
                if _level(normal).norm() < 1e-3:
                    return hit.place
                normal = _level(normal).normalize()
                if dt:
                    self._push(hit, normal, -_dot(move, normal) / dt, dt)
            place, move = hit.place, hit.left - normal * min(_dot(hit.left, normal), 0.0)
            if _dot(move, wanted) <= 1e-6 * wanted.norm_squared():  # head on, or in a corner
                return hit.place
        return place

    def _walk(self, ground: _Hit, velocity: Vec3, dt: float) -> tuple[Vec3, _Hit | None]:
        walker, move = self.walker, velocity * dt
        slope = move.norm() * math.sqrt(1 - self.flat * self.flat) / max(self.flat, 0.05)  # the most that a slope adds
        lift = max(walker.step, min(slope, 2 * walker.radius)) + 2 * SKIN
        raised = ceiling.place if (ceiling := self._cast(ground.place, _UP * lift)) else ground.place + _UP * lift
        across = self._slide(raised, move, 0.0)
        reach = raised.y - ground.place.y + lift
        if (landing := self._cast(across, _UP * -reach)) and self._bears(landing):
            on_slope = _dot(self._surface(landing), landing.normal) > 0.99  # and not on an edge, which must be in reach
            if on_slope or landing.point.y <= max(ground.point.y, ground.place.y) + walker.step + SKIN / 2:
                if (across - raised - move).norm() > 1e-4:
                    self._slide(raised, move, dt)  # again, now that it is known to count
                return landing.place, landing
        place = self._slide(ground.place, move, dt)
        landing = self._ground(place, lift)
        return landing.place if landing else place, landing

    def _fly(self, place: Vec3, velocity: Vec3, gravity: float, dt: float) -> tuple[Vec3, _Hit | None]:
        walker = self.walker
        gain = -gravity * walker.gravity_scale * dt
        place, move = self._slide(place, _level(velocity) * dt, dt), _UP * ((velocity.y + walker.rise + gain / 2) * dt)
        walker.rise += gain
        for _ in range(_SLIDES):
            if not (hit := self._cast(place, move)):
                return place + move, None
            if move.y > 0 and hit.normal.y < -0.3:
                self._tell(hit, walker.rise)
                walker.rise = min(walker.rise, 0.0)
                return hit.place, None
            if move.y < 0 and self._bears(hit):
                return hit.place, hit
            place, move = hit.place, hit.left - hit.normal * _dot(hit.left, hit.normal)
        return place, hit if move.y < 0 else None  # it is wedged between steep sides, and can jump out

    def _push(self, hit: _Hit, normal: Vec3, speed: float, dt: float) -> None:
        closing = speed + _dot(hit.body.linvel, normal)
        self._tell(hit, closing)
        if hit.body.is_dynamic and closing > 0:
            hit.body.apply_impulse(normal * -min(hit.body.mass * closing, self.walker.push * dt))

    def _tell(self, hit: _Hit, speed: float) -> None:
        if speed > 0:
            point, normal = np.array(hit.point.to_tuple()), np.array(hit.normal.to_tuple())
            self.world.emit(Contact(self.entity, hit.body.user_data, point, normal, speed))
