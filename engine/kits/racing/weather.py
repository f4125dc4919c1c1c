"""Weather: what it does to tyres and to the light, and the rain that falls before the eye."""

from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from engine.content import Range, Share, Unsigned
from engine.ecs import Color
from engine.kernel import Array
from engine.scene import EffectName, Environment, MaybeSound, Panorama

# From far to near: how many drops, how many views they fall each second, their length, width and opacity.
_LAYERS = ((110, 1.1, 0.03, 1.1, 0.3), (60, 1.9, 0.06, 1.5, 0.32), (26, 3.0, 0.12, 2.2, 0.36))
_SPEEDS, _LENGTHS, _WIDTHS, _OPACITIES = np.repeat(_LAYERS, [layer[0] for layer in _LAYERS], axis=0).T[1:]
_BANDS = 2  # of a country's panoramas; nearer ones are low, and lost in thick air
_SEEDS = np.random.default_rng(0).random((3, len(_SPEEDS)))


@dataclass
class Weather:
    """The default is a clear day. One with a `view` is overcast, and replaces a country's sky."""

    about: str = ""
    grip: Annotated[float, Range(0.2, 1)] = 1.0
    braking: Annotated[float, Range(0.1, 1)] = 1.0  # 0.5 doubles the braking distance
    view: Unsigned = 0.0  # metres at which the air hides 63% of a thing
    sky: Color = "#ffffff"
    air: Color = "#ffffff"
    veil: Share = 0.0  # how much of the horizon the air hides
    light: Color = "#ffffff"
    spray: EffectName = ""  # thrown up in place of dust; with it, the road is wet and rain falls
    sound: MaybeSound = ""
    mist: Share = 0.0  # how thickly it drifts near the ground
    night: bool = False  # `light` is then the moon's
    panoramas: list[Panorama] = field(default_factory=list)  # behind the country's own, as stars are

    def over(self, clear: Environment) -> Environment:
        """A clear day's light and sky, under this weather."""
        if not self.view:
            return clear
        land = [replace(band, haze=self.veil) for band in clear.panoramas[:_BANDS] if self.veil < 1]
        overcast = replace(
            clear,
            sun=(clear.sun[0] * 0.3, 1.0, clear.sun[2] * 0.3),  # high and weak, so shadows are small
            sun_color=self.light,
            sun_intensity=0.45,
            sun_size=0.0,
            flare=0.0,
            shafts=0.0,
            ambient_sky=self.light,
            zenith=self.sky,
            horizon=self.air,
            nadir=self.air,
            haze_color=self.air,
            haze_distance=self.view,
            panoramas=[*self.panoramas, *land],
        )
        if not self.night:
            return overcast
        return replace(
            overcast,
            sun=clear.sun,
            sun_intensity=1.4,
            ambient_ground=self.air,
            panoramas=[*self.panoramas, *(replace(band, tint=self.light) for band in land if not band.drift)],
            bloom=0.7,
        )


def raindrops(time: float, lean: float) -> tuple[Array, Array, Array, Array]:
    """Three layers of streaks across a view one unit square: their starts, ends, widths and opacities.

    They slant to the right by `lean` units for each that they fall.
    """
    falls, down = np.divmod(_SEEDS[0] + time * _SPEEDS * (0.85 + 0.3 * _SEEDS[1]), 1.0)
    across = (_SEEDS[2] + falls * (0.3 + _SEEDS[1]) + down * lean) % 1
    starts = np.column_stack([across, down * (1 - _LENGTHS)])
    return starts, starts + np.outer(_LENGTHS, (lean, 1.0)), _WIDTHS, _OPACITIES
