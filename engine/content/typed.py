"""Gives stored or typed-in data the types that a dataclass declares, migrating it on the way, or says why it cannot."""

import collections
import copy
import dataclasses
import enum
import reprlib
import types
from collections.abc import Mapping, MutableMapping, MutableSequence, MutableSet, Sequence, Set
from typing import Annotated, Any, Literal, NoReturn, Union, get_args, get_origin

import msgspec
import numpy as np

from engine.content.data import Range, match_name
from engine.ecs.copying import UNCHANGING, copy_of
from engine.ecs.fields import annotations
from engine.ecs.stored import field_names, migrated, version_of
from engine.ecs.values import ENUM_NAME, ENUM_VALUE, Unresolved, fill, member_today
from engine.errors import EngineError, suggest

Untyped = Annotated[Any, "untyped"]  # left as it was read, for whoever knows its class
_ABSTRACT: dict[Any, type] = {
    Sequence: list, MutableSequence: list, Set: set, MutableSet: set, Mapping: dict, MutableMapping: dict,
}  # fmt: skip
_COLLECTIONS = (list, tuple, set, frozenset, collections.deque)
_NUMBERS: dict[Any, Any] = {
    float: (int, float, np.integer, np.floating),
    int: (int, np.integer),
    bool: (bool, np.bool_),
}


class Misfit(EngineError):
    """A value is not of its declared type."""


def _fail(place: str, problem: object) -> NoReturn:
    raise Misfit(f"{place}: {problem}" if place else str(problem)) from None


def _within(place: str, name: object) -> str:
    return f"{place}.{name}" if place else str(name)


def typed(value: Any, annotation: Any, place: str = "", *, strict: bool = True) -> Any:
    """The value as the annotation has it. A dataclass's instance that fits is returned as it is.

    Unless `strict`, nothing is checked or converted, and only the records that a decoder left unresolved are made.
    """
    return _Typer(strict).convert(value, annotation, place)


def fields_today(cls: type, fields: Mapping[str, Any], version: int, place: str = "") -> dict[str, Any]:
    """All the fields of a class, from those that were stored with this version of it."""
    names = field_names(cls) or ()
    given = {match_name(str(name), names) or name: value for name, value in fields.items()}
    try:
        return migrated(cls, dict(given), version)
    except ValueError as error:
        if given.keys() == set(names) and version == 1:  # Centari 0.2 wrote no versions, so it may be today's
            return given
        _fail(place, error)


class _Typer:
    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.in_instance = False  # where an int in a field for floats stays one
        self._done: dict[int, tuple[Any, Any]] = {}  # by id(), each instance with what it became

    def convert(self, value: Any, annotation: Any, place: str) -> Any:
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return value if annotation is Untyped else self._marked(value, parts[0], parts[1:], place)
        if origin in (Union, types.UnionType):
            return self._one_of(value, parts, place)
        cls = origin or annotation
        if isinstance(cls, type) and dataclasses.is_dataclass(cls) and self._is_record(value, cls):
            return self._record(value, cls, place)
        if (
            isinstance(value, Unresolved)
            and ENUM_VALUE in value
            and isinstance(cls, type)
            and issubclass(cls, enum.Enum)
        ):
            try:
                return member_today(cls, value[ENUM_VALUE], value[ENUM_NAME])
            except ValueError as error:
                _fail(place, error)
        if isinstance(value, Unresolved) and value.name:
            _fail(place, value.problem)
        if origin is Literal and self.strict:
            return self._choice(value, parts, place)
        if cls is Any or cls is object or not isinstance(cls, type):
            return self._anything(value, place)
        kind = _ABSTRACT.get(cls, cls)
        if issubclass(kind, dict) and isinstance(value, dict) and not hasattr(kind, "__total__"):
            return self._mapping(value, cls, parts, place)
        if kind in _COLLECTIONS and isinstance(value, _COLLECTIONS):
            return self._collection(value, cls, parts, place)
        return self._single(value, annotation, place) if self.strict else self._anything(value, place)

    def _is_record(self, value: Any, cls: type) -> bool:
        if self.strict:
            return isinstance(value, dict) or dataclasses.is_dataclass(value)
        return isinstance(value, Unresolved | cls)

    def _marked(self, value: Any, annotation: Any, marks: Sequence[Any], place: str) -> Any:
        value = self.convert(value, annotation, place)
        if not self.strict or value is None:
            return value
        for mark in marks:
            if isinstance(mark, Range) and not mark.low <= value <= mark.high:
                _fail(place, f"{value:g} is out of range; make it from {mark.low:g} to {mark.high:g}")
            if isinstance(mark, msgspec.Meta):
                plain = list[Any] if isinstance(value, list) else annotation
                self._single(value.item() if isinstance(value, np.generic) else value, Annotated[plain, mark], place)
        return value

    def _one_of(self, value: Any, choices: Sequence[Any], place: str) -> Any:
        if value is None and (types.NoneType in choices or not self.strict):
            return None
        others = [choice for choice in choices if choice is not types.NoneType]
        others.sort(key=lambda choice: type(value) not in (choice, get_origin(choice)))  # its own type first
        problems = []
        for choice in others:
            try:
                return self.convert(value, choice, place)
            except Misfit as error:
                problems.append(error)
        raise problems[0]

    def _choice(self, value: Any, choices: Sequence[Any], place: str) -> Any:
        if any(type(value) is type(choice) and value == choice for choice in choices):
            return value
        words = [choice for choice in choices if isinstance(choice, str)]
        if isinstance(value, str) and (word := match_name(value, words)):
            return word
        _fail(place, f"unknown choice {reprlib.repr(value)}; {suggest(str(value), map(str, choices))}")

    def _single(self, value: Any, annotation: Any, place: str) -> Any:
        cls = get_origin(annotation) or annotation
        if cls in _NUMBERS:
            if isinstance(value, _NUMBERS[cls]) and (self.in_instance or cls is bool or type(value) is not bool):
                return value if self.in_instance else cls(value)
        elif cls is not Annotated and not hasattr(cls, "__total__") and isinstance(value, cls):
            return value
        try:
            return msgspec.convert(value, annotation)
        except (msgspec.ValidationError, TypeError) as error:
            _fail(place, error)

    def _anything(self, value: Any, place: str) -> Any:
        if type(value) in UNCHANGING:
            return value
        if isinstance(value, dict):
            return self._mapping(value, type(value), (), place)
        if type(value) in _COLLECTIONS:
            return self._collection(value, type(value), (), place)
        return self._record(value, type(value), place) if dataclasses.is_dataclass(value) else value

    def _mapping(self, value: dict[Any, Any], cls: type, parts: Sequence[Any], place: str) -> Any:
        if id(value) in self._done and not parts:
            return self._done[id(value)][1]
        self._done[id(value)] = value, value
        of_keys, of_items = [*parts, Any, Any][:2]
        items = {
            self._key(key, of_keys, place): self.convert(item, of_items, _within(place, key))
            for key, item in value.items()
        }
        fits = isinstance(value, cls) or not self.strict
        if fits and all(a is b and x is y for (a, x), (b, y) in zip(value.items(), items.items())):
            return value
        result = copy.copy(value) if fits else _ABSTRACT.get(cls, cls)()
        result.clear()
        for key, item in items.items():
            result[key] = item
        return result

    def _key(self, key: Any, annotation: Any, place: str) -> Any:
        try:
            return self.convert(key, annotation, place)
        except Misfit:
            if not isinstance(key, str):
                raise
        try:  # JSON has only text for keys
            return next(iter(msgspec.convert({key: None}, dict[annotation, None], str_keys=True)))
        except (msgspec.ValidationError, TypeError) as error:
            _fail(place, error)

    def _collection(self, value: Any, cls: type, parts: Sequence[Any], place: str) -> Any:
        if id(value) in self._done and not parts:
            return self._done[id(value)][1]
        self._done[id(value)] = value, value
        wanted = [parts[0] if parts else Any] * len(value)
        if cls is tuple and parts and parts[-1] is not ... and self.strict:
            if len(parts) != len(value):
                _fail(place, f"expected {len(parts)} values, not {len(value)}")
            wanted = list(parts)
        items = [self.convert(item, part, f"{place}[{n}]") for n, (item, part) in enumerate(zip(value, wanted), 1)]
        fits = isinstance(value, cls) or not self.strict
        if fits and all(old is new for old, new in zip(value, items)):
            return value
        if fits and isinstance(value, collections.deque):
            return collections.deque(items, value.maxlen)
        try:
            return (type(value) if fits and type(value) in _COLLECTIONS else _ABSTRACT.get(cls, cls))(items)
        except TypeError as error:  # an item of a set is not hashable
            _fail(place, error)

    def _record(self, value: Any, cls: Any, place: str) -> Any:
        if id(value) in self._done and isinstance(done := self._done[id(value)][1], cls):
            return done
        outer, self.in_instance = self.in_instance, isinstance(value, cls)
        try:
            self._done[id(value)] = value, value
            made = self._instance(value, place) if self.in_instance else self._from_fields(value, cls, place)
            self._done[id(value)] = value, made
            return made
        finally:
            self.in_instance = outer

    def _instance(self, value: Any, place: str) -> Any:
        cls = getattr(value, "_declared_type", type(value))
        old = {name: getattr(value, name) for name in annotations(cls)}
        new = self._fields(old, cls, place)
        if changes := {name: field for name, field in new.items() if field is not old[name]}:
            fill(value := copy.copy(value), changes)
        if self.strict and hasattr(cls, "__post_init__") and cls.__dataclass_fields__.keys() == old.keys():
            self._construct(cls, copy_of(new, {}), place)  # only for its checks
        return value

    def _from_fields(self, value: Any, cls: type, place: str) -> Any:
        if isinstance(value, dict):
            saved, version = value, value.version if isinstance(value, Unresolved) else 1
        else:  # of another class, which the stored name has led to
            saved, version = {name: getattr(value, name) for name in annotations(type(value))}, version_of(type(value))
        return self._construct(cls, self._fields(fields_today(cls, saved, version, place), cls, place), place)

    def _fields(self, fields: dict[str, Any], cls: Any, place: str) -> dict[str, Any]:
        hints, declared = annotations(cls), cls.__dataclass_fields__
        return {
            name: value if value is declared[name].default else self.convert(value, hints[name], _within(place, name))
            for name, value in fields.items()
        }

    def _construct(self, cls: Any, fields: dict[str, Any], place: str) -> Any:
        taken = {field.name for field in dataclasses.fields(cls) if field.init}
        try:
            made = cls(**{name: value for name, value in fields.items() if name in taken})
        except (ValueError, TypeError) as error:  # from the class's own checks
            _fail(place, error)
        fill(made, {name: value for name, value in fields.items() if name not in taken})
        return made
