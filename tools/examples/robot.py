"""A small skinned robot, 1.5 m tall, with the clips Idle, Walk, Run, Jump, Wave and Cheer. It faces -Z."""

from pathlib import Path

from engine.content import Part
from tools.glb import save_model
from tools.humanoid import CLIPS, FLINCH, NUMBERS, SLASH, Clips, Pose, add_clips, keyed, on_bone, skinned, stride
from tools.modelling import Shape, box, lathe

SHELL, TRIM, DARK, EYE = "#f2efe6", "#ff8a3c", "#2b3140", "#5ff0ff"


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
    parts = on_bone(head, "Head") + on_bone(chest, "Chest") + on_bone(aerial, "Aerial")
    parts += on_bone(box((0.3, 0.16, 0.2), DARK, bevel=0.03 * bevel).moved(y=0.57), "Hips")
    for side, x in (("L", -1), ("R", 1)):
        parts += on_bone(box(0.14, TRIM, bevel=0.035 * bevel).moved(0.29 * x, 0.94), f"Arm.{side}")
        parts += on_bone(hose(0.9, 0.74, 0.58, 0.042).moved(0.29 * x), f"Arm.{side}", f"Forearm.{side}")
        parts += on_bone(box(0.13, SHELL, bevel=0.035 * bevel).moved(0.29 * x, 0.53), f"Hand.{side}")
        parts += on_bone(hose(0.55, 0.31, 0.1, 0.055).moved(0.12 * x), f"Thigh.{side}", f"Shin.{side}")
        boot = box((0.17, 0.13, 0.27), TRIM, top=(0.9, 0.7), bevel=0.025 * bevel)
        parts += on_bone(boot.moved(0.12 * x, 0.065, -0.03), f"Foot.{side}")
    return parts


def _sidestep(turn: float, way: int) -> Pose:
    """To its right, or with a `way` of -1 to its left: the hips turn into the run, and the chest stays square."""
    pose = stride(turn, swing=45, bend=75, lean=9, bounce=0.03)
    return pose | {"Hips": (-way * 70, 0, 0), "Chest": (way * 55, -6, 0), "Head": (way * 15, 4, 0)}


KNIGHT_CLIPS: Clips = {
    "Idle": CLIPS["Idle"],
    "Run": CLIPS["Run"],
    "Back": (0.5, lambda turn: stride(-turn, swing=36, bend=55, lean=-4, bounce=0.02)),
    "Left": (0.5, lambda turn: _sidestep(turn, -1)),
    "Right": (0.5, lambda turn: _sidestep(turn, 1)),
    "Jump": CLIPS["Jump"],
    "Slash": (0.6, lambda turn: keyed(turn, SLASH)),
    "Flinch": (0.4, lambda turn: keyed(turn, FLINCH)),
}


def save(path: Path) -> None:
    add_clips(writer := skinned(_parts(sides=6, bevel=1.0)), CLIPS)
    writer.save(path)
    skinned(_parts(sides=4, bevel=0.0)).save(path.with_suffix(".lod1.glb"))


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
    add_clips(writer := skinned(_parts(sides=6, bevel=1.0) + on_bone(crest, "Head")), KNIGHT_CLIPS)
    axe = lathe([(0.02, -0.1), (0.02, 0.55)], 6, "#7a5230") + box((0.03, 0.2, 0.22), "#aab4c0").moved(y=0.45, z=-0.1)
    shield = box((0.04, 0.42, 0.34), "#2f5fb0", bevel=0.015).moved(-0.09, 0.05)
    nodes = writer.root["nodes"]
    tops = [NUMBERS["Hips"], len(nodes) - 1]
    for name, shape, hand in (("Sword", _sword(), "R"), ("Axe", axe.turned(pitch=-80), "R"), ("Shield", shield, "L")):
        held = writer.add("nodes", {"name": name, "mesh": writer.mesh(shape.mesh.parts)})
        nodes[NUMBERS[f"Hand.{hand}"]].setdefault("children", []).append(held)
    writer.add("nodes", {"name": "Armature", "rotation": [0, 1, 0, 0], "children": tops})
    writer.save(path)
