"""The shots that the story cuts to. Each is two entities of a level, between which its camera moves."""

from engine import Camera, Transform, World, script
from engine.animation import Sequence, Together, Tween
from engine.levels import find_in_level
from engine.scene import Jumped
from engine.scripts import say

from .heroes import Hero
from .quest import Story


def _cut(world: World, *, to_film: bool) -> None:
    world.resource(Story).is_in_cutscene = to_film
    world.get(find_in_level(world, "film_camera"), Camera).active = to_film
    for _, hero in world.each(Hero):
        world.get(hero.camera, Camera).active = not to_film
        hero.talk.stop(world)


@script
async def showing(world: World, shot: str, speaker: str, lines: list[str]) -> None:
    """It lasts until the lines have been read."""
    camera = find_in_level(world, "film_camera")
    start, end = (world.get(find_in_level(world, f"{shot}_{part}"), Transform) for part in ("from", "to"))
    world.add(camera, Transform(start.position, start.rotation))
    world.emit(Jumped(camera))
    moves = [
        Tween(f"Transform.{part}", getattr(end, part).copy(), seconds=9, easing="out_sine")
        for part in ("position", "rotation")
    ]
    world.add(camera, Sequence([Together(moves)]))
    _cut(world, to_film=True)
    for line in lines:
        await say(speaker, line)
    _cut(world, to_film=False)
