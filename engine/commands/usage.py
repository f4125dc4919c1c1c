"""Plays a game unseen, and says for each of its systems what share ran as Python, and at which lines."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from engine.app import App, Game
from engine.commands.shipping.project import module_of, started_by
from engine.ecs import FunctionSystem, World
from engine.runner import Runner

_STARTS = re.compile(rb"^(if __name__.*\s+)?[\w.()]+\.(run|main)\(", re.MULTILINE)
_MOST_LINES = 3  # for one system


def _program_at(path: Path) -> str | None:
    """Its module, if the path is a script, a project or a package that starts a game."""
    if (path / "__init__.py").is_file() and (path / "__main__.py").is_file():
        root = next(folder for folder in path.resolve().parents if not (folder / "__init__.py").is_file())
        sys.path.insert(0, str(root))
        return ".".join(path.resolve().relative_to(root).parts)
    files = sorted(path.glob("*.py")) if path.is_dir() else [path]
    scripts = [file for file in files if not file.name.startswith("test_") and _STARTS.search(file.read_bytes())]
    usual = [file for file in scripts if file.stem in ("game", "main", path.name)]
    return module_of(str((usual or scripts)[0])) if len(usual or scripts) == 1 else None


def _played(started: object, ticks: int) -> World | None:
    """A game's bot plays, if it has one."""
    if isinstance(started, App):
        started.sound.mute = True
        started.step(ticks)
        return started.world
    if not isinstance(started, Game):
        return None
    runner = Runner(started)
    runner.autoplay = True
    runner.begin()
    for _ in range(ticks):
        runner.step()
    return runner.world


def usage_report(path: Path, ticks: int) -> Iterator[str]:
    if not ticks:
        return
    if (module := _program_at(path)) is None or (world := _played(started_by(module), ticks)) is None:
        if path.is_dir():
            yield f"Nothing was played, since no single file in {path} starts a game. To play one, name its file."
        return
    systems = [one for one in world.systems if isinstance(one, FunctionSystem)]
    yield f"In {ticks} ticks of {path}:"
    for one in sorted(systems, key=lambda one: -one.usage.share):
        if not one.usage.turns:
            yield f"  {one._name}: did not run"
        elif not one.usage.in_python:
            yield f"  {one._name}: all machine code"
        else:
            yield f"  {one._name}: {one.usage.share_in_words} ran as Python"
            for (file, line, words), _ in one.usage.in_python.most_common(_MOST_LINES):
                yield f"    {file}:{line}: {words}"
