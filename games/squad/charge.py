"""A squad's charge, which makes an attack a matter of timing: it refills only with every pair in formation."""

from engine import Entity, World, system
from engine.scene import Cue
from games.squad.data import Charge
from games.squad.fleet import Squad, announce, commands, take_census


@system(phase="ai", after=take_census)
def keep_charge(squad: Squad, entity: Entity, world: World, dt: float, rules: Charge) -> None:
    out = squad.loose / max(squad.strength - 1, squad.loose, 1)
    gain = -out / rules.lasts if squad.loose else 1 / rules.refills
    squad.charge = min(max(squad.charge + gain * dt, 0.0), 1.0)
    if squad.charge >= rules.recovers_at:
        squad.is_spent = False
    elif squad.charge == 0 and not squad.is_spent:
        squad.is_spent = True
        for command in commands(world):
            if command.squad == entity:
                announce(world, "Your squad is spent: it recharges in formation", command)
                world.emit(Cue("alert", player=command.number))
