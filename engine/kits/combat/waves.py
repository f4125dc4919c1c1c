"""Enemies who come in waves, a few at a time. The game does the spawning."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Annotated

from engine.content import Range, Ref
from engine.ecs import Plugin, System
from engine.errors import EngineError


@dataclass
class Wave:
    """Its members arrive in order, whenever fewer than `at_once` are in the world."""

    members: list[Annotated[str, Ref("member")]]
    at_once: Annotated[int, Range(1, 64)] = 4
    title: str = ""

    def __post_init__(self) -> None:
        if not self.members:
            raise ValueError("a wave needs at least one member")


@dataclass
class WaveProgress:
    """A resource: how far the waves have come."""

    endless: bool = False  # after the last wave, repeat it with one more member each time
    number: int = 0  # of the present wave, from 1
    began: float = 0.0  # the world time at which it did
    waiting: list[str] = field(default_factory=list)  # its members who have yet to arrive
    delay: float = 0.0  # seconds until the next arrival or wave, once there is room for it
    beaten: bool = False  # the last wave is gone


@dataclass
class Arrival:
    """Event: spawn one member of this kind, in this tick."""

    kind: str
    opening: bool  # it comes as the wave begins, not in place of one that fell


class WaveSystem(System, phase="response"):
    """Emits `Arrival`s. Entities with the component `member` count as the wave's living members."""

    def __init__(self, waves: Sequence[Wave], member: type, *, pause: float = 3.0, interval: float = 1.0) -> None:
        """`pause` is the seconds between waves, and `interval` those before a member is replaced."""
        if not waves:
            raise EngineError("there must be at least one wave")
        self.waves = waves
        self.member = member
        self.pause = pause
        self.interval = interval

    def process(self, dt: float) -> None:
        progress, living = self.world.resource(WaveProgress), len(self.world.rows(self.member))
        if progress.waiting:
            if living < self._wave(progress.number).at_once and self._waited(progress, dt):
                self._send(progress, 1, opening=False)
        elif not living:
            if progress.number >= len(self.waves) and not progress.endless:
                progress.beaten = True
            elif self._waited(progress, dt):
                progress.number, progress.began = progress.number + 1, self.world.time
                wave, extra = self._wave(progress.number), max(progress.number - len(self.waves), 0)
                progress.waiting = list(islice(cycle(wave.members), len(wave.members) + extra))
                self._send(progress, wave.at_once, opening=True)

    def _wave(self, number: int) -> Wave:
        return self.waves[min(number, len(self.waves)) - 1]

    @staticmethod
    def _waited(progress: WaveProgress, dt: float) -> bool:
        progress.delay -= dt
        return progress.delay < 1e-9

    def _send(self, progress: WaveProgress, count: int, *, opening: bool) -> None:
        for kind in progress.waiting[:count]:
            self.world.emit(Arrival(kind, opening))
        del progress.waiting[:count]
        progress.delay = self.interval if progress.waiting else self.pause


class WavePlugin(Plugin):
    """Brings a `WaveSystem` with these settings, and a `WaveProgress` if the world has none."""

    def __init__(self, waves: Sequence[Wave], member: type, *, pause: float = 3.0, interval: float = 1.0) -> None:
        self.waves = waves
        self.member = member
        self.pause = pause
        self.interval = interval

    def systems(self) -> list[System]:
        return [WaveSystem(self.waves, self.member, pause=self.pause, interval=self.interval)]

    def resources(self) -> list[object]:
        return [WaveProgress()]
