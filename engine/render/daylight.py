"""The sun, the moon, the sky's colours and their light at an hour of the day."""

import math
from dataclasses import replace

import numpy as np

from engine import math3d
from engine.ecs import rgba
from engine.kernel import Array
from engine.scene import Environment

_TILT = 0.6  # radians by which the sun's path leans from the zenith
_NAMES = "zenith", "horizon", "sun_color", "ambient_sky", "ambient_ground"
_LOOKS = {  # by the sine of the sun's elevation: those colours, and the strength of the sun or the moon
    -0.25: ("#050a1c", "#141e38", "#9db4ff", "#2c3858", "#141824", 0.16),
    -0.08: ("#121c4a", "#6a4a68", "#9db4ff", "#464c78", "#26222e", 0.05),
    -0.01: ("#27387a", "#d8836c", "#ff6a30", "#6a6c9c", "#403440", 0.0),
    0.06: ("#35529c", "#f2a878", "#ff9a50", "#7c84b0", "#54464a", 1.15),
    0.2: ("#3f6cbc", "#f0cfa8", "#ffd09a", "#8896bc", "#5e564e", 1.15),
    0.45: ("#3c78d4", "#bcd8f0", "#fff4e0", "#8ea2c4", "#666052", 1.0),
}
_TABLE = np.array([[*(part for color in look[:5] for part in rgba(color)[:3]), look[5]] for look in _LOOKS.values()])


def sun_at(env: Environment) -> Array:
    """Toward the sun, which may be under the horizon."""
    angle = ((env.hour or 0.0) - 6) / 12 * math.pi
    own = math.sin(angle) * math.sin(_TILT), math.sin(angle) * math.cos(_TILT), -math.cos(angle)
    return math3d.rotate(math3d.euler(env.sunrise), own)


def at_its_hour(env: Environment) -> Environment:
    sun = sun_at(env)
    values = [float(np.interp(sun[1], list(_LOOKS), column)) for column in _TABLE.T]
    colors = {name: (*values[3 * n : 3 * n + 3], 1.0) for n, name in enumerate(_NAMES)}
    haze = tuple(0.72 * low + 0.28 * high for low, high in zip(colors["horizon"], colors["zenith"]))
    light = tuple((sun if sun[1] > -0.01 else -sun).tolist())
    return replace(env, **colors, nadir=haze, haze_color=haze, sun=light, sun_intensity=values[-1])  # type: ignore[arg-type]
