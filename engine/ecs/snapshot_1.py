"""What differs in snapshots of format 1: they name types by module, and leave values' types to the annotations."""

from typing import Any

import msgspec
import numpy as np

from engine.ecs.fields import annotations
from engine.ecs.stored import is_former_name, version_of


def name_today(module: str, name: str) -> str:
    """The name by which a class is found today. The engine's own names now leave out the module."""
    whole = f"{module}.{name}"
    return f"engine.{name}" if module.startswith("engine.") and not is_former_name(whole) else whole


def holds_names(saved: Any, names: dict[int, str]) -> bool:
    """Whether a column is of names, which the format does not say. A name's number is too large to be met by chance."""
    is_whole = isinstance(saved, np.ndarray) and saved.dtype == np.int64 and saved.ndim == 1
    return is_whole and bool(saved.any()) and set(saved.tolist()) <= names.keys()


def typed(cls: type, fields: dict[str, Any], *, many: bool) -> dict[str, Any]:
    """The fields of a resource, or with `many` the columns of a component, with the types that the class declares."""

    def convert(name: str, value: Any) -> Any:
        try:
            return msgspec.convert(value, annotations(cls).get(name, Any), dec_hook=lambda _, found: found)
        except msgspec.ValidationError:
            if version_of(cls) == 1:
                raise
            return value  # the field has changed its type since, and the class's `migrate` will see to it

    if not many:
        return {name: convert(name, value) for name, value in fields.items()}
    return {
        name: [convert(name, value) for value in saved] if type(saved) is list else saved
        for name, saved in fields.items()
    }
