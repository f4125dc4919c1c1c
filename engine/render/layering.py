"""Draws all that is see-through from far to near: models, sprites, trails and particles together.

Models and sprites are sorted one by one. Trails and particles are placed by the GPU, so they are drawn in slabs of
depth, which are cut at the few see-through things that look largest.
"""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.sorting import sorted_order
from engine.render.view import View

Slab = tuple[float, float]  # the depths beyond the first, and up to the second
EVERYWHERE = (-1e30, 1e30)
_NOTICEABLE = 0.06  # the least radius at which a thing cuts a slab, as a share of half the view's height


class DepthLayer(NamedTuple):
    """Instances that one call can draw, with the centre and the radius of each."""

    draw: Callable[[Array], object]
    instances: Array
    centres: Array
    radii: Array | float
    additive: bool  # then its order among others of the kind makes no difference


@kernel
def _plan(table: Array, forward: m.V, half: m.V, cuts: int, order: Array, runs: Array, edges: Array) -> tuple[int, int]:
    """From rows of centre, radius, layer and whether it is additive, fill in their `order`; `runs` of slab, layer and
    end; and the `edges` between slabs. Returns how many runs and edges. Half the view's height is `half[0]` plus
    `half[1]` times the depth.
    """
    depths = np.empty(len(table))
    sizes = np.zeros(len(table))
    count = 0
    for n in range(len(table)):
        depths[n] = m.dot(m.vec(table, n), forward)
        sizes[n] = 0.0 if table[n, 5] else table[n, 3] / (half[0] + half[1] * max(depths[n], 1e-3))
    for _ in range(min(cuts, len(table))):
        largest = sizes.argmax()
        if sizes[largest] > _NOTICEABLE:
            edges[count], sizes[largest], count = depths[largest], 0.0, count + 1
    slabs, keys = np.zeros(len(table), np.int64), np.empty(len(table))
    for n in range(len(table)):
        for edge in edges[:count]:
            slabs[n] += depths[n] <= edge
        keys[n] = np.inf if table[n, 5] else -depths[n]
    by_depth = sorted_order(keys, np.arange(len(keys)))
    listed = 0
    found = 0
    for slab in range(count + 1):
        for n in by_depth:
            if slabs[n] == slab:
                found += not found or runs[found - 1, 0] != slab or runs[found - 1, 1] != table[n, 4]
                order[listed], listed = n, listed + 1
                runs[found - 1, 0], runs[found - 1, 1], runs[found - 1, 2] = slab, table[n, 4], listed
    return found, count


def draw_layers(layers: list[DepthLayer], view: View, cuts: int, draw_slab: Callable[[Slab], object]) -> None:
    """`draw_slab` draws the trails and particles within some depths. There are at most `cuts` cuts."""
    firsts = [0, *itertools.accumulate(len(layer.instances) for layer in layers)]
    table, edges = np.empty((firsts[-1], 6)), np.empty(cuts)
    order, runs = np.empty(len(table), np.int64), np.empty((len(table), 3), np.int64)
    for n, layer in enumerate(layers):
        own = table[firsts[n] : firsts[n + 1]]
        own[:, :3], own[:, 3], own[:, 4:] = layer.centres, layer.radii, (n, layer.additive)
    camera = view.camera
    half = camera.height / 2, 0.0 if camera.height else math.tan(math.radians(camera.fov) / 2), 0.0
    found, count = _plan(table, tuple(view.forward.tolist()), half, cuts, order, runs, edges)
    bounds, start = [EVERYWHERE[1], *sorted(edges[:count].tolist(), reverse=True), EVERYWHERE[0]], 0
    waiting = runs[:found].tolist()[::-1]
    for number, slab in enumerate(zip(bounds[1:], bounds)):
        while waiting and waiting[-1][0] == number:
            _, n, end = waiting.pop()
            layers[n].draw(layers[n].instances.take(order[start:end] - firsts[n], 0))
            start = end
        draw_slab(slab)
