"""Sines, logarithms and their kin as kernels, made only of the operations that every processor rounds alike.

Each platform's own maths library differs from the others in the last bit, which is enough to part two simulations.
Here an argument is brought into a small range, where a Taylor series gives the answer to within a few units in the
last place. Out of its domain, a function gives NaN or an infinity, as numpy's does.
"""

import math
from fractions import Fraction

import numpy as np

from engine.kernel import kernel

Pair = tuple[float, float]  # a number to twice the precision: a float, and what it leaves over


def _arctan_of_inverse(n: int, one: int, hyperbolic: bool = False) -> int:
    """`one * atan(1 / n)`, in whole numbers."""
    total = 0
    power = one // n
    k = 0
    while power:
        total += power // (2 * k + 1) * (1 if hyperbolic or k % 2 == 0 else -1)
        power, k = power // (n * n), k + 1
    return total


def _pieces(value: Fraction, *bits: int) -> tuple[float, ...]:
    """Floats that add up to `value`, the leading ones so short that a product with a whole number is exact."""
    pieces = []
    for count in bits:
        unit = Fraction(2) ** (math.frexp(value)[1] - count)
        pieces.append(float(value // unit * unit))
        value -= Fraction(pieces[-1])
    return (*pieces, float(value))


_ONE = 1 << 1300
_PI = Fraction(16 * _arctan_of_inverse(5, _ONE) - 4 * _arctan_of_inverse(239, _ONE), _ONE)
_LN2 = Fraction(2 * _arctan_of_inverse(3, _ONE, hyperbolic=True), _ONE)
_LN10 = 3 * _LN2 + Fraction(2 * _arctan_of_inverse(9, _ONE, hyperbolic=True), _ONE)
_HALF_PI_PIECES = _pieces(_PI / 2, 33, 33, 33)
_HALF_PI = _pieces(_PI / 2, 53)
_LN2_PIECES = _pieces(_LN2, 32)
_OVER_LN2 = _pieces(1 / _LN2, 53)
_OVER_LN10 = _pieces(1 / _LN10, 53)
_TWO_THIRDS = _pieces(Fraction(2, 3), 53)
_DIGIT = 1 << 24
_TWO_OVER_PI = np.array([int(2 * _ONE / _PI) * _DIGIT ** (n + 1) // _ONE % _DIGIT for n in range(52)], np.int64)

SMALL_ANGLE = 0.78  # radians; below it, no right angle is taken off

# The series' coefficients, from the highest power down.
SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1))
COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, 1, -1))
_EXP = tuple(1 / math.factorial(n) for n in range(13, 1, -1))
_ATANH = tuple(2 / (2 * n + 1) for n in range(12, 1, -1))
_ATAN = tuple((-1) ** n / (2 * n + 1) for n in range(8, 0, -1))
_ATAN_OF_EIGHTHS = (
    0.0, 0.12435499454676144, 0.24497866312686414, 0.35877067027057225, 0.4636476090008061, 0.5585993153435624,
    0.6435011087932844, 0.7188299996216245, 0.7853981633974483,
)  # fmt: skip


@kernel(lean=True)
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


@kernel
def _exact_sum(a: float, b: float) -> Pair:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


@kernel
def _halves(a: float) -> Pair:
    stretched = a * 134217729.0
    high = stretched - (stretched - a)
    return high, a - high


@kernel
def _exact_product(a: float, b: float) -> Pair:
    a_high, a_low = _halves(a)
    b_high, b_low = _halves(b)
    product = a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


@kernel
def _times(a: Pair, b: tuple[float, ...]) -> Pair:
    high, low = _exact_product(a[0], b[0])
    return high, low + (a[0] * b[1] + a[1] * b[0])


@kernel(lean=True)
def _two_to(exponent: int) -> float:
    return np.int64((exponent + 1023) << 52).view(np.float64)


@kernel
def _quarter_turns_of_large(x: float) -> tuple[int, float]:
    """By long multiplication with just those digits of 2 / pi that reach the fraction (Payne and Hanek's way)."""
    share, exponent = math.frexp(x)
    places, shift = divmod(exponent - 53, 24)
    whole = math.ldexp(share, 53 + shift)  # x is this times _DIGIT ** places
    columns, carry = np.zeros(8, np.int64), 0
    for n in range(4):
        digit = int(whole - np.floor(whole / _DIGIT) * _DIGIT)
        whole = np.floor(whole / _DIGIT)
        for column in range(8):
            index = n + places - 1 + column
            if index >= 0:
                columns[column] += digit * _TWO_OVER_PI[index]
    for column in range(7, -1, -1):
        carry, columns[column] = divmod(columns[column] + carry, _DIGIT)
    past_half, fraction = columns[1] >= _DIGIT // 2, 0.0
    for column in range(7, 0, -1):
        fraction = (fraction + (columns[column] - (_DIGIT - 1) if past_half else columns[column])) / _DIGIT
    return columns[0] + past_half, fraction * _HALF_PI[0] + fraction * _HALF_PI[1]


@kernel
def _quarter_turns(x: float) -> tuple[int, float]:
    """A number from 0 up, as the nearest count of right angles and the radians that are left."""
    if x < SMALL_ANGLE:
        return 0, x
    if not x < 1e6:
        return _quarter_turns_of_large(x) if x < math.inf else (0, math.nan)
    turns = np.floor(x * (2 / math.pi) + 0.5)
    for piece in _HALF_PI_PIECES:
        x -= turns * piece
    return int(turns), x


@kernel(lean=True)
def _sine(turns: int, x: float) -> float:
    square = x * x
    if turns & 1:
        value = 1.0 - (0.5 * square - square * square * _polynomial(COS, square))
    else:
        value = x + x * square * _polynomial(SIN, square)
    return -value if turns & 2 else value


@kernel
def sin(x: float) -> float:
    """The sine of an angle."""
    turns, rest = _quarter_turns(abs(x))
    return _sine(turns, rest) * math.copysign(1.0, x)


@kernel
def cos(x: float) -> float:
    """The cosine of an angle."""
    turns, rest = _quarter_turns(abs(x))
    return _sine(turns + 1, rest)


@kernel
def tan(x: float) -> float:
    """The tangent of an angle."""
    turns, rest = _quarter_turns(abs(x))
    return _sine(turns, rest) / _sine(turns + 1, rest) * math.copysign(1.0, x)


@kernel(lean=True)
def atan2(y: float, x: float) -> float:
    """The angle, from -pi to pi, of the point (x, y)."""
    if x != x or y != y:
        return math.nan
    small, large = min(abs(x), abs(y)), max(abs(x), abs(y))
    slope = 0.0 if large == 0.0 else 1.0 if small == large else small / large
    eighths = int(slope * 8 + 0.25)  # rather below than above, so that little cancels
    rest = (slope - eighths / 8) / (1 + slope * (eighths / 8))
    angle = _ATAN_OF_EIGHTHS[eighths] + (rest + rest * (rest * rest) * _polynomial(_ATAN, rest * rest))
    if abs(y) > abs(x):
        angle = _HALF_PI[0] - (angle - _HALF_PI[1])
    if math.copysign(1.0, x) < 0:
        angle = 2 * _HALF_PI[0] - (angle - 2 * _HALF_PI[1])
    return math.copysign(angle, y)


@kernel(lean=True)
def atan(x: float) -> float:
    """The angle, from -pi/2 to pi/2, that has this tangent."""
    return atan2(x, 1.0)


@kernel(lean=True)
def asin(x: float) -> float:
    """The angle, from -pi/2 to pi/2, that has this sine."""
    return atan2(x, math.sqrt((1 - x) * (1 + x)))


@kernel(lean=True)
def acos(x: float) -> float:
    """The angle, from 0 to pi, that has this cosine."""
    return atan2(math.sqrt((1 - x) * (1 + x)), x)


@kernel(lean=True)
def _exponential(high: float, low: float) -> tuple[int, float]:
    """e ** (high + low) is 2 ** doublings * (1 + growth)."""
    doublings = np.floor(high * _OVER_LN2[0] + 0.5)
    x = (high - doublings * _LN2_PIECES[0]) - (doublings * _LN2_PIECES[1] - low)
    return int(doublings), x + x * x * _polynomial(_EXP, x)


@kernel(lean=True)
def _exp(high: float, low: float) -> float:
    if not abs(high) < 750:
        return 0.0 if high < 0 else high * math.inf
    doublings, growth = _exponential(high, low)
    return (1 + growth) * _two_to(doublings >> 1) * _two_to(doublings - (doublings >> 1))


@kernel(lean=True)
def exp(x: float) -> float:
    """e to the power of `x`."""
    return _exp(x, 0.0)


@kernel(lean=True)
def expm1(x: float) -> float:
    """`exp(x) - 1`, accurate near zero."""
    if not 0 < abs(x) < 40:
        return exp(x) - 1 if x else x
    doublings, growth = _exponential(x, 0.0)
    return growth * _two_to(doublings) + (_two_to(doublings) - 1)


@kernel(lean=True)
def sinh(x: float) -> float:
    """The hyperbolic sine."""
    if not abs(x) < 40:
        return math.copysign(0.5 * exp(abs(x) / 2) * exp(abs(x) / 2), x)
    growth = expm1(abs(x))
    return math.copysign(0.5 * (growth + growth / (growth + 1)), x)


@kernel(lean=True)
def cosh(x: float) -> float:
    """The hyperbolic cosine."""
    return 0.5 * (exp(x) + exp(-x)) if abs(x) < 40 else abs(sinh(x))


@kernel(lean=True)
def tanh(x: float) -> float:
    """The hyperbolic tangent."""
    growth = expm1(2 * min(abs(x), 21.0))
    return math.copysign(1.0 if abs(x) > 20 else growth / (growth + 2), x)


@kernel
def _log(x: float) -> Pair:
    """For a finite x above 0: ln x = 2 atanh((x - 1) / (x + 1)), once x is brought near to 1."""
    x, doublings = math.frexp(x)
    if x < 0.7071:
        x, doublings = 2 * x, doublings - 1
    below, below_low = _exact_sum(x, 1.0)
    s = (x - 1) / below
    back, back_low = _exact_product(s, below)
    s_low = (((x - 1) - back) - back_low - s * below_low) / below
    cube = _times(_times((s, s_low), (s, s_low)), (s, s_low))
    second = _times(cube, _TWO_THIRDS)
    high, low = _exact_sum(2 * s, second[0])
    low += 2 * s_low + second[1] + cube[0] * (s * s) * _polynomial(_ATANH, s * s)
    high, lower = _exact_sum(doublings * _LN2_PIECES[0], high)
    return _exact_sum(high, lower + (low + doublings * _LN2_PIECES[1]))


@kernel
def _scaled_log(x: float, factor: tuple[float, ...]) -> float:
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else math.nan if x < 0 else x
    high, low = _times(_log(x), factor)
    return high + low


@kernel
def log(x: float) -> float:
    """The natural logarithm."""
    return _scaled_log(x, (1.0, 0.0))


@kernel
def log2(x: float) -> float:
    """The logarithm to base 2."""
    return _scaled_log(x, _OVER_LN2)


@kernel
def log10(x: float) -> float:
    """The logarithm to base 10."""
    return _scaled_log(x, _OVER_LN10)


@kernel
def log1p(x: float) -> float:
    """`log(1 + x)`, accurate near zero."""
    high, low = _exact_sum(1.0, x)
    return x if high == 1 else log(high) + low / high if 0 < high < math.inf else log(high)


@kernel
def power(x: float, y: float) -> float:
    """`x` to the power of `y`."""
    if y == 2:
        return x * x
    if y == 0 or x == 1:
        return 1.0
    if x != x or y != y or (-math.inf < x < 0 and y != np.floor(y)):
        return math.nan
    size = abs(x)
    if size == 1:
        result = 1.0
    elif size == 0 or size == math.inf or abs(y) > 1e25:
        result = math.inf if (size > 1) == (y > 0) else 0.0
    elif y == 0.5:
        result = math.sqrt(size)
    elif y == np.floor(y) and abs(y) <= 64 and 1e-4 < size < 1e4:  # by squaring, so that 10 ** 3 is exactly 1000
        total = (1.0, 0.0)
        factor = (size, 0.0)
        count = int(abs(y))
        while count:
            total = _times(total, factor) if count & 1 else total
            factor, count = _times(factor, factor) if count > 1 else factor, count >> 1
        result = total[0] + total[1] if y > 0 else 1 / (total[0] + total[1])
    else:
        high, low = _times(_log(size), (y, 0.0))
        result = _exp(high, low)
    odd = y == np.floor(y) and y / 2 != np.floor(y / 2)
    return math.copysign(result, x) if odd else result


@kernel
def cbrt(x: float) -> float:
    """The cube root."""
    if not 0 < abs(x) < math.inf:
        return x
    high, low = _times(_log(abs(x)), _TWO_THIRDS)
    root = _exp(high / 2, low / 2)
    return math.copysign(root - (root - abs(x) / (root * root)) / 3, x)


@kernel(lean=True)
def hypot(x: float, y: float) -> float:
    """The distance of the point (x, y) from the origin."""
    large = max(abs(x), abs(y))
    if 1e-150 <= large <= 1e150:
        return math.sqrt(x * x + y * y)
    if abs(x) == math.inf or abs(y) == math.inf:
        return math.inf
    unit = _two_to(600) if large > 1 else _two_to(-600)  # keeps the squares in range
    x, y = x / unit, y / unit
    return math.sqrt(x * x + y * y) * unit


# `evaluate` knows them by their places here, so that a single compiled loop serves for all.
FUNCTIONS = (
    sin, cos, tan, asin, acos, atan, exp, expm1, sinh, cosh, tanh, log, log2, log10, log1p, cbrt, atan2, power, hypot,
)  # fmt: skip


@kernel
def evaluate(which: int, x: float, y: float) -> float:
    """`FUNCTIONS[which]` of `x`, and of `y` if it takes two."""
    if which == 0:
        return sin(x)
    if which == 1:
        return cos(x)
    if which == 2:
        return tan(x)
    if which == 3:
        return asin(x)
    if which == 4:
        return acos(x)
    if which == 5:
        return atan(x)
    if which == 6:
        return exp(x)
    if which == 7:
        return expm1(x)
    if which == 8:
        return sinh(x)
    if which == 9:
        return cosh(x)
    if which == 10:
        return tanh(x)
    if which == 11:
        return log(x)
    if which == 12:
        return log2(x)
    if which == 13:
        return log10(x)
    if which == 14:
        return log1p(x)
    if which == 15:
        return cbrt(x)
    if which == 16:
        return atan2(x, y)
    if which == 17:
        return power(x, y)
    return hypot(x, y)
