"""Steer with the arrows for five seconds. The world then goes back to a snapshot and replays, to the same hash."""

from engine import Actions, App, Body, Camera, Model, Transform, World, system
from engine.ecs import Lifetime
from engine.input import advance
from engine.ui import Screen, widgets

TICKS = 300
tape: list[dict[str, float]] = []


@system
def flying(actions: Actions, world: World) -> None:
    pose, body = world.get(ship, Transform), world.get(ship, Body)
    body.velocity += actions.axis("left", "right"), actions.axis("down", "up"), 0
    pose.position = pose.position.clip(-10, 10)
    world.spawn(Transform(pose.position, scale=0.3), Body(world.rng.normal(size=3)), Model(tint="gold"), Lifetime(2))
    if world.tick == len(tape):
        tape.append(actions.now)


class Replaying(Screen):
    """A screen stops the world under it, so this one can step it from the tape."""

    def update(self, dt: float) -> None:
        advance(app.world, tape[app.world.tick])
        if app.world.tick == TICKS:
            app.screens.notify("Replayed to the same hash" if app.world.state_hash() == expected else "It diverged")
            app.screens.pop()


app = App("Save and replay")
app.bind(left=["left"], right=["right"], up=["up"], down=["down"])
app.hud = lambda canvas, world: widgets.hints(canvas, [("left right up down", "Steer")], canvas.area.at("top"), "top")
app.add(flying)
app.world.spawn(Transform((0, 0, 20)), Camera())
ship = app.world.spawn(Transform(), Body(drag=4), Model("sphere", "tomato"))

snapshot = app.world.snapshot()  # plain bytes, which could go into a file
app.run(TICKS)
if app.world.tick == TICKS:
    expected = app.world.state_hash()
    app.restore(snapshot)
    app.screens.push(Replaying())
    app.run()
