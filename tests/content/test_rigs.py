import io
import json

import numpy as np
import pytest
from PIL import Image
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from engine import EngineError, load_mesh
from engine.content import Assets, rig
from tests.gltf_files import arm, scene, stored
from tools.glb import Writer


def test_public_models_are_posed_as_three_js_poses_them(testdata):
    for name, rows in json.loads((testdata / "poses.json").read_text()).items():
        mesh, size = load_mesh(testdata / name), np.subtract(rows[0]["max"], rows[0]["min"]).max()
        for row in rows:
            points = (mesh if row["clip"] is None else mesh.posed(row["clip"], row["time"])).triangles.reshape(-1, 3)
            found = np.array([points.min(axis=0), points.max(axis=0), points.mean(axis=0)])
            assert np.abs(found - [row["min"], row["max"], row["mean"]]).max() < 0.0005 * size, (name, row)


def test_draco_and_meshopt_files_load(testdata):
    plain, packed = (load_mesh(testdata / name).triangles for name in ("gltf/Box/Box.glb", "material/draco/Box.gltf"))
    assert np.linalg.det(packed).sum() == pytest.approx(np.linalg.det(plain).sum(), rel=1e-3)
    pirate = load_mesh(testdata / "material/meshopt/pirate.glb").triangles
    edges = np.linalg.norm(pirate[:, 0] - pirate[:, 1], axis=1)
    assert len(pirate) > 4000 and np.median(edges) < 0.03 * np.ptp(pirate[..., 1])  # no soup of random triangles


def test_a_skin_follows_its_joints_and_a_clip_holds_past_its_ends(tmp_path):
    mesh = load_mesh(arm(tmp_path / "arm.glb"))
    assert [(clip.name, clip.duration) for clip in mesh.clips[:3]] == [("Bend", 1), ("Stroll", 1), ("Dash", 0.5)]
    for clip, seconds, hand in (("Bend", -1, (0, 2, 0)), (0, 1 / 3, (-0.5, 1 + 0.75**0.5, 0)), (0, 9, (-1, 1, 0))):
        assert mesh.posed(clip, seconds).triangles.mean(axis=(0, 1)) * 2 == pytest.approx(hand, abs=1e-6)
    assert np.ptp(mesh.posed("Swell", 0.5).triangles[..., 0]) == pytest.approx(1.5)
    with pytest.raises(EngineError, match="did you mean 'Bend'"):
        mesh.posed("Bnd", 0)


def test_default_morph_weights_are_in_the_rest_pose(tmp_path):
    path = arm(tmp_path / "arm.glb", lambda writer: writer.root["meshes"][0].update(weights=[0.25]))
    assert np.ptp(load_mesh(path).triangles[..., 0]) == pytest.approx(1.25)


def test_each_kind_of_key_agrees_with_scipy(tmp_path):
    rng, times, writer = np.random.default_rng(0), np.array([0, 0.25, 1, 1.5]), Writer()
    keys, turns = rng.normal(size=(4, 3, 3)), Rotation.random(4, random_state=0)
    writer.add("nodes", {"mesh": writer.mesh(load_mesh("cube").parts)})
    writer.clip("step", [(0, "translation", times, keys[:, 1])], "STEP")
    writer.clip("cubic", [(0, "translation", times, keys.reshape(-1, 3))], "CUBICSPLINE")
    writer.clip("turn", [(0, "rotation", times, turns.as_quat() * [[1], [-1], [1], [1]])])
    writer.save(tmp_path / "keys.glb")
    mesh = load_mesh(tmp_path / "keys.glb")
    for time in rng.uniform(0, 1.5, 20):
        n = np.searchsorted(times, time) - 1
        curve = CubicHermiteSpline(times[n : n + 2], keys[n : n + 2, 1], [keys[n, 2], keys[n + 1, 0]])
        turned = Slerp(times, turns)(time).apply(mesh.triangles.reshape(-1, 3))
        assert mesh.posed("step", time).bounds[0] == pytest.approx(keys[n, 1], abs=1e-5)
        assert mesh.posed("cubic", time).bounds[0] == pytest.approx(curve(time), abs=1e-5)
        assert mesh.posed("turn", time).triangles.reshape(-1, 3) == pytest.approx(turned, abs=1e-4)


def attribute(name, dtype, value):
    def change(writer):
        attributes = writer.root["meshes"][0]["primitives"][0]["attributes"]
        attributes[name] = writer.accessor(np.full_like(stored(writer, attributes[name], dtype), value).reshape(-1, 4))

    return change


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (attribute("JOINTS_0", "u1", 3), r"skins\[0\].*joint 3, which is out of range"),
        (attribute("WEIGHTS_0", "<f4", np.nan), r"meshes\[0\]: vertex 0.*NaN"),
        (lambda w: w.root["skins"][0].update(joints=[0, 1, 77]), r"skins\[0\]: its joint 77"),
        (lambda w: w.root["skins"][0].update(joints=[0] * (rig.MAX_JOINTS + 1)), "the limit is 1,024"),
        (lambda w: w.root["meshes"][0]["primitives"][0].update(targets=[{}] * 257), "the limit is 256"),
        (lambda w: w.root["nodes"][2].update(children=[0]), r"node 0 \(Hip\) is in a circle"),
        (lambda w: w.root["nodes"][1].update(translation=[0, np.nan, 0]), r"node 1 \(Elbow\).*NaN"),
        (lambda w: w.clip("Bad", [(0, "scale", [0, 2, 1], np.ones((3, 3)))]), r"\(Bad\), channel 0.*backward at key 2"),
        (lambda w: w.clip("Bad", [(0, "scale", [0, 1], np.full((2, 3), np.nan))]), r"\(Bad\), channel 0.*NaN"),
        (lambda w: w.clip("Bad", [(0, "scale", [0, 1], np.ones((3, 3)))]), "2 times, but 9 numbers"),
        (lambda w: w.clip("Bad", [(9, "scale", [0], np.ones((1, 3)))]), r"\(Bad\).*nodes\[9\]"),
        (lambda w: w.root["accessors"][-2].update(count=rig.MAX_KEYS), "more than 10,000,000 keys"),
    ],
)
def test_a_damaged_skin_or_clip_is_refused_by_file_and_place(tmp_path, change, words):
    with pytest.raises(EngineError, match=rf"arm\.glb.*{words}"):
        load_mesh(arm(tmp_path / "arm.glb", change))


@pytest.mark.filterwarnings("ignore:.*lacks TEXCOORD_0")
def test_quantised_positions_and_a_webp_texture_load(tmp_path):
    writer = Writer()
    Image.new("RGB", (2, 2), "blue").save(webp := io.BytesIO(), "WebP", lossless=True)
    corners = writer.accessor(np.uint16([(0, 0, 0), (65535, 0, 0), (0, 65535, 0)]))
    writer.root["accessors"][corners]["normalized"] = True
    writer.root |= {
        "extensionsRequired": ["KHR_mesh_quantization", "EXT_texture_webp"],
        "images": [{"bufferView": writer.view(webp.getvalue()), "mimeType": "image/webp"}],
        "textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": corners}, "material": 0}]}],
        "nodes": [{"mesh": 0, "scale": [2, 2, 2]}],
    }
    writer.save(tmp_path / "small.glb")
    mesh = load_mesh(tmp_path / "small.glb")
    assert mesh.triangles.tolist() == [[[0, 0, 0], [2, 0, 0], [0, 2, 0]]]
    assert mesh.parts[0].material.diffuse_map.getpixel((0, 0)) == (0, 0, 255, 255)


@pytest.mark.parametrize(("uri", "found"), [("../textures/a.png", True), ("../../a.png", False), ("../a.txt", False)])
def test_a_texture_may_be_in_a_sibling_folder_but_not_outside_the_art(tmp_path, recwarn, uri, found):
    (tmp_path / "art" / "textures").mkdir(parents=True)
    for name in ("art/textures/a.png", "a.png", "art/a.txt"):
        Image.new("RGB", (1, 1)).save(tmp_path / name, "PNG")
    materials = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    pictures = {"images": [{"uri": uri}], "textures": [{"source": 0}], "materials": materials}
    scene(tmp_path / "art" / "models" / "a.glb", {"mesh": 0}, **pictures)
    with Assets([tmp_path / "art"]):
        assert (load_mesh("models/a.glb").parts[0].material.diffuse_map is not None) == found
    assert len(recwarn) == (not found)
