"""Starting quickly: a package imports each part only when it is asked for, and loading is not interrupted."""

import gc
import importlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

_MANY_OBJECTS = 5000


@contextmanager
def not_collecting() -> Iterator[None]:
    """Loading makes a great many objects and little garbage, so looking for it would take a sixth of a start."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        is_much = gc.get_count()[0] > _MANY_OBJECTS  # counting what is frozen takes a while too
        if is_much and not gc.get_freeze_count():  # this moves them all to the oldest generation, without a look at any
            gc.freeze()
            gc.unfreeze()
        gc.enable()


def lazy_names(package: str, names_by_module: Mapping[str, Sequence[str]]) -> Callable[[str], object]:
    """The package's `__getattr__`. The names that are listed under the package itself are its subpackages."""
    homes = {name: module for module, names in names_by_module.items() for name in names}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with not_collecting():
            if homes[name] == package:
                return importlib.import_module(f"{package}.{name}")
            found = vars(sys.modules[package])[name] = getattr(importlib.import_module(homes[name]), name)
        return found

    vars(sys.modules[package])["__dir__"] = lambda: {*sys.modules[package].__all__, *homes}  # for completion
    return find


def exports_of(package: str) -> list[object]:
    """All that it exports, which imports every part of it."""
    module = importlib.import_module(package)
    return [getattr(module, name) for name in getattr(module, "__all__", ())]
