"""Where aliens come into the arena."""

import numpy as np

from engine import Array, Entity, Transform, World, math3d, system
from engine.ecs import Events, uncompiled
from engine.kits.combat import Arrival, Health, Team, WaveProgress, Weapon
from engine.scene import Cue
from games.krk.craft import spawn_alien
from games.krk.data import Data, Handicap
from games.krk.teleporters import Teleporter


@system(formerly="ArrivalSystem")
def bring_aliens(arrivals: Events[Arrival], world: World, data: Data, handicap: Handicap) -> None:
    """A wave is beamed down ahead of the player. Those who replace its fallen come through a telepod."""
    for n, arrival in enumerate(arrivals):
        _bring_alien(world, data, handicap, arrival, (n + 0.5) / len(arrivals))
    if arrivals and arrivals[0].opening:
        world.emit(Cue("wave"))


@uncompiled
def _bring_alien(world: World, data: Data, handicap: Handicap, arrival: Arrival, across: float) -> None:
    foe = next(pose for _, (team, pose) in world.query(Team, Transform) if team.side == 0)
    place = ahead_of(world, foe, across, data.arena.reach) if arrival.opening else any_telepod(world)
    heading = math3d.bearing(foe.position - place) + world.rng.uniform(-1, 1)
    alien = spawn_alien(world, data, data.craft[arrival.kind], place, heading)
    beyond = max(world.resource(WaveProgress).number - len(data.match.waves), 0)
    warp_in(world, alien, place, (1 + data.match.endless_growth * beyond) * handicap.hull, data.match.grace)


def warp_in(world: World, alien: Entity, place: Array, toughness: float, grace: float) -> None:
    """`toughness` multiplies its hull, and it holds its fire for `grace` seconds."""
    health = world.get(alien, Health)
    health.hull = health.max_hull = health.hull * toughness
    world.get(alien, Weapon).cooldown = grace
    world.emit(Cue("warp", place))


def ahead_of(world: World, foe: Transform, across: float, reach: float) -> Array:
    """A place in a fan before the foe; or, where that would pass the fence, toward the centre."""
    limit, distance = reach - 30, world.rng.uniform(100, 150)
    room = np.abs(foe.position + math3d.forward(foe.rotation) * 150).max() < limit
    heading = math3d.heading(foe.rotation) if room else math3d.bearing(-foe.position)
    way = math3d.forward(math3d.euler(heading + 0.6 - 1.2 * across))
    return np.clip(foe.position + way * distance, -limit, limit)


def any_telepod(world: World) -> Array:
    return world.get(world.rng.choice(world.entities(Teleporter)), Transform).position.copy()
