"""The view from the cockpit, and the frame of its canopy."""

import numpy as np

from engine import Actions, Camera, World, system
from engine.kits.combat import Health
from engine.scene import ChaseCamera
from engine.ui import Canvas
from games.spacecombat.data import Ship
from games.spacecombat.helm import Inset, chase_camera, work_inset
from games.spacecombat.spawning import Player

_NEAR, _NEAR_OUTSIDE = 0.6, 2.0  # metres
# The right half of the frame: from the window's centre, in its half width and half height.
_STRUTS = np.array([[(0.5, -1.0), (0.72, 0.1), (0.5, 1.0)], [(0.72, 0.1), (0.86, 0.16), (1.0, 0.22)]])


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
    taken = actions.held("zoom_in") and world.get(world.first(Inset), Camera).active  # they share a button
    inside = (in_cockpit(world) != (actions.pressed("view") and not taken)) and health.hull > 0
    if inside != in_cockpit(world):
        take_seat(world, kind, inside)


def draw_canopy(canvas: Canvas) -> None:
    window = canvas.window
    for color, width in (("#070c10", 20), ("#1c2a32", 13), ("#41596480", 2)):
        for side in (-1, 1):
            for strut in _STRUTS:
                canvas.path(strut * (side * window.w / 2, window.h / 2) + window.at(), color, width)
