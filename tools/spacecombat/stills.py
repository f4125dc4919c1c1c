"""Takes the pictures of the game's page, and its cover."""

from pathlib import Path
from typing import Any

from PIL import Image

from engine import Playtest, Transform, math3d
from engine.content import ASSETS
from engine.kits.combat import Health, Hit, WaveProgress
from engine.kits.flight import Cruise
from games.spacecombat import SpaceCombat
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.spawning import Player

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"


def _begun(size: tuple[int, int], quality: str, **options: Any) -> Playtest:
    play = Playtest(SpaceCombat(), size=size, quality=quality, **options)
    play.app.runner.autoplay = True
    return play


def fight(size: tuple[int, int], quality: str = "high", *, seconds: float = 3.9, cockpit: bool = False) -> Playtest:
    play = _begun(size, quality, cockpit=cockpit)
    play.step(round(seconds * 60))
    play.world.resource(WaveProgress).began -= 10  # so that its banner has gone
    return play


def flagship(size: tuple[int, int], quality: str = "high") -> Playtest:
    """The last wave, with the player off the Leviathan's bow."""
    play = _begun(size, quality)
    world, progress = play.world, play.world.resource(WaveProgress)
    progress.number = 4
    play.until(lambda: len(world.rows(Dogfighter)), 10)
    progress.began -= 10
    play.step(100)
    hull, ship = world.get(_largest(play), Transform), world.first(Player)
    hull.position += 0, 0, 380  # as far as it comes in half a minute
    place = hull.position + (390, 130, 470)
    world.add(ship, Transform(place, math3d.look_rotation(hull.position + (0, 0, 130) - place)))
    world.get(ship, Cruise).speed = 90.0
    play.app.runner.autoplay = False
    play.hold("gun")
    play.step(50)
    play.app.runner.autoplay = True
    return play


def _largest(play: Playtest) -> int:
    return int(max(play.world.entities(Dogfighter), key=lambda ship: play.world.get(ship, Health).max_hull))


def destroy_flagship(play: Playtest, seconds: float) -> Playtest:
    play.world.emit(Hit(_largest(play), 1e6, play.world.first(Player)))
    play.step(round(seconds * 60))
    return play


def briefing(size: tuple[int, int], quality: str = "high") -> Playtest:
    play = Playtest(SpaceCombat(), size=size, quality=quality, menus=True, progress={"mission": 4, "ship": "bulwark"})
    screen = play.app.game.briefing(lambda: None)
    assert screen is not None
    with play.world.assets:
        play.app.screens.push(screen)
    play.app.step(40)
    return play


def _cover() -> Image.Image:
    play = flagship((640, 360))
    play.app.hud = lambda canvas, world: None
    return play.screenshot()


def main() -> None:
    climax = flagship((1280, 720))
    pictures = {
        PICTURES / "spacecombat.jpg": fight((1280, 720)).screenshot(),
        PICTURES / "spacecombat-cockpit.jpg": fight((960, 540), seconds=3.5, cockpit=True).screenshot(),
        PICTURES / "spacecombat-flagship.jpg": climax.screenshot(),
        PICTURES / "spacecombat-wreck.jpg": destroy_flagship(climax, seconds=6.0).screenshot(),
        PICTURES / "spacecombat-briefing.jpg": briefing((960, 540)).screenshot(),
        ASSETS / "spacecombat" / "cover.jpg": _cover(),
    }
    for path, picture in pictures.items():
        picture.convert("RGB").save(path, quality=82, optimize=True)


if __name__ == "__main__":
    main()
