"""One shader, which moves vertices and colours pixels, with a value for each entity; beside glTF's own materials."""

from dataclasses import dataclass
from pathlib import Path

from engine import App, Camera, Model, Transform, World, math3d, system
from engine.content import Material, register_material
from engine.scene import Environment, MaterialOverride, Text3D


@dataclass
class Molten:
    heat: float = 0.0  # the shader reads it as `values.heat`


@system
def heating(molten: Molten, pose: Transform, world: World) -> None:
    molten.heat = 0.5 + 0.5 * math3d.sin(world.time + pose.position[0] * 0.7)


app = App("Custom material", asset_folders=[Path(__file__).parent])
app.add(heating)
world = app.world
world.set_resource(Environment(zenith="#3f6fb0", horizon="#e8dcc8", nadir="#50483e", sky_light=0.9))
register_material("lava", Material(roughness=0.7, shader="lava.glsl", values=Molten, reach=0.1))
for n in range(5):
    x, roughness = 1.6 * n - 3.2, n / 4
    gold = register_material(f"gold {n}", Material(roughness=roughness, metallic=1))
    world.spawn(Transform((x, 0.8, 0), scale=1.2), Model("sphere"), MaterialOverride("lava"), Molten())
    world.spawn(Transform((x, -0.7, 0), scale=1.2), Model("sphere", "#ffd98a"), MaterialOverride(gold))
    world.spawn(Transform((x, -1.6, 0)), Text3D(f"roughness {roughness:g}", size=0.22))
world.spawn(Transform((0, 0, 7)), Camera(fov=42))
app.run()
