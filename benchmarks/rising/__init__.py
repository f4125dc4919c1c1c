"""The README's system, over 100,000 entities. The work is their heights' sum, after the same number of ticks."""

DT, CEILING, TICKS = 1 / 60, 10.0, 30


def speeds(count: int) -> list[float]:
    return [1 + n % 97 / 16 for n in range(count)]
