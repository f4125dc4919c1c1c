"""Reads and moves one node of a pose in the model's frame. Scales are taken to be the same along each axis."""

from engine.content.posing import between, put_rotation, quat_at
from engine.content.rig import NODE_FLOATS, POSITION, ROTATION, SCALE
from engine.kernel import Array, kernel
from engine.math3d import compiled as m

UNTURNED = (0.0, 0.0, 0.0, 1.0)


@kernel(lean=True)
def inverse(q: m.Q) -> m.Q:
    return -q[0], -q[1], -q[2], q[3]


@kernel(lean=True)
def position_at(pose: Array, node: int) -> m.V:
    at = node * NODE_FLOATS + POSITION
    return pose[at], pose[at + 1], pose[at + 2]


@kernel(lean=True)
def put_position(pose: Array, node: int, position: m.V) -> None:
    at = node * NODE_FLOATS + POSITION
    pose[at], pose[at + 1], pose[at + 2] = position


@kernel(lean=True)
def place_of(parents: Array, pose: Array, node: int) -> tuple[m.V, m.Q, float]:
    """Its position, rotation and scale. Node -1 is the model itself."""
    position, rotation, size = m.ZERO, UNTURNED, 1.0
    while node >= 0:
        at = node * NODE_FLOATS
        turn = quat_at(pose, at + ROTATION)
        scaled = position[0] * pose[at + SCALE], position[1] * pose[at + SCALE + 1], position[2] * pose[at + SCALE + 2]
        position, rotation = m.add(position_at(pose, node), m.rotate(turn, scaled)), m.multiply(turn, rotation)
        size *= pose[at + SCALE + 1]
        node = parents[node]
    return position, rotation, size


@kernel(lean=True)
def move_to(parents: Array, pose: Array, node: int, position: m.V) -> None:
    origin, turn, size = place_of(parents, pose, parents[node])
    put_position(pose, node, m.scale(m.unrotate(turn, m.sub(position, origin)), 1 / size if size else 0.0))


@kernel(lean=True)
def turn_to(parents: Array, pose: Array, node: int, rotation: m.Q) -> None:
    above = place_of(parents, pose, parents[node])[1]
    put_rotation(pose, node * NODE_FLOATS + ROTATION, m.multiply(inverse(above), rotation))


@kernel(lean=True)
def turn_by(parents: Array, pose: Array, node: int, turn: m.Q) -> None:
    turn_to(parents, pose, node, m.multiply(turn, place_of(parents, pose, node)[1]))


@kernel(lean=True)
def swing(start: m.V, end: m.V) -> m.Q:
    """The least rotation that takes one direction to another."""
    a, b = m.unit(start), m.unit(end)
    (x, y, z), w = m.cross(a, b), 1 + m.dot(a, b)
    if w < 1e-12:
        x, y, z = m.cross(a, (0.0, 1.0, 0.0) if abs(a[1]) < 0.9 else (1.0, 0.0, 0.0))
    return m.unit_quat((x, y, z, w))


@kernel
def part_of(turn: m.Q, share: float) -> m.Q:
    return m.unit_quat(between(UNTURNED, turn, share))
