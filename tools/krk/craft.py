"""The hovercraft, the nose that a pilot sees, and the small things that fly."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tools.glb import save_model
from tools.krk.materials import lacquered
from tools.krk.rigs import Rig
from tools.modelling import Shape, box, fuselage, hull, lathe, strut
from tools.painting import save_image

DARK, STEEL = "#232836", "#69748a"


def engine_pod(radius: float, length: float, color: str, flame: str) -> Shape:
    stations = [(-length, 0.7), (-length * 0.75, 1.0), (-length * 0.15, 1.0), (0, 0.85)]
    pod = fuselage([(z, radius * r, radius * r, 0) for z, r in stations], 6, [DARK, color, DARK])
    core = radius * 0.66
    return pod + fuselage([(-length - 0.1, core * 0.8, core * 0.8, 0), (0.1, core, core, 0), (2, 0, 0, 0)], 6, flame, 2)


def tallon(paint: str, trim: str, lamp: str) -> Rig:
    """A stooping bird, with raised shoulders and claws that reach forward."""
    stations = [
        (-9, 0.05, 0.05, -1.0),
        (-6, 1.1, 0.8, -0.4),
        (-2, 2.1, 1.7, 0.2),
        (3, 2.0, 1.6, 0.4),
        (6, 0.9, 0.7, 0.7),
    ]
    body = fuselage(stations, 6, [trim, paint, paint, DARK])
    body += fuselage(
        [(-6, 0.3, 0.1, 0.3), (-3.2, 1.15, 0.9, 1.3), (-0.5, 0.9, 0.7, 1.7), (1, 0.2, 0.1, 1.8)], 6, lamp, 0.9
    )
    shoulder = [(6, 2.6, -1.6), (6, 2.9, 3.6), (6, 1.7, 0.6)]
    wrist = [(9.4, -0.6, -3.6), (9.6, -0.4, 1.4), (8.7, -0.9, -1)]
    side = hull([(1.4, 0.6, -3), (1.4, 1.2, 4.6), (1.4, -0.9, 0), *shoulder], paint) + hull(shoulder + wrist, trim)
    side += hull([*wrist, (9.6, -1.8, -1), (7.6, -3, -9)], paint)
    side += strut((1.9, 0.7, -3), (6, 2.6, -1.7), 0.24, lamp, 2) + strut(
        (6, 2.6, -1.7), (9.4, -0.6, -3.7), 0.24, lamp, 2
    )
    side += hull([(2.4, 1.4, 1), (2.2, 1.4, 5), (3.1, 1.4, 4), (4, 6.4, 6), (4, 6.6, 7.6)], trim)
    side += engine_pod(1.35, 6.5, STEEL, lamp).moved(3.3, -0.7, 5.4) + strut((3.3, -1, 0), (3.3, -1, -6), 0.35, DARK)
    return Rig(body, side, (1.4, 0.6, 0), (0, 0, 22))


def slider(paint: str, trim: str, lamp: str) -> Rig:
    """An armoured wedge, slung between two tall blades."""
    stations = [(-7.5, 1.2, 0.15, -1.0), (-4, 3.2, 1.3, -0.2), (1, 4.0, 2.1, 0.4), (5, 3.0, 1.5, 0.5)]
    body = fuselage(stations, 6, [trim, paint, paint])
    body += hull(
        [(x, y, z) for s in (-1, 1) for x, y, z in ((s * 1.5, 1, -4.2), (s, 3.1, -1.4), (s * 1.7, 2.2, 1))], lamp, 0.9
    )
    body += hull([(-0.6, 2, 0), (0.6, 2, 4), (-0.6, 2, 4), (0.6, 2, 0), (0, 5.8, 5), (0, 5.6, 6.6)], trim)
    body += engine_pod(1.7, 4, STEEL, lamp).moved(0, 0.5, 6.6)
    spine = [(8.6, 0, -4), (8.8, 0, 4.5), (6.6, 0, -4), (6.6, 0, 4.5)]
    side = hull([*spine, (6.6, 4.8, 1.5), (6.6, 5.2, 5.8)], paint) + hull(
        [*spine, (6.6, -2.9, -3), (6.6, -2.9, 3)], DARK
    )
    side += hull([(8.6, 0, -4), (6.6, 0, -4), (7, 1.6, -2.2), (7, -2.2, -3), (6.6, -1.4, -10)], trim)
    side += strut((7.2, 0.6, -4), (6.6, 4.9, 1.3), 0.3, lamp, 2) + strut((8.7, 0, -4), (8.9, 0, 4.5), 0.26, lamp, 2)
    side += box((4, 1.1, 5), trim, bevel=0.3).moved(5, 0.2, 1) + engine_pod(1.1, 5.5, STEEL, lamp).moved(4.9, -0.9, 5.2)
    return Rig(body, side, (3, 0.2, 1), (0, 0, -20))


def _nose(paint: str, trim: str, lamp: str) -> Shape:
    """Twin launchers, about the pilot's eye."""
    stations = [
        (-7.4, 0.1, 0.06, 0),
        (-6, 0.36, 0.26, 0),
        (-5, 0.44, 0.32, 0),
        (-4.7, 0.46, 0.34, 0),
        (-3.6, 0.5, 0.36, 0),
    ]
    gun = fuselage(stations, 6, [paint, trim, DARK, paint])
    gun += strut((-0.2, 0.3, -4.6), (-0.22, 0.33, -3.6), 0.035, lamp, 2) + strut(
        (-0.3, 0.2, -4), (-0.3, 0.2, -6.9), 0.1, DARK
    )
    gun += box((0.17, 0.17, 0.25), lamp, 2.5).moved(-0.3, 0.2, -6.95)
    gun += hull([(0.1, 0.2, -6), (0.1, 0.3, -4.6), (0.35, 0.1, -4.6), (0.75, 0.6, -4.9), (0.8, 0.6, -4.4)], trim)
    return gun.moved(2.05, -1.42).paired()


def _plan(shape: Shape) -> Image.Image:
    """Seen from above in greys, for the hull display to tint."""
    part = shape.mesh.parts[0]
    image = Image.new("RGBA", (512, 512), (255, 255, 255, 0))
    for face in sorted(part.faces, key=lambda face: part.positions[face, 1].mean()):
        if (normal := part.normals[face[0]])[1] > 0:
            grey = int(70 + 185 * normal[1] ** 3 * part.colors[face[0], :3].max() ** 0.3)
            corners = (part.positions[face][:, ::2] + (0, 1)) * 25 + 256
            ImageDraw.Draw(image).polygon(corners.ravel().tolist(), (grey, grey, grey, 255))
    return image.resize((192, 192), Image.Resampling.LANCZOS)


def _judge() -> Shape:
    gold, robe = "#e8b04a", "#f4ecdc"
    deck = lathe([(0.5, -4), (4, -2.6), (9, -0.6), (9.6, 0), (8.6, 0.4)], 10, [DARK, STEEL, gold, robe])
    deck += lathe([(0, -8), (2.4, -3)], 6, "#ffd27a", 2.5) + box((1, 0.6, 1), "#ffd27a", 3).moved(9.2, -0.6).ringed(10)
    figure = lathe([(3.2, 0.4), (1.7, 6.5), (2.8, 9.2), (0.8, 10)], 7, [robe, "#6a2a8c", gold])
    figure += lathe([(0.8, 10), (1.4, 11.2), (1.1, 12.4), (0, 15)], 6, [DARK, robe, gold])
    figure += strut((2.2, 8.8, 0), (4.6, 7, -1), 0.6, robe) + strut((4.6, 0, -1), (4.6, 14, -1), 0.22, gold)
    return deck + figure + lathe([(0, 13.6), (1, 14.8), (0, 16.4)], 4, "#ffe9a8", 3).moved(4.6, 0, -1)


def generate(folder: Path) -> None:
    for name, build, colors in (
        ("tallon", tallon, ("#eef2f6", "#1f7fd0", "#5df0ff")),
        ("slider", slider, ("#d9dcea", "#5b34c4", "#b4ff4a")),
    ):
        rig = build(*colors)
        save_model(folder / f"{name}.glb", lacquered(rig.whole))
        rig.save(folder / f"{name}-parts.glb")
        save_model(folder / f"{name}-nose.glb", lacquered(_nose("#aeb8c8", colors[1], colors[2]), metres=1.1))
        save_image(folder / f"{name}.png", _plan(rig.whole))
    champion = replace(tallon("#2b2d3a", "#f2b93c", "#ff5ae0"), scale=1.5)
    save_model(folder / "champion.glb", lacquered(champion.whole))
    champion.save(folder / "champion-parts.glb")
    save_model(folder / "judge.glb", lacquered(_judge()))
    save_model(
        folder / "missile.glb", hull([(0, 0, -1.5), (0, 1, 0.6), (0.87, -0.5, 0.6), (-0.87, -0.5, 0.6)], "white")
    )
    save_model(folder / "fragment.glb", hull(np.random.default_rng(2).normal(size=(6, 3)) * (1.1, 0.3, 0.8), "#c8cede"))
