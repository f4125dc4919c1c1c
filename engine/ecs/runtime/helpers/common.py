"""The table of all helpers, their answers, and their tests of an object's class."""

from engine.ecs.runtime import layout
from engine.ecs.runtime.layout import (
    known,
)
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.cpython import type_of
from engine.kernel.kernels import Export, exporter

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

NO, YES = 1, 2
ENDED = 1  # in place of an iterator's next item
SHORT = 4  # the most numbers in a vector


@kernel(lean=True)
def is_a(slots: int, thing: int, which: int) -> bool:
    """Whether its class is exactly this one of the known objects."""
    return type_of(thing) == known(slots, which)


@kernel(lean=True)
def is_a_member(slots: int, thing: int) -> bool:
    """Of an enum."""
    return py.PyType_IsSubtype(type_of(thing), known(slots, layout.ENUM_TYPE)) != 0
