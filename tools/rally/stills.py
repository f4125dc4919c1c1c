"""Takes the pictures of the game's page, and its cover."""

from pathlib import Path
from typing import Any

from PIL import Image

from engine import Camera, Playtest
from engine.content import ASSETS
from engine.kits.racing import CarCamera, Director
from engine.scene import ChaseCamera
from games.rally import Rally
from games.rally.rules import Player

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"


def _raced(seconds: float, size: tuple[int, int] = (1280, 720), **options: Any) -> Playtest:
    play = Playtest(Rally(), size=size, quality="high", **options)
    play.app.runner.autoplay = True
    play.step(round(seconds * 60))
    return play


def _cover() -> Image.Image:
    """The pack from ahead, with no HUD."""
    play = _raced(seconds=15.0, size=(640, 360), progress={"stage": 0})
    world, eye = play.world, play.world.first(Camera)
    play.app.hud = lambda canvas, world: None
    world.remove(eye, ChaseCamera)
    world.remove(eye, CarCamera)
    world.add(eye, Director(world.first(Player)))
    play.step(30)
    return play.screenshot()


def main() -> None:
    pictures = {
        PICTURES / "rally.jpg": _raced(seconds=21.0, progress={"stage": 0}).screenshot(),
        PICTURES / "rally-rain.jpg": _raced(seconds=10.6, track="england", weather="rain").screenshot(),
        PICTURES / "rally-night.jpg": _raced(seconds=19.0, progress={"stage": 9}).screenshot(),
        ASSETS / "rally" / "cover.jpg": _cover(),
    }
    for path, picture in pictures.items():
        picture.convert("RGB").save(path, quality=82, optimize=True)


if __name__ == "__main__":
    main()
