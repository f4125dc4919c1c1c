"""A room at dusk: lamps that cast shadows, a probe that keeps the sky out, a decal, smoke and a shaft of sun."""

import numpy as np

from engine import App, Camera, Model, Transform, math3d
from engine.animation import AnimationPlugin, Animator
from engine.content import Material, register_material
from engine.kits.nature import mottled
from engine.scene import Effect, Emitter, Environment, Light, LightProbe, MaterialOverride, Particles

WOOD, DARK, PLASTER, STONE = "#9a6a40", "#4a3020", "#d8c8ac", "#7c746c"

app = App("A lamp-lit room")
app.add(AnimationPlugin())
world = app.world
world.set_resource(Environment(hour=15.7, sunrise=-2.5, shafts=5, shadow_distance=16, vignette=0.35, exposure=1.25))


def put(
    shape: str, place: tuple[float, float, float], size: tuple[float, float, float], tint: object, *more: object
) -> int:
    return world.spawn(Transform(place, scale=size), Model(shape, tint), *more)


def shade(color: tuple[float, float, float]) -> np.ndarray:
    return np.multiply(color, world.rng.uniform(0.8, 1.1))


put("plane", (0, -0.1, 0), (200, 1, 200), "#4a6a34")
for board in range(20):
    put("cube", (0.4 * board - 3.8, -0.05, 0), (0.39, 0.1, 7), shade((0.6, 0.42, 0.27)))
put("cube", (0, 3.1, 0), (8.4, 0.2, 7.4), DARK)
for z in (-2.4, -0.8, 0.8, 2.4):
    put("cube", (0, 2.88, z), (8, 0.24, 0.2), DARK)
plaster = MaterialOverride(register_material("plaster", Material(diffuse_map=mottled("#dcdcdc", "white"))))
for place, size in (
    ((0, 1.5, -3.6), (8.4, 3, 0.2)), ((0, 1.5, 3.6), (8.4, 3, 0.2)), ((4.1, 1.5, 0), (0.2, 3, 7)),
    ((-4.1, 0.5, 0), (0.2, 1, 7)), ((-4.1, 2.7, 0), (0.2, 0.6, 7)),
    ((-4.1, 1.7, -2.95), (0.2, 1.4, 1.1)), ((-4.1, 1.7, 1.35), (0.2, 1.4, 4.3)),
):  # fmt: skip
    put("cube", place, size, PLASTER, MaterialOverride(plaster.material))
for z in (-2.4, -1.87, -1.33, -0.8):  # the window's bars
    put("cube", (-4.05, 1.7, z), (0.1, 1.4, 0.06), DARK)
for y in (1.0, 1.7, 2.4):
    put("cube", (-4.05, y, -1.6), (0.12, 0.06, 1.66), DARK)
world.spawn(Transform((0, 1.5, 0)), LightProbe((4, 1.5, 3.5), ambient="#2a2830"))

for row in range(12):  # the hearth and its chimney
    for column in range(5):
        if row > 3 or column in (0, 4):
            put(
                "cube",
                (0.7 + 0.4 * column, 0.125 + 0.25 * row, -3.2),
                (0.4, 0.25, world.rng.uniform(0.6, 0.68)),
                shade((0.52, 0.49, 0.46)),
            )
put("cube", (1.5, 0.5, -3.47), (1.3, 1, 0.05), "#181410")
put("cube", (1.5, 1.3, -2.85), (2.3, 0.1, 0.3), DARK)
for yaw in (-0.5, 0.4):
    world.spawn(Transform((1.5, 0.09, -3.15), math3d.euler(yaw, roll=1.57), (0.14, 0.8, 0.14)), Model("cylinder", DARK))
flames = Particles(
    rate=60,
    life=(0.4, 0.8),
    speed=(0.4, 0.9),
    spread=0.25,
    volume=(0.28, 0.02, 0.08),
    size=(0.4, 0.3, 0.05),
    color=("#ffc850", "#ff6018", "#a0200000"),
    glow=1.2,
    soft=0.1,
)
steam = Particles(
    rate=6,
    life=(2, 3),
    speed=(0.15, 0.25),
    spread=0.3,
    size=(0.08, 0.45),
    color=("#ffffff00", "#ffffff40", "#ffffff00"),
    image="puff",
    additive=False,
    lit=True,
    soft=0.1,
)
app.effects |= {"fire": Effect([flames]), "steam": Effect([steam])}
upward = math3d.euler(pitch=-np.pi / 2)
world.spawn(Transform((1.5, 0.15, -3.15), upward), Emitter("fire"))
world.spawn(Transform((1.5, 0.5, -2.95)), Light("#ff9440", 2.2, radius=7, shadow=True))
soot = register_material("soot", Material(diffuse_map="blob", projected=True))
put("cube", (1.5, 0, -2.8), (2, 0.3, 1.6), "#000000c0", MaterialOverride(soot))

put("cylinder", (0, 0.005, -0.6), (3.6, 0.01, 3), "#8c2c28")
put("cylinder", (0, 0.008, -0.6), (3.2, 0.01, 2.6), "#c89850")
put("cylinder", (0, 0.011, -0.6), (3.05, 0.01, 2.45), "#2c4858")
put(
    "cube",
    (-0.6, 0.76, -0.7),
    (1.7, 0.07, 0.95),
    WOOD,
    MaterialOverride(register_material("varnish", Material(roughness=0.7, clearcoat=1, clearcoat_roughness=0.15))),
)
for x in (-1.35, 0.15):
    for z in (-1.08, -0.32):
        put("cube", (x, 0.37, z), (0.08, 0.74, 0.08), DARK)
for x, z in ((-1.1, 0.2), (-0.1, 0.3), (-1.9, -0.8)):
    put("cylinder", (x, 0.45, z), (0.4, 0.06, 0.4), WOOD)
    for way in math3d.forward(math3d.euler(np.arange(3) * 2.1)) * 0.13:
        put("cube", (x + way[0], 0.22, z + way[2]), (0.04, 0.44, 0.04), DARK)
put(
    "sphere",
    (-0.2, 0.92, -0.7),
    (0.32, 0.26, 0.32),
    "#e09058",
    MaterialOverride(register_material("copper", Material(roughness=0.3, metallic=1))),
)
world.spawn(Transform((-0.2, 1.05, -0.7), upward), Emitter("steam"))
glass = register_material("glass", Material(roughness=0.1, transmission=1))
for x, tint in ((-0.9, "#90d8a8"), (-1.15, "#e8f0ff")):
    put("cylinder", (x, 0.92, -0.6), (0.12, 0.25, 0.12), tint, MaterialOverride(glass))
put("cylinder", (-0.6, 2.65, -0.7), (0.015, 0.7, 0.015), "black")
put("cone", (-0.6, 2.26, -0.7), (0.5, 0.18, 0.5), "#30483c")
world.spawn(
    Transform((-0.6, 2.08, -0.7), scale=0.13),
    Model("sphere", "#ffe0a8", glow=6),
    Light("#ffd8a0", 1.1, radius=6.5, shadow=True),
)

for shelf in range(5):
    put("cube", (-2, 0.2 + 0.46 * shelf, -3.3), (2, 0.05, 0.4), WOOD)
    x = -2.9
    while (x := x + world.rng.uniform(0.07, 0.13)) < -1.1 and shelf < 4:
        tall = world.rng.uniform(0.24, 0.36)
        put(
            "cube",
            (x, 0.225 + 0.46 * shelf + tall / 2, -3.28),
            (0.065, tall, 0.24),
            world.rng.uniform(0.2, (0.7, 0.5, 0.5)),
        )
for x in (-3, -1):
    put("cube", (x, 1.05, -3.3), (0.06, 2.1, 0.42), DARK)
world.spawn(Transform((2.3, 0, -1.7), math3d.euler(-1.1)), Model("examples/knight.glb?hide=Axe"), Animator("Idle"))

world.spawn(Transform((1.7, 1.55, 3.2), math3d.euler(yaw=0.36, pitch=-0.08)), Camera(fov=52))
app.run()
