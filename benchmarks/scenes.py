"""The comparisons: what is run, and beside whom."""

import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.running import measure, print_row, rounded, span
from benchmarks.trial import Skipped


class Peer(NamedTuple):
    label: str
    trial: str


@dataclass
class Scene:
    label: str
    trial: str
    arguments: tuple[Any, ...]
    peers: list[Peer]
    tolerance: float = 1e-6  # the share by which the contenders' work may differ


class Result(NamedTuple):
    scene: str
    peer: Peer
    ratio: float


_OURS, _BARE, _PANDA, _INSTANCED = (
    f"cubes.with_{name}:cubes" for name in ("centari", "moderngl", "panda3d", "panda3d_instancing")
)


def _bodies(label: str, *arguments: Any) -> Scene:
    return Scene(label, "bodies:centari", arguments, [Peer("plain esper", "bodies:plain_esper")])


SCENES = {
    "swarm": Scene(
        "Swarm: 10,000 cubes in view",
        _OURS,
        ("swarm",),
        [
            Peer("bare moderngl", _BARE),
            Peer("raylib", "cubes.with_raylib:cubes"),
            Peer("Panda3D", _PANDA),
            Peer("Panda3D, instanced", _INSTANCED),
            Peer("Ursina", "cubes.with_ursina:cubes"),
        ],
        0.02,
    ),
    "field": Scene(
        "Field: 100,000 cubes, a tenth in view",
        _OURS,
        ("field",),
        [
            Peer("bare moderngl", _BARE),
            Peer("Panda3D", _PANDA),
            Peer("Panda3D, instanced", _INSTANCED),
        ],
        0.02,
    ),
    "foxes": Scene(
        "Foxes: 1,000 animated",
        "foxes:centari",
        (1000,),
        [Peer("Panda3D's Actors", "foxes:panda3d"), Peer("the same, frozen", "foxes:frozen")],
        0.25,
    ),
    "system": Scene(
        "A @system over 100,000",
        "rising.with_centari:compiled",
        (100_000,),
        [
            Peer("plain Python objects", "rising.with_python:objects"),
            Peer("PyBevy's View", "rising.with_pybevy:view"),
            Peer("C", "rising.with_c:arrays"),
            Peer("the same, uncompiled", "rising.with_centari:uncompiled"),
        ],
        1e-3,  # PyBevy's numbers are float32
    ),
    "query": Scene(
        "The same as a world.query loop",
        "rising.with_centari:query",
        (100_000,),
        [
            Peer("plain Python objects", "rising.with_python:objects"),
        ],
    ),
    "tick": _bodies("Tick: 100,000 bodies", 100_000, 0),
    "churn": _bodies("Churn: 1,000 of 50,000, in batches", 50_000, 1000),
    "single-churn": _bodies("Churn: the same, one by one", 50_000, 1000, False),
    "spawn": Scene(
        "Spawn: 100,000", "bodies:centari_spawning", (100_000,), [Peer("plain esper", "bodies:esper_spawning")]
    ),
    "flock": Scene("Flock: 10,000 boids", "flock:centari", (10_000,), [Peer("scipy k-d tree", "flock:kd_tree")]),
    "shots": Scene(
        "Shots: 10,000 at 1,000 spheres", "shots:centari", (10_000, 1000), [Peer("Bullet", "shots:bullet")], 0.01
    ),
    "boxes": Scene(
        "Boxes: 1,000 falling",
        "boxes:centari",
        (1000,),
        [Peer("Bullet", "boxes:bullet"), Peer("the same, asleep", "boxes:sleeping")],
        0.05,
    ),
    "paths": Scene(
        "Paths: 89 searches of den520d",
        "dungeon:centari",
        (),
        [Peer("python-tcod A*", "dungeon:tcod_astar"), Peer("scipy Dijkstra", "dungeon:scipy_dijkstra")],
        0.02,
    ),
}


def compare(names: list[str], rounds: int, newer_python: str) -> list[Result]:
    """Run the contenders in turn, `rounds` times over, and print the medians."""
    results = []
    print_row("Scene", "Centari, ms", "Peer", "Peer, ms", "Peer ÷ Centari", "Spread", header=True)
    for scene in (SCENES[name] for name in names):
        times: dict[str, list[float]] = {trial: [] for trial in (scene.trial, *(peer.trial for peer in scene.peers))}
        skipped: dict[str, Skipped] = {}
        expected = None
        for trial in list(times) * rounds:
            try:
                python = newer_python if "ursina" in trial or "pybevy" in trial else sys.executable
                run = measure(trial, *scene.arguments, python=python)
            except Skipped as reason:
                skipped[trial] = reason
                continue
            expected = run["work"] if trial == scene.trial else expected
            if expected is not None and not np.allclose(run["work"], expected, scene.tolerance):
                raise RuntimeError(f"{trial} did other work than ours: {run['work']}, not {expected}")
            times[trial].append(run["ms"])
        for peer in scene.peers:
            if why := skipped.get(scene.trial) or skipped.get(peer.trial):
                print_row(scene.label, "", peer.label, f"skipped: {why}", "", "")
                continue
            ours, theirs = statistics.median(times[scene.trial]), statistics.median(times[peer.trial])
            ratio, spread = f"**{rounded(theirs / ours)}**", span(np.divide(times[peer.trial], times[scene.trial]))
            print_row(scene.label, f"{ours:.3g}", peer.label, f"{theirs:.4g}", ratio, spread)
            results.append(Result(scene.label, peer, theirs / ours))
    return results


def plot(results: list[Result], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 1.2 + 0.32 * len(results)), dpi=110, layout="constrained")
    axes, ratios = figure.subplots(), np.array([result.ratio for result in results])
    labels = [f"{result.scene}  ·  {result.peer.label}" for result in results]
    axes.barh(labels, ratios - 1, left=1, color=np.where(ratios >= 1, "#2a7fd4", "#d4802a"))
    for y, result in enumerate(results):
        axes.annotate(f"  {rounded(result.ratio)}×", (max(result.ratio, 1), y), va="center")
    limits = min(ratios.min(), 1) / 1.5, 6 * ratios.max()
    axes.set(xscale="log", xlim=limits, xlabel="the peer's time ÷ Centari's (further right is better)")
    axes.margins(y=0.01)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
