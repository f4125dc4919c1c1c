"""Takes the manual's pictures of Squad Commander, and its cover for the picker: `python -m tools.squad.stills`."""

from pathlib import Path
from typing import Any

from engine import Playtest
from engine.content import ASSETS
from engine.scene import OrbitCamera
from games.squad import SquadCommander
from games.squad.fleet import Command

PICTURES = Path(__file__).parents[2] / "docs/pictures"
_TRAIL_TICKS = 200  # effects are made only for so long before a picture


def played(seconds: float, **options: Any) -> Playtest:
    """The bot's game, stopped while it is flying."""
    play = Playtest(SquadCommander(), size=(1280, 720), seed=1, quality="high", **options)
    play.app.stage.observe_from = round(seconds * 60) - _TRAIL_TICKS
    play.autoplay(seconds)
    while play.world.resource(Command).mode != "flight":
        play.autoplay(1 / 60)
    play.app.runner.autoplay = True  # so that no lesson shows
    return play


def fleets() -> Playtest:
    play = played(6.5, ships=270)
    command = play.world.resource(Command)
    command.hud = False
    play.world.add(command.camera, OrbitCamera(distance=330, yaw=-0.62, pitch=-0.16, roll=0.12, centre=(0, 0, -10)))
    play.step(2)
    return play


def tactical_view() -> Playtest:
    play = played(17, mission="pickets")
    play.app.runner.autoplay = False
    play.tap("tactical_mode")
    play.app.runner.autoplay = True
    return play


def main() -> None:
    battle = fleets().screenshot().convert("RGB")
    battle.save(PICTURES / "squad.jpg", quality=88)
    battle.resize((640, 360)).save(ASSETS / "squad/cover.jpg", quality=88)
    played(16.4, mission="siege").screenshot().convert("RGB").save(PICTURES / "squad-skirmish.jpg", quality=88)
    tactical_view().screenshot().convert("RGB").save(PICTURES / "squad-tactical.jpg", quality=88)


if __name__ == "__main__":
    main()
