"""A lake at dusk: painted ground, water, a forest and grass with no entities, and a sky that follows the hour.

The arrow keys turn the view and change the hour.
"""

import numpy as np

from engine import Actions, App, Camera, Model, Transform, World, math3d, system
from engine.content import images, register_image, register_material, register_mesh
from engine.kits.nature import broadleaf, conifer, flower, grass, mottled, painted_ground, stone, water
from engine.physics import Physics, Terrain
from engine.scene import Environment, Light, MaterialOverride, Scattering


def noise(x: np.ndarray, z: np.ndarray, metres: float, channel: int) -> np.ndarray:
    """From about -1 to 1, repeating every so many metres."""
    fine = np.asarray(images("noise").getchannel(channel).resize((1024, 1024))) / 64 - 2
    return fine[(z / metres * 1024).astype(int) % 1024, (x / metres * 1024).astype(int) % 1024]


@system(phase="input")
def looking(_: Camera, pose: Transform, actions: Actions, world: World, dt: float) -> None:
    pose.rotation = math3d.turn(pose.rotation, (0, actions.axis("right", "left") * dt, 0))
    sky = world.resource(Environment)
    sky.hour = ((sky.hour or 0.0) + actions.axis("earlier", "later") * dt) % 24


app = App("Lakeside")
app.bind(left=["left"], right=["right"], earlier=["down"], later=["up"])
app.add(Physics(), looking)
world = app.world
world.set_resource(
    Environment(
        hour=17.45,
        sunrise=2.93,
        haze_distance=700,
        fog_density=0.0025,
        fog_depth=5,
        shadow_distance=90,
        vignette=0.25,
        saturation=1.1,
    )
)

x, z = np.meshgrid(*[np.linspace(-256, 256, 257)] * 2)
shore = math3d.hypot(x / 1.15, (z + 45) / 1.1) - 62 + 9 * noise(x, z, 500, 0)  # metres from the water
valley = 1 - 0.8 * math3d.exp(-np.square((x + 0.3 * z) / 60)) * (z < 0)  # so that the sun is seen
hills = np.clip(shore - 25, 0, 140) * (0.42 + 0.16 * noise(x, z, 700, 1)) * valley
heights = np.clip(shore * 0.11, -5, 2.5) + hills + 0.2 * noise(x, z, 90, 2)
paint = np.dstack(
    [np.clip(1.5 - heights * 2, 0, 1), np.clip(noise(x, z, 200, 3) + 0.3, 0, 1) * (heights > 1.5), heights > 58]
)
layers = ("#4a7530", "#7d9a42"), ("#a8936c", "#c9b78e"), ("#35552a", "#58702f"), ("#e8eef6", "#ffffff")
ground = painted_ground(
    [mottled(*colors, seed=n) for n, colors in enumerate(layers)],
    register_image("paint", paint),
    cliff=mottled("#5c5654", "#918880"),
)
land = Terrain("land", heights, size=512, color="white", material=ground)
land.spawn(world)
world.spawn(
    Transform((0, 0, -45), scale=200),
    Model("plane", shadow=False),
    MaterialOverride(register_material("lake", water(foam=0.1))),
)

woods = register_image("woods", np.clip(noise(x, z, 260, 2) + 0.75, 0, 1) * (math3d.hypot(x - 4, z - 30) > 22))
PLANTS = {
    "pine": conifer(),
    "birch": broadleaf("#8a5a22", "#e8b040"),
    "stone": stone(),
    "grass": grass(),
    "reed": grass("#3d4f26", "#b0a060", height=1.0, blades=4),
    "daisy": flower(),
}
for name, mesh in PLANTS.items():
    register_mesh(name, mesh)
for scatter in (
    Scattering("pine", 0.022, "land", mask=woods, heights=(1.6, 45), far=480, sizes=(0.8, 1.6), seed=1),
    Scattering("birch", 0.006, "land", mask=woods, heights=(1.0, 8), far=300, seed=2),
    Scattering("stone", 0.03, "land", heights=(-0.6, 1.2), far=130, sizes=(0.3, 1.8), seed=3),
    Scattering("grass", 22, "land", heights=(0.35, 30), far=30, shadow=False, other_tint="#e8d890", seed=4),
    Scattering("reed", 0.45, "land", heights=(-0.25, 0.1), far=70, seed=5),
    Scattering("daisy", 1.5, "land", heights=(0.45, 9), far=24, shadow=False, other_tint="#d090ff", seed=6),
):
    world.spawn(Transform(), scatter)

edge = next(z for z in np.arange(0, 60, 0.25) if land.height_at(8.0, float(z)) > 0.4)
for plank in range(30):
    tint = np.multiply((0.55, 0.4, 0.28), world.rng.uniform(0.8, 1.1))
    world.spawn(Transform((8, 0.5, edge - 0.42 * plank), scale=(1.9, 0.07, 0.38)), Model("cube", tint))
for post in range(8):
    place = 8 + (post % 2 - 0.5) * 1.9, 0.0, edge - 0.6 - post // 2 * 3.8
    world.spawn(Transform(place, scale=(0.16, 4.6 if post == 7 else 2, 0.16)), Model("cylinder", "#4a3626"))
lantern = Model("sphere", "#ffc070", glow=4), Light("#ffb060", 1.6, radius=9, shadow=True)
world.spawn(Transform((8.95, 2.42, edge - 12), scale=0.3), *lantern)

eye = 3.0, float(land.height_at(3.0, edge + 8)) + 1.7, edge + 8
world.spawn(Transform(eye, math3d.euler(yaw=0.02, pitch=-0.02)), Camera(fov=50))
app.run()
