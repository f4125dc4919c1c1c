"""What spares a software renderer: a material's `on_low`, particles' `near`, and a panorama's clear top."""

import numpy as np
import pytest
from PIL import Image

from engine import App, Camera, Model, Transform
from engine.content import Material, register_image, register_material
from engine.scene import Cue, Effect, Environment, MaterialOverride, Panorama, Particles

RED_IN_THE_MIDDLE = """
void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    color.rgb = abs(place.x) < 0.3 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
}
"""


def dark_app(quality="low", **environment):
    app = App(headless=True, size=(64, 64), quality=quality)
    app.world.set_resource(Environment(zenith="black", horizon="black", nadir="black", bloom=0, **environment))
    app.world.spawn(Transform((0, 0, 3)), Camera(fov=60))
    return app


def channels_at(app, x=32, y=32):
    return tuple(value > 128 for value in app.screenshot().getpixel((x, y))[:3])


@pytest.mark.parametrize(
    ("quality", "seen"), [("low", [(1, 0, 0), (0, 1, 0), (1, 1, 1), (0, 0, 0)]), ("medium", [(1, 0, 0)] * 4)]
)
def test_a_shader_runs_at_pixels_at_vertices_or_not_at_all(quality, seen, tmp_path):
    (shader := tmp_path / "red.glsl").write_text(RED_IN_THE_MIDDLE)
    app = dark_app(quality)
    cube = app.world.spawn(Transform(), Model("cube"))
    for on_low, channels in zip(("whole", "coarse", "plain", "hidden"), seen):
        material = register_material(on_low, Material(shader=str(shader), unlit=True, on_low=on_low))
        app.world.add(cube, MaterialOverride(material))
        app.step()
        assert channels_at(app) == channels, on_low


@pytest.mark.parametrize(("quality", "is_flat"), [("low", True), ("medium", False)])
def test_a_matte_material_keeps_its_colours_and_on_low_loses_its_normal_map(quality, is_flat):
    app = dark_app(quality, sun=(0, 0, 1), ambient_sky="black", ambient_ground="black")
    red, aside = Image.new("RGB", (2, 2), "red"), Image.new("RGB", (2, 2), (255, 128, 128))
    register_material("matte", Material(diffuse_map=red, normal_map=aside, on_low="matte"))
    app.world.spawn(Transform(), Model("cube"), MaterialOverride("matte"))
    app.step()
    assert channels_at(app) == (is_flat, False, False)


@pytest.mark.parametrize(("near", "shows"), [(2.9, True), (3.8, False)])
def test_a_particle_three_widths_away_shows_unless_that_is_too_near(near, shows):
    app = dark_app()
    app.effects["cloud"] = Effect(particles=[Particles(burst=2, image="square", color=("white",), near=near)])
    app.world.emit(Cue("cloud", (0, 0, 0)))
    app.step(2)
    assert channels_at(app) == (shows,) * 3


def test_a_lone_tower_in_a_panorama_keeps_its_height():
    pixels = np.zeros((64, 512, 4), np.uint8)
    pixels[48:], pixels[8:, 252:260] = 255, 255
    band = Panorama(register_image("tower", Image.fromarray(pixels)), bottom=0.0, top=0.4)
    app = dark_app(panoramas=[band])
    app.step()
    lit = np.asarray(app.screenshot())[..., 0] > 128
    focal = 32 / np.tan(np.radians(30))
    assert lit[:, 32].sum() == pytest.approx(focal * np.tan(0.35), abs=1)
    assert lit[:, 42].sum() == pytest.approx(focal * np.tan(0.1), abs=1)
