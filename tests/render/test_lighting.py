import numpy as np
import pytest
from PIL import Image

from engine import Model, Transform, load_mesh, math3d
from engine.content import register_image, register_mesh
from engine.scene import BlobShadow, Light, Panorama

DARK = {"sun_intensity": 0, "ambient_sky": "black", "ambient_ground": "black"}


@pytest.mark.parametrize("quality", ["low", "medium", "high"])
@pytest.mark.parametrize("side", [1, -1])
def test_a_shadow_falls_away_from_the_sun(studio, quality, side):
    app = studio(quality, sun=(side, 1, 0))
    app.eye.position, app.eye.rotation = (0, 14, 0), math3d.euler(pitch=-np.pi / 2)
    app.spawn(Transform(scale=40), Model("plane", "#b0b0b0"))
    app.spawn(Transform((0, 4, 0), scale=2), Model(), BlobShadow(2, 0.1))
    away, toward = app.at((-4 * side, 0, 0), (4 * side, 0, 0))
    assert away.sum() < 0.8 * toward.sum()


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_point_light_reaches_only_as_far_as_its_radius(studio, quality):
    app = studio(quality, **DARK)
    app.world.spawn_batch(2, Transform([(-5, 0, 0), (5, 0, 0)]), Model())
    app.spawn(Transform((-5, 0, 2)), Light("red", 1, 6))
    near, far = app.at((-5, 0, 0.5), (5, 0, 0.5))
    assert near[0] > 150 and near[1] < 5 and far.max() < 5


def test_haze_hides_63_percent_at_its_distance(studio):
    app = studio(lighting=False, haze_distance=9.5, haze_color="black")
    app.spawn(Transform(), Model(tint=(0.8, 0.8, 0.8)))
    assert (app.at((0, 0, 0.5))[0] / 255) ** 2.2 == pytest.approx(0.8**2.2 / np.e, rel=0.1)  # on low, by a gamma of 2


def test_only_high_quality_blooms_and_smooths_edges(studio):
    halos, shades = [], []
    for quality in ("low", "high"):
        app = studio(quality, **DARK, bloom=0.5)
        app.spawn(Transform(rotation=math3d.euler(roll=0.3), scale=(4, 4, 0.01)), model := Model(glow=6))
        halos.append(app.at((3.5, 0, 0)).sum())
        model.glow = 0.5
        shades.append(len(np.unique(app.pixels()[..., 0] // 16)))
    assert halos[0] == 0 < halos[1] - 30 and shades[0] == 2 < shades[1] - 1


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.parametrize(
    ("name", "off", "on", "material", "environment"),
    [
        ("diffuse_map", "black", "white", {}, {}),
        ("emission_map", "black", "white", {}, DARK),
        ("specular_map", "black", "white", {"specular": 0.5, "shininess": 4}, {"sun": (0, 0, 1), "sun_intensity": 0.3}),
        (
            "reflection_map",
            "black",
            "white",
            {"reflection": 1},
            DARK | dict.fromkeys(("horizon", "zenith", "nadir"), "teal"),
        ),
        ("normal_map", (30, 128, 200), (225, 128, 200), {}, {"sun": (1, 0, 0.3)}),
    ],
)
def test_each_map_changes_the_pixels_that_it_should(studio, quality, name, off, on, material, environment):
    image = Image.new("RGB", (16, 16), off)
    image.paste(on, (8, 0, 16, 16))
    mesh = load_mesh("cube").with_material(**{name: image}, **material)
    mesh.parts[0].emission[:] = 0.5 * (name == "emission_map")
    app = studio(quality, **environment)
    app.spawn(Transform(scale=6), Model(register_mesh(name, mesh)))
    left, right = app.at((-1.5, 0, 3), (1.5, 0, 3))
    assert right.sum() > left.sum() + 60


def test_the_sky_has_no_holes_from_any_angle(studio):
    app = studio(zenith="#4040c0", horizon="#c04040", nadir="#40c040", horizon_width=0.01)
    for turn in np.random.default_rng(0).uniform(-3, 3, (10, 2)):
        app.eye.rotation = math3d.euler(turn[0], 1.2, turn[1])
        assert (app.pixels().argmax(axis=2) == 2).all()


def test_a_near_panorama_shifts_as_the_camera_moves_and_a_far_one_does_not(studio):
    image = Image.new("RGBA", (256, 4))
    image.paste("white", (126, 0, 130, 4))
    post = register_image("post", image)
    app = studio(panoramas=[Panorama(post, 0.1, 0.3), Panorama(post, -0.3, -0.1, distance=100)])
    app.eye.position = 20, 0, 0
    pixels = app.pixels()
    assert [np.flatnonzero(pixels[row, :, 0] > 99).mean() for row in (80, 120)] == pytest.approx([99.5, 79.5], abs=1.5)


def test_the_flare_hides_with_the_sun(studio):
    app = studio(sun=(0.4, 0.4, -1), flare=1, lighting=False)
    assert app.pixels()[100:, :100].any()  # its ghosts lie opposite the sun
    app.spawn(Transform((4, 4, 0), scale=3), Model(tint="black"))
    assert not app.pixels().any()


def test_each_of_two_hundred_lights_lights_its_own_patch(studio):
    app = studio("medium", sun_intensity=0, ambient_sky="black", ambient_ground="black")
    app.spawn(Transform((0, 0, -0.5), scale=(30, 30, 1)), Model())
    grid = np.array([(x, y, 0) for x in np.arange(-8.5, 9, 1.0) for y in np.arange(-8.5, 9, 1.0)])
    lit = np.random.default_rng(0).permutation(len(grid)) < 200
    app.world.spawn_batch(200, Transform(grid[lit] + (0, 0, 0.2)), Light(radius=0.6, intensity=2))
    assert (np.array(app.at(*grid))[:, 0] > 60).tolist() == lit.tolist()


def test_a_shadows_edge_stands_still_while_the_camera_moves(studio):
    app = studio("medium", sun=(1, 0.6, 1), shadow_distance=300, ambient_sky="black", ambient_ground="black")
    app.spawn(Transform((0, 0, -0.5), scale=(99, 99, 1)), Model())
    app.spawn(Transform((30, 18, 30), math3d.euler(roll=0.4), 4), Model())
    views = []
    for pixels in range(6):  # of a tenth of a metre each
        app.eye.position[0] = pixels / 10
        views.append(app.pixels()[30:170, 30 - pixels : 170 - pixels, 0])
    assert np.ptp(views[0]) > 150 and np.ptp(views, axis=0).max() <= 8


def test_a_corner_is_darker_on_high_and_an_open_wall_is_not(studio):
    def corner_and_wall(occlusion):
        app = studio("high", sun_intensity=0, occlusion=occlusion, occlusion_radius=1.5)
        app.spawn(Transform((0, 0, -0.5), scale=(30, 30, 1)), Model())
        app.spawn(Transform((5, 0, 0), scale=(2, 9, 5)), Model())
        return np.array(app.at((3.8, 0, 0), (-4, 0, 0)))[:, 0]

    corner, wall = corner_and_wall(0) - corner_and_wall(1)
    assert corner > 8 and abs(wall) <= 2


def test_an_hdr_picture_lights_the_side_that_faces_its_bright_half(studio, tmp_path):
    rows = np.zeros((8, 16, 4), np.uint8)
    rows[:4] = 128, 64, 0, 128  # light of (0.5, 0.25, 0) from above
    (path := tmp_path / "sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\n" + rows.tobytes())
    app = studio("medium", skybox=str(path), sun_intensity=0, sun_size=0)
    app.spawn(Transform(scale=6), Model("sphere"))
    top, side, bottom = app.at((0, 2.4, 1.8), (0, 0, 3), (0, -2.4, 1.8))
    assert side == pytest.approx((137, 99, 0), abs=10) and top[0] > 165 and bottom[0] < 80  # half of it is sRGB 137, 99
