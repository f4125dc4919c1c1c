"""Shots that travel five metres in a tick still hit plates that are five centimetres thick."""

import numpy as np

from engine import App, Body, Camera, Model, Transform, World, math3d, system
from engine.collision import Collider
from engine.ecs import Events, With
from engine.kits.combat import Hit, Weapon, WeaponPlugin, WeaponType


@system
def cooling(model: Model, _: With[Collider]) -> None:
    model.glow *= 0.95


@system(after=cooling)
def flashing(hits: Events[Hit], world: World) -> None:
    for hit in hits:
        world.get(hit.target, Model).glow = 2.0


GUNS = {"rail": WeaponType(speed=300, interval=0.03, life=0.4, model="cube", scale=(0.15, 0.15, 4), tint="cyan")}

app = App("Swept shots")
app.add(WeaponPlugin(GUNS), cooling, flashing)
app.world.spawn(Transform((0, 32, 44), math3d.euler(pitch=-0.7)), Camera())
app.world.spawn(Transform(scale=(1, 1, 4)), Body(spin=(0, 1.5, 0)), Model("cube"), Weapon("rail", trigger=True))
for facing in math3d.euler(np.linspace(0, 2 * np.pi, 18, endpoint=False)):
    pose = Transform(24 * math3d.forward(facing), facing, (5, 4, 0.05))
    app.world.spawn(pose, Model("cube", "#d06030"), Collider(radius=0, box=(0.5, 0.5, 0.5)))
app.run()
