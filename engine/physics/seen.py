"""Finds what has been written to components since the solver was last told of them."""

from dataclasses import dataclass, field

import numpy as np

from engine.ecs import World, row_of
from engine.kernel import Array, kernel

_SLACK = 1e-9  # a trip through a parent's frame changes a place by less


@kernel(lean=True)
def _note(column: Array, has: Array, rows: Array, kept: Array, changed: Array) -> None:
    for n, row in enumerate(rows):
        for k in range(column.shape[1]):
            value = column[row, k] if has[row] else 0  # what a row without the component holds depends on history
            if value != kept[n, k] and not abs(value - kept[n, k]) <= _SLACK:
                kept[n, k], changed[n] = value, True


@dataclass
class Seen:
    """Some entities, in the order of their rows, with the solver's handle and the last known values for each."""

    ids: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    handles: Array = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    values: dict[str, Array] = field(default_factory=dict)

    def follow(self, ids: Array) -> tuple[Array, "Seen | None"]:
        """Take up another set of entities. Returns which of them are new, and if any came or went, those that went."""
        if np.array_equal(ids, self.ids):
            return np.zeros(len(ids), np.bool_), None
        stay, new = np.isin(self.ids, ids), ~np.isin(ids, self.ids)

        def moved(old: Array) -> Array:
            array = np.zeros((len(ids), old.shape[1]), old.dtype)
            array[~new] = old[stay]
            return array

        gone = Seen(self.ids[~stay], self.handles[~stay], {name: old[~stay] for name, old in self.values.items()})
        self.ids, self.handles = ids, moved(self.handles)
        self.values = {name: moved(old) for name, old in self.values.items()}
        return new, gone

    def changes(self, world: World, *wanted: tuple[type, str]) -> Array:
        """For which entities any of these fields has changed. Each is a class and names with spaces between."""
        rows, changed = row_of(self.ids), np.zeros(len(self.ids), np.bool_)
        for cls, names in wanted:
            store, fields = world._store(cls), names.split()
            if not len(world.rows(cls)) and f"{cls.__name__}.{fields[0]}" not in self.values:
                continue
            for name in fields:
                self._note(f"{cls.__name__}.{name}", store.arrays[name], store.has, rows, changed)
        return changed

    def changes_in(self, name: str, values: Array) -> Array:
        """The same, for something that is worked out for each entity."""
        changed = np.zeros(len(values), np.bool_)
        self._note(name, values, ~changed, np.arange(len(values)), changed)
        return changed

    def _note(self, key: str, column: Array, has: Array, rows: Array, changed: Array) -> None:
        column = column if column.ndim == 2 else column.reshape(len(column), 1)
        column = column.view(np.int8) if column.dtype == np.bool_ else column
        if key not in self.values:
            self.values[key] = np.zeros((len(rows), column.shape[1]), column.dtype)
        _note(column, has, rows, self.values[key], changed)

    def last(self, name: str, width: int) -> Array:
        """A field's values as they were when last looked at; zeros where there is no such component."""
        return self.values[name] if name in self.values else np.zeros((len(self.ids), width))

    def place_of(self, entity: int) -> int:
        """Where the entity is in `ids`, or -1."""
        place = int(np.searchsorted(row_of(self.ids), row_of(entity)))
        return place if place < len(self.ids) and self.ids[place] == entity else -1
