import numpy as np
import pytest
from PIL import Image

from engine import EngineError, load_mesh
from engine.content import images
from engine.content.images import as_stored
from tools.glb import Writer

CORNERS = np.eye(3, dtype="f4")


def saved(path, writer, primitive=(), node=(), **arrays):
    attributes = {name: writer.accessor(array) for name, array in ({"POSITION": CORNERS} | arrays).items()}
    writer.add(
        "nodes",
        {"mesh": writer.add("meshes", {"primitives": [{"attributes": attributes} | dict(primitive)]})} | dict(node),
    )
    writer.save(path)
    return str(path)


@pytest.mark.parametrize(
    ("diffuse", "specular", "metal"), [((0, 0.6, 0), [0.04] * 3, 0), ((0, 0, 0), (1, 0.77, 0.34), 1)]
)
def test_specular_and_glossiness_become_metal_and_roughness(tmp_path, diffuse, specular, metal):
    old = {"diffuseFactor": [*diffuse, 1], "specularFactor": specular, "glossinessFactor": 0.75}
    (writer := Writer()).add("materials", {"extensions": {"KHR_materials_pbrSpecularGlossiness": old}})
    (part,) = load_mesh(saved(tmp_path / "old.glb", writer, {"material": 0})).parts
    assert (part.material.metallic, part.material.roughness) == pytest.approx((metal, 0.25), abs=1e-3)
    assert part.colors[0, :3] == pytest.approx(specular if metal else diffuse, abs=1e-3)


@pytest.mark.parametrize(
    ("mode", "kind", "count"), [(0, "points", 3), (1, "lines", 1), (2, "lines", 3), (3, "lines", 2)]
)
def test_points_and_lines_are_kept(tmp_path, mode, kind, count):
    (part,) = load_mesh(saved(tmp_path / "thin.glb", Writer(), {"mode": mode})).parts
    assert (part.material.primitive, len(part.faces)) == (kind, count)


def test_instances_are_each_in_their_place(tmp_path):
    writer = Writer()
    many = {"extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": writer.accessor(CORNERS * 5)}}}}
    assert load_mesh(saved(tmp_path / "many.glb", writer, node=many)).triangles == pytest.approx(
        CORNERS + CORNERS[:, None] * 5
    )


def test_a_vertex_follows_eight_joints(tmp_path):
    writer, joints, weights = Writer(), np.tile(np.arange(4, dtype="u1"), (3, 1)), np.full((3, 4), 1 / 8, "f4")
    skin = {
        "skin": writer.add("skins", {"joints": [writer.add("nodes", {"translation": [0, n, 0]}) for n in range(8)]})
    }
    arrays = {"JOINTS_0": joints, "JOINTS_1": joints + 4, "WEIGHTS_0": weights, "WEIGHTS_1": weights}
    assert load_mesh(saved(tmp_path / "skin.glb", writer, node=skin, **arrays)).triangles[0] == pytest.approx(
        CORNERS + (0, 3.5, 0)
    )


def test_a_node_gives_the_meshes_under_it_in_its_own_frame(tmp_path):
    writer = Writer()
    writer.add("nodes", {"name": "Tree", "translation": [9, 9, 9], "children": [2]})
    writer.add("nodes", {"name": "Nothing"})
    path = saved(tmp_path / "pack.glb", writer, node={"translation": [0, 2, 0]})
    assert load_mesh(f"{path}#Tree").triangles[0] == pytest.approx(CORNERS + (0, 2, 0))
    with pytest.raises(EngineError, match="has no mesh"):
        load_mesh(f"{path}#Nothing")
    with pytest.raises(EngineError, match="no scene 'Cave'"):
        load_mesh(f"{path}?scene=Cave")


def test_a_map_has_its_magenta_and_ignores_exif_but_a_sprite_does_not(tmp_path):
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (4, 2), "magenta").save(path := str(tmp_path / "pink.png"), exif=exif)
    assert (images(path).size, images(path).getpixel((0, 0))) == ((2, 4), (0, 0, 0, 0))
    assert (as_stored(path).size, as_stored(path).getpixel((0, 0))) == ((4, 2), (255, 0, 255, 255))


def test_models_that_hold_the_same_picture_share_it():
    models = [load_mesh(f"spacecombat/{name}.glb") for name in ("wasp", "shrike", "station")]
    wasp, shrike, station = ({id(part.material.diffuse_map) for part in model.parts} - {id(None)} for model in models)
    assert wasp == shrike != station
