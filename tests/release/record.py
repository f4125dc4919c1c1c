"""Records what a release promises: its names, its programs, and a stored file of each kind from each game.

Run it from the root of the release's own checkout, with that folder on the path:

    PYTHONPATH=. python PATH/TO/tests/release/record.py
"""

import importlib
import inspect
import json
import pkgutil
import shutil
import tomllib
from pathlib import Path

from surface import describe

import engine
from engine import Game, Playtest

GAMES = ("krk", "squad", "spacecombat", "rally", "crawl")
OPTIONS = {"rally": {"mode": "trial", "laps": 1}}
REPLAY_FLAGS = {"rally": ["--mode", "versus"]}


def supported(module):
    """A package's `__all__`; or, for a module that is itself exported, its own public functions."""
    own = [name for name, thing in vars(module).items() if getattr(thing, "__module__", "") == module.__name__]
    return getattr(module, "__all__", [name for name in own if not name.startswith("_")])


def record_names(file):
    packages = [found.name for found in pkgutil.walk_packages(engine.__path__, "engine.") if found.ispkg]
    pending, names = ["engine", *packages, *(f"games.{name}" for name in GAMES)], {}
    while pending:
        module = importlib.import_module(pending.pop())
        for name in supported(module):
            thing = getattr(module, name)
            names[f"{module.__name__}:{name}"] = describe(thing)
            if inspect.ismodule(thing) and thing.__name__ not in packages:
                pending.append(thing.__name__)
    lines = [f"{json.dumps(name)}: {json.dumps(description)}" for name, description in sorted(names.items())]
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_files(name, folder):
    exported = vars(importlib.import_module(f"games.{name}")).values()
    new_game = next(cls for cls in exported if isinstance(cls, type) and issubclass(cls, Game))
    flags = ["--headless", "--autoplay", "--seed", "3", "--ticks", "420", "--record", str(folder / "bot.replay")]
    new_game().main(flags + REPLAY_FLAGS.get(name, []))

    play = Playtest(new_game(), seed=3, folder=folder, **OPTIONS.get(name, {}))
    play.autoplay(7)
    play.app.save()
    controls = play.app.controls
    controls.rebind(list(controls.bindings)[-1], "num_7")
    play.app.settings.volumes.music = 0.25
    play.app.save_settings()
    assert play.autoplay(1800)
    play.until(lambda: play.screen)  # the results, which enter the score and store any ghost


if __name__ == "__main__":
    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    target = Path(__file__).parent / version
    target.mkdir(exist_ok=True)
    record_names(target / "names.json")
    for source in (Path("examples"), Path("engine/commands/template")):
        shutil.copytree(source, target / source.name, ignore=shutil.ignore_patterns("__pycache__", "*.md"))
    for game in GAMES:
        record_files(game, target / "files" / game)
    for track in Path("assets/rally/tracks").glob("*.toml"):
        shutil.copy(track, target / "files" / "rally")
