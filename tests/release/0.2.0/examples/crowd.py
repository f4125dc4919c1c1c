"""Six hundred characters, each at its own time and pace, in a few draw calls."""

import numpy as np

from engine import App, Body, Camera, Model, Transform, math3d, system
from engine.animation import AnimationPlugin, Animator, blended
from engine.scene import BlobShadow, CameraRigPlugin, Environment, OrbitCamera

COUNT = 600


@system(phase="drive")
def circling(transform: Transform, body: Body, animator: Animator) -> None:
    x, _, z = transform.position
    ahead = math3d.normalize((z, 0, -x))
    transform.rotation = math3d.euler(math3d.bearing(ahead))
    body.velocity = ahead * animator.blend


app = App("Crowd")
app.add(AnimationPlugin(), CameraRigPlugin(), circling)
world, rng = app.world, app.world.rng
lanes, angles = rng.integers(3, 24, COUNT), rng.uniform(0, 2 * np.pi, COUNT)
places = math3d.forward(math3d.euler(angles)) * lanes[:, None]
paces = 1.2 + lanes % 4 * 0.9  # m/s
times = rng.uniform(0, 1, COUNT)
animator = Animator(blended({"Walk": 1.4, "Run": 4}), time=times, blend=paces)  # type: ignore[arg-type]
model = Model("examples/robot.glb", tint=rng.uniform(0.65, 1, (COUNT, 3)), detail=12)
world.spawn_batch(COUNT, Transform(places), Body(), model, animator, BlobShadow(0.6))
world.spawn(Transform(scale=400), Model("plane", "#6fae6a"))
world.spawn(Transform(), Camera(fov=50), OrbitCamera(distance=28, pitch=-0.3, turn_rate=-0.05))
PALE = "#cfe4f5"
world.set_resource(Environment(zenith="#4f8fdc", horizon=PALE, nadir=PALE, haze_color=PALE, haze_distance=120))
app.run()
