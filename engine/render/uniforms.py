"""The View block of common.glsl, which every shader shares."""

import math

import numpy as np

from engine.kernel import Array
from engine.render.view import View, light
from engine.scene import Environment

FEW_LIGHTS = 3  # a quality with no more than this has a shader with no loop
PLAIN_LIGHTS = 8  # more than this go in clusters
PROBES = 8
_ROWS = {
    "view_projection": 4, "shadow_matrix": 4, "vectors": 14, "probes": 8 * PROBES, "cascades": 3, "cascade_texels": 1,
    "sky_harmonics": 9, "light_places": PLAIN_LIGHTS, "light_colors": PLAIN_LIGHTS, "light_cones": PLAIN_LIGHTS,
}  # fmt: skip
_ENDS = np.cumsum(list(_ROWS.values())).tolist()
PLACES = {name: slice(end - rows, end) for (name, rows), end in zip(_ROWS.items(), _ENDS)}
VIEW_FLOATS = 4 * _ENDS[-1]
# The rows of its vectors.
SUN, SUN_COLOR, AMBIENT_SKY, AMBIENT_GROUND, HAZE, EYE, _EYE_REST, RIGHT, UP, FORWARD, FOG, _WIND, LENS, _AREA = range(
    PLACES["vectors"].start, PLACES["vectors"].stop
)


def view_block(
    view: View,
    env: Environment,
    sun: Array,
    lights: Array,
    cascades: int,
    sky_light: float,
    area: tuple[int, ...] = (0, 0, 1, 1),
) -> Array:
    spread = view.camera.height / 2 or math.tan(math.radians(view.camera.fov) / 2)
    block, eye = np.zeros((_ENDS[-1], 4), np.float32), view.eye.astype(np.float32).tolist()
    density = math.log2(math.e) / env.haze_distance**2 if env.haze_distance else 0.0
    block[PLACES["view_projection"]] = view.matrix
    block[PLACES["vectors"]].ravel()[:] = [
        *(*sun.tolist(), cascades),
        *(*[part * env.sun_intensity for part in light(env.sun_color).tolist()], env.exposure),
        *(*light(env.ambient_sky).tolist(), view.now),
        *(*light(env.ambient_ground).tolist(), len(lights)),
        *(*light(env.haze_color).tolist(), density),
        *(*eye, view.camera.height > 0),
        *(*[whole - rough for whole, rough in zip(view.origin, eye)], 0.0),
        *(*view.right.tolist(), 0.0),
        *(*view.up.tolist(), 0.0),
        *(*view.forward.tolist(), sky_light),
        *(env.fog_density * math.log2(math.e), env.fog_height - view.origin[1], 1 / env.fog_depth, 0.0),
        *(*env.wind, 0.0),
        *(view.camera.near, view.camera.far, spread * view.pixels[2] / view.pixels[3], spread),
        *area,
    ]
    if 0 < len(lights) <= PLAIN_LIGHTS:  # the three arrays of lights lie one after another
        arrays = block[PLACES["light_places"].start :].reshape(3, PLAIN_LIGHTS, 4)
        arrays[:, : len(lights)] = for_shaders(lights).reshape(-1, 3, 4).swapaxes(0, 1)
    return block


def for_shaders(lights: Array) -> Array:
    """The rows of `RenderState.lights`, with 1 / radius² in place of the radius."""
    rows = lights.copy()
    rows[:, 3] **= -2
    return rows
