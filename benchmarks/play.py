"""The five games as their bots play them: time for each tick and frame, draw calls, and time to start."""

import importlib
import sys
import time

import numpy as np
import pyglet

from benchmarks.running import measure, print_row
from benchmarks.trial import Trial
from engine import Game, Playtest
from engine.app import GameApp
from engine.kernel.waiting import while_compiling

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
        with while_compiling(compiled.append):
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


def crowds() -> None:
    print_row("Simulation", "Tick, ms", "Times real time", "On one thread, ms", header=True)
    for ships in (200, 2000, 10_000):
        ms, alone = (measure("play:fleet", ships, threads=threads)["ms"] / 2 for threads in (None, 1))
        print_row(f"squad, {ships:,} a side", f"{ms:.2f}", f"{1000 / 60 / ms:.1f}", f"{alone:.2f}")
    ms = measure("dungeon:horde", 1000)["ms"] / 60
    print_row("1,000 chasers, 256x256", f"{ms:.2f}", f"{1000 / 60 / ms:.1f}", "")
