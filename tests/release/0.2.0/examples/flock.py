"""Two thousand boids, which flock, wander and are drawn back toward the middle."""

from engine import App, Body, Camera, Model, Transform, math3d
from engine.ai import Boid, BoidPlugin, Flock, FlockPlugin, Seek, Steering, Wander
from engine.scene import CameraRigPlugin, OrbitCamera

COUNT = 2000

app = App("Flock")
app.add(FlockPlugin(), BoidPlugin(), CameraRigPlugin())
world = app.world
world.spawn(Transform(), Camera(), OrbitCamera(distance=110, turn_rate=0.1))
headings = math3d.random_directions(world.rng, COUNT)
world.spawn_batch(
    COUNT,
    Transform(math3d.normal(world.rng, 0, 20, (COUNT, 3)), scale=(0.5, 0.2, 1.6)),
    Body(headings * 10),
    Model("cube", headings / 3 + 0.66),
    Steering(top_speed=14, acceleration=12),
    Wander(direction=headings),
    Seek(point=(0, 0, 0), weight=0.9),
    Flock(radius=7, separation=10, alignment=6, cohesion=2),
    Boid(),
)
app.run()
