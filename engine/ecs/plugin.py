"""Plugins: systems and resources that go together, with whatever other plugins they need."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

import esper

from engine.ecs.schedule import Scheduled, SystemGroup
from engine.errors import EngineError

# For each component that does nothing by itself: the system that serves it, and the plugin that brings that.
# One whose plugin is imported only on demand names that module as `_served_in`.
SERVICES: dict[type, tuple[type, type]] = {}


class Plugin(SystemGroup):
    """Subclass it, and give it to `app.add` or return it from `Game.plugins`.

    `requires` lists the plugins that it needs. One that is not given is made with no arguments. `serves` says which
    system each of its components needs, so that a world which has the one without the other can warn.
    """

    requires: ClassVar[tuple[type["Plugin"], ...]] = ()
    serves: ClassVar[Mapping[type, type[esper.Processor] | esper.Processor]] = {}
    _pace: tuple[int, int] | None = None

    def __init_subclass__(cls, **rest: Any) -> None:
        super().__init_subclass__(**rest)
        for component, system in cls.serves.items():
            SERVICES.setdefault(component, (system if isinstance(system, type) else type(system), cls))
            if isinstance(system, Scheduled):
                type(system)._serves += (component,)

    def systems(self) -> Iterable[esper.Processor]:
        """New systems for one world, in any order. By default, one of each in `serves`."""
        return [system() if isinstance(system, type) else system for system in dict.fromkeys(self.serves.values())]

    def loading_due(self, world: Any) -> Sequence[Callable[[], object]]:
        """Calls that read the files which the next tick will need. A window first makes them on another thread."""
        return ()

    def resources(self) -> Iterable[object]:
        """New resources for one world. One of a type that the world has already is ignored."""
        return []

    def paced(self, every: int, offset: int = 0) -> Self:
        """Run all of its systems on one tick in `every` only, as `System.paced` does."""
        self._pace = every, offset
        return self


def systems_of(plugin: Plugin) -> list[esper.Processor]:
    systems = [system._for_world() if isinstance(system, Scheduled) else system for system in plugin.systems()]
    for system in systems:
        if not isinstance(system, Scheduled if plugin._pace else esper.Processor):
            raise EngineError(f"{type(plugin).__name__} brings {system!r}, which is not an instance of System")
        if plugin._pace and isinstance(system, Scheduled):
            Scheduled.paced(system, *plugin._pace)
    return systems


def missing_requirements(plugins: Iterable[Plugin], present: Iterable[Plugin]) -> list[Plugin]:
    """A new one of each plugin that these need, however indirectly, and that is neither among them nor present."""
    pending, made = list(plugins), list[Plugin]()
    have = [*pending, *present]
    for plugin in pending:  # the list grows as it is walked
        for needed in plugin.requires:
            if not any(isinstance(other, needed) for other in have + made):
                made.append(_default(needed, plugin))
                pending.append(made[-1])
    return made


def _default(needed: type[Plugin], plugin: Plugin) -> Plugin:
    required = [one.name for one in inspect.signature(needed).parameters.values() if one.default is one.empty]
    if required:
        wanted = f"{needed.__name__}({', '.join(required)})"
        raise EngineError(f"{type(plugin).__name__} needs {wanted}: add that with it, or before it")
    return needed()
