"""Deep copies of state, quick enough to take on every tick."""

import copy
import dataclasses
from typing import Any, Generic

import numpy as np

from engine.ecs.stored import per_class

UNCHANGING = frozenset([type(None), bool, int, float, str, bytes, np.float64, np.int64, np.bool_])
COMPONENTS = 0  # in `copies`: a function that gives what stands for a live component, or for a `Reference`


@dataclasses.dataclass(frozen=True, slots=True)
class Reference:
    """In a checkpoint, a component that the state also holds in some field."""

    type: type
    row: int

    def __deepcopy__(self, copies: dict[int, Any]) -> Any:
        return copies[COMPONENTS](self) if COMPONENTS in copies else self


def copy_of(value: Any, copies: dict[int, Any]) -> Any:
    """`copy.deepcopy`, with short cuts for the types that most state is made of."""
    cls = type(value)
    if cls in UNCHANGING:
        return value
    if cls is tuple:
        return value if UNCHANGING.issuperset(map(type, value)) else tuple([copy_of(v, copies) for v in value])
    if id(value) in copies:
        return copies[id(value)]
    if cls is list:
        twin = copies[id(value)] = value.copy()
        if not UNCHANGING.issuperset(map(type, value)):
            twin[:] = [copy_of(item, copies) for item in value]
    elif cls is dict:
        twin = copies[id(value)] = value.copy()
        _copy_values(twin, copies)
    elif cls is np.ndarray and value.dtype != object:
        twin = copies[id(value)] = value.copy()
    elif cls is Reference or hasattr(cls, "_declared_type"):  # first, since a cache takes a window's class for its own
        twin = copies[COMPONENTS](value) if COMPONENTS in copies else copy.deepcopy(value, copies)
    elif _is_ordinary_dataclass(cls):
        twin = copies[id(value)] = object.__new__(cls)
        twin.__dict__.update(value.__dict__)
        _copy_values(twin.__dict__, copies)
    else:
        twin = copy.deepcopy(value, copies)
    return twin


def _copy_values(mapping: dict[Any, Any], copies: dict[int, Any]) -> None:
    for key, item in mapping.items():
        if type(item) not in UNCHANGING:
            mapping[key] = copy_of(item, copies)


@per_class
def _is_ordinary_dataclass(cls: type) -> bool:
    has_slots = any("__slots__" in vars(base) for base in cls.__mro__ if base is not Generic)
    return dataclasses.is_dataclass(cls) and not hasattr(cls, "__deepcopy__") and not has_slots
