"""Follows the entries of a game's catalogues through its updates, in whatever was stored with their names.

A field refers to a catalogue if it is marked with `Ref`, and does not if it is `FreeText`. Any other is taken to if
every text that it holds was the name of an entry.
"""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from typing import Annotated, Any, get_args

from engine.ecs.fields import annotations
from engine.ecs.stored import known_type, per_class

Renames = dict[str, dict[str, str]]  # by place, then by old name
_SEQUENCES = {"list": 1, "tuple": 1, "set": 1, "frozenset": 1, "deque": 2, "objects": 2}  # where their items start
_MAPPINGS = {"dict": 1, "Counter": 1, "OrderedDict": 1, "defaultdict": 2}
_NOT_REFERENCES = ("engine.Actions", "engine.Players", "engine.Outcome")  # actions, and words for people


class EntryMark:
    """In an annotation, it says that the text names a catalogue's entry."""


FreeText = Annotated[str, "free text"]  # text, such as a player's name, that never names a catalogue's entry


def _refers(hint: object) -> bool | None:
    """None if the annotation does not say."""
    if isinstance(hint, EntryMark) or hint == FreeText:
        return isinstance(hint, EntryMark)
    return next((said for part in get_args(hint) if (said := _refers(part)) is not None), None)


@per_class
def marked_fields(cls: type) -> dict[str, bool]:
    """For each field that says so, whether it refers to a catalogue."""
    hints = annotations(cls) if dataclasses.is_dataclass(cls) else {}
    return {name: said for name, hint in hints.items() if (said := _refers(hint)) is not None}


def _parts(encoded: Any, place: str, by_key: bool) -> Iterator[tuple[Any, Any, str]]:
    """What an encoded value holds: each part as its container, its key there, and its place, such as "Hero.weapon"."""
    tag = encoded[0]
    if tag in _SEQUENCES:
        for n in range(_SEQUENCES[tag], len(encoded)):
            yield encoded, n, place
    elif tag in _MAPPINGS:
        keys, items = f"{place} (a key)", f"{place}[]"
        for n in range(_MAPPINGS[tag], len(encoded) - 1, 2):
            yield encoded, n, keys
            yield encoded, n + 1, f"{place}.{encoded[n]}" if by_key and type(encoded[n]) is str else items
    elif tag in ("record", "named") and encoded[1] not in _NOT_REFERENCES:
        owner = encoded[1].rpartition(".")[2] or place
        for name in encoded[3]:
            yield encoded[3], name, f"{owner}.{name}"


class Texts:
    """Those of some encoded values, by place. With `by_key`, a dict may be a record, so each key is a place."""

    def __init__(self, by_key: bool = False) -> None:
        self.by_key = by_key
        self.places: dict[str, set[str]] = defaultdict(set)
        self._marks: dict[str, bool] = {}  # by field, as "Hero.weapon"

    def note_class(self, stored_name: str) -> None:
        if cls := known_type(stored_name):
            owner = stored_name.rpartition(".")[2]
            self._marks |= {f"{owner}.{name}": refers for name, refers in marked_fields(cls).items()}

    def referring(self, entries: Container[str]) -> Iterator[tuple[str, set[str]]]:
        """Each place that refers to a catalogue, with those of the `entries` that it holds."""
        for place, texts in self.places.items():
            names = {text for text in texts if text in entries}
            field = re.match(r"\w*\.?\w*", place)
            marked = self._marks.get(field[0]) if field else None
            if marked or (marked is None and texts - {""} == names):
                yield place, names

    def gather(self, encoded: Any, place: str) -> "Texts":
        if type(encoded) is str:
            self.places[place].add(encoded)
        elif type(encoded) is list:
            if encoded[0] == "record":
                self.note_class(encoded[1])
            for container, key, inner in _parts(encoded, place, self.by_key):
                if type(part := container[key]) in (str, list):
                    self.gather(part, inner)
        return self


def renamed(encoded: Any, place: str, renames: Renames, by_key: bool = False) -> Any:
    """The encoded value with its texts renamed. Lists and tables are changed in place."""
    if type(encoded) is str:
        return renames.get(place, {}).get(encoded, encoded)
    if type(encoded) is list:
        for container, key, inner in _parts(encoded, place, by_key):
            container[key] = renamed(container[key], inner, renames, by_key)
        if encoded[0] in _MAPPINGS and f"{place} (a key)" in renames:
            keys = Counter(key for key in encoded[_MAPPINGS[encoded[0]] :: 2] if type(key) is str)
            if merged := [key for key, count in keys.items() if count > 1]:
                advice = "make the keys FreeText, and join them in a `migrate`"
                raise ValueError(f"{place} has a value for {merged[0]!r} and one for a former name of it; {advice}")
    return encoded


class Catalogues:
    """The names that a game's catalogues have now. A catalogue is called after the class of its entries."""

    def __init__(self) -> None:
        self.entries: dict[str, set[str]] = {}  # by name, the catalogues that have it
        self.formerly: dict[str, dict[str, str]] = {}  # by former name, then by catalogue

    def add(self, catalogue: str, names: Iterable[str], formerly: Mapping[str, str]) -> None:
        for name in names:
            self.entries.setdefault(name, set()).add(catalogue)
        for old, new in formerly.items():
            self.formerly.setdefault(old, {})[catalogue] = new

    def among(self, texts: Texts) -> dict[str, list[str]]:
        """To be stored beside them: those that refer to entries, each with its catalogues."""
        referring = [names for _, names in texts.referring(self.entries)]
        return {name: sorted(self.entries[name]) for name in sorted(set[str]().union(*referring)) if name}

    def renames(
        self, texts: Callable[[], Texts], stored: Mapping[str, list[str]] | None, *, lenient: bool = False
    ) -> Renames:
        """What to change in stored texts. `stored` is what `among` gave then, or None if that was not kept.

        It raises ValueError for an entry that has gone, or whose new name cannot be told. If it is `lenient`, such
        a name stays as it is, and so does one whose new name is there already.
        """
        if not self.entries:
            return {}
        if stored is None:
            then = {name: self.entries.get(name, set()) | set(new) for name, new in self.formerly.items()}
            changed, then = set(then), self.entries | then
        else:
            then = {name: set(catalogues) for name, catalogues in stored.items()}
            changed = {name for name in then if any(self._now(name, one) != name for one in then[name])}
        if not changed:
            return {}
        found: Renames = defaultdict(dict)
        for place, names in texts().referring(then):
            for name in sorted(names & changed):
                in_common = set.intersection(*(then[other] for other in names))
                with suppress(ValueError) if lenient else nullcontext():
                    new = self._new_name(place, name, in_common or then[name])
                    if not (lenient and new in names | set(found[place].values())):
                        found[place][name] = new
        return dict(found)

    def _now(self, name: str, catalogue: str) -> str | None:
        """The entry's present name, or None if it has gone."""
        if catalogue in self.formerly.get(name, {}):
            return self.formerly[name][catalogue]
        having = self.entries.get(name, set())
        if catalogue in having:
            return name
        if any(catalogue in others for others in self.entries.values()):
            return None
        # Its class was renamed, or the game has not read that catalogue as it loaded.
        return name if having else next(iter(self.formerly.get(name, {}).values()), name)

    def _new_name(self, place: str, name: str, catalogues: set[str]) -> str:
        now = {catalogue: self._now(name, catalogue) for catalogue in sorted(catalogues)}
        present = {new for new in now.values() if new is not None}
        if len(present) == 1:
            return present.pop()
        which = " or ".join(now)
        if present:
            raise ValueError(f"{place} names the {which} {name!r}, and only one of those was renamed; rename both")
        advice = f'give the entry that takes its place formerly = ["{name}"]'
        raise ValueError(f"{place} names the {which} {name!r}, which the game no longer has; {advice}")
