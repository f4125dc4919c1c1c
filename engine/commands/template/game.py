"""Gather every gem before the time runs out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from engine import Actions, Body, Camera, Entity, Game, Model, Outcome, System, Transform, World, math3d, system
from engine.app import Bot
from engine.content import Positive, Range, read_data
from engine.ecs import Plugin, With
from engine.input import Players
from engine.levels import LevelPlugin, add_level
from engine.scene import BlobShadow, Cue, Environment
from engine.ui import Canvas, widgets

COLORS = ("#ff8a4c", "#c78aff", "#ffe05f", "#ff6f91")  # one for each player


@dataclass
class Rules:
    gems: Annotated[int, Range(1, 1000)]
    seconds: Positive
    thrust: Positive
    radius: Positive
    sky: Environment


@dataclass
class Player:
    number: int = 1


@dataclass
class Gem:
    pass


@system(phase="input")
def rolling(player: Player, pose: Transform, body: Body, actions: Actions, rules: Rules, dt: float) -> None:
    """Pushes each player about, and keeps them on the island."""
    own = actions.player(player.number)
    push = math3d.clamp_length((own.axis("left", "right"), 0, own.axis("up", "down")), 1)
    body.velocity += push * rules.thrust * dt
    pose.position = math3d.clamp_length(pose.position, rules.radius)


@system
def gathering(_: With[Gem], gem: Entity, pose: Transform, world: World) -> None:
    """Takes each gem that a player touches."""
    if any(math3d.length(pose.position - ball.position) < 1.2 for _, (_, ball) in world.query(Player, Transform)):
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
    max_players = len(COLORS)

    def load(self) -> None:
        self.rules = read_data("new_game/rules.toml", Rules)

    def setup(self, world: World) -> None:
        radius = self.rules.radius
        world.set_resource(self.rules.sky)
        world.spawn(Transform((0, 1.5 * radius, 1.9 * radius), math3d.euler(pitch=-0.7)), Camera(fov=50))
        add_level(world, "new_game/island.toml")
        for number in Players.of(world) or [1]:  # there are more only in a network match
            ball = Body(drag=3), Model("sphere", COLORS[number - 1]), BlobShadow(floor=-0.6)
            world.spawn(Transform((1.5 * (number - 1), 0, 0), scale=1.2), *ball, Player(number))
        for _ in range(self.rules.gems):
            way = math3d.forward(math3d.euler(world.rng.uniform(0, 2 * np.pi)))
            place = way * world.rng.uniform(0.3, 0.95) * radius
            gem = Model("new_game/gem.obj", "#5fe0ff", glow=0.3)
            world.spawn(Transform(place), Body(spin=(0, 2, 0)), gem, BlobShadow(0.6, floor=-0.6), Gem())

    def plugins(self) -> list[Plugin | System]:
        return [
            LevelPlugin(components=[Gem]),
            rolling.given(rules=self.rules),
            gathering,
            judging.given(rules=self.rules),
        ]

    def hud(self, canvas: Canvas, world: World) -> None:
        widgets.readout(canvas, "Gems", f"{world.stats['gems']} / {self.rules.gems}", canvas.area.at("top left"))
        left = max(self.rules.seconds - world.time, 0)
        widgets.readout(canvas, "Time", f"{left:.1f}", canvas.area.at("top right"), "right")
        widgets.hints(canvas, [("up left down right", "Roll")], canvas.area.at("bottom"), "bottom")

    def bot(self) -> Bot:
        return self.bot_for(1)

    def bot_for(self, player: int) -> Bot:
        return lambda world: toward_the_nearest_gem(world, player)


def toward_the_nearest_gem(world: World, number: int) -> dict[str, float]:
    here = next(pose.position for _, (player, pose) in world.query(Player, Transform) if player.number == number)
    ways = [pose.position - here for _, (_, pose) in world.query(Gem, Transform)]
    x, _, z = math3d.normalize(min(ways, key=math3d.length, default=(0, 0, 0)))
    return Actions.split("left", "right", x) | Actions.split("up", "down", z)


if __name__ == "__main__":
    Gems().main()
