import numpy as np
import pytest

from engine import Body, Camera, EngineError, Model, Transform, load_mesh, math3d
from engine.content import Mesh, register_mesh
from engine.scene import Jumped

QUALITIES = pytest.mark.parametrize("quality", ["low", "medium", "high"])
FACING = math3d.euler(pitch=np.pi / 2)  # turns a plane toward the camera


@QUALITIES
@pytest.mark.parametrize("color", [(200, 128, 30), (10, 60, 90)])
def test_an_unlit_colour_reaches_the_screen_as_it_was_written(studio, quality, color):
    app = studio(quality, lighting=False)
    app.spawn(Transform(scale=4), Model("cube", np.divide(color, 255)))
    assert app.at((0, 0, 2)) == pytest.approx(color, abs=3)


@QUALITIES
def test_sunlight_follows_the_cosine_in_linear_light(studio, quality):
    app = studio(
        quality, sun=(np.sqrt(3), 0, 1), sun_color="white", sun_intensity=1, ambient_sky="black", ambient_ground="black"
    )
    app.spawn(Transform(scale=4), Model())
    assert app.at((0, 0, 2)) == pytest.approx([188] * 3, abs=3)  # half of the light is sRGB 188


def test_any_number_of_one_mesh_is_one_draw_and_culling_counts_the_rest(studio):
    app = studio()
    places = np.random.default_rng(0).uniform(-3, 3, (5000, 3)) + np.repeat([(0, 0, 0), (0, 0, 40)], 2500, axis=0)
    app.world.spawn_batch(5000, Transform(places, scale=0.1), Model())
    assert (app.stats.draw_calls, app.stats.drawn, app.stats.culled) == (1, 2500, 2500)


@pytest.mark.parametrize("scale", [(60, 1, 1), (-60, 1, 1)])
def test_a_stretched_or_mirrored_model_centred_out_of_view_is_drawn_from_outside(studio, scale):
    app = studio(sun=(0, 0, 1), ambient_sky="black", ambient_ground="black")
    app.spawn(Transform((30, 0, 0), scale=scale), Model())
    assert app.at((5, 0, 0.5)).min() > 200


def test_levels_of_detail_switch_by_distance_without_flicker(studio):
    app, cube = studio(lighting=False), load_mesh("cube")
    register_mesh("two levels", Mesh(cube.parts, [load_mesh("plane")]))  # the plane is edge on, so unseen
    app.spawn(Transform(scale=4), Model("two levels", detail=20 / (4 * cube.bounds[1])))
    distances = [15, 19.9, 20.1, 21, 25, 20.1, 19.9, 19, 15]
    assert [app.eye.position.put(2, z) or app.pixels().any() for z in distances] == [1, 1, 1, 1, 0, 0, 0, 0, 1]


def test_frames_fall_between_ticks_except_after_a_jump(studio):
    app = studio(lighting=False)
    cube = app.spawn(Transform(), Body((240, 0, 0)), Model())

    def centre():
        return np.argwhere(np.asarray(app.screenshot())[..., 0])[:, 1].mean()

    app.frame(1.5 / 60)
    assert centre() == pytest.approx(120, abs=1.5)
    app.world.emit(Jumped(cube))
    app.frame(1 / 60)
    assert centre() == pytest.approx(180, abs=1.5)


def test_nothing_jitters_far_from_the_origin(studio):
    pictures = []
    for offset in (0, 1e8 + 0.3):
        app = studio()
        app.eye.position += offset
        app.spawn(Transform((offset,) * 3, math3d.euler(1, 2), 5), Model())
        pictures.append(app.pixels())
    assert pictures[0].any() and np.array_equal(*pictures)


@pytest.mark.parametrize("order", [1, -1])
def test_see_through_models_blend_from_far_to_near(studio, order):
    app = studio(lighting=False)
    for z, tint in [(2, (0.8, 0, 0, 0.5)), (0, (0, 0, 0.8, 0.5))][::order]:
        app.spawn(Transform((0, 0, z), FACING, 4), Model("plane", tint))
    assert app.at((0, 0, 0)) == pytest.approx((102, 0, 51), abs=3)


def test_a_wireframe_shows_edges_and_not_faces_or_diagonals(studio):
    app = studio()
    app.spawn(Transform(scale=8), Model(wireframe=True))
    pixels = app.pixels()
    assert pixels[100, 30:37].any() and not pixels[80:120, 80:120].any()


def test_two_cameras_share_the_window_and_see_their_own_layers(studio):
    app = studio(lighting=False)
    app.camera.viewport, app.camera.layers = (0, 0, 1, 0.5), 1
    app.spawn(Transform((0, 0, 10)), Camera(viewport=(0, 0.5, 1, 0.5), layers=2, order=1))
    app.spawn(Transform(scale=2), Model(tint="#c00000")), app.spawn(Transform(), Model(tint="#00c000", layers=2))
    assert app.pixels()[[50, 150], 100].argmax(axis=1).tolist() == [0, 1]


def test_a_material_can_bring_its_own_shader(studio, tmp_path):
    head = "void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {\n"
    (tmp_path / "half.glsl").write_text(head + "color.rgb = place.x > 0.0 ? vec3(0.5, 0, 0) : vec3(0, 0.5, 0); }")
    (tmp_path / "broken.glsl").write_text(head + "color = nothing; }")
    app = studio(lighting=False)
    app.spawn(Transform(scale=4), model := Model())
    model.mesh = register_mesh("half", load_mesh("cube").with_material(shader=f"{tmp_path}/half.glsl"))
    assert [color.argmax() for color in app.at((1, 0, 2), (-1, 0, 2))] == [0, 1]
    model.mesh = register_mesh("half", load_mesh("cube").with_material(shader=f"{tmp_path}/broken.glsl"))
    with pytest.raises(EngineError, match=r"broken\.glsl.*nothing"):
        app.render()
    register_mesh("half", load_mesh("cube"))
