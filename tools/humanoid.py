"""A skeleton 1.5 m tall that faces -Z, its clips, and the means to dress it and write it as a skinned GLB file."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine import math3d
from engine.content import Mesh, Part
from engine.content.rig import Rig, Skeleton, Skin
from tools.glb import Writer
from tools.modelling import Shape

Pose = dict[str, tuple[float, float, float]]  # each bone's yaw, pitch and roll in degrees; "lift" moves the hips
Clips = dict[str, tuple[float, Callable[[float], Pose]]]  # each one's seconds, and its pose from 0 to 2 pi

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


def on_bone(shape: Shape, bone: str, lower: str = "") -> list[Part]:
    """The shape on one bone; or bending smoothly from that to a `lower` one, about the joint between them."""
    parts = []
    for part in shape.parts:
        down = np.clip((BONES[lower or bone][1][1] - part.positions[:, 1]) / 0.12 + 0.5, 0, 1) * bool(lower)
        joints = np.tile([NUMBERS[bone], NUMBERS[lower or bone], 0, 0], (len(down), 1))
        weights = np.column_stack([1 - down, down, 0 * down, 0 * down])
        skin = replace(Skin.rigid(part.positions, part.normals), joints=joints * (weights > 0), weights=weights)
        parts.append(replace(part, skin=skin))
    return parts


def stride(turn: float, swing: float, bend: float, lean: float, bounce: float) -> Pose:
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


CLIPS: Clips = {
    "Idle": (3.0, _idle),
    "Walk": (0.75, lambda turn: stride(turn, swing=30, bend=42, lean=3, bounce=0.018)),
    "Run": (0.5, lambda turn: stride(turn, swing=52, bend=85, lean=14, bounce=0.04)),
    "Jump": (0.5, _jump),
    "Wave": (0.5, _wave),
    "Cheer": (0.55, _cheer),
}


def keyed(turn: float, keys: dict[float, Pose]) -> Pose:
    """Between poses that are given at shares of the clip."""
    shares, poses = list(keys), list(keys.values())
    angles = {bone: np.array([pose.get(bone, (0, 0, 0)) for pose in poses]) for bone in poses[1]}
    at = turn / (2 * np.pi)
    return {
        bone: (np.interp(at, shares, x), np.interp(at, shares, y), np.interp(at, shares, z))
        for bone, (x, y, z) in ((bone, own.T) for bone, own in angles.items())
    }


SLASH: dict[float, Pose] = {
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
FLINCH: dict[float, Pose] = {0.0: {}, 0.25: {"Chest": (12, 28, 0), "Head": (-10, 22, 0)}, 1.0: {}}


def skinned(parts: list[Part], title: str = "Robot") -> Writer:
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
    writer.add("nodes", {"name": title, "mesh": mesh, "skin": writer.add("skins", skin)})
    return writer


def add_clips(writer: Writer, clips: Clips) -> None:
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
