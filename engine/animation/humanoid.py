"""Which bone of a skeleton is which part of a person, by the names that the usual rigs give them."""

import re
import weakref

from engine.content.rig import Skeleton

SIDES = ("left", "right")
ARM, LEG = ("upper arm", "lower arm", "hand"), ("upper leg", "lower leg", "foot")
_WORDS = {  # for each part, the likeliest first
    "neck": "neck",
    "head": "head",
    "shoulder": "shoulder clavicle collar",
    "upper arm": "upperarm uparm arm bicep shldr",
    "lower arm": "lowerarm forearm elbow",
    "hand": "hand wrist palm",
    "upper leg": "upperleg upleg thigh",
    "lower leg": "lowerleg calf shin leg knee",
    "foot": "foot ankle",
    "toes": "toebase toes toe ball",
}
_FINGERS = {name: name for name in ("thumb", "index", "middle", "ring", "pinky")} | {"little": "pinky"}
_NOISE = {"mixamorig", "bip", "def", "cc", "base", "j", "c", "b", "f", "bone", "joint", "jnt"}
_found: weakref.WeakKeyDictionary[Skeleton, dict[str, int]] = weakref.WeakKeyDictionary()


def _read(name: str) -> tuple[str, str, int]:
    """Its side, its words run together, and its last number."""
    name = name.rpartition(":")[2].replace("ToeBase", "Toe")
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)]
    side = next((side for side in SIDES if side in words or side[0] in words), "")
    numbers = [int(word) for word in words if word.isdigit()]
    rest = [word for word in words if not word.isdigit() and word not in (*_NOISE, side, side[:1])]
    return side, "".join(rest), numbers[-1] if numbers else 0


def ancestors(skeleton: Skeleton, node: int) -> list[int]:
    """The node, its parent, and so on."""
    chain = []
    while node >= 0:
        chain.append(node)
        node = int(skeleton.parents[node])
    return chain


def parts_of(skeleton: Skeleton) -> dict[str, int]:
    """The node of each part that can be told, by names such as "hips" and "left lower arm"."""
    if skeleton not in _found:
        _found[skeleton] = with_trunk(skeleton, _named(skeleton))
    return _found[skeleton]


def is_humanoid(parts: dict[str, int]) -> bool:
    return "hips" in parts


def _named(skeleton: Skeleton) -> dict[str, int]:
    names = list(map(_read, skeleton.names))
    parts: dict[str, int] = {}
    for part, words in _WORDS.items():
        for side in ("",) if part in ("neck", "head") else SIDES:
            fitting = [n for word in words.split() for n, name in enumerate(names) if name[:2] == (side, word)]
            if fitting:
                parts[f"{side} {part}".strip()] = fitting[0]
    for n, (side, word, number) in enumerate(names):
        if side and 1 <= number <= 3 and (finger := _FINGERS.get(word.removeprefix("hand"))):
            parts.setdefault(f"{side} {finger} {number}", n)
    return parts


def with_trunk(skeleton: Skeleton, parts: dict[str, int]) -> dict[str, int]:
    """Rigs name the trunk in too many ways, so it is found from where the limbs meet."""
    limbs = [f"{side} {part}" for part in (ARM[0], LEG[0], LEG[1]) for side in SIDES]
    if not all(limb in parts for limb in limbs):
        return parts

    def meeting(names: list[str]) -> int:
        return max(set.intersection(*(set(ancestors(skeleton, parts[name])) for name in names)), default=-1)

    hips, chest = meeting(limbs), meeting(limbs[:2])
    if hips < 0:
        return parts
    spine = [node for node in reversed(ancestors(skeleton, chest)) if node > hips]
    trunk = {"hips": hips} | ({"chest": chest} if spine else {}) | ({"spine": spine[0]} if len(spine) > 1 else {})
    return parts | trunk | ({"belly": spine[len(spine) // 2]} if len(spine) > 2 else {})


def limb_ending_at(skeleton: Skeleton, end: int) -> tuple[int, int, int] | None:
    """The upper bone, the lower one and the end. Some rigs do not have a foot under its leg."""
    parts = parts_of(skeleton)
    for limb in ([parts.get(f"{side} {part}", -1) for part in names] for names in (ARM, LEG) for side in SIDES):
        if limb[2] == end and min(limb) >= 0:
            return limb[0], limb[1], end
    chain = ancestors(skeleton, end)
    return (chain[2], chain[1], end) if len(chain) > 2 else None
