"""The player's fighter, the four raiders, their turrets, and their ordnance."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.content import Mesh
from tools.glb import save_model
from tools.modelling import Shape, box, fuselage, lathe, strut
from tools.spacecombat.yard import Design, Livery, both, cannon, lamp, launch, nozzle, tube, wing

GUARD = Livery("#f1ead8", "#f57c1c", "#343a44", "#62d8ff")
RAIDER = Livery("#dcdce2", "#f02844", "#48404e", "#ff7a14")


def kestrel(p: Livery) -> Design:
    """A long hull between two great engines, on gull wings."""
    spine = [
        (-11, 0.35, 0.2, -0.4),
        (-9, 1.0, 0.6, -0.3),
        (-7.6, 1.3, 0.8, -0.2),
        (-3, 1.8, 1.3, 0),
        (2.5, 2.0, 1.35, 0.1),
    ]
    spine += [(5.2, 1.5, 1.0, 0.1), (6.4, 0.9, 0.55, 0.1)]
    body = fuselage(spine, 8, [p.dark, p.paint, p.plate, p.plate, p.plate, p.dark])
    barrel = [(-3.2, 1.0), (-2.6, 1.4), (-0.8, 1.5), (0.2, 1.5), (3.4, 1.5), (3.6, 1.3), (5.2, 1.3)]
    engine = tube(barrel, [p.dark, p.plate, p.paint, p.plate, p.dark, p.dark]).moved(3.1, 0.1)
    inner = wing(((4.2, 0.2, -1.8), 6.0), ((7.2, 0.7, -0.4), 4.4), 0.7, p.plate)
    outer = wing(((7.2, 0.7, -0.4), 4.4), ((10.2, -1.0, -1.8), 2.6), 0.5, p.paint)
    fin = wing(((0, 0, 0.4), 3.6), ((3.0, 0, 3.2), 1.7), 0.36, p.plate)
    fin += wing(((3.0, 0, 3.2), 1.7), ((3.8, 0, 4.0), 1.2), 0.26, p.paint)
    half = nozzle(1.25, p).moved(3.1, 0.1, 6.3) + fin.turned(roll=68).moved(3.4, 1.3)
    half += cannon(6.5, 0.2, p).moved(7.2, 0.6, 3.6).moved(z=-3.4) + box((0.8, 0.9, 4.8), p.dark, bevel=0.2).moved(
        7.2, 0.65, 2
    )
    half += tube([(-3.4, 0.05), (-2.4, 0.3), (1.2, 0.3)], [p.dark, p.plate], sides=6).moved(10.2, -1.0)
    half += lamp((10.2, -1, 1.2), (10.2, -1, 1.6), 0.26, p) + lamp((1.25, 1.0, 3), (1.0, 0.85, 5), 0.08, p)
    half += wing(((1, -0.2, -7.4), 2.2), ((3.2, -0.4, -6), 0.9), 0.25, p.paint)
    half += box((0.9, 0.4, 2.4), p.dark, top=0.7).moved(2.6, 1.55, 1.9) + box((1.2, 1.4, 5), p.dark).moved(1.8, 0, 1)
    half += box((1.5, 0.14, 1.2), p.dark).turned(roll=9).moved(5.6, 0.75, 2.4)
    for x in (5.2, 6.1):
        half += tube([(-2.6, 0.03), (-1.9, 0.28), (2.6, 0.28)], [p.paint, p.steel], sides=6).moved(x, -0.45, 1.6)
    trim = half.paired() + box((1.1, 0.5, 3.6), p.paint, top=0.7, bevel=0.1).moved(0, 1.45, 0.2)
    trim += lathe([(1.0, 0.9), (1.0, 1.4), (0.8, 1.55)], 8, p.dark).moved(0, 0, 3.6)
    canopy = fuselage(
        [(-7, 0.2, 0.1, 0.55), (-5.2, 0.8, 0.7, 0.95), (-3, 0.9, 0.8, 1.15), (-1.5, 0.55, 0.4, 1.25)], 8, "#16384a"
    )
    return Design([body, *both(engine, inner, outer)], trim, canopy)


def wasp(p: Livery) -> Design:
    """One engine with three blades round it."""
    stations = [(-9, 0.1), (-6, 1.2), (-3.5, 2.1), (-2, 2.3), (1.5, 2.3), (2, 1.8), (4.5, 1.9)]
    body = tube(stations, [p.dark, "#f0b428", "#f0b428", p.plate, p.dark, p.dark])
    blade = wing(((1.8, 0, -2), 5.6), ((7, 0, 0.6), 3.2), 1.0, "#f0b428")
    blade += wing(((7, 0, 0.6), 3.2), ((9.6, 0, -2.4), 2.2), 0.7, p.dark)
    extras = lamp((2.4, 0, 3.7), (6.8, 0, 3.9), 0.16, p) + cannon(6, 0.22, p).moved(7, 0, 1.4)
    extras += box((1.2, 1.15, 3.4), p.paint, bevel=0.2).moved(4.4, 0, 1.3)
    rolls = (90, 210, 330)
    trim = sum((extras.turned(roll=roll) for roll in rolls), nozzle(1.9, p).moved(z=6))
    canopy = fuselage([(-6.4, 0.2, 0.1, 1), (-4.4, 1, 0.8, 1.5), (-2.2, 0.7, 0.5, 2)], 6, "#401018")
    return Design([body, *(blade.turned(roll=roll) for roll in rolls)], trim, canopy)


def reaver(p: Livery) -> Design:
    """Two prongs with open space between them."""
    pod = [(-3.5, 0.6, 0.4, 0), (-1.5, 2, 1.5, 0.2), (3.5, 2.4, 1.9, 0.3), (7, 1.4, 1, 0.2)]
    body = fuselage(pod, 8, [p.dark, p.plate, p.paint])
    boom = [
        (-14, 0.2, 0.3, -0.6),
        (-10, 0.9, 1.3, -0.3),
        (-6, 1.3, 1.8, 0),
        (-4.5, 1.4, 1.9, 0),
        (4, 1.8, 2, 0),
        (7, 1.6, 1.6, 0),
    ]
    prong = fuselage(boom, 6, [p.paint, p.paint, p.dark, p.plate, p.dark]).moved(6.4)
    bridge = wing(((1.5, 0.2, -0.5), 7), ((5.4, 0, 0), 6), 1.5, p.dark)
    blade = wing(((7.6, 0, -2.5), 8), ((13, -2.2, 4), 3.4), 1.1, p.paint)
    half = nozzle(1.65, p).moved(6.4, 0, 8.3) + cannon(8, 0.26, p).moved(4.4, -0.4, 0.5)
    half += wing(((0, 0, 0), 5), ((4, 0, 4.4), 2), 0.5, p.paint).turned(roll=100).moved(6.4, 1.5)
    half += lamp((5.2, 0.3, -9), (4.9, 0.5, -2), 0.15, p) + lamp((13, -2.2, 3), (13, -2.2, 8), 0.22, p)
    half += box((1.4, 0.6, 4), p.plate, top=0.7).moved(3.6, 1, 3) + lamp((2.4, 0.2, 6.4), (4.6, 0.1, 6.1), 0.16, p)
    canopy = fuselage([(-3, 0.3, 0.1, 0.7), (-1, 1.2, 0.8, 1.4), (2.2, 0.9, 0.6, 1.9)], 6, "#401018")
    return Design([body, *both(prong, bridge, blade)], half.paired(), canopy)


def stalker(p: Livery) -> Design:
    """A flying crescent, hung with missile racks."""
    keel = [(-9, 0.4, 0.2, 0), (-5, 2.4, 1.4, 0), (2, 3, 2, 0.2), (7, 2, 1.5, 0.2)]
    body = fuselage(keel, 8, [p.dark, "#7a4ad0", p.plate])
    inner = wing(((2, 0, -5), 11), ((9, 0.6, -2), 8), 2.0, p.plate)
    outer = wing(((9, 0.6, -2), 8), ((16, -0.6, -5), 4), 1.4, "#7a4ad0")
    horn = wing(((16, -0.6, -5), 4), ((17.5, -1.6, -11), 1.5), 0.9, p.dark)
    half = box((3.8, 2.6, 7), p.dark, bevel=0.4).moved(8, 2, 1) + box((3.9, 2.7, 1.2), p.paint, bevel=0.4).moved(
        8, 2, 0
    )
    for x in (-1.1, 0, 1.1):
        half += tube([(-3.6, 0.05), (-2.4, 0.45)], p.paint, sides=6).moved(8 + x, 2.3)
        half += lamp((8 + x, 2.3, 4.4), (8 + x, 2.3, 4.6), 0.35, p)
    half += nozzle(1.5, p).moved(2.6, 0.1, 8) + tube([(0, 1.2), (2, 1.6), (6.5, 1.6)], p.dark).moved(2.6, 0.1)
    half += lamp((9.5, 0.5, 5.6), (16, -0.6, -0.9), 0.16, p)
    trim = half.paired() + wing(((0, 0, 0), 6), ((5, 0, 5.5), 2), 0.6, "#7a4ad0").turned(roll=90).moved(0, 1.6)
    canopy = fuselage([(-7.5, 0.3, 0.1, 0.6), (-4.5, 1.3, 0.8, 1.2), (-0.5, 0.9, 0.6, 1.8)], 6, "#401018")
    return Design([body, *both(inner, outer, horn)], trim, canopy)


def mauler(p: Livery) -> Design:
    """An armoured hammerhead with four engines."""
    keel = [(-14, 2.6, 2, 0), (-6, 3.2, 2.8, 0), (-3, 5.5, 4.2, 0), (1, 5.5, 4.2, 0), (10, 5.5, 4.2, 0), (13, 4, 3, 0)]
    body = fuselage(keel, 8, [p.dark, p.plate, p.paint, p.plate, p.dark])
    head = box((17, 4.2, 6), p.paint, top=0.85, bevel=1).moved(0, 0, -15)
    pod = box((5, 8.4, 15), p.plate, bevel=1.3).moved(9.4, 0, 6)
    half = box((5.3, 8.7, 3), p.paint, bevel=1.3).moved(9.4, 0, 3) + box((4, 3, 9), p.dark).moved(6, 0, 6)
    half += cannon(10, 0.5, p).moved(6, -1.4, -14) + lamp((2, 0.4, -18), (6.5, 0.4, -18), 0.25, p)
    half += wing(((11.5, 0, 3), 9), ((17, -2.5, 9), 4.5), 1.2, p.dark) + lamp((17, -2.5, 9), (17, -2.5, 14), 0.3, p)
    half += strut((3.4, 1, -12), (7.6, 1.5, -0.5), 0.55, p.steel, sides=6)
    for y in (-2.1, 2.1):
        half += nozzle(1.95, p).moved(9.4, y, 15)
    for z in (6.5, 8.5, 10.5):
        half += box((3, 0.8, 1), p.dark).moved(9.4, 4.3, z)
    trim = half.paired() + box((4.5, 2.4, 7), p.dark, top=0.75, bevel=0.3).moved(0, 4.6, 1)
    trim += lathe([(2.2, 3), (2.2, 4.4), (1.7, 4.8)], 8, p.dark).moved(0, 0, 9)
    return Design([body, head, *both(pod)], trim, box((5, 1.2, 3), "#401018", top=0.7).moved(0, 2.5, -15))


def turret(p: Livery) -> Shape:
    """Two metres across."""
    guns = cannon(2.6, 0.11, p).moved(0.38, 0.1, -0.3) + box((0.3, 0.7, 1.1), p.paint, bevel=0.1).moved(0.85)
    house = lathe([(0.6, -0.7), (0.95, -0.2), (0.9, 0.3), (0.5, 0.65)], 8, [p.dark, p.plate, p.plate])
    return house + guns.paired() + lamp((-0.25, 0.45, -0.66), (0.25, 0.45, -0.66), 0.09, p)


def missile(p: Livery) -> Shape:
    body = tube([(-2, 0.02), (-1.3, 0.3), (1.4, 0.3), (1.7, 0.2)], [p.paint, p.plate, p.dark], sides=6)
    return sum(
        (wing(((0.2, 0, 0.3), 1.1), ((0.9, 0, 1.2), 0.5), 0.1, p.paint).turned(roll=90 * n) for n in range(4)), body
    )


def bolt() -> Mesh:
    """A metre long, ahead of the origin. Sheaths lie one within another, so that added light has a bright core."""
    parts = []
    for radius, strength in ((0.14, 1.0), (0.32, 0.5), (0.6, 0.2)):
        (part,) = tube([(-1, 0.0), (-0.93, radius * 0.8), (-0.8, radius), (0, 0.0)], "#ffffff", sides=6).mesh.parts
        alpha = strength * np.minimum(-1.3 * part.positions[:, 2:], 1)
        parts.append(replace(part, colors=np.hstack([part.colors[:, :3], alpha])))
    return Mesh(parts)


def generate(folder: Path) -> None:
    launch(folder / "kestrel.glb", kestrel(GUARD), 9.0, margin=0.1)
    for design in (wasp, reaver, stalker, mauler):
        launch(folder / f"{design.__name__}.glb", design(RAIDER), 14.0)
    save_model(folder / "guard-turret.glb", turret(GUARD))
    save_model(folder / "raider-turret.glb", turret(RAIDER))
    save_model(folder / "missile.glb", missile(GUARD))
    save_model(folder / "bolt.glb", bolt())
    save_model(folder / "shard.glb", wing(((-1, 0, -1), 2.4), ((1, 0.5, 0), 1), 0.5, RAIDER.plate))
