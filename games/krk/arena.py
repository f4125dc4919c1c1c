"""Lays out an arena."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine import Array, Body, Model, Transform, World, math3d
from engine.collision import Collider, Solid
from engine.content import register_mesh
from engine.scene import Blink, Emitter, Light, Parent, Sprite
from games.krk.data import FENCE, Arena, Data
from games.krk.land import BEYOND, pieces_of
from games.krk.looks import beam
from games.krk.riding import Ground
from games.krk.scenery import obstacle, strew
from games.krk.teleporters import Teleporter

CORNERS = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)])
SIDES = (CORNERS + np.roll(CORNERS, 1, axis=0)) / 2
BARRIERS = np.vstack([CORNERS, SIDES])
CYAN, VIOLET, GREEN = "#55e6ff", "#d77bff", "#5dff7a"
LANE = 18.0  # metres between obstacles: room for any craft


@dataclass
class Vent:
    """A pool of lava."""

    radius: float = 20.0
    phase: float = 0.0  # from 0 to 1, so that they erupt in turn
    hot: bool = False  # it glows, or erupts


def clearings(arena: Arena) -> Array:
    """Ten open places, in two rings, for pick-ups, beacons and hives."""
    angles = np.radians([0, 90, 180, 270, 30, 90, 150, 210, 270, 330])
    return math3d.forward(math3d.euler(angles)) * np.repeat([0.3, 0.6], [4, 6])[:, None] * arena.reach


def build(world: World, data: Data, arena: Arena, open_places: ArrayLike = ()) -> None:
    world.set_resource(replace(arena.environment))
    _ground(world, arena)
    _perimeter(world, arena.reach)
    if arena.station:
        world.add(_landmark(world, "station", np.zeros(3), CYAN, 0.3), replace(data.match.station))
    for corner in CORNERS:
        world.add(_landmark(world, "telepod", corner * arena.telepods, VIOLET, 1.0), Teleporter(13))
        if arena.towers:
            foot = _foot(arena, corner * arena.towers)
            world.spawn(Transform(foot), Model("krk/tower.glb"), *obstacle(6, 46))
    orbit = world.spawn(Transform(), Body(spin=(0, 0.11, 0)))
    world.spawn(Transform(), Parent(orbit, (135, 40, 0), math3d.euler(np.pi / 2)), Model("krk/judge.glb"))
    _features(world, arena)
    clear = [(0, 0, 50), *((*np.multiply(data.match.start, share), 14) for share in (0.5, 0.75, 1))]
    clear += [(x, z, 26) for x, _, z in CORNERS * arena.telepods]
    clear += [(x, z, 8) for x, _, z in CORNERS * arena.towers]
    clear += [(x, z, 8) for x, _, z in np.reshape(open_places, (-1, 3))] + arena.vents
    if carousel := arena.carousel:
        clear.append((0, 0, carousel.distance + carousel.radius))
    strew(world, arena.scenery, arena.reach - 2 * LANE, clear, LANE, arena.floor)


def register_ground(arena: Arena) -> list[str]:
    """The names of the meshes that show its ground."""
    pieces = pieces_of(arena.land, arena.floor, arena.reach)
    return [register_mesh(f"the ground of {arena.label} {n}", piece) for n, piece in enumerate(pieces)]


def _foot(arena: Arena, place: Array) -> Array:
    return np.array([place[0], arena.floor.height_at(place[0], place[2]), place[2]])


def _ground(world: World, arena: Arena) -> None:
    world.spawn(Ground())
    for name in register_ground(arena):
        world.spawn(Transform(), Model(name, shadow=False))
    count, rng = 22, world.rng
    ways = math3d.forward(math3d.euler((np.arange(count) + rng.uniform(-0.4, 0.4, count)) * 2 * np.pi / count))
    past = rng.uniform(110, 240, count)
    places = ways / np.abs(ways).max(axis=1, keepdims=True) * (arena.reach + past[:, None])
    heights = np.interp(past, BEYOND, arena.land.rim)
    places[:, 1] = np.minimum(heights * 0.5, heights * 0.9)  # the rim is rough, so they stand well down in it
    turns = math3d.euler(rng.uniform(0, 2 * np.pi, count))
    sizes = rng.uniform(0.55, 1.25, (count, 3)) * arena.rim_scale
    world.spawn_batch(count, Transform(places, turns, sizes), Model(arena.rim))


def _features(world: World, arena: Arena) -> None:
    for n, (x, z, radius) in enumerate(arena.vents):
        pool = Model("krk/tournament/vent.glb", shadow=False), Emitter("embers", 0, scale=radius / 25, far=320)
        pose = Transform(_foot(arena, np.array([x, 0, z])) + (0, 0.3, 0), scale=(radius / 10, 3, radius / 10))
        world.spawn(pose, *pool, Vent(radius, n * 0.382 % 1))
        world.spawn(Transform(pose.position + (0, 12, 0)), Light("#ff7030", 0.7, 2 * radius))
    if carousel := arena.carousel:
        hub = world.spawn(Transform(), Body(spin=(0, carousel.turn_rate, 0)))
        ways = math3d.forward(math3d.euler(np.arange(carousel.count) * 2 * np.pi / carousel.count))
        for way in ways:
            place = _foot(arena, way * carousel.distance)
            solid = obstacle(carousel.radius, carousel.height)
            world.spawn(Transform(place), Parent(hub, place), Model(carousel.model), *solid)


def _perimeter(world: World, reach: float) -> None:
    for n, place in enumerate(BARRIERS * reach):
        world.spawn(Transform(place, math3d.look_rotation(place)), Model("krk/barrier.glb"), *obstacle(13, 96))
        beacon = Model("sphere", GREEN, 4, shadow=False), Sprite("glow", 7, GREEN, 2, blend="add")
        world.spawn(Transform(place + (0, 101, 0), scale=8), *beacon, Blink(1.4, 0.6, n / 2))
    for side in SIDES:
        turn = math3d.look_rotation(side)
        world.spawn(Transform(side * (reach + 10), turn), Collider(0, (reach + 20, 200, 10), FENCE), Solid())
        lasers = Model("krk/lasers.glb", GREEN, additive=True, shadow=False)
        world.spawn(Transform(side * reach, turn, (reach, 1, 1)), lasers)


def _landmark(world: World, name: str, place: Array, color: str, spin: float) -> int:
    """A machine that turns in the air over a lit pad."""
    world.spawn(Transform(place), Model(f"krk/{name}-pad.glb", shadow=False), Emitter("motes", tint=color, far=300))
    world.spawn(Transform(place + (0, 28, 0), scale=(6, -19, 6)), *beam(color))
    world.spawn(Transform(place + (0, 14, 0)), Light(color, 1.0, 50))
    return world.spawn(Transform(place), Model(f"krk/{name}.glb"), Body(spin=(0, spin, 0)))
