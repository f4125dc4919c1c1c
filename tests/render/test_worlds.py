"""Open materials, scatter, lamps' shadows, probes, fog, grading, outlines and live arrays."""

import math

import numpy as np
import pytest
from PIL import Image

from engine import Camera, EngineError, Model, Transform, math3d
from engine.content import LiveMesh, Material, Mesh, Part, grid_faces, register_image, register_material, register_mesh
from engine.kits import nature
from engine.physics import Terrain
from engine.render.pace import SCALES, Governor
from engine.scene import (
    CameraEnvironment,
    CameraLimits,
    Cue,
    Effect,
    Light,
    LightProbe,
    MaterialOverride,
    Outline,
    Particles,
    PixelScale,
    Scattering,
    Sprite,
    scattered,
)

QUALITIES = pytest.mark.parametrize("quality", ["low", "high"])
FACING = math3d.euler(pitch=math.pi / 2)  # turns a plane to face the camera
FLAT = {"sun_intensity": 0, "ambient_sky": "white", "ambient_ground": "white", "occlusion": 0}
DARK = {"sun_intensity": 0, "ambient_sky": "black", "ambient_ground": "black", "occlusion": 0}
GREY = "#808080"


def worn(tmp_path, body, head="", **fields):
    path = tmp_path / "own.glsl"
    path.write_text(
        f"{head}\nvoid surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {{ {body} }}"
    )
    return MaterialOverride(register_material("own", Material(shader=str(path), unlit=True, **fields)))


def test_a_shader_has_its_own_textures_and_uniforms_which_may_change(studio, tmp_path):
    app, uniforms = studio(), {"gain": 1, "paint": GREY}
    head, textures = (
        "uniform sampler2D own; uniform float gain; uniform vec3 paint;",
        {"own": Image.new("RGB", (1, 1), "yellow")},
    )
    look = worn(
        tmp_path, "color.rgb = texture(own, uv).rgb * paint * gain;", head, textures=textures, uniforms=uniforms
    )
    app.spawn(Transform(), Model(), look)
    assert app.at((0, 0, 0)) == pytest.approx((128, 128, 0), abs=2)
    uniforms["gain"] = 0
    assert not app.at((0, 0, 0)).any()
    uniforms["gain"] = 1, 2
    with pytest.raises(EngineError, match="'gain' cannot be"):
        app.render()
    register_material("own", Material(shader=str(tmp_path / "own.glsl"), uniforms={"gian": 1}))
    with pytest.raises(EngineError, match="did you mean 'gain'"):
        app.render()


@QUALITIES
@pytest.mark.parametrize("height", [0, 20])
def test_a_shader_reads_the_depth_and_colour_behind_it_from_its_first_frame(studio, tmp_path, quality, height):
    app = studio(quality, **FLAT)
    app.camera.height = height
    app.spawn(Transform((0, 0, -4), FACING, 30), Model("plane", "#c00000"))
    look = worn(
        tmp_path, "color.rgb = vec3(0.0, scene_color(vec2(0.0)).r, (place.z - scene_place(vec2(0.0)).z) / 8.0);"
    )
    app.spawn(Transform((0, 0, 0), FACING, 4), Model("plane"), look)
    assert app.at((1, 1, 0)) == pytest.approx((0, 192, 188), abs=4)


@QUALITIES
def test_water_mirrors_what_is_above_it_and_hides_what_is_deep(studio, quality):
    app = studio(quality, **FLAT)
    app.eye.position[1] = 1
    lake = register_material("lake", nature.water("black", "white", clear_depth=0.5, ripples=0, foam=0))
    app.spawn(Transform(scale=60), Model("plane"), MaterialOverride(lake))
    app.spawn(Transform((-4, 2, -2), scale=2), Model("cube", "red"))
    app.spawn(Transform((4, -2, -2), scale=2), Model("cube", "lime"))
    image, sunk, over = app.at((-4, -2, -1), (4, -2, -1), (4, 2, -1))
    assert image[0] > 100 and image[1] < 30 and sunk[1] < 20 and over[1] < 10


@QUALITIES
def test_a_decal_lies_on_what_is_in_its_box_and_on_nothing_else(studio, quality):
    app = studio(quality, **FLAT)
    app.spawn(Transform(rotation=FACING, scale=30), Model("plane", GREY))
    app.spawn(Transform((1, 0, 3)), Model("cube", GREY))
    app.spawn(
        Transform(rotation=FACING, scale=(6, 1, 2)),
        Model("cube", "#c00000"),
        MaterialOverride(register_material("paint", Material(projected=True))),
    )
    assert np.array(app.at((-2, 0, 0), (-2, 2, 0), (1, 0, 3.5))) == pytest.approx(
        np.array([(192, 0, 0), [128] * 3, [128] * 3]), abs=3
    )


def test_painted_ground_has_its_layers_and_a_cliff(studio):
    app, paint = studio(**FLAT), np.zeros((3, 3, 3))
    paint[:, 0, 0] = 1
    red, green, blue = (Image.new("RGB", (1, 1), color) for color in ("red", "lime", "blue"))
    heights = np.tile(np.clip(np.linspace(-8, 8, 17) - 5, 0, 9) * 1.5, (17, 1))
    ground = nature.painted_ground([green, red], register_image("paint", paint), cliff=blue)
    Terrain("painted", heights, 16, color="white", material=ground).spawn(app.world)
    app.eye.position, app.eye.rotation = (0, 12, 0), math3d.euler(pitch=-math.pi / 2)
    assert [color.argmax() for color in app.at((-7, 0, 0), (2, 0, 0), (6.5, 2.25, 0))] == [0, 1, 2]


def test_a_scatter_keeps_to_its_density_mask_and_ground():
    Terrain("slope", np.tile(np.linspace(0, 20, 11), (11, 1)), 100)
    copies = scattered(
        Scattering("cube", 4, "slope", mask=register_image("north", np.array([[1.0], [0.0]])), heights=(0, 10))
    )
    x, y, z = copies.positions.T
    assert len(x) == pytest.approx(4 * 50 * 50, rel=0.03) and max(x.max(), z.max()) <= 0
    assert y == pytest.approx((x + 50) / 5)


def test_only_the_near_copies_of_an_endless_scatter_are_drawn_and_each_where_it_is_listed(studio):
    app = studio("high", **FLAT)
    app.eye.position, app.eye.rotation = (0, 10, 0), math3d.euler(pitch=-math.pi / 2)
    app.spawn(Transform(), scatter := Scattering("cube", 0.1, area=16, tint="#c00000", other_tint="#c00000"))
    places = scattered(scatter).positions
    assert app.stats.strewn == len(places) > 10 and np.min(app.at(*places), axis=0)[0] > 180
    scatter.area, scatter.density = 1e6, 10
    assert app.stats.strewn == pytest.approx(10 * 22 * 22, rel=0.1)


@pytest.mark.parametrize("area", [0, (0, 16), (16, 0)])
def test_a_scatter_of_no_area_has_no_copies_to_list_or_draw(studio, area):
    app = studio("high", **FLAT)
    app.spawn(Transform(), scatter := Scattering("cube", 10, area=area))
    assert scattered(scatter).positions.shape == (0, 3)
    assert app.stats.strewn == 0 and not app.pixels().any()


@QUALITIES
@pytest.mark.parametrize("cone", [0, 1.2])
def test_a_lamp_casts_shadows_every_way_and_draws_them_again_only_on_a_change(studio, quality, cone):
    app, ways = studio(quality, **DARK), np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 0)])
    app.spawn(Transform(rotation=FACING, scale=30), Model("plane"))
    app.spawn(Transform((0, 0, 3)), Light(radius=20, cone=cone, shadow=True))
    app.spawn(Transform((0, 0, 3), scale=0.2), Model("sphere"))
    for way in ways:
        app.spawn(last := Transform(way * 1.5 + (0.1, 0.1, 2), scale=0.25), Model())
    shaded, lit = np.array(app.at(*ways[:4] * 4.5 + (0.3, 0.3, 0))), np.array(app.at((3, 3, 0), (-3, -3, 0)))
    assert shaded.max() < 10 and lit.min() > 60
    app.eye.position[0] += 0.5
    app.render()
    assert app.display.renderer._lamp_shadows.rows_drawn == 1
    last.position[0] += 0.1
    app.render()
    assert app.display.renderer._lamp_shadows.rows_drawn == 2


@QUALITIES
def test_a_probe_keeps_the_sky_out_of_a_room_and_gives_it_its_walls_light(studio, quality):
    app = studio(quality, **FLAT | {"horizon": "white"})
    app.eye.position[2] = 3
    for way in np.concatenate([np.eye(3), -np.eye(3)]):
        app.spawn(Transform(way * 4.5, scale=10 - 9 * np.abs(way)), wall := Model("cube", GREY))
    assert app.at((0, 0, -4)).min() > 120
    probe = app.spawn(Transform(), LightProbe((4, 4, 4)))
    assert app.at((0, 0, -4)).max() < 10
    app.world.despawn(probe)
    wall.tint, wall.glow = "red", 1
    app.spawn(Transform(), LightProbe((4, 4, 4)))
    app.eye.rotation = math3d.euler(math.pi)
    assert app.at((0, 0, 4))[0] > 60 > 10 > app.at((0, 0, 4))[1]


@QUALITIES
def test_height_fog_hides_as_much_as_its_density_along_the_way(studio, quality):
    app = studio(quality, **FLAT, fog_density=0.08, fog_depth=2, fog_height=-1, haze_color="black")
    app.spawn(
        Transform(rotation=FACING, scale=30),
        Model("plane", "#c0c0c0"),
        MaterialOverride(register_material("fine", Material(roughness=1, reflectance=0, clearcoat=1e-6))),
    )
    for y in (-3, 0, 6):
        thickness = (0.08 * np.exp(-(np.linspace(0, y, 999) + 1) / 2)).mean() * math.hypot(10, y)
        assert app.at((0, y, 0))[0] == pytest.approx(
            255 * (1.055 * (0.527 * math.exp(-thickness)) ** (1 / 2.4) - 0.055), abs=4
        )


def test_shafts_show_only_where_the_sun_reaches_the_air(studio):
    app = studio("medium", sun=(0, 1, 0.001), shafts=4, shadow_distance=30)
    app.spawn(Transform((-20, 14, 0), scale=(40, 1, 80)), Model())
    under, beside = app.at((-5, 0, 0), (5, 0, 0))
    assert under.max() < 25 < 80 < beside.min()


def test_the_hour_sets_the_light_and_each_camera_may_have_its_own(studio):
    app = studio(hour=12, clouds=0)
    app.camera.viewport = 0, 0, 0.5, 1
    app.spawn(
        Transform((0, 0, 10)), Camera(viewport=(0.5, 0, 0.5, 1)), own := CameraEnvironment({"hour": 0, "saturation": 0})
    )
    noon, midnight = app.pixels()[20, [50, 150]]
    assert noon[2] > 180 > noon[0] and midnight.max() < 60 and np.ptp(midnight) <= 1
    own.changes["huor"] = 1
    with pytest.raises(EngineError, match="did you mean 'hour'"):
        app.render()


@QUALITIES
def test_grading_and_a_colour_table(studio, quality):
    g, b, r = np.meshgrid(*[np.linspace(0, 1, 8)] * 3, indexing="ij")
    app = studio(
        quality, **FLAT, contrast=0.5, color_table=register_image("swap", np.stack([b, g, r], -1).reshape(8, 64, 3))
    )
    app.spawn(Transform(scale=4), Model("cube", "#c08020"))
    assert app.at((0, 0, 2)) == pytest.approx((80, 128, 160), abs=3)


@pytest.mark.parametrize(("height", "is_smoothed"), [(0, True), (20, False)])
def test_a_graphics_card_smooths_edges_on_low_but_not_in_a_flat_view(studio, monkeypatch, height, is_smoothed):
    app = studio(**FLAT | {"smooth_edges": None})
    monkeypatch.setattr(app.display.gpu, "is_software", False)
    app.camera.height = height
    app.spawn(Transform(rotation=math3d.euler(roll=0.2), scale=6), Model("cube", "#c0c0c0"))
    assert (len(np.unique(app.pixels())) > 2) == is_smoothed


def test_smooth_edges_on_low_and_a_lower_resolution_keep_the_picture(studio):
    app = studio(**FLAT)
    app.spawn(Transform(rotation=math3d.euler(roll=0.2), scale=6), Model("cube", "#c0c0c0"))
    rough = app.pixels()[..., 0]
    app.environment.smooth_edges = True
    smooth = app.pixels()[..., 0]
    app.display.renderer.scale = 0.5
    assert len(np.unique(rough)) == 2 < 8 < len(np.unique(smooth))
    assert np.abs(smooth - rough).mean() < 1 and np.abs(app.pixels()[..., 0] - rough).mean() < 4


@QUALITIES
def test_an_outline_and_ink_lie_along_the_edge(studio, quality):
    app = studio(quality, **FLAT, ink="blue")
    app.spawn(Transform((0, 0, -3), FACING, 40), Model("plane", GREY))
    app.spawn(Transform((-4, 0, 0), FACING, 4), Model("plane", GREY), Outline("lime", 12))
    app.spawn(Transform((4, 0, 0), FACING, 4), Model("plane", GREY))
    rim, inside, outside, inked = app.at((-6.2, 0, 0), (-4, 0, 0), (-7, 0, 0), (6.05, 0, 0))
    assert rim == pytest.approx((0, 255, 0), abs=3) and inked[2] > 200 > 50 > inked[0]
    assert np.array([inside, outside]) == pytest.approx(128, abs=3)


@QUALITIES
def test_particles_can_be_lit_and_fade_near_a_surface(studio, quality):
    app = studio(quality, **DARK | {"ambient_sky": "#c00000", "ambient_ground": "#c00000"})
    app.effects["puff"] = Effect(
        [Particles(2, life=(9, 9), size=(2,), color=("white",), image="square", additive=False, lit=True, soft=1)]
    )
    app.spawn(Transform(rotation=FACING, scale=30), Model("plane", "black"))
    app.world.emit(Cue("puff", np.array([(-3, 0, 2), (3, 0, 0.05)])))
    app.step(2)
    clear, touching = app.at((-3, 0, 2), (3, 0, 0))
    assert clear == pytest.approx((192, 0, 0), abs=4) and touching[0] < 35


def test_arrays_are_followed_and_only_their_changes_are_uploaded(studio):
    app, picture = studio(**FLAT), np.zeros((64, 64, 3), np.uint8)
    y, x = np.mgrid[1:-1:20j, -1:1:20j]
    mesh = LiveMesh(np.dstack([x, y, 0 * x]), grid_faces(20, 20), color="#00c000", material=Material(two_sided=True))
    mesh.positions[:, 0] += 500
    app.spawn(Transform((4, 0, 0)), Model(register_mesh("live", mesh)))
    app.spawn(Transform((-4, 0, 0)), Sprite(register_image("live", picture), 4))
    assert not app.pixels().any()
    mesh.positions[:, 0] -= 500
    assert app.at((4, 0, 0)) == pytest.approx((0, 192, 0), abs=2)
    before = app.display.gpu.uploaded
    picture[24:40, 24:40, 0], mesh.colors[:20, 2] = 192, 1
    assert app.at((-4, 0, 0)) == pytest.approx((192, 0, 0), abs=2)
    assert app.display.gpu.uploaded - before == 16 * 16 * 4 + 20 * 15 * 4
    with pytest.raises(EngineError, match="1, 3 or 4 numbers"):
        register_image("bad", np.zeros((4, 4, 2)))


def test_lines_and_points_are_drawn(studio):
    app = studio("high")
    parts = [Part.lines([(-5, 2, 0), (5, 2, 0)], color="red"), Part.points([(0, -3, 0)], color="lime", size=6)]
    app.spawn(Transform(), Model(register_mesh("thin", Mesh(parts))))
    red, green, _ = (app.pixels() > 60).transpose(2, 0, 1)
    assert red.any(axis=0).sum() == pytest.approx(100, abs=2) and red.any(axis=1).sum() <= 2 and green.sum() == 36


def test_the_panes_of_one_model_are_in_order_from_either_side(studio):
    app, square = studio(**FLAT), np.array([(-1, -1, 0), (1, -1, 0), (0, 1, 0)])
    glass = Material(blend=True, two_sided=True)
    panes = [
        Part.of(square + (0, 0, z), color=color, material=glass) for z, color in ((1, "#ff0000e0"), (-1, "#0000ffe0"))
    ]
    app.spawn(pose := Transform(scale=2), Model(register_mesh("panes", Mesh(panes))))
    assert app.at((0, 0, 0)).argmax() == 0
    pose.rotation = math3d.euler(math.pi)
    assert app.at((0, 0, 0)).argmax() == 2


def test_pixels_scale_by_a_whole_number_and_the_view_keeps_within_its_limits(studio):
    app = studio()
    app.camera.height, app.eye.position = 7, (-50.013, 3.031, 10)
    app.world.add(app.world.first(Camera), PixelScale(8), CameraLimits((0, -99, 0), (99, 99, 0)))
    app.spawn(
        Transform((4, 3, 0)), Sprite(register_image("stripes", np.tile([[1.0, 0.0]], (1, 32))), 8, pixelated=True)
    )
    assert (app.pixels()[100, :192, 0] > 99).tolist() == ([True] * 3 + [False] * 3) * 32


@pytest.mark.parametrize(
    ("cost", "scale"), [(lambda share: 0.06 * share**2, SCALES[2]), (lambda share: 0.06, 1), (lambda share: 0.01, 1)]
)
def test_the_resolution_falls_only_while_frames_are_late_and_that_helps(cost, scale):
    governor = Governor()
    for _ in range(2000):
        governor.note(cost(governor.scale))
    assert governor.scale == scale


def test_a_room_with_a_probe_goes_dark_with_its_lamp(studio):
    app = studio(ambient_sky="black", ambient_ground="black", sun_intensity=0)
    app.eye.position[2] = 3
    for way in np.concatenate([np.eye(3), -np.eye(3)]):
        app.spawn(Transform(way * 4.5, scale=10 - 9 * np.abs(way)), Model("cube"))
    app.spawn(Transform(), LightProbe((4, 4, 4)))
    lamp = app.spawn(Transform(), Light(radius=12))
    assert app.at((0, 0, -4)).min() > 60
    app.world.despawn(lamp)
    assert [app.at((0, 0, -4)).max() for _ in range(32)][-1] < 5


def test_what_a_material_leaves_out_is_not_taken_from_another(studio, tmp_path):
    (shader := tmp_path / "paint.glsl").write_text(
        "uniform vec3 paint = vec3(0, 1, 0); uniform sampler2D own;\n"
        "void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {"
        "color.rgb = paint * texture(own, vec2(0.5)).rgb; }"
    )
    app, red = studio(**FLAT), register_image("red", np.array([[[1.0, 0, 0]]]))
    given = Material(shader=str(shader), unlit=True, uniforms={"paint": (1, 1, 1)}, textures={"own": red})
    for x, material in ((-4, given), (4, Material(shader=str(shader), unlit=True))):
        app.spawn(Transform((x, 0, 0), scale=2), Model(), MaterialOverride(register_material(f"at {x}", material)))
    for _ in range(2):
        assert np.array(app.at((-4, 0, 1), (4, 0, 1))) == pytest.approx(np.array([(255, 0, 0), (0, 255, 0)]), abs=40)


def test_a_live_meshs_array_can_be_assigned_to_and_a_wrong_shape_is_refused():
    mesh = LiveMesh(np.eye(3))
    mesh.positions = mesh.positions * 3
    assert mesh.parts[0].positions.max() == 3
    with pytest.raises(ValueError, match="each face needs three"):
        LiveMesh(np.eye(3), np.zeros((3, 4), int))
    with pytest.raises(ValueError, match="each position needs three"):
        Part.points(np.zeros((3, 2)))
