"""Decides what is heard: a fixed pool of voices, in which a more important sound takes a lesser one's place."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from engine import math3d
from engine.content import Share
from engine.content.sounds import Clip, sounds
from engine.ecs import World, name_of
from engine.kernel import Array
from engine.scene import AudioSource, Effect, Transform

VOICES = 24
_HUMS = 8  # the most voices that loops may hold
_STARTS = 4  # new sounds each frame: more would blur together, and each costs time to start
_QUIET = 0.02  # a gain below this is not worth a voice
_CROSSFADE = 0.8  # seconds


class Output(Protocol):
    def adjust(self, gain: float, pan: float, pitch: float) -> None: ...
    def stop(self) -> None: ...


@dataclass
class Volumes:
    master: Share = 0.8
    music: Share = 0.6
    effects: Share = 1.0


@dataclass(eq=False)
class _Voice:
    output: Output
    rank: tuple[int, float]  # priority, then loudness
    left: float  # seconds


class Mixer:
    """`open_output(clip, loop, placed)` starts a real sound."""

    def __init__(self, open_output: Callable[[Clip, bool, bool], Output], volumes: Volumes) -> None:
        self.open_output, self.volumes = open_output, volumes
        self.voices: dict[object, _Voice] = {}  # loops are keyed by entity and sound
        self.music = ""
        self._tracks: dict[str, tuple[Output, float]] = {}  # music and its fade, apart from the pool
        self._requests: list[tuple[tuple[int, float], Effect, float, bool]] = []
        self._ear = np.zeros(3), np.array([1.0, 0.0, 0.0])  # its position, and the way to its right

    def listen_from(self, position: Array, rotation: Array) -> None:
        self._ear = position.copy(), math3d.right(rotation)

    def _place(self, positions: Array, reach: Any) -> tuple[Array, Array]:
        """Gain and pan. A source well inside its reach is all round the listener, not to one side."""
        offset = positions - self._ear[0]
        distance = math3d.length(offset)
        return reach / np.maximum(distance, reach), math3d.dot(offset, self._ear[1]) / (distance + 0.1 * reach)

    def play(self, effect: Effect, positions: Any = None) -> None:
        """Ask for the effect's sound, from the nearest of `positions` or else from all round."""
        gain, pan = 1.0, 0.0
        if positions is not None:
            gains, pans = self._place(np.reshape(positions, (-1, 3)), effect.reach)
            gain, pan = float(gains.max()), float(pans[gains.argmax()])
        if effect.sound and gain * effect.volume > _QUIET:
            self._requests.append(((effect.priority, gain * effect.volume), effect, pan, positions is not None))

    def update(self, dt: float, world: World | None) -> None:
        """Once a frame. The `AudioSource`s of `world` sound; with None, as in a pause, none do."""
        for key, voice in list(self.voices.items()):
            voice.left -= dt
            if voice.left <= 0:
                self._stop(key)
        level = self.volumes.master * self.volumes.effects
        self._update_hums(world, level)
        for rank, effect, pan, placed in sorted(self._requests, key=lambda r: r[0], reverse=True)[:_STARTS]:
            if self._make_room(rank):
                clip, pitch = sounds(effect.sound), random.uniform(*effect.pitch)
                voice = _Voice(self.open_output(clip, False, placed), rank, clip.seconds / pitch + 0.1)
                voice.output.adjust(rank[1] * level, pan, pitch)
                self.voices[voice] = voice
        self._requests.clear()
        self._update_music(dt)

    def close(self) -> None:
        for key in list(self.voices):
            self._stop(key)
        self.music = ""
        self._update_music(_CROSSFADE)

    def _stop(self, key: object) -> None:
        self.voices.pop(key).output.stop()

    def _make_room(self, rank: tuple[int, float]) -> bool:
        if len(self.voices) >= VOICES:
            least = min(self.voices, key=lambda key: self.voices[key].rank)  # among equals, the oldest
            if self.voices[least].rank > rank:
                return False
            self._stop(least)
        return True

    def _update_hums(self, world: World | None, level: float) -> None:
        heard = set()
        if world is not None and len(rows := world.rows(AudioSource, Transform)):
            hum = world.columns(AudioSource)
            gains, pans = self._place(world.columns(Transform).position[rows], hum.reach[rows])
            gains = gains * hum.volume[rows] * (hum.sound[rows] != 0)
            for n in np.argsort(-gains)[: min(_HUMS, np.count_nonzero(gains > _QUIET))]:
                row, gain = rows[n], float(gains[n])
                key, rank = (world.ids.item(row), name_of(hum.sound[row])), (hum.priority.item(row) + 1, gain)
                if key not in self.voices and self._make_room(rank):
                    self.voices[key] = _Voice(self.open_output(sounds(key[1]), True, True), rank, np.inf)
                if key in self.voices:
                    self.voices[key].rank = rank
                    self.voices[key].output.adjust(gain * level, float(pans[n]), max(hum.pitch.item(row), 0.05))
                    heard.add(key)
        for gone in [key for key in self.voices if isinstance(key, tuple) and key not in heard]:
            self._stop(gone)

    def _update_music(self, dt: float) -> None:
        if self.music and self.music not in self._tracks:
            self._tracks[self.music] = self.open_output(sounds(self.music), True, False), 0.0
        for name, (output, fade) in list(self._tracks.items()):
            fade = min(fade + dt / _CROSSFADE * (1 if name == self.music else -1), 1.0)
            self._tracks[name] = output, fade
            output.adjust(max(fade, 0.0) * self.volumes.master * self.volumes.music, 0.0, 1.0)
            if fade <= 0 and name != self.music:
                self._tracks.pop(name)[0].stop()
