"""Walk about the level, and gather every gem in it."""

from dataclasses import dataclass
from pathlib import Path

from hero import KEYS, NEEDS_THE_MOUSE, spawn_hero, walking

from engine import Entity, Game, Outcome, Plugin, System, Transform, World, math3d, script, system
from engine.animation import AnimationPlugin
from engine.ecs import With
from engine.levels import LevelEntered, LevelPlugin, change_level, find_in_level
from engine.physics import Character, PersonCameraPlugin, Physics
from engine.scene import CameraRigPlugin, Cue, Jumped
from engine.scripts import next_event, until
from engine.ui import Canvas, widgets

LEVEL = "new_game/island.toml"


@dataclass
class Gem:
    pass


@system
def gathering(_: With[Gem], gem: Entity, pose: Transform, world: World) -> None:
    """Takes each gem that the hero touches."""
    middle = world.get(world.first(Character), Transform).position + (0, 0.8, 0)
    if math3d.length(pose.position - middle) < 1.1:
        world.despawn(gem)
        world.emit(Cue("sparkle", pose.position))
        world.stats["gems"] += 1


@system
def rescuing(_: With[Character], hero: Entity, pose: Transform, world: World) -> None:
    """Puts a hero who has fallen off back at the start."""
    if pose.position[1] < -10:
        pose.position = world.get(find_in_level(world, "start"), Transform).position
        world.emit(Jumped(hero))


@script
async def playing(world: World) -> None:
    """The whole round, from the top down."""
    change_level(world, LEVEL, at="start")
    await next_event(LevelEntered)
    await until(lambda: not world.first(Gem))
    world.set_resource(Outcome("All gathered", won=True, score=world.time, is_time=True, delay=1))


class Gems(Game):
    name, title = "new_game", "New Game"
    asset_folders = [Path(__file__).parent / "assets"]
    counters = ("gems",)
    captures_mouse = NEEDS_THE_MOUSE

    def setup(self, world: World) -> None:
        spawn_hero(world)
        world.start(playing)

    def plugins(self) -> list[Plugin | System]:
        engine = LevelPlugin(components=[Gem]), Physics(), AnimationPlugin(), PersonCameraPlugin(), CameraRigPlugin()
        return [*engine, walking, gathering, rescuing]

    def hud(self, canvas: Canvas, world: World) -> None:
        widgets.readout(canvas, "Gems left", str(len(world.entities(Gem))), canvas.area.at("top left"))
        if not self.app.ui.focus:  # a panel, such as a dialogue, has the keys
            widgets.hints(canvas, KEYS, canvas.area.at("bottom"), "bottom", plate=True)


if __name__ == "__main__":
    Gems().main()
