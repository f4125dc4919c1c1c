"""Draws all that is see-through from far to near: models, sprites, trails and particles together.

Models and sprites are sorted one by one. Trails and particles are placed by the GPU, so they are drawn in slabs of
depth, which are cut at the few see-through things that look largest.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.kernel import Array
from engine.render.view import View

Slab = tuple[float, float]  # the depths beyond the first, and up to the second
EVERYWHERE = (-1e30, 1e30)
_NOTICEABLE = 0.06  # the least radius at which a thing cuts a slab, as a share of half the view's height


class Layer(NamedTuple):
    """Instances that one call can draw, with the centre and the radius of each."""

    draw: Callable[[Array], object]
    instances: Array
    centres: Array
    radii: Array
    additive: bool  # then its order among others of the kind makes no difference


def _in_order(layers: list[Layer], depths: list[Array], slab: Slab) -> Iterator[tuple[Layer, Array]]:
    inside = [np.flatnonzero((depth > slab[0]) & (depth <= slab[1])) for depth in depths]
    if covering := [n for n, layer in enumerate(layers) if not layer.additive and len(inside[n])]:
        owners = np.repeat(covering, [len(inside[n]) for n in covering])
        places = np.concatenate([inside[n] for n in covering])
        order = np.argsort(-np.concatenate([depths[n][inside[n]] for n in covering]), kind="stable")
        for run in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
            yield layers[owners[run[0]]], places[run]
    yield from ((layer, places) for layer, places in zip(layers, inside) if layer.additive and len(places))


def draw_layers(layers: list[Layer], view: View, cuts: int, draw_slab: Callable[[Slab], object]) -> None:
    """`draw_slab` draws the trails and particles within some depths. There are at most `cuts` cuts."""
    depths, edges = [layer.centres @ view.forward for layer in layers], np.zeros(0)
    if cuts and (covering := [n for n, layer in enumerate(layers) if not layer.additive]):
        depth, radii = (
            np.concatenate([arrays[n] for n in covering]) for arrays in (depths, [one.radii for one in layers])
        )
        half = view.camera.height / 2 or np.maximum(depth, 1e-3) * math3d.tan(np.radians(view.camera.fov) / 2)
        sizes = radii / half
        largest = np.argsort(-sizes)[:cuts]
        edges = np.unique(depth[largest[sizes[largest] > _NOTICEABLE]])
    bounds = [EVERYWHERE[1], *edges[::-1].tolist(), EVERYWHERE[0]]
    for slab in zip(bounds[1:], bounds):
        for layer, places in _in_order(layers, depths, slab):
            layer.draw(layer.instances.take(places, 0))
        draw_slab(slab)
