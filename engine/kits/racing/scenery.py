"""Where a track's props stand: those that it lists, the signs at its bends, and those scattered by its seed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.ecs import rgba
from engine.kernel import Array
from engine.kits.racing.country import Country, Prop, Scatter
from engine.kits.racing.ground import HeightField, waves
from engine.kits.racing.road import Road
from engine.kits.racing.track import Track

VERGE = 3.5  # metres from the road's edge to a barrier
TIGHT = 1 / 42  # radians a metre; a bend this sharp gets signs
GATHERING = 22.0  # metres of road each side of a checkpoint, where a crowd stands behind barriers
_SECTOR = 200.0  # metres of road whose crowd stands at one gate of a long stage
_GROVE = 150.0  # metres from one grove to the next


@dataclass(eq=False)
class Stand:
    """All that one entry placed of one prop."""

    prop: Prop
    places: Array  # (x, z)
    headings: Array
    scales: Array  # a negative width mirrors it
    tints: Array


def _stand(rng: np.random.Generator, prop: Prop, places: Array, headings: Array) -> Stand:
    count = len(places)
    tints = np.array([rgba(tint) for tint in prop.tints])[rng.integers(len(prop.tints), size=count)]
    tints[:, :3] *= rng.uniform(0.9, 1.0, (count, 1))
    return Stand(prop, places, headings, np.repeat(rng.uniform(*prop.scale, (count, 1)), 3, axis=1), tints)


def _toward(road: Road, along: Array, aside: ArrayLike) -> Array:
    """The heading that faces the road from beside it."""
    return road.heading(along) + np.copysign(np.pi / 2, aside)


def _listed(rng: np.random.Generator, track: Track, road: Road, props: Mapping[str, Prop]) -> list[Stand]:
    stands = []
    for landmark in track.scenery:
        along = road.pieces[landmark.piece - 1 : landmark.piece]
        heading = _toward(road, along, landmark.aside) + landmark.turn
        stands.append(_stand(rng, props[landmark.prop], road.at(along, landmark.aside), heading))
    return stands


def _signs(rng: np.random.Generator, road: Road, prop: Prop) -> Stand:
    along = road.alongs[::3][np.abs(road.curvatures[::3]) > TIGHT]
    left = np.sign(road.sample(road.curvatures, along))
    places = road.at(along, left * (road.width / 2 + VERGE + 0.8))
    stand = _stand(rng, prop, places, road.heading(along) - left * 0.9 + np.pi)
    stand.scales[:, 0] *= left
    return stand


def _markers(rng: np.random.Generator, road: Road, prop: Prop) -> Stand:
    """Along both edges of each tight bend."""
    along = np.repeat(road.alongs[::3][np.abs(road.curvatures[::3]) > TIGHT], 2)
    aside = np.resize((-1, 1), len(along)) * (road.width / 2 + 0.2)
    return _stand(rng, prop, road.at(along, aside), road.heading(along))


def _strewn(rng: np.random.Generator, road: Road, scatter: Scatter) -> Array:
    """Places in the scatter's band, where the noise that makes its groves is highest."""
    metres = min(road.length, _SECTOR * len(road.gates)) if scatter.at_gates and not road.loop else road.length
    count, (near, far) = round(scatter.count * metres / 1000), np.add(scatter.band, road.width / 2)
    tries = round(count / scatter.cover) + 1
    aside = rng.uniform(near, far, tries) * rng.choice((-1, 1), tries)
    gates = rng.choice(road.gates, tries) + rng.uniform(-GATHERING, GATHERING, tries)
    places = road.at(gates if scatter.at_gates else rng.uniform(0, road.length, tries), aside)
    thickness = waves((int(rng.integers(1 << 32)),), places - road.origin, _GROVE)
    thickness += rng.normal(0, 0.12, tries)  # portable: ignore, since a last bit does not change their order
    places = places[np.argsort(-thickness, kind="stable")[:count]]
    return places[np.abs(road.locate(places)[1]) > near - 0.1]


def plant(
    track: Track, road: Road, ground: HeightField, water: float, country: Country, props: Mapping[str, Prop]
) -> list[Stand]:
    rng = np.random.default_rng(track.seed)
    listed = _listed(rng, track, road, props)
    stands = [*listed, _signs(rng, road, props[country.sign])]
    for scatter in country.scatter:
        places = _strewn(rng, road, scatter)
        free = ground.height(places) > water + 0.3
        for stand in listed:
            free &= math3d.hypot(*(places - stand.places).T) > stand.prop.clearing
        places = places[free]
        turns = _toward(road, *road.locate(places)) if scatter.at_gates else rng.uniform(0, 2 * np.pi, len(places))
        stands.append(_stand(rng, props[scatter.prop], places, turns))
    if country.marker:
        stands.append(_markers(rng, road, props[country.marker]))
    return [stand for stand in stands if len(stand.places)]
