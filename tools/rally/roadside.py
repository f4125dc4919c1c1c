"""Barriers, gates, signs, flags, the crowd, and the things that cars knock over."""

from pathlib import Path

import numpy as np

from tools.glb import save_model
from tools.modelling import Shape, box, lathe, strut, triangles
from tools.rally.lettering import card, lettering
from tools.rally.plants import spire

WHITE, BLACK, RED = "#f7f4ec", "#24252b", "#e03a2a"


def _gate(banner: str, face: Shape) -> Shape:
    post = box((0.7, 8.4, 0.7), WHITE).moved(9, 3.2) + box((0.76, 1.0, 0.76), banner).moved(9, 1.0)
    post += box((0.76, 1.0, 0.76), banner).moved(9, 3.0)
    return post.paired() + box((18, 1.5, 0.3), banner, 0.15).moved(y=6.5) + face.moved(0, 6.5, 0.17).ringed(2)


def _finish() -> Shape:
    squares = [
        card(0.5, 0.5, WHITE, 0.3).moved(3.6 + 0.5 * x, 0.5 * y) for x in range(10) for y in (-1, 0, 1) if (x + y) % 2
    ]
    return _gate(BLACK, sum(squares, Shape()).paired() + lettering("FINISH", 1.0, WHITE, 0.4))


def _sign() -> Shape:
    """Seen from the front, which is -Z, its own right is on the left."""
    arrow = [(0.35, 0.36, 0), (-0.05, 0, 0), (0.35, -0.36, 0), (0.0, -0.36, 0), (-0.4, 0, 0), (0.0, 0.36, 0)]
    chevron = triangles(arrow, [0, 5, 4, 0, 4, 1, 1, 4, 3, 1, 3, 2], WHITE, 0.4).moved(z=0.05).turned(180)
    return (box((1.3, 0.95, 0.06), RED, 0.25) + chevron).moved(y=1.75) + box((0.1, 1.8, 0.1), BLACK).moved(0, 0.5, 0.08)


def _person(rng: np.random.Generator) -> tuple[Shape, Shape]:
    """From near, and from afar."""
    coat = str(rng.choice([RED, "#2f6fd8", "#ffc02e", WHITE, "#2aa66a", "#f07830", "#8a4fc0"]))
    skin = str(rng.choice(["#f0c4a0", "#c88c60", "#7a4c30", "#5a3622"]))
    body = (
        spire(0.17, -0.2, 0.85, 4, "#30384c", 0.24)
        + spire(0.26, 0.85, 1.45, 4, coat, 0.3)
        + spire(0.3, 1.45, 1.52, 4, coat)
    )
    arm = strut((0.27, 1.4, 0), (0.48, 1.95 if rng.random() < 0.4 else 0.9, -0.1), 0.07, coat, sides=3)
    afar = (
        spire(0.2, -0.2, 0.85, 3, "#30384c", 0.28)
        + spire(0.34, 0.85, 1.5, 3, coat, 0.34)
        + spire(0.24, 1.5, 1.95, 3, skin)
    )
    return body + arm.paired() + lathe([(0, 1.48), (0.17, 1.66), (0, 1.86)], 5, skin), afar


def _crowd(rng: np.random.Generator) -> list[Shape]:
    """At each level of detail."""
    places = [(x + rng.uniform(-0.3, 0.3), 0, rng.uniform(-0.9, 0.9)) for x in np.linspace(-3.6, 3.6, 9)]
    people = [(_person(rng), rng.uniform(-30, 30), place) for place in places]
    return [sum((levels[n].turned(turn).moved(*place) for levels, turn, place in people), Shape()) for n in (0, 1)]


def _blocks_from_afar() -> Shape:
    """Only the two sloping sides of each."""
    faces = [card(0.5, 1.0, color).moved(x, 0.3) for color, x in ((WHITE, -0.25), ("#1a9452", 0.25))]
    return (faces[0] + faces[1]).turned(pitch=-15).moved(z=0.2).turned(-90).paired()


def _tent() -> Shape:
    legs = box((0.08, 3, 0.08), WHITE).moved(1.9, 0.8, 1.9).ringed(4)
    return (
        legs
        + lathe([(2.85, 2.1), (2.85, 2.45), (0, 3.7)], 4, ["#c8c8c8", WHITE])
        + box((2.4, 1.1, 0.9), "#909090").moved(y=0.3)
    )


def _flag() -> Shape:
    cloth = triangles(
        [(0, 1.6, 0), (0.9, 2.0, 0.1), (1.0, 5.0, 0.2), (0, 5.5, 0)], [0, 1, 2, 0, 2, 3, 2, 1, 0, 3, 2, 0], WHITE, 0.25
    )
    return cloth + spire(0.05, -0.4, 5.5, 3, "#909090", 0.04)


def _loose(rng: np.random.Generator) -> dict[str, Shape]:
    """Each is centred, and about as wide as it is tall, since it tumbles as a ball."""
    cone = lathe([(0.27, -0.32), (0.18, -0.04), (0.12, 0.14), (0.04, 0.4)], 6, ["#ff6a1c", WHITE, "#ff6a1c"], 0.15)
    drum = lathe(
        [(0, -0.42), (0.38, -0.42), (0.38, -0.14), (0.38, 0.14), (0.38, 0.42), (0, 0.42)],
        8,
        [WHITE, WHITE, "#606060", WHITE, WHITE],
    )
    twine = box((0.82, 0.78, 0.05), "#a8743c").moved(z=0.17).ringed(2)
    return {
        "cone": cone + box((0.62, 0.06, 0.62), "#ff6a1c").moved(y=-0.33),
        "drum": drum,
        "straw": box((0.8, 0.76, 0.86), "#e6c25e").mottled(rng, 0.12) + twine,
    }


def generate(folder: Path) -> None:
    rng = np.random.default_rng(8)
    rail = box((0.16, 0.2, 1.0), "#c0925e")
    fence = rail.moved(0.12, 0.85) + rail.moved(0.12, 0.42) + box((0.24, 1.6, 0.08), "#7c5638").moved(-0.05, 0.3)
    save_model(folder / "fence.glb", fence, box((0.16, 0.45, 1.0), "#a87c4e").moved(y=0.65))
    wall = box((0.62, 1.2, 1.01), "#a9a596", top=(0.75, 1)).moved(y=0.2)
    caps = sum(
        (box((0.54, rng.uniform(0.15, 0.3), 0.31), "#c2beae").moved(0, 0.86, z) for z in (-0.33, 0, 0.33)), Shape()
    )
    save_model(folder / "wall.glb", (wall + caps).mottled(rng, 0.14), wall)
    blocks = [
        box((0.6, 1.1, 0.49), color, top=(0.5, 1)).moved(0, 0.25, z) for color, z in ((WHITE, -0.25), ("#1a9452", 0.25))
    ]
    save_model(folder / "blocks.glb", blocks[0] + blocks[1], _blocks_from_afar())
    for number in range(1, 6):
        save_model(folder / f"gate{number}.glb", _gate(RED, lettering(f"CHECK {number}", 1.0, WHITE, 0.4)))
    save_model(folder / "crowd.glb", *_crowd(rng))
    for name, model in {
        "finish": _finish(),
        "sign": _sign(),
        "tent": _tent(),
        "flag": _flag(),
        "start": _gate("#1a9452", lettering("START", 1.0, WHITE, 0.4)),
        **_loose(rng),
    }.items():
        save_model(folder / f"{name}.glb", model)
