"""Radiance .hdr pictures, whose pixels are amounts of light with no upper limit."""

import re

import numpy as np

from engine.kernel import Array, kernel

_SIZE = re.compile(rb"\n\n-Y (\d{1,9}) \+X (\d{1,9})\n")


@kernel(lean=True)
def _unpack(data: Array, pixels: Array) -> bool:
    """Each row is four planes of runs, or else plain pixels. Returns whether the data sufficed."""
    at, width = 0, pixels.shape[1]
    for row in range(len(pixels)):
        if at + 4 > len(data) or data[at] != 2 or data[at + 1] != 2 or data[at + 2] * 256 + data[at + 3] != width:
            if at + 4 * width > len(data):
                return False
            for n in range(4 * width):
                pixels[row, n // 4, n % 4] = data[at + n]
            at += 4 * width
            continue
        at += 4
        for plane in range(4):
            x = 0
            while x < width:
                head = int(data[at]) if at < len(data) else 0
                count, step = (head - 128, 0) if head > 128 else (head, 1)
                end = at + 2 + step * (count - 1)
                if count == 0 or x + count > width or end > len(data):
                    return False
                for n in range(count):
                    pixels[row, x + n, plane] = data[at + 1 + step * n]
                x, at = x + count, end
    return True


def decode_radiance(data: bytes, largest: int) -> Array:
    """Linear RGB, (height, width, 3)."""
    if not (size := _SIZE.search(data, 0, 1 << 16)) or b"FORMAT=32-bit_rle_rgbe" not in data[: size.end()]:
        raise ValueError("it is not an upright Radiance picture in RGB")
    if not 0 < min(shape := (int(size[1]), int(size[2]))) <= max(shape) <= largest:
        raise ValueError(f"it must be from 1 to {largest} pixels on a side")
    if not _unpack(np.frombuffer(data, np.uint8, offset=size.end()), pixels := np.empty((*shape, 4), np.uint8)):
        raise ValueError("it is cut off or damaged")
    return np.ldexp(pixels[..., :3].astype(np.float32), pixels[..., 3:].astype(np.int32) - 136)
