"""Follows the entries of a game's catalogues through its updates, in whatever was stored with their names.

No field says that it refers to a catalogue. One is taken to if every text that it holds was the name of an entry.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

Renames = dict[str, dict[str, str]]  # by place, then by old name
_SEQUENCES = {"list": 1, "tuple": 1, "set": 1, "frozenset": 1, "deque": 2, "objects": 2}  # where their items start
_MAPPINGS = {"dict": 1, "Counter": 1, "OrderedDict": 1, "defaultdict": 2}
_NOT_REFERENCES = ("engine.Actions", "engine.Players", "engine.Outcome")  # actions, and words for people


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

    def gather(self, encoded: Any, place: str) -> "Texts":
        if type(encoded) is str:
            self.places[place].add(encoded)
        elif type(encoded) is list:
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
        referring = [names for names in texts.places.values() if all(n in self.entries for n in names if n)]
        return {name: sorted(self.entries[name]) for name in sorted(set[str]().union(*referring)) if name}

    def renames(self, texts: Callable[[], Texts], stored: Mapping[str, list[str]] | None) -> Renames:
        """What to change in stored texts. `stored` is what `among` gave then, or None if that was not kept.

        It raises ValueError for an entry that has gone, or whose new name cannot be told.
        """
        if not self.entries:
            return {}
        if stored is None:
            then = {name: self.entries.get(name, set()) | set(new) for name, new in self.formerly.items()}
            changed, then = set(then), self.entries | then
        else:
            then = {name: set(catalogues) for name, catalogues in stored.items()}
            changed = {name for name in then if any(self._now(name, one) != name for one in then[name])}
        found = Renames()
        for place, names in texts().places.items() if changed else ():
            names = names - {""}
            if names & changed and names <= then.keys():
                in_common = set.intersection(*(then[name] for name in names))
                found[place] = {name: self._new_name(place, name, in_common or then[name]) for name in names & changed}
        return found

    def _now(self, name: str, catalogue: str) -> str | None:
        """The entry's present name, or None if it has gone."""
        if catalogue in self.formerly.get(name, {}):
            return self.formerly[name][catalogue]
        having = self.entries.get(name, set())
        if catalogue in having:
            return name
        if any(catalogue in others for others in self.entries.values()):
            return None
        return name if having else next(iter(self.formerly.get(name, {}).values()), None)  # its class was renamed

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
