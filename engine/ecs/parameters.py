"""What the parameters of a `@system` ask for."""

import dataclasses
import inspect
import typing
from collections.abc import Collection
from types import FunctionType, NoneType
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from engine.ecs.entities import Entities
from engine.ecs.fields import Id, kind_of
from engine.errors import EngineError

T = TypeVar("T")
Resource: TypeAlias = Annotated[T, "resource"]  # the world's resource of a type, which must be there
Events: TypeAlias = Annotated[list[T], "events"]  # those that are new since the system's last run
With: TypeAlias = Annotated[T, "component"]  # only entities that have it, even if there is also such a resource
Without: TypeAlias = Annotated[T | None, "without"]  # only entities that lack it

Role = Literal[
    "dt", "entity", "world", "rng", "given", "resource", "events", "component", "optional", "without",
    "either",  # a resource if the world has one of the type, and else a component
    "optional either",
]  # fmt: skip
_BY_NAME: dict[str, Role] = {"dt": "dt", "entity": "entity", "world": "world", "rng": "rng"}


class Parameter(NamedTuple):
    name: str
    role: Role
    type: Any = None


class Query:
    """The parameters in a world, where each is known to be a resource or a component."""

    def __init__(self, parameters: tuple[Parameter, ...], resources: Collection[type]) -> None:
        def settled(one: Parameter) -> Parameter:
            if one.role not in ("either", "optional either"):
                return one
            role: Role = "resource" if one.type in resources else "component" if one.role == "either" else "optional"
            return one._replace(role=role)

        self.parameters = tuple(map(settled, parameters))
        self.required = tuple(dict.fromkeys(one.type for one in self.parameters if one.role == "component"))
        self.absent = tuple(one.type for one in self.parameters if one.role == "without")
        self.shared = [one for one in self.parameters if one.role in ("world", "rng", "given", "resource", "events")]
        self.events = [(name, cls) for name, role, cls in self.shared if role == "events"]


def parameters_of(function: FunctionType, scope: dict[str, Any], given: Collection[str]) -> tuple[Parameter, ...]:
    """`scope` has the local names that its annotations may use. `given` are the parameters that have settings."""
    code = function.__code__
    place = f"{code.co_filename}:{code.co_firstlineno}: the system {function.__name__}"
    try:
        hints = typing.get_type_hints(function, localns=scope, include_extras=True)
    except NameError as error:
        raise EngineError(f"{place} has a parameter whose type cannot be found: {error}") from None
    found = []
    for name, declared in inspect.signature(function).parameters.items():
        if declared.kind not in (declared.POSITIONAL_OR_KEYWORD, declared.KEYWORD_ONLY):
            raise EngineError(f"{place} cannot have the parameter {declared}: each is given by its name")
        parameter = Parameter(name, "given") if name in given else _by_type(name, hints.get(name), declared)
        if parameter is None:
            advice = f"annotate it with a component's or a resource's dataclass, or set it with .given({name}=...)"
            raise EngineError(f"{place} does not say what its parameter {name!r} is: {advice}")
        found.append(parameter)
    roles = {parameter.role for parameter in found}
    if roles & {"entity", "without"} and not roles & {"component", "either"}:
        raise EngineError(f"{place} needs at least one component among its parameters, to say which entities it is for")
    return tuple(found)


def _by_type(name: str, hint: Any, declared: inspect.Parameter) -> Parameter | None:
    marks = [mark for mark in getattr(hint, "__metadata__", ()) if mark in typing.get_args(Role)]
    bare = hint.__origin__ if typing.get_origin(hint) is Annotated else hint
    inner = [one for one in typing.get_args(bare) if one is not NoneType]
    if marks == ["events"]:
        return Parameter(name, "events", inner[0])
    if marks:
        return Parameter(name, marks[0], cls) if dataclasses.is_dataclass(cls := (inner or [bare])[0]) else None
    if dataclasses.is_dataclass(bare):
        return Parameter(name, "resource" if hasattr(bare, "_steady") else "either", bare)
    if inner and getattr(inner[0], "__metadata__", ()) == ("resource",):  # as in `Resource[Wind] | None`
        inner[0] = inner[0].__origin__
    if len(inner) == 1 and NoneType in typing.get_args(bare) and dataclasses.is_dataclass(inner[0]):
        return Parameter(name, "optional either", inner[0])
    if isinstance(kind_of(hint), Id):
        return Parameter(name, "entity")
    if isinstance(bare, type) and issubclass(bare, Entities | np.random.Generator):
        return Parameter(name, "world" if issubclass(bare, Entities) else "rng")
    if name in _BY_NAME and bare in (None, float, int):
        return Parameter(name, _BY_NAME[name])
    if declared.default is not declared.empty:
        return Parameter(name, "given")
    return None
