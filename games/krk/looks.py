"""What keeps a fight readable: a line round each enemy, and beams that fade before they can fill the view."""

from dataclasses import dataclass, replace

from engine import Entity, Model, Transform, World, math3d, system
from engine.animation import Animator
from engine.content import Material, register_material
from engine.ecs import With, Without, uncompiled
from engine.scene import MaterialOverride, Parent, RideCamera
from games.krk.craft import Alien, Exposed, Marked, Pilot


@dataclass
class Silhouette:
    """A copy of its parent's model, a little larger and further off, which shows as a line round it.

    The engine's `Outline` would show through cover, and costs a software renderer half of a frame.
    """

    red: float = 0.0
    green: float = 0.0
    blue: float = 0.0


@dataclass
class Outlined:
    """An enemy that has been given its `Silhouette`."""


GOLD = (1.0, 0.85, 0.1, 1.0)
_BEAM = register_material("krk beam", Material(shader="krk/shaders/beam.glsl", on_low="coarse"))
_LINE = register_material(
    "krk silhouette",
    Material(shader="krk/shaders/silhouette.glsl", values=Silhouette, unlit=True, two_sided=True, on_low="coarse"),
)


def beam(color: str, glow: float = 0.0) -> tuple[Model, MaterialOverride]:
    """The components of a column of light, one metre in radius and height."""
    return Model("krk/beam.glb", color, glow, additive=True, shadow=False), MaterialOverride(_BEAM)


@system(phase="animation")
def outline_enemies(_: With[Alien], _new: Without[Outlined], entity: Entity, world: World) -> None:
    _outline(world, entity)


@uncompiled
def _outline(world: World, enemy: Entity) -> None:
    pose, look = replace(world.get(enemy, Transform)), Model(world.get(enemy, Model).mesh, shadow=False, visible=False)
    line = world.spawn(pose, Parent(enemy), look, MaterialOverride(_LINE), Silhouette())
    if world.has(enemy, Animator):
        world.add(line, replace(world.get(enemy, Animator)))
    world.add(enemy, Outlined())


@system(phase="animation", after=outline_enemies)
def paint_outlines(
    line: Silhouette,
    look: Model,
    link: Parent,
    pose: Transform,
    animator: Animator | None,
    world: World,
    color: tuple[float, ...],
) -> None:
    """Gold while an enemy is open to double damage. The line gives away none that the instruments do not show."""
    player = world.first(Pilot)
    pilot, distance = world.get(player, Pilot), math3d.length(pose.position - world.get(player, Transform).position)
    is_in_cockpit = world.has(pilot.eye, RideCamera) and world.get(pilot.eye, RideCamera).target == player
    look.visible = is_in_cockpit and (distance <= pilot.sight or world.has(link.entity, Marked))
    line.red, line.green, line.blue, _ = GOLD if world.has(link.entity, Exposed) else color
    if animator is not None and world.has(link.entity, Animator):
        animator.clip = world.get(link.entity, Animator).clip
