"""A pilot for --autoplay. It hunts the handiest alien, and falls back on the station, cloaked, when it is hurt."""

import numpy as np

from engine import Actions, Body, Transform, World, math3d
from engine.collision import sweep
from engine.kits.combat import Energy, Health, Stealth, WeaponType
from engine.kits.flight import Hover
from games.krk.craft import craft_of
from games.krk.data import FENCE, SCENERY
from games.krk.rivals import rivals_of
from games.krk.rules import docked, marked, station


def play(world: World, torpedo: WeaponType, number: int = 1) -> dict[str, float]:
    player = craft_of(world, number)
    aliens = rivals_of(world, player)
    if not world.has(player, Hover):
        return {}
    pose, health, energy = world.get(player, Transform), world.get(player, Health), world.get(player, Energy)
    nose = math3d.forward(pose.rotation)
    speed = max(math3d.dot(world.get(player, Body).velocity, nose), 0)
    at_station = docked(world, player)
    hurt = health.hull < health.max_hull * (0.9 if at_station else 0.5)
    mending = hurt and station(world).charge > (0 if at_station else 0.5)

    goal, stand_off, hunting = -pose.position, 15 if mending else 120, len(aliens) > 0 and (at_station or not mending)
    if hunting:
        offsets = world.columns(Transform).position[aliens] - pose.position
        aims = math3d.intercept(offsets, world.columns(Body).velocity[aliens], torpedo.speed + speed)
        turns = np.abs(math3d.bearing(math3d.unrotate(pose.rotation, aims)))
        goal, stand_off = aims[np.argmin(math3d.length(offsets) + 70 * turns)], 55
    turn, distance = math3d.bearing(math3d.unrotate(pose.rotation, goal)), math3d.length(goal)
    throttle = (
        0.0 if mending and hunting else np.clip((distance - stand_off) / 35, -0.5, 1) * max(math3d.cos(turn), 0.2)
    )
    if marked(world, player):
        throttle = 1.0
    fire = hunting and not mending and distance < 115 and abs(turn) * distance < 8

    probes = np.array([nose * min(18 + speed * 0.6, distance), goal])
    hits = sweep(world, pose.position + np.outer((6, 0), nose), probes, 6, mask=SCENERY | FENCE)
    if blocked := 0 in hits.sweep:
        away = math3d.unrotate(pose.rotation, hits.normal[hits.sweep == 0][0])
        turn, throttle = np.sign(math3d.bearing(away)), 0.5
    elif hunting and len(hits.sweep):  # the alien is behind cover, so go round instead of standing off
        throttle = max(throttle, 0.6)
    hide = mending and energy.level > 40 and not world.get(player, Stealth).on
    return {
        **Actions.split("right", "left", turn * 4),
        **Actions.split("reverse", "forward", throttle),
        "fire": float(fire),
        "cloak": float(hide and world.tick % 2),
        "hop": float(blocked and speed > 30 and energy.level > 50),
    }
