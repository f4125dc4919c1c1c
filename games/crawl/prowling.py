"""Monsters that wander, notice their prey, chase it, wind up, strike, and flee once when they are badly hurt."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from engine import Entity, World, math3d, system
from engine.ai import Brain, State, think
from engine.collision import Slider
from engine.ecs import NOBODY, Vec2, stored
from engine.kits.combat import Health
from engine.kits.tiles import CROUCHING, Figure, Held, on_map
from engine.math3d import normalize
from engine.navigation import Chaser
from games.crawl.combat import Attacked, Combatant, in_sight

CONDITIONS = ("alert", "ready", "afraid", "lost")
_MEMORY = 6.0  # seconds for which it chases what it cannot see


@stored(formerly=["engine.tiles.prowling.Prowler"])
@dataclass
class Prowler:
    """A `Combatant`, with a `Brain` and a `Chaser`, that hunts `prey`."""

    prey: Entity = NOBODY
    speed: float = 3.0
    sight: float = 8.0
    reach: float = 1.0  # it attacks from this far
    flees: float = 0.0  # below this share of its health
    heading: Vec2 = (0.0, 0.0)
    power_reach: float = 0.0  # it uses its power from this far, if that is more than `reach`
    lurks: bool = False  # it does not wander


@system(phase="ai")
def prowl(
    prowler: Prowler,
    brain: Brain,
    chaser: Chaser,
    slider: Slider,
    own: Combatant,
    health: Health,
    entity: Entity,
    world: World,
    dt: float,
    states: Mapping[str, State],
) -> None:
    """Its `states` are rest, wander, notice, chase, wind_up, strike and flee. They can ask about the `CONDITIONS`."""

    def sees_prey(within: float) -> bool:
        if not world.has(prowler.prey, Slider):
            return False
        at, prey = on_map(world, entity), on_map(world, prowler.prey)
        return math3d.length(prey - at) <= within and in_sight(world, at, prey)

    def holds(condition: str) -> bool:
        match condition:
            case "alert":
                return health.since_hit < 0.5 or sees_prey(prowler.sight)
            case "ready":
                power_reach = prowler.power_reach if own.power_cooldown <= 0 else 0.0
                return own.cooldown <= 0 and sees_prey(max(prowler.reach, power_reach))
            case "afraid":
                return health.hull < health.max_hull * prowler.flees
            case _:  # lost
                return brain.age > _MEMORY and not sees_prey(2 * prowler.sight)

    think(brain, states, holds, world.rng, dt)
    chaser.target, slider.velocity = NOBODY, (0, 0)
    match brain.state:
        case "wander" if not prowler.lurks:
            if brain.age == 0:
                angle = world.rng.uniform(0, math.tau)
                prowler.heading = math3d.cos(angle), math3d.sin(angle)
            slider.velocity = prowler.heading * prowler.speed / 3
        case "chase":
            chaser.target, chaser.speed, chaser.stop = prowler.prey, prowler.speed, prowler.reach * 0.8
        case "flee":
            chaser.target, chaser.speed = prowler.prey, -prowler.speed
            prowler.flees = 0
        case "wind_up":
            _wind_up(world, entity, prowler.prey, own.weapon)
        case "strike" if brain.age == 0:
            attack = own.power if own.power and own.power_cooldown <= 0 else own.attack
            world.emit(Attacked(entity, attack, world.get(entity, Figure).facing.copy()))


def _wind_up(world: World, entity: Entity, prey: Entity, weapon: Entity) -> None:
    figure = world.get(entity, Figure)
    figure.pose, figure.posing = CROUCHING, 0.05
    if world.alive(prey):
        figure.facing = normalize(on_map(world, prey) - on_map(world, entity))
    if world.has(weapon, Held):
        world.get(weapon, Held).swing = 1.1
