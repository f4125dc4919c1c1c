"""A track, built: its road, ground, barriers and scenery. It never changes, so systems hold it as a setting."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.kernel import Array
from engine.kits.racing.barriers import Barriers
from engine.kits.racing.country import Country, Prop
from engine.kits.racing.ground import shape_ground
from engine.kits.racing.road import Road, smoothed
from engine.kits.racing.scenery import GATHERING, VERGE, plant
from engine.kits.racing.track import Track

_ROAM = 70.0  # metres beyond the road's furthest reach, where the world's fence runs
_THICKNESS = 0.25  # half of a barrier's
_LEG = 0.42  # the radius of a gate's
_PANEL = 6.0  # the length of the fence's pieces
_BEND = 1 / 75  # radians a metre; a sharper bend has a barrier round its outside


class Course:
    """All that a `Track` becomes in a `Country`. `key` differs for any two tracks that drive differently."""

    def __init__(self, track: Track, country: Country, props: Mapping[str, Prop]) -> None:
        self.track = track
        self.country = country
        self.road = Road(track, len(country.gates))
        bare = replace(track, name="", about="", pieces="".join(track.pieces.split()))
        self.key = hashlib.sha256((repr(bare) + ("" if track.loop else " point to point")).encode()).hexdigest()[:12]
        self.ground, self.water = shape_ground(track, self.road)
        self.stands = plant(track, self.road, self.ground, self.water, country, props)
        roadside, fence = np.concatenate([self._roadside(-1), self._roadside(1), *self._ends()]), self._fence()
        self.walls = np.concatenate([roadside, fence])  # the start and end of each barrier that is drawn
        self.gate_span = track.width + 2 * VERGE + 1.5
        self.barriers = self._barriers(np.concatenate([self.walls, roadside[:, ::-1]]))

    def _barriers(self, segments: Array) -> Barriers:
        """Those segments, and a post for each leg of a gate and each solid prop."""
        solid = [stand for stand in self.stands if stand.prop.radius and not stand.prop.mass]
        legs = [self.road.at(self.road.gates, side * self.gate_span / 2) for side in (-1, 1)]
        posts = [*legs, *(stand.places for stand in solid)]
        radii = [np.full(len(segments), _THICKNESS), np.full(2 * len(self.road.gates), _LEG)]
        radii += [stand.prop.radius * stand.scales[:, 1] for stand in solid]
        starts, ends = (np.concatenate([segments[:, end], *posts]) for end in (0, 1))
        return Barriers(starts, ends, np.concatenate(radii))

    def _roadside(self, side: int) -> Array:
        """The barriers on the right (1) or left (-1), facing the road."""
        road = self.road
        outside = smoothed((road.curvatures * side > _BEND).astype(float), 5.0, road.loop) > 0.1
        gated = (np.abs(road.ahead(road.alongs[:, None], road.gates)) < GATHERING + 6).any(axis=1)
        kept = outside | gated | (self.track.barriers == "all")
        kept[-1] &= road.loop
        points = road.points + road.rights * side * (road.width / 2 + VERGE)
        segments = np.stack([points, np.roll(points, -1, axis=0)], axis=1)[kept]
        return segments[:, ::-side]

    def _ends(self) -> list[Array]:
        """A barrier across each end of a road that is no loop."""
        road = self.road
        if road.loop:
            return []
        across = np.linspace(-1, 1, 7) * (road.width / 2 + VERGE)
        rows = [road.at(np.full(7, along), across * way) for along, way in ((0, -1), (road.length, 1))]
        return [np.stack([points[:-1], points[1:]], axis=1) for points in rows]

    def _fence(self) -> Array:
        """A rectangle that faces inward."""
        (left, back), (right, front) = self.road.bounds[0] - _ROAM, self.road.bounds[1] + _ROAM
        corners = np.array([(left, back), (right, back), (right, front), (left, front)])
        sides = [
            np.linspace(start, end, int(np.abs(end - start).max() / _PANEL), endpoint=False)
            for start, end in zip(corners, np.roll(corners, -1, axis=0))
        ]
        points = np.concatenate(sides)
        return np.stack([points, np.roll(points, -1, axis=0)], axis=1)
