"""Small glTF files whose right answers can be worked out by hand."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from engine import load_mesh
from engine.content.rig import Skin
from tools.glb import Writer


def about_z(*degrees):
    return Rotation.from_euler("z", np.reshape(degrees, (-1, 1)), degrees=True).as_quat()


def arm(path, change=lambda writer: None, clips=True):
    """Hip holds Elbow, 1 m up, which holds Hand, 1 m further. A metre cube is skinned to each of Hip and Hand.

    Bend turns the elbow by 90 degrees in 1 s. Stroll and Dash carry the hip 1 m in 1 s and 3 m in 0.5 s along X.
    Lift holds the hip 2 m up. Swell takes the morph target Fat, which doubles both cubes, from 0 to 1 in 1 s.
    """
    writer, cube, parts = Writer(), load_mesh("cube").parts[0], []
    for joint in (0, 2):
        part = cube.transformed(np.eye(3), (0, joint, 0))
        skin = Skin.rigid(part.positions, part.normals)
        parts.append(replace(part, skin=replace(skin, joints=skin.joints + joint)))
    mesh = writer.mesh(parts, extras={"targetNames": ["Fat"]})
    for primitive, joint in zip(writer.root["meshes"][mesh]["primitives"], (0, 2)):
        positions = stored(writer, primitive["attributes"]["POSITION"]).reshape(-1, 3)
        primitive["targets"] = [{"POSITION": writer.accessor(positions - np.float32([0, joint, 0]))}]
    binds = np.tile(np.eye(4, dtype="<f4"), (3, 1, 1))
    binds[:, 3, 1] = 0, -1, -2
    writer.add("skins", {"joints": [0, 1, 2], "inverseBindMatrices": writer.accessor(binds.reshape(3, 16))})
    writer.add("nodes", {"name": "Hip", "children": [1]})
    writer.add("nodes", {"name": "Elbow", "children": [2], "translation": [0, 1, 0]})
    writer.add("nodes", {"name": "Hand", "translation": [0, 1, 0]})
    writer.add("nodes", {"name": "Skin", "mesh": mesh, "skin": 0})
    if clips:
        writer.clip("Bend", [(1, "rotation", [0, 1], about_z(0, 90))])
        writer.clip("Stroll", [(0, "translation", [0, 1], [(0, 0, 0), (1, 0, 0)])])
        writer.clip("Dash", [(0, "translation", [0, 0.5], [(0, 0, 0), (3, 0, 0)])])
        writer.clip("Lift", [(0, "translation", [0, 1], [(0, 2, 0)] * 2)])
        writer.clip("Swell", [(3, "weights", [0, 1], [0, 1])])
    change(writer)
    writer.save(path)
    return str(path)


def stored(writer, accessor, dtype="<f4"):
    view = writer.root["bufferViews"][writer.root["accessors"][accessor]["bufferView"]]
    return np.frombuffer(bytes(writer.binary[view["byteOffset"] :][: view["byteLength"]]), dtype)


def scene(path, *nodes, **root):
    """Mesh 0 is a metre cube."""
    writer = Writer()
    writer.mesh(load_mesh("cube").parts, name="Cube")
    writer.root |= {"nodes": list(nodes), **root}
    writer.save(path)
    return str(path)
