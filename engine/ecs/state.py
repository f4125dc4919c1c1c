"""All that a snapshot holds besides entities: resources, waiting events, the tick, the generator and the counters."""

from collections import Counter
from functools import partial
from typing import Any, TypeVar

import numpy as np

from engine.ecs import emptying, membership
from engine.ecs.assets import Assets
from engine.ecs.catalogues import Catalogues
from engine.ecs.copying import UNCHANGING
from engine.ecs.entities import Entities
from engine.ecs.events import EventQueue
from engine.ecs.fields import kinds
from engine.ecs.runtime import layout
from engine.ecs.store import Store, declared_type
from engine.ecs.stored import defaults, stored_name
from engine.ecs.values import extras_of, rebuild
from engine.ecs.views import without_views
from engine.errors import EngineError
from engine.kernel import Array

A = TypeVar("A")

TICK = 1 / 60  # seconds
_last_version = membership.last_version.data


class State(Entities):
    """The part of a `World` that is data."""

    def __init__(self, seed: int, max_entities: int, assets: Assets) -> None:
        super().__init__(max_entities, assets)
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise EngineError(f"a seed is a whole number from 0 up, not {seed!r}")
        self._rng = np.random.default_rng(seed)
        self.stats: Counter[str] = Counter()
        self._resources: dict[str, Any] = {}  # by stored name
        self._resource_types: set[type] = set()  # every definition that has been met
        self._removed_resources: set[str] = set()  # the stored names of those that it has had, and has no more
        self._unsettled_names: set[str] = set()  # which a system takes as a resource if there is one, or as a component
        self.catalogues = Catalogues()  # the game's, so that snapshots can follow entries that are renamed
        self._events = EventQueue()
        self._watched_stores: list[Store] = []  # whose changes a system has asked for
        self._last_copies: dict[str, Any] = {}  # of resources, for checkpoints to share
        self._last_hashed: dict[type, tuple[bytes, object]] = {}  # a resource's fingerprint, and its part of a hash

    @property
    def tick(self) -> int:
        """How many ticks have been run."""
        return self._clock[layout.TICK]

    @tick.setter
    def tick(self, tick: int) -> None:
        self._clock[layout.TICK] = tick

    @property
    def rng(self) -> np.random.Generator:
        """The source of all chance in this world."""
        return self._rng

    @rng.setter
    def rng(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._renew_stamp()

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self.tick * TICK

    def clear(self) -> None:
        """Remove every entity, resource and event. Systems, stats, the tick and the generator stay."""
        self.despawn(self.entities())
        self._removed_resources.update(self._resources)
        self._resources.clear()
        self._renew_stamp()
        self._events.clear()

    def _start_afresh(self, resource: object) -> None:
        """Be as a new world that has been given this resource, but for the generator."""
        if self._watched_stores:
            self._watch_only([])
        name = stored_name(type(resource))
        if not self._unsettled_names.isdisjoint(self._resources.keys() ^ {name}):
            self._renew_stamp()
        while not emptying.has_emptied(id(self), id(emptying.NAMES), self._clock_address, self._events.address):
            for store in self._stores.values():
                store.clear(self._top)
        self._resources[name] = resource  # so that it counts as having been there all along
        self._keep_resource(resource)

    def set_resource(self, resource: A) -> A:
        """Keep a dataclass that belongs to the whole world, one of each type. Returns it."""
        return self._keep_resource(without_views(resource))

    def _keep_resource(self, resource: A) -> A:
        if (cls := type(resource)) not in self._resource_types:
            kinds(cls := declared_type(resource))
        name = self._names.get(cls) or self._name_of(cls)
        if cls not in self._resource_types or (name in self._unsettled_names and name not in self._resources):
            self._renew_stamp()
        self._resources[name] = resource
        _last_version[0] += 1  # so that a system in Python gives it to the entities that follow
        self._removed_resources.discard(name)
        self._resource_types.add(cls)
        return resource

    def resource(self, cls: type[A]) -> A:
        """The resource of this type."""
        if (found := self.find_resource(cls)) is None:
            raise EngineError(f"the world has no {cls.__name__}: call world.set_resource first")
        return found

    def find_resource(self, cls: type[A]) -> A | None:
        """The resource of this type, if there is one."""
        found = self._resources.get(stored_name(cls))
        if found is None:
            return None
        if cls in self._resource_types:
            if self._guard.watching:
                self._guard.resources[id(found)] = found
            return found
        kept = {name: getattr(found, name) for name in kinds(cls) if hasattr(found, name)}  # it was defined again
        try:
            return self.set_resource(rebuild(cls, kept | defaults(cls, kept)))
        except ValueError as error:
            raise EngineError(f"{cls.__name__} was defined again, and the resource does not fit it: {error}") from None

    def remove_resource(self, cls: type) -> None:
        """Drop the resource of this type, if there is one."""
        if (name := stored_name(cls)) in self._resources:
            self._drop_resource(name)

    def _drop_resource(self, name: str) -> None:
        del self._resources[name]
        self._removed_resources.add(name)
        if name in self._unsettled_names:
            self._renew_stamp()

    def emit(self, event: object) -> None:
        """Offer `event` to each system once: in this tick if it has yet to run, or else at its next run."""
        own = getattr(event, "__dict__", None)
        if own is None:
            event = without_views(self._plain(event))
        elif type(own) is not dict:
            name = getattr(event, "__name__", event)
            raise EngineError(f"{name} is a class: emit an instance, {name}(...)")
        elif "_row" in own:
            own = vars(event := self._plain(event))
        for value in own.values() if own else ():
            if type(value) not in UNCHANGING:
                _copy_views_in(vars(event))
                break
        self._events.emit(self._names.get(type(event)) or self._name_of(type(event)), event)

    def _plain(self, event: object) -> object:
        """A copy, if it is a component."""
        if not hasattr(event, "_declared_type"):
            return event
        cls = declared_type(event)
        return rebuild(cls, {name: getattr(event, name) for name in kinds(cls)} | extras_of(event))

    def events(self, cls: type[A]) -> list[A]:
        """The events of this type, in order, that are new since the system's last run; between ticks, the last tick's.

        Asking twice in one run gives them twice. A run that does not ask passes them over.
        """
        return self._events.read(stored_name(cls)) if isinstance(cls, type) else []

    def added(self, cls: type) -> list[int]:
        """The entities that have gained this component since the system's last run, and still have it.

        The first call of `added` or `removed` for a type counts all that have it by then.
        """
        return [entity for entity in self._changes(True, cls) if self.has(entity, cls)]

    def removed(self, cls: type) -> list[int]:
        """The entities that have lost this component since the system's last run, by `remove` or by a despawn."""
        return self._changes(False, cls)

    def _copy_views(self) -> None:
        met = set[int]()
        without_views([one for one in self._resources.values() if not hasattr(one, "_holds_no_views")], met)
        without_views(self.stats, met)
        for queue in self._events.each_queue():
            without_views(queue, met)
        for store in self._stores.values():
            for name in store.objects:
                rows, column = store.occupied(self._top), store.arrays[name]
                for row, value in zip(rows.tolist(), column[rows].tolist()):
                    if (clean := without_views(value, met)) is not value:
                        column[row] = clean

    def _changes(self, gained: bool, cls: type) -> list[int]:
        store = self._store(cls)
        if store.watcher is None:
            self._watch(cls)
            self._note_change(stored_name(cls), True, self.rows(cls))
        batches = self._events.read(_change_kind(stored_name(cls), gained))
        return list(dict.fromkeys(entity for batch in batches for entity in batch.tolist()))

    def _watch(self, cls: type) -> None:
        store = self._store(cls)
        store.watcher = partial(self._note_change, stored_name(cls))
        self._watched_stores.append(store)

    def _watch_only(self, types: list[type]) -> None:
        while self._watched_stores:
            self._watched_stores.pop().watcher = None
        for cls in types:
            self._watch(cls)

    def _watched(self) -> list[type]:
        return sorted({store.type for store in self._watched_stores}, key=stored_name)

    def _note_change(self, name: str, gained: bool, rows: Array) -> None:
        if len(rows):
            self._events.emit(_change_kind(name, gained), self.ids[rows])


def _copy_views_in(fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if type(value) is np.ndarray:  # any view may be of an array that its system goes on to change
            fields[name] = value if value.base is None else value.copy()
        elif type(value) not in UNCHANGING:
            fields[name] = without_views(value)


def _change_kind(name: str, gained: bool) -> str:
    return f"{'added' if gained else 'removed'} {name}"
