"""How time and memory grow with the number of entities, also where the spatial grid is at its worst."""

import functools
import sys
from pathlib import Path

import numpy as np

from benchmarks.running import measure, print_row
from benchmarks.trial import Trial
from engine import App, Body, Camera, Model, Transform, World, collision, math3d
from engine.collision import Collider, CollisionMesh, raycast, sweep

COUNTS = (1_000, 10_000, 100_000, 1_000_000)
LAYOUTS = ("even", "all in one cluster", "all far apart", "one huge collider")


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 if sys.platform == "linux" else 0


def drawn(count: int, painted: bool = True) -> Trial:
    """Moving cubes all round the camera. Its work is the memory that each added, in bytes."""
    app, rng = App(headless=True, quality="low", max_entities=count + 2), np.random.default_rng(0)
    app.world.spawn(Transform(), Camera())
    app.world.spawn(Transform((0, 0, -99)), Body(), Model())

    def step() -> None:
        app.frame(1 / 60)
        app.display.gpu.ctx.finish()

    step()
    if not painted:
        vars(app.display.gpu)["draw"] = lambda *_, **__: None
    before = resident_bytes()
    places = math3d.random_directions(rng, count) * rng.uniform(120, 200, (count, 1))
    app.world.spawn_batch(count, Transform(places), Body((1, 0, 0)), Model())
    del places
    return Trial(step, lambda: (resident_bytes() - before) / count, 7)


def swept(count: int, layout: str) -> Trial:
    """As many shots as spheres. The cluster is a hundred times as dense, with a few strays far outside it."""
    world, rng = World(max_entities=count), np.random.default_rng(0)
    side = 10 * count ** (1 / 3) * {"all in one cluster": 100 ** (-1 / 3), "all far apart": 1e5}.get(layout, 1)
    centres, radii = rng.uniform(0, side, (count, 3)), np.full(count, 0.5)
    if layout == "all in one cluster":
        centres[:8] *= 1e6
    elif layout == "one huge collider":
        radii[0] = side / 2
    world.spawn_batch(count, Transform(centres), Collider(radii))  # type: ignore[arg-type]
    moves = math3d.random_directions(rng, count) * 2
    starts = centres + rng.normal(size=(count, 3))
    return Trial(lambda: sweep(world, starts, moves), lambda: len(sweep(world, starts, moves).sweep), 5)


def one_ray(count: int, kept: bool) -> Trial:
    """Right across a field of still spheres, by `raycast` or by a `Colliders` that was made earlier."""
    world, side = World(max_entities=count), 10 * count ** (1 / 3)
    world.spawn_batch(count, Transform(np.random.default_rng(0).uniform(0, side, (count, 3))), Collider())
    cast = collision.Colliders(world).raycast if kept else functools.partial(raycast, world)
    return Trial(lambda: cast((0, 0, 0), (1, 0.9, 0.8)), lambda: 0)


def meshed(rings: int) -> Trial:
    """A thousand shots at a ball of `4 * rings²` triangles."""
    from engine.content import register_mesh
    from engine.content.shapes import sphere

    world, starts = World(), math3d.random_directions(np.random.default_rng(0), 1000) * 2
    world.spawn(Transform(), Collider(0.5), CollisionMesh(register_mesh("ball", sphere(rings))))
    return Trial(lambda: sweep(world, starts, -starts), lambda: len(sweep(world, starts, -starts).sweep))


def report() -> None:
    print_row("Entities", *(f"{count:,}" for count in COUNTS), header=True)
    runs = [measure("growth:drawn", count) for count in COUNTS]
    print_row("tick and frame, a tenth in view, ms", *(f"{run['ms']:.3g}" for run in runs))
    runs = [measure("growth:drawn", count, False) for count in COUNTS]
    print_row("the same with no draw calls made, ms", *(f"{run['ms']:.3g}" for run in runs))
    print_row("memory for each, with none made, bytes", *(f"{run['work']:.0f}" for run in runs))
    for layout in LAYOUTS:
        print_row(f"as many sweeps, {layout}, ms", *(f"{measure('growth:swept', n, layout)['ms']:.4g}" for n in COUNTS))
    for label, kept in (("one `raycast`", False), ("one ray of a `Colliders`", True)):
        print_row(f"{label}, ms", *(f"{measure('growth:one_ray', n, kept)['ms']:.3g}" for n in COUNTS))
    print()
    sizes = (5, 16, 50, 160)
    print_row("Triangles in a collision mesh", *(f"{4 * rings**2:,}" for rings in sizes), header=True)
    print_row("1,000 shots, ms", *(f"{measure('growth:meshed', rings)['ms']:.3g}" for rings in sizes))
