"""The editor: its start beside a game's, its work in a large level, and seeking in ten minutes of play."""

import contextlib
import importlib
import io
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.running import measure, print_row
from benchmarks.trial import Trial
from engine.commands.new import new_project

if TYPE_CHECKING:
    from engine.editor.editor import Editor

SIZE = (1280, 720)
_TEN_MINUTES = 36_000  # ticks


def _ms(work: Callable[[], object], times: int = 1) -> float:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return 1000 * float(np.median(seconds))


def editor_of(folder: Path) -> "Editor":
    from engine.editor.editor import Editor
    from engine.platform.display import Display

    sys.path.insert(0, str(folder))
    return Editor(importlib.import_module("game").Gems(), Display(SIZE, "low", None))


def project_in(scratch: str) -> Path:
    with contextlib.redirect_stdout(io.StringIO()):
        new_project(folder := Path(scratch, "isle"))
    return folder


def building(count: int) -> Trial:
    """Each figure is a change with the whole frame that shows it. Its draw calls are prepared but not made."""
    from engine.collision import pick

    with tempfile.TemporaryDirectory() as scratch:
        folder = project_in(scratch)
        places = [[2 * (n % 150), 0, 2 * (n // 150)] for n in range(count)]
        lines = [f'box_{n} = {{ Model.mesh = "cube", Transform.position = {at} }}' for n, at in enumerate(places)]
        (folder / "assets/isle/island.toml").write_text("\n".join(["[entities]", *lines, ""]))
        editor = editor_of(folder)
        vars(editor.host.gpu)["draw"] = lambda *_, **__: None
        found = {"open": _ms(lambda: editor.open("isle/island.toml"))}
        level = editor.level
        assert level

        def with_a_frame(change: Callable[[], object]) -> float:
            def both() -> None:
                change()
                editor.frame(1 / 60)

            return _ms(both, times=15)

        def select() -> None:
            hit = pick(level.shown.world, (10, 9, 0), (0, -1, 0))
            assert hit
            level.selection = [level.shown.paths[hit.entity]]

        def drag() -> None:
            pose = level.shown.pose("box_5")
            pose.position[1] += 0.1
            level.place({"box_5": pose})

        with editor.app.runner.assets:
            changes = {"nothing": lambda: None, "select": select, "drag": drag, "undo": level.document.undo}
            found |= {name: with_a_frame(change) for name, change in (changes | {"duplicate": level.duplicate}).items()}
            found["save"] = _ms(level.document.save)
        assert not editor.message
    return Trial(lambda: None, lambda: found, steps=1)


def seeking() -> Trial:
    """In a new project's game, played with keys that change twice a second."""
    with tempfile.TemporaryDirectory() as scratch:
        editor = editor_of(project_in(scratch))
        with editor.app.runner.assets:
            editor.play()
            assert editor.playing
            timeline, rng, actions = editor.playing.timeline, np.random.default_rng(0), list(editor.app.runner.bindings)
            held = rng.choice(actions, _TEN_MINUTES // 30).repeat(30).tolist()
            tick = float(np.mean([_ms(partial(timeline.play, {action: 1.0})) for action in held]))
            seeks = [_ms(lambda: timeline.seek(int(rng.integers(_TEN_MINUTES)))) for _ in range(100)]
    found = [float(np.median(seeks)) / tick, max(seeks) / tick, timeline.size / 1e6]
    return Trial(lambda: None, lambda: found, steps=1)


_OPENING = """
import sys
from engine.platform.window import Window
flip, frames = Window.flip, []
Window.flip = lambda window: (flip(window), frames.append(1), len(frames) > 1 and sys.exit())
import runpy
sys.argv = sys.argv[1:]
runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
"""


def report() -> None:
    from benchmarks.starts import Starter

    columns = "Seconds", "Beside", "Its seconds", "Ratio", "Spread", "A first start ÷ a warm one"
    print_row("To the second frame", *columns, header=True)
    with tempfile.TemporaryDirectory() as scratch:
        starter, folder = Starter(Path(scratch)), project_in(scratch)
        program = starter.program(f"import sys; sys.path.insert(0, {str(folder)!r}){_OPENING}")
        editing, playing = [*program, "engine", "edit", str(folder)], [*program, "game", "--mute"]
        starter.compare("the editor, with a new project", editing, "its game", playing, rounds=5)
    print()
    runs = {count: measure("editor:building", count)["work"] for count in (2_000, 20_000)}
    print_row("Entities", *(f"{name}, ms" for name in runs[2_000]), header=True)
    for count, found in runs.items():
        print_row(f"{count:,}", *(f"{ms:.3g}" if ms < 1000 else f"{ms:,.0f}" for ms in found.values()))
    median, worst, megabytes = measure("editor:seeking")["work"]
    print(
        f"\nIn ten minutes, a seek costs {median:.0f} ticks, or {worst:.0f} at worst, and {megabytes:.1f} MB are kept."
    )
