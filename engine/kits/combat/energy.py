"""Energy, what spends it, and the places that give it back."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.content import Share, Unsigned
from engine.ecs import Plugin, System
from engine.kits.combat.health import DamageSystem, Health, Team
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


class EnergySystem(System, phase="response", after=DamageSystem):
    """Recharges each `Energy`, pays for each `Stealth` and serves each `Supply`."""

    def process(self, dt: float) -> None:
        world = self.world
        energy, health, pose = world.columns(Energy), world.columns(Health), world.columns(Transform)
        for _, (stealth, store) in world.query(Stealth, Energy):
            stealth.on = stealth.on and store.spend(stealth.cost * dt)
        for _, (supply, place) in world.query(Supply, Transform):
            rows = world.rows(Team, Health, Transform)
            rows = rows[(world.columns(Team).side[rows] == supply.side) & (health.hull[rows] > 0)]
            rows = rows[math3d.length(pose.position[rows] - place.position) <= supply.radius]
            if supply.charge > 0:
                calm = rows[health.since_hit[rows] >= supply.delay]
                health.hull[calm] += np.clip(health.max_hull[calm] - health.hull[calm], 0, supply.repair * dt)
                energy.level[rows] += supply.energy * dt
            supply.charge = min(max(supply.charge + (-supply.drain if len(rows) else supply.refill) * dt, 0.0), 1.0)
        rows = world.rows(Energy)
        energy.level[rows] = np.minimum(energy.level[rows] + energy.recharge[rows] * dt, energy.capacity[rows])


class EnergyPlugin(Plugin):
    """Serves `Energy`, `Stealth` and `Supply`."""

    serves = {Energy: EnergySystem, Stealth: EnergySystem, Supply: EnergySystem}
