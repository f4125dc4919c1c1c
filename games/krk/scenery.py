"""Scenery strewn by chance over the ground, with lanes left between the solid pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from engine import Array, Color, Model, Transform, World, math3d
from engine.collision import Collider, Solid
from engine.content import Positive, Range, Unsigned
from engine.ecs import stored
from engine.kits.combat import Health
from engine.physics import Terrain
from engine.scene import BlobShadow, Light, MeshName

_TRIES = 8  # places drawn for each piece; where the ground is too crowded, fewer pieces are placed


@stored(formerly=["engine.gameplay.scenery.Scenery"])
@dataclass
class Scenery:
    """One kind of thing to strew. With a `radius` it is solid."""

    model: MeshName
    count: Annotated[int, Range(0, 2000)]
    scale: tuple[Positive, Positive] = (1.0, 1.0)
    radius: Unsigned = 0.0
    height: Unsigned = 0.0
    far: Positive = float("inf")  # it is not drawn beyond this distance
    blast: Unsigned = 0.0  # above 0, a shot bursts it, and it does this damage to all that is near
    length: Unsigned = 0.0  # above 0 it is a wall, which reaches this much further each way along its X
    lamp: Unsigned = 0.0  # above 0, it lights the ground for this many metres
    lamp_color: Color = "white"


@dataclass
class Volatile:
    """Scenery that bursts."""

    damage: float = 0.0
    radius: float = 38.0


def obstacle(
    radius: float, height: float, scale: float = 1.0, length: float = 0.0
) -> tuple[Collider, Solid, BlobShadow]:
    """The components that make an upright thing on the ground solid, on collider layer 1, and give it a shadow."""
    capsule = Collider(radius, (length, max(height - radius, 0), 0))
    footprint = (radius + length) * scale * 1.8, radius * scale * 1.8
    return capsule, Solid(), BlobShadow(footprint, height * scale * 0.6, grounded=True, opacity=0.55)


def strew(
    world: World,
    kinds: Sequence[Scenery],
    reach: float,
    clear: ArrayLike = (),
    lane: float = 0.0,
    floor: Terrain | None = None,
) -> None:
    """Spawn scenery within `reach` of the origin along x and z, and out of the circles (x, z, radius) in `clear`.

    Solid pieces stand at least `lane` from those circles and from one another. With no `floor`, the ground is level.
    """
    rng = world.rng
    kept = taken = np.reshape(clear, (-1, 3))
    for kind in kinds:
        tries = kind.count * _TRIES
        spots, sizes = rng.uniform(-reach, reach, (tries, 2)), rng.uniform(min(kind.scale), max(kind.scale), tries)
        places, turns = _standing(spots, rng.uniform(0, 2 * np.pi, tries), kind, floor)
        if not kind.radius:
            free = np.flatnonzero(_room(spots, kept) > 0)[: kind.count]
            pose = Transform(places[free], turns[free], np.outer(sizes[free], (1, 1, 1)))
            world.spawn_batch(len(free), pose, Model(kind.model, far=kind.far))
            continue
        placed, span = 0, kind.radius + kind.length
        for spot, place, turn, size in zip(spots, places, turns, sizes.tolist()):
            if placed < kind.count and _room(spot, taken) >= span * size + lane:
                placed, taken = placed + 1, np.vstack([taken, (*spot, span * size)])
                solid = obstacle(kind.radius, kind.height, size, kind.length)
                piece = world.spawn(Transform(place, turn, size), Model(kind.model, far=kind.far), *solid)
                if kind.blast:
                    world.add(piece, Health(1, 1, death_effect="burst"), Volatile(kind.blast))
                if kind.lamp:
                    world.spawn(Transform(place + (0, kind.height * size, 0)), Light(kind.lamp_color, 1.6, kind.lamp))


def _standing(spots: Array, headings: Array, kind: Scenery, floor: Terrain | None) -> tuple[Array, Array]:
    """The places and rotations of pieces that stand on the ground, and lean with it."""
    places = np.insert(spots, 1, 0, axis=1)
    if floor is None:
        return places, math3d.euler(headings)

    def slope(ways: Array, reach: float) -> Array:
        ahead, behind = places + ways * reach, places - ways * reach
        rise: Array = floor.height_at(ahead[:, 0], ahead[:, 2]) - floor.height_at(behind[:, 0], behind[:, 2])
        return rise / (2 * reach)

    level, radius = math3d.euler(headings), max(kind.radius, 2.0)
    pitch, roll = slope(math3d.forward(level), radius), slope(math3d.right(level), radius + kind.length)
    places[:, 1] = floor.height_at(spots[:, 0], spots[:, 1])
    return places, math3d.euler(headings, pitch, roll)


def _room(spots: Array, circles: Array) -> Array:
    """The distance from each spot to the edge of the nearest circle."""
    return (math3d.length(spots[..., None, :] - circles[:, :2]) - circles[:, 2]).min(axis=-1, initial=np.inf)
