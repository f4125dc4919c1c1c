"""Commands: what a player asks for with values, such as `Buy("sword", 2)`.

One travels among the actions, as an action whose name is its text, so tapes, bots and peers carry it as they do those.
That text is never trusted: it becomes an event only if it is a proper value of a type that the game has listed.
"""

import dataclasses
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from engine.ecs import World
from engine.ecs.fields import Vector, kinds
from engine.errors import EngineError

MARK = "!"  # with which its text begins
MAX_BYTES = 800  # of that text, which must fit in one packet
_LARGEST = 2**53  # number, so that a game's sums with it stay finite, and fit a field


def is_command(action: str) -> bool:
    return action.startswith(MARK)


def command_types(types: Iterable[type]) -> dict[str, type]:
    """By name, for `world.commands`."""
    by_name: dict[str, type] = {}
    for cls in types:
        if not (isinstance(cls, type) and dataclasses.is_dataclass(cls)):
            raise EngineError(f"a command's type is a dataclass, not {cls!r}")
        if by_name.setdefault(cls.__name__, cls) is not cls:
            raise EngineError(f"two types of command are called {cls.__name__}")
    return by_name


def command_action(command: Any) -> str:
    """The name of the action that sends a command, for a bot: `return {command_action(Buy("sword")): 1}`."""
    if isinstance(command, type) or not dataclasses.is_dataclass(command):
        raise EngineError(f"a command is an instance of a dataclass, not {command!r:.60}")
    cls = type(command)
    try:
        fields = msgspec.to_builtins(command, enc_hook=_as_list)
        fields.pop("player", None)
        text = f"{MARK}{cls.__name__} {msgspec.json.encode(fields).decode()}"
        _decoded(text, cls, player=1)
    except (TypeError, ValueError, NotImplementedError, msgspec.MsgspecError) as error:
        raise EngineError(f"this {cls.__name__} cannot be sent: {error}") from None
    return text


def check_listed(world: World, text: str) -> None:
    if (name := _name_in(text)) not in world.commands:
        raise EngineError(f"{name} is not a command of this game: add it to the game's `commands = [...]`")


def deliver(world: World, text: str, player: int) -> None:
    """Emit it as an event, or drop it if it is not proper. Every peer does the same."""
    if cls := world.commands.get(_name_in(text)):
        try:
            command = _decoded(text, cls, player, world)
        except (TypeError, ValueError, EngineError, RecursionError, msgspec.MsgspecError):
            return
        world.emit(command)


def _name_in(text: str) -> str:
    return text.removeprefix(MARK).partition(" ")[0]


def _as_list(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(
        f"it holds a {type(value).__name__}, and may hold numbers, text, enums, lists, dicts and dataclasses"
    )


def _decoded(text: str, cls: type, player: int, world: World | None = None) -> Any:
    if len(text.encode()) > MAX_BYTES:
        raise ValueError(f"it takes over {MAX_BYTES} bytes")
    fields = msgspec.json.decode(text.partition(" ")[2], type=dict[str, Any])
    _check_numbers(fields)
    if world is not None:
        world.assets.foreign.add(fields)
    command: Any = msgspec.convert(fields | {"player": player}, cls, str_keys=True)
    _check_fields(command)
    return command


def _check_numbers(value: Any) -> None:
    if isinstance(value, int | float) and abs(value) > _LARGEST:
        raise ValueError(f"{value:.3g} is too large")
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            _check_numbers(part)


def _check_fields(value: Any) -> None:
    """By the engine's own annotations, such as `Vec3` and `Unsigned`, which msgspec does not know."""
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            _check_fields(part)
    elif dataclasses.is_dataclass(value):
        for name, kind in kinds(type(value)).items():
            checked = kind.one(getattr(value, name))
            if isinstance(kind, Vector):
                object.__setattr__(value, name, np.array(checked, np.float64))
            _check_fields(getattr(value, name))
