"""Sorting within kernels. numba's own `argsort` takes seconds to compile."""

import numpy as np

from engine.kernel import Array, kernel


@kernel
def sorted_order(keys: Array, order: Array) -> Array:
    """`order`, which is used up, sorted by each one's key. Equals stay as they were."""
    spare, width = np.empty_like(order), 1
    while width < len(order):
        for start in range(0, len(order), 2 * width):
            middle, end = min(start + width, len(order)), min(start + 2 * width, len(order))
            a, b = start, middle
            for n in range(start, end):
                first = b == end or (a < middle and keys[order[a]] <= keys[order[b]])
                spare[n], a, b = order[a if first else b], a + first, b + (not first)
        order, spare, width = spare, order, 2 * width
    return order
