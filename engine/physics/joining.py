"""Tells Rapier of each `Joint`."""

import dataclasses
import math
import warnings

import numpy as np
import rapier3d as rapier

from engine import math3d
from engine.ecs import World, row_of
from engine.kernel import Array
from engine.physics.joints import Joint, JointBroken
from engine.physics.solver import GROUND, LARGEST, SolverState, check_numbers, isometry, refuse
from engine.scene import Transform

_Axis, _Mask = rapier.JointAxis, rapier.JointAxesMask
_KINDS = {  # what is locked, and the axes that are free, with the driven one first
    "fixed": (_Mask.LOCKED_FIXED_AXES, []),
    "hinge": (_Mask.LOCKED_REVOLUTE_AXES, [_Axis.ANG_X]),
    "slider": (_Mask.LOCKED_PRISMATIC_AXES, [_Axis.LIN_X]),
    "ball": (_Mask.LOCKED_SPHERICAL_AXES, [_Axis.ANG_X, _Axis.ANG_Y, _Axis.ANG_Z]),
    "spring": (_Mask.empty(), [_Axis.LIN_X]),
}
_GEOMETRY = "kind other anchor axis body"
_REST = " ".join(field.name for field in dataclasses.fields(Joint) if field.name not in _GEOMETRY.split())
_MOTOR_GAIN = 1e4  # per second: a motor reaches its speed as quickly as its strength allows


def write_joints(world: World, state: SolverState) -> None:
    seen, joints = state.joints, state.live.world.impulse_joints
    if not (len(seen.ids) or len(world.rows(Joint))):
        return
    for entity, pair in zip(seen.ids.tolist(), seen.handles.tolist()):
        dropped = rapier.ImpulseJointHandle(*pair) not in joints and world.has(entity, Joint)
        if dropped and any(end and state.bodies.place_of(end) < 0 for end in _ends(entity, world.get(entity, Joint))):
            world.remove(entity, Joint)
            world.emit(JointBroken(entity))
    new, gone = seen.follow(world.entities(Joint))
    if gone:
        for pair in gone.handles.tolist():
            joints.remove(rapier.ImpulseJointHandle(*pair))
    moved = seen.changes(world, (Joint, _GEOMETRY)) & ~new
    for n in np.flatnonzero(seen.changes(world, (Joint, _REST)) | moved | new).tolist():
        entity, joint = seen.ids.item(n), world.get(seen.ids.item(n), Joint)
        own, other = (_handle(state, entity, end) for end in _ends(entity, joint))
        if own == other:
            raise refuse(entity, "its Joint joins a body to itself")
        data = _described(world, entity, joint, afresh=bool(moved[n]) or not joint.joined)
        if not new[n]:
            joints.remove(rapier.ImpulseJointHandle(*seen.handles[n].tolist()))
        handle = joints.insert(other, own, data)
        seen.handles[n] = handle.index, handle.generation
    seen.changes(world, (Joint, _REST))  # which takes in what was written just now
    speeds = world.columns(Joint).speed[row_of(seen.ids)]
    for entity in seen.ids[speeds != 0].tolist():  # or a slow motor's body would fall asleep
        for end in filter(None, _ends(entity, world.get(entity, Joint))):
            if (body := state.live.bodies[state.bodies.place_of(end)]).is_dynamic:
                body.wake_up()


def _ends(entity: int, joint: Joint) -> tuple[int, int]:
    return joint.body or entity, joint.other


def _handle(state: SolverState, entity: int, end: int) -> rapier.RigidBodyHandle:
    if not end:
        return GROUND
    if (place := state.bodies.place_of(end)) < 0:
        raise refuse(entity, f"its Joint refers to entity {end}, which is not in the world or has no RigidBody")
    return rapier.RigidBodyHandle(*state.bodies.handles[place].tolist())


def _from_x(axis: Array) -> Array:
    """A rotation that takes X, which is the axis that Rapier leaves free, to this one."""
    return math3d.multiply(math3d.look_rotation(axis), (0.0, math.sqrt(0.5), 0.0, math.sqrt(0.5)))


def _check(entity: int, joint: Joint) -> None:
    sizes = joint.strength, joint.stiffness, joint.damping
    check_numbers(entity, "Joint", joint.anchor, joint.axis, joint.other_anchor, joint.speed, joint.rest, *sizes)
    driven = joint.strength or joint.stiffness or joint.damping or (joint.low, joint.high) != (-math.inf, math.inf)
    limits = [abs(limit) for limit in (joint.low, joint.high) if math.isfinite(limit)]
    turns = joint.kind in ("hinge", "ball")
    if turns and len(limits) == 1:
        warnings.warn(f"entity {entity}: its Joint has only one limit, so the other is half a turn", stacklevel=1)
    for wrong, problem in (
        (turns and max(limits, default=0) > math.pi + 1e-6, "has a limit beyond π radians, which Rapier cannot hold"),
        (not joint.axis.any(), "has an axis of no length"),
        (not joint.low <= joint.high, "has a `low` that is above its `high`"),
        (min(sizes) < 0, "has a negative strength, stiffness or damping"),
        (joint.kind == "fixed" and driven, "is fixed, and so cannot have limits, a motor or a spring"),
        (joint.speed and not joint.strength, "has a speed, but its motor has no strength"),
        (joint.strength and (joint.stiffness or joint.damping), "can have a motor or a spring, but not both"),
        (joint.kind == "spring" and not driven, "is a spring with no stiffness"),
    ):
        if wrong:
            raise refuse(entity, f"its Joint {problem}")


def _described(world: World, entity: int, joint: Joint, afresh: bool) -> rapier.GenericJoint:
    _check(entity, joint)
    (locked, free), turn = _KINDS[joint.kind], _from_x(joint.axis)
    if afresh and joint.kind != "spring":
        pose = world.get(joint.body or entity, Transform)
        other = world.get(joint.other, Transform) if joint.other else Transform()
        anchor = pose.position + math3d.rotate(pose.rotation, joint.anchor)
        joint.other_anchor = math3d.unrotate(other.rotation, anchor - other.position)
        joint.other_rotation = math3d.multiply(math3d.conjugate(other.rotation), math3d.multiply(pose.rotation, turn))
    joint.joined, data = True, rapier.GenericJoint(locked)
    data.local_frame1 = isometry(joint.other_anchor, joint.other_rotation)
    data.local_frame2 = isometry(joint.anchor, turn)
    data.contacts_enabled = joint.collide
    if joint.kind == "spring":
        data.coupled_axes = _Mask.LIN_AXES
    for axis in free:
        if (joint.low, joint.high) != (-math.inf, math.inf):
            reach = LARGEST if axis == _Axis.LIN_X else math.pi
            data.set_limits(axis, max(joint.low, -reach), min(joint.high, reach))
        if joint.stiffness or joint.damping:
            data.set_motor_position(axis, joint.rest * (axis == free[0]), joint.stiffness, joint.damping)
            data.set_motor_model(axis, rapier.MotorModel.FORCE_BASED)
    if joint.strength:
        data.set_motor_velocity(free[0], joint.speed, _MOTOR_GAIN)
        data.set_motor_max_force(free[0], joint.strength)
    return data
