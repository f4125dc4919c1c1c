"""Takes each guide's picture, by running the program that is printed on its page."""

import argparse
import contextlib
import re
import runpy
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

from PIL import Image, ImageStat

import engine
from engine.commands.new import new_project
from engine.runner import Round

DOCS = Path(__file__).parents[1] / "docs"
SIZE = (960, 540)


@dataclass
class Shot:
    """Runs the programs in the working directory, and takes pictures of this size and quality."""

    size: tuple[int, int]
    quality: str

    def app(self, ticks: int) -> Image.Image:
        """The page's first program, which makes an `App`, after so many ticks."""
        size, quality = self.size, self.quality

        class Unseen(engine.App):
            def __init__(self, *_: Any, **__: Any) -> None:
                super().__init__(size=size, headless=True, quality=quality)

            def run(self, _: int | None = None) -> None:
                self.step(ticks)

        with mock.patch.object(engine, "App", Unseen):
            app: engine.App = runpy.run_path("first.py")["app"]
        return app.screenshot()

    def game(self, name: str, **settings: Any) -> engine.Playtest:
        """The class with this name, from the file that is named after it."""
        game = runpy.run_path(f"{name.lower()}.py")[name]()
        return engine.Playtest(game, size=self.size, quality=self.quality, **settings)


def after(ticks: int) -> Callable[[Shot], Image.Image]:
    return lambda shot: shot.app(ticks)


def levels(shot: Shot) -> Image.Image:
    in_the_cellar, in_the_garden = shot.app(200), shot.app(50)
    assert sum(ImageStat.Stat(in_the_cellar).mean) < sum(ImageStat.Stat(in_the_garden).mean) / 2
    return in_the_garden


def saving(shot: Shot) -> Image.Image:
    play = shot.game("Gems", folder="player")
    play.hold("right", "up")
    play.step(30)
    play.tap("save")
    play.press("escape", "down")
    play.app.step(300)
    assert play.app.has_save()
    return play.screenshot()


def network(shot: Shot) -> Image.Image:
    play = shot.game("Sumo", sync_test=True)
    play.app.runner.begin(Round(0, {}, players=["Ada", "Ben", "Cleo", "Dev"]))
    play.app.step(20, {"right": 1, "left@3": 1})
    return play.screenshot()


def campaigns(shot: Shot) -> Image.Image:
    play = shot.game("Swing", menus=True, folder="player")
    play.choose("New campaign")
    play.until(lambda: play.app.playing and play.world.time > 0.75)
    play.tap("stop")
    play = shot.game("Swing", menus=True, folder="player")
    play.app.step(40)
    assert "Stage 2 of 3" in " ".join(play.texts())
    return play.screenshot()


def testing(shot: Shot) -> Image.Image:
    for name, test in runpy.run_path("test_gems.py").items():
        if name.startswith("test_"):
            test(*[Path("player")] * test.__code__.co_argcount)
    return Image.open("gems.png").convert("RGB")


def agents(shot: Shot) -> Image.Image:
    trained = runpy.run_path("train.py")
    assert trained["play"](trained["best"]) >= 5
    flags = f"--replay best.replay --headless --screenshot best.png --quality {shot.quality} --size"
    trained["Gems"]().main([*flags.split(), "{}x{}".format(*shot.size)])
    return Image.open("best.png").convert("RGB")


def shipping(shot: Shot) -> Image.Image:
    """What the page's commands build, at its title. The slow tests make the build itself."""
    runpy.run_path("first.py")
    with contextlib.redirect_stdout(None):
        new_project(Path("moon"))
    game = runpy.run_path("moon/game.py")["Gems"]()
    play = engine.Playtest(game, size=shot.size, quality=shot.quality, menus=True)
    play.app.step(30)
    return play.screenshot()


GUIDES: dict[str, Callable[[Shot], Image.Image]] = {
    "systems": after(30),
    "scripts": after(330),
    "levels": levels,
    "notebooks": after(0),
    "scenes": after(10),
    "animation": after(40),
    "characters": after(100),
    "physics": after(47),
    "navigation": after(215),
    "worlds": after(10),
    "rendering": after(1),
    "interface": after(165),
    "sound": after(25),
    "saving": saving,
    "network": network,
    "campaigns": campaigns,
    "testing": testing,
    "shipping": shipping,
    "agents": agents,
}
BUILT_ON = {"testing": "saving", "agents": "saving"}  # pages that use another page's game


@contextlib.contextmanager
def files_of(*pages: Path) -> Iterator[None]:
    """Work in a new folder with each block of code whose first line names a file, and the first as `first.py`."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for text in (page.read_text("utf-8") for page in pages):
            first = re.findall(r"```python\n(.*?)```", text, re.DOTALL)[0]
            for name, code in [("first.py", first), *re.findall(r"```\w+\n# (\S+)\n(.*?)```", text, re.DOTALL)]:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(code, "utf-8")
        with mock.patch.object(sys, "path", [folder, *sys.path]):
            try:
                yield
            finally:
                for program in Path().glob("*.py"):
                    sys.modules.pop(program.stem, None)


def take(guide: str, shot: Shot, docs: Path = DOCS) -> Image.Image:
    """Run a guide's program, and return its picture."""
    with files_of(docs / f"{BUILT_ON.get(guide, guide)}.md", docs / f"{guide}.md"):
        return GUIDES[guide](shot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.pictures", description=__doc__)
    parser.add_argument("guides", nargs="*", metavar="GUIDE", help=", ".join(GUIDES))
    for guide in parser.parse_args().guides or GUIDES:
        if guide not in GUIDES:
            parser.error(f"choose from {', '.join(GUIDES)}")
        picture = take(guide, Shot(SIZE, "high"))
        picture.save(DOCS / "pictures" / f"{guide}.jpg", quality=82, optimize=True)
