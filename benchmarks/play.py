"""The five games as their bots play them: time for each tick and frame, draw calls, and time to start."""

import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
import pyglet

from benchmarks.running import ROOT, measure, print_row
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
    """Frames in a window, spread over the first half minute.

    Unless `painted`, each draw call is prepared but not made, which leaves the engine's own cost.
    """
    pyglet.options.vsync = False
    app = GameApp(new_game(name), size=SIZE, seed=1, quality=quality, mute=True)
    app.autoplay = app.restarts = True
    app.begin()
    app.step()
    if not painted:
        vars(app.display.gpu)["draw"] = vars(app.display.window)["flip"] = lambda *_, **__: None
    frames, seen, compiled = frames or (900 if quality == "low" else 45), list[list[float]](), list[str]()

    def step() -> None:
        with on_compile(compiled.append):
            app.step(1800 // frames - 1)
            started = time.perf_counter()
            app.frame(1 / 60)
        tick, *drawing = (app.frame_times.recent[part][-1] for part in ("tick", "effects", "preparation"))
        whole, calls = time.perf_counter() - started, app.display.renderer.stats.draw_calls
        seen.append([tick, sum(drawing), tick + sum(drawing), whole, calls])

    return Trial(step, lambda: [*np.percentile(seen, (50, 99, 100), axis=0).tolist(), compiled], frames)


def fleet(ships: int) -> Trial:
    """Ticks from the moment when a tenth of the enemy has been destroyed."""
    play = Playtest(new_game("squad"), seed=1, ships=ships)
    play.app.autoplay, play.app.observe_from = True, sys.maxsize
    play.until(lambda: play.world.stats["kills"] >= ships / 10, 300)
    return Trial(play.step, lambda: len(play.world), 300)


def _start_seconds(name: str, *flags: str, cache: str | None = None) -> float:
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"XDG_DATA_HOME": home} | ({"NUMBA_CACHE_DIR": cache} if cache else {})
        started = time.perf_counter()
        command = [sys.executable, "-m", f"games.{name}", "--mute", "--ticks", "2", *flags]
        subprocess.run(command, cwd=ROOT, env=env, check=True)
        return time.perf_counter() - started


def report() -> None:
    print_row(
        "Game", "Tick, ms", "Preparation, ms", "Both, ms", "Both while Mesa paints, ms", "Draw calls", header=True
    )
    painted = {name: measure("play:playing", name, "low")["work"] for name in GAMES}
    for name, (*percentiles, _, compiled) in painted.items():
        if compiled:
            raise RuntimeError(f"{name} compiled {compiled} in the middle of play")
        alone = measure("play:playing", name, "low", False)["work"]
        print_row(name, *(_spread(alone, n) for n in range(3)), _spread(percentiles, 2), f"{percentiles[0][4]:.0f}")
    print()
    starts = "To the title, s", "First start, into play, s"
    print_row("Game", "Frames a second: low", "medium", "high", "Worst frame on low, ms", *starts, header=True)
    for name, low in painted.items():
        runs = [low, *(measure("play:playing", name, quality)["work"] for quality in ("medium", "high"))]
        with tempfile.TemporaryDirectory() as empty:
            cold = _start_seconds(name, "--play", cache=empty)
        warm = statistics.median(_start_seconds(name) for _ in range(3))
        rates = (f"{1 / run[0][3]:.0f}" for run in runs)
        print_row(name, *rates, f"{1000 * low[2][3]:.0f}", f"{warm:.1f}", f"{cold:.0f}")


def _spread(percentiles: list[list[float]], column: int) -> str:
    return f"{1000 * percentiles[0][column]:.1f} / {1000 * percentiles[1][column]:.1f}"


def crowds() -> None:
    print_row("Simulation", "Tick, ms", "Times real time", header=True)
    ticks = {f"squad, {ships:,} a side": measure("play:fleet", ships)["ms"] for ships in (100, 200, 1000, 2000)}
    for label, ms in (ticks | {"1,000 chasers, 256x256": measure("dungeon:horde", 1000)["ms"] / 60}).items():
        print_row(label, f"{ms:.2f}", f"{1000 / 60 / ms:.1f}")


def beside_the_release(rounds: int = 2) -> None:
    """Whole frames on `low`, each game in turn with the release's."""
    print_row(
        "Game", "Frame, ms", "The release's, ms", "Ratio", "Tick and preparation, ms", "The release's, ms", header=True
    )
    for name in GAMES:
        runs = [
            [measure(f"{which}play:playing", name, "low", True, 150)["work"][0] for which in ("", "release ")]
            for _ in range(rounds)
        ]
        now, then = 1000 * np.median(runs, axis=0)
        print_row(name, f"{now[3]:.1f}", f"{then[3]:.1f}", f"{now[3] / then[3]:.2f}", f"{now[2]:.1f}", f"{then[2]:.1f}")
