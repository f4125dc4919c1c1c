"""Whole frames of each game at 1920 by 1080, with no window, as a graphics card or a software renderer draws them."""

import time

import numpy as np

from benchmarks.play import GAMES, new_game
from benchmarks.running import measure, print_row
from benchmarks.trial import Trial
from engine.app import GameApp
from examples.adventure.game import LakeLight

QUALITIES = ("low", "medium", "high")


def playing(name: str, quality: str) -> Trial:
    """A tick and a frame, waited for to its last pixel, from the fifth to the tenth second of the bot's play."""
    game = LakeLight() if name == "adventure" else new_game(name)
    app = GameApp(game, size=(1920, 1080), seed=1, quality=quality, headless=True)
    app.runner.autoplay = app.rounds.restarts = True
    app.runner.begin()
    app.step(300)
    gpu, waits = app.display.gpu, list[float]()

    def step() -> None:
        app.step()
        app.render()
        started = time.perf_counter()
        gpu.ctx.finish()
        waits.append(time.perf_counter() - started)

    return Trial(step, lambda: [gpu.name, 1000 * float(np.median(waits))], steps=12 if gpu.is_software else 300)


def report() -> None:
    print_row("Game", "Frames a second: low", "medium", "high", "Waiting for the card on high, ms", header=True)
    for name in (*GAMES, "adventure"):
        runs = [measure("frames:playing", name, quality) for quality in QUALITIES]
        renderer, waited = runs[-1]["work"]
        print_row(name, *(f"{1000 / run['ms']:.0f}" for run in runs), f"{waited:.2f}")
    print(f"\nOn {renderer}")
