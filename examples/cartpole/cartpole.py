"""The cart and pole of the textbooks, as a game that people can play and agents can learn. Keep the pole up."""

import math
from dataclasses import dataclass
from pathlib import Path

from engine import Actions, Camera, Game, Model, Outcome, System, Transform, World, math3d, system
from engine.gym import Task
from engine.runner import Bot
from engine.ui import Canvas

GRAVITY = 9.8  # m/s²
PUSH = 10.0  # newtons
POLE_MASS, ALL_MASS = 0.1, 1.1  # kg
HALF_POLE = 0.5  # metres
TRACK = 2.4  # metres each way
MOST_LEAN = math.radians(12)


@dataclass
class Cart:
    place: float = 0.0
    speed: float = 0.0
    lean: float = 0.0  # radians to the right
    swing: float = 0.0  # radians a second


@dataclass
class Part:
    is_pole: bool = False


@system
def balancing(cart: Cart, actions: Actions, world: World, dt: float) -> None:
    if world.find_resource(Outcome) is not None:
        return
    sine, cosine = math.sin(cart.lean), math.cos(cart.lean)
    pull = (PUSH * actions.axis("left", "right") + POLE_MASS * HALF_POLE * cart.swing * cart.swing * sine) / ALL_MASS
    tipping = (GRAVITY * sine - cosine * pull) / (HALF_POLE * (4 / 3 - POLE_MASS * cosine * cosine / ALL_MASS))
    cart.place += cart.speed * dt
    cart.speed += (pull - POLE_MASS * HALF_POLE * tipping * cosine / ALL_MASS) * dt
    cart.lean += cart.swing * dt
    cart.swing += tipping * dt
    if abs(cart.place) > TRACK or abs(cart.lean) > MOST_LEAN:
        world.set_resource(Outcome("It fell", False, world.time))


@system(phase="animation")
def placing(part: Part, pose: Transform, world: World) -> None:
    cart = world.get(world.first(Cart), Cart)
    pose.position = cart.place, 0.0, 0.0
    if part.is_pole:
        pose.rotation = math3d.euler(roll=-cart.lean)
        pose.position += math3d.up(pose.rotation) * HALF_POLE


class CartPole(Game):
    name, title = "cartpole", "Cart and pole"
    asset_folders = [Path(__file__).parent / "assets"]
    max_entities = 8

    def setup(self, world: World) -> None:
        world.spawn(Cart(*world.rng.uniform(-0.05, 0.05, 4)))
        world.spawn(Transform(scale=(0.5, 0.25, 0.3)), Model("cube", "steelblue"), Part())
        world.spawn(Transform((0, HALF_POLE, 0), scale=(0.06, 1, 0.06)), Model("cube", "orange"), Part(is_pole=True))
        world.spawn(Transform((0, -0.15, 0), scale=(2 * TRACK + 0.5, 0.05, 0.4)), Model("cube", "gray"))
        world.spawn(Transform((0, 0.6, 4.5)), Camera(fov=40))

    def plugins(self) -> list[System]:
        return [balancing, placing]

    def hud(self, canvas: Canvas, world: World) -> None:
        canvas.text(f"{world.time:.1f} s", canvas.area.at("top"), anchor="top")

    def bot(self) -> Bot:
        def push(world: World) -> dict[str, float]:
            cart = world.get(world.first(Cart), Cart)
            return Actions.split("left", "right", 0.1 * cart.place + 0.3 * cart.speed + 5 * cart.lean + cart.swing)

        return push


class Balance(Task):
    """The reward is 1 for each tick that the pole stays up. Make it with `frame_skip=1`."""

    game_type = CartPole
    is_fixed = True
    axes = [("left", "right")]
    seconds = 500 / 60

    def observe(self, world: World, player: int) -> list[tuple[float, ...]]:
        cart = world.get(world.first(Cart), Cart)
        return [(cart.place, cart.speed, cart.lean, cart.swing)]

    def score(self, world: World, player: int) -> float:
        return world.tick


if __name__ == "__main__":
    CartPole().main()
