"""`python -m tools.adventure.stills` takes the manual's pictures of the adventure, and of it in the editor."""

from pathlib import Path

import numpy as np
from PIL import Image

from engine import Playtest, Transform, math3d
from engine.editor.editor import Editor
from engine.editor.timeline import Field
from engine.levels import change_level, find_in_level
from engine.physics import ThirdPersonCamera
from engine.platform.display import Display
from examples.adventure.bot import Traveller
from examples.adventure.game import LakeLight
from examples.adventure.heroes import Hero
from examples.adventure.quest import Story
from examples.adventure.story import VAULT, VILLAGE
from examples.adventure.warden import Ring, guarding, rouse

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"
SIZE = (1280, 720)


def save(picture: Image.Image, name: str) -> None:
    picture.save(PICTURES / f"{name}.jpg", quality=84, optimize=True)


def stand(play: Playtest, place: tuple[float, float, float], *, yaw: float, pitch: float, distance: float) -> None:
    world = play.world
    hero = world.first(Hero)
    world.add(hero, Transform(place, math3d.euler(yaw)))
    camera = world.get(world.get(hero, Hero).camera, ThirdPersonCamera)
    camera.yaw, camera.pitch, camera.distance = yaw, pitch, distance


def village() -> None:
    play = Playtest(LakeLight(), size=SIZE, quality="high")
    play.app.runner.autoplay = True
    play.until(lambda: play.world.resource(Story).goal)
    play.app.runner.autoplay = False
    stand(play, (4.2, 0.4, 20.6), yaw=0.42, pitch=-0.12, distance=6)
    play.step(200)
    play.hold("forward", "right")
    play.step(25)
    save(play.screenshot(), "adventure")


def warden() -> None:
    play = Playtest(LakeLight(), size=SIZE, quality="high")
    change_level(play.world, VAULT, remember=False)
    play.step(5)
    world = play.world
    rouse(world, boss := find_in_level(world, "warden"))
    world.start(guarding, boss)
    world.resource(Story).goal = "Beat the Warden. Jump over its rings of fire"
    play.step(300)
    stand(play, (2.5, 0.1, -98.5), yaw=0.3, pitch=-0.2, distance=5)
    play.until(lambda: any(ring.radius > 5 for _, ring in world.each(Ring)))
    world.get(world.get(world.first(Hero), Hero).camera, ThirdPersonCamera).yaw = -0.2
    play.tap("jump")
    play.step(10)
    save(play.screenshot(), "adventure-warden")


def in_the_editor() -> None:
    editor = Editor(LakeLight(), Display(SIZE, "high", None))
    editor.open(VILLAGE)
    assert editor.level
    editor.level.selection = ["cottage_3"]
    editor.eye.target, editor.eye.distance, editor.eye.yaw, editor.eye.pitch = np.array([-3.0, 0, 4]), 42, 0.7, -0.5
    for _ in range(14):  # for the thumbnails
        editor.frame(1 / 60)
    save(editor.host.read(), "editor")
    with editor.app.runner.assets:
        editor.play()
        playing, bot = editor.playing, Traveller()
        assert playing
        for tick in range(420):
            playing.step({**bot(playing.world), "jump": float(tick % 50 == 0)})
        playing.seek(172)
        playing.select(hero := playing.world.first(Hero))
        playing.plotted = Field(hero, "Character", "velocity")
    for _ in range(2):
        editor.frame(1 / 60)
    save(editor.host.read(), "editor-timeline")


if __name__ == "__main__":
    village()
    warden()
    in_the_editor()
