"""glTF's rules for materials, each checked against the specification's own arithmetic."""

import dataclasses
import itertools

import numpy as np
import pytest
from PIL import Image

from engine import Camera, EngineError, Model, Transform, math3d
from engine.content import Material, Mesh, Part, Sampler, register_image, register_material, register_mesh
from engine.scene import MaterialOverride

DARK = {"ambient_sky": "black", "ambient_ground": "black", "sun_color": "white"}
CORNERS = np.array([(-4, 4, 0), (4, 4, 0), (4, -4, 0), (-4, -4, 0)], float)
UVS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
_numbers = itertools.count()


def card(color="white", uvs=UVS, flipped=False, **fields):
    """A square of 8 m that faces the camera."""
    part = Part.of(CORNERS, [(0, 3, 2), (0, 2, 1)], color=color, uvs=uvs, material=Material(**fields))
    part = dataclasses.replace(part, second_uvs=1 - part.uvs) if flipped else part
    return Model(register_mesh(f"card {next(_numbers)}", Mesh([part])))


def strip(*colors):
    return Image.fromarray(np.array([colors], np.uint8)).convert("RGBA")


def linear(pixel):
    share = np.asarray(pixel) / 255
    return np.where(share < 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def gltf_brdf(base, metallic, roughness, light):
    """Appendix B of the glTF specification, for a normal and a view along +Z, times the cosine and pi."""
    half = math3d.normalize(np.add(light, (0, 0, 1)))
    a2, cosine = roughness**4, light[2]
    spread = a2 / (np.pi * (half[2] ** 2 * (a2 - 1) + 1) ** 2)
    seen = 1 / ((cosine + np.sqrt(a2 + (1 - a2) * cosine**2)) * 2)
    edge, shine = (1 - half[2]) ** 5, spread * seen
    plastic = base / np.pi + (shine - base / np.pi) * (0.04 + 0.96 * edge)
    metal = shine * (base + (1 - base) * edge)
    return (plastic + (metal - plastic) * metallic) * cosine * np.pi


@pytest.mark.parametrize(("metallic", "roughness"), [(0, 1), (0, 0.4), (1, 0.8), (1, 0.5), (0.5, 0.6)])
def test_sunlight_is_reflected_as_the_specification_says(studio, metallic, roughness):
    light = math3d.normalize((0.5, 0, 1))
    app = studio("medium", sun=light, sun_intensity=0.5, shadow_distance=0, **DARK)
    app.spawn(Transform(), card("#bcbcbc", metallic=metallic, roughness=roughness))
    wanted = 0.5 * gltf_brdf(linear(0xBC), metallic, roughness, light)
    assert linear(app.at((0, 0, 0))) == pytest.approx([wanted] * 3, rel=0.05)


def test_green_is_roughness_and_blue_is_metal_and_neither_is_srgb(studio):
    light = math3d.normalize((0.5, 0, 1))
    app = studio("medium", sun=light, sun_intensity=0.5, shadow_distance=0, **DARK)
    app.spawn(Transform(), card("#bcbcbc", metallic=1, roughness=1, metallic_roughness_map=strip((0, 153, 128))))
    assert linear(app.at((0, 0, 0)))[0] == pytest.approx(0.5 * gltf_brdf(linear(0xBC), 0.5, 0.6, light), rel=0.05)


@pytest.mark.parametrize("metallic", [0, 1])
def test_a_white_thing_vanishes_under_an_even_sky(studio, metallic):
    grey = dict.fromkeys(("zenith", "horizon", "nadir"), "#a0a0a0")
    app = studio("medium", sky_light=1, sun_intensity=0, sun_size=0, **grey)
    app.spawn(Transform(), card(metallic=metallic, roughness=0.2))
    assert app.at((0, 0, 0)) == pytest.approx([0xA0] * 3, abs=10)


def test_an_occlusion_map_dims_the_sky_but_not_the_sun(studio):
    def brightness(strength, **light):
        app = studio("medium", sun=(0, 0, 1), shadow_distance=0, **light)
        app.spawn(Transform(), card("grey", roughness=1, occlusion_map=strip((0, 0, 0)), occlusion_strength=strength))
        return linear(app.at((0, 0, 0)))[0]

    assert brightness(0.5, sun_intensity=0) == pytest.approx(brightness(0, sun_intensity=0) / 2, rel=0.1)
    assert brightness(1, **DARK) == brightness(0, **DARK) > 0.1


@pytest.mark.parametrize(("wrap", "wanted"), [("repeat", "RBRB"), ("clamp", "RBBB"), ("mirror", "RBBR")])
def test_a_texture_wraps_as_its_sampler_says(studio, wrap, wanted):
    app, samplers = studio(), {"diffuse_map": Sampler((wrap, wrap), pixelated=True)}
    app.spawn(
        Transform(), card(uvs=2 * UVS, unlit=True, diffuse_map=strip((255, 0, 0), (0, 0, 255)), samplers=samplers)
    )
    assert "".join("RGB"[pixel.argmax()] for pixel in app.at(*[(x, 0, 0) for x in (-3, -1, 1, 3)])) == wanted


@pytest.mark.parametrize("sampler", [Sampler(second_uvs=True), Sampler(transform=(-1, 0, 0, 1, 1, 0))])
def test_each_map_has_its_own_coordinates(studio, sampler):
    app, picture = (
        studio("medium", sun_intensity=0, ambient_sky="grey", ambient_ground="grey"),
        strip(*[(0,) * 3, (255,) * 3]),
    )
    maps = {"diffuse_map": picture, "occlusion_map": picture, "pixelated": True, "roughness": 1, "reflectance": 0}
    app.spawn(Transform((0, 4, 0)), card(**maps))
    app.spawn(Transform((0, -4, 0)), card(flipped=True, samplers={"occlusion_map": sampler}, **maps))
    assert [pixel[0] > 60 for pixel in app.at((-2, 4, 0), (2, 4, 0), (-2, -4, 0), (2, -4, 0))] == [0, 1, 0, 0]


def test_alpha_is_ignored_cut_or_blended_by_each_part_itself(studio):
    app, picture = studio("medium"), strip((255, 0, 0, 64), (255, 0, 0, 191))
    for y, mode in ((6, {}), (0, {"cutoff": 0.5}), (-6, {"blend": True})):
        app.spawn(Transform((0, y, 0), scale=0.5), card(unlit=True, pixelated=True, diffuse_map=picture, **mode))
    reds = [linear(pixel[0]) for pixel in app.at(*[(x, y, 0) for y in (6, 0, -6) for x in (-1, 1)])]
    assert reds == pytest.approx([0.9, 0.9, 0, 0.9, 0.25, 0.75], abs=0.04)  # tone mapping takes 1 to 0.9


def test_a_hole_lets_the_sun_through(studio):
    app = studio("medium", sun=(1, 0, 1), **DARK)
    app.spawn(Transform(scale=3), card())
    holed = card(diffuse_map=strip((9, 9, 9, 0), (9, 9, 9, 255)), pixelated=True, cutoff=0.5)
    app.spawn(Transform((3, 0, 3), scale=0.4), holed)
    assert [pixel[0] > 99 for pixel in app.at((-0.8, 0, 0), (0.8, 0, 0))] == [True, False]


def test_one_entity_has_its_own_material_or_picture_and_a_picture_may_change(studio):
    app = studio(lighting=False)
    register_material("blue", Material(diffuse_map=strip((0, 0, 200))))
    register_image("paint", strip((200, 0, 0)))
    for x, more in ((-6, [MaterialOverride("blue")]), (0, []), (6, [MaterialOverride(texture="paint")])):
        app.spawn(Transform((x, 0, 0), scale=2), Model(), *more)
    assert (np.array(app.at((-6, 0, 1), (0, 0, 1), (6, 0, 1))) > 99).tolist() == [[0, 0, 1], [1, 1, 1], [1, 0, 0]]
    register_image("paint", strip((0, 200, 0)))
    assert app.at((6, 0, 1)).argmax() == 1
    with pytest.raises(EngineError, match=r"bleu.*blue"):
        app.spawn(Transform(), Model(), MaterialOverride("bleu"))
        app.render()


def test_a_mesh_may_change_while_the_game_runs(studio):
    app = studio(lighting=False)
    for n, shift in enumerate((-5, 5)):
        register_mesh("moving", Mesh([Part.of(CORNERS + np.array([shift, 0, 0]), [(0, 3, 2), (0, 2, 1)])]))
        if not n:
            app.spawn(Transform(), Model("moving"))
        assert [pixel.any() for pixel in app.at((-5, 0, 0), (5, 0, 0))] == [shift < 0, shift > 0]


@pytest.mark.filterwarnings("ignore")
def test_the_khronos_texture_transform_model_shows_ticks_and_no_crosses(studio, testdata):
    app = studio("medium", lighting=False)
    app.world.get(app.world.first(Camera), Camera).fov = 20
    app.spawn(Transform(), Model(str(testdata / "material/TextureTransformTest/TextureTransformTest.gltf")))
    red, green, blue = app.pixels()[100:].transpose(2, 0, 1)
    assert ((green > red + 60) & (green > blue + 60)).sum() > 20
