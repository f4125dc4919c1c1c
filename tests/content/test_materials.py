"""MTL statements, OBJ smoothing, Radiance pictures and language files."""

import numpy as np
import pytest
from PIL import Image

from engine import EngineError, load_mesh
from engine.content import Words, images

ROOF = "v -1 0 0\nv 0 1 0\nv 0 1 1\nv 1 0 0\nvt 0 0\nusemtl m\n{}\nf 1/1 3/1 2/1\n{}\nf 2/1 3/1 4/1\n"


@pytest.fixture
def part_of(tmp_path):
    def load(statements="", first="", second=""):
        Image.new("RGB", (2, 2), (90, 90, 90)).save(tmp_path / "grey picture.png")
        (tmp_path / "roof.mtl").write_text(f"newmtl m\n{statements}\n")
        (tmp_path / "roof.obj").write_text("mtllib roof.mtl\n" + ROOF.format(first, second))
        return load_mesh(tmp_path / "roof.obj").parts[0]

    return load


@pytest.mark.parametrize(
    ("statements", "wanted"),
    [
        ("d 0.5", {"blend": True}),
        ("Tr 0.25", {"blend": True}),
        ("Tr 0\nTf 1 1 1\nKa 1 1 1\nNi 1.45", {"blend": False}),
        ("illum 0", {"unlit": True}),
        ("Ks 0.5 0.5 0.5\nNs 90", {"specular": 0.5, "shininess": 90}),
        ("Ks 0.5 0.5 0.5\nillum 1", {"specular": 0}),
        ("Ks 0.5 0.5 0.5\nillum 3", {"reflection": 0.5}),
        ("Pr 0.3\nPm 1", {"roughness": 0.3, "metallic": 1}),
        ("map_Bump -bm 0.4 grey picture.png", {"normal_scale": 0.4}),
    ],
)
def test_a_statement_sets_what_it_names(part_of, statements, wanted):
    material = part_of(statements).material
    assert {name: getattr(material, name) for name in wanted} == wanted


def test_maps_and_their_options(part_of):
    lines = ["map_Kd -clamp on -s 2 3 1 -o 0.5 0 0", "map_d", "map_Pr", "bump"]
    material = part_of("\n".join(f"{line} grey picture.png" for line in lines)).material
    assert material.diffuse_map.getpixel((0, 0)) == (90, 90, 90, 90) and material.blend
    assert material.metallic_roughness_map.getpixel((0, 0))[1] == 90
    assert material.normal_map.getpixel((0, 0))[:3] == (128, 128, 255)  # level heights
    sampler = material.sampler("diffuse_map")
    assert sampler.wrap == ("clamp", "clamp") and sampler.transform == (2, 0, 0, 3, 0.5, -2)


@pytest.mark.parametrize(
    ("mtl", "obj", "words"),
    [
        ("disp x.png", "", "line 2.*disp"),
        ("Tf 1 0 0", "", "tf"),
        ("map_Kd -mm 0 2 grey picture.png", "", "-mm"),
        ("", "l 1 2", "line 8: lines"),
    ],
)
def test_what_is_not_supported_warns(part_of, mtl, obj, words):
    with pytest.warns(UserWarning, match=words):
        part_of(mtl, obj)


@pytest.mark.parametrize(
    ("first", "second", "smooth"), [("s 1", "", True), ("s 1", "s 2", False), ("s off", "", False)]
)
def test_faces_share_normals_only_within_a_smoothing_group(part_of, first, second, smooth):
    part = part_of("", first, second)
    ridge = part.normals[part.positions[:, 1] == 1]
    assert np.abs(ridge) == pytest.approx(
        np.tile((0, 1, 0) if smooth else (0.7071, 0.7071, 0), (len(ridge), 1)), abs=1e-3
    )


HEAD = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n"
RUNS = bytes([2, 2, 0, 8, 136, 128, 8, *range(0, 128, 16), 136, 0, 132, 129, 132, 131])


def test_a_radiance_picture_keeps_light_above_white(tmp_path):
    (path := tmp_path / "sky.hdr").write_bytes(HEAD + RUNS)
    light = images(str(path)).info["light"][0]
    assert light[:, 0].tolist() == [1] * 4 + [4] * 4 and light[7].tolist() == [4, 3.5, 0]


@pytest.mark.parametrize(
    "data", [HEAD + RUNS[:-3], HEAD.replace(b"+X 8", b"+X 99999") + RUNS, b"", HEAD + RUNS[:4] + b"\xff" * 9]
)
def test_a_damaged_radiance_picture_is_refused_by_name(tmp_path, data):
    (path := tmp_path / "sky.hdr").write_bytes(data)
    with pytest.raises(EngineError, match=r"sky\.hdr"):
        images(str(path))


@pytest.fixture
def english(tmp_path):
    (tmp_path / "en.toml").write_text('coins = "You have {count} coins"\nquit = "Quit"\n')
    return tmp_path / "en.toml"


def test_a_language_falls_back_on_the_original_and_says_so(english):
    english.with_stem("fr").write_bytes('\ufeffCoins = "{count} pièces {0.__class__}"\r\n'.encode())
    with pytest.warns(UserWarning, match="fr.toml.*quit"):
        words = Words(english, "FR")
    assert (words("coins", count=3), words("quit"), words.languages) == ("3 pièces {0.__class__}", "Quit", ["en", "fr"])


@pytest.mark.parametrize(
    ("text", "cause"), [('coin = "x"', "coin.*coins"), ('coins = "{cont}"', "cont"), ("quit = 3", "quit")]
)
def test_a_mistake_in_a_translation_is_named(english, text, cause):
    english.with_stem("de").write_text(text)
    with pytest.raises(EngineError, match=f"de.toml.*{cause}"):
        Words(english, "de")
