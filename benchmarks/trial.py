"""Times one contender in a process of its own: `python -m benchmarks.trial MODULE:FUNCTION [ARGUMENT...]`.

It imports nothing of the engine's, so a peer can run under another Python.
"""

import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

WARM_UP = 3  # steps that are not timed
MISSING = 3  # the exit status when a contender is skipped


class Skipped(Exception):
    """A contender cannot run here."""


class Trial(NamedTuple):
    step: Callable[[], object]
    work: Callable[[], Any]  # numbers that show what was done, to be compared between contenders
    steps: int = 30


def main(name: str, *arguments: str) -> None:
    module, function = name.split(":")
    try:
        trial = getattr(importlib.import_module(f"benchmarks.{module}"), function)(*map(json.loads, arguments))
    except (ModuleNotFoundError, Skipped) as error:
        print(error)
        sys.exit(MISSING)
    seconds = []
    for _ in range(WARM_UP + trial.steps):
        started = time.perf_counter()
        trial.step()
        seconds.append(time.perf_counter() - started)
    print("\n" + json.dumps({"ms": 1000 * statistics.median(seconds[WARM_UP:]), "work": trial.work()}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
