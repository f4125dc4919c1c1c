"""Seeds a world's generator in place, just as `np.random.default_rng(seed)` would, in a fiftieth of the time.

That is numpy's `SeedSequence` with a pool of four words, followed by the seeding of PCG64.
"""

import numpy as np

from engine.ecs.compiled.lookups import low_word
from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import kernel
from engine.kernel.memory import scratch_words

_HALF = 0xFFFF_FFFF
_POOL_START, _POOL_FACTOR = 0x43B0_D7E5, 0x931E_8875
_OUTPUT_START, _OUTPUT_FACTOR = 0x8B51_F9DD, 0x58F3_8DED
_MIX_LEFT, _MIX_RIGHT = 0xCA01_F9DD, 0x4973_F715
_MULTIPLIER = 0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645  # of PCG64
_DIGITS = tuple(_MULTIPLIER >> 16 * n & 0xFFFF for n in range(8))


@kernel(lean=True)
def _hashed(value: int, key: int, factor: int) -> tuple[int, int]:
    """With the next key."""
    next_key = key * factor & _HALF
    value = (value ^ key) * next_key & _HALF
    return value ^ value >> 16, next_key


@kernel(lean=True)
def _draw_words(seed: int, words: int) -> None:
    """Eight of 32 bits each."""
    pool, key = scratch_words(), _POOL_START
    for n in range(4):
        value, key = _hashed(seed >> 32 * n & _HALF if n < 2 else 0, key, _POOL_FACTOR)
        set_slot(pool, n, value)
    for source in range(4):
        for target in range(4):
            if source != target:
                value, key = _hashed(slot(pool, source), key, _POOL_FACTOR)
                mixed = _MIX_LEFT * slot(pool, target) - _MIX_RIGHT * value & _HALF
                set_slot(pool, target, mixed ^ mixed >> 16)
    key = _OUTPUT_START
    for n in range(8):
        value, key = _hashed(slot(pool, n % 4), key, _OUTPUT_FACTOR)
        set_slot(words, n, value)


@kernel(lean=True)
def _digit(words: int, n: int) -> int:
    """The nth 16 bits of the number that four words make. Of their two pairs, the first is the higher."""
    return slot(words, n // 2 ^ 2) >> 16 * (n % 2) & 0xFFFF if n >= 0 else 0


@kernel(lean=True)
def seed_generator(generator: int, seed: int, low: int) -> None:
    """Of the two numbers: increment = 2 * second + 1, and state = (first + increment) * multiplier + increment."""
    words, increment, numbers = scratch_words(), scratch_words(), slot(generator, 0)
    _draw_words(seed, words)
    for n in range(8):
        carried = _digit(words + 32, n - 1) >> 15 if n else 1
        set_slot(increment, n, (2 * _digit(words + 32, n) & 0xFFFF) + carried)
    for n in range(4):
        set_slot(numbers, n, 0)
    total = 0
    for n in range(8):
        total += slot(increment, n)
        for k in range(n + 1):
            total += (_digit(words, k) + slot(increment, k)) * _DIGITS[n - k]
        half, shift = n // 4 ^ low, 16 * (n % 4)
        set_slot(numbers, half, slot(numbers, half) | (total & 0xFFFF) << shift)
        set_slot(numbers, 2 + half, slot(numbers, 2 + half) | slot(increment, n) << shift)
        total >>= 16
    set_slot(generator, 1, 0)  # no half of a draw is spare


def reseed(rng: np.random.Generator, seed: int) -> None:
    bits = rng.bit_generator
    if type(bits) is np.random.PCG64 and 0 <= seed < 1 << 63:
        seed_generator(bits.ctypes.state_address, seed, low_word())
    else:
        bits.state = np.random.PCG64(seed).state
