"""The portable functions, against the platform's own to within a few units in the last place."""

import hashlib
import math

import numpy as np
import pytest
from scipy import stats

from engine import math3d

RNG = np.random.default_rng(4)


def spread(low, high, count=4000):
    """Numbers of either sign, with exponents spread evenly between these."""
    return np.ldexp(RNG.uniform(1, 2, count), RNG.integers(low, high, count)) * RNG.choice((-1, 1), count)


ANGLES = np.concatenate([spread(-30, 22), spread(20, 1023), np.arange(-500, 500) * (np.pi / 2)])
WITHIN_ONE = np.concatenate([RNG.uniform(-1, 1, 4000), spread(-60, -1), 1 - abs(spread(-50, -2))])
POSITIVE = np.concatenate([abs(spread(-1070, 1023)), 1 + spread(-50, -1)])
MODERATE = np.concatenate([spread(-60, 9), RNG.uniform(-700, 700, 4000)])
CASES = {
    **dict.fromkeys(["sin", "cos", "tan"], (ANGLES,)),
    **dict.fromkeys(["asin", "acos"], (WITHIN_ONE,)),
    **dict.fromkeys(["exp", "expm1", "sinh", "cosh", "tanh", "atan"], (MODERATE,)),
    **dict.fromkeys(["log", "log2", "log10", "cbrt"], (POSITIVE,)),
    "log1p": (np.concatenate([WITHIN_ONE, POSITIVE]),),
    "atan2": (spread(-8, 8), spread(-8, 8)),
    "hypot": (spread(-1000, 1000), spread(-1000, 1000)),
    "power": (abs(spread(-8, 8, 8000)), np.append(RNG.uniform(-120, 120, 4000), RNG.integers(-70, 70, 4000))),
}
EDGES = [0.0, -0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 3.0, -3.0, 800.0, -800.0, 1e308, 5e-324, np.inf, -np.inf, np.nan]


@pytest.mark.parametrize("name", CASES)
def test_each_is_within_four_units_in_the_last_place(name):
    theirs = np.array(list(map(getattr(math, "pow" if name == "power" else name), *CASES[name])))
    assert (abs(getattr(math3d, name)(*CASES[name]) - theirs) / np.spacing(abs(theirs))).max() <= 4


@pytest.mark.parametrize("name", CASES)
def test_zeros_infinities_and_nan_go_as_in_numpy(name):
    arguments = np.meshgrid(*[EDGES] * len(CASES[name]))
    with np.errstate(all="ignore"):
        ours, theirs = getattr(math3d, name)(*arguments), getattr(np, name)(*arguments)
    np.testing.assert_allclose(ours, theirs, rtol=1e-15)
    assert (np.signbit(ours) == np.signbit(theirs))[~np.isnan(theirs)].all()


@pytest.mark.parametrize("name", CASES)
def test_a_number_gives_the_bits_that_an_array_does(name):
    function, arguments = getattr(math3d, name), [column[::200] for column in CASES[name]]
    singly = list(map(function, *(column.tolist() for column in arguments)))
    assert singly == function(*arguments).tolist() and type(singly[0]) is float


def test_round_numbers_come_out_round():
    assert (math3d.power(10, 3), math3d.power(2, -3), math3d.log10(1000), math3d.log2(1 << 40)) == (1000, 0.125, 3, 40)
    assert (math3d.cbrt(27), math3d.hypot(3, 4), math3d.sin(math.pi / 2), math3d.acos(-1)) == (3, 5, 1, math.pi)


def test_the_bits_are_those_that_every_machine_gave():
    x = np.arange(1, 2000) / 2000
    results = [getattr(math3d, name)(*[x, 1 - x][: len(CASES[name])]) for name in sorted(CASES)]
    assert hashlib.sha256(np.array(results).tobytes()).hexdigest()[:16] == "6b2ae817e0f13f11"


def test_normal_draws_have_the_normal_distribution_and_numpys_shapes():
    rng = np.random.default_rng(1)
    assert stats.kstest(math3d.normal(rng, 3, 2, 20_000), "norm", (3, 2)).pvalue > 0.01
    assert np.shape(math3d.normal(rng)) == () and len(set(math3d.normal(rng, (1, 1, 1)))) == 3
