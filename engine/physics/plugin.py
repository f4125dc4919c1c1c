"""The plugin for rigid bodies and characters. Rapier is imported only once it is added."""

import importlib.util
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.collision.bodies import Character, Ragdoll, RigidBody, Trigger
from engine.ecs import Plugin, System, World
from engine.errors import EngineError
from engine.physics.body import MovementPlugin
from engine.physics.joints import Joint
from engine.scene import HierarchyPlugin, Jumped, Transform


class PhysicsSystem(System, phase="collision"):
    """Steps the rigid bodies, and then walks the characters among them."""

    def __init__(self, gravity: ArrayLike = 9.81) -> None:
        if not importlib.util.find_spec("rapier3d"):
            raise EngineError(
                "Physics needs the package rapier3d, which is not installed; it has no wheel for Intel Macs"
            )
        vector = np.array((0.0, -gravity, 0.0) if isinstance(gravity, int | float) else gravity, np.float64)
        if vector.shape != (3,) or not (np.abs(vector) < 1e9).all():
            raise EngineError(f"gravity is a finite number of m/s² downward, or three of them, not {gravity!r}")
        self.gravity = tuple(vector.tolist())
        importlib.import_module("engine.physics.solver")  # so that a save which holds its state can be opened

    def prepare(self) -> None:
        from engine.physics.seen import Seen

        for dtype in (np.float64, np.int64, np.bool_):
            Seen().changes_in("", np.zeros(0, dtype))

    def process(self, dt: float) -> None:
        from engine.physics.joining import write_joints
        from engine.physics.rigid import Bodies
        from engine.physics.solver import SolverState
        from engine.physics.touching import emit_contacts
        from engine.physics.triggers import Watch
        from engine.physics.walking import Walk, footings

        world = self.world
        state = world.find_resource(SolverState) or world.set_resource(SolverState())
        try:
            bodies, solver = Bodies(world, state), state.live.world
            bodies.write({event.entity for event in world.events(Jumped)})
            write_joints(world, state)
            before, watch = footings(world, state), Watch(world, state, bodies.dynamic)
            solver.gravity, solver.integration_parameters.dt = self.gravity, dt  # type: ignore[assignment]
            state.live.own_a_thread()
            solver.step()
            emit_contacts(world, state, bodies.dynamic)
            bodies.read()
            for entity in world.entities(Character, without=Ragdoll).tolist():
                Walk(world, state, entity).run(before, -self.gravity[1], dt)
            watch.emit_events()
        except EngineError:
            world.remove_resource(SolverState)  # it may be half told; the next tick starts from the components
            raise


class Physics(Plugin):
    """Serves `RigidBody`, `Joint`, `Trigger` and `Character`. `gravity` is m/s² downward, or a vector."""

    requires = (MovementPlugin, HierarchyPlugin)
    serves = {RigidBody: PhysicsSystem, Joint: PhysicsSystem, Trigger: PhysicsSystem, Character: PhysicsSystem}

    def __init__(self, gravity: ArrayLike = 9.81) -> None:
        self.gravity = PhysicsSystem(gravity).gravity

    def systems(self) -> Iterable[System]:
        return [PhysicsSystem(self.gravity)]


def apply_impulse(world: World, entity: int, impulse: ArrayLike, point: ArrayLike | None = None) -> None:
    """Strike a dynamic body in the next tick. At a `point` in the world, off its centre of mass, it also spins."""
    body = world.get(entity, RigidBody)
    if point is None:
        body.impulse += np.asarray(impulse)
    else:
        body.impulse_at_origin += np.asarray(impulse)
        body.spin_impulse += math3d.cross(np.subtract(point, world.get(entity, Transform).position), impulse)
