"""A player for --autoplay: it leads its shots, gives orders, and calls for fresh squads."""

from collections.abc import Mapping

import numpy as np

from engine import Actions, Body, Transform, World, math3d
from engine.kits.combat import Gunner, Target
from games.squad.fleet import ALLIES, Fighter, Squad, commands, player_of

_PLANS = (("claw", "envelop"), ("x", "half"), ("delta", "attack"), ("broad", "escort"))
_PLAN_TICKS = 1200


def play(world: World, side: int = ALLIES) -> Mapping[str, float]:
    command, ship, tick = commands(world)[side], player_of(world, side), world.tick
    if not world.alive(ship):
        return {"revive": float(tick % 90 == 0)}
    plan, step = divmod(tick - 150, _PLAN_TICKS)
    if step < 4:
        return {("squad_mode", *_PLANS[plan % len(_PLANS)], "flight_mode")[step]: 1.0}
    if command.mode != "flight":
        return {"flight_mode": float(tick % 2)}
    rival = world.get(command.squad, Squad).rival
    beaten = np.count_nonzero(world.columns(Fighter).squad[world.rows(Fighter)] == rival) <= 3
    return _dogfight(world, ship) | {"respawn": float(beaten and tick % 150 == 0)}


def _dogfight(world: World, ship: int) -> dict[str, float]:
    """Chase the target, unless that leads away from the rest: then turn back into the fight."""
    pose, distance, aim = world.get(ship, Transform), world.get(ship, Target).distance, world.get(ship, Gunner).aim
    inward = np.median(world.columns(Transform).position.take(world.rows(Fighter), 0), axis=0) - pose.position
    astray = math3d.length(inward) > 170 and math3d.dot(aim, math3d.normalize(inward)) < 0.4
    ways = math3d.unrotate(pose.rotation, np.array([math3d.normalize(inward) if astray else aim, aim, (0, 1, 0)]))
    (x, y, z), lined_up, top = ways[0], ways[1, 2] < -0.99, ways[2]
    return {
        **Actions.split("yaw_left", "yaw_right", 3 * math3d.atan2(x, -z) if x or z else 0.0),
        **Actions.split("pitch_down", "pitch_up", 3 * y),
        **Actions.split("roll_left", "roll_right", top[0] + 0.4 * x),
        **Actions.split("port", "starboard", 0.5 * math3d.sin(world.time / 2) * (distance < 260)),
        "fore": float(z < 0 and distance > 300 and math3d.length(world.get(ship, Body).velocity) < 60),
        "aft": float(distance < 70) * 0.4,
        "fire": float(lined_up and distance < 300),
    }
