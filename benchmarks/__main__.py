"""Runs Centari and its peers in turn, checks that they did the same work, and prints and plots the ratios."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks import agents, calls, editor, features, frames, growth, play, release, scripts, starts, state, worlds
from benchmarks.running import a_display
from benchmarks.scenes import SCENES, compare, plot
from benchmarks.workloads import report as workloads

REPORTS: dict[str, Callable[[], None]] = {
    "agents": lambda: agents.report(flags.peer_python),
    "calls": calls.report,
    "editor": editor.report,
    "features": features.report,
    "frames": frames.report,
    "release": release.report,
    "release-frames": release.frames,
    "growth": growth.report,
    "crowds": play.crowds,
    "games": play.report,
    "scripts": scripts.report,
    "starts": lambda: starts.report(flags.peer_python),
    "state": state.report,
    "workloads": workloads.report,
    "worlds": worlds.report,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
names = [*SCENES, *REPORTS]
parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(names)}; by default all")
parser.add_argument("--rounds", type=int, default=3, help="how often each contender is run (default 3)")
parser.add_argument("--plot", type=Path, default=Path("benchmarks.png"), metavar="FILE.png")
parser.add_argument(
    "--peer-python", default=sys.executable, metavar="PATH", help="a Python 3.12 with Ursina, PyBevy and EnvPool"
)
flags: argparse.Namespace = parser.parse_args()
if unknown := set(flags.names) - set(names):
    parser.error(f"there is no {min(unknown)!r}; choose from {', '.join(names)}")

with a_display():
    chosen = flags.names or names
    scenes = [name for name in chosen if name in SCENES]
    if results := scenes and compare(scenes, max(flags.rounds, 1), flags.peer_python):
        try:
            plot(results, flags.plot)
            print(f"\nThe plot is in {flags.plot}")
        except ModuleNotFoundError:
            print("\nThe plot is skipped: matplotlib is not installed")
    for name in chosen:
        if name in REPORTS:
            print()
            REPORTS[name]()
