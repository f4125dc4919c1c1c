"""Moves each `Character`, by casting its capsule through Rapier's shapes.

On the ground it first tries to go straight along the surface. Where something is in the way, the move is made again as
three casts: up by a step, across, and down. Where the head then meets something, the step is lowered to pass under it.
Whichever of these gets furthest counts.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import rapier3d as rapier
from rapier3d import Vec3

from engine import math3d
from engine.animation import RootMotion
from engine.collision import Contact
from engine.collision.bodies import Body, Character
from engine.ecs import NOBODY, World
from engine.kernel import Array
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


class _Way(NamedTuple):
    """One way of making a move on the ground."""

    start: Vec3  # from where it went across
    place: Vec3
    landing: _Hit | None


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
        numbers = (
            walker.move,
            walker.carried,
            walker.jump,
            walker.rise,
            walker.gravity_scale,
            walker.push,
        )
        check_numbers(entity, "Character's move, jump, rise, gravity_scale or push", *numbers)
        if not (0 <= walker.step < walker.height and 0 <= walker.max_slope < math.pi / 2):
            raise refuse(entity, "a Character needs a step from 0 up to its height, and a max_slope from 0 up to π/2")
        self.flat = float(math3d.cos(walker.max_slope)) - 1e-3  # the least y of a normal that can be stood on
        self.others = self._filter()

    def _filter(self) -> rapier.QueryFilter:
        own = rapier.RigidBodyHandle(*self.state.bodies.handles[self.n].tolist())
        meeting = groups(self.walker.layers, self.walker.mask)
        return rapier.QueryFilter(rapier.QueryFilterFlags.EXCLUDE_SENSORS, meeting, None, own)

    def run(self, footings: dict[int, rapier.Isometry3], gravity: float, dt: float) -> None:
        walker, first = self.walker, Vec3(*self.pose.position.tolist())
        start = self._carried(first, footings, dt)
        place = free = self._freed(start)
        self._crouch(place)
        if walker.grounded and walker.jump:
            walker.rise = walker.jump + max(walker.carried[1], 0.0)
        wanted, walker.jump = Vec3(*(walker.move + self._root_motion()).tolist()), 0.0
        ground = self._ground(place, 4 * SKIN) if walker.rise <= 0 and wanted.y <= 0 else None
        if ground:
            strides = min(math.ceil(wanted.norm() * dt / walker.radius), _STRIDES)
            if ground.place.y > place.y and self._cast(place, ground.place - place):  # a ceiling holds it down
                ground = ground._replace(place=place)
            place = ground.place
            for _ in range(strides):
                if ground:
                    place, ground = self._walk(ground, _level(wanted), dt / strides)
                else:
                    place = self._slide(place, _level(wanted) * (dt / strides), dt / strides)
        else:
            place, ground = self._fly(place, wanted + _level(Vec3(*walker.carried.tolist())), gravity, dt)
        if place != free and not walker.crushed_by and self._overlapping(place):  # a cast can miss a thin edge
            place = self._pushed_out(place)
            place = free if any(way.norm() > 2 * SKIN for way, _ in self._intrusions(place)) else place
        if ground and not walker.grounded:
            self._tell(ground, -walker.rise)
        walker.grounded, walker.ground = bool(ground), ground.body.user_data if ground else NOBODY
        walker.rise = 0.0 if ground else walker.rise
        if ground and wanted.norm() == 0 and (place - start).norm() < SKIN / 5:
            place = start  # so that it does not creep
        walker.velocity = ((place - start) / dt).to_tuple()
        if self.world.has(self.entity, Body):
            self.world.get(self.entity, Body).velocity = ((place - first) / dt).to_tuple()
        if place != first:
            self.pose.position = self.state.bodies.values["Transform.position"][self.n] = place.to_tuple()
            self.state.live.bodies[self.n].set_next_kinematic_translation(place)
        self.state.bodies.values["Transform.rotation"][self.n] = self.pose.rotation

    def _root_motion(self) -> Array:
        if not (self.world.has(self.entity, RootMotion) and (root := self.world.get(self.entity, RootMotion)).apply):
            return np.zeros(3)
        root.is_walked = True
        return root.velocity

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
        return self._slide(self._shoved(place, _UP * move.y, walker.ground), _level(move), 0.0)

    def _all_but(self, body: int) -> rapier.QueryFilter:
        """A static body is never left out, since its floor and its ceiling may be one mesh."""
        place = self.state.bodies.place_of(body)
        if place < 0 or self.state.live.bodies[place].is_fixed:
            return self._filter()
        return self._filter().predicate(lambda handle, _: self._body(handle).user_data != body)

    def _shoved(self, place: Vec3, move: Vec3, by: int) -> Vec3:
        """A move that the body `by` forces on it. It slides along all else, and never goes through."""
        everything, self.others = self.others, self._all_but(by)
        for _ in range(2):
            if not (hit := self._cast(place, move)):
                place += move
                break
            place, move = hit.place, hit.left - hit.normal * _dot(hit.left, hit.normal)
        self.others = everything
        return place

    def _intrusions(self, place: Vec3) -> Iterator[tuple[Vec3, int]]:
        """For each of some spheres that fill the capsule, the way out of whatever is in it, and which body that is."""
        radius, height = self.walker.radius, self.walker.height
        count = math.ceil(height / radius) - 1
        for n in range(count):
            centre = place + _UP * (radius + (height - 2 * radius) * n / max(count - 1, 1))
            if found := self.solver.query_pipeline.project_point(centre, False, self.others, radius):
                away, inside = centre - Vec3(*found[1].point.to_tuple()), found[1].is_inside
                if away.norm() > 1e-6 and (inside or away.norm() < radius - SKIN / 2):
                    way = away.normalize() * (-radius - away.norm() if inside else radius - away.norm())
                    yield way, self._body(found[0]).user_data

    def _freed(self, place: Vec3) -> Vec3:
        """Out of anything that it was put in, or that has moved into it. With no room for that, it is crushed."""
        walker = self.walker
        touched = self._overlapping(place)
        if walker.crushed_by in touched:
            self.others = self._all_but(walker.crushed_by)  # from deep in a press, the nearest way out is through it
        else:
            walker.crushed_by = NOBODY
        if touched:
            place = self._pushed_out(place)
            if (left := next(self._intrusions(place), None)) and left[0].norm() > 2 * SKIN:
                walker.crushed_by = left[1]
        return place

    def _pushed_out(self, place: Vec3) -> Vec3:
        for _ in range(_SLIDES):
            if not (deepest := max(self._intrusions(place), key=lambda one: one[0].norm(), default=None)):
                break
            place = self._shoved(place, *deepest)
        return place

    def _overlapping(self, place: Vec3) -> list[int]:
        """The bodies that may have come through its skin. For large ones, Rapier errs toward saying so."""
        met: list[rapier.ColliderHandle] = []
        self.solver.query_pipeline.intersect_shape(rapier.Isometry3(place), self.shape, met.append, self.others)
        return [self._body(handle).user_data for handle in met]

    def _crouch(self, place: Vec3) -> None:
        walker = self.walker
        if walker.crouch and not walker.crouched_by:
            walker.crouched_by = max(walker.height - max(walker.crouch_height, 2 * walker.radius), 0.0)
            walker.height = max(walker.height - walker.crouched_by, 2 * walker.radius)
        elif walker.crouched_by and not walker.crouch and not self._cast(place, _UP * (walker.crouched_by - SKIN / 2)):
            walker.height, walker.crouched_by = round(walker.height + walker.crouched_by, 9), 0.0
        self.shape = capsule_of(self.entity, walker)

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
        along = move - _UP * (_dot(move, ground.normal) / ground.normal.y) if ground.normal.y >= self.flat else move
        if not self._cast(ground.place, along) and (landing := self._ground(ground.place + along, lift)):
            return landing.place, landing
        ways = [self._level_way(ground.place, move, lift), *self._steps(ground, move, lift)]
        best = ways[0]
        for way in ways[1:]:
            if _dot(way.place - best.place, move) > 1e-3 * move.norm_squared():
                best = way
        if (_level(best.place - best.start) - move).norm() > 1e-4:
            self._slide(best.start, move, dt)  # again, now that it is known to count
        return best.place, best.landing

    def _level_way(self, start: Vec3, move: Vec3, drop: float) -> _Way:
        """It goes on sliding after each drop, since a ceiling may slope down as the floor does."""
        place, landing = start, None
        for _ in range(_SLIDES):
            across = self._slide(place, move, 0.0)
            landing = self._ground(across, drop)
            move, place = move - _level(across - place), landing.place if landing else across
            if move.norm() < 1e-4 or across.y - place.y < 1e-4:
                break
        return _Way(start, place, landing)

    def _steps(self, ground: _Hit, move: Vec3, lift: float) -> Iterator[_Way]:
        """The ways over what is in front: from a whole step up, and then from under whatever the head meets."""
        walker, way = self.walker, move.normalize()
        climb = max(-_dot(way, ground.normal) / ground.normal.y, 0.0) if ground.normal.y >= self.flat else 0.0
        highest = max(ground.point.y, ground.place.y + climb * walker.radius) + walker.step  # a step at a ramp's top
        rise = lift = lift + climb * walker.radius
        for _ in range(2):
            raised = ceiling.place if (ceiling := self._cast(ground.place, _UP * rise)) else ground.place + _UP * rise
            across = self._slide(raised, move, 0.0)
            if (landing := self._cast(across, _UP * (ground.place.y - across.y - lift))) and self._bears(landing):
                on_slope = _dot(self._surface(landing), landing.normal) > 0.99
                if on_slope or landing.point.y <= highest + SKIN / 2:  # an edge must be in reach
                    yield _Way(raised, landing.place, landing)
            if not (hit := self._cast(raised, move)) or hit.point.y < raised.y + walker.height / 2:
                return
            rise = self._lower(ground.place, raised.y - ground.place.y, move)

    def _lower(self, feet: Vec3, rise: float, move: Vec3) -> float:
        """By halving, a smaller rise than this one, from which neither the head nor the feet are stopped."""
        low, high = 0.0, rise
        for _ in range(8):
            rise = (low + high) / 2
            if not (hit := self._cast(feet + _UP * rise, move)):
                break
            is_overhead = hit.point.y > feet.y + rise + self.walker.height / 2
            low, high = (low, rise) if is_overhead else (rise, high)
        return rise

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
