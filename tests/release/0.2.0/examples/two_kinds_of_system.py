"""The same rule as a function of one entity, which is compiled, and as a class that works on whole columns."""

import math
from dataclasses import dataclass

import numpy as np

from engine import App, Camera, Model, System, Transform, World, math3d, system


@dataclass
class Bob:
    phase: float = 0.0


@dataclass
class Ripple:
    phase: float = 0.0


@system
def bobbing(pose: Transform, bob: Bob, world: World) -> None:
    pose.position[1] = 3 + math.sin(2 * world.time + bob.phase)


class Rippling(System):
    def process(self, dt: float) -> None:
        rows = self.world.rows(Transform, Ripple)
        pose, ripple = self.world.columns(Transform), self.world.columns(Ripple)
        pose.position[rows, 1] = math3d.sin(2 * self.world.time + ripple.phase[rows])


app = App("Two kinds of system")
app.add(bobbing, Rippling())
app.world.spawn(Transform((0, 26, 44), math3d.euler(pitch=-0.6)), Camera())
for x in (-12, 0, 12):
    app.world.spawn(Transform((x, 0, 0), scale=4), Model("sphere", "gold"), Bob(x))

places = np.mgrid[-35:35, 0:1, -35:35].reshape(3, -1).T
tints = 0.6 + places / 100
app.world.spawn_batch(
    len(places), Transform(places, scale=0.8), Model("cube", tints), Ripple(math3d.length(places) / 3)
)
app.run()
