"""Energy, what spends it, and the places that give it back."""

from dataclasses import dataclass

from engine.content import Share, Unsigned
from engine.ecs import Plugin, System, stored
from engine.kernel import Array, kernel
from engine.kits.combat.health import DamageSystem, Health, Team
from engine.math3d import compiled as m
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


@kernel(lean=True)
def _serve(rows: Array, members: Array, supply: tuple[Array, ...], columns: tuple[Array, ...], dt: float) -> None:
    radius, energy, repair, own_side, delay, drain, refill, charge = supply
    at, side, hull, max_hull, since_hit, level = columns
    for row in rows:
        visited = False
        for other in members:
            if side[other] != own_side[row] or hull[other] <= 0:
                continue
            if m.length(m.sub(m.vec(at, other), m.vec(at, row))) <= radius[row]:
                visited = True
                if charge[row] > 0 and since_hit[other] >= delay[row]:
                    hull[other] += m.clip(max_hull[other] - hull[other], 0.0, repair[row] * dt)
                if charge[row] > 0:
                    level[other] += energy[row] * dt
        charge[row] = m.clip(charge[row] + (-drain[row] if visited else refill[row]) * dt, 0.0, 1.0)


@kernel(lean=True)
def _recharge(rows: Array, level: Array, capacity: Array, recharge: Array, dt: float) -> None:
    for row in rows:
        level[row] = min(level[row] + recharge[row] * dt, capacity[row])


class EnergySystem(System, phase="response", after=DamageSystem):
    """Recharges each `Energy`, pays for each `Stealth` and serves each `Supply`."""

    def process(self, dt: float) -> None:
        world = self.world
        energy = world.columns(Energy)
        health = world.columns(Health)
        pose = world.columns(Transform)
        for _, (stealth, store) in world.query(Stealth, Energy):
            stealth.on = stealth.on and store.spend(stealth.cost * dt)
        supplies, supply = world.rows(Supply, Transform), tuple(vars(world.columns(Supply)).values())
        served = pose.position, world.columns(Team).side, health.hull, health.max_hull, health.since_hit, energy.level
        _serve(supplies, world.rows(Team, Health, Transform), supply, served, dt)
        _recharge(world.rows(Energy), energy.level, energy.capacity, energy.recharge, dt)


class EnergyPlugin(Plugin):
    """Serves `Energy`, `Stealth` and `Supply`."""

    serves = {Energy: EnergySystem, Stealth: EnergySystem, Supply: EnergySystem}
