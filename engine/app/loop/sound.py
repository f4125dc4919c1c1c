"""What is heard in each frame."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property

from engine.audio.mixer import Mixer, Volumes
from engine.ecs import World
from engine.kernel import Array
from engine.render.view import View
from engine.scene import Effect


class Sound:
    """The speakers are opened when they are first needed."""

    def __init__(self, effects: Mapping[str, Effect], *, mute: bool) -> None:
        self.volumes = Volumes()
        self._effects = effects
        self._mute = mute
        self._opened: Mixer | None = None

    @cached_property
    def mixer(self) -> Mixer | None:
        """None if it is muted, or if the machine has no speakers that work."""
        if self._mute:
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

    def play(self, effect: Effect, places: Array | None = None) -> None:
        if self.mixer:
            self.mixer.play(effect, places)

    def click(self, name: str) -> None:
        """Play one of the menus' sounds."""
        if effect := self._effects.get(f"ui_{name}"):
            self.play(effect)

    def update(self, seconds: float, music: str, views: Sequence[View], world: World | None) -> None:
        """Listen from the first of the views. With no `world`, its loops fall silent."""
        if self.mixer:
            if views:
                self.mixer.listen_from(views[0].eye, views[0].rotation)
            self.mixer.music = music
            self.mixer.update(seconds, world)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
