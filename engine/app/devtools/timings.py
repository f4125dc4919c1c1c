"""How long ticks, systems and frames take."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping

_RECENT = 120  # samples


class Timings:
    """Means over the whole run, for reports, and over the last moments, for the profiler."""

    def __init__(self) -> None:
        self.recent: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_RECENT))
        self._totals: dict[str, float] = defaultdict(float)
        self._counts: Counter[str] = Counter()

    def add(self, seconds: Mapping[str, float]) -> None:
        for name, took in seconds.items():
            self.recent[name].append(took)
            self._totals[name] += took
            self._counts[name] += 1

    def mean_ms(self) -> dict[str, float]:
        return {name: round(1000 * total / self._counts[name], 5) for name, total in self._totals.items()}

    def recent_ms(self) -> dict[str, float]:
        return {name: 1000 * sum(samples) / len(samples) for name, samples in self.recent.items() if samples}
