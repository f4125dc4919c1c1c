"""What a game adds to the frame: passes, effects, shaders, cameras that draw into pictures, and gizmos."""

from dataclasses import dataclass

import numpy as np
import pytest

from engine import Camera, EngineError, Model, Transform
from engine.content import Material, register_material, render_texture
from engine.render import RenderPass, RenderPlugin, ScreenEffect, pass_order
from engine.render.passes import PASSES
from engine.scene import MaterialOverride, Sprite, Text3D, gizmos


def plugin(*classes):
    return type("Own", (RenderPlugin,), {"passes": classes})()


def noting(name, after, calls):
    return type(name, (RenderPass,), {"after": after, "draw": lambda self, frame: calls.append(name)})


def test_passes_are_drawn_where_they_ask_to_be(studio):
    app, calls = studio(), []
    app.add(plugin(noting("Late", "Early", calls), noting("Last", "flare", calls), noting("Early", "solids", calls)))
    app.render()
    assert calls == ["Early", "Late", "Last"]
    assert pass_order(app.world)[: len(PASSES) + 3] == [*PASSES[:2], "Early", "Late", *PASSES[2:], "Last"]


def test_a_pass_after_nothing_is_refused_by_name(studio):
    app = studio()
    app.add(plugin(noting("Lost", "skye", [])))
    with pytest.raises(EngineError, match=r"Lost.*skye.*sky"):
        pass_order(app.world)


@pytest.mark.parametrize("quality", ["low", "high"])
def test_effects_change_the_picture_in_turn_and_leave_the_hud(studio, tmp_path, quality):
    (path := tmp_path / "add.glsl").write_text(
        "uniform vec3 more;\nvec3 effect(vec2 uv) { return texture(image, uv).rgb / 2.0 + more * step(0.5, uv.y); }"
    )
    effects = [
        type(f"Add{n}", (ScreenEffect,), {"shader": str(path), "values": lambda self, world, values=values: values})
        for n, values in enumerate([{"more": (0.8, 0, 0)}, None, {"more": (0, 0, 0.8)}])
    ]
    app = studio(quality)
    app.add(plugin(*effects))
    app.hud = lambda canvas, world: canvas.rect(canvas.window.place("top left", 99, 99), "lime")
    pixels = app.pixels()
    assert pixels[[50, 150, 5], [100, 100, 5]] == pytest.approx(
        np.array([(102, 0, 204), (0, 0, 0), (0, 255, 0)]), abs=2
    )


def test_a_camera_draws_into_a_picture_the_right_way_up(studio):
    app = studio(lighting=False)
    app.spawn(Transform((100, 0, 10)), Camera(fov=90, target=render_texture("far off", (64, 64))))
    app.spawn(Transform((95, 5, 0), scale=5), Model("cube", "red"))
    app.spawn(Transform(), Sprite("far off", (16, 16)))
    assert [pixel[0] > 150 for pixel in app.at((-4, 4, 0), (4, 4, 0), (-4, -4, 0))] == [True, False, False]


@dataclass
class Lift:
    rise: float = 0.0
    red: float = 0.0


LIFTING = """
void vertex(inout vec3 position, inout vec3 normal, vec2 uv) { position.y += values.rise; }
void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    color.rgb = vec3(values.red, 1.0 - values.red, 0.0);
}
"""


def test_a_shader_moves_and_colours_each_instance_by_its_component_in_one_draw(studio, tmp_path):
    (path := tmp_path / "lift.glsl").write_text(LIFTING)
    app = studio(lighting=False)
    own = MaterialOverride(register_material("lifted", Material(shader=str(path), values=Lift, reach=5)))
    app.world.spawn_batch(2, Transform([(-3, 0, 0), (3, 0, 0)]), Model(), own, Lift([4, -4], [1, 0]))
    seen = np.array(app.at((-3, 4, 0), (3, -4, 0), (3, 0, 0))) > 99
    assert seen.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 0]] and app.stats.draw_calls == 1


@pytest.mark.parametrize(("good", "line"), [("values.rise", 2), ("1.0 - values.red", 4)])
def test_a_shaders_mistake_is_given_with_its_own_line(studio, tmp_path, good, line):
    (path := tmp_path / "lift.glsl").write_text(LIFTING.replace(good, "nonsense"))
    app = studio()
    register_material("broken", Material(shader=str(path), values=Lift))
    app.spawn(Transform(), Model(), MaterialOverride("broken"), Lift())
    with pytest.raises(EngineError, match=f"lift.glsl:{line}: .*nonsense"):
        app.render()


def test_a_gizmo_shows_for_its_time_and_is_no_part_of_the_state(studio):
    app = studio()
    before = app.world.state_hash()
    gizmos.line(app.world, (-5, 2.05, 0), (5, 2.05, 0), "red", seconds=0.5)
    gizmos.arrow(app.world, (0, -5, 0), (3, 0, 0))
    gizmos.box(app.world, (0, -5, 0), (1, 1, 1))
    gizmos.sphere(app.world, (0, -5, 0), 2)
    assert app.world.state_hash() == before
    shown = []
    for ticks in (0, 10, 30):
        app.step(ticks)
        shown.append((app.pixels()[78:81, 100].any(), app.pixels()[100:].any()))
    assert shown == [(True, True), (True, False), (False, False)]


def test_words_stand_in_the_world_at_their_size_and_behind_what_is_nearer(studio):
    app = studio(sun_intensity=0, ambient_sky="black", ambient_ground="black")
    app.spawn(Transform((0, 3, 0)), Text3D("HH", size=4))
    rows, columns = np.nonzero(app.pixels()[..., 0] > 128)
    assert (np.ptp(rows), rows.mean(), columns.mean()) == pytest.approx((26, 70, 100), abs=4)  # capitals are 0.66 high
    app.spawn(Transform((0, 0, 4), scale=(9, 9, 1)), Model())
    assert app.pixels().max() < 60
