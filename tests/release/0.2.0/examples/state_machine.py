"""Critters that rest, roam, and bolt from a prowling ball. F3 names each one's state."""

import math

from engine import App, Array, Body, Camera, Model, Transform, World, math3d, system
from engine.ai import Brain, State, StateMachine, Transition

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


def from_ball(world: World, rows: Array) -> Array:
    return world.columns(Transform).position[rows] - ball.position


def rest(world: World, rows: Array) -> None:
    world.columns(Model).tint[rows, :3] = 0.4, 0.6, 1.0


def roam(world: World, rows: Array) -> None:
    world.columns(Model).tint[rows, :3] = 0.4, 1.0, 0.5
    new = rows[world.columns(Brain).age[rows] == 0]
    homeward = -0.15 * world.columns(Transform).position[new]
    world.columns(Body).velocity[new] = math3d.normal(world.rng, 0, 3, (len(new), 3)) * (1, 0, 1) + homeward


def bolt(world: World, rows: Array) -> None:
    world.columns(Model).tint[rows, :3] = 1.0, 0.4, 0.3
    world.columns(Body).velocity[rows] = 5 * math3d.normalize(from_ball(world, rows))


actions = {"rest": rest, "roam": roam, "bolt": bolt}
conditions = {"ball is near": lambda world, rows: math3d.length(from_ball(world, rows)) < 5}
app.add(prowling, StateMachine(STATES, actions, conditions))
app.run()
