"""The same work by this version and by the last release, in turn. The release compiles its kernels first."""

import shutil
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.play import GAMES
from benchmarks.running import ROOT, measure, print_row, release_folder, span

Figure = Callable[[dict[str, Any]], float]  # milliseconds, from what `measure` gives


def _compare(figures: dict[str, Figure], name: str, *arguments: Any, rounds: int = 3) -> None:
    runs = [[measure(name, *arguments, source=source) for source in (ROOT, release_folder())] for _ in range(rounds)]
    for label, figure in figures.items():
        ms = np.array([list(map(figure, pair)) for pair in runs])
        (ours, theirs), ratios = np.median(ms, axis=0), ms[:, 0] / ms[:, 1]
        print_row(label, f"{ours:.3g}", f"{theirs:.3g}", f"**{ours / theirs:.2f}**", span(ratios.round(2)))


def report() -> None:
    shutil.copy(ROOT / "benchmarks/walkers.py", release_folder() / "benchmarks")  # which the release lacks
    print_row("Work", "ms", "In 0.2, ms", "Ratio", "Spread", header=True)
    for game in GAMES:
        figures: dict[str, Figure] = {
            f"{game}: a tick": lambda run: run["work"]["tick"],
            f"{game}: a checkpoint and back": lambda run: run["work"]["checkpoint"] + run["work"]["rollback"],
        }
        _compare(figures, "state:going_back", game)
        preparation: Figure = lambda run: 1000 * run["work"][0][1]  # noqa: E731
        _compare({f"{game}: preparing a frame": preparation}, "play:playing", game, "low", False, 300)
    for game in ("krk", "rally"):
        _compare({f"{game}: rolling back eight ticks": lambda run: run["ms"]}, "state:rolling_back", game)
    _compare({"squad, 10,000 a side: a tick": lambda run: run["ms"] / 2}, "play:fleet", 10_000)
    _compare({"a million moving: tick and preparation": lambda run: run["ms"]}, "growth:drawn", 1_000_000, False)
    _compare({"10,000 swept shots": lambda run: run["ms"]}, "shots:centari", 10_000, 1000)
    _compare({"1,000 falling boxes: a tick": lambda run: run["ms"]}, "boxes:centari", 1000)
    _compare({"2,000 agents: a tick": lambda run: run["ms"]}, "walkers:centari", 2000)


def frames() -> None:
    """Whole frames on `low`, in a window."""
    print_row("Work", "ms", "In 0.2, ms", "Ratio", "Spread", header=True)
    for game in GAMES:
        whole: Figure = lambda run: 1000 * run["work"][0][3]  # noqa: E731
        _compare({f"{game}: a frame on low": whole}, "play:playing", game, "low", True, 90)
