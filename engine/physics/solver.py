"""Rapier's world, as a resource. Components are the truth: this only lets a restored world go on to the last bit."""

import copy
import os
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import rapier3d as rapier

from engine.ecs import TICK
from engine.errors import EngineError
from engine.kernel import Array
from engine.physics.seen import Seen

LARGEST = 1e9  # Rapier's numbers are float32, and it squares them
FASTEST = 400.0  # m/s; at twice this, a body can be forced through a thin wall that has stopped it


def refuse(entity: int, problem: str) -> EngineError:
    return EngineError(f"entity {entity}: {problem}")


def check_numbers(entity: int, what: str, *values: Any) -> None:
    if not (np.abs(np.hstack(values)) < LARGEST).all():
        raise refuse(entity, f"its {what} is NaN, or is not within {LARGEST:g} of 0")


def isometry(position: Array, rotation: Array) -> rapier.Isometry3:
    x, y, z, w = rotation.tolist()
    return rapier.Isometry3(tuple(position.tolist()), rapier.Rotation3.from_quaternion(w, x, y, z))


def groups(layers: int, mask: int) -> rapier.InteractionGroups:
    return rapier.InteractionGroups(rapier.Group(layers & 0xFFFFFFFF), rapier.Group(mask & 0xFFFFFFFF))


def _seal(saved: bytes) -> str:
    """Rapier's bytes mean nothing to another version of it, and damaged ones could make it panic."""
    return f"{rapier.__version__} {zlib.crc32(saved)}"


class Live:
    """What cannot be copied as plain data."""

    def __init__(self, saved: bytes) -> None:
        self.world = rapier.PhysicsWorld.restore(saved) if saved else rapier.PhysicsWorld()
        if not saved:
            self.world.integration_parameters.dt = TICK
            self.world.integration_parameters.normalized_max_linear_velocity = FASTEST
            self.world.add_body(rapier.RigidBody.fixed())  # `GROUND`
        self._process = 0
        self.own_a_thread()
        self.events = rapier.ChannelEventCollector()
        self.world.event_handler = self.events  # type: ignore[assignment]
        self.bodies: list[rapier.RigidBody] = []  # in the order of `SolverState.bodies`
        self.meshes_version = -1

    def own_a_thread(self) -> None:
        """Rapier steps on a thread of its own, which a forked process has lost."""
        if self._process != os.getpid():
            self._process = os.getpid()
            self.world.set_num_threads(1)


GROUND = rapier.RigidBodyHandle(0, 0)  # what a joint to nothing holds on to


@dataclass
class SolverState:
    bodies: Seen = field(default_factory=Seen)
    shapes: Seen = field(default_factory=Seen)
    joints: Seen = field(default_factory=Seen)
    saved: bytes = b""
    seal: str = ""
    meshes: dict[int, int] = field(default_factory=dict)  # by its name's code, the digest of each that Rapier has

    @cached_property
    def live(self) -> Live:
        if self.saved and self.seal != _seal(self.saved):
            self.__init__()  # type: ignore[misc]
        live = Live(self.saved)
        self.saved = b""
        self.seal = ""
        live.bodies = [live.world.rigid_bodies[rapier.RigidBodyHandle(*pair)] for pair in self.bodies.handles.tolist()]
        return live

    def _as_saved(self, for_hash: bool) -> "SolverState":
        if for_hash:
            return SolverState()
        saved = self.live.world.snapshot() if "live" in vars(self) else self.saved
        seal = _seal(saved) if "live" in vars(self) else self.seal
        bodies, shapes, joints = copy.deepcopy([self.bodies, self.shapes, self.joints])
        return SolverState(bodies, shapes, joints, saved, seal, dict(self.meshes))

    def __deepcopy__(self, _: object) -> "SolverState":
        return self._as_saved(for_hash=False)
