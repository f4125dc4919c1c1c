"""The names under which types are saved, and how a saved name leads back to a type.

Types are named, not imported: a snapshot can only refer to classes that the program already has.
"""

import dataclasses
import enum
import functools
import itertools
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from engine.errors import EngineError
from engine.lazy import exports_of

T = TypeVar("T", bound=type)
R = TypeVar("R")
Migration = Callable[..., dict[str, Any]]


class UnknownType(ValueError):
    """A stored name is that of no class in this program."""


class _Declaration(NamedTuple):
    name: str | None = None
    version: int = 1
    migrate: Migration | None = None
    formerly: tuple[str, ...] = ()
    beside: type | None = None


_by_name: dict[str, type] = {}  # the latest class to be met under each name, and under each former one


def per_class(function: Callable[[type], R]) -> Callable[[type], R]:
    """`functools.cache`, for a function of a class. mypy does not count classes as hashable."""
    return functools.cache(function)


def stored(
    name: str | None = None,
    *,
    formerly: Sequence[str] = (),
    version: int = 1,
    migrate: Migration | None = None,
    beside: type | None = None,
) -> Callable[[T], T]:
    """Say how a dataclass is stored, so that old saves and files open after it is moved, renamed or changed.

    `name` is what saves call it from now on, in place of "module.Class", and `formerly` lists what they used to.
    Raise `version` when its fields change. `migrate(fields, version)` is then given the fields of each older
    instance as a dict, with the version that saved it, and returns today's fields. If `beside` names another
    component, its third argument is the one that the same entity has, or None.
    """
    if not isinstance(name, str | None):
        raise EngineError('stored needs its brackets, as in @stored("mygame.Hero")')
    if version > 1 and migrate is None:
        raise EngineError(f"a stored version of {version} needs `migrate`, to open what earlier ones saved")

    former_names = (formerly,) if isinstance(formerly, str) else tuple(formerly)

    def declare(cls: T) -> T:
        cls.__stored__ = _Declaration(name, version, migrate, former_names, beside)  # type: ignore[attr-defined]
        for known in (name, *former_names):
            if known:
                _by_name[known] = cls
        return cls

    return declare


def _declaration(cls: type) -> _Declaration:
    return vars(cls).get("__stored__", _Declaration())


def migrated_beside(cls: type) -> type | None:
    return _declaration(cls).beside


def version_of(cls: type) -> int:
    return _declaration(cls).version


def module_name(thing: Any) -> str:
    """That of a class or a function. A program that is run has the name by which a test would import it."""
    name: str = thing.__module__
    if name not in ("__main__", "__mp_main__"):  # the second is multiprocessing's
        return name
    program = vars(sys.modules[name])
    if spec := program.get("__spec__"):
        return spec.name
    return Path(program.get("__file__") or "__main__").stem


@per_class
def stored_name(cls: type) -> str:
    """Two classes with one name are one type, defined twice. The engine's names leave out the module."""
    if cls.__module__.startswith("engine."):
        default = f"engine.{cls.__name__}"
    else:
        default = f"{module_name(cls)}.{cls.__qualname__}"
    name = sys.intern(_declaration(cls).name or default)
    _by_name[name] = cls
    return name


_CORE = (
    "ai",
    "animation",
    "collision",
    "content.words",
    "input",
    "levels",
    "navigation",
    "physics",
    "runner.campaign",
    "scene",
    "scripts",
)


def known_type(name: str) -> type | None:
    """The class that goes by this stored name, if the program has met one."""
    return _defined_at(name) or _by_name.get(name)


def is_former_name(name: str) -> bool:
    """Whether some class has declared that it used to be saved under this."""
    return name in _by_name and name in _declaration(_by_name[name]).formerly


def is_known_as(cls: type, short_name: str) -> bool:
    """Whether the last part of its present name, or of a former one, is this, in small letters."""
    names = [cls.__name__, stored_name(cls), *_declaration(cls).formerly]
    return any(name.rpartition(".")[2].lower() == short_name for name in names)


def succeeds(new: type, old: type) -> bool:
    """Whether a class is a new definition of another with the same stored name, and not its sibling from a factory."""
    if _declaration(new).name:
        return True
    if "<locals>" in new.__qualname__:
        return False
    in_its_module = list(vars(sys.modules[new.__module__]).items()) if new.__module__ in sys.modules else []
    bound = {name: value for name, value in in_its_module if (value is new or value is old) and name[0] != "_"}
    return bound.get(new.__name__) is new or len(set(bound.values())) < 2


@per_class
def field_names(cls: type) -> tuple[str, ...] | None:
    """The fields of a dataclass, a named tuple, an attrs class or a msgspec Struct; else None."""
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls))
    if hasattr(cls, "__attrs_attrs__"):
        return tuple(attribute.name for attribute in cls.__attrs_attrs__)
    return getattr(cls, "_fields", None) if issubclass(cls, tuple | str) else getattr(cls, "__struct_fields__", None)


def _storable(thing: object) -> bool:
    if not isinstance(thing, type) or "_declared_type" in vars(thing):  # a window's class is not a type of its own
        return False
    marks = ("__dataclass_fields__", "__attrs_attrs__", "__struct_fields__")
    if any(mark in vars(base) for base in type.mro(thing) for mark in marks):
        return True
    return issubclass(thing, enum.Enum) or (issubclass(thing, tuple | str) and hasattr(thing, "_fields"))


def _all_types() -> Iterator[type]:
    pending, met = [object], set[int]()
    for cls in pending:  # the list grows as it is walked, so classes come in order of definition
        fresh = [child for child in type.__subclasses__(cls) if id(child) not in met]
        met.update(map(id, fresh))
        pending += fresh
        yield from filter(_storable, fresh)


def _defined_at(name: str) -> type | None:
    module, _, attribute = name.rpartition(".")
    found = vars(sys.modules[module]).get(attribute) if module in sys.modules else None
    return found if found is not None and _storable(found) else None


def find_type(name: str, fields: Collection[str], others: Collection[str] = ()) -> type:
    """The class that was saved under `name` with these fields. `others` are the other names in the same save."""
    if name.startswith("engine.") and not known_type(name):
        for package in _CORE:
            exports_of(f"engine.{package}")
    if found := known_type(name):
        return found
    alike = [cls for cls in _all_types() if cls.__name__ == name.rpartition(".")[2]]
    if exact := [cls for cls in alike if stored_name(cls) == name]:
        return exact[-1]
    moved = {stored_name(cls): cls for cls in alike if _may_have_moved(name, fields, cls)}
    nearness = {place: _shared_parts(place, name) for place in moved if place not in others}
    nearest = [place for place, shared in nearness.items() if shared == max(nearness.values())]
    if len(nearest) == 1:
        return moved[nearest[0]]
    advice = f'mark the class that it has become with @stored(formerly=["{name}"])'
    if nearest:
        raise ValueError(f"it holds {name}, which could be {' or '.join(sorted(nearest))}; {advice}")
    raise UnknownType(f"it holds {name}, which this program does not have; if it was renamed, {advice}")


def _shared_parts(a: str, b: str) -> int:
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(a.split("."), b.split(".")))))


def _may_have_moved(name: str, fields: Collection[str], cls: type) -> bool:
    """A class keeps to its own package, unless it was saved from a lone script. It never becomes one of Centari's."""
    package = cls.__module__.partition(".")[0]
    from_script = name.count(".") == 1 and not name.startswith("engine.") and package not in ("engine", "games")
    fits = _declaration(cls).migrate is not None or set(fields) <= set(field_names(cls) or ())
    return fits and (from_script or package == name.partition(".")[0])


def migrated(cls: type, fields: dict[str, Any], version: int, beside: Any = None) -> dict[str, Any]:
    """The saved fields of one instance as the class has them today, with defaults for those that it has gained."""
    declared = _declaration(cls)
    if version > declared.version:
        raise ValueError(f"a newer version of the game saved its {cls.__name__} (version {version})")
    if version < declared.version and declared.migrate:
        try:
            fields = dict(declared.migrate(fields, version, *([beside] if declared.beside else [])))
        except Exception as error:  # it is the game's own code, and may raise anything
            raise ValueError(f"the `migrate` of {cls.__name__} failed on version {version}: {error!r}") from error
    names = field_names(cls) or ()
    if tuple(fields) == names:
        return fields
    complete = fields | defaults(cls, fields)
    return {name: complete[name] for name in names}


def defaults(cls: type, saved: Collection[str]) -> dict[str, Any]:
    """Values for the fields that were not saved. If another has gone meanwhile, one may be the other renamed."""
    names = field_names(cls) or ()
    gone, gained = set(saved) - set(names), set(names) - set(saved)
    if gone and gained:
        problem = f"{cls.__name__} has no field {min(gone)!r}, which may have become {min(gained)!r}"
        advice = "its `migrate` must see to that" if _declaration(cls).migrate else "give it a `migrate`, with @stored"
        raise ValueError(f"{problem}; {advice}")
    found = dict(getattr(cls, "_field_defaults", {}))
    if dataclasses.is_dataclass(cls):
        for field in dataclasses.fields(cls):
            if field.default is not dataclasses.MISSING:
                found[field.name] = field.default
            elif field.default_factory is not dataclasses.MISSING and field.name not in saved:
                found[field.name] = field.default_factory()
    for name in names:
        if name not in saved and name not in found:
            raise ValueError(f"it lacks {cls.__name__}.{name}, which has no default")
    return {name: found[name] for name in names if name not in saved}
