"""Compiled loops. They never use fastmath, so results repeat exactly."""

from engine.kernel.arrays import Array, column, frozen, unsigned
from engine.kernel.kernels import kernel
from engine.kernel.marks import in_place, later, pure
from engine.kernel.threads import in_parallel

__all__ = ["Array", "column", "frozen", "in_parallel", "in_place", "kernel", "later", "pure", "unsigned"]
