"""The traveller, the villagers, the imps and the Warden, all on one skeleton."""

from pathlib import Path

import numpy as np

from engine.content import Part
from tools.humanoid import CLIPS, FLINCH, SLASH, Clips, Pose, add_clips, keyed, on_bone, skinned
from tools.modelling import Shape, box, hull, lathe, rock

SKIN, LEATHER, WOOD, STEEL, INK = "#f2c29b", "#6b4429", "#7a5230", "#dfe8f2", "#2a2230"


def _limbs(sleeve: str, hand: str, leg: str, boot: str, girth: float = 1.0) -> list[Part]:
    parts = []
    for side, x in (("L", -1), ("R", 1)):
        arm = lathe([(r * girth, y) for r, y in ((0.05, 1.0), (0.075, 0.92), (0.06, 0.74), (0.06, 0.59))], 6, sleeve)
        parts += on_bone(arm.moved(0.27 * x), f"Arm.{side}", f"Forearm.{side}")
        parts += on_bone(box(0.12 * girth, hand, bevel=0.03).moved(0.28 * x, 0.53), f"Hand.{side}")
        shank = lathe([(r * girth, y) for r, y in ((0.085, 0.55), (0.07, 0.31), (0.06, 0.1))], 6, leg)
        parts += on_bone(shank.moved(0.12 * x), f"Thigh.{side}", f"Shin.{side}")
        foot = box((0.15 * girth, 0.16, 0.25 * girth), boot, top=(0.9, 0.6), bevel=0.02)
        parts += on_bone(foot.moved(0.12 * x, 0.08, -0.02), f"Foot.{side}")
    return parts


def _face(hair: str) -> Shape:
    head = box((0.42, 0.38, 0.38), SKIN, bevel=0.08).moved(y=1.21)
    head += box((0.045, 0.08, 0.02), INK).moved(0.09, 1.21, -0.188).paired()
    head += box((0.05, 0.05, 0.05), "#e8a884").moved(y=1.15, z=-0.2)
    head += box((0.46, 0.16, 0.42), hair, bevel=0.06).moved(y=1.36)
    return head + box((0.45, 0.3, 0.2), hair, bevel=0.05).moved(y=1.23, z=0.12)


def _person(coat: str, hair: str, hat: Shape, worn: Shape, held: Shape, hem: float = 0.42) -> list[Part]:
    """`worn` is on the chest, and `held` is in the right hand, with its grip at the origin."""
    chest = lathe([(0.1, 1.04), (0.23, 0.96), (0.2, 0.66)], 8, coat).scaled((1, 1, 0.75)) + worn
    skirt = lathe([(0.21, 0.68), (0.21, 0.62), (0.28, hem)], 8, [LEATHER, coat]).scaled((1, 1, 0.8))
    parts = on_bone(_face(hair) + hat, "Head") + on_bone(chest, "Chest") + on_bone(skirt, "Hips")
    return parts + on_bone(held.moved(0.28, 0.53), "Hand.R") + _limbs(coat, SKIN, "#4a4458", LEATHER)


def _staff(top: Shape) -> Shape:
    return (lathe([(0.02, -0.5), (0.025, 0.85)], 5, WOOD) + top.moved(y=0.88)).moved(z=-0.04).turned(pitch=-14)


def _beard(color: str) -> Shape:
    return box((0.16, 0.22, 0.08), color, top=(2.2, 1.6), bevel=0.02).moved(y=1.02, z=-0.16)


def _villagers() -> dict[str, list[Part]]:
    scarf = lathe([(0.15, 1.07), (0.2, 1.02), (0.17, 0.96)], 8, "#d8433b")
    cape = hull(
        [(x * w, y, z + d) for x in (-1, 1) for w, y, z in ((0.17, 1.0, 0.14), (0.27, 0.5, 0.3)) for d in (0, 0.03)],
        "#d8433b",
    )
    sword = box((0.025, 0.7, 0.09), STEEL, 0.15, top=(0.4, 0.3)).moved(y=0.46) + box(
        (0.04, 0.035, 0.24), "#e0b040"
    ).moved(y=0.1)
    sword = (sword + lathe([(0.02, -0.1), (0.02, 0.1)], 5, LEATHER)).turned(pitch=-80)
    hammer = (lathe([(0.02, -0.1), (0.02, 0.35)], 5, WOOD) + box((0.1, 0.1, 0.2), "#666c78").moved(y=0.35)).turned(
        pitch=-80
    )
    oilskin = lathe([(0.36, 1.33), (0.24, 1.4), (0.19, 1.55)], 8, "#f0c030")
    straw = lathe([(0.42, 1.36), (0.22, 1.42), (0.0, 1.6)], 8, "#e2c880")
    bun = box(0.2, "#e8e8ee", bevel=0.06).moved(y=1.48, z=0.1)
    shawl = lathe([(0.12, 1.06), (0.33, 0.88), (0.2, 0.86)], 8, "#b06ab8").scaled((1, 1, 0.7))
    apron = box((0.3, 0.5, 0.03), LEATHER, top=(0.7, 1)).moved(y=0.7, z=-0.2)
    crook = box((0.04, 0.05, 0.2), WOOD).moved(z=-0.08)
    none = Shape()
    return {
        "traveller": _person("#3f7fb8", "#7a4020", none, scarf + cape, sword),
        "elder": _person("#5a4a7a", "#e8e8ee", bun, shawl, _staff(box(0.1, "#8fe0ff", 1.5, bevel=0.03)), hem=0.12),
        "fisher": _person("#2f5a66", "#9aa0a8", oilskin + _beard("#c8ccd2"), none, none),
        "shepherd": _person("#7fa04a", "#d8782c", straw, none, _staff(crook), hem=0.3),
        "smith": _person("#a8483a", "#2c2622", _beard("#2c2622"), apron, hammer),
        "child": _person("#e8a040", "#f0d070", none, none, none),
    }


def _imp(hide: str, eyes: str, held: Shape) -> list[Part]:
    head = box((0.54, 0.4, 0.44), hide, bevel=0.11).moved(y=1.19)
    head += box((0.11, 0.07, 0.02), eyes, 2.5).turned(roll=18).moved(0.12, 1.22, -0.222).paired()
    head += hull([(0.24, 1.28, 0), (0.24, 1.1, 0), (0.24, 1.2, 0.1), (0.62, 1.42, 0.08)], hide).paired()
    head += lathe([(0.06, 1.36), (0.0, 1.58)], 4, "#f0e6c8").moved(0.13).paired()
    head += lathe([(0.025, 1.04), (0.0, 1.13)], 4, "white").moved(0.09, z=-0.21).paired()
    belly = lathe([(0.12, 1.02), (0.24, 0.85), (0.25, 0.62)], 7, hide)
    cloth = lathe([(0.26, 0.64), (0.29, 0.42)], 7, "#3a2c24")
    parts = on_bone(head, "Head") + on_bone(belly, "Chest") + on_bone(cloth, "Hips")
    return parts + on_bone(held.moved(0.28, 0.53), "Hand.R") + _limbs(hide, hide, hide, "#3a2c24")


def _warden() -> list[Part]:
    rng, stone, fire = np.random.default_rng(4), "#7d8496", "#ff8a30"
    head = box((0.26, 0.24, 0.26), stone, top=0.8, bevel=0.04).moved(y=1.16, z=-0.04)
    head += box((0.17, 0.035, 0.02), fire, 4).moved(y=1.17, z=-0.165)
    head += hull([(0.1, 1.2, -0.08), (0.1, 1.26, 0), (0.1, 1.18, 0.02), (0.3, 1.45, -0.05)], "#c9a850").paired()
    chest = box((0.36, 0.44, 0.3), stone, top=(1.6, 1.25), bevel=0.05).moved(y=0.84).mottled(rng)
    chest += box((0.13, 0.13, 0.05), fire, 4).turned(roll=45).moved(y=0.88, z=-0.17)
    parts = on_bone(head, "Head") + on_bone(chest, "Chest")
    parts += on_bone(box((0.4, 0.2, 0.26), "#565c6c", bevel=0.04).moved(y=0.55), "Hips")
    for side, x in (("L", -1), ("R", 1)):
        parts += on_bone(rock(rng, (0.36, 0.3, 0.36), "#5f8050").moved(0.33 * x, 1.02), f"Arm.{side}")
        parts += on_bone(rock(rng, (0.3, 0.34, 0.3), stone).moved(0.31 * x, 0.5), f"Hand.{side}")
    return parts + _limbs("#565c6c", stone, "#565c6c", stone, girth=1.45)


def _both_arms(pitch: float, lean: float, bend: float) -> Pose:
    pose: Pose = {"Chest": (0, lean, 0), "lift": (0, -bend / 400, 0)}
    for side in "LR":
        pose |= {f"Arm.{side}": (0, pitch, 0), f"Thigh.{side}": (0, bend, 0), f"Shin.{side}": (0, -1.8 * bend, 0)}
    return pose


_SLAM = {0.0: {}, 0.4: _both_arms(170, 18, 0), 0.5: _both_arms(175, 20, 0), 0.58: _both_arms(55, -55, 45)}
_SLAM |= {0.85: _both_arms(55, -55, 45), 1.0: {}}
_CLUB = {0.0: SLASH[0.0], 0.25: SLASH[0.3], 0.52: SLASH[0.3], 0.62: SLASH[0.5], 0.8: SLASH[0.7], 1.0: SLASH[1.0]}
_CLIPS: Clips = CLIPS | {
    "Slash": (0.42, lambda turn: keyed(turn, SLASH)),
    "Club": (1.1, lambda turn: keyed(turn, _CLUB)),
    "Flinch": (0.4, lambda turn: keyed(turn, FLINCH)),
    "Slam": (2.0, lambda turn: keyed(turn, _SLAM)),
    "Kneel": (1.0, lambda turn: _both_arms(35, -35, 65) | {"Head": (0, -25, 0)}),
}


def save(folder: Path) -> None:
    club = lathe([(0.025, -0.1), (0.04, 0.25), (0.1, 0.55), (0.05, 0.66)], 6, WOOD).turned(pitch=-80)
    foes = {
        "imp": _imp("#9a4fc0", "#fff060", club),
        "slinger": _imp("#d8552c", "#d0ffff", box(0.16, "#ffb040", 3, bevel=0.05).moved(z=-0.1)),
        "warden": _warden(),
    }
    used = dict.fromkeys(_villagers(), ("Idle", "Wave", "Cheer")) | {
        "traveller": ("Idle", "Walk", "Run", "Jump", "Slash", "Flinch", "Cheer"),
        "imp": ("Idle", "Run", "Club", "Flinch"),
        "slinger": ("Idle", "Run", "Club", "Flinch"),
        "warden": ("Idle", "Walk", "Club", "Slam", "Kneel", "Cheer"),
    }
    for name, parts in (_villagers() | foes).items():
        writer = skinned(parts, name.title())
        add_clips(writer, {clip: _CLIPS[clip] for clip in used[name]})
        writer.save(folder / f"{name}.glb")
