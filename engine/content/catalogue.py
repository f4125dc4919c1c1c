"""Catalogues: TOML files whose every table is an entry of one dataclass."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from engine.content.data import Converter, Known, merged, parse_toml
from engine.content.files import StrPath
from engine.ecs.catalogues import Catalogues
from engine.ecs.fields import annotations

T = TypeVar("T")

_listing: ContextVar[Catalogues | None] = ContextVar("listing", default=None)


@contextmanager
def listing(catalogues: Catalogues) -> Iterator[None]:
    """Add to `catalogues` the entries of each one that is read inside the block."""
    token = _listing.set(catalogues)
    try:
        yield
    finally:
        _listing.reset(token)


class _Entry(NamedTuple):
    """As it is written: the one that it is like, if any, and its own keys."""

    base: str | None
    keys: dict[str, Any]


def _lineage(name: str | None, entries: Mapping[str, _Entry]) -> Iterator[str]:
    """The entry, the one that it is like, and so on."""
    while name is not None:
        yield name
        name = entries[name].base


def _whole(name: str, entries: Mapping[str, _Entry], wholes: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Its keys over those that it inherits. `wholes` keeps what has been worked out."""
    pending = []
    for one in _lineage(name, entries):
        if one in wholes:
            break
        pending.append(one)
    for one in reversed(pending):
        base, keys = entries[one]
        wholes[one] = keys if base is None else merged(wholes[base], keys)
    return wholes[name]


def _changed(name: str, base: str | None, given: dict[str, Any], entries: Mapping[str, _Entry]) -> _Entry:
    old = entries.get(name, _Entry(None, {}))
    if base is None or base == name:
        return _Entry(old.base, merged(old.keys, given))
    if name in entries and name in _lineage(base, entries):  # each would be like the other, so this one takes a copy
        return _Entry(None, merged(_whole(base, entries, {}), given))
    return _Entry(base, given)


def read_catalogue(paths: StrPath | list[Any], cls: type[T], known: Known | None = None) -> dict[str, T]:
    """Each `[table]` of the files as a dataclass, by name.

    A later file adds entries, or changes just the keys that it gives. `like = "other"` takes from an earlier entry
    all that this one does not give, with any changes that later files make to it. Tables are merged at every depth,
    and a list is replaced whole. `formerly = ["old"]` lists the names under which an entry may be in players' files.
    """
    entries: dict[str, _Entry] = {}
    records: dict[str, T] = {}
    names: dict[str, str] = {}  # by their folded case
    formerly: dict[str, str] = {}
    follows_renames = "formerly" not in annotations(cls)  # as a `Binding` does for itself
    keys = list(dict.fromkeys([*annotations(cls), "like", "formerly"]))
    wholes: dict[str, dict[str, Any]] = {}
    for path in paths if isinstance(paths, list) else [paths]:
        source, file = parse_toml(path)
        converter, spellings = Converter(source, known or {}), dict[str, str]()
        for written, table in file.items():
            name = names.setdefault(written.casefold(), sys.intern(written))
            if (first := spellings.setdefault(name, written)) != written:
                converter.fail("", f"[{first}] and [{written}] differ only in letter case; rename or remove one")
            given, base = converter.keys(table, keys, name), None
            if "like" in given:
                like = given.pop("like")
                base = converter.choose(names.get(str(like).casefold(), like), entries, f"{name}.like", "entry")
            if follows_renames and "formerly" in given:
                listed = given.pop("formerly")
                olds = converter.convert([listed] if isinstance(listed, str) else listed, list[str], f"{name}.formerly")
                for old in olds:
                    if formerly.setdefault(old, name) != name:
                        converter.fail(f"{name}.formerly", f"{old!r} is already a former name of [{formerly[old]}]")
            entries[name] = _changed(name, base, given, entries)
        earlier, wholes = wholes, {}
        for name in dict.fromkeys([*spellings, *entries]):  # a mistake is named where it is written, not in an heir
            if _whole(name, entries, wholes) != earlier.get(name) or name in spellings:
                records[name] = converter.record(wholes[name], cls, name)
        if reused := sorted(formerly.keys() & entries.keys()):
            converter.fail(f"{formerly[reused[0]]}.formerly", f"{reused[0]!r} is still the name of an entry")
    if follows_renames and (catalogues := _listing.get()):
        catalogues.add(cls.__name__, records, formerly)
    return records
