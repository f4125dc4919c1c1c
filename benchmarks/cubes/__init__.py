"""Lit cubes that drift, in a window with no vsync. Each step moves them all and finishes a frame."""

from typing import Any

import numpy as np

SIZE, FOV, FAR, DT = (1280, 720), 60.0, 1000.0, 1 / 60
STEPS = 20


def layout(scene: str) -> tuple[Any, Any]:
    """Positions and velocities round a camera at the origin that looks along -Z."""
    rng = np.random.default_rng(0)
    if scene == "swarm":
        positions = rng.uniform((-0.95, -0.53, -1), (0.95, 0.53, -1), (10_000, 3))
    else:
        positions = rng.normal(size=(100_000, 3))
        positions /= np.linalg.norm(positions, axis=1, keepdims=True)
    return positions * rng.uniform(120, 200, (len(positions), 1)), rng.uniform(-1, 1, positions.shape)


def coverage(pixels: Any, channels: int) -> float:
    """The share of the picture that is not its dark background."""
    return float((np.frombuffer(pixels, np.uint8).reshape(-1, channels)[:, 1] > 45).mean())
