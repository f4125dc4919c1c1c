"""Enemies who come in waves, a few at a time. The game does the spawning."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from engine.content import Range, Ref
from engine.ecs import Plugin, System, World, system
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


@system(phase="response")
def send_waves(
    progress: WaveProgress, world: World, dt: float, waves: list[Wave], member: type, pause: float, interval: float
) -> None:
    def wave() -> Wave:
        return waves[min(progress.number, len(waves)) - 1]

    def has_waited() -> bool:
        progress.delay -= dt
        return progress.delay < 1e-9

    def send(count: int, opening: bool) -> None:
        for kind in progress.waiting[:count]:
            world.emit(Arrival(kind, opening))
        progress.waiting = progress.waiting[count:]
        progress.delay = interval if progress.waiting else pause

    living = len(world.rows(member))
    if progress.waiting:
        if living < wave().at_once and has_waited():
            send(1, opening=False)
    elif not living:
        if progress.number >= len(waves) and not progress.endless:
            progress.beaten = True
        elif has_waited():
            progress.number += 1
            progress.began = world.time
            members, extra = wave().members, max(progress.number - len(waves), 0)
            progress.waiting = [members[n % len(members)] for n in range(len(members) + extra)]
            send(wave().at_once, opening=True)


class WavePlugin(Plugin):
    """Emits `Arrival`s, and brings a `WaveProgress`. Entities with the component `member` are the wave's living."""

    def __init__(self, waves: Sequence[Wave], member: type, *, pause: float = 3.0, interval: float = 1.0) -> None:
        """`pause` is the seconds between waves, and `interval` those before a member is replaced."""
        if not waves:
            raise EngineError("there must be at least one wave")
        self.waves = waves
        self.member = member
        self.pause = pause
        self.interval = interval

    def systems(self) -> list[System]:
        return [send_waves.given(waves=list(self.waves), member=self.member, pause=self.pause, interval=self.interval)]

    def resources(self) -> list[object]:
        return [WaveProgress()]
