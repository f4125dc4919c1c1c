"""Reads and writes `settings.json` value by value, so that no mistake in it, or second copy of the game, loses any."""

from typing import Any

import msgspec

from engine.app.shell.records import Settings
from engine.content import from_table
from engine.errors import EngineError
from engine.runner import Storage

NAME = "settings.json"
_GROUPS = ("volumes", "bindings", "options", "comfort")
_ABSENT = object()
Values = dict[tuple[str, ...], Any]  # by a key, or by a group and a key


def _values(table: dict[str, Any]) -> Values:
    found = Values()
    for key, value in table.items():
        grouped = key.lower() in _GROUPS and isinstance(value, dict)
        found |= {(key, inner): one for inner, one in value.items()} if grouped else {(key,): value}
    return found


def _put(table: dict[str, Any], place: tuple[str, ...], value: Any) -> None:
    """`_ABSENT` takes the value out."""
    if len(place) == 2 and not isinstance(table.get(place[0]), dict):
        table[place[0]] = {}
    holder = table[place[0]] if len(place) == 2 else table
    for key in [key for key in holder if key.lower() == place[-1].lower()]:
        del holder[key]
    if value is not _ABSENT:
        holder[place[-1]] = value


class SettingsFile:
    def __init__(self, storage: Storage) -> None:
        self._storage, valid = storage, dict[str, Any]()
        for (key, *inner), value in _values(storage.read_table(NAME, Settings)).items():
            _put(alone := dict[str, Any](), place := (key.lower(), *inner), value)
            try:
                from_table(alone, Settings, str(storage.place(NAME)))
                _put(valid, place, value)
            except EngineError as error:
                storage.report(f"{error}; it is ignored")
        self.settings = from_table(valid, Settings, NAME)
        self._stored = _values(msgspec.to_builtins(self.settings))

    def save(self) -> None:
        """Write what has changed here into the file as it is now."""
        now = _values(msgspec.to_builtins(self.settings))

        def change(table: dict[str, Any]) -> None:
            for place in self._stored | now:
                if not table_exists or now.get(place, _ABSENT) != self._stored.get(place, _ABSENT):
                    _put(table, place, now.get(place, _ABSENT))

        table_exists = self._storage.exists(NAME)
        if (now != self._stored or not table_exists) and self._storage.update_table(NAME, Settings, change):
            self._stored = now
