"""The components that `engine.physics` moves. They are defined here, below it, because queries see them too."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from engine.ecs import NOBODY, Entity, Label, Quat, Vec3, World, row_with
from engine.ecs.fields import Finite
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene.transform import Transform
from engine.scene.visuals import one_of


def _check_axes(axes: str) -> None:
    if set(axes.lower()) - set("xyz"):
        raise EngineError(f"axes to lock are written with the letters x, y and z, as in 'xz', not {axes!r}")


Axes = Annotated[str, Label(_check_axes)]


@dataclass
class Body:
    """Velocity and spin, both in the world's frame. `drag` is per second, and `gravity` in m/s² downward."""

    velocity: Vec3 = (0.0, 0.0, 0.0)  # m/s
    spin: Vec3 = (0.0, 0.0, 0.0)  # rad/s about each axis
    drag: float = 0.0  # velocity falls to 37% in 1 / drag seconds
    gravity: Finite = 0.0  # m/s² downward


@kernel(lean=True)
def _velocities(ids: Array, moving: Array, velocity: Array, entities: Array, found: Array) -> None:
    for n in range(len(entities)):
        row = row_with(ids, moving, entities[n])
        m.put(found, n, m.vec(velocity, row) if row >= 0 else m.ZERO)


def velocity_of(world: World, entities: Entity | Array) -> Array:
    """An entity's velocity, or each of several's. It is zero for one that is gone or has no Body."""
    if isinstance(entities, int | np.integer):
        return world.get(entities, Body).velocity.copy() if world.has(entities, Body) else np.zeros(3)
    found = np.empty((len(entities), 3))
    _velocities(world.ids, world.present(Body), world.columns(Body).velocity, np.array(entities, np.int64), found)
    return found


@dataclass
class RigidBody:
    """Makes a solid of the entity's `Collider` or `CollisionMesh`, and of those of its descendants.

    A dynamic one falls and is pushed, and gains a `Body` for its velocity. A kinematic one follows its Transform and
    pushes others. A static one is a wall.
    """

    kind: Annotated[str, one_of("dynamic", "kinematic", "static")] = "dynamic"
    mass: float = 1.0  # kg
    friction: float = 0.5  # two that touch use their mean
    bounce: float = 0.0  # the share of the closing speed that is given back; of two, the larger counts
    _: KW_ONLY
    damping: float = 0.0  # per second, as `Body.drag`
    spin_damping: float = 0.0
    gravity_scale: Finite = 1.0
    lock_position: Axes = ""  # the world's axes along which it cannot move, as in "xz"
    lock_rotation: Axes = ""
    mask: int = -1  # the layers that it meets; two touch only if each one's mask has the other's layer
    continuous: bool = False  # it cannot pass through other moving bodies, however fast it is
    can_sleep: bool = True
    asleep: bool = False  # it has come to rest, and costs nothing until it is touched
    force: Vec3 = (0.0, 0.0, 0.0)  # newtons in the world's frame, until it is changed
    torque: Vec3 = (0.0, 0.0, 0.0)
    impulse: Vec3 = (0.0, 0.0, 0.0)  # newton seconds, used up in the next tick
    spin_impulse: Vec3 = (0.0, 0.0, 0.0)
    impulse_at_origin: Vec3 = (0.0, 0.0, 0.0)  # like `impulse`, but at its Transform and not at its centre of mass

    _served_in = "engine.physics.plugin"


@dataclass
class Trigger:
    """Makes the entity's shape a region that stops nothing, and tells of bodies and characters that come and go."""

    mask: int = -1  # the layers that it notices
    inside: tuple[Entity, ...] = ()  # written by the engine

    _served_in = "engine.physics.plugin"


@dataclass
class Ragdoll:
    """Beside an animated humanoid, makes it go limp. Remove it, and the model fades back into its clips.

    Meanwhile the entity follows its hips, and any `Character` on it neither walks nor is in the way.
    """

    mass: float = 70.0  # kg
    velocity: Vec3 = (0.0, 0.0, 0.0)  # with which it is thrown, on top of how it was moving
    _: KW_ONLY
    layers: int = 1 << 30  # of its limbs, which meet all other layers
    recovery: float = 0.5  # the seconds that fading back takes
    limbs: tuple[Entity, ...] = ()  # written by the engine: its rigid bodies, the hips first
    face_up: bool = False  # how it lies, to choose a clip for getting up

    _served_in = "engine.physics.ragdolls"


@dataclass
class Limb:
    """One body of a `Ragdoll`. Its bone is at this place in its frame."""

    position: Vec3
    rotation: Quat
    recovery: float


@dataclass
class Visitor:
    """Lets triggers notice an entity that has no body, as an upright capsule on its position. Agents gain one."""

    radius: float = 0.4
    height: float = 1.8
    layers: int = 1


@dataclass
class Character:
    """An upright capsule that walks among rigid bodies. Its position is its feet."""

    radius: float = 0.4
    height: float = 1.8
    step: float = 0.35  # the highest that it climbs without a jump
    max_slope: float = 0.8  # radians
    move: Vec3 = (0.0, 0.0, 0.0)  # the wanted velocity, until it is changed
    jump: Finite = 0.0  # set it to leave the ground at this speed; it is used up in the next tick, even in the air
    _: KW_ONLY
    gravity_scale: Finite = 1.0
    push: float = 500.0  # the most newtons with which it pushes a dynamic body
    layers: int = 1
    mask: int = -1
    crouch: bool = False  # while it is set, and until there is room to stand, `height` is `crouch_height`
    crouch_height: float = 1.1
    rise: Finite = 0.0  # its upward speed from jumps and gravity; set it to launch the character from anywhere
    grounded: bool = False  # this and the rest are written by the engine
    ground: Entity = NOBODY  # what it stands on
    velocity: Vec3 = (0.0, 0.0, 0.0)  # how it really moved in the last tick, apart from being carried
    carried: Vec3 = (0.0, 0.0, 0.0)  # the velocity of what it last stood on, which it keeps in the air
    crouched_by: float = 0.0  # the metres that have been taken from `height`
    crushed_by: Entity = NOBODY  # a body that is pressing into it, where it has no room to give way

    _served_in = "engine.physics.plugin"

    def debug_lines(self, world: World, entity: int) -> Array:
        """Its outline, for F3."""
        turn = np.linspace(0, 2 * np.pi, 17)
        across, up = np.cos(turn) * self.radius, np.sin(turn) * self.radius  # portable: ignore
        up += np.where(up > 0, self.height - self.radius, self.radius)
        loops = np.array([np.column_stack([across, up, 0 * up]), np.column_stack([0 * up, up, across])])
        return np.stack([loops[:, :-1], loops[:, 1:]], axis=2) + world.get(entity, Transform).position
