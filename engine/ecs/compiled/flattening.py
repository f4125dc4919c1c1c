"""Joins numbers and arrays into one vector. A compiled system does it with no object between."""

from typing import Any

import numpy as np

from engine.kernel import Array


def flatten_into(numbers: Array, start: int, count: int, parts: Any) -> int:
    """It gives how many numbers the parts have. If that is `count`, it writes them from `start` on.

    `numbers` are floats that serve as scratch: what is written there is not undone if the system bails out.
    """
    joined = np.concatenate(parts, axis=None, dtype=np.float64)
    if len(joined) == count:
        numbers[start : start + count] = joined
    return len(joined)
