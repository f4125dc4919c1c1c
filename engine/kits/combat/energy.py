"""Energy, what spends it, and the places that give it back."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.content import Share, Unsigned
from engine.ecs import Plugin, World, stored, system
from engine.kits.combat.health import Health, HealthPlugin, Team
from engine.scene import Transform


@dataclass
class Energy:
    """A store that weapons, stealth or anything else can draw on."""

    level: float = 100.0
    capacity: float = 100.0
    recharge: float = 0.0  # each second

    def spend(self, amount: float) -> bool:
        """Take `amount` if it is all there, and say whether it was."""
        if self.level < amount:
            return False
        self.level -= amount
        return True


@stored(formerly=["engine.gameplay.energy.Cloak"])
@dataclass
class Stealth:
    """While `on`, AI cannot pick or track the entity. It drops when the Energy runs out."""

    on: bool = False
    cost: float = 10.0  # energy each second


@dataclass
class Supply:
    """Recharges and repairs the living members of one side within `radius`.

    Its `charge` runs down while any of them is there, and comes back only while none is.
    """

    radius: float = 10.0
    energy: float = 20.0  # each second
    repair: float = 5.0  # hull each second
    side: int = 0
    delay: Unsigned = 0.0  # seconds without a hit before it repairs
    drain: Unsigned = 0.0  # of its charge, each second
    refill: Unsigned = 0.0  # likewise
    charge: Share = 1.0


@system(phase="response", after=HealthPlugin)
def pay_for_stealth(stealth: Stealth, energy: Energy, dt: float) -> None:
    stealth.on = stealth.on and energy.spend(stealth.cost * dt)


@system(phase="response", after=pay_for_stealth)
def give_supplies(supply: Supply, pose: Transform, world: World, dt: float) -> None:
    is_visited = False
    for member, (team, health, place) in world.query(Team, Health, Transform):
        is_near = math3d.length(place.position - pose.position) <= supply.radius
        if is_near and team.side == supply.side and health.hull > 0:
            is_visited = True
            if supply.charge > 0 and health.since_hit >= supply.delay:
                health.hull += np.clip(health.max_hull - health.hull, 0.0, supply.repair * dt)
            if supply.charge > 0 and world.has(member, Energy):
                world.get(member, Energy).level += supply.energy * dt
    supply.charge = np.clip(supply.charge + (-supply.drain if is_visited else supply.refill) * dt, 0.0, 1.0)


@system(phase="response", after=give_supplies)
def recharge_energy(energy: Energy, dt: float) -> None:
    energy.level = min(energy.level + energy.recharge * dt, energy.capacity)


class EnergyPlugin(Plugin):
    """Serves `Energy`, `Stealth` and `Supply`."""

    serves = {Stealth: pay_for_stealth, Supply: give_supplies, Energy: recharge_energy}
