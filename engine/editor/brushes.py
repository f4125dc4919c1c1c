"""What one dab of a brush does to a height map, a paint or a mask."""

from dataclasses import dataclass

import numpy as np

from engine.kernel import Array

SCULPTING = ("Raise", "Smooth", "Flatten")
PAINTING = ("Paint", "Strew")
_RISE = 6.0  # metres a second, under the middle of a brush at full strength
_FLOW = 12.0  # how quickly the others reach their end, by the second


@dataclass
class GroundBrush:
    kind: str = "Raise"
    radius: float = 6.0  # metres
    strength: float = 0.5
    layer: int = 1  # that "Paint" lays

    def weights(self, shape: tuple[int, ...], size: Array, at: Array, *, are_corners: bool) -> Array:
        """For each pixel of a picture that covers this size, from 1 under `at` to 0 at the brush's rim.

        A height map's pixels are the corners of cells. Those of other pictures are their middles.
        """
        z, x = (np.linspace(0, 1, n) if are_corners else (np.arange(n) + 0.5) / n for n in shape[:2])
        away = np.hypot((x - 0.5) * size[0] - at[0], ((z - 0.5) * size[1] - at[2])[:, None])
        near = (
            np.clip(2 - 2 * away / self.radius, 0, 1) if self.kind != "Raise" else np.clip(1 - away / self.radius, 0, 1)
        )
        return near * near * (3 - 2 * near)

    def sculpted(self, heights: Array, weights: Array, seconds: float, *, level: float, is_reversed: bool) -> Array:
        """In metres. "Flatten" goes toward the `level`."""
        if self.kind == "Raise":
            return heights + weights * self.strength * seconds * (-_RISE if is_reversed else _RISE)
        if self.kind == "Flatten":
            return self._toward(heights, level, weights, seconds)
        around = np.pad(heights, 1, mode="edge")
        mean = (around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:] + heights) / 5
        return self._toward(heights, mean, weights, 4 * seconds)

    def painted(self, pixels: Array, weights: Array, seconds: float, *, is_reversed: bool) -> Array:
        """A paint's red, green and blue are its second, third and fourth layers. A mask is grey."""
        if is_reversed:
            wanted = np.zeros(3)
        elif self.kind == "Strew":
            wanted = np.full(3, 255.0)
        else:
            wanted = 255.0 * (np.arange(3) == self.layer - 1)
        return np.round(self._toward(pixels, wanted, weights[..., None], seconds)).astype(np.uint8)

    def _toward(self, values: Array, wanted: Array | float, weights: Array, seconds: float) -> Array:
        return values + (wanted - values) * weights * min(self.strength * seconds * _FLOW, 1.0)
