"""Puts hovercraft into the world."""

from dataclasses import dataclass, replace

import numpy as np

from engine import Array, Body, Camera, Entity, Model, Transform, World, math3d
from engine.ai import Brain
from engine.collision import Collider, Solid
from engine.ecs import Name
from engine.kits.combat import (
    DamageZones,
    Energy,
    Gunner,
    Health,
    HitFlash,
    Smoulder,
    Stealth,
    Target,
    Team,
    Weapon,
)
from engine.kits.flight import Hover, HoverPilot
from engine.scene import AudioSource, BlobShadow, Emitter, Parent, RideCamera
from games.krk.data import ALIENS, FENCE, PLAYER, SCENERY, Craft, Data
from games.krk.judge import Watched
from games.krk.teleporters import Traveller

HEIGHT = 5.0  # metres at which every craft floats, so that level shots meet them
SEAT, LOOK_DOWN = (0.0, 2.6, 0.0), 0.04  # the pilot's eye in the craft, and its tilt in radians


@dataclass
class Pilot:
    """The player's craft, and the switches in its cockpit."""

    nose: Entity = 0
    scanner: bool = True
    display: int = 0  # meters, hull, off
    head_up: bool = True
    aim: float = 0.0  # how far left of the nose the mouse's mark is
    number: int = 1  # the player's
    eye: Entity = 0
    kills: int = 0  # in a network match
    falls: int = 0
    sight: float = np.inf  # the reach of its instruments


@dataclass
class Alien:
    points: int = 0
    wreck: Name = ""


@dataclass
class Marked:
    """An aim of a bout, which the instruments show at any distance."""


@dataclass
class Exposed:
    """A fighter that is winded, so that shots do it double damage."""


def _spawn(world: World, craft: Craft, place: Array, heading: float, side: int, recharge: float) -> int:
    own, enemy = (ALIENS, PLAYER) if side else (PLAYER, ALIENS)
    return world.spawn(
        Transform((place[0], HEIGHT, place[2]), math3d.euler(heading)),
        Body(),
        Hover(craft.top_speed, 70, craft.turn_rate, 3.5, HEIGHT, 17, 26, bank=0.45),
        Collider(craft.radius, layers=own),
        Solid(craft.radius, 0.3),
        Team(side),
        Health(craft.hull, craft.hull, craft.shield, craft.shield, recharge, 3.0, death_effect="blast"),
        Weapon(craft.weapon, muzzle=(2.2, 0.6, -9), mask=SCENERY | enemy),
        AudioSource("krk/engine.wav", 0.3, reach=25),
    )


def craft_of(world: World, number: int) -> int:
    return next(craft for craft, pilot in world.each(Pilot) if pilot.number == number)


def spawn_player(world: World, data: Data, craft: Craft, number: int = 1, air: str = "wind") -> int:
    x, z = data.match.start
    player = _spawn(world, craft, np.array([x, 0, z]), 0.0, 0, data.match.shield_recharge)
    world.get(player, Health).remains, world.get(player, Hover).bank = True, 0.06
    ride = RideCamera(player, SEAT, -LOOK_DOWN, bump=0.16, bump_speed=craft.top_speed)
    pose = Transform((x, HEIGHT + 2.6, z))
    eye = world.spawn(replace(pose), Camera(50, 1.0, 2600), ride, Emitter(air, offset=(0, 0, -60)))
    nose = world.spawn(pose, Parent(eye), Model(craft.nose, shadow=False))
    pilot, energy = Pilot(nose, number=number, eye=eye), Energy(recharge=data.match.energy_recharge)
    world.add(
        player, pilot, energy, Stealth(cost=data.match.cloak_cost), DamageZones(), Traveller(), Watched(player=number)
    )
    return player


def spawn_alien(world: World, data: Data, craft: Craft, place: Array, heading: float, side: int = 1) -> int:
    alien = _spawn(world, craft, place, heading, side, data.match.shield_recharge)
    world.add(
        alien,
        Model(craft.model),
        BlobShadow(craft.radius * 2, 0, opacity=0.7),
        Emitter("exhaust", offset=(0, 0, craft.radius), tint=craft.exhaust, far=300),
        Brain(),
        replace(data.match.tactics),
        HitFlash(glow=0.2),
        Target(interval=0.25),
        Gunner(*data.match.gunnery, free=False),
        HoverPilot(heading, 30, SCENERY | FENCE | ALIENS),
    )
    if side:
        world.add(alien, Alien(craft.points, craft.wreck))
    world.spawn(Transform(place), Parent(alien), Emitter("dust", offset=(0, -4, 3), far=220))
    world.spawn(Transform(place), Parent(alien), Emitter("smoke", 0, (0, 2, 2)), Smoulder())
    return alien
