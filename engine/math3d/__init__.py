"""Vectors and xyzw quaternions. Every function takes one value or a whole column of them.

Right-handed, Y up, forward is -Z. A heading is a turn about +Y from -Z, so positive is to the left.
All of it gives the same bits on every machine.
"""

from engine.math3d import compiled
from engine.math3d.elementary import (
    acos,
    asin,
    atan,
    atan2,
    cbrt,
    cos,
    cosh,
    exp,
    expm1,
    hypot,
    log,
    log1p,
    log2,
    log10,
    normal,
    power,
    sin,
    sinh,
    tan,
    tanh,
)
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
    turn,
    turn_between,
    turn_toward,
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
    "acos", "angle_between", "approach", "asin", "atan", "atan2", "axis_angle", "bearing", "cbrt", "clamp_length",
    "compiled", "conjugate", "cos", "cosh", "cross", "dot", "ease", "euler", "exp", "expm1", "forward",
    "from_rotation_vector", "heading", "hypot", "intercept", "length", "log", "log1p", "log2", "log10", "look_rotation",
    "multiply", "normal", "normalize", "power", "random_directions", "right", "rotate", "sin", "sinh", "slerp", "tan",
    "tanh", "to_matrix", "to_rotation_vector", "turn", "turn_between", "turn_toward", "unrotate", "up", "wrap_angle",
]  # fmt: skip
