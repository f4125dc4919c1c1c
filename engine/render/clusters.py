"""Lights by the hundred. The view is cut into 16 by 16 by 16 clusters, and a pixel meets only its own cluster's lights.

The texture holds a texel for how depth is sliced, one for where each cluster's list starts and ends, three for each
light, and then the lists.
"""

import math

import numpy as np

from engine.kernel import Array, kernel
from engine.render.gpu import NumberTexture
from engine.render.uniforms import for_shaders
from engine.render.view import View

_SIDE = 16
_FIRST_LIGHT = 1 + _SIDE**3


@kernel
def _lists(spans: Array) -> tuple[Array, Array]:
    """Where each cluster's list starts, and the lists. `spans` has each light's first and last x, y and slice."""
    starts, found = np.zeros(_SIDE**3 + 2, np.int64), np.zeros(0, np.int64)
    for filling in (False, True):
        for n in range(len(spans)):
            for z in range(spans[n, 2], spans[n, 5] + 1):
                for y in range(spans[n, 1], spans[n, 4] + 1):
                    for cluster in range(
                        (z * _SIDE + y) * _SIDE + spans[n, 0], (z * _SIDE + y) * _SIDE + spans[n, 3] + 1
                    ):
                        if filling:
                            found[starts[cluster + 1]] = n
                        starts[cluster + 2 - filling] += 1
        if not filling:
            starts = np.cumsum(starts)
            found = np.empty(starts[-1], np.int64)
    return starts[:-1], found


def clustered(view: View, lights: Array) -> Array:
    """The numbers for the texture. The lights' places are relative to the eye."""
    camera, radii = view.camera, lights[:, 3:4]
    flat, depths = lights[:, :3] @ np.array([view.right, view.up]).T, lights[:, :3] @ view.forward
    ends = np.maximum(depths[:, None] + radii * (-1, 1), 1e-3)
    gain = _SIDE / math.log2(max(ends.max(), 2.0))  # from a metre to the furthest light
    half = np.array([view.pixels[2] / view.pixels[3], 1.0]) * (
        camera.height / 2 or math.tan(math.radians(camera.fov) / 2)
    )
    widths = half * (np.ones_like(ends) if camera.height else ends)[:, :, None]
    low, high = ((flat - radii)[:, None] / widths).min(axis=1), ((flat + radii)[:, None] / widths).max(axis=1)
    slices = np.log2(ends) * gain
    spans = np.hstack([(low + 1) * _SIDE / 2, slices[:, :1], (high + 1) * _SIDE / 2, slices[:, 1:]])
    starts, lists = _lists(spans.clip(0, _SIDE - 1).astype(np.int64))
    first = 4 * (_FIRST_LIGHT + 3 * len(lights))
    numbers = NumberTexture.room(first + len(lists))
    texels = numbers.reshape(-1, 4)
    texels[0, 0], texels[1:_FIRST_LIGHT, 0], texels[1:_FIRST_LIGHT, 1] = gain, first + starts[:-1], first + starts[1:]
    numbers[4 * _FIRST_LIGHT : first], numbers[first:][: len(lists)] = (
        for_shaders(lights).ravel(),
        _FIRST_LIGHT + 3 * lists,
    )
    return numbers
