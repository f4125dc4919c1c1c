"""What only the campaign has: two more fighters, a bomber, freighters, stations and the flagship's parts."""

from pathlib import Path

from tools.modelling import Shape, box, fuselage, lathe, strut
from tools.spacecombat.ships import GUARD, RAIDER
from tools.spacecombat.yard import (
    Design,
    Hinge,
    Livery,
    both,
    cannon,
    flaps,
    lamp,
    launch,
    launch_rigged,
    nozzle,
    rotor,
    save_rigged,
    tube,
    wing,
)

Rigged = tuple[Design, list[Hinge]]


def shrike(p: Livery) -> Rigged:
    """A needle with one engine and wings swept forward. Its four foils close as it gathers speed."""
    spine = [(-12, 0.15, 0.12, -0.2), (-8, 0.9, 0.6, -0.1), (-3, 1.4, 1.1, 0), (1.5, 1.8, 1.6, 0), (5, 1.7, 1.6, 0)]
    body = fuselage(spine, 8, [p.dark, p.paint, p.plate, p.plate])
    inner = wing(((1.4, -0.2, -0.5), 5.2), ((5.4, -0.5, -1.2), 3.2), 0.6, p.plate)
    outer = wing(((5.4, -0.5, -1.2), 3.2), ((8.6, -0.7, -4.4), 1.6), 0.42, p.paint)
    half = cannon(6, 0.18, p).moved(5.4, -0.5, 1.2) + lamp((8.6, -0.7, -4.4), (8.6, -0.7, -2.2), 0.16, p)
    half += wing(((0.8, 0, -7.5), 1.8), ((2.6, 0.2, -6.4), 0.7), 0.2, p.paint)
    half += box((0.9, 1.3, 4), p.dark, bevel=0.2).moved(1.8, 0, 0.6)
    trim = half.paired() + nozzle(1.65, p).moved(0, 0, 6.6) + box((0.7, 0.4, 4), p.paint, top=0.6).moved(0, 1.6, 1.8)
    hood = [(-7, 0.2, 0.1, 0.5), (-5.2, 0.7, 0.6, 0.8), (-3, 0.8, 0.7, 1.0), (-1.2, 0.5, 0.4, 1.2)]
    foil = wing(((0, 0, -1.6), 3.2), ((3.6, 0, 0.8), 1.7), 0.3, p.plate)
    foil += wing(((3.6, 0, 0.8), 1.7), ((4.8, 0, 1.9), 1), 0.22, p.paint) + lamp((4.8, 0, 1.9), (4.8, 0, 3.2), 0.1, p)
    foils = flaps(foil, (1.3, 0.9, 3.2), (0, 0, 58), (-14, 0, 14)) + flaps(
        foil, (1.3, -1, 3.2), (0, 0, -50), (-14, 0, -16)
    )
    return Design([body, *both(inner, outer)], trim, fuselage(hood, 8, "#16384a")), foils


def bulwark(p: Livery) -> Rigged:
    """A slab between two pairs of engines. Its air brakes stand up as it slows."""
    spine = [(-10, 1.2, 0.5, -0.4), (-7.5, 2.2, 1.2, -0.2), (-2, 2.8, 1.7, 0), (4, 2.8, 1.7, 0), (6.5, 1.8, 1.1, 0)]
    body = fuselage(spine, 8, [p.dark, p.paint, p.plate, p.dark])
    pod = box((3, 4.6, 11), p.plate, bevel=0.7).moved(5.6, 0, 0.5)
    stub = wing(((7, -0.4, -3), 7), ((11, -1.4, -0.5), 4), 1.0, p.paint)
    half = box((3.2, 4.8, 1.8), p.paint, bevel=0.7).moved(5.6, 0, -2.4) + box((2.4, 1.6, 7), p.dark).moved(3.4, 0, 1)
    half += nozzle(1.1, p).moved(5.6, 1.15, 7.2) + nozzle(1.1, p).moved(5.6, -1.15, 7.2)
    half += cannon(7, 0.32, p).moved(8.2, 0.2, -1) + lamp((11, -1.4, 0), (11, -1.4, 4), 0.2, p)
    half += tube([(-3.6, 0.05), (-2.6, 0.55), (3, 0.55)], [p.paint, p.steel], sides=6).moved(9.4, -2, 1)
    trim = half.paired() + lathe([(1.2, 1.2), (1.2, 1.9), (0.9, 2.1)], 8, p.dark).moved(0, 0, 3.6)
    hood = [(-8, 0.5, 0.1, 0.8), (-6, 1.2, 0.7, 1.2), (-3.4, 1.3, 0.8, 1.5), (-1.8, 0.8, 0.4, 1.7)]
    brake = box((2.3, 0.25, 3.6), p.paint, top=0.85).moved(0, 0, 1.8) + lamp((-0.9, 0, 3.6), (0.9, 0, 3.6), 0.1, p)
    brakes = flaps(brake, (5.6, 2.4, 1.4), (0, -52, 0), (0, 0, 0))
    return Design([body, *both(pod, stub)], trim, fuselage(hood, 8, "#16384a")), brakes


def harrow(p: Livery) -> Design:
    """A bomber: a broad wing with a great torpedo slung under each side."""
    keel = [(-11, 1.2, 0.8, 0), (-7, 3, 2.2, 0), (3, 3.4, 2.6, 0), (9, 2.4, 2.2, 0)]
    body = fuselage(keel, 8, [p.dark, "#58c040", p.plate])
    plane = wing(((2.6, 1, -4), 10), ((13, 2, 0), 5), 1.5, p.plate)
    torpedo = tube([(-10, 0.3), (-7.5, 1.8), (-5, 1.8), (6, 1.6)], ["#58c040", p.paint, p.dark]).moved(7.5, -1.4)
    half = wing(((0, 0, 0), 5), ((5, 0, 3), 2.4), 0.7, "#58c040").turned(roll=70).moved(13, 2)
    half += lamp((7.5, -1.4, 6), (7.5, -1.4, 6.6), 0.9, p)
    canopy = box((3, 1.2, 4), "#401018", top=0.6).moved(0, 2.2, -6)
    return Design([body, *both(plane, torpedo)], half.paired() + nozzle(2.3, p).moved(z=11), canopy)


def freighter(p: Livery, loads: list[str]) -> Rigged:
    """About 100 m long: a cab, a spine of ore bins, and a block of engines under a turning aerial."""
    cab = fuselage([(-52, 4, 3, -1), (-45, 9, 7, 0), (-33, 9, 8, 0), (-29, 5, 5, 0)], 8, [p.paint, p.plate, p.dark])
    hold, stern = box((22, 15, 56), p.dark), box((26, 18, 18), p.plate, bevel=3).moved(0, 0, 38)
    half = nozzle(5, p).moved(7, 0, 52) + wing(((12, 0, 30), 16), ((25, -4, 40), 8), 2.4, p.paint)
    half += lamp((25, -4, 40), (25, -4, 49), 0.6, p) + lamp((9, 2, -44), (9, 2, -34), 0.5, p)
    for n, color in enumerate(loads):
        half += box((12, 19, 12.4), color, bevel=1.4).moved(7, 0, 14 * n - 21)
    trim = half.paired() + strut((0, 9, 38), (0, 16, 38), 0.9, p.steel)
    aerial = box((15, 2.6, 0.8), p.plate) + lamp((-7, 1.6, 0), (7, 1.6, 0), 0.3, p)
    bridge = box((10, 2.6, 6), "#16384a", top=0.7).moved(0, 7, -42)
    return Design([cab, hold, stern], trim, bridge), [rotor(aerial, (0, 17, 38))]


def station(p: Livery) -> Rigged:
    """A spindle 240 m tall, in a wheel that turns."""
    hub = lathe(
        [(10, -120), (30, -70), (44, -26), (44, 26), (30, 60), (16, 84)], 8, [p.dark, p.plate, p.paint, p.plate, p.dark]
    )
    trim = strut((0, 84, 0), (0, 130, 0), 1.6, p.steel) + lamp((0, 130, 0), (0, 135, 0), 3, p)
    trim += lathe([(45, -4), (45, 4)], 8, p.light, 1.4)
    trim += (box((70, 1.5, 26), "#24508c").moved(62, -76) + strut((20, -76, 0), (30, -76, 0), 2, p.steel)).ringed(4)
    rim = box((26, 26, 80), p.plate, bevel=5).moved(140) + lamp((153.5, 0, -26), (153.5, 0, 26), 1.4, p)
    spoke = strut((40, 0, 0), (130, 0, 0), 5, p.steel, sides=6) + box((32, 32, 22), p.paint, bevel=5).moved(140)
    disc = lathe([(150, -13), (150, 13)], 12, "#ffffff")
    return Design([hub], trim, swept=disc), [rotor(rim.ringed(12) + spoke.ringed(4))]


def relay(p: Livery) -> Rigged:
    """A buoy with three vanes that turn. A small one carries a sentry's gun, and a large one listens."""
    core = lathe([(0.8, -13), (4.2, -4), (5, 0), (4.2, 3), (2.6, 5)], 8, [p.dark, p.plate, p.paint, p.dark])
    trim = lathe([(5.1, -0.5), (5.1, 0.5)], 8, p.light, 1.5) + lamp((0, -13, 0), (0, -15, 0), 0.6, p)
    trim += box((1.6, 4, 2), p.dark, bevel=0.3).moved(3.4, -6).ringed(6)
    vane = strut((4, 0, 0), (9, 0, 0), 0.4, p.steel) + box((0.7, 11, 5), p.paint, top=0.6, bevel=0.2).moved(9.4)
    vane += lamp((9.9, -4, 0), (9.9, 4, 0), 0.25, p)
    return Design([core], trim, swept=lathe([(9, -7), (9, 3)], 6, "#ffffff")), [rotor(vane.ringed(3), (0, -2, 0))]


def parts(folder: Path, p: Livery) -> None:
    """What can be shot off the flagship. Each is two metres across, and stands on its lower end."""
    foot = lathe([(1.0, -1), (0.9, -0.5), (0.5, -0.3)], 8, [p.dark, p.plate])
    orb = lathe([(0.1, -0.3), (0.5, 0), (0.5, 0.4), (0.1, 0.8)], 8, "#62d8ff", 2.0)
    claws = (box((0.14, 1.2, 0.4), p.plate, top=0.5).turned(roll=12).moved(0.85, 0.25)).ringed(3)
    save_rigged(folder / "generator.glb", foot + orb, [rotor(claws)], 2.0)
    tubes = (
        lathe([(0.24, -0.4), (0.24, 0.5)], 6, p.dark) + lathe([(0.2, 0.5), (0.02, 0.95)], 6, "#e890ff", 1.5)
    ).moved(0.6)
    save_rigged(
        folder / "silo.glb", foot, [rotor(tubes.ringed(6) + lathe([(0.85, -0.2), (0.85, 0.15)], 12, p.paint))], 6.0
    )
    blades = box((0.7, 0.9, 0.08), p.steel).turned(pitch=25).moved(0.7, 0.1).ringed(8)
    save_rigged(
        folder / "turbine.glb",
        foot + lathe([(0.5, -0.3), (0.5, 0.5), (0.1, 0.9)], 8, p.light, 2.2),
        [rotor(blades)],
        1.2,
    )


def beacon() -> Hinge:
    """A ring with a radius of one, in the XY plane, which rolls."""
    arc = box((0.4, 0.035, 0.05), "#ffffff", 1.0).moved(0, 1) + box((0.1, 0.14, 0.05), "#ffffff", 1.0, top=2.0).moved(
        0, 1.08
    )
    return rotor(sum((arc.turned(roll=30 * n) for n in range(12)), Shape()), axis=(0, 0, 1))


def generate(folder: Path) -> None:
    launch_rigged(folder / "shrike.glb", *shrike(GUARD._replace(paint="#2c8cf0")), 9.0)
    launch_rigged(folder / "bulwark.glb", *bulwark(GUARD._replace(paint="#f0c020")), 9.0)
    launch(folder / "harrow.glb", harrow(RAIDER), 14.0)
    ore = ["#3c8cc8", "#e8b040", "#3c8cc8", "#c8ccd0"]
    launch_rigged(folder / "hauler.glb", *freighter(GUARD, ore), 40.0, seconds=3.0)
    launch_rigged(folder / "tender.glb", *freighter(RAIDER, [RAIDER.paint, "#585060"] * 2), 40.0, seconds=3.0)
    launch_rigged(folder / "station.glb", *station(GUARD), 70.0, seconds=40.0, windows=0.35)
    launch_rigged(folder / "relay.glb", *relay(RAIDER), 14.0, seconds=5.0)
    parts(folder, RAIDER)
    save_rigged(folder / "beacon.glb", Shape(), [beacon()], 14.0)
