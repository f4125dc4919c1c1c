"""TOML files read into dataclasses. A mistake is reported with its file, its entry and the likely fix."""

import dataclasses
import math
import re
import reprlib
import sys
import tomllib
import types
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, NoReturn, TypeVar, Union, get_args, get_origin

from engine.content.assets import find
from engine.content.files import StrPath, read_text
from engine.ecs.catalogues import EntryMark
from engine.ecs.fields import Kind, annotations
from engine.errors import EngineError, suggest

T = TypeVar("T")
Known = Mapping[str, Collection[str]]


@dataclasses.dataclass(frozen=True)
class Range:
    """Marks a number that a data file must keep from `low` to `high`: `Annotated[int, Range(1, 9)]`."""

    low: float = -math.inf
    high: float = math.inf


@dataclasses.dataclass(frozen=True)
class Ref(EntryMark):
    """Marks text that names one of `known[kind]`: `Annotated[str, Ref("weapon")]`. A field with a default may be ""."""

    kind: str


Positive = Annotated[float, Range(1e-9)]  # in a data file, a number above 0
Unsigned = Annotated[float, Range(0)]  # in a data file, a number that is at least 0
Share = Annotated[float, Range(0, 1)]  # in a data file, a number from 0 to 1
Degrees = Annotated[float, "degrees"]  # written in degrees, read as radians

MAX_NESTING = 64  # parts of a dotted key
_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_PART}\.[ \t]*+){{{MAX_NESTING}}}", re.MULTILINE)
_LARGEST = 1e18  # fits a column of whole numbers, and its square is still a finite float
_WORDS = {
    float: "a number",
    int: "a whole number",
    bool: "true or false",
    str: "text in quotes",
    list: "a list in [brackets]",
    dict: "a table",
}


def match_name(word: str, names: Collection[str]) -> str | None:
    """The name that `word` means, whatever its letter case."""
    if word in names:
        return word
    folded = word.casefold()
    return folded if folded in names else next((name for name in names if name.casefold() == folded), None)


def _interned(value: Any) -> Any:
    """Systems look names up in every tick, which is quickest if equal ones are the same object."""
    return sys.intern(value) if type(value) is str else value


def _default(cls: Any, name: str, start: Any) -> Any:
    """What a field would hold if the file left it out. None stands for a record with just its class's defaults."""
    if start is not None:
        return getattr(start, name)
    field = cls.__dataclass_fields__[name]
    if field.default_factory is dataclasses.MISSING:
        return field.default
    return None if isinstance(field.default_factory, type) else field.default_factory()


@dataclasses.dataclass
class Converter:
    source: str
    known: Known

    def fail(self, place: str, problem: object) -> NoReturn:
        raise EngineError(": ".join(filter(None, (self.source, place.lstrip("."), str(problem))))) from None

    def choose(self, value: Any, names: Collection[str], place: str, what: str) -> str:
        return match_name(str(value), names) or self.fail(
            place, f"unknown {what} {value!r}; {suggest(str(value), names)}"
        )

    def table(self, value: Any, place: str) -> dict[str, Any]:
        return value if isinstance(value, dict) else self.fail(place, f"expected a table, not {reprlib.repr(value)}")

    def keys(self, value: Any, names: Collection[str], place: str) -> dict[str, Any]:
        given = {self.choose(key, names, place, "key"): item for key, item in self.table(value, place).items()}
        return given if len(given) == len(value) else self.fail(place, "a key is given twice, in different case")

    def convert(self, value: Any, annotation: Any, place: str) -> Any:
        origin, args = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            value = self.convert(value, args[0], place)
            for mark in args[1:]:
                value = self.marked(value, mark, place)
            return value
        if origin in (Union, types.UnionType):
            return self._one_of(value, args, place)
        if origin is Literal:
            return self._literal(value, args, place)
        if origin is dict:
            entries = self.table(value, place).items()
            return {_interned(k): self.convert(v, args[1], f"{place}.{k}") for k, v in entries}
        if origin in (list, tuple):
            if not isinstance(value, list):
                self.fail(place, f"expected a list in [brackets], not {reprlib.repr(value)}")
            items = (args[0],) * len(value) if origin is list or args[-1] is ... else args
            if len(items) != len(value):
                self.fail(place, f"expected {len(items)} values, not {len(value)}")
            return origin(self.convert(v, t, f"{place}[{n}]") for n, (v, t) in enumerate(zip(value, items), 1))
        if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
            return self.record(value, annotation, place)
        if annotation is Any:
            return value
        if type(value) in (int, float) and _LARGEST < abs(value) < math.inf:
            self.fail(place, f"it is too large; keep it within {_LARGEST:g} of 0")
        if annotation is float and type(value) is int:
            value = float(value)
        if type(value) is not annotation and annotation not in _WORDS:
            kind = getattr(annotation, "__name__", annotation)
            self.fail(place, f"a data file cannot give a field of the type {kind}")
        if type(value) is not annotation or (annotation is float and not math.isfinite(value)):
            self.fail(place, f"expected {_WORDS[annotation]}, not {reprlib.repr(value)}")
        return _interned(value)

    def _one_of(self, value: Any, choices: tuple[Any, ...], place: str) -> Any:
        """As the first type that it fits. TOML has no None, so that is never meant."""
        problems = []
        for choice in choices:
            if choice is not types.NoneType:
                try:
                    return self.convert(value, choice, place)
                except EngineError as error:
                    problems.append(error)
        raise problems[0]

    def _literal(self, value: Any, choices: tuple[Any, ...], place: str) -> Any:
        if any(type(value) is type(choice) and value == choice for choice in choices):
            return value
        word = match_name(str(value), [choice for choice in choices if isinstance(choice, str)])
        if word is None:
            self.fail(place, f"unknown choice {value!r}; {suggest(str(value), list(map(str, choices)))}")
        return word

    def marked(self, value: Any, mark: Any, place: str) -> Any:
        if isinstance(mark, Range) and not mark.low <= value <= mark.high:
            low = "above 0" if mark.low == 1e-9 else f"at least {mark.low:g}"
            self.fail(
                place, f"{value:g} is out of range; make it {low if value < mark.low else f'at most {mark.high:g}'}"
            )
        if isinstance(mark, Ref) and mark.kind in self.known:
            if not value:
                self.fail(place, f"it cannot be empty; {suggest('', self.known[mark.kind])}")
            return self.choose(value, self.known[mark.kind], place, mark.kind)
        if isinstance(mark, Kind):
            try:
                checked = mark.one(value)
            except (TypeError, ValueError) as error:
                self.fail(place, error if isinstance(error, EngineError) else f"{value!r} will not do: {error}")
            return tuple(map(float, checked)) if mark.shape else value
        return math.radians(value) if mark == "degrees" else value

    def record(self, value: Any, cls: Any, place: str, start: Any = None) -> Any:
        """`start` is an instance whose values stand for the keys that are not given."""
        hints = annotations(cls)
        given = self.keys(value, hints, place)
        required = [f.name for f in dataclasses.fields(cls) if f.default is f.default_factory is dataclasses.MISSING]
        if start is None and (missing := [name for name in required if name not in given]):
            self.fail(place, f"{missing[0]!r} is missing; add a line: {missing[0]} = ...")
        fields = {}
        for key, item in given.items():
            converter = Converter(self.source, {}) if item == "" and key not in required else self
            default = _default(cls, key, start) if isinstance(item, dict) else None
            if dataclasses.is_dataclass(default) and type(default) is hints[key]:
                fields[key] = converter.record(item, hints[key], f"{place}.{key}", default)
            else:
                fields[key] = converter.convert(item, hints[key], f"{place}.{key}")
        try:
            return cls(**fields) if start is None else dataclasses.replace(start, **fields)
        except ValueError as error:  # from the class's own checks
            self.fail(place, error)


def parse_toml(path: StrPath) -> tuple[str, dict[str, Any]]:
    file = find(path)
    text = read_text(file)
    if found := _LONG_KEY.search(text):  # the parser's memory grows with the square of a key's length
        number = text.count("\n", 0, found.start()) + 1
        raise EngineError(f"{file}: the key on line {number} has over {MAX_NESTING} parts")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip(" \t\r") if place else ""
        shown = f": {line[:80]!r}" if line else ""  # quoted, so that an invisible character shows
        raise EngineError(f"{file}: {error}{shown}") from None
    inner: list[Any] = [table]
    for _ in range(2 * MAX_NESTING):
        items = [item for outer in inner for item in (outer.values() if isinstance(outer, dict) else outer)]
        if not (inner := [item for item in items if isinstance(item, dict | list)]):
            return str(file), table
    raise EngineError(f"{file}: its tables and lists are nested over {2 * MAX_NESTING} deep")


def merged(base: Any, changes: Any) -> Any:
    """Tables are merged key by key, at every depth and in any letter case. Any other value, a list too, is replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    result, free = dict(base), {key.casefold(): key for key in base if key not in changes}
    for written, value in changes.items():
        key = written if written in base else free.pop(written.casefold(), written)
        result[key] = merged(base.get(key), value)
    return result


def read_data(path: StrPath, cls: type[T], known: Known | None = None) -> T:
    """The whole file as one dataclass. `known` gives the names that each kind of `Ref` may take."""
    source, table = parse_toml(path)
    return from_table(table, cls, source, known)


def from_table(table: Any, cls: type[T], source: str, known: Known | None = None) -> T:
    """Plain data, as from TOML or JSON, checked and made into a dataclass. `source` names it in any message."""
    return Converter(source, known or {}).convert(table, cls, "")
