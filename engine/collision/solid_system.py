"""The system that stops movers at solids and at meshes."""

from engine.collision.hulls import SolidMesh, keep_out_of_walls, may_meet_a_wall, prepare_walls
from engine.collision.shapes import Collider, shape_columns
from engine.collision.solids import Solid, are_all_clear, keep_apart, solid_rules, starts_of_movers
from engine.ecs import Plugin, World, system
from engine.kernel import later
from engine.scene.transform import Transform


def _prepare(world: World) -> None:
    keep_apart(world, world.rows(Solid)[:0], 1.0)
    if len(world.rows(SolidMesh)) or any(isinstance(plugin, SolidMeshPlugin) for plugin in world.plugins):
        prepare_walls(world)


@system(phase="collision", needs=Solid, prepare=_prepare, formerly="SolidSystem")
def block_solids(world: World, dt: float) -> None:
    """Keeps each Solid that has a mass out of the others, and then out of each `SolidMesh`. It emits `Contact`s."""
    solids, columns, rules = world.rows(Solid, Collider, Transform), shape_columns(world), solid_rules(world)
    is_clear = are_all_clear(solids, columns, rules, dt)
    if is_clear and len(world.rows(SolidMesh)):
        is_clear = not may_meet_a_wall(world, starts_of_movers(solids, columns, rules[0], dt), dt)
    if not is_clear:
        _move_again(world, dt)


@later
def _move_again(world: World, dt: float) -> None:
    began = keep_apart(world, world.rows(Solid, Collider, Transform), dt)
    if len(world.rows(SolidMesh)):
        keep_out_of_walls(world, began, dt)


class SolidPlugin(Plugin):
    """Serves `Solid` and `SolidMesh`."""

    serves = {Solid: block_solids, SolidMesh: block_solids}


class SolidMeshPlugin(Plugin):
    """Brings `SolidPlugin`, and has it get ready before play for a `SolidMesh` that is spawned only later."""

    requires = (SolidPlugin,)
