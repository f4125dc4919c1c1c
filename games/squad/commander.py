"""The enemy commander, who watches the player's order and answers it."""

from dataclasses import dataclass

from engine import Array, World, system
from engine.ecs import row_of, uncompiled
from engine.scene import Cue
from games.squad.data import Data, Level
from games.squad.fleet import ALLIES, ENEMIES, Squad, announce, chief_order, give_formation, give_order, led_squads


@dataclass
class Commander:
    """A resource: what he last told his squads."""

    order: str
    formation: str
    wait: float  # seconds until he looks again


def instruct(world: World, data: Data, squads: Array) -> None:
    """Give these enemy squads their commander's order and formation, unless they keep their own."""
    if commander := world.find_resource(Commander):
        squads = squads[~world.columns(Squad).steady[row_of(squads)]]
        give_order(world, data, squads, commander.order)
        give_formation(world, data, squads, commander.formation)


@system
def command_enemies(world: World, dt: float, data: Data, level: Level) -> None:
    commander = world.find_resource(Commander)
    if commander is None:  # two players, or a save from before he was hired
        return
    commander.wait -= dt
    if commander.wait <= 0:
        commander.wait = world.rng.uniform(min(level.thinks), max(level.thinks))
        _answer(world, data, commander)


@uncompiled
def _answer(world: World, data: Data, commander: Commander) -> None:
    seen, squads = chief_order(world, ALLIES), led_squads(world, ENEMIES)
    if seen and (answer := data.answers.get(seen, commander.order)) != commander.order:
        commander.order, commander.formation = answer, data.orders[seen].met_in or commander.formation
        instruct(world, data, squads)
        if not world.columns(Squad).steady[row_of(squads)].all():
            announce(world, f"The enemy orders {data.orders[answer].label}")
            world.emit(Cue("alert"))
