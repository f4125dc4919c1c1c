"""A humanoid's bones as jointed rigid bodies."""

from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.animation import AnimationPlugin, Animator, BonePose
from engine.animation.humanoid import ARM, LEG, SIDES, ancestors, is_humanoid, parts_of
from engine.animation.joints import place_of
from engine.animation.playback import AnimationSystem
from engine.animation.poses import poser_of
from engine.collision import Collider, sweep
from engine.collision.bodies import Body, Character, Limb, Ragdoll, RigidBody, velocity_of
from engine.content.library import meshes
from engine.content.mesh import Mesh
from engine.content.rig import Skeleton
from engine.ecs import Entity, Plugin, System, World, row_of, system
from engine.errors import EngineError
from engine.kernel import Array
from engine.physics.joints import Joint
from engine.physics.plugin import Physics, PhysicsSystem
from engine.scene import Model, SceneRoot, Transform

_FOLDED = 2.4  # radians: the most that a knee or an elbow bends


class _Piece(NamedTuple):
    part: str
    end: str  # the part at which it ends, if there is one
    parent: str
    share: float  # of the mass
    freedom: float  # radians each way; with none, it is a hinge


def _pieces(parts: dict[str, int]) -> list[_Piece]:
    trunk = next((part for part in ("belly", "spine", "chest") if part in parts), "hips")
    pieces = [_Piece("hips", trunk, "", 0.2, 0.0)]
    if trunk != "hips":
        pieces.append(_Piece(trunk, "head", "hips", 0.28, 0.4))
    pieces.append(_Piece("head", "", trunk, 0.08, 0.5))
    for side in SIDES:
        (arm, forearm, hand), (thigh, shin, foot) = ([f"{side} {part}" for part in limb] for limb in (ARM, LEG))
        pieces += [_Piece(arm, forearm, trunk, 0.035, 1.2), _Piece(forearm, hand, arm, 0.03, 0.0)]
        pieces += [_Piece(thigh, shin, "hips", 0.095, 0.8), _Piece(shin, foot, thigh, 0.06, 0.0)]
    return [piece for piece in pieces if piece.part in parts]


class _Building:
    """The limbs of one entity, as it is posed now. Each is a capsule that is as thick as the flesh on its bone."""

    def __init__(self, world: World, entity: int) -> None:
        self.world = world
        self.entity = entity
        self.ragdoll = world.get(entity, Ragdoll)
        self.frame = world.get(entity, Transform)
        rows, poser = np.array([row_of(entity)]), poser_of(world)
        self.skeleton: Skeleton = next(poser.skeletons(world, rows))[0]
        self.parts = parts_of(self.skeleton)
        if not (world.has(entity, Animator) and is_humanoid(self.parts)):
            raise EngineError(f"entity {entity}: a Ragdoll needs an Animator, and arms and legs with the usual names")
        self.pose = poser.poses(world, self.skeleton, rows)[0]
        self.pieces = _pieces(self.parts)
        name = world.get(entity, SceneRoot).file if world.has(entity, SceneRoot) else world.get(entity, Model).mesh
        self.flesh = self._flesh(meshes(name, world.assets))
        self.bodies: dict[str, int] = {}

    def _flesh(self, mesh: Mesh) -> dict[int, Array]:
        """By each piece's node, the vertices that go with it, at rest."""
        assert mesh.rig
        nodes = [self.parts[piece.part] for piece in self.pieces]
        bones = mesh.rig.bone_nodes.tolist()
        owners = np.array([next((n for n in ancestors(self.skeleton, bone) if n in nodes), -1) for bone in bones])
        points = np.concatenate([part.positions for part in mesh.parts if part.skin])
        follows = owners[np.concatenate([part.skin.joints[:, 0] for part in mesh.parts if part.skin])]
        return {node: points[follows == node] for node in nodes}

    def _capsule(self, piece: _Piece) -> tuple[Array, Array, float]:
        """Its two ends and its radius, at rest in the model's frame."""
        start = self._rest(piece.part)
        flesh, leg = self.flesh[self.parts[piece.part]], self._rest("left upper leg") - self._rest("left lower leg")
        if piece.end in self.parts:
            end = self._rest(piece.end)
        else:
            end = flesh.min(axis=0) + flesh.max(axis=0) - start if len(flesh) else start + leg / 2
        way, least = math3d.normalize(end - start), math3d.length(leg) / 8
        radius = np.median(math3d.length(math3d.cross(flesh - start, way))) if len(flesh) else least
        return start, end, max(float(radius), least)

    def _rest(self, part: str) -> Array:
        return np.array(place_of(self.skeleton.parents, self.skeleton.rest, self.parts[part])[0])

    def run(self) -> tuple[int, ...]:
        world, frame, ragdoll = self.world, self.frame, self.ragdoll
        walks = world.has(self.entity, Character)
        velocity = ragdoll.velocity + (
            world.get(self.entity, Character).velocity if walks else velocity_of(world, self.entity)
        )
        size = float(np.abs(frame.scale).max())
        for piece in self.pieces:
            node, (start, end, radius) = self.parts[piece.part], self._capsule(piece)
            at, turn, _ = place_of(self.skeleton.parents, self.pose, node)
            origin, facing = (
                frame.position + math3d.rotate(frame.rotation, frame.scale * at),
                math3d.multiply(frame.rotation, turn),
            )
            change = math3d.multiply(
                facing, math3d.conjugate(place_of(self.skeleton.parents, self.skeleton.rest, node)[1])
            )
            span = math3d.rotate(change, end - start) * size
            half = float(math3d.length(span)) / 2
            pose = Transform(origin + span / 2, math3d.look_rotation(span if half else (0, 1, 0)))
            self.bodies[piece.part] = body = world.spawn(
                pose,
                Collider(radius * size, (0, 0, max(half - radius * size, 0)), ragdoll.layers),
                RigidBody(mass=ragdoll.mass * piece.share, friction=0.8, spin_damping=2, mask=~ragdoll.layers),
                Body(velocity),
                Limb((0, 0, half), math3d.multiply(math3d.conjugate(pose.rotation), facing), ragdoll.recovery),
                BonePose(self.skeleton.paths[node], facing, origin, space="world", model=self.entity),
            )
            if piece.parent in self.bodies:
                world.add(body, self._joint(piece, pose, half, change))
        return tuple(self.bodies.values())

    def _joint(self, piece: _Piece, pose: Transform, half: float, change: Array) -> Joint:
        parent = self.bodies[piece.parent]
        if piece.freedom:
            return Joint("ball", parent, (0, 0, half), (0, 0, 1), low=-piece.freedom, high=piece.freedom)
        upper, lower = math3d.forward(self.world.get(parent, Transform).rotation), math3d.forward(pose.rotation)
        bend = float(math3d.acos(np.clip(math3d.dot(upper, lower), -1, 1)))
        folding = math3d.rotate(change, (0, 0, 1 if piece.part.endswith("leg") else -1))
        axis = math3d.unrotate(pose.rotation, math3d.cross(upper, lower if bend > 0.2 else folding))
        return Joint(
            "hinge", parent, (0, 0, half), axis if axis.any() else (1, 0, 0), low=-bend, high=max(_FOLDED - bend, 0)
        )


class RagdollSystem(System, phase="collision", before=PhysicsSystem, needs=(Ragdoll, Transform)):
    """Gives each new `Ragdoll` its limbs."""

    def process(self, dt: float) -> None:
        for entity, (ragdoll, _) in self.world.query(Ragdoll, Transform):
            if not ragdoll.limbs:
                ragdoll.limbs = _Building(self.world, entity).run()


class FollowLimbsSystem(System, phase="collision", after=PhysicsSystem, needs=(Ragdoll, Transform)):
    """Keeps each ragdoll's entity on the ground under its hips, which is where it gets up.

    Lying on its back it faces its feet, and on its front its head, as clips of getting up expect.
    """

    def process(self, dt: float) -> None:
        world = self.world
        fallen = [
            (entity, ragdoll, pose)
            for entity, (ragdoll, pose) in world.query(Ragdoll, Transform)
            if ragdoll.limbs and world.has(ragdoll.limbs[0], Transform)
        ]
        if not fallen:
            return
        hips = np.array([world.get(ragdoll.limbs[0], Transform).position for _, ragdoll, _ in fallen])
        ground = sweep(world, hips, (0, -1, 0), mask=[~ragdoll.layers for _, ragdoll, _ in fallen])
        drops = np.ones(len(fallen))
        drops[ground.sweep] = ground.time
        for (entity, ragdoll, pose), place, drop in zip(fallen, hips, drops):
            pose.position = place - (0, drop, 0)
            self._face(entity, ragdoll, pose)

    def _face(self, entity: int, ragdoll: Ragdoll, pose: Transform) -> None:
        skeleton = next(poser_of(self.world).skeletons(self.world, np.array([row_of(entity)])))[0]
        rest = place_of(skeleton.parents, skeleton.rest, parts_of(skeleton)["hips"])[1]
        turn = math3d.multiply(self.world.get(ragdoll.limbs[0], BonePose).rotation, math3d.conjugate(rest))
        spine, ragdoll.face_up = math3d.up(turn), bool(math3d.forward(turn)[1] > 0)
        if abs(spine[1]) < 0.7:
            pose.rotation = math3d.euler(math3d.bearing(-spine if ragdoll.face_up else spine))


@system(phase="animation", before=AnimationSystem)
def pose_limbs(limb: Limb, bone: BonePose, pose: Transform, entity: Entity, world: World, dt: float) -> None:
    """Once the ragdoll is over, a limb is no longer solid, and lets go of its bone."""
    bone.position = pose.position + math3d.rotate(pose.rotation, limb.position)
    bone.rotation = math3d.multiply(pose.rotation, limb.rotation)
    if world.has(entity, RigidBody) and not world.has(bone.model, Ragdoll):
        world.remove(entity, RigidBody, Collider, Joint, Body)
    if not world.has(entity, RigidBody):
        bone.weight -= dt / max(limb.recovery, dt)
    if bone.weight <= 0 or not world.alive(bone.model):
        world.despawn(entity)


class RagdollPlugin(Plugin):
    """Serves `Ragdoll`. It needs `Physics`."""

    requires = (AnimationPlugin, Physics)
    serves = {Ragdoll: RagdollSystem, Limb: pose_limbs}

    def systems(self) -> list[System]:
        return [RagdollSystem(), FollowLimbsSystem(), pose_limbs]
