"""The View block of common.glsl, which every shader shares."""

import numpy as np

from engine.kernel import Array
from engine.render.view import View, light
from engine.scene import Environment

FEW_LIGHTS = 3  # a quality with no more than this has a shader with no loop
PLAIN_LIGHTS = 8  # more than this go in clusters
_ROWS = {
    "view_projection": 4, "shadow_matrix": 4, "vectors": 10, "cascades": 3, "cascade_texels": 1, "sky_harmonics": 9,
    "light_places": PLAIN_LIGHTS, "light_colors": PLAIN_LIGHTS, "light_cones": PLAIN_LIGHTS,
}  # fmt: skip
_ENDS = np.cumsum(list(_ROWS.values())).tolist()
PLACES = {name: slice(end - rows, end) for (name, rows), end in zip(_ROWS.items(), _ENDS)}
VIEW_FLOATS = 4 * _ENDS[-1]


def view_block(view: View, env: Environment, sun: Array, lights: Array, cascades: int, sky_light: float) -> Array:
    block, eye = np.zeros((_ENDS[-1], 4), np.float32), view.eye.astype(np.float32)
    density = np.log2(np.e) / env.haze_distance**2 if env.haze_distance else 0.0
    block[PLACES["view_projection"]] = view.matrix
    block[PLACES["vectors"]] = [
        (*sun, cascades),
        (*light(env.sun_color) * env.sun_intensity, env.exposure),
        (*light(env.ambient_sky), view.now),
        (*light(env.ambient_ground), len(lights)),
        (*light(env.haze_color), density),
        (*eye, view.camera.height > 0),
        (*view.eye - eye, 0.0),
        (*view.right, 0.0),
        (*view.up, 0.0),
        (*view.forward, sky_light),
    ]
    if 0 < len(lights) <= PLAIN_LIGHTS:
        for name, values in zip(("light_places", "light_colors", "light_cones"), np.hsplit(for_shaders(lights), 3)):
            block[PLACES[name]][: len(lights)] = values
    return block


def for_shaders(lights: Array) -> Array:
    """The rows of `RenderState.lights`, with 1 / radius² in place of the radius."""
    return np.column_stack([lights[:, :3], lights[:, 3] ** -2, lights[:, 4:]])
