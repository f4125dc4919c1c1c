"""Lessons that name a class: one whose method or property a system has come to, and was not compiled for.

Its examples may have shown another, as when its code was kept from a test. Each such lesson adds a class for good.
"""

import contextlib
import ctypes
import weakref

from engine.ecs.compiled import naming

STRANGER = "class"  # in place of a lesson: the class is the one whose address is in the slot of this name

_met: "weakref.WeakValueDictionary[str, type]" = weakref.WeakValueDictionary()


def lesson_for(address: int) -> str:
    cls = ctypes.cast(address, ctypes.py_object).value
    lesson = f"{STRANGER} {cls.__module__} {cls.__qualname__}"
    _met[lesson] = cls
    return lesson


def is_of_a_class(lesson: str) -> bool:
    return lesson.startswith(f"{STRANGER} ")


def class_of(lesson: str) -> type | None:
    """If it names one that this process has."""
    if lesson in _met or not is_of_a_class(lesson):
        return _met.get(lesson)
    with contextlib.suppress(naming.Nameless):
        found = naming.found_at(*lesson.split(" ", 2)[1:])
        return found if isinstance(found, type) else None
    return None
