"""The view from the cockpit, and its inside: a cabin with gauges, lamps and controls that work."""

from dataclasses import dataclass

import numpy as np

from engine import Actions, Camera, Model, Transform, World, math3d, system
from engine.ecs import uncompiled
from engine.kits.combat import Energy, Health, Homing
from engine.kits.flight import Cruise
from engine.scene import ChaseCamera, Parent
from games.spacecombat.data import HULLS, OWN_HULL, SCENERY, Ship
from games.spacecombat.helm import chase_camera, is_for_the_inset, work_inset
from games.spacecombat.spawning import Player

_NEAR, _NEAR_OUTSIDE = 0.6, 2.0  # metres
# The cabin's model has the pilot's eye at its origin. These places are in it, as tools/spacecombat/cabin.py has them.
_BAR_LEFT, _BAR_LENGTH, _BAR_TOP, _BAR_STEP, _PANEL = -0.2, 0.62, -0.715, 0.062, -1.965
_BAR_COLORS = ("#6fdcff", "#6fe39a", "#ffb648", "#f2f5fa")  # shield, hull, energy and speed, as on the HUD
_LAMPS = ((-0.62, -0.6, -1.93), (0.62, -0.6, -1.93))
_STICK = (0.0, -1.22, -1.3)


@dataclass
class Cabin:
    """The inside of the cockpit, which is there only while the camera is."""


@dataclass
class Gauge:
    number: int = 0  # its place from the top


@dataclass
class MissileLamp:
    """It flashes while a missile is after the player."""


@dataclass
class Stick:
    """It leans as the ship is steered."""


def in_cockpit(world: World) -> bool:
    return world.get(world.first(ChaseCamera), ChaseCamera).lag == 0


def take_seat(world: World, kind: Ship, inside: bool) -> None:
    """Move the camera into the cockpit, or back behind the ship."""
    eye = world.first(ChaseCamera)
    ship = world.first(Player)
    seat = np.multiply(kind.cockpit, kind.scale)
    world.add(eye, ChaseCamera(ship, seat, seat + (0, -16, -300), lag=0.0) if inside else chase_camera(ship))
    world.get(eye, Camera).near = _NEAR if inside else _NEAR_OUTSIDE


@system(phase="input", after=work_inset)
def change_view(actions: Actions, world: World, kind: Ship) -> None:
    health = world.get(world.first(Player), Health)
    if health.hull > 0 and not actions.pressed("view"):
        return
    taken = is_for_the_inset(world, actions, "zoom_in")
    inside = (in_cockpit(world) != (actions.pressed("view") and not taken)) and health.hull > 0
    if inside != in_cockpit(world):
        take_seat(world, kind, inside)


@system(phase="input", after=change_view)
def furnish_cockpit(world: World, kind: Ship) -> None:
    """From within, the cabin is seen in place of the hull."""
    is_seated = in_cockpit(world) and world.get(world.first(ChaseCamera), Camera).active
    world.get(world.first(Player), Model).layers = OWN_HULL if is_seated else HULLS
    cabin = world.first(Cabin)
    if is_seated and not cabin:
        _spawn_cabin(world, kind)
    elif cabin and not is_seated:
        world.despawn(cabin)


@uncompiled
def _spawn_cabin(world: World, kind: Ship) -> None:
    def fit(link: Parent, mesh: str, role: object, tint: str = "white", glow: float = 0.0) -> int:
        return world.spawn(Transform(), link, Model(mesh, tint, glow, shadow=False, layers=SCENERY), role)

    cabin = fit(Parent(world.first(Player), kind.cockpit, scale=1 / kind.scale), "spacecombat/cabin.glb", Cabin())
    fit(Parent(cabin, _STICK), "spacecombat/stick.glb", Stick())
    for number, color in enumerate(_BAR_COLORS):
        fit(Parent(cabin), "cube", Gauge(number), color, glow=0.7)
    for place in _LAMPS:
        fit(Parent(cabin, place, scale=(0.2, 0.04, 0.02)), "cube", MissileLamp(), "#ff3040", glow=2.0)


@system(phase="input", after=furnish_cockpit)
def show_gauges(gauge: Gauge, link: Parent, world: World) -> None:
    ship = world.first(Player)
    health, energy, drive = world.get(ship, Health), world.get(ship, Energy), world.get(ship, Cruise)
    if gauge.number == 0:
        share = health.shield / max(health.max_shield, 1.0)
    elif gauge.number == 1:
        share = health.hull / health.max_hull
    elif gauge.number == 2:
        share = energy.level / energy.capacity
    else:
        share = drive.speed / max(drive.top_speed, 1.0)
    length = _BAR_LENGTH * max(share, 0.005)
    link.position = _BAR_LEFT + length / 2, _BAR_TOP - _BAR_STEP * gauge.number, _PANEL
    link.scale = length, 0.03, 0.01


@system(phase="input", after=furnish_cockpit)
def flash_missile_lamps(_: MissileLamp, model: Model, world: World) -> None:
    ship = world.first(Player)
    model.visible = world.tick % 20 < 12 and any(homing.target == ship for _, homing in world.each(Homing))


@system(phase="input", after=furnish_cockpit)
def lean_stick(_: Stick, link: Parent, world: World, dt: float) -> None:
    pitch, yaw, roll = np.clip(world.get(world.first(Player), Cruise).turn, -1.0, 1.0)
    leaning = math3d.euler(0.0, 0.14 * pitch, 0.16 * (yaw + roll))
    link.rotation = math3d.slerp(link.rotation, leaning, math3d.ease(0.08, dt))
