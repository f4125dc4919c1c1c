"""Beacons, which the player lights by staying within their ring of posts."""

import math
from dataclasses import dataclass

import numpy as np

from engine import Array, Entity, Model, Transform, World, math3d, system
from engine.kits.combat import Stealth
from engine.physics import Terrain
from engine.scene import Cue, Parent
from games.krk.craft import Marked, Pilot
from games.krk.looks import beam
from games.krk.riding import on_ground
from games.krk.tournament.data import Rules

_BLUE = "#4a9cff"
_POSTS = math3d.forward(math3d.euler(np.arange(20) * math.tau / 20))


@dataclass
class Beacon:
    radius: float = 30.0
    held: float = 0.0  # from 0 to 1


def spawn_beacon(world: World, place: Array, rules: Rules, floor: Terrain) -> int:
    place = on_ground(world, floor, place)
    beacon = world.spawn(Transform(place), Beacon(rules.beacon_radius), Marked())
    world.spawn(Transform(place), Parent(beacon), Model("krk/tournament/beacon.glb", shadow=False))
    world.spawn(Transform(place), Parent(beacon, scale=(1.6, 160, 1.6)), *beam(_BLUE, glow=1))
    for way in _POSTS:
        foot = on_ground(world, floor, place + way * rules.beacon_radius)
        world.spawn(Transform(foot), Parent(beacon, foot - place), Model("krk/tournament/post.glb", shadow=False))
    world.emit(Cue("drop", place, tint=_BLUE))
    return beacon


@system
def hold_beacons(beacon: Beacon, pose: Transform, entity: Entity, world: World, dt: float, rules: Rules) -> None:
    """A beacon fills while the player is in its ring and can be seen, and drains at half the rate otherwise."""
    player = world.first(Pilot)
    inside = math3d.length(world.get(player, Transform).position - pose.position) < beacon.radius
    holding = inside and world.has(player, Stealth) and not world.get(player, Stealth).on
    beacon.held = max(beacon.held + (1.0 if holding else -0.5) * dt / rules.beacon_seconds, 0.0)
    if holding and world.tick % 30 == 0:
        world.emit(Cue("charge"))
    if beacon.held >= 1:
        world.stats["score"] += rules.beacon_points
        world.emit(Cue("pick_up", pose.position.copy(), scale=2))
        world.despawn(entity)
