"""Decides what is heard: a fixed pool of voices, in which a more important sound takes a lesser one's place."""

import math
import random
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from engine import math3d
from engine.content import Share
from engine.content.sounds import Clip, Music, music, sounds
from engine.ecs import World, name_of
from engine.errors import EngineError, suggest
from engine.kernel import Array
from engine.scene import AudioSource, Effect, Transform

VOICES = 24
_HUMS = 8  # the most voices that loops may hold
_STARTS = 4  # new sounds each frame: more would blur together, and each costs time to start
_QUIET = 0.02  # a gain below this is not worth a voice
_GROUPS = ("master", "music", "effects", "loops")


class Output(Protocol):
    def adjust(self, gain: float, pan: float, pitch: float) -> None: ...
    def stop(self) -> None: ...


class Device(Protocol):
    def feed(self) -> None: ...
    def close(self) -> None: ...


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
    group: str = "loops"
    pan: float = 0.0
    pitch: float = 1.0


@dataclass
class _Fade:
    level: float
    wanted: float
    speed: float  # a second


class Mixer:
    """`open_output(clip, loop, placed)` starts a real sound, which `device` plays. `effects` name the game's groups."""

    def __init__(
        self,
        open_output: Callable[[Clip | Music, bool, bool], Output],
        volumes: Volumes,
        effects: Mapping[str, Effect] | None = None,
        device: Device | None = None,
    ) -> None:
        self.open_output = open_output
        self.volumes = volumes
        self._device = device
        self._effects = {} if effects is None else effects
        self.crossfade = 0.8  # seconds, from one piece of music to the next
        self._fades: dict[str, _Fade] = {}
        self._unplayable: set[str] = set()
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

    def fade(self, group: str, to: float, seconds: float = 1.0) -> None:
        """Bring a group to this share of the volume that the player has chosen.

        The groups are "master", "music", "effects", and within that "loops" and the `group` of any effect.
        """
        if group not in (known := {*_GROUPS, *(effect.group for effect in self._effects.values())} - {""}):
            raise EngineError(f"unknown group of sounds {group!r}: {suggest(group, known)}")
        if not (0 <= to <= 1 and seconds >= 0):
            raise EngineError(f"a fade goes to a share from 0 to 1 in 0 seconds or more, not to {to} in {seconds}")
        level = self._share(group)
        if group not in self._fades or self._fades[group].wanted != to or not seconds:  # it may be asked in each frame
            self._fades[group] = _Fade(level, to, abs(to - level) / seconds) if seconds else _Fade(to, to, 0.0)

    def update(self, dt: float, world: World | None) -> None:
        """Once a frame. The `AudioSource`s of `world` sound; with None, as in a pause, none do."""
        for fade in self._fades.values():
            fade.level += min(max(fade.wanted - fade.level, -fade.speed * dt), fade.speed * dt)
        for key, voice in list(self.voices.items()):
            voice.left -= dt
            if voice.left <= 0:
                self._stop(key)
        self._update_hums(world)
        for rank, effect, pan, placed in sorted(self._requests, key=lambda r: r[0], reverse=True)[:_STARTS]:
            if (clip := self._load(sounds, effect.sound)) and self._make_room(rank):
                pitch = random.uniform(*effect.pitch)
                output, seconds = self.open_output(clip, False, placed), clip.seconds / pitch + 0.1
                voice = _Voice(output, rank, seconds, effect.group, pan, pitch)
                self.voices[voice] = voice
        self._requests.clear()
        level = self.volumes.master * self.volumes.effects * self._share("master") * self._share("effects")
        for voice in self.voices.values():
            own = 1.0 if voice.group in ("master", "effects") else self._share(voice.group)
            voice.output.adjust(voice.rank[1] * level * own, voice.pan, voice.pitch)
        self._update_music(dt)
        if self._device:
            self._device.feed()

    def close(self) -> None:
        for key in list(self.voices):
            self._stop(key)
        self.music = ""
        self._update_music(math.inf)
        if self._device:
            self._device.close()

    def _share(self, group: str) -> float:
        return self._fades[group].level if group in self._fades else 1.0

    def _load(self, cache: Callable[[str], Clip | Music], name: str) -> Clip | Music | None:
        """None for one that cannot be played, which is told once."""
        if name not in self._unplayable:
            try:
                return cache(name)
            except (EngineError, ImportError) as error:
                self._unplayable.add(name)
                warnings.warn(f"{error}; the game goes on without it", stacklevel=1)
        return None

    def _stop(self, key: object) -> None:
        self.voices.pop(key).output.stop()

    def _make_room(self, rank: tuple[int, float]) -> bool:
        if len(self.voices) >= VOICES:
            least = min(self.voices, key=lambda key: self.voices[key].rank)  # among equals, the oldest
            if self.voices[least].rank > rank:
                return False
            self._stop(least)
        return True

    def _update_hums(self, world: World | None) -> None:
        heard = set()
        if world is not None and len(rows := world.rows(AudioSource, Transform)):
            hum = world.columns(AudioSource)
            gains, pans = self._place(world.columns(Transform).position[rows], hum.reach[rows])
            gains = gains * hum.volume[rows] * (hum.sound[rows] != 0)
            for n in np.argsort(-gains)[: min(_HUMS, np.count_nonzero(gains > _QUIET))]:
                row, gain = rows[n], float(gains[n])
                key, rank = (world.ids.item(row), name_of(hum.sound[row])), (hum.priority.item(row) + 1, gain)
                if key not in self.voices and (clip := self._load(sounds, key[1])) and self._make_room(rank):
                    self.voices[key] = _Voice(self.open_output(clip, True, True), rank, np.inf)
                if voice := self.voices.get(key):
                    voice.rank = rank
                    voice.pan = float(pans[n])
                    voice.pitch = max(hum.pitch.item(row), 0.05)
                    heard.add(key)
        for gone in [key for key in self.voices if isinstance(key, tuple) and key not in heard]:
            self._stop(gone)

    def _update_music(self, dt: float) -> None:
        if self.music and self.music not in self._tracks and (track := self._load(music, self.music)):
            self._tracks[self.music] = self.open_output(track, True, False), 0.0
        level = self.volumes.master * self.volumes.music * self._share("master") * self._share("music")
        step = dt / self.crossfade if self.crossfade > 0 else 1.0
        for name, (output, fade) in list(self._tracks.items()):
            fade = min(fade + (step if name == self.music else -step), 1.0)
            self._tracks[name] = output, fade
            output.adjust(max(fade, 0.0) * level, 0.0, 1.0)
            if fade <= 0 and name != self.music:
                self._tracks.pop(name)[0].stop()
