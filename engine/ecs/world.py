"""A world: its state, and the systems that run on it."""

import hashlib
import importlib
import inspect
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import esper

from engine.ecs import snapshot
from engine.ecs.assets import Assets, current_assets
from engine.ecs.bridge import Bridge
from engine.ecs.checkpoint import Checkpoint
from engine.ecs.entities import MAX_ENTITIES, NOBODY
from engine.ecs.plugin import SERVICES, Plugin, missing_requirements, systems_of
from engine.ecs.schedule import Other, Schedule, Scheduled, declares_a_place, means, redefines
from engine.ecs.state import State
from engine.ecs.ticks import Ticks
from engine.errors import EngineError

# What a copy takes, besides the state.
_SETTINGS = ("schedule", "warn_of_unserved", "catalogues", "commands", "_plugins", "_bringers")
_SCRIPTS = "engine.RunningScripts"  # the resource, which `engine.scripts` defines
Handle_co = TypeVar("Handle_co", covariant=True)


class _Script(Protocol[Handle_co]):
    def _start_in(self, world: Any, arguments: Sequence[Any], keywords: dict[str, Any], owner: int) -> Handle_co: ...


class _ScriptRunner(Protocol):
    @property
    def scripts(self) -> object: ...

    def tick(self, scale: float) -> None: ...


@dataclass(eq=False)
class _Installed:
    plugin: Plugin
    asked_for: bool  # or else it came as a requirement, and gives way to one that is


class World(State):
    """Everything that a tick reads and writes. `copy.deepcopy` and `pickle` give a copy that goes on as it does."""

    def __init__(self, seed: int = 0, max_entities: int = MAX_ENTITIES, assets: Assets | None = None) -> None:
        super().__init__(seed, max_entities, assets or current_assets())
        self.schedule = Schedule()
        self.warn_of_unserved = True  # whether a component that lacks its system warns, once
        self.commands: dict[str, type] = {}  # by name, the types of event that a player may send
        self._bringers: dict[type, Plugin] = {}  # every plugin that it has had, for the resources that they bring
        self._plugins: list[_Installed] = []
        self._settled: set[type] = set()  # the components that are known to be served, or that have been warned of
        self._unsettled, self._stores_seen = list[type](), 0
        self._services_checked_at = -1  # its version
        self._scripts: _ScriptRunner | None = None
        self._ticks = Ticks(self)
        self._bridge = Bridge(self, self.schedule, self._ticks.turns)
        self._activate = self._bridge.activate
        self._activate()

    def __reduce__(self) -> tuple[Any, ...]:
        settings = {name: getattr(self, name) for name in _SETTINGS}
        return type(self), (0, self.max_entities, self.assets), (self.checkpoint(), settings)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        checkpoint, settings = state
        vars(self).update(settings)
        self._bridge = Bridge(self, self.schedule, self._ticks.turns)
        self._activate = self._bridge.activate
        self.restore(checkpoint)

    @property
    def systems(self) -> tuple[esper.Processor, ...]:
        """The systems, in the order in which they run."""
        return tuple(slot.system for slot in self.schedule.slots)

    @property
    def system_seconds(self) -> dict[str, float]:
        """What each system took in the last tick."""
        return self._ticks.seconds_by_name()

    @property
    def plugins(self) -> tuple[Plugin, ...]:
        """The plugins that were added, and those that they brought."""
        return tuple(installed.plugin for installed in self._plugins)

    def add_plugins(self, *parts: Plugin | esper.Processor, defaults: Iterable[Plugin] = ()) -> None:
        """Add plugins and single systems, in any order: each system runs where it says that it belongs.

        `defaults` are plugins to add unless one of the same type is given, now or later.
        """
        with self.assets:  # since a plugin may read files
            self._add_parts(parts, defaults)

    def _add_parts(self, parts: Sequence[Plugin | esper.Processor], defaults: Iterable[Plugin]) -> None:
        asked = [part for part in parts if isinstance(part, Plugin)]
        singles = [self._take(part) for part in parts if not isinstance(part, Plugin)]
        replaced = self._replaced_by(asked)
        kept = [installed for installed in self._plugins if installed not in replaced]
        present = [installed.plugin for installed in kept]
        brought = [plugin for plugin in defaults if not any(isinstance(p, type(plugin)) for p in asked + present)]
        brought += missing_requirements(asked + brought, present)
        running = {type(system) for system in (*self.systems, *singles)}
        systems: list[tuple[esper.Processor, Plugin | None]] = [(system, None) for system in singles]
        systems += [(system, plugin) for plugin in asked for system in systems_of(plugin)]
        systems += [
            (system, plugin) for plugin in brought for system in systems_of(plugin) if type(system) not in running
        ]
        self.schedule.add(systems, replacing=[installed.plugin for installed in replaced])
        new = [_Installed(plugin, asked_for=plugin in asked) for plugin in asked + brought]
        self._plugins = kept + new
        self._adopt_systems()
        for installed in new:
            self._bringers[type(installed.plugin)] = installed.plugin
        self._bring_resources([installed.plugin for installed in new])

    def _bring_resources(self, plugins: Iterable[Plugin] | None = None) -> None:
        for plugin in self._bringers.values() if plugins is None else plugins:
            for resource in plugin.resources():
                if self.find_resource(type(resource)) is None:
                    self.set_resource(resource)

    def add_system(self, system: esper.Processor, *, before: Other | None = None) -> None:
        """Run `system` each tick, where it declares that it belongs, or else ahead of `before`.

        Those that declare no place run at the end of the phase "update", in the order of these calls.
        """
        system = self._take(system)
        if not declares_a_place(system):
            self.schedule.insert(system, before)
        elif isinstance(system, Scheduled) and before is not None:
            self.schedule.add([(system.placed(before=before), None)])
        else:
            self.schedule.add([(system, None)])
        self._adopt_systems()

    def remove_system(self, system: Other) -> None:
        """Stop running a system, or all of a plugin's, from the next tick. It may be named by its class."""
        kept = [installed for installed in self._plugins if not means(system, installed.plugin)]
        if not self.schedule.remove(system) and len(kept) == len(self._plugins):
            raise EngineError(f"{system!r} cannot be removed, since it is not in this world")
        self._plugins = kept

    def set_systems(self, systems: Iterable[esper.Processor]) -> None:
        """Run exactly these systems, in this order, in place of all others and of any plugins."""
        self.schedule.fix([self._take(system) for system in systems])
        self._plugins = []
        self._adopt_systems()

    def start(self, script: _Script[Handle_co], /, *arguments: Any, owner: int = NOBODY, **keywords: Any) -> Handle_co:
        """Run a `@script` up to its first wait, and from then on at the start of each tick in which a wait is over.

        It is given this world first, if its first parameter is `world`. With an `owner`, it ends with that entity.
        """
        if not hasattr(script, "_start_in"):
            if inspect.iscoroutine(script):
                script.close()
            raise EngineError(
                "world.start takes a function marked with @script, and then its arguments: start(f, 1, 2)"
            )
        if owner != NOBODY:
            self._row(owner)
        self._ticks.take_care()
        with self.assets:
            return script._start_in(self, arguments, keywords, int(owner))

    def step(self, before_each: Callable[[str], object] | None = None) -> None:
        """Run the scripts that are due and every system once, then remove what was despawned.

        `before_each` is called with each system's name, as a debugger needs. It makes the tick slower.
        """
        if before_each is None:
            self._ticks.run()
            return
        turns = self._ticks.turns()
        for slot, dt in turns:
            try:
                before_each(slot.name)
                slot.run(dt)
            except BaseException as error:
                turns.throw(error)

    def snapshot(self, *, sound: bool = False) -> bytes:
        """The whole state as plain data, for `restore` in any process or later version.

        With `sound`, as for a player's save, a world that holds NaN anywhere is refused.
        """
        if not self._ticking:
            self._copy_views()
        return snapshot.dump(self, sound=sound)

    def checkpoint(self) -> Checkpoint:
        """The whole state as a copy in memory, for `restore`. It is much quicker than a snapshot, both ways."""
        if self._ticking:
            raise EngineError("a checkpoint or a copy of a world can only be taken between ticks")
        self._guard.copy_kept_views()
        return Checkpoint(self)

    def restore(self, data: bytes | Checkpoint, *, fresh: bool = False) -> None:
        """Go back to a snapshot or a checkpoint. If it cannot be read, the world is left as it was.

        A resource that a plugin has brought since a snapshot was made starts anew. `fresh` says that this world has
        only just been set up, and then the same goes for all of its resources.
        """

        def gained(losses_are_known: bool) -> list[object]:
            brought = [resource for plugin in self._bringers.values() for resource in plugin.resources()]
            return [*brought, *self._resources.values()] if fresh and losses_are_known else brought

        if self._ticking:
            raise EngineError("a snapshot can only be restored between ticks")
        if isinstance(data, Checkpoint):
            data.put_back(self)
        else:
            with self.assets:
                snapshot.load(self, data, gained)
        self._ticks.take_care()
        self._script_runner()  # now, so that it hears the events that come before the next tick
        self._activate()

    def state_hash(self) -> str:
        """A digest of the whole state. The same seed and actions give the same one."""
        return hashlib.sha256(snapshot.dump(self, sharing=False)).hexdigest()[:32]

    def _start_afresh(self, resource: object) -> None:
        super()._start_afresh(resource)
        self._scripts = None

    def _script_runner(self) -> _ScriptRunner | None:
        if (scripts := self._resources.get(_SCRIPTS)) is None:
            self._scripts = None
        elif self._scripts is None or self._scripts.scripts is not scripts:
            self._scripts = scripts._runner_for(self)
        return self._scripts

    def _take(self, system: object) -> esper.Processor:
        if isinstance(system, type) and issubclass(system, Plugin | esper.Processor):
            raise EngineError(f"{system.__name__} is a class: pass an instance, {system.__name__}(...)")
        if isinstance(system, Plugin):
            raise EngineError(f"{type(system).__name__} is a plugin: pass it to app.add or world.add_plugins")
        if not isinstance(system, esper.Processor):
            raise EngineError(f"{system!r} is not a system: mark a function with @system, or pass a System")
        return system._for_world() if isinstance(system, Scheduled) else system

    def _replaced_by(self, asked: list[Plugin]) -> list[_Installed]:
        for n, plugin in enumerate(asked):
            others = [*asked[:n], *(installed.plugin for installed in self._plugins if installed.asked_for)]
            if any(type(other) is type(plugin) for other in others):
                raise EngineError(f"{type(plugin).__name__} is added twice")
        stand_ins = [installed for installed in self._plugins if not installed.asked_for]
        earlier = [one for one in self._plugins if any(redefines(type(p), type(one.plugin)) for p in asked)]
        return earlier + [one for one in stand_ins if any(isinstance(p, type(one.plugin)) for p in asked)]

    def _adopt_systems(self) -> None:
        self._activate()
        for system in self.systems:
            system.world = self  # type: ignore[attr-defined]

    def _check_services(self) -> None:
        if not self.warn_of_unserved or self._services_checked_at == self._version[0]:
            return
        self._services_checked_at = self._version[0]
        if self._stores_seen != len(self._store_of):
            served = [cls for cls in self._store_of if cls in SERVICES or "_served_in" in vars(cls)]
            self._stores_seen, self._unsettled = (
                len(self._store_of),
                [cls for cls in served if cls not in self._settled],
            )
        for cls in self._unsettled:
            if len(self.rows(cls)):
                self._settled.add(cls)
                self._stores_seen = 0
                if "_served_in" in vars(cls):
                    importlib.import_module(vars(cls)["_served_in"])
                needed, plugin = SERVICES[cls]
                if not any(isinstance(s, needed) or cls in getattr(s, "_serves", ()) for s in self.systems):
                    problem = f"entities have a {cls.__name__}, but no system serves it"
                    warnings.warn(f"{problem}: add {plugin.__name__}", stacklevel=5)
