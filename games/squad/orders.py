"""From a player's keys to his squads' orders and formations."""

from collections.abc import Collection

from engine import Actions, Array, World
from engine.ecs import NOBODY, row_of, uncompiled
from engine.kits.combat import Formation, Target
from engine.scene import Cue
from games.squad.data import Data
from games.squad.fleet import (
    Command,
    Fighter,
    Squad,
    announce,
    give_formation,
    give_order,
    give_task,
    led_squads,
    player_of,
)
from games.squad.vessels import Vessel

_LONG_PRESS = 0.35  # seconds


@uncompiled
def listeners(world: World, command: Command) -> Array:
    """Who takes the player's orders: in the tactical view those selected, if any are; otherwise all with a leader."""
    squads = led_squads(world, command.side)
    selected = squads[world.columns(Squad).selected[row_of(squads)]]
    return selected if command.mode == "tactical" and len(selected) else squads


def describe(world: World, data: Data, mark: int) -> str:
    if world.has(mark, Vessel):
        return world.get(mark, Vessel).name
    return f"the {data.kinds[world.get(mark, Squad).kind].label.lower()}"


def acknowledge(world: World, command: Command, words: str) -> None:
    announce(world, words, command)
    world.emit(Cue("order", player=command.number))


def take_orders(world: World, data: Data, command: Command, actions: Actions) -> None:
    """Squad mode has the original's keys. The quick ones work in any mode, so that he can go on flying."""
    for name in list(data.formations) + list(data.orders):
        is_quick = f"quick_{name}" in actions.now and actions.pressed(f"quick_{name}")
        if is_quick or (command.mode == "squad" and actions.pressed(name)):
            _tell(world, data, command, name)
    if command.mode == "flight" and actions.pressed("my_target") and len(squads := listeners(world, command)):
        _attack_my_target(world, data, command, squads)


def cycle_orders(world: World, data: Data, command: Command, actions: Actions, dt: float) -> None:
    """One button does for a gamepad: a tap asks for the next order, and a long press for the next formation."""
    before = command.held_for
    command.held_for = before + dt if actions.held("next_order") else 0.0
    tapped = 0 < before < _LONG_PRESS and actions.released("next_order")
    long = before < _LONG_PRESS <= command.held_for
    if not (tapped or long) or not len(squads := listeners(world, command)):
        return
    if tapped:
        _tell(world, data, command, _after(world.get(int(squads[0]), Squad).order, data.orders))
    else:
        _tell(world, data, command, _after(world.get(int(squads[0]), Formation).shape, data.formations))


@uncompiled
def _tell(world: World, data: Data, command: Command, name: str) -> None:
    """Give an order or a formation to the squads that are listening."""
    if not len(squads := listeners(world, command)):
        return
    if name in data.orders:
        give_order(world, data, squads, name)
        acknowledge(world, command, data.orders[name].label)
    else:
        give_formation(world, data, squads, name)
        acknowledge(world, command, f"{data.formations[name].label} formation")


def _after(name: str, names: Collection[str]) -> str:
    listed = list(names)
    return listed[(listed.index(name) + 1) % len(listed)]


@uncompiled
def _attack_my_target(world: World, data: Data, command: Command, squads: Array) -> None:
    ship = player_of(world, command.side)
    target = world.get(ship, Target).entity if world.alive(ship) else NOBODY
    if not world.alive(target):
        announce(world, "You have no target", command)
        return
    mark = world.get(target, Fighter).squad if world.has(target, Fighter) else target
    give_task(world, squads, "attack", mark=mark)
    acknowledge(world, command, f"Attack {describe(world, data, mark)}")
