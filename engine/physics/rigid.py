"""Tells Rapier what has been written to bodies, and writes back what it has done with them."""

import math
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
import rapier3d as rapier

from engine import math3d
from engine.collision.bodies import Body, Character, Ragdoll, RigidBody, Trigger
from engine.collision.meshes import CollisionMesh, mesh_codes
from engine.collision.shapes import Collider
from engine.content.library import meshes
from engine.content.terrain import TerrainMesh
from engine.ecs import World, code, name_of, row_of
from engine.kernel import Array, frozen, kernel
from engine.math3d import compiled as m
from engine.physics.level import scenery, union
from engine.physics.parts import digest_of, shape_of
from engine.physics.readout import read_bodies
from engine.physics.solver import FASTEST, LARGEST, SolverState, check_numbers, groups, isometry, refuse
from engine.scene import Movable, Parent, Transform
from engine.scene.hierarchy import inherited, place_children

_TYPES = {
    "dynamic": rapier.RigidBodyType.DYNAMIC,
    "kinematic": rapier.RigidBodyType.KINEMATIC_POSITION_BASED,
    "static": rapier.RigidBodyType.FIXED,
}
_FOLLOWS_ITS_TRANSFORM = RigidBody("kinematic")  # how a character or a lone trigger is treated
_WALL = RigidBody("static")  # and a lone shape
_SHAPING = (
    (RigidBody, "kind mass friction bounce mask"),
    (Character, "radius height layers mask"),
    (Trigger, "mask"),
)
_SETTINGS = (
    (RigidBody, "damping spin_damping gravity_scale lock_position lock_rotation continuous can_sleep force torque"),
    (Body, "drag gravity"),
)
_POSE, _MOTION = (Transform, "position rotation"), (Body, "velocity spin")
_READ = "Transform.position", "Transform.rotation", "Body.velocity", "Body.spin"
_UPRIGHT, _RESTLESS = np.array([0.0, 0, 0, 1]), rapier.RigidBodyActivation.cannot_sleep()
_SOLE = 0.1  # metres by which something that stands on the ground may have sunk into it
_NOTICED = rapier.ActiveCollisionTypes.all() - rapier.ActiveCollisionTypes.FIXED_FIXED


def _tuple(vector: Array) -> Any:
    return tuple(vector.tolist())


def _reach(shape: rapier.SharedShape, place: Array) -> float:
    """No point of a part is further than this from its body's origin."""
    box = shape.compute_aabb(rapier.Isometry3((0, 0, 0)))
    corner = np.maximum(np.abs(box.mins.to_tuple()), np.abs(box.maxs.to_tuple()))
    return float(corner.sum() + np.abs(place[:3]).sum())


@kernel(lean=True)
def _take(
    numbers: Array,
    handles: Array,
    which: Array,
    rows: Array,
    columns: tuple[Array, ...],
    kept: tuple[Array, ...],
    asleep: Array,
    kept_asleep: Array,
) -> float:
    """Write to the columns, and to what is known of them. It returns the highest speed."""
    fastest = 0.0
    for n in which:
        k, row = handles[n, 0], rows[n]
        if numbers[k, 13] == 0 or not asleep[row]:
            turn = (
                np.float64(numbers[k, 0]),
                np.float64(numbers[k, 1]),
                np.float64(numbers[k, 2]),
                np.float64(numbers[k, 3]),
            )
            m.put_quat(columns[1], row, m.unit_quat(turn))
            m.put_quat(kept[1], n, m.quat(columns[1], row))
            for field, first in ((0, 4), (2, 7), (3, 10)):
                for axis in range(3):
                    columns[field][row, axis] = kept[field][n, axis] = numbers[k, first + axis]
            asleep[row] = kept_asleep[n, 0] = numbers[k, 13] != 0
            fastest = max(fastest, m.length(m.vec(columns[2], row)))
    return fastest


class Bodies:
    """One tick's dealings between the world's bodies and Rapier's."""

    def __init__(self, world: World, state: SolverState) -> None:
        self.world = world
        self.state = state
        self.live = state.live
        self.rows = union(
            world.rows(RigidBody), world.rows(Character, without=Ragdoll), world.rows(Trigger), scenery(world)
        )
        self.ids = world.ids[self.rows]
        self.dynamic = world.has(self.ids, RigidBody) & (world.columns(RigidBody).kind[self.rows] == code("dynamic"))
        self._edited_ground: list[int] = []

    def write(self, jumped: Collection[int]) -> None:
        world = self.world
        seen = self.state.bodies
        dynamic = self.dynamic
        self._complete()
        new = self._add_and_remove()
        with_new_parts = self._changed_parts()
        self._lift_the_buried()
        reshaped = seen.changes(world, *_SHAPING) | new
        for n in np.flatnonzero(seen.changes(world, *_SETTINGS) | reshaped).tolist():
            self._configure(n)
        for n in np.flatnonzero(seen.changes(world, _POSE) | new).tolist():
            self._place(n, at_once=bool(new[n]) or self.ids[n] in jumped)
        for n in np.flatnonzero((seen.changes(world, _MOTION) | reshaped) & dynamic).tolist():
            body = world.get(self.ids[n], Body)
            check_numbers(self.ids[n], "Body", body.velocity, body.spin)
            self.live.bodies[n].linvel, self.live.bodies[n].angvel = _tuple(body.velocity), _tuple(body.spin)
        for n in np.flatnonzero(reshaped | with_new_parts).tolist():
            self._reshape(n)
        for n in np.flatnonzero((seen.changes(world, (RigidBody, "asleep"))) & dynamic).tolist():
            (self.live.bodies[n].sleep if world.get(self.ids[n], RigidBody).asleep else self.live.bodies[n].wake_up)()
        self._strike()

    def read(self) -> None:
        """Only the bodies that are awake, or that have just fallen asleep, are written to."""
        world = self.world
        values = self.state.bodies.values
        solver = self.live.world
        if quarantined := solver.quarantine.bodies:
            handle = quarantined[0]
            raise refuse(solver.rigid_bodies[handle].user_data, "its motion has become NaN; a force may be too large")
        asleep = world.columns(RigidBody).asleep
        if not len(solver.islands) and asleep[self.rows[self.dynamic]].all():
            return
        pose, motion = world.columns(Transform), world.columns(Body)
        columns = pose.position, pose.rotation, motion.velocity, motion.spin
        if len(which := np.flatnonzero(self.dynamic)):
            kept = tuple(values[name] for name in _READ)
            numbers, handles = read_bodies(solver.rigid_bodies), self.state.bodies.handles
            if (
                _take(numbers, handles, which, frozen(self.rows), columns, kept, asleep, values["RigidBody.asleep"])
                > 0.999 * FASTEST
            ):
                warnings.warn(
                    f"a RigidBody is slowed to the limit of {FASTEST:g} m/s; use `sweep` for shots", stacklevel=1
                )

    def _complete(self) -> None:
        """Give bodies what they need to be moved, and put children where they belong before they are looked at."""
        world, ids = self.world, self.ids
        if unplaced := ids[~world.has(ids, Transform)].tolist():
            entity = unplaced[0]
            raise refuse(entity, "a RigidBody, Character or Trigger needs a Transform beside it")
        if both := world.entities(Character, RigidBody).tolist():
            entity = both[0]
            raise refuse(entity, "it has both a Character and a RigidBody; take one away")
        for entity in ids[self.dynamic & ~world.has(ids, Body)].tolist():
            world.add(entity, Body())
        if len(children := world.rows(Parent, Transform)):
            free = (self.dynamic | world.has(ids, Character)) & world.has(ids, Parent)
            for entity in ids[free & ~world.has(ids, Movable)].tolist():
                world.add(entity, Movable())
            place_children(world, children)

    def _add_and_remove(self) -> Array:
        seen, live = self.state.bodies, self.live
        known = dict(zip(seen.ids.tolist(), live.bodies)) if not np.array_equal(seen.ids, self.ids) else {}
        new, gone = seen.follow(self.ids)
        if gone is not None:
            for pair in gone.handles.tolist():
                live.world.remove_body(rapier.RigidBodyHandle(*pair))
            for n, entity in zip(np.flatnonzero(new).tolist(), self.ids[new].tolist()):
                handle = live.world.add_body(rapier.RigidBody.dynamic().user_data(entity))
                seen.handles[n], known[entity] = (handle.index, handle.generation), live.world.rigid_bodies[handle]
            live.bodies = [known[entity] for entity in self.ids.tolist()]
        return new

    def _settings(self, entity: int) -> RigidBody:
        if self.world.has(entity, RigidBody):
            return self.world.get(entity, RigidBody)
        return _FOLLOWS_ITS_TRANSFORM if self.world.has(entity, Character) or self.world.has(entity, Trigger) else _WALL

    def _configure(self, n: int) -> None:
        entity, body = self.ids.item(n), self.live.bodies[n]
        own, motion = self._settings(entity), self.world.get(entity, Body) if self.dynamic[n] else Body()
        if self.dynamic[n] and not own.mass > 0:
            raise refuse(entity, f"its RigidBody.mass must be above 0, not {own.mass:g}")
        for name in ("mass", "friction", "bounce", "damping", "spin_damping"):
            if not 0 <= getattr(own, name) < 1e12:
                raise refuse(entity, f"its RigidBody.{name} must be from 0 to 1e12, not {getattr(own, name):g}")
        check_numbers(entity, "force, torque or gravity", own.force, own.torque, own.gravity_scale, motion.gravity)
        check_numbers(entity, "Body.drag", motion.drag)
        body.body_type = _TYPES[own.kind]
        body.gravity_scale = own.gravity_scale
        body.ccd_enabled = own.continuous
        body.allow_fast_rotation = True  # or Rapier holds a spin to 47 rad/s
        body.linear_damping, body.angular_damping = max(own.damping + motion.drag, 0.0), own.spin_damping
        locks = [axis in axes.lower() for axes in (own.lock_position, own.lock_rotation) for axis in "xyz"]
        body.locked_axes = rapier.LockedAxes(sum(locked << bit for bit, locked in enumerate(locks)))
        body.activation = rapier.RigidBodyActivation.active() if own.can_sleep else _RESTLESS
        body.reset_forces()
        body.reset_torques()
        body.add_force(_tuple(np.subtract(own.force, (0, motion.gravity * own.mass, 0))))
        body.add_torque(_tuple(np.asarray(own.torque)))

    def _place(self, n: int, at_once: bool) -> None:
        entity, body = self.ids.item(n), self.live.bodies[n]
        pose, walks = self.world.get(entity, Transform), self.world.has(entity, Character)
        check_numbers(entity, "Transform", pose.position, pose.rotation)
        if not pose.rotation.any():
            raise refuse(entity, "its Transform.rotation is all zeros")
        place = isometry(pose.position, _UPRIGHT if walks else pose.rotation)
        if body.is_kinematic and not at_once and not walks:
            body.set_next_kinematic_position(place)
        else:
            body.position = place

    def _changed_parts(self) -> Array:
        """Which bodies have gained, lost or changed a part: a shape of their own, or of a descendant."""
        world, seen = self.world, self.state.shapes
        rows = union(*map(world.rows, (Collider, CollisionMesh, Character)))
        owners = inherited(world, self.rows)[rows]
        compound = world.has(world.ids[owners], RigidBody) & world.has(world.ids[rows], Transform)
        mine = (owners == rows) | ((owners >= 0) & compound)
        rows, owners = rows[mine], owners[mine]
        changed, gone = seen.follow(world.ids[rows])
        before = seen.values["owner"][:, 0].copy() if "owner" in seen.values else world.ids[owners]
        changed |= seen.changes_in("owner", world.ids[owners])
        changed |= seen.changes(world, (Collider, "radius box layers"), (CollisionMesh, "convex layers"))
        changed |= seen.changes(world, (Transform, "scale"))
        changed |= seen.changes_in("place", self._places(rows, owners))
        codes, exact = np.zeros(len(rows), np.int64), world.has(seen.ids, CollisionMesh)
        if exact.any():
            codes[exact] = mesh_codes(world, rows[exact])
        changed |= seen.changes_in("mesh", codes)
        if len(edited := self._edited(codes)):
            changed[edited] = True
            self._edited_ground = seen.ids[edited].tolist()
        touched = [
            before[changed],
            world.ids[owners[changed]],
            *([gone.values["owner"][:, 0]] if gone and gone.values else []),
        ]
        return (
            np.isin(self.ids, np.concatenate(touched)) if any(map(len, touched)) else np.zeros(len(self.ids), np.bool_)
        )

    def _edited(self, codes: Array) -> Array:
        """The parts whose meshes differ from those that Rapier was given, as in a save from before an update."""
        live, known = self.live, self.state.meshes
        if live.meshes_version == meshes.version:
            return codes[:0]
        live.meshes_version = meshes.version
        used = {one: meshes(name_of(one), self.world.assets) for one in np.unique(codes).tolist() if one}
        stale = [one for one, mesh in used.items() if known.get(one) != digest_of(mesh)]
        return np.flatnonzero(np.isin(codes, stale))

    def _lift_the_buried(self) -> None:
        """Bodies that stood on ground which has risen would be under it, and fall for ever."""
        world = self.world
        for ground in self._edited_ground:
            field = meshes(name_of(mesh_codes(world, np.array([row_of(ground)])).item()), world.assets)
            if not isinstance(field, TerrainMesh):
                continue
            frame = world.get(ground, Transform)
            for n in np.flatnonzero(self.dynamic | world.has(self.ids, Character)).tolist():
                position = world.get(self.ids.item(n), Transform).position
                x, y, z = math3d.unrotate(frame.rotation, position - frame.position) / frame.scale
                if abs(x) > field.size[0] / 2 or abs(z) > field.size[1] / 2:
                    continue
                clearance = self._height_over(ground, position)
                if clearance is not None and (depth := (field.height_at(x, z) - y) * frame.scale[1]) > 0:
                    position[1] += depth + clearance

    def _height_over(self, ground: int, position: Array) -> float | None:
        """Above the shape that Rapier still has for it."""
        solver, ray = self.live.world, rapier.Ray(_tuple(position + (0, _SOLE, 0)), (0, -1, 0))
        solver.update_query_pipeline()
        only_it = rapier.QueryFilter().predicate(lambda handle, collider: collider.user_data == ground)
        hit = solver.query_pipeline.cast_ray(ray, LARGEST, False, only_it)
        return None if hit is None else max(hit[1] - _SOLE, 0.0)

    def _places(self, rows: Array, owners: Array) -> Array:
        """Each part's position and rotation in its body's frame."""
        places, pose = np.zeros((len(rows), 7)), self.world.columns(Transform)
        places[:, 6] = 1.0
        if len(parts := np.flatnonzero(rows != owners)):
            own, turns = rows[parts], math3d.conjugate(pose.rotation[owners[parts]])
            places[parts, :3] = math3d.rotate(turns, pose.position[own] - pose.position[owners[parts]])
            places[parts, 3:] = math3d.multiply(turns, pose.rotation[own])
        return places

    def _reshape(self, n: int) -> None:
        world = self.world
        solver = self.live.world
        seen = self.state.shapes
        entity = self.ids.item(n)
        own, parts = self._settings(entity), np.flatnonzero(seen.values["owner"][:, 0] == entity).tolist()
        if not parts and (self.dynamic[n] or world.has(entity, Trigger)):
            raise refuse(entity, "it has no shape: give it, or a child of it, a Collider or a CollisionMesh")
        sensor = world.has(entity, Trigger)
        is_solid, is_wall = bool(self.dynamic[n]) or sensor, own is _WALL
        shapes = [shape_of(world, self.state, seen.ids.item(part), is_solid, may_be_flat=is_wall) for part in parts]
        volume = math.fsum(shape.mass_properties(1.0).mass for shape, _ in shapes) if self.dynamic[n] else 1.0
        if not volume > 0:
            raise refuse(entity, "its shape has no volume")
        kinds: list[Any] = [Trigger, Character, RigidBody]
        mask = next((world.get(entity, cls).mask for cls in kinds if world.has(entity, cls)), -1)
        for old in self.live.bodies[n].colliders:
            solver.remove_collider(old)
        for part, (shape, layers) in zip(parts, shapes):
            place = seen.values["place"][part]
            if layers >> 32 not in (0, -1):
                raise refuse(seen.ids[part], f"Physics has only the lowest 32 layers, and its layers are {layers:#x}")
            check_numbers(seen.ids[part], "Transform", place)
            made = rapier.Collider.new(shape).position(isometry(place[:3], place[3:])).user_data(seen.ids.item(part))
            made = made.density(own.mass / volume * self.dynamic[n]).friction(own.friction).restitution(own.bounce)
            made = made.restitution_combine_rule(rapier.CoefficientCombineRule.MAX)
            if sensor:
                made = made.sensor(True).active_collision_types(_NOTICED).collision_groups(groups(-1, mask))
            else:
                made = made.active_events(rapier.ActiveEvents.COLLISION_EVENTS).collision_groups(groups(layers, mask))
            solver.add_collider(made, rapier.RigidBodyHandle(*self.state.bodies.handles[n].tolist()))
        reaches = self.state.bodies.values.setdefault("reach", np.zeros((len(self.ids), 1)))
        reaches[n] = max(map(_reach, [shape for shape, _ in shapes], seen.values["place"][parts]), default=0.0)
        self.live.bodies[n].recompute_mass_properties_from_colliders(solver.colliders)

    def _strike(self) -> None:
        own, rows = self.world.columns(RigidBody), self.rows[self.dynamic]
        blows = own.impulse, own.spin_impulse, own.impulse_at_origin
        for row in rows[np.hstack([blow.take(rows, 0) for blow in blows]).any(axis=1)].tolist():
            check_numbers(self.world.ids[row], "impulse", *(blow[row] for blow in blows))
            body = self.live.bodies[int(np.searchsorted(self.rows, row))]
            pose = self.world.get(self.world.ids.item(row), Transform)
            centre = math3d.rotate(pose.rotation, body.local_center_of_mass.to_tuple())
            body.apply_impulse(_tuple(own.impulse[row] + own.impulse_at_origin[row]))
            body.apply_torque_impulse(_tuple(own.spin_impulse[row] - math3d.cross(centre, own.impulse_at_origin[row])))
            for blow in blows:
                blow[row] = 0.0
