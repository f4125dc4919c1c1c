"""Small functions that a system's steps and machine code call, by way of Python."""

import ctypes
import functools
from typing import Any

import numpy as np

from engine.ecs.views import is_live
from engine.kernel import Array


def row_of_window(store: Any, component: object) -> int:
    """-1 if it is not one of this store's."""
    return store.row_of_window(component) if type(component) is store._window_type else -1


def is_handed_out(world: Any, array: Array) -> bool:
    """Whether it is the view that a component gives of its vector, which an assignment may yet detach."""
    return array.base is not None and is_live(array) and world._guard.views.is_out(array)


@functools.cache
def low_word() -> int:
    """Which of the two words of a number of PCG64's is the lower, which depends on how numpy was compiled."""
    generator = np.random.PCG64(0)
    numbers = ctypes.POINTER(ctypes.c_uint64).from_address(generator.ctypes.state_address)
    return [numbers[0], numbers[1]].index(generator.state["state"]["state"] % (1 << 64))


def put_back(container: Any, copy: Any) -> None:
    container.clear()
    (container.update if hasattr(container, "update") else container.extend)(copy)


def in_order(items: list[Any], ranks: list[Any], reverse: bool) -> list[Any]:
    """As `sorted`, with what its `key` gave."""
    return [items[n] for n in sorted(range(len(items)), key=ranks.__getitem__, reverse=reverse)]


def tell_watcher(store: Any, gained: bool, row: int) -> None:
    store.watcher(gained, np.array([row]))
