"""The system that stops movers at solids and at meshes."""

from engine.collision.hulls import SolidMesh, keep_out_of_walls, prepare_walls
from engine.collision.shapes import Collider
from engine.collision.solids import Solid, keep_apart
from engine.ecs import Plugin, System
from engine.scene.transform import Transform


class SolidSystem(System, phase="collision", needs=Solid):
    """Keeps each Solid that has a mass out of the others, and then out of each `SolidMesh`. It emits `Contact`s."""

    _is_self_contained = True

    def prepare(self) -> None:
        world = self.world
        if len(world.rows(SolidMesh)) or any(isinstance(plugin, SolidMeshPlugin) for plugin in world.plugins):
            prepare_walls(world)

    def process(self, dt: float) -> None:
        rows = self.world.rows(Solid, Collider, Transform)
        began = keep_apart(self.world, rows, dt)
        if len(self.world.rows(SolidMesh)):
            keep_out_of_walls(self.world, began, dt)


class SolidPlugin(Plugin):
    """Serves `Solid` and `SolidMesh`."""

    serves = {Solid: SolidSystem, SolidMesh: SolidSystem}


class SolidMeshPlugin(Plugin):
    """Brings `SolidPlugin`, and has it get ready before play for a `SolidMesh` that is spawned only later."""

    requires = (SolidPlugin,)
