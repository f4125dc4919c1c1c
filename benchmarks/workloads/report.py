"""Times each workload in a process of its own, since a heap that others have used slows plain Python down."""

import gc
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from benchmarks.running import ROOT, print_row
from benchmarks.workloads import action, adventure, strategy  # noqa: F401 - each enters its workloads
from benchmarks.workloads.plain import PlainWorld
from benchmarks.workloads.table import WORKLOADS
from engine import World, system
from engine.ecs import FunctionSystem

SIZES = (200, 20_000)


def in_turn(*calls: Callable[[], object], rounds: int = 5, seconds: float = 0.03) -> list[float]:
    """The least seconds of one call of each, by the clock on the wall."""
    best, counts = [math.inf] * len(calls), [1] * len(calls)
    for _ in range(rounds + 1):
        for n, call in enumerate(calls):
            started = time.perf_counter()
            for _ in range(counts[n]):
                call()
            best[n] = min(best[n], (time.perf_counter() - started) / counts[n])
            counts[n] = max(1, min(int(seconds / best[n]), 2000))
    return best


def world_for(name: str, count: int, *, compiled: bool = True) -> World:
    world = World(seed=1)
    world.warn_of_unserved = False
    world.set_systems([system(compiled=compiled)(function) for function in WORKLOADS[name].functions])
    WORKLOADS[name].fill(world, count, random.Random(1))
    return world


def measure(name: str) -> dict[str, float]:
    found, workload = dict[str, float](), WORKLOADS[name]
    for count in SIZES:
        world, uncompiled = world_for(name, count), world_for(name, count, compiled=False)
        workload.fill(plain := PlainWorld(workload.functions), count, random.Random(1))
        started = time.perf_counter()
        world.step()
        found.setdefault("first", (time.perf_counter() - started) / len(workload.functions))
        for step in (world.step, uncompiled.step, plain.step) * workload.settling:
            step()
        gc.collect()
        gc.freeze()
        ours, in_python, theirs = in_turn(world.step, uncompiled.step, plain.step)
        found |= {f"speed {count}": theirs / ours, "ms": ours * 1000, "uncompiled": in_python / theirs}
    shares = [one.usage.share for one in world.systems if isinstance(one, FunctionSystem)]
    return found | {"share": max(shares)}


def report(names: list[str] | None = None) -> None:
    """The cache is empty, so that a first tick includes compiling."""
    speeds = [f"Times as fast, at {count:,}" for count in SIZES]
    print_row("Workload", "Tick, ms", *speeds, "In Python", "Uncompiled ÷ plain", "First tick, s", header=True)
    results = []
    with tempfile.TemporaryDirectory() as cache:
        for name in names or WORKLOADS:
            words = [sys.executable, "-m", __spec__.name, "--one", name]
            environment = os.environ | {"CENTARI_CACHE": cache}
            results.append(found := json.loads(subprocess.check_output(words, cwd=ROOT, env=environment)))
            ratios = [f"{found[f'speed {count}']:.3g}" for count in SIZES]
            rest = f"{found['share']:.0%}", f"{found['uncompiled']:.2f}", f"{found['first']:.2f}"
            print_row(name, f"{found['ms']:.3g}", *ratios, *rest)
    for label, summary in (("geometric mean", statistics.geometric_mean), ("least", min), ("greatest", max)):
        keys = [*(f"speed {count}" for count in SIZES), "", "uncompiled", "first"]
        print_row(f"**{label}**", "", *(f"{summary([one[key] for one in results]):.3g}" if key else "" for key in keys))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(measure(sys.argv[2])))
    else:
        report(sys.argv[1:])
