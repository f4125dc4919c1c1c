import numpy as np
import pytest

from engine import EngineError, load_mesh

# A square of 2 m in centimetres, with Z up, that a clip moves 1 m along X and morphs 0.5 m upward.
SQUARE = """; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
 P: "UpAxis", "int", "Integer", "",2
 P: "FrontAxis", "int", "Integer", "",1
 P: "FrontAxisSign", "int", "Integer", "",-1
 P: "UpAxisSign", "int", "Integer", "",1
 P: "CoordAxis", "int", "Integer", "",0
 P: "CoordAxisSign", "int", "Integer", "",1
 P: "UnitScaleFactor", "double", "Number", "",1
} }
Objects: {
 Geometry: 1, "Geometry::Square", "Mesh" {
  Vertices: *12 { a: -100,-100,0,100,-100,0,100,100,0,-100,100,0 }
  PolygonVertexIndex: *4 { a: 0,1,2,-4 }
 }
 Model: 2, "Model::Tile", "Mesh" { }
 Material: 3, "Material::Red", "" { Properties70: { P: "DiffuseColor", "Color", "", "A",1,0,0 } }
 AnimationStack: 4, "AnimStack::Rig|Slide", "" { }
 AnimationLayer: 5, "AnimLayer::Base", "" { }
 AnimationCurveNode: 6, "AnimCurveNode::T", "" { }
 AnimationCurve: 7, "AnimCurve::", "" { KEYS }
 Deformer: 8, "Deformer::Shapes", "BlendShape" { }
 Deformer: 9, "SubDeformer::Raised", "BlendShapeChannel" { FullWeights: *1 { a: 100 } }
 Geometry: 10, "Geometry::Raised", "Shape" {
  Indexes: *4 { a: 0,1,2,3 }
  Vertices: *12 { a: 0,0,50,0,0,50,0,0,50,0,0,50 }
 }
 AnimationCurveNode: 11, "AnimCurveNode::DeformPercent", "" { }
 AnimationCurve: 12, "AnimCurve::", "" { KEYS }
}
Connections: {
 C: "OO",2,0
 C: "OO",1,2
 C: "OO",3,2
 C: "OO",5,4
 C: "OO",6,5
 C: "OP",6,2, "Lcl Translation"
 C: "OP",7,6, "d|X"
 C: "OO",8,1
 C: "OO",9,8
 C: "OO",10,9
 C: "OO",11,5
 C: "OP",11,9, "DeformPercent"
 C: "OP",12,11, "d|DeformPercent"
}
""".replace(
    "KEYS",
    """
  KeyTime: *2 { a: 0,46186158000 }
  KeyValueFloat: *2 { a: 0,100 }
  KeyAttrFlags: *1 { a: 4 }
  KeyAttrDataFloat: *4 { a: 0,0,0,0 }
  KeyAttrRefCount: *1 { a: 2 }
""",
)


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "from Notepad"])
def test_units_axes_materials_clips_and_shapes_are_read(tmp_path, start, end):
    (path := tmp_path / "Tile.FBX").write_text(start + SQUARE, "utf-8", newline=end)
    mesh = load_mesh(path)
    assert mesh.parts[0].colors[0] == pytest.approx((1, 0, 0, 1))
    assert mesh.parts[0].normals[0] == pytest.approx((0, 1, 0), abs=1e-6)
    points = mesh.posed("Slide", 0.5).triangles.reshape(-1, 3)
    assert (*points.min(axis=0), *points.max(axis=0)) == pytest.approx((-0.5, 0.25, -1, 1.5, 0.25, 1), abs=1e-5)


@pytest.mark.parametrize("data", [b"hello", b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\xff\xff"])
def test_a_damaged_file_is_refused_by_name(tmp_path, data):
    (path := tmp_path / "bad.fbx").write_bytes(data)
    with pytest.raises(EngineError, match=r"bad\.fbx.*damaged"):
        load_mesh(path)


def test_a_stores_fbx_is_the_same_as_its_gltf(testdata):
    def corners(suffix):
        (part,) = load_mesh(testdata / f"fbx/Skeleton_Axe.{suffix}").parts
        assert part.material.diffuse_map
        return np.hstack([part.positions, part.uvs])

    assert np.abs(corners("fbx")[:, None] - corners("gltf")).max(axis=2).min(axis=1).max() < 1e-3


def test_a_skin_bends_with_its_clip(testdata):
    mesh = load_mesh(testdata / "fbx/huesitos.fbx")
    start, later = (mesh.posed("Action", seconds).triangles for seconds in (0, mesh.clips[0].duration / 2))
    sides = [np.linalg.norm(one[:, 0] - one[:, 1], axis=1) for one in (start, later)]
    assert np.abs(start - later).max() > 0.5 and np.median(sides[1] / sides[0]) == pytest.approx(1, abs=0.05)
