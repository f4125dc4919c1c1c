"""Plays each game for a long time, with its bot and with random input, looking for crashes, NaN and leaks."""

import argparse
import ctypes
import gc
import importlib
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from engine import Body, Game, Transform
from engine.app import GameApp
from engine.audio.mixer import VOICES, Mixer

GAMES = ("krk", "squad", "spacecombat", "rally", "crawl")
OTHERS = {
    "platformer": "examples.platformer.platformer",
    "adventure": "examples.adventure.game",
    "network": "games.krk",
}
# The metres from the origin within which everything stays.
REACH = {
    "krk": 1500,
    "squad": 1e5,
    "spacecombat": 1e5,
    "rally": 5000,
    "crawl": 200,
    "platformer": 500,
    "adventure": 500,
}
SILENCE = SimpleNamespace(adjust=lambda *_: None, stop=lambda: None)


def new_game(name):
    exported = vars(importlib.import_module(OTHERS.get(name, f"games.{name}"))).values()
    return next(cls for cls in exported if isinstance(cls, type) and issubclass(cls, Game) and cls is not Game)()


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


class _HeapCounts(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def memory():
    """What the process holds, and how much of that is in use. The rest is freed, but kept by the C library."""
    gc.collect()
    if sys.platform != "linux":
        return {"megabytes": 0, "megabytes in use": 0, "Python's blocks": sys.getallocatedblocks()}
    count_heap = ctypes.CDLL(None).mallinfo2
    count_heap.restype = _HeapCounts
    in_use = count_heap().counts[7]  # less large blocks, which are given back when freed
    return {
        "megabytes": int(Path("/proc/self/statm").read_text().split()[1]) // 256,
        "megabytes in use": round(in_use / 2**20, 1),
        "Python's blocks": sys.getallocatedblocks(),
    }


def usage(app):
    """What must level off."""
    kinds = ("Buffer", "VertexArray", "Texture", "TextureCube", "Framebuffer", "Renderbuffer", "Program")
    return {
        "entities": len(app.world),
        **memory(),
        "GL objects": sum(type(o).__module__ == "moderngl" and type(o).__name__ in kinds for o in gc.get_objects()),
        "voices": len(app.mixer.voices),
    }


def open_game(name, seed):
    app = GameApp(new_game(name), headless=True, seed=seed, size=(320, 180), quality="low")
    app.sound.mixer, app.rounds.restarts = Mixer(lambda *_: SILENCE, app.volumes), True
    app.runner.begin()
    return app


def soak(name, ticks, seed, bot, samples=20):
    """Returns the app, and the most of each `usage` in the first and in the second half of the run."""
    app, used = open_game(name, seed), []
    app.runner.autoplay, player = bot, random_player(list(app.controls.bindings), seed)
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


def soak_a_match(ticks, seed, samples=10):
    """Two bots in one process, through a relay that delays and loses packets. Returns the memory along the way."""
    from tests.net.conftest import Table

    with ExitStack() as stack:
        table, used = Table(stack, trip=0.1, loss=0.05, game=lambda: new_game("network"), options={}, seed=seed), []
        table.join()
        for tick in range(1, ticks + 1):
            if not table.host.playing:
                table.peers[1].ready = True
                table.start()
            table.step()
            if tick % (ticks // samples) == 0:
                used.append(memory())
        assert not any(peer.problem or peer.report()["resyncs"] for peer in table.peers)
        return used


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
    if set(flags.games) - {*GAMES, *OTHERS} or flags.ticks < 100:
        sys.exit(f"choose games from {', '.join([*GAMES, *OTHERS])}, and at least 100 ticks")
    for name in flags.games or [*GAMES, *OTHERS]:
        for seed in flags.seeds:
            if name == "network":
                used = soak_a_match(flags.ticks, seed)
                print(f"a network match of krk, seed {seed}: {used[len(used) // 2]} then {used[-1]}", flush=True)
                assert used[-1]["megabytes"] <= used[len(used) // 2]["megabytes"] + 60
                continue
            for bot in (True, False):
                app, first, second = soak(name, flags.ticks, seed, bot)
                trend = ", ".join(f"{key} {first[key]} then {second[key]}" for key in first)
                print(f"{name}, seed {seed}, {'bot' if bot else 'random'}: {trend}; {app.runner.stats}", flush=True)
                assert_level(first, second)
                app.close()
