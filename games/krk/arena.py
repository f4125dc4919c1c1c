"""Lays out the red planet."""

from dataclasses import replace

import numpy as np

from engine import Array, Body, Model, Transform, World, math3d
from engine.collision import Collider, Solid
from engine.scene import Blink, BlobShadow, Emitter, Light, Parent, Sprite
from games.krk.data import FENCE, Arena, Data
from games.krk.scenery import obstacle, strew
from games.krk.teleporters import Teleporter

CORNERS = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)])
SIDES = (CORNERS + np.roll(CORNERS, 1, axis=0)) / 2
BARRIERS = np.vstack([CORNERS, SIDES])
CYAN, VIOLET, GREEN = "#55e6ff", "#d77bff", "#5dff7a"
TILE = 100.0  # metres across the model of the flats
LANE = 18.0  # metres between obstacles: room for any craft


def build(world: World, data: Data) -> None:
    arena = data.arena
    world.set_resource(replace(arena.environment))
    _ground(world, arena)
    _perimeter(world, arena.reach)
    world.add(_landmark(world, "station", np.zeros(3), CYAN, 0.3), replace(data.match.station))
    for corner in CORNERS:
        world.add(_landmark(world, "telepod", corner * arena.telepods, VIOLET, 1.0), Teleporter(13))
        world.spawn(Transform(corner * arena.towers), Model("krk/tower.glb"), *obstacle(6, 46))
    orbit = world.spawn(Transform(), Body(spin=(0, 0.11, 0)))
    world.spawn(
        Transform(), Parent(orbit, (135, 34, 0), math3d.euler(np.pi / 2)), Model("krk/judge.glb"), BlobShadow(14)
    )
    clear = [(0, 0, 50), *((*np.multiply(data.match.start, share), 14) for share in (0.5, 0.75, 1))]
    clear += [(x, z, 26) for x, _, z in CORNERS * arena.telepods]
    clear += [(x, z, 8) for x, _, z in CORNERS * arena.towers]
    strew(world, arena.scenery, arena.reach - 2 * LANE, clear, LANE)


def _ground(world: World, arena: Arena) -> None:
    steps = np.arange(-arena.reach - TILE, arena.reach + 2 * TILE, TILE)
    tiles = np.array([(x, 0, z) for x in steps for z in steps])
    world.spawn_batch(len(tiles), Transform(tiles), Model("krk/flats.glb", shadow=False, far=300, detail=1.9))
    world.spawn(Transform(), Model("krk/plain.glb", shadow=False))
    count, rng = 26, world.rng
    ways = math3d.forward(math3d.euler((np.arange(count) + rng.uniform(-0.4, 0.4, count)) * 2 * np.pi / count))
    places = ways / np.abs(ways).max(axis=1, keepdims=True) * (arena.reach + rng.uniform(140, 280, (count, 1)))
    turns = math3d.euler(rng.uniform(0, 2 * np.pi, count))
    world.spawn_batch(count, Transform(places, turns, rng.uniform(0.55, 1.25, (count, 3))), Model("krk/mesa.glb"))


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
    world.spawn(
        Transform(place + (0, 28, 0), scale=(6, -19, 6)), Model("krk/beam.glb", color, additive=True, shadow=False)
    )
    world.spawn(Transform(place + (0, 14, 0)), Light(color, 1.0, 50))
    return world.spawn(Transform(place), Model(f"krk/{name}.glb"), Body(spin=(0, spin, 0)))
