"""Critters that rest, roam, and bolt from a prowling ball. F3 names each one's state."""

import math

import numpy as np

from engine import App, Body, Camera, Model, Transform, World, math3d, system
from engine.ai import Brain, State, Transition, think

STARTLED = [Transition(when="ball is near", to="bolt")]
STATES = {
    "rest": State(seconds=(1, 3), then={"roam": 3, "rest": 1}, transitions=STARTLED),
    "roam": State(seconds=(1, 2), then={"rest": 1}, transitions=STARTLED),
    "bolt": State(seconds=(0.5, 0.8), then={"rest": 1}),
}

app = App("State machine")
app.world.spawn(Transform((0, 30, 24), math3d.euler(pitch=-0.95)), Camera())
app.world.spawn(ball := Transform(scale=3), Model("sphere", "white"))
app.world.spawn_batch(
    150, Transform(app.world.rng.uniform(-16, 16, (150, 3)) * (1, 0, 1)), Body(drag=1), Model("cone"), Brain()
)


@system
def prowling(world: World) -> None:
    ball.position = 14 * math.sin(world.time * 0.7), 0, 12 * math.sin(world.time * 1.1)


@system(phase="ai")
def living(brain: Brain, pose: Transform, body: Body, model: Model, rng: np.random.Generator, dt: float) -> None:
    away = pose.position - ball.position
    think(brain, STATES, lambda condition: condition == "ball is near" and math3d.length(away) < 5, rng, dt)
    if brain.state == "rest":
        model.tint = 0.4, 0.6, 1.0
    elif brain.state == "roam":
        model.tint = 0.4, 1.0, 0.5
        if brain.age == 0:
            body.velocity = (rng.normal(0, 3), 0, rng.normal(0, 3)) - 0.15 * pose.position
    else:
        model.tint = 1.0, 0.4, 0.3
        body.velocity = 5 * math3d.normalize(away)


app.add(prowling, living)
app.run()
