"""A game's options: changing them with their types checked, and bringing stored ones up to date."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any

from engine.content.typed import Misfit, fields_today, typed
from engine.ecs.copying import copy_of
from engine.ecs.fields import annotations
from engine.ecs.stored import version_of
from engine.ecs.values import Decoder, Encoder, fill, pack, unpack
from engine.errors import EngineError, suggest


def values_of(options: Any) -> dict[str, Any]:
    """A copy of each field."""
    return copy_of({name: getattr(options, name) for name in annotations(type(options))}, {})


def are_alike(first: Any, second: Any) -> bool:
    """Whether two values would be stored the same. Unlike `==`, it answers for arrays too."""
    return pack(Encoder(sharing=False).encode(first)) == pack(Encoder(sharing=False).encode(second))


def options_with(options: Any, values: Mapping[str, Any]) -> Any:
    """A copy of a game's options with these fields changed, and checked."""
    if not isinstance(values, Mapping):
        raise EngineError(f"options are given as a dict, by their names, and not as {type(values).__name__}")
    hints, declared = annotations(type(options)), type(options).__dataclass_fields__
    if unknown := sorted(values.keys() - hints.keys()):
        raise EngineError(f"unknown option {unknown[0]!r}: {suggest(unknown[0], hints)}")
    fields = values_of(options)
    try:
        for name, value in copy_of(dict(values), {}).items():
            fields[name] = value if value is declared[name].default else typed(value, hints[name], name)
    except Misfit as error:
        raise EngineError(f"the option {error}") from None
    try:
        dataclasses.replace(options, **{name: copy_of(fields[name], {}) for name in fields if declared[name].init})
    except ValueError as error:  # from the class's own checks
        raise EngineError(str(error)) from None
    fill(changed := copy.copy(options), fields)
    return changed


def set_options(options: Any, values: Mapping[str, Any]) -> None:
    """In place, since menus hold on to the object."""
    changed = options_with(options, values)
    fill(options, {name: getattr(changed, name) for name in values})


def options_today(options: Any, stored: Mapping[str, Any], version: int) -> dict[str, Any]:
    """Every option's value, from those that were stored with this version of their class.

    An option that the game has gained since stays as it is now, but a round from before the game had a campaign or
    difficulties is outside the campaign, and on the default one.
    """
    cls = type(options)
    undefaulted = {
        field.name: getattr(options, field.name)
        for field in dataclasses.fields(cls)
        if field.default is field.default_factory is dataclasses.MISSING and version == version_of(cls)
    }
    try:
        fields = fields_today(cls, undefaulted | dict(stored), version)
    except Misfit as error:
        raise EngineError(f"its options cannot be used: {error}") from None
    if version == version_of(cls):
        fields = {name: value for name, value in fields.items() if name in stored or name in ("progress", "difficulty")}
    return values_of(options_with(options, fields))


def pack_options(values: Mapping[str, Any]) -> bytes:
    return pack(Encoder().encode(dict(values)))


def unpack_options(data: bytes) -> dict[str, Any]:
    """As they were packed. `set_options` checks them."""
    try:
        return dict(Decoder({}, patient=True).decode(unpack(data)))
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise EngineError(f"its options are damaged: {error}") from None
