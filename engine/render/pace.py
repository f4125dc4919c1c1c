"""Suits the quality and the size of the picture to how long frames really take."""

import statistics
import time

from engine.render.gpu import Gpu

SCALES = 1.0, 0.85, 0.7, 0.55
_LATE, _EARLY = 1 / 28, 1 / 52  # seconds of waiting for the driver in a frame
_FRAMES = 90  # that are judged together
_TRIAL_SIDE = 640
_TRIAL_SECONDS = {"high": 0.0006, "medium": 0.0012}  # the most for each


def first_quality(gpu: Gpu) -> str:
    """By the time that a card takes to clear and resolve a small picture of floats, which needs no shader."""
    if gpu.is_software:
        return "low"
    ctx, size, times = gpu.ctx, (_TRIAL_SIDE, _TRIAL_SIDE), []
    many = ctx.framebuffer(ctx.renderbuffer(size, 4, samples=min(4, ctx.max_samples), dtype="f2"))
    one = ctx.framebuffer(ctx.renderbuffer(size, 4, dtype="f2"))
    for n in range(3):
        started = time.perf_counter()
        many.clear(n / 3)
        ctx.finish()
        if time.perf_counter() - started < 2 * _TRIAL_SECONDS["medium"]:  # else it is slow already
            ctx.copy_framebuffer(one, many)
            ctx.finish()
        times.append(time.perf_counter() - started)
    return next((name for name, most in _TRIAL_SECONDS.items() if min(times) < most), "low")


class Governor:
    """Lowers the resolution while frames are late and that helps, and raises it again when there is time to spare."""

    def __init__(self) -> None:
        self.step = 0
        self.is_outpaced = False  # it is late even so
        self._times: list[float] = []
        self._before = 0.0  # what frames took before the last step down
        self._lowest = len(SCALES) - 1
        self._rest = 0  # judgements to sit out before a step up is tried
        self._patience = 2

    @property
    def scale(self) -> float:
        return SCALES[self.step]

    def note(self, seconds: float) -> None:
        self._times.append(seconds)
        if len(self._times) < _FRAMES and sum(self._times[1:]) < 4.0:
            return
        usual, before, self._times, self._before = statistics.median(self._times), self._before, [], 0.0
        if before and usual > 0.95 * before:  # pixels were not the trouble
            self.step = self._lowest = self.step - 1
        elif usual > _LATE and self.step < self._lowest:
            self.step, self._before = self.step + 1, usual
            self._rest, self._patience = self._patience, 2 * self._patience
        elif usual > _LATE:
            self.is_outpaced = True
        elif usual < _EARLY and self.step:
            self._rest -= 1
            self.step -= self._rest < 0
