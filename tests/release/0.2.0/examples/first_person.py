"""Walk with W, A, S and D, look with the mouse, jump with Space, and knock the crates over."""

import numpy as np

from engine import Actions, App, Camera, Model, Transform, World, math3d, system
from engine.collision import CollisionMesh
from engine.physics import Character, FirstPersonCamera, PersonCameraPlugin, Physics, RigidBody, Terrain
from engine.scene import Environment


@system(phase="input")
def walking(eyes: FirstPersonCamera, actions: Actions, world: World) -> None:
    eyes.yaw += actions.axis("look_right", "look_left")
    eyes.pitch += actions.axis("look_down", "look_up")
    way = math3d.clamp_length((actions.axis("left", "right"), 0, actions.axis("forward", "back")), 1)
    walker = world.get(eyes.target, Character)
    walker.move = 6 * math3d.rotate(math3d.euler(eyes.yaw), way)
    if actions.held("jump"):
        walker.jump = 5


app = App("First person")
app.capture_mouse = True
app.bind(forward=["w"], back=["s"], left=["a"], right=["d"], jump=["space"])
app.bind(look_left=["mouse:dx-"], look_right=["mouse:dx+"], look_up=["mouse:dy+"], look_down=["mouse:dy-"])
app.add(Physics(), PersonCameraPlugin(), walking)
world = app.world
PALE = "#cfe4f2"
world.set_resource(Environment(zenith="#3f7fd0", horizon=PALE, nadir=PALE, haze_color=PALE, haze_distance=160))

x, z = np.meshgrid(np.linspace(-128, 128, 129), np.linspace(-128, 128, 129))
hills = (1.2 + math3d.sin(x / 14) * math3d.cos(z / 17)) * np.clip(math3d.hypot(x, z) - 20, 0, 80) / 7
Terrain("hills", hills, size=256, color=lambda points, normals: (0.3, 0.5, 0.25) + points[:, 1:2] / 60).spawn(world)

hero = world.spawn(Transform((0, 0, 14)), Character())
world.spawn(Transform(), Camera(fov=70), FirstPersonCamera(hero))
for row in range(6):
    for n in range(6 - row):
        place = 1.1 * (n + row / 2) - 2.75, row + 0.5, 4
        world.spawn(Transform(place), Model("cube", world.rng.uniform(0.5, 1, 3)), CollisionMesh(), RigidBody(mass=4))
app.run()
