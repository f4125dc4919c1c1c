"""Describes what a program can rely on in a supported name: its parameters, members and fields."""

import dataclasses
import inspect

_PLAIN = (type(None), bool, int, float, str, tuple)


def parameters(function):
    """Each as `[name, kind, default]`. The default is None if there is none, and "..." if it is not a plain value."""
    described = []
    for one in inspect.signature(function).parameters.values():
        default = None if one.default is one.empty else repr(one.default) if type(one.default) in _PLAIN else "..."
        described.append([one.name, one.kind.name.lower(), default])
    return described


def members(cls):
    """The public names that the engine gave a class, with the parameters of those that are methods."""
    names = {name for base in cls.__mro__ if base.__module__.startswith("engine") for name in vars(base)}
    if dataclasses.is_dataclass(cls):
        names -= {field.name for field in dataclasses.fields(cls)}
    found = {name: getattr(cls, name) for name in sorted(names) if not name.startswith("_")}
    return {name: parameters(member) if inspect.isfunction(member) else None for name, member in found.items()}


def describe(thing):
    if inspect.isclass(thing):
        takes_arguments = not issubclass(thing, Exception)
        return {"call": parameters(thing) if takes_arguments else [], "members": members(thing)}
    if inspect.isfunction(thing):
        return {"call": parameters(thing), "members": {}}
    return None
