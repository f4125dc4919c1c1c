"""Reads the pictures of the stock, eight texels at a time."""

from engine.kernel import Array, kernel, lanes
from engine.kernel.lanes import Four, Lanes
from engine.render.sketch import tables
from engine.render.tints import decoded

_EXPONENT_SHIFT, _EXPONENT_OF_ONE = 23, 127  # in a float32


@kernel(lean=True)
def channel(texels: Lanes, number: int) -> Lanes:
    return lanes.singles(texels >> 8 * number & 255) * (1 / 255)


@kernel(lean=True)
def texels_at(texels: Array, places: Lanes) -> Four:
    """As linear light, and alpha."""
    found = lanes.gather(texels, places)
    return decoded(channel(found, 0)), decoded(channel(found, 1)), decoded(channel(found, 2)), channel(found, 3)


@kernel(lean=True)
def place_in(shares: Lanes, sizes: Lanes) -> Lanes:
    """The texel that is each share of the way along, or else the nearest."""
    return lanes.wholes(lanes.clip(shares * lanes.singles(sizes), 0, lanes.singles(sizes - 1)))


@kernel(lean=True)
def wrapped(shares: Lanes, wraps: Lanes) -> Lanes:
    mirrored = abs(shares - lanes.floor(shares * 0.5 + 0.5) * 2)
    shares = lanes.where(wraps == tables.REPEAT, shares - lanes.floor(shares), shares)
    return lanes.where(wraps == tables.MIRROR, mirrored, shares)


@kernel(lean=True)
def sample(levels: Array, texels: Array, pictures: Lanes, u: Lanes, v: Lanes, shares: Lanes) -> Four:
    """From the size of each picture that suits a pixel which covers this share of it. Where there is none, it is 1."""
    rows = lanes.maximum(pictures, 0)
    wraps_across, wraps_down, smaller, areas = lanes.gather_rows(levels, rows, tables.WRAP_ACROSS)
    doublings = (lanes.bits_of(shares * lanes.singles(areas)) - 1 >> _EXPONENT_SHIFT) + 1 - _EXPONENT_OF_ONE
    rows += lanes.clip(doublings >> 1, 0, smaller)  # each has a quarter of the last one's texels
    _, wide, tall, firsts = lanes.gather_rows(levels, rows, tables.AREA)
    places = firsts + place_in(wrapped(v, wraps_down), tall) * wide + place_in(wrapped(u, wraps_across), wide)
    red, green, blue, alpha = texels_at(texels, places)
    is_bare = pictures < 0
    return (
        lanes.where(is_bare, 1, red),
        lanes.where(is_bare, 1, green),
        lanes.where(is_bare, 1, blue),
        lanes.where(is_bare, 1, alpha),
    )
