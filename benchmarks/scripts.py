"""What ten thousand scripts cost, by what they wait for, beside the same as ordinary Python coroutines."""

import time
import types
from collections.abc import Callable, Generator
from dataclasses import dataclass

from benchmarks.running import print_row
from benchmarks.workloads.report import in_turn
from engine import World, script
from engine.scripts import next_event, until, wait

COUNT = 10_000


@dataclass
class Knock:
    door: int


@script
async def for_time(world: World, number: int) -> None:
    await wait(1e6)


@script
async def for_an_event(world: World, number: int) -> None:
    await next_event(Knock, door=number)


@script
async def for_a_condition(world: World, number: int) -> None:
    await until(lambda: world.tick < 0)


@script
async def for_the_next_tick(world: World, number: int) -> None:
    for _ in range(1_000_000):
        await wait()


def _plain_tick() -> Callable[[], None]:
    """The usual way without an engine: each coroutine is resumed in each tick."""

    @types.coroutine
    def tick() -> Generator[None, None, None]:
        yield

    async def waiting() -> None:
        for _ in range(1_000_000):
            await tick()

    coroutines = [waiting() for _ in range(COUNT)]

    def step() -> None:
        for one in coroutines:
            one.send(None)

    return step


def report() -> None:
    columns = "A tick, ms", "÷ resuming plain coroutines", "Starting one, µs"
    print_row(f"{COUNT:,} scripts that wait", *columns, header=True)
    for one in (for_time, for_an_event, for_a_condition, for_the_next_tick):
        world, started = World(), time.perf_counter()
        for number in range(COUNT):
            world.start(one, number)
        starting = (time.perf_counter() - started) / COUNT
        tick, plain = in_turn(world.step, _plain_tick(), rounds=3)
        figures = 1e3 * tick, tick / plain, 1e6 * starting
        print_row(one.function.__name__.replace("_", " "), *(f"{figure:.3g}" for figure in figures))
