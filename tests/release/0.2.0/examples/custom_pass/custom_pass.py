"""A pass that draws an endless grid, an effect that darkens the corners, and a camera for a minimap."""

from pathlib import Path

from engine import App, Body, Camera, Model, Transform, World, math3d
from engine.content import render_texture
from engine.render import Frame, RenderPass, RenderPlugin, ScreenEffect
from engine.render.gpu import set_uniforms
from engine.scene import CameraRigPlugin, OrbitCamera


class Grid(RenderPass):
    after = "sky"

    def draw(self, frame: Frame) -> None:
        program = self.gpu.program("grid.glsl", frame.flags)
        set_uniforms(program, ink=(0.2, 0.7, 1.0))
        self.gpu.state(write=False, blend=True)
        self.gpu.cover(program)


class Vignette(ScreenEffect):
    shader = "vignette.glsl"

    def values(self, world: World) -> dict[str, float]:
        return {"strength": 1.2 + 0.2 * math3d.sin(world.time)}


class Blueprint(RenderPlugin):
    passes = (Grid, Vignette)


app = App("Custom pass", asset_folders=[Path(__file__).parent])
app.add(Blueprint(), CameraRigPlugin())
world = app.world
for place in world.rng.uniform((-7, 0.5, -7), (7, 0.5, 7), (14, 3)):
    world.spawn(Transform(place), Body(spin=(0, 1, 0)), Model("cube", world.rng.uniform(0.5, 1, 3)))
world.spawn(Transform(), Camera(), OrbitCamera(distance=12, pitch=-0.4, turn_rate=0.1))
overhead = Camera(height=18, target=render_texture("minimap", (256, 256)))
world.spawn(Transform((0, 20, 0), math3d.euler(pitch=-1.5708)), overhead)
app.hud = lambda canvas, world: canvas.image("minimap", canvas.area.place("top right", 220, 220))
app.run()
