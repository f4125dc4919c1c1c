"""Gather every gem before the time runs out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from engine import Actions, Body, Camera, Entity, Game, Model, Outcome, System, Transform, World, math3d, system
from engine.app import Bot
from engine.content import Positive, Range, read_data
from engine.ecs import With
from engine.scene import BlobShadow, Cue, Environment
from engine.ui import Canvas, widgets


@dataclass
class Rules:
    gems: Annotated[int, Range(1, 1000)]
    seconds: Positive
    thrust: Positive
    radius: Positive
    sky: Environment


@dataclass
class Player:
    pass


@dataclass
class Gem:
    pass


@system(phase="input")
def rolling(_: With[Player], pose: Transform, body: Body, actions: Actions, rules: Rules, dt: float) -> None:
    """Pushes the player about, and keeps them on the island."""
    push = math3d.clamp_length((actions.axis("left", "right"), 0, actions.axis("up", "down")), 1)
    body.velocity += push * rules.thrust * dt
    pose.position = math3d.clamp_length(pose.position, rules.radius)


@system
def gathering(_: With[Gem], gem: Entity, pose: Transform, world: World) -> None:
    """Takes each gem that the player touches."""
    player = world.get(world.first(Player), Transform)
    if math3d.length(pose.position - player.position) < 1.2:
        world.despawn(gem)
        world.emit(Cue("sparkle", pose.position))
        world.stats["gems"] += 1


@system
def judging(world: World, rules: Rules) -> None:
    """Ends the round. It names no component, so it runs once in each tick."""
    if world.find_resource(Outcome):
        return
    if not world.first(Gem):
        world.set_resource(Outcome("All gathered", won=True, score=world.time, is_time=True, delay=1))
    elif world.time >= rules.seconds:
        world.set_resource(Outcome("Out of time", delay=1))


class Gems(Game):
    name, title = "new_game", "New Game"
    asset_folders = [Path(__file__).parent / "assets"]
    counters = ("gems",)

    def load(self) -> None:
        self.rules = read_data("new_game/rules.toml", Rules)

    def setup(self, world: World) -> None:
        radius = self.rules.radius
        world.set_resource(self.rules.sky)
        world.spawn(Transform((0, 1.5 * radius, 1.9 * radius), math3d.euler(pitch=-0.7)), Camera(fov=50))
        world.spawn(Transform((0, -1.1, 0), scale=(2 * radius + 2, 1, 2 * radius + 2)), Model("cylinder", "#5f9f6a"))
        world.spawn(Transform(scale=1.2), Body(drag=3), Model("sphere", "#ff8a4c"), BlobShadow(floor=-0.6), Player())
        for _ in range(self.rules.gems):
            way = math3d.forward(math3d.euler(world.rng.uniform(0, 2 * np.pi)))
            place = way * world.rng.uniform(0.3, 0.95) * radius
            gem = Model("new_game/gem.obj", "#5fe0ff", glow=0.3)
            world.spawn(Transform(place), Body(spin=(0, 2, 0)), gem, BlobShadow(0.6, floor=-0.6), Gem())

    def plugins(self) -> list[System]:
        return [rolling.given(rules=self.rules), gathering, judging.given(rules=self.rules)]

    def hud(self, canvas: Canvas, world: World) -> None:
        widgets.readout(canvas, "Gems", f"{world.stats['gems']} / {self.rules.gems}", canvas.area.at("top left"))
        left = max(self.rules.seconds - world.time, 0)
        widgets.readout(canvas, "Time", f"{left:.1f}", canvas.area.at("top right"), "right")
        widgets.hints(canvas, [("up left down right", "Roll")], canvas.area.at("bottom"), "bottom")

    def bot(self) -> Bot:
        return toward_the_nearest_gem


def toward_the_nearest_gem(world: World) -> dict[str, float]:
    here = world.get(world.first(Player), Transform).position
    ways = [pose.position - here for _, (_, pose) in world.query(Gem, Transform)]
    x, _, z = math3d.normalize(min(ways, key=math3d.length, default=(0, 0, 0)))
    return Actions.split("left", "right", x) | Actions.split("up", "down", z)


if __name__ == "__main__":
    Gems().main()
