"""The tournament's champions and their machines, and what lies about to be picked up."""

from pathlib import Path

import numpy as np

from tools.glb import save_model
from tools.krk.craft import DARK, STEEL, engine_pod, slider, tallon
from tools.krk.materials import lacquered
from tools.krk.rigs import Rig
from tools.krk.structures import hoop
from tools.modelling import Shape, box, fuselage, hull, lathe, strut, triangles

_BEACON = "#4a9cff"


def _eye(radius: float, lamp: str) -> Shape:
    return lathe([(0, -radius), (radius, -radius / 3), (radius, radius / 3), (0, radius)], 6, lamp, 1.8)


def _dart(paint: str, trim: str, lamp: str) -> Rig:
    """A gnat under a rotor."""
    body = fuselage([(-7, 0.1, 0.1, -0.4), (-3, 2, 1.8, 0), (1, 2.2, 2, 0.2), (7, 0.3, 0.3, 1)], 6, [trim, paint, DARK])
    body += _eye(1.4, lamp).moved(0, 1.3, -2.6) + strut((0, 1, 0), (0, 4, 0), 0.4, DARK)
    wing = hull([(1.6, 0, -2), (1.6, 0, 2), (1.6, -0.8, 0), (6, -1.6, -4), (6, -1.4, 0)], trim)
    blade = hull([(0, 4, -0.4), (0, 4.3, 0.4), (6, 4, -1), (6, 4.3, 1)], paint) + _eye(0.5, lamp).moved(6.2, 4.1)
    return Rig(body, wing + engine_pod(0.9, 4, STEEL, lamp).moved(5, -1.4, 2), (1.6, 0, 0), (0, 0, 35), blade.ringed(3))


def _ram(paint: str, trim: str, lamp: str) -> Rig:
    """A beetle whose two ploughs close in front when it charges."""
    stations = [(-8, 2.4, 1.6, -0.6), (-4, 5, 4, 1), (3, 6, 5, 1.6), (9, 3.6, 2.8, 1)]
    body = fuselage(stations, 8, [DARK, paint, paint]) + engine_pod(2, 5, STEEL, lamp).moved(3, 1, 11).paired()
    body += hull([(-1.2, 3, -5), (1.2, 3, -5), (0, 5.6, -1), (0, 10, -10)], trim)
    body += _eye(0.9, lamp).moved(2, 1.8, -6.8).paired() + strut((3, 6, -1), (3, 6, 5), 0.35, lamp, 2).paired()
    plough = hull([(6, -3, -2), (6, 5, -1), (9, -3, 0), (9, 3, 0), (9, -3.4, -13), (8, 2.5, -11)], trim)
    return Rig(body, plough + strut((8.2, 2.8, -11), (6.2, 5.2, -1), 0.35, lamp, 2), (7, 0, -1), (36, 0, 0))


def _needle(paint: str, trim: str, lamp: str) -> Rig:
    """One long gun, with a fan that rises as it charges."""
    body = fuselage(
        [(-6, 0.7, 0.7, 0.4), (-1, 2, 2.4, 0.8), (5, 1.6, 2, 0.8), (9, 0.3, 0.4, 1)], 6, [trim, paint, DARK]
    )
    body += strut((0.7, 0.4, -4), (0.5, 0.4, -17), 0.35, DARK).paired() + strut(
        (0, 0.4, -5), (0, 0.4, -16), 0.3, lamp, 3
    )
    body += _eye(1.3, lamp).moved(0, 2.8, -1) + engine_pod(1.2, 4, STEEL, lamp).moved(0, -1.4, 7)
    fan = Shape()
    for n, (reach, color) in enumerate(((11, paint), (10, trim), (8, paint))):
        quill = hull([(0, 0, -1), (0, 0, 2), (4, 1.3, 1), (4, -1.1, 1), (reach, 0, 3)], color)
        fan += (quill + _eye(0.5, lamp).moved(reach, 0, 3)).turned(roll=18 - 18 * n).moved(1.5, 0.8, 1)
    return Rig(body, fan, (1.5, 0.8, 1), (0, 0, 42))


def _crab(paint: str, trim: str, lamp: str) -> Rig:
    """A shell with two claws, and a rack of mines on its back."""
    body = lathe([(2, -2.6), (6.4, -0.6), (6.6, 0.6), (3.6, 2.6)], 7, [DARK, trim, paint])
    body += (strut((1.6, 1, -4), (2, 4, -5), 0.3, DARK) + _eye(0.9, lamp).moved(2, 4.4, -5)).paired()
    arm = strut((5, 0, -1), (9, 1, -4), 0.9, STEEL) + hull([(8, 3, -3), (11, 0, -4), (8, -2, -3), (8.6, 0, -13)], paint)
    arm += hull([(8, 1, -4), (8, -1, -4), (6, 0, -5), (5, 0, -11)], trim) + strut(
        (8, 3, -3), (8.6, 0, -13), 0.2, lamp, 2
    )
    return Rig(body, arm, (5, 0, -1), (-30, 20, 0), _eye(1.1, lamp).moved(2.4, 3.6).ringed(4))


def _manta(paint: str, trim: str, lamp: str) -> Rig:
    body = fuselage(
        [(-7, 0.8, 0.3, 0), (-3, 2.6, 1.9, 0.4), (3, 2, 1.4, 0.4), (13, 0.05, 0.05, 2.6)], 6, [trim, paint, DARK]
    )
    body += _eye(0.8, lamp).moved(1.3, 1.2, -4.8).paired()
    wing = hull([(2, 1.4, -4), (2, -1, -3), (2, 0.4, 5), (7, 3, -3), (7, 2, 2)], paint)
    wing += hull([(7, 3, -3), (7, 2, 2), (7, 1.4, -1), (12, -1.6, -6)], trim)
    wing += strut((2, 1.4, -4), (7, 3, -3.1), 0.3, lamp, 3) + strut((7, 3, -3.1), (12, -1.6, -6), 0.3, lamp, 3)
    return Rig(body, wing, (2, 0.4, 0), (0, 0, 38))


def _mother(paint: str, trim: str, lamp: str) -> Rig:
    """A hive that flies, in a wheel of eggs."""
    body = lathe([(3, -4), (9, -1), (9.6, 2), (7, 7), (4, 11), (0, 16)], 8, [DARK, trim, paint, trim, paint])
    body += _eye(2.4, lamp).moved(0, 2, -8.4) + hoop(7.2, 0.4, lamp, 2, 8).moved(y=7)
    jaw = hull([(5, -3, -5), (5, 2, -6), (9, 0, -4), (9, -1, -12), (4, -2, -17)], paint)
    egg = strut((8, 4, 0), (13, 6, 0), 0.5, DARK) + _eye(1.7, lamp).moved(13, 6.6)
    return Rig(body, jaw, (6, 0, -5), (-35, 0, 0), egg.ringed(6))


def _fortress(paint: str, trim: str, lamp: str) -> Rig:
    """A slab between two shields. Its turret is a model of its own."""
    body = box((12, 6, 18), paint, top=0.7, bevel=0.8) + engine_pod(1.8, 4, STEEL, lamp).moved(3, 0, 11).paired()
    body += box((6, 1, 1), lamp, 2).moved(0, 0.6, -7.8)
    plate = box((2.6, 9, 17), trim, top=(0.6, 0.6), bevel=0.5).moved(8.4, 1) + box((3, 0.6, 13), lamp, 2).moved(8.4, 1)
    return Rig(body, plate, (6, -2, 0), (0, 0, -24))


def _turret(paint: str, lamp: str) -> Shape:
    gun = strut((1.4, 0.6, -2), (1.4, 0.6, -10), 0.6, DARK, sides=6) + _eye(0.7, lamp).moved(1.4, 0.6, -10)
    return lathe([(4.2, -1.4), (4.4, 0.6), (2.4, 2.6)], 8, [STEEL, paint]) + gun.paired()


def _hive(paint: str, trim: str, lamp: str) -> Rig:
    """It stands on the ground, five metres below its middle."""
    body = lathe([(8, -5), (5, -1), (6, 4), (3, 12), (1, 15)], 6, [DARK, paint, trim, paint]) + _eye(3, lamp).moved(
        y=18
    )
    petal = hull([(5, -4, -3), (5, -4, 3), (9, 4, 0), (7, 5, -2), (7, 5, 2), (4, 16, 0)], trim)
    return Rig(body, petal, (5, -4, 0), (0, 0, -25), _eye(1, lamp).moved(7, 18).ringed(3))


def _drone(paint: str, trim: str, lamp: str) -> Rig:
    body = lathe([(0, -3.4), (3, -0.6), (3, 0.6), (0, 3.4)], 6, [DARK, trim, paint]) + _eye(1.3, lamp).moved(z=-2.4)
    vane = hull([(2.6, 0, -1), (2.6, 0, 1), (5.4, 3.6, 1), (5.4, -3, 1), (5, 0, -4)], paint)
    return Rig(body, vane, (2.6, 0, 0), (-30, 0, 0))


def _barge(paint: str, trim: str, lamp: str) -> Rig:
    stations = [(-15, 0.4, 0.4, 3), (-9, 4.6, 2.6, 0), (8, 5.4, 3, 0), (14, 2.6, 1.6, 2)]
    body = fuselage(stations, 8, [trim, paint, trim]) + lathe(
        [(4, 2), (4, 6), (5.4, 6.4), (0, 11)], 8, [paint, trim, trim]
    )
    sail = hull([(4, 1, -6), (4, 1, 8), (5, 0, 0), (11, 13, 8)], paint) + strut((4, 1, -6), (11, 13, 8), 0.3, lamp, 2)
    return Rig(body, sail, (4, 1, 0), (0, 0, -40), _eye(0.9, lamp).moved(4, 13).ringed(5))


def _champion() -> Rig:
    rig, lamp = tallon("#f4ecdc", "#f2b93c", "#ff5ae0"), "#ff5ae0"
    crown = hull([(2.4, 5, -0.5), (2.4, 5, 0.5), (2.9, 5, 0), (3.2, 8, 0)], "#ffd86a", 1.5).ringed(7)
    rig.rotor, rig.scale = crown + hoop(2.6, 0.2, lamp, 2.5, 7).moved(y=5), 1.5
    return rig


def _tokens() -> dict[str, Shape]:
    """White, to be tinted. Each kind has a shape of its own."""
    rocket = lathe([(0.9, -2.4), (0.9, 1.4), (0, 3.4)], 6, "white") + box((3.4, 1.4, 0.3), "white", top=0.4).moved(
        y=-2
    ).ringed(4)
    bolt = hull([(1.6, 4, 0), (-2.2, -0.6, -0.6), (-2.2, -0.6, 0.6), (0.6, -0.6, 0)], "white")
    spike = lathe([(0.7, 1), (0, 3.4)], 4, "white")
    spikes = spike + spike.turned(pitch=180) + spike.turned(pitch=90).ringed(6)
    return {
        "repair": box((6, 2, 2), "white", bevel=0.3) + box((2, 6, 2), "white", bevel=0.3),
        "energy": bolt + bolt.turned(roll=180),
        "seeker": rocket,
        "lance": lathe([(0, -4), (0.8, -1), (0, 5)], 4, "white") + hoop(1.8, 0.25, "white", sides=6).moved(y=-1),
        "scatter": sum((spike.moved(y=0.6).turned(roll=roll) for roll in (-50, -25, 0, 25, 50)), Shape())
        .scaled(1.3)
        .moved(y=-2),
        "mine": lathe([(0, -1.9), (1.8, -0.7), (1.8, 0.7), (0, 1.9)], 6, "white") + spikes,
    }


def _wall(start: float, end: float, sides: int) -> Shape:
    """Part of a unit cylinder, seen from both sides and brightest at its foot, to be drawn additively."""
    points = [(np.sin(a), y, -np.cos(a)) for a in np.radians(np.linspace(start, end, sides + 1)) for y in (0, 1)]
    faces = [face for n in range(0, 2 * sides, 2) for face in ((n, n + 2, n + 1), (n + 1, n + 2, n + 3))]
    return triangles(points, faces, np.array([(1, 1, 1, 0.75 - 0.7 * y) for _, y, _ in points]))


def generate(folder: Path) -> None:
    for name, rig in {
        "pip": _dart("#ffe45e", "#2aa86a", "#c8ff7a"),
        "gorrum": _ram("#3b5a78", "#c9d3dc", "#ff9a3c"),
        "sael": _needle("#2a2340", "#d8344e", "#ff6a8a"),
        "ketch": _crab("#e8762a", "#3a2a26", "#ffe45e"),
        "nyx": _manta("#cfc8f0", "#6a4ae0", "#ff7ad8"),
        "mother": _mother("#d8c890", "#8a3a5a", "#ffb03c"),
        "bastion": _fortress("#5a6a4a", "#d8d2b8", "#ff5d5d"),
        "ash": slider("#e8e8f0", "#3a86c8", "#7ad8ff"),
        "ember": tallon("#f0e0c8", "#18a890", "#7affd8"),
        "ozmandur": _champion(),
        "hive": _hive("#d8c890", "#8a3a5a", "#ffb03c"),
        "drone": _drone("#1c2030", "#f4f4f4", "#c8ff3c"),
        "barge": _barge("#f4f8ff", "#2f7fe0", "#8ad0ff"),
    }.items():
        rig.save(folder / f"{name}.glb")
    save_model(folder / "turret.glb", lacquered(_turret("#d8d2b8", "#ff5d5d")))
    save_model(folder / "guard.glb", _wall(-75, 75, 8).moved(0, -0.28, 0.88))
    save_model(folder / "ring.glb", _wall(0, 360, 48))
    save_model(folder / "ray.glb", strut((0, 0, 0), (0, 0, -1), 1, "white", sides=6))
    save_model(folder / "post.glb", lathe([(0.7, -1), (0.35, 2.2)], 4, DARK) + _eye(0.55, _BEACON).moved(y=2.7))
    pad = lathe([(6, -1.5), (5, 0.6), (2, 0.9)], 8, [STEEL, DARK]) + hoop(4.4, 0.3, _BEACON, 2, 8).moved(y=0.7)
    save_model(folder / "beacon.glb", lacquered(pad + _eye(2, _BEACON).moved(y=15)))
    save_model(folder / "seeker-shot.glb", _tokens()["seeker"].turned(pitch=-90))
    for name, shape in _tokens().items():
        save_model(folder / f"{name}.glb", shape)
