"""Films a moment of each game's bot at play, as the README's moving picture."""

from pathlib import Path
from typing import Any

from PIL import Image

from engine import Game, Playtest
from games.crawl import Crawl
from games.krk import KillOrBeKilled
from games.rally import Rally
from games.spacecombat import SpaceCombat
from games.squad import SquadCommander

FRAMES, TICKS_APART = 30, 4
SCENES: list[tuple[type[Game], int, dict[str, Any]]] = [  # the game, the tick at which filming starts, and its options
    (SquadCommander, 340, {"ships": 600}),
    (Rally, 460, {}),
    (KillOrBeKilled, 130, {}),
    (SpaceCombat, 2640, {}),
    (Crawl, 11330, {}),
]

if __name__ == "__main__":
    frames = []
    for game, start, options in SCENES:
        play = Playtest(game(), seed=1, size=(960, 540), quality="high", **options)
        play.app.runner.autoplay, play.app.stage.observe_from = True, start - 300
        play.step(start)
        for _ in range(FRAMES):
            play.step(TICKS_APART)
            frames.append(play.screenshot().resize((640, 360), Image.Resampling.LANCZOS))
    path = Path(__file__).parents[1] / "docs" / "pictures" / "trailer.webp"
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=TICKS_APART * 1000 // 60, quality=40)
