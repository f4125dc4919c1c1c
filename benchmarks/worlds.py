"""A frame of each of the renderer's features for worlds, at a usual size and at ten times that."""

import time
from collections.abc import Callable

import numpy as np

from benchmarks.running import print_row
from engine import App, Camera, Model, Transform, World, math3d
from engine.content import LiveMesh, Material, grid_faces, register_image, register_material, register_mesh
from engine.kits import nature
from engine.scene import Environment, Light, LightProbe, MaterialOverride, Outline, Scattering, Sprite, Text3D

Change = Callable[[], object] | None  # what is done before each frame


def _places(count: int) -> list[Transform]:
    return [Transform((x, 0.3, z), scale=0.4) for x, z in np.random.default_rng(0).uniform(-10, 10, (count, 2))]


def _each(make: Callable[[int], tuple[object, ...]]) -> Callable[[World, int], Change]:
    def fill(world: World, count: int) -> Change:
        for n, pose in enumerate(_places(count)):
            world.spawn(pose, *make(n))
        return None

    return fill


def _grass(world: World, count: int) -> Change:
    world.spawn(
        Transform(), Scattering(register_mesh("tuft", nature.grass()), count / 400, area=20, far=99, shadow=False)
    )
    return None


def _live_mesh(world: World, count: int) -> Change:
    side = round(count**0.5)
    z, x = np.meshgrid(*[np.linspace(-9, 9, side)] * 2, indexing="ij")
    mesh = LiveMesh(np.dstack([x, 0 * x + 1, z]), grid_faces(side, side))
    world.spawn(Transform(), Model(register_mesh("live", mesh)))
    return lambda: np.add(mesh.positions, 1e-3, out=mesh.positions)


def _live_picture(world: World, count: int) -> Change:
    pixels = np.zeros((round(count**0.5), round(count**0.5), 3), np.uint8)
    world.spawn(Transform((0, 3, 0)), Sprite(register_image("live", pixels), 6))
    return lambda: np.add(pixels, 1, out=pixels)


def _worn(name: str, material: Material) -> MaterialOverride:
    return MaterialOverride(register_material(name, material))


SCENES: dict[str, tuple[int, Callable[[World, int], Change]]] = {
    "cubes": (200, _each(lambda n: (Model(),))),
    "materials": (200, _each(lambda n: (Model(), _worn(f"own {n}", Material(specular=n / 1e4))))),
    "labels": (200, _each(lambda n: (Text3D(f"unit {n}"),))),
    "tufts of grass": (10_000, _grass),
    "decals": (50, _each(lambda n: (Model(), _worn("blot", Material(diffuse_map="blob", projected=True))))),
    "ponds": (5, _each(lambda n: (Model("plane"), _worn("pond", nature.water())))),
    "outlines": (20, _each(lambda n: (Model(), Outline()))),
    "lamps with shadows": (2, _each(lambda n: (Model(), Light(shadow=True)))),
    "probes": (2, _each(lambda n: (LightProbe((5, 5, 5)),))),
    "vertices that all move": (10_000, _live_mesh),
    "pixels that all change": (100_000, _live_picture),
}


def _frame(fill: Callable[[World, int], Change], count: int) -> float:
    app = App(size=(960, 540), headless=True, quality="low")
    app.world.set_resource(Environment())
    app.world.spawn(Transform((0, 12, 18), math3d.euler(pitch=-0.6)), Camera())
    app.world.spawn(Transform(scale=22), Model("plane"))
    change, times = fill(app.world, count), []
    for _ in range(9):
        started = time.perf_counter()
        if change:
            change()
        app.render()
        app.display.gpu.ctx.finish()
        times.append(time.perf_counter() - started)
    app.close()
    return 1000 * float(np.median(times))


def report() -> None:
    print_row("Things", "Count", "ms", "Ten times as many, ms", "Ratio", header=True)
    for name, (count, fill) in SCENES.items():
        usual, more = _frame(fill, count), _frame(fill, 10 * count)
        print_row(name, f"{count:,}", f"{usual:.3g}", f"{more:.3g}", f"{more / usual:.1f}")
