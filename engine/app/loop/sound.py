"""What is heard in each frame."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property

from engine.audio.mixer import Mixer, Volumes
from engine.ecs import World
from engine.kernel import Array
from engine.render.view import View
from engine.scene import AudioSource, Effect


class Sound:
    """The speakers are opened when they are first needed."""

    def __init__(self, effects: Mapping[str, Effect], *, mute: bool) -> None:
        self.volumes = Volumes()
        self._effects = effects
        self.mute = mute
        self._opened: Mixer | None = None

    @cached_property
    def mixer(self) -> Mixer | None:
        """None if it is muted, or if the machine has no speakers that work."""
        if self.mute:
            return None
        try:
            from engine.audio.stream import Stream
            from engine.platform import speakers

            if speakers.driver_name():
                stream = Stream()
                self._opened = Mixer(stream.open, self.volumes, self._effects, speakers.Speakers(stream))
        except Exception as error:  # pyglet loads the system's libraries here, and they fail in many ways
            warnings.warn(f"there will be no sound: {error}", stacklevel=1)
        return self._opened

    @property
    def voice_count(self) -> int:
        return len(self._opened.voices) if self._opened else 0

    def prepare(self) -> None:
        """Open the speakers now if any effect has a sound, since that would make play stutter."""
        if any(effect.sound for effect in self._effects.values()):
            _ = self.mixer

    def play(self, effect: Effect, places: Array | None = None) -> None:
        if effect.sound and self.mixer:
            self.mixer.play(effect, places)

    def click(self, name: str) -> None:
        """Play one of the menus' sounds."""
        if effect := self._effects.get(f"ui_{name}"):
            self.play(effect)

    def update(self, seconds: float, music: str, views: Sequence[View], world: World | None) -> None:
        """Listen from the first of the views. With no `world`, its loops fall silent."""
        is_needed = self._opened or music or (world is not None and len(world.rows(AudioSource)))
        if is_needed and self.mixer:
            if views:
                self.mixer.listen_from(views[0].eye, views[0].rotation)
            self.mixer.music = music
            self.mixer.update(seconds, world)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
