import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from engine import math3d
from engine.math3d import compiled, matrices

rng = np.random.default_rng(0)
A, B = (Rotation.from_quat(rng.normal(size=(200, 4))) for _ in range(2))
a, b, v = A.as_quat(), B.as_quat(), rng.normal(size=(200, 3))


def assert_same_rotation(quaternions, expected):
    assert_allclose(np.linalg.norm(quaternions, axis=-1), 1)
    assert np.max((Rotation.from_quat(quaternions).inv() * expected).magnitude()) < 1e-9


def test_rotating_and_composing():
    assert_allclose(math3d.rotate(a, v), A.apply(v), atol=1e-12)
    assert_allclose(math3d.unrotate(a, v), A.inv().apply(v), atol=1e-12)
    assert_allclose(math3d.forward(a), A.apply((0, 0, -1)), atol=1e-12)
    assert_allclose(math3d.angle_between(a, b), (A.inv() * B).magnitude())
    assert_same_rotation(math3d.multiply(a, b), A * B)


def test_other_ways_to_write_a_rotation():
    assert_same_rotation(math3d.euler(*v.T), Rotation.from_euler("YXZ", v))
    assert_same_rotation(math3d.from_rotation_vector(v), Rotation.from_rotvec(v))
    assert_allclose(math3d.to_rotation_vector(a), A.as_rotvec(), atol=1e-12)
    assert_allclose(math3d.heading(a), A.as_euler("YXZ")[:, 0])


def test_the_compiled_arithmetic_agrees():
    for n in range(20):
        q, by = tuple(a[n]), tuple(v[n])
        assert_allclose(compiled.rotate(q, by), A[n].apply(v[n]), atol=1e-12)
        assert_same_rotation(compiled.turn(q, by), Rotation.from_rotvec(v[n]) * A[n])


@pytest.mark.parametrize("sign", [1, -1])
def test_slerp_goes_the_short_way(sign):
    for n, t in enumerate(np.linspace(0, 1, 30)):
        assert_same_rotation(math3d.slerp(a[n], sign * b[n], t), Slerp([0, 1], Rotation.concatenate([A[n], B[n]]))(t))
    assert_same_rotation(math3d.slerp(a, sign * a, 0.5), A)
    assert_same_rotation(math3d.slerp((0, 0, 0, 1), (0, sign, 0, 0), 1), Rotation.from_euler("y", np.pi))


def test_look_rotation_recovers_a_rotation_from_its_axes():
    assert_same_rotation(math3d.look_rotation(A.apply((0, 0, -3)), A.apply((0, 1, 0.5))), A)


@pytest.mark.parametrize("forward", [(0, 1, 0), (0, -2, 0), (0, 0, 1), (1e-9, 1, 0), (1, 0, 0), (1e-14, 0, 0)])
@pytest.mark.parametrize("up", [(0, 1, 0), (1, 0, 0)])
def test_look_rotation_in_awkward_directions(forward, up):
    turned = Rotation.from_quat(math3d.look_rotation(forward, up)).apply((0, 0, -1))
    assert_allclose(turned, np.divide(forward, np.linalg.norm(forward)), atol=1e-9)


def test_a_led_shot_and_its_target_arrive_together():
    offset, velocity = v * 100, rng.normal(size=(200, 3)) * 10
    aim = math3d.intercept(offset, velocity, 80.0)
    assert_allclose(aim, offset + velocity * np.linalg.norm(aim, axis=1, keepdims=True) / 80, atol=1e-8)
    assert_allclose(math3d.intercept((10, 0, 0), (99, 0, 0), 5), (10, 0, 0))


def test_small_helpers():
    assert_allclose(math3d.cross(v, v[::-1]), np.cross(v, v[::-1]))
    assert math3d.normalize((0, 0, 0)).tolist() == [0, 0, 0]
    assert_allclose(math3d.clamp_length([(3, 4, 0), (0, 1, 0)], 2.5), [(1.5, 2, 0), (0, 1, 0)])
    assert_allclose(math3d.wrap_angle([3 * np.pi / 2, -7]), [-np.pi / 2, 2 * np.pi - 7])
    assert (1 - math3d.ease(0.5, 0.1)) ** 5 == pytest.approx(np.exp(-1))


def test_frustum_planes_measure_distance():
    planes = matrices.frustum_planes(matrices.perspective(90, 1, 1, 100))
    distances = sorted(planes @ (0, 0, -10, 1))
    assert_allclose(distances, [10 / np.sqrt(2)] * 4 + [9, 90])


@pytest.mark.parametrize("angle", [1e-12, 1e-3, 0.00999, 0.01001, 0.0999, 0.1001, 2.0])
def test_a_turn_of_any_size_is_exact_to_the_last_places(angle):
    start, way = Rotation.from_euler("xyz", (0.4, 1.0, 2.0)), np.array([2.0, -1.0, 2.0]) / 3
    expected = (Rotation.from_rotvec(way * angle) * start).as_quat()
    for size in (1.0, 1 + 4e-10, 3.0):
        assert math3d.turn(start.as_quat() * size, way * angle) == pytest.approx(expected, abs=5e-16)


def test_many_small_turns_keep_a_length_of_one():
    rotation = np.array([0.0, 0.0, 0.0, 1.0])
    for _ in range(20_000):
        rotation = math3d.turn(rotation, (0.003, -0.002, 0.004))
    assert abs(np.linalg.norm(rotation) - 1) < 1e-14
    assert_same_rotation(rotation, Rotation.from_rotvec((60, -40, 80)))
