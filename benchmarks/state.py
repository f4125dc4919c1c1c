"""What it costs to save and go back, to open and close apps, and to follow a chain of parents."""

import itertools
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import replace

from benchmarks.growth import resident_bytes
from benchmarks.play import GAMES, new_game
from benchmarks.running import measure, print_row
from benchmarks.trial import Trial
from engine import App, Camera, Model, Transform, World
from engine.net.timeline import Timeline
from engine.runner import Runner
from engine.scene import HierarchyPlugin, Parent

ROLLBACK = 4  # ticks that are run between a checkpoint and going back to it


def going_back(name: str) -> Trial:
    """Its work is the median milliseconds of each part, taken in turn through the bot's play from its tenth second."""
    runner, seconds = Runner(new_game(name), seed=1), dict[str, list[float]]()
    runner.autoplay = True
    runner.begin()
    world = runner.world
    for _ in range(600):
        runner.step()

    def timed(part: str, action: Callable[..., object], *arguments: object) -> object:
        started = time.perf_counter()
        result = action(*arguments)
        seconds.setdefault(part, []).append(time.perf_counter() - started)
        return result

    def step() -> None:
        checkpoint = timed("checkpoint", world.checkpoint)
        for _ in range(ROLLBACK):
            timed("tick", world.step)
        timed("rollback", world.restore, checkpoint)
        timed("restore", world.restore, timed("snapshot", world.snapshot))
        for _ in range(10):
            runner.step()

    return Trial(step, lambda: {part: 1000 * statistics.median(taken) for part, taken in seconds.items()}, 60)


def rolling_back(name: str) -> Trial:
    """A network match's correction: a new checkpoint, going back to it, eight ticks, and the smoothing."""
    runner = Runner(game := new_game(name), seed=1)
    timeline = Timeline(runner, replace(runner.next_round(), players=["A", "B"]), 0, math.inf)
    timeline.begin()
    bots = game.bot_for(1), game.bot_for(2)
    for _ in range(600):
        for stream, bot in zip(timeline.streams, bots):
            stream.append(timeline.codec.pack(bot(timeline.world)))
        timeline.predict()
        timeline.catch_up()
    timeline.head += 8
    return Trial(timeline.roll_back, lambda: timeline.head - timeline.confirmed, 60)


def apps(count: int) -> Trial:
    """Its work is the megabytes that they add to a process which has had one already."""

    def step() -> None:
        app = App(headless=True)
        app.world.spawn(Transform((0, 0, 5)), Camera())
        app.world.spawn(Transform(), Model())
        app.frame(1 / 60)
        app.close()

    step()
    before = resident_bytes()
    return Trial(step, lambda: (resident_bytes() - before) / 2**20, count - 3)


def chain(length: int, children_first: bool) -> Trial:
    world = World()
    world.add_plugins(HierarchyPlugin())
    links = world.spawn_batch(length, Transform()).tolist()
    for parent, child in itertools.pairwise(links[::-1] if children_first else links):
        world.add(child, Parent(parent, (1, 0, 0)))
    return Trial(world.step, lambda: len(world))


def report() -> None:
    print_row("Game", "Tick, ms", "Snapshot, ms", "Restore ÷ snapshot", "Checkpoint and back ÷ tick", header=True)
    for name in GAMES:
        ms = measure("state:going_back", name)["work"]
        ratios = ms["restore"] / ms["snapshot"], (ms["checkpoint"] + ms["rollback"]) / ms["tick"]
        print_row(name, *(f"{figure:.2f}" for figure in (ms["tick"], ms["snapshot"], *ratios)))
    for name in ("krk", "rally"):
        print(f"\nRolling back eight ticks of {name} takes {measure('state:rolling_back', name)['ms']:.1f} ms.")
    print(f"\nForty apps, opened, drawn and closed, add {measure('state:apps', 40)['work']:.0f} MB.\n")
    lengths = (1_000, 8_000, 64_000)
    print_row("A chain of parents", *(f"{length:,}" for length in lengths), header=True)
    for label, children_first in (("parents first, ms", False), ("children first, ms", True)):
        print_row(label, *(f"{measure('state:chain', length, children_first)['ms']:.3g}" for length in lengths))
