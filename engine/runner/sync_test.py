"""Finds state that is kept outside the world, which would break saves, replays and network play."""

import reprlib
from collections.abc import Mapping

from engine.ecs import World
from engine.ecs.differences import compare, pieces_of
from engine.errors import EngineError
from engine.input import advance

_SHOW = reprlib.Repr()
_SHOW.maxlist = _SHOW.maxdict = _SHOW.maxset = _SHOW.maxdeque = 10_000
_SHOW.maxother = _SHOW.maxstring = 10_000


def advance_twice(world: World, actions: Mapping[str, float]) -> None:
    """Run a tick, roll it back and run it again. If the two runs differ, raise an error that says where."""
    start = world.checkpoint()
    advance(world, actions)
    first, digest = world.checkpoint(), world.state_hash()
    world.restore(start)
    advance(world, actions)
    if world.state_hash() == digest:
        return
    second = pieces_of(world)
    world.restore(first)
    found = compare(pieces_of(world), second)
    world.restore(start)
    before = _kept_by_systems(world)
    advance(world, actions)
    changed = [name for name, value in _kept_by_systems(world).items() if before.get(name) != value]
    cause = f"{', '.join(changed)} changed in it" if changed else "look for a global, a clock or a random number"
    raise EngineError(
        f"tick {start.tick} went differently when it was run again ({'; '.join(found[:3])}), "
        f"so something is kept outside the world: {cause}"
    )


def _kept_by_systems(world: World) -> dict[str, str]:
    return {
        f"{type(system).__name__}.{name}": _SHOW.repr(value)
        for system in world.systems
        for name, value in vars(system).items()
        if name != "world"
    }
