"""The scripts that the program has, by the names under which they are saved."""

import inspect
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from engine.ecs import switches
from engine.ecs.compiled import portable, source
from engine.ecs.stored import module_name
from engine.scripts.translation import Translation

START = "<start>"  # what a script's `migrate` returns to have it begin again, with its variables as its arguments
STOP = "<stop>"  # what it returns to have the script end at once, as if it had returned None
Migration = Callable[[str, dict[str, Any]], str]

_by_name: dict[str, "Definition"] = {}  # the latest under each name, and under each former one


class Definition:
    def __init__(self, function: FunctionType, formerly: Sequence[str], migrate: Migration | None) -> None:
        self.function = function
        self.name = f"{module_name(function)}.{function.__qualname__}"
        self.migrate = migrate
        self._translation: Translation | None = None
        portable.note_system(function)
        source.note_text(function)
        if self.name in _by_name:
            switches.script_edition += 1
        _by_name.update(dict.fromkeys([*formerly, self.name], self))

    @property
    def parameters(self) -> list[str]:
        """Their names."""
        return list(inspect.signature(self.function).parameters)

    @property
    def translation(self) -> Translation:
        """Of its code as it is now, which live code may have changed."""
        if self._translation is None or self._translation.original is not self.function.__code__:
            self._translation = Translation(self.function, self.name)
        return self._translation


def definition_named(name: str) -> Definition:
    """A script that has only moved to another module is found by the last part of its name."""
    if name in _by_name:
        return _by_name[name]
    package, short = name.partition(".")[0], name.rpartition(".")[2]
    alike = {one for one in _by_name.values() if one.function.__qualname__ == short}
    if name.count(".") > 1:  # a lone file may have been given any other name
        alike = {one for one in alike if one.name.partition(".")[0] == package}
    if len(alike) == 1:
        return alike.pop()
    advice = f'if it was renamed, mark it with @script(formerly="{name}")'
    raise ValueError(f"it holds the script {name}, which this program does not have; {advice}")
