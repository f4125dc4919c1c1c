"""When each frame starts, and how much time it stands for."""

import math
import statistics
import time
from collections import deque
from collections.abc import Callable

_SLACK = 0.99  # of the screen's period, so that vsync sets the pace where there is any
_REMEMBERED = 16  # frames
_REPAID = 0.05  # in each frame, of the gap between the time that has passed and the time that has been handed out


class Pacer:
    """Holds frames to the screen's rate when vsync does not, and takes the jitter out of their lengths."""

    def __init__(
        self, clock: Callable[[], float] = time.perf_counter, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._clock, self._sleep = clock, sleep
        self._due = -math.inf  # the first frame does not wait
        self._last = clock()
        self._lengths: deque[float] = deque(maxlen=_REMEMBERED)
        self._owed = 0.0

    def wait(self, rate: float) -> None:
        """Sleep until the next frame is due. One that is late is not made up for by hurrying the next."""
        now = self._clock()
        self._due = max(self._due + _SLACK / rate, now)
        if self._due > now:
            self._sleep(self._due - now)

    def elapsed(self) -> float:
        """The seconds since the last call. Frames are shown evenly however they wake, so small differences wait."""
        before, self._last = self._last, self._clock()
        self._lengths.append(self._last - before)
        self._owed += self._lengths[-1]
        usual = statistics.median_low(self._lengths)
        near = statistics.fmean(length for length in self._lengths if abs(length - usual) <= usual / 2)
        gap = self._owed - near
        seconds = near + gap * _REPAID if abs(gap) < near / 2 else max(self._owed, 0.0)
        self._owed -= seconds
        return seconds
