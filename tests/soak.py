"""Plays each game for a long time, with its bot and with random input, looking for crashes, NaN and leaks."""

import argparse
import gc
import importlib
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from engine import Body, Game, Transform
from engine.app import GameApp
from engine.audio.mixer import VOICES, Mixer

GAMES = ("krk", "squad", "spacecombat", "rally", "crawl")
REACH = {"krk": 1500, "squad": 1e5, "spacecombat": 1e5, "rally": 5000, "crawl": 200}  # metres from the origin
SILENCE = SimpleNamespace(adjust=lambda *_: None, stop=lambda: None)


def new_game(name):
    exported = vars(importlib.import_module(f"games.{name}")).values()
    return next(cls for cls in exported if isinstance(cls, type) and issubclass(cls, Game))()


def random_player(actions, seed):
    """Yields each tick's actions: a few are held, and change several times a second."""
    rng = np.random.default_rng(seed)
    while True:
        held = {action: min(rng.uniform(0.2, 1.6), 1.0) for action in actions if rng.random() < 3 / len(actions)}
        yield from [held] * rng.integers(1, 45)


def check(world, reach):
    for cls in world.component_types():
        for name, column in vars(world.columns(cls)).items():
            assert column.dtype != float or not np.isnan(column[world.rows(cls)]).any(), f"NaN in {cls.__name__}.{name}"
    assert np.isfinite(world.columns(Body).velocity[world.rows(Body)]).all()
    places = world.columns(Transform).position[world.rows(Transform)]
    assert np.abs(places).max() < reach, f"something is out of the world, at {places[np.abs(places).max(1).argmax()]}"


def usage(app):
    """What must level off."""
    gc.collect()
    kinds = ("Buffer", "VertexArray", "Texture", "TextureCube", "Framebuffer", "Renderbuffer", "Program")
    statm = Path("/proc/self/statm")
    return {
        "entities": len(app.world),
        "megabytes": int(statm.read_text().split()[1]) // 256 if statm.exists() else 0,
        "GL objects": sum(type(o).__module__ == "moderngl" and type(o).__name__ in kinds for o in gc.get_objects()),
        "voices": len(app.mixer.voices),
    }


def open_game(name, seed):
    app = GameApp(new_game(name), headless=True, seed=seed, size=(320, 180), quality="low")
    app.mixer, app.restarts = Mixer(lambda *_: SILENCE, app.volumes), True
    app.begin()
    return app


def soak(name, ticks, seed, bot, samples=20):
    """Returns the app, and the most of each `usage` in the first and in the second half of the run."""
    app, used = open_game(name, seed), []
    app.autoplay, player = bot, random_player(list(app.controls.bindings), seed)
    for tick in range(1, ticks + 1):
        app.step(1, None if bot else next(player))
        if tick % 10 == 0:
            app.mixer.update(10 / 60, app.world)
        if tick % 100 == 0:
            check(app.world, REACH[name])
            app.render()
        if tick % (ticks // samples) == 0:
            used.append(usage(app))
    halves = used[: samples // 2], used[samples // 2 :]
    return app, *({key: max(sample[key] for sample in half) for key in used[0]} for half in halves)


def assert_level(first, second):
    """With room for a busier stretch of play, or a level that the first half did not reach."""
    assert second["entities"] <= 1.5 * first["entities"] + 200, (first, second)
    assert second["megabytes"] <= first["megabytes"] + 60, (first, second)
    assert second["GL objects"] <= 1.5 * first["GL objects"] + 30, (first, second)
    assert second["voices"] <= VOICES


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME")
    parser.add_argument("--ticks", type=int, default=100_000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    flags = parser.parse_args()
    if set(flags.games) - set(GAMES) or flags.ticks < 100:
        sys.exit(f"choose games from {', '.join(GAMES)}, and at least 100 ticks")
    for name in flags.games or GAMES:
        for seed in flags.seeds:
            for bot in (True, False):
                app, first, second = soak(name, flags.ticks, seed, bot)
                trend = ", ".join(f"{key} {first[key]} then {second[key]}" for key in first)
                print(f"{name}, seed {seed}, {'bot' if bot else 'random'}: {trend}; {app.stats}", flush=True)
                assert_level(first, second)
