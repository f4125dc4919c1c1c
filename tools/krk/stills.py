"""Takes the pictures of the game's page, and its cover."""

from pathlib import Path

import numpy as np
from PIL import Image

from engine import Playtest, Transform, math3d
from engine.content import ASSETS
from engine.kits.combat import Health, WaveProgress, Weapon
from games.krk import KillOrBeKilled
from games.krk.craft import Pilot
from games.krk.sensors import rivals_of
from games.krk.wrecks import Debris

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"
_SMALL = (640, 360)


def _fight(seconds: float, size: tuple[int, int] = _SMALL, bout: int | None = None, phase: int = 0) -> Playtest:
    """The bot's, in the Challenge or from one phase of a bout."""
    progress = None if bout is None else {"bout": bout}
    play = Playtest(KillOrBeKilled(), seed=1, size=size, quality="high", progress=progress)
    if phase:
        waves = play.world.resource(WaveProgress)
        waves.number, waves.delay = phase, 0.0
    play.app.runner.autoplay = True
    play.step(round(seconds * 60))
    return play


def _at_a_foe(play: Playtest) -> Playtest:
    """Play on until a torpedo is on its way to an enemy in the sights, with no wreck or hit to hide it."""
    world, player = play.world, play.world.first(Pilot)

    def is_clear() -> bool:
        pose, places = world.get(player, Transform), world.columns(Transform).position
        offsets = math3d.unrotate(pose.rotation, places[rivals_of(world, player)] - pose.position)
        is_sighted = ((np.abs(offsets[:, 0]) < 12) & (np.abs(offsets[:, 2] + 52) < 12)).any()
        is_calm = not world.first(Debris) and world.get(player, Health).since_hit > 0.5
        return bool(is_sighted and is_calm and 0.1 < world.get(player, Weapon).cooldown < 0.17)

    play.until(is_clear, 40)
    return play


def _tournament() -> Image.Image:
    fights = [
        _fight(seconds=2.2, bout=1, phase=1),
        _at_a_foe(_fight(seconds=7.0, bout=2)),
        _at_a_foe(_fight(seconds=7.0, bout=4)),
        _at_a_foe(_fight(seconds=8.0, bout=7, phase=1)),
    ]
    sheet = Image.new("RGB", (2 * _SMALL[0], 2 * _SMALL[1]))
    for n, play in enumerate(fights):
        sheet.paste(play.screenshot(), (n % 2 * _SMALL[0], n // 2 * _SMALL[1]))
    return sheet


def _title() -> Image.Image:
    play = Playtest(KillOrBeKilled(), menus=True, size=(960, 540), quality="high")
    play.press("enter")
    play.app.step(150)
    return play.screenshot()


def _cover() -> Image.Image:
    """The champion's entrance, without its name card."""
    play = _fight(seconds=5.0, bout=9)
    play.app.hud = lambda canvas, world: None
    return play.screenshot()


def main() -> None:
    pictures = {
        PICTURES / "krk.jpg": _at_a_foe(_fight(seconds=6.2, size=(1280, 720), bout=1)).screenshot(),
        PICTURES / "krk-tournament.jpg": _tournament(),
        PICTURES / "krk-title.jpg": _title(),
        ASSETS / "krk" / "cover.jpg": _cover(),
    }
    for path, picture in pictures.items():
        picture.convert("RGB").save(path, quality=82, optimize=True)


if __name__ == "__main__":
    main()
