"""Lets a package import each of its parts only when a program asks for it."""

import importlib
import sys
from collections.abc import Callable, Mapping, Sequence


def lazy_names(package: str, names_by_module: Mapping[str, Sequence[str]]) -> Callable[[str], object]:
    """The package's `__getattr__`. The names that are listed under the package itself are its subpackages."""
    homes = {name: module for module, names in names_by_module.items() for name in names}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        if homes[name] == package:
            return importlib.import_module(f"{package}.{name}")
        found = vars(sys.modules[package])[name] = getattr(importlib.import_module(homes[name]), name)
        return found

    return find
