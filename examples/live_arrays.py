"""A mesh, a picture and some points that are numpy arrays, changed in place in every tick."""

import numpy as np

from engine import App, Camera, Model, System, Transform, math3d
from engine.content import LiveMesh, Part, grid_faces, register_image, register_mesh
from engine.scene import Outline, Sprite

z, x = np.mgrid[-3:3:80j, -3:3:80j]
sheet = LiveMesh(np.dstack([x, 0 * x, z]), grid_faces(80, 80), color="#4f9fd8")
sparks = LiveMesh(Part.points(np.zeros((400, 3)), color="gold", glow=1))
plan = np.zeros((80, 80))


class Waves(System):
    def process(self, dt: float) -> None:
        time, turns = self.world.time, np.linspace(0, 40, 400)
        plan[:] = 0.5 + 0.5 * math3d.sin(4 * math3d.hypot(x, z) - 3 * time)
        sheet.positions[:, 1] = 0.25 * plan.ravel()
        sparks.positions[:] = math3d.forward(math3d.euler(turns + time)) * turns[:, None] / 25 + np.outer(
            turns / 20, (0, 1, 0)
        )


app = App("Live arrays")
app.add(Waves())
app.world.spawn(Transform(), Model(register_mesh("sheet", sheet)), Outline("#20304c"))
app.world.spawn(Transform((0, 0.4, 0)), Model(register_mesh("sparks", sparks)))
app.world.spawn(Transform((-3.5, 2.2, -2)), Sprite(register_image("plan", plan), size=1.8))
app.world.spawn(Transform((0, 4, 7.5), math3d.euler(pitch=-0.42)), Camera(fov=45))
app.run()
