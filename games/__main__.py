"""Pick a game, and come back here on leaving it. Flags that are not listed here are passed on to it."""

import subprocess
import sys
from argparse import Namespace
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from engine import App
from engine.app import Parser, plain_errors, window_size
from engine.content import read_catalogue
from engine.runner import save_picture
from engine.scene import Effect
from engine.ui import Canvas, Item, Menu, faded


@dataclass
class Entry:
    title: str
    about: str


class Picker(Menu):
    def __init__(self, app: App) -> None:
        self.games, self.chosen = read_catalogue("common/games.toml", Entry), ""
        items = [Item(entry.title, partial(self.choose, name), entry.about) for name, entry in self.games.items()]
        super().__init__("Centari", items, "Five games", back=app.quit)
        self.app = app

    def choose(self, name: str) -> None:
        self.chosen = name
        self.app.quit()

    def draw(self, canvas: Canvas) -> None:
        covers, window = [f"{name}/cover.jpg" for name in self.games], canvas.window
        wide = max(window.w, window.h * 16 / 9)
        canvas.image(covers[self.selected], window.place("center", wide, wide * 9 / 16), "#484848")
        super().draw(canvas)
        width = min(window.w - 580, 720)
        large = canvas.area.place("right", width, width * 9 / 16, -20, -60)
        canvas.image(covers[self.selected], large)
        canvas.rect(large, faded(canvas.theme.text, 0.3), outline=1)
        strip = large._replace(y=large.y + large.h + 10, h=(width - 32) / 5 * 9 / 16)
        for n, (cover, box) in enumerate(zip(covers, strip.columns(len(covers), 8))):
            canvas.image(cover, box, "white" if n == self.selected else "#909090")
            canvas.rect(box, faded(canvas.theme.accent, n == self.selected), outline=2)
        command = f"python -m games.{list(self.games)[self.selected]}"
        canvas.text(command, strip.at("bottom left", dy=20), 15, canvas.theme.dim, face="regular")


def pick(flags: Namespace, last: str) -> str:
    """The game that the player chooses, or "" if he leaves."""
    app = App("Centari", flags.size, headless=bool(flags.screenshot), quality="low", mute=flags.mute, max_entities=1)
    app.effects |= read_catalogue("common/effects.toml", Effect)
    app.screens.push(picker := Picker(app))
    picker.selected = list(picker.games).index(last) if last else 0
    app.run(20 if flags.screenshot else None)
    if flags.screenshot:
        save_picture(app.screenshot(), flags.screenshot)
    app.close()
    return picker.chosen


def main() -> None:
    parser = Parser(prog="python -m games", description=__doc__, allow_abbrev=False)
    parser.add_argument("--size", type=window_size, default=(1280, 720), metavar="WxH")
    parser.add_argument("--mute", action="store_true")
    parser.add_argument("--screenshot", type=Path, metavar="FILE.png", help="save a picture of the picker, and end")
    flags, _ = parser.parse_known_args()
    chosen = ""
    while chosen := pick(flags, chosen):
        ended = subprocess.call([sys.executable, "-m", f"games.{chosen}", *sys.argv[1:]])
        if ended or {"--headless", "--ticks", "--help"} & {word.partition("=")[0] for word in sys.argv[1:]}:
            sys.exit(ended)


if __name__ == "__main__":
    with plain_errors("games"):
        main()
