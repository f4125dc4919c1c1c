"""Every body's place and motion, read from Rapier's packed set in one call. Asking each body takes five times as long.

The layout is that of the one version of Rapier that Centari allows, and a test holds it to Rapier's own answers.
"""

import numpy as np
import rapier3d as rapier

from engine.kernel import Array, kernel

_HEADER = 16
_ROTATION, _VELOCITY, _COLLIDERS = 24, 96, 306  # bytes into a slot; the position and the spin follow the first two
_SLEEPING, _SLOT = 330, 421  # these two come after the colliders, which take eight bytes each


@kernel
def _gather(data: Array, slots: int) -> Array:
    found, at = np.zeros((slots, 56), np.uint8), _HEADER
    for n in range(slots):
        if data[at] == 0:  # a free slot, perhaps with the number of the next
            at += 9 if data[at + 4] else 5
            continue
        for k in range(28):
            found[n, k] = data[at + _ROTATION + k]
        for k in range(24):
            found[n, 28 + k] = data[at + _VELOCITY + k]
        colliders = np.int64(0)
        for k in range(4):
            colliders |= np.int64(data[at + _COLLIDERS + k]) << (8 * k)
        found[n, 55] = 64 * data[at + _SLEEPING + 8 * colliders]
        at += _SLOT + 8 * int(colliders)
    return found


def read_bodies(bodies: rapier.RigidBodySet) -> Array:
    """By each handle's index: rotation, position, velocity and spin, and then a number that is 0 if it is awake."""
    data = bodies.to_bytes()
    return _gather(np.frombuffer(data, np.uint8), int.from_bytes(data[8:_HEADER], "little")).view("<f4")
