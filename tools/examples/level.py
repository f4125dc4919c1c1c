"""The platformer's level, with the custom properties that a maker would type in Blender."""

from pathlib import Path
from typing import Any

import numpy as np

from engine import math3d
from tools.glb import Writer
from tools.modelling import Shape, box, hull, lathe, rock

GRASS, EARTH, STONE, WOOD, GOLD = "#7cc45a", "#a9774e", "#b9bfcc", "#c98d4b", "#ffcf3d"
SOLID = {"CollisionMesh": True, "RigidBody.kind": "static"}
COINS = [
    (0, 0, -3), (4, 0, -6.5), (0, 1.2, -11), (0, 1.2, -15.5), (0, 1.2, -24), (-5, 1.2, -27), (-5, 1.2, -33),
    (0, 1.2, -35.5), (8.4, 2.2, -36), (12, 3, -36), (15.5, 3, -33.5),
]  # fmt: skip


def _island(rng: np.random.Generator, width: float, depth: float) -> Shape:
    """Its top is at y = 0."""
    rim = box((width - 0.4, 1.2, depth - 0.4), EARTH, bevel=0.3).moved(y=-1).mesh.triangles.reshape(-1, 3)
    keel = rng.uniform(-0.3, 0.3, (7, 3)) * (width, 3, depth) - (0, 1.5 + min(width, depth) * 0.4, 0)
    return box((width, 0.5, depth), GRASS, bevel=0.12).moved(y=-0.25) + hull([*rim, *keel], EARTH).mottled(rng)


def _tree(rng: np.random.Generator) -> Shape:
    crown = lathe([(1.2, 2), (0.5, 3.1), (0.9, 3.1), (0, 4.6)], 6, "#3f9a55").mottled(rng)
    return lathe([(0.25, 0), (0.18, 2)], 6, "#7a5236") + crown


def _crate() -> Shape:
    posts = box((0.14, 0.8, 0.14), "#8f5d2e").moved(0.33, 0, 0.33).ringed(4)
    rails = box((0.8, 0.14, 0.14), "#8f5d2e").moved(0, 0.33, 0.33).ringed(4)
    return box(0.74, WOOD) + posts + rails + rails.moved(y=-0.66)


def save(path: Path) -> None:
    rng, writer = np.random.default_rng(0), Writer()

    def mesh(shape: Shape) -> int:
        return writer.mesh(shape.mesh.parts)

    def node(name: str, model: int | None, place: Any, extras: dict[str, Any], yaw: float = 0.0) -> None:
        spec = {"name": name, "translation": list(map(float, place)), "rotation": math3d.euler(yaw).tolist()}
        writer.add("nodes", spec | {"extras": extras} | ({} if model is None else {"mesh": model}))

    node("Start", None, (0, 0, 2), {})
    node("Meadow", mesh(_island(rng, 14, 16)), (0, 0, -3), SOLID)
    node("Yard", mesh(_island(rng, 16, 16)), (-1.5, 1.2, -30), SOLID)
    node("Stepping stone", mesh(_island(rng, 2.6, 2.6)), (8.4, 2.2, -36), SOLID)
    node("Summit", mesh(_island(rng, 7, 8)), (14, 3, -35), SOLID)
    stairs = sum((box((3, 0.3, 3.4 - 0.6 * n), STONE).moved(0, 0.15 + 0.3 * n, -0.3 * n) for n in range(4)), Shape())
    node("Stairs", mesh(stairs), (0, 0, -10.3), SOLID)
    node("Wall", mesh(box((5, 1.6, 0.7), STONE, bevel=0.08).moved(y=0.8)), (-0.5, 1.2, -30), SOLID)
    ferry = box((3, 0.35, 3), "#f2efe6", bevel=0.06).moved(y=-0.175) + box((2.4, 0.2, 2.4), "#5ff0ff", 1).moved(y=-0.42)
    moving = {"CollisionMesh.convex": True, "RigidBody.kind": "kinematic", "Ferry": "travel = [0, 0, -6.6]"}
    node("Ferry", mesh(ferry), (0, 1.2, -13.7), moving)
    tree, crate, coin = (
        mesh(_tree(rng)),
        mesh(_crate()),
        mesh(lathe([(0.25, -0.05), (0.32, 0), (0.25, 0.05)], 10, GOLD, 0.35).turned(pitch=90)),
    )
    for place in [
        (-5, 0, -8),
        (-5.5, 0, 1),
        (5.5, 0, 2.5),
        (-8, 1.2, -23.5),
        (5, 1.2, -24),
        (-8, 1.2, -36.5),
        (16.5, 3, -38),
    ]:
        node("Tree", tree, place, SOLID, rng.uniform(0, 6))
    for row in range(3):
        for n in range(3 - row):
            box_body = {"Collider": "radius = 0, box = [0.4, 0.4, 0.4]", "RigidBody.mass": 3}
            node("Crate", crate, (1.4 + 0.85 * n + 0.42 * row, 0.4 + 0.8 * row, -5), box_body)
    for x, y, z in COINS:
        prize = {"Coin": True, "Trigger": True, "Collider.radius": 0.55, "Body.spin": [0, 3, 0]}
        node("Coin", coin, (x, y + 0.9, z), prize, rng.uniform(0, 3))
    node("Guard", None, (-2, 1.2, -34), {})
    flag = lathe([(0.05, 0), (0.05, 3)], 6, "white") + hull(
        [(0, 3, 0), (0, 2.2, 0), (1.3, 2.6, 0), (0, 2.6, 0.06)], "#ff5a4f"
    )
    node("Flag", mesh(flag), (15.5, 3, -36), {"Flag": True, "Trigger": True, "Collider.radius": 1.2})
    cloud = mesh(sum((rock(rng, (7, 2.5, 5), "white").moved(x) for x in (-3, 0, 3.5)), Shape()))
    for place in rng.uniform((-50, -20, -80), (60, -9, 20), (22, 3)):
        node("Cloud", cloud, place, {"Model": "shadow = false, glow = 0.35"}, rng.uniform(0, 3))
    writer.save(path)
