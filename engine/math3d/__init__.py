"""Vectors and xyzw quaternions. Every function takes one value or a whole column of them.

Right-handed, Y up, forward is -Z. A heading is a turn about +Y from -Z, so positive is to the left.
"""

from engine.math3d import compiled
from engine.math3d.quaternions import (
    angle_between,
    axis_angle,
    conjugate,
    euler,
    forward,
    from_rotation_vector,
    heading,
    look_rotation,
    multiply,
    right,
    rotate,
    slerp,
    to_matrix,
    to_rotation_vector,
    unrotate,
    up,
)
from engine.math3d.vectors import (
    approach,
    bearing,
    clamp_length,
    cross,
    dot,
    ease,
    intercept,
    length,
    normalize,
    random_directions,
    wrap_angle,
)

__all__ = [
    "angle_between", "approach", "axis_angle", "bearing", "clamp_length", "compiled", "conjugate", "cross", "dot",
    "ease", "euler", "forward", "from_rotation_vector", "heading", "intercept", "length", "look_rotation", "multiply",
    "normalize", "random_directions", "right", "rotate", "slerp", "to_matrix", "to_rotation_vector", "unrotate", "up",
    "wrap_angle",
]  # fmt: skip
