"""A small skinned robot, 1.5 m tall, with the clips Idle, Walk, Run, Jump, Wave and Cheer. It faces -Z."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine import math3d
from engine.content import Mesh, Part
from engine.content.rig import Rig, Skeleton, Skin
from tools.glb import Writer, save_model
from tools.modelling import Shape, box, lathe

SHELL, TRIM, DARK, EYE = "#f2efe6", "#ff8a3c", "#2b3140", "#5ff0ff"
Pose = dict[str, tuple[float, float, float]]  # each bone's yaw, pitch and roll in degrees; "lift" moves the hips

BONES: dict[str, tuple[str, tuple[float, float, float]]] = {
    "Hips": ("", (0, 0.56, 0)),
    "Chest": ("Hips", (0, 0.66, 0)),
    "Head": ("Chest", (0, 1.02, 0)),
    "Aerial": ("Head", (0, 1.38, 0)),
}
for _side, _x in (("L", -1), ("R", 1)):
    BONES |= {
        f"Arm.{_side}": ("Chest", (0.29 * _x, 0.93, 0)),
        f"Forearm.{_side}": (f"Arm.{_side}", (0.29 * _x, 0.74, 0)),
        f"Hand.{_side}": (f"Forearm.{_side}", (0.29 * _x, 0.53, 0)),
        f"Thigh.{_side}": ("Hips", (0.12 * _x, 0.53, 0)),
        f"Shin.{_side}": (f"Thigh.{_side}", (0.12 * _x, 0.31, 0)),
        f"Foot.{_side}": (f"Shin.{_side}", (0.12 * _x, 0.1, 0)),
    }
NUMBERS = {name: n for n, name in enumerate(BONES)}


def _on(shape: Shape, bone: str, lower: str = "") -> list[Part]:
    """The shape on one bone; or bending smoothly from that to a `lower` one, about the joint between them."""
    parts = []
    for part in shape.parts:
        down = np.clip((BONES[lower or bone][1][1] - part.positions[:, 1]) / 0.12 + 0.5, 0, 1) * bool(lower)
        joints = np.tile([NUMBERS[bone], NUMBERS[lower or bone], 0, 0], (len(down), 1))
        weights = np.column_stack([1 - down, down, 0 * down, 0 * down])
        skin = replace(Skin.rigid(part.positions, part.normals), joints=joints * (weights > 0), weights=weights)
        parts.append(replace(part, skin=skin))
    return parts


def _parts(sides: int, bevel: float) -> list[Part]:
    def hose(top: float, joint: float, bottom: float, radius: float) -> Shape:
        heights = (top, joint + 0.05, joint, joint - 0.05, bottom) if bevel else (top, joint, bottom)
        return lathe([(radius, height) for height in heights], sides, DARK)

    head = box((0.5, 0.36, 0.4), SHELL, bevel=0.07 * bevel).moved(y=1.21)
    head += box((0.38, 0.19, 0.06), DARK, bevel=0.02 * bevel).moved(y=1.22, z=-0.185)
    head += box((0.06, 0.1, 0.02), EYE, 1.6).moved(0.09, 1.22, -0.215).paired()
    head += box((0.06, 0.16, 0.16), TRIM, bevel=0.02 * bevel).moved(0.27, 1.21).paired()
    chest = box((0.36, 0.38, 0.27), SHELL, top=1.25, bevel=0.05 * bevel).moved(y=0.82)
    chest += box((0.15, 0.09, 0.04), TRIM).moved(y=0.86, z=-0.155)
    chest += box((0.28, 0.28, 0.14), TRIM, bevel=0.03 * bevel).moved(y=0.84, z=0.2)
    aerial = lathe([(0.012, 1.38), (0.012, 1.47)], 4, DARK) + box(0.06, TRIM, 0.8, bevel=0.015 * bevel).moved(y=1.49)
    parts = _on(head, "Head") + _on(chest, "Chest") + _on(aerial, "Aerial")
    parts += _on(box((0.3, 0.16, 0.2), DARK, bevel=0.03 * bevel).moved(y=0.57), "Hips")
    for side, x in (("L", -1), ("R", 1)):
        parts += _on(box(0.14, TRIM, bevel=0.035 * bevel).moved(0.29 * x, 0.94), f"Arm.{side}")
        parts += _on(hose(0.9, 0.74, 0.58, 0.042).moved(0.29 * x), f"Arm.{side}", f"Forearm.{side}")
        parts += _on(box(0.13, SHELL, bevel=0.035 * bevel).moved(0.29 * x, 0.53), f"Hand.{side}")
        parts += _on(hose(0.55, 0.31, 0.1, 0.055).moved(0.12 * x), f"Thigh.{side}", f"Shin.{side}")
        boot = box((0.17, 0.13, 0.27), TRIM, top=(0.9, 0.7), bevel=0.025 * bevel)
        parts += _on(boot.moved(0.12 * x, 0.065, -0.03), f"Foot.{side}")
    return parts


def _stride(turn: float, swing: float, bend: float, lean: float, bounce: float) -> Pose:
    pose: Pose = {
        "lift": (0, bounce * np.cos(2 * turn + (np.pi if lean > 8 else 0)) - 0.02, 0),
        "Hips": (-swing * 0.15 * np.sin(turn), 0, 0),
        "Chest": (swing * 0.3 * np.sin(turn), -lean, 0),
        "Head": (-swing * 0.15 * np.sin(turn), lean * 0.7, 0),
        "Aerial": (0, lean + 12 * np.sin(2 * turn), 0),
    }
    for side, phase, out in (("L", turn, -1), ("R", turn + np.pi, 1)):
        thigh, knee = swing * np.sin(phase) + bend * 0.2, -bend * (0.15 + max(np.cos(phase + 0.5), 0))
        pose |= {f"Thigh.{side}": (0, thigh, 0), f"Shin.{side}": (0, knee, 0)}
        pose |= {f"Foot.{side}": (0, -0.5 * (thigh + knee), 0), f"Forearm.{side}": (0, bend * 0.7, 0)}
        pose[f"Arm.{side}"] = (0, -swing * np.sin(phase) - lean * 0.5, 8 * out)
    return pose


def _idle(turn: float) -> Pose:
    breath = np.sin(2 * turn)
    pose: Pose = {"Chest": (0, 1.5 * breath, 0), "Head": (14 * np.sin(turn), -2 * breath, 0)}
    pose["Aerial"] = (0, 0, 8 * np.sin(3 * turn))
    for side, out in (("L", -1), ("R", 1)):
        pose |= {f"Arm.{side}": (0, 0, out * (7 + 2 * breath)), f"Forearm.{side}": (0, 14, 0)}
    return pose


def _jump(turn: float) -> Pose:
    flap = 8 * np.sin(turn)
    legs: Pose = {"Thigh.L": (0, 55, 0), "Shin.L": (0, -75, 0), "Thigh.R": (0, -15, 0), "Shin.R": (0, -35, 0)}
    return legs | {"Arm.L": (0, -15, -65 - flap), "Arm.R": (0, 25, 65 + flap), "Head": (0, 10, 0)}


def _wave(turn: float) -> Pose:
    return {"Arm.L": (0, 0, -115), "Forearm.L": (0, 0, -35 + 28 * np.sin(turn))}


def _cheer(turn: float) -> Pose:
    hop, shake = abs(np.sin(turn / 2)), 15 * np.cos(turn)
    pose: Pose = {"lift": (0, 0.22 * hop - 0.04, 0), "Head": (0, 15, 0)}
    for side, out in (("L", -1), ("R", 1)):
        pose |= {f"Arm.{side}": (0, 0, out * (125 - shake)), f"Forearm.{side}": (0, 0, out * 25)}
        pose |= {f"Thigh.{side}": (0, 25 * (1 - hop), 0), f"Shin.{side}": (0, -50 * (1 - hop), 0)}
    return pose


CLIPS: dict[str, tuple[float, Callable[[float], Pose]]] = {
    "Idle": (3.0, _idle),
    "Walk": (0.75, lambda turn: _stride(turn, swing=30, bend=42, lean=3, bounce=0.018)),
    "Run": (0.5, lambda turn: _stride(turn, swing=52, bend=85, lean=14, bounce=0.04)),
    "Jump": (0.5, _jump),
    "Wave": (0.5, _wave),
    "Cheer": (0.55, _cheer),
}


def _sidestep(turn: float, way: int) -> Pose:
    """To its right, or with a `way` of -1 to its left: the hips turn into the run, and the chest stays square."""
    pose = _stride(turn, swing=45, bend=75, lean=9, bounce=0.03)
    return pose | {"Hips": (-way * 70, 0, 0), "Chest": (way * 55, -6, 0), "Head": (way * 15, 4, 0)}


def _keyed(turn: float, keys: dict[float, Pose]) -> Pose:
    """Between poses that are given at shares of the clip."""
    shares, poses = list(keys), list(keys.values())
    angles = {bone: np.array([pose.get(bone, (0, 0, 0)) for pose in poses]) for bone in poses[1]}
    at = turn / (2 * np.pi)
    return {
        bone: (np.interp(at, shares, x), np.interp(at, shares, y), np.interp(at, shares, z))
        for bone, (x, y, z) in ((bone, own.T) for bone, own in angles.items())
    }


_SLASH: dict[float, Pose] = {
    0.0: {"Forearm.R": (0, 40, 0)},
    0.3: {
        "Chest": (-35, 8, 0),
        "Head": (30, 0, 0),
        "Arm.R": (-10, 150, 25),
        "Forearm.R": (0, 45, 0),
        "Hand.R": (0, 0, 0),
    },
    0.5: {
        "Chest": (30, -15, 0),
        "Head": (-25, 8, 0),
        "Arm.R": (20, 65, 0),
        "Forearm.R": (0, 5, 0),
        "Hand.R": (0, -60, 0),
    },
    0.7: {
        "Chest": (40, -18, 0),
        "Head": (-30, 8, 0),
        "Arm.R": (35, 30, 0),
        "Forearm.R": (0, 10, 0),
        "Hand.R": (0, -50, 0),
    },
    1.0: {"Forearm.R": (0, 40, 0)},
}
_FLINCH: dict[float, Pose] = {0.0: {}, 0.25: {"Chest": (12, 28, 0), "Head": (-10, 22, 0)}, 1.0: {}}
KNIGHT_CLIPS: dict[str, tuple[float, Callable[[float], Pose]]] = {
    "Idle": CLIPS["Idle"],
    "Run": CLIPS["Run"],
    "Back": (0.5, lambda turn: _stride(-turn, swing=36, bend=55, lean=-4, bounce=0.02)),
    "Left": (0.5, lambda turn: _sidestep(turn, -1)),
    "Right": (0.5, lambda turn: _sidestep(turn, 1)),
    "Jump": CLIPS["Jump"],
    "Slash": (0.6, lambda turn: _keyed(turn, _SLASH)),
    "Flinch": (0.4, lambda turn: _keyed(turn, _FLINCH)),
}


def _writer(parts: list[Part]) -> Writer:
    writer, heads = Writer(), np.array([head for _, head in BONES.values()], np.float64)
    for name, (parent, head) in BONES.items():
        children = [NUMBERS[child] for child, (above, _) in BONES.items() if above == name]
        offset = np.subtract(head, BONES[parent][1] if parent else 0).tolist()
        writer.add("nodes", {"name": name, "translation": offset} | ({"children": children} if children else {}))
    binds = np.tile(np.eye(4, dtype="<f4"), (len(heads), 1, 1))
    binds[:, 3, :3] = -heads
    skin = {"joints": list(NUMBERS.values()), "inverseBindMatrices": writer.accessor(binds.reshape(-1, 16))}
    any_rig = Rig(Skeleton.of([], [], [], [], []), np.zeros(0), np.zeros(0))  # with one, a Mesh merges the skins too
    mesh = writer.mesh(Mesh(parts, rig=any_rig).parts)
    writer.add("nodes", {"name": "Robot", "mesh": mesh, "skin": writer.add("skins", skin)})
    return writer


def _add_clips(writer: Writer, clips: dict[str, tuple[float, Callable[[float], Pose]]]) -> None:
    shares = np.linspace(0, 1, 25)
    for name, (seconds, pose_at) in clips.items():
        poses, times = [pose_at(2 * np.pi * share) for share in shares], shares * seconds
        channels = []
        for bone in poses[0]:
            values = np.array([pose[bone] for pose in poses], np.float64)
            if bone == "lift":
                channels.append((NUMBERS["Hips"], "translation", times, values + BONES["Hips"][1]))
            else:
                channels.append((NUMBERS[bone], "rotation", times, math3d.euler(*np.radians(values).T)))
        writer.clip(name, channels)


def save(path: Path) -> None:
    _add_clips(writer := _writer(_parts(sides=6, bevel=1.0)), CLIPS)
    writer.save(path)
    _writer(_parts(sides=4, bevel=0.0)).save(path.with_suffix(".lod1.glb"))


def save_torch(path: Path) -> None:
    """Its grip is at the origin, and it points along -Z."""
    handle = lathe([(0.025, -0.12), (0.025, 0.3), (0.06, 0.38), (0.06, 0.42)], 6, DARK)
    flame = lathe([(0.05, 0.42), (0.085, 0.5), (0.0, 0.7)], 6, "#ffc24a", 2.5)
    save_model(path, (handle + flame).turned(pitch=-70))


def _sword() -> Shape:
    blade = box((0.025, 0.62, 0.075), "#dfe8f2", top=(0.4, 0.35)).moved(y=0.42)
    hilt = box((0.04, 0.035, 0.22), "#e0b040").moved(y=0.1) + lathe([(0.02, -0.1), (0.02, 0.1)], 6, DARK)
    return (blade + hilt).turned(pitch=-80)


def save_sword(path: Path) -> None:
    """Its grip is at the origin, and it points along -Z."""
    save_model(path, _sword())


def save_knight(path: Path) -> None:
    """The robot as a store would sell it: it faces +Z, and holds all of its weapons at once."""
    crest = box((0.05, 0.14, 0.42), "#d8383c", top=(0.6, 1.15)).moved(y=1.46, z=0.03)
    _add_clips(writer := _writer(_parts(sides=6, bevel=1.0) + _on(crest, "Head")), KNIGHT_CLIPS)
    axe = lathe([(0.02, -0.1), (0.02, 0.55)], 6, "#7a5230") + box((0.03, 0.2, 0.22), "#aab4c0").moved(y=0.45, z=-0.1)
    shield = box((0.04, 0.42, 0.34), "#2f5fb0", bevel=0.015).moved(-0.09, 0.05)
    nodes = writer.root["nodes"]
    tops = [NUMBERS["Hips"], len(nodes) - 1]
    for name, shape, hand in (("Sword", _sword(), "R"), ("Axe", axe.turned(pitch=-80), "R"), ("Shield", shield, "L")):
        held = writer.add("nodes", {"name": name, "mesh": writer.mesh(shape.mesh.parts)})
        nodes[NUMBERS[f"Hand.{hand}"]].setdefault("children", []).append(held)
    writer.add("nodes", {"name": "Armature", "rotation": [0, 1, 0, 0], "children": tops})
    writer.save(path)
