"""Kernels that work on Python's own objects, for the machine code of systems and for components' fields."""
