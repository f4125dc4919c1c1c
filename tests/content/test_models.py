import json
import warnings

import numpy as np
import pytest
from PIL import Image

from engine import EngineError, load_mesh
from engine.content import Material
from tests.gltf_files import arm
from tools.glb import save_model
from tools.modelling import box

ELL = """mtllib my colours.mtl
v 0 0 0
v 2 0 0
v 2 1 0
v 1 1 0
v 1 2 0
v 0 2 0
usemtl red
f -4 -3 -2 -1 -6 -5
"""
PLG = "; a square\nsquare 4 1\n\n0 0 1\n2 0 1 # a comment\n2 2 1\n0 2 1\n0x1005 4 0 1 2 3\n"


def area(mesh):
    a, b, c = mesh.triangles.transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def volume(mesh):
    return np.linalg.det(mesh.triangles).sum() / 6


@pytest.fixture
def samples(tmp_path):
    (tmp_path / "ell é.obj").write_text(ELL)
    (tmp_path / "My Colours.mtl").write_text("newmtl red\nKd 1 0 0\nmap_Kd -s 1 1 1 C:\\Art\\WOOD grain.png\n")
    Image.new("RGB", (2, 2), "blue").save(tmp_path / "wood grain.png")
    (tmp_path / "square.plg").write_text(PLG)
    save_model(tmp_path / "box.glb", box((1, 2, 3), "red"))
    arm(tmp_path / "arm.glb")
    return tmp_path


@pytest.mark.filterwarnings("ignore")
def test_public_models_match_independent_parsers(testdata):
    expected = json.loads((testdata / "expected.json").read_text())
    for name, facts in expected.items():
        mesh = load_mesh(testdata / name)
        assert mesh.triangles.min(axis=(0, 1)) == pytest.approx(facts["bbox_min"], abs=1e-4), name
        assert mesh.triangles.max(axis=(0, 1)) == pytest.approx(facts["bbox_max"], abs=1e-4), name
        assert area(mesh) == pytest.approx(facts["area"], rel=1e-4), name


@pytest.mark.parametrize(
    ("name", "size"), [("cube", 1), ("sphere", np.pi / 6), ("cylinder", np.pi / 4), ("cone", np.pi / 12)]
)
def test_built_in_shapes_are_a_metre_across_and_face_outward(name, size):
    mesh = load_mesh(name)
    assert volume(mesh) == pytest.approx(size, rel=0.02)
    assert np.ptp(mesh.triangles, axis=(0, 1)) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"), str.upper])
def test_a_concave_obj_with_a_windows_texture_path(samples, save):
    (samples / "ell é.obj").write_bytes(save(ELL).encode())
    mesh = load_mesh(samples / "ell é.obj")
    assert area(mesh) == 3 and (mesh.parts[0].normals == (0, 0, 1)).all()
    assert mesh.parts[0].material.diffuse_map.getpixel((0, 0)) == (0, 0, 255, 255)


def test_a_missing_mtl_is_a_warning(samples):
    (samples / "My Colours.mtl").unlink()
    with pytest.warns(UserWarning, match="my colours.mtl"):
        assert area(load_mesh(samples / "ell é.obj")) == 3


def test_a_model_reads_nothing_outside_its_folder(samples):
    (samples / "inner").mkdir()
    (samples / "inner" / "ell.obj").write_text(ELL.replace("mtllib ", "mtllib ../"))
    with pytest.warns(UserWarning, match="not in its folder"):
        assert load_mesh(samples / "inner" / "ell.obj").parts[0].material.diffuse_map is None


def test_plg_negates_z_and_uses_its_palette(samples):
    palette = np.zeros((256, 3))
    palette[5] = 0, 255, 0
    mesh = load_mesh(samples / "square.plg", palette)
    assert area(mesh) == 4 and (mesh.triangles[..., 2] == -1).all()
    assert mesh.parts[0].colors[0].tolist() == [0, 1, 0, 1]


def test_a_glb_keeps_its_materials_and_levels(tmp_path):
    grey = Image.new("L", (2, 2), 77)
    material = Material(specular_map=grey, reflection_map=grey, specular=0.4, reflection=0.2)
    save_model(tmp_path / "ship.glb", box(2, "red").textured(material), box(1, "#00ff00", glow=3))
    mesh = load_mesh(tmp_path / "ship.glb")
    read = mesh.parts[0].material
    assert (read.specular, read.reflection, read.shininess) == pytest.approx((0.4, 0.2, 32))
    assert read.specular_map.getpixel((0, 0)) == read.reflection_map.getpixel((0, 0)) == 77
    assert (volume(mesh), volume(mesh.levels[0])) == pytest.approx((8, 1))
    assert mesh.levels[0].parts[0].emission[0] == pytest.approx((0, 3, 0))


def rewritten(samples, change):
    """The box as a .gltf file, with its JSON changed."""
    data = (samples / "box.glb").read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    root = json.loads(data[20:end])
    root["buffers"][0]["uri"] = "box.bin"
    change(root)
    (samples / "box.bin").write_bytes(data[end + 8 :])
    (samples / "box.gltf").write_text(json.dumps(root), "utf-8-sig")
    return samples / "box.gltf"


def test_a_mirrored_node_still_faces_outward(samples):
    path = rewritten(samples, lambda root: root["nodes"][0].update(scale=[-2, 1, 1], translation=[5, 0, 0]))
    assert volume(load_mesh(path)) == pytest.approx(12) and load_mesh(path).triangles[..., 0].min() == 4


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda root: root.update(extensionsRequired=["KHR_texture_basisu"]), "KHR_texture_basisu"),
        (lambda root: root["nodes"][0].update(children=[0]), "own ancestor"),
        (lambda root: root["accessors"][0].update(count=10**12), "more than 5,000,000"),
        (lambda root: root["buffers"][0].update(uri="gone.bin"), "gone.bin"),
    ],
)
def test_an_unsupported_gltf_names_the_file_and_the_cause(samples, change, words):
    with pytest.raises(EngineError, match=f"box.gltf.*{words}"):
        load_mesh(rewritten(samples, change))


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n", b"version 1 of a pointer to the real file", b'{"asset": {"ver'])
def test_another_kind_of_file_is_said_not_to_be_gltf(tmp_path, data):
    (tmp_path / "ship.glb").write_bytes(data)
    with pytest.raises(EngineError, match=r"ship\.glb.*cut off, damaged or not glTF"):
        load_mesh(tmp_path / "ship.glb")


@pytest.mark.parametrize("name", ["ell é.obj", "square.plg", "box.glb", "arm.glb"])
def test_damaged_files_give_a_mesh_or_one_line(samples, name):
    rng, data = np.random.default_rng(0), (samples / name).read_bytes()
    for trial in range(250):
        broken = bytearray(data[: rng.integers(len(data))] if trial % 5 == 0 else data)
        if trial % 5:
            broken[rng.integers(min(len(data), 4000 if name == "arm.glb" else 900))] = rng.choice(
                list(b'0129-./ \n"{]e\xff')
            )
        (samples / name).write_bytes(broken if trial else b"")
        with warnings.catch_warnings(action="ignore"):
            try:
                assert np.isfinite(load_mesh(samples / name).triangles).all()
                assert trial % 5 or name != "box.glb"  # a GLB knows its own length
            except EngineError as error:
                assert name in str(error) and "\n" not in str(error)


def test_generated_levels_are_simpler_and_keep_the_shape():
    sphere = load_mesh("sphere").with_levels(2)
    counts = [len(level.triangles) for level in (sphere, *sphere.levels)]
    assert counts[0] >= 3 * counts[1] and counts[0] >= 9 * counts[2] > 0
    assert volume(sphere.levels[1]) == pytest.approx(np.pi / 6, rel=0.4)
