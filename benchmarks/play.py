"""The five games as their bots play them: time for each tick and frame, draw calls, and time to start."""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyglet

from benchmarks.running import ROOT, measure, print_row, release_folder, span
from benchmarks.trial import Trial
from engine import Game, Playtest
from engine.app import GameApp
from engine.kernel import on_compile

GAMES = ("krk", "squad", "spacecombat", "rally", "crawl")
SIZE = (960, 540)


def new_game(name: str) -> Game:
    exported = vars(importlib.import_module(f"games.{name}")).values()
    return next(cls for cls in exported if isinstance(cls, type) and issubclass(cls, Game))()


def playing(name: str, quality: str, painted: bool = True, frames: int = 0) -> Trial:
    """Frames in a window, spread over the first half minute, or with 3,600 of them over a whole one.

    Unless `painted`, each draw call is prepared but not made, which leaves the engine's own cost.
    """
    pyglet.options.vsync = False
    app = GameApp(new_game(name), size=SIZE, seed=1, quality=quality, mute=True)
    app.runner.autoplay = app.rounds.restarts = True
    app.runner.begin()
    app.step()
    if not painted:
        vars(app.display.gpu)["draw"] = vars(app.display.window)["flip"] = lambda *_, **__: None
    frames, seen, compiled = frames or (900 if quality == "low" else 45), list[list[float]](), list[str]()

    def step() -> None:
        with on_compile(compiled.append):
            app.step(max(1800 // frames - 1, 0))
            started = time.perf_counter()
            app.frame(1 / 60)
        tick, *drawing = (app.profiler.frames.recent[part][-1] for part in ("tick", "effects", "preparation"))
        whole, calls = time.perf_counter() - started, app.display.renderer.stats.draw_calls
        seen.append([tick, sum(drawing), tick + sum(drawing), whole, calls])

    return Trial(step, lambda: [*np.percentile(seen, (50, 99, 100), axis=0).tolist(), compiled], frames)


def fleet(ships: int) -> Trial:
    """Pairs of ticks, since pilots take turns, from the moment when a tenth of the enemy has been destroyed."""
    play = Playtest(new_game("squad"), seed=1, ships=ships)
    play.app.runner.autoplay, play.app.stage.observe_from = True, sys.maxsize
    play.until(lambda: play.world.stats["kills"] >= ships / 10, 300)
    return Trial(lambda: play.step(2), lambda: len(play.world), 150)


def _seconds(words: list[str], folder: Path, **variables: str) -> float:
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"XDG_DATA_HOME": home} | variables
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed game has its bytecode
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", *words], cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started


def _with_an_empty_cache(words: list[str]) -> float:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        return _seconds(words, ROOT, NUMBA_CACHE_DIR=empty, CENTARI_CACHE=empty)


def report() -> None:
    """The games by themselves."""
    columns = (
        "Tick, ms",
        "Preparation, ms",
        "Draw calls",
        "Frames a second: low",
        "medium",
        "high",
        "Worst ÷ median frame",
    )
    print_row("Game", *columns, header=True)
    for name in GAMES:
        low, _, worst, compiled = measure("play:playing", name, "low", True, 3600)["work"]
        if compiled:
            raise RuntimeError(f"{name} compiled {compiled} in the middle of play")
        alone = measure("play:playing", name, "low", False)["work"][0]
        medians = [
            low,
            *(measure("play:playing", name, quality, True, 20)["work"][0] for quality in ("medium", "high")),
        ]
        rates = (f"{1 / median[3]:.0f}" for median in medians)
        print_row(
            name,
            f"{1000 * alone[0]:.1f}",
            f"{1000 * alone[1]:.1f}",
            f"{low[4]:.0f}",
            *rates,
            f"{worst[3] / low[3]:.1f}",
        )


def starts(rounds: int = 3) -> None:
    """Whole processes that show two ticks of the first screen."""
    from engine.app.loop.first_start import FirstStart, stamp_of

    columns = "To the title, s", "The release's, s", "Ratio", "Spread", "A first start, s", "Compiling all, s"
    print_row("Game", *columns, header=True)
    for name in GAMES:
        words = [f"games.{name}", "--mute", "--ticks", "2"]
        stamp_of(name).parent.mkdir(parents=True, exist_ok=True)
        FirstStart(f"games.{name}", stamp_of(name)).wait(600)
        runs = np.array([[_seconds(words, folder) for folder in (ROOT, release_folder())] for _ in range(rounds + 1)])[
            1:
        ]
        now, then = np.median(runs, axis=0)
        cold = [_with_an_empty_cache(one) for one in (["engine.commands.precompile", f"games.{name}"], words)]
        spread = span(runs[:, 0] / runs[:, 1])
        print_row(name, f"{now:.2f}", f"{then:.2f}", f"{now / then:.2f}", spread, f"{cold[1]:.1f}", f"{cold[0]:.0f}")


def crowds() -> None:
    print_row("Simulation", "Tick, ms", "Times real time", "On one thread, ms", header=True)
    for ships in (200, 2000, 10_000):
        ms, alone = (measure("play:fleet", ships, threads=threads)["ms"] / 2 for threads in (None, 1))
        print_row(f"squad, {ships:,} a side", f"{ms:.2f}", f"{1000 / 60 / ms:.1f}", f"{alone:.2f}")
    ms = measure("dungeon:horde", 1000)["ms"] / 60
    print_row("1,000 chasers, 256x256", f"{ms:.2f}", f"{1000 / 60 / ms:.1f}", "")
