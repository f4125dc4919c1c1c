"""A pilot for --autoplay. It sits on its target's tail, picks weapons to suit, and steers round what is in the way."""

import numpy as np

from engine import Actions, Array, Body, Transform, World, math3d
from engine.collision import Collider, SolidMesh, sweep
from engine.ecs import row_of
from engine.kits.combat import Arsenal, Health, Selection, Weapon
from engine.kits.flight import Cruise
from engine.scene import Parent
from games.spacecombat.data import FOES, GATE, ROCKS, Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.spawning import Player

_FEELERS = np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]) * 15.0  # metres from its centre
_WEAVE = 1.6  # radians a second
_RETREAT = 1200.0  # metres from a large ship


def play(world: World, data: Data) -> dict[str, float]:
    ship, tap = world.first(Player), world.tick % 12 == 0
    pose, drive, target = world.get(ship, Transform), world.get(ship, Cruise), world.get(ship, Selection).entity
    if world.time > world.get(ship, Player).died:
        return {"restart": float(tap and world.time > world.get(ship, Player).died + 2.5)}
    onward = data.mission.gate - pose.position, drive.top_speed * 0.6, dict[str, float]()
    way, speed, actions = _fight(world, data, ship, target, tap) if world.alive(target) else onward
    velocity = world.get(ship, Body).velocity
    feelers = pose.position + math3d.rotate(pose.rotation, _FEELERS)
    ahead = sweep(world, feelers, velocity * 1.3, mask=ROCKS | GATE | FOES, ignore=ship)
    for normal in ahead.normal[world.has(ahead.entity, SolidMesh) | (ahead.time < 0.4)][:1]:
        way = math3d.normalize(velocity) + normal * 1.3
    x, y, z = math3d.normalize(math3d.unrotate(pose.rotation, way))
    gain = 15 * math3d.atan2(math3d.hypot(x, y), -z) / max(math3d.hypot(x, y), 1e-9)
    spin = math3d.unrotate(pose.rotation, world.get(ship, Body).spin)
    level = -0.5 * math3d.right(pose.rotation)[1]
    return {
        **actions,
        **Actions.split("down", "up", y * gain - 0.3 * spin[0]),
        **Actions.split("right", "left", -x * gain - 0.3 * spin[1]),
        **Actions.split("roll_right", "roll_left", level - 0.8 * x),
        **Actions.split("decelerate", "accelerate", (speed - drive.speed) / 10),
    }


def _fight(world: World, data: Data, ship: int, target: int, tap: bool) -> tuple[Array, float, dict[str, float]]:
    """Where to point, how fast to go, and what to do with the weapons."""
    pose, arsenal, health = world.get(ship, Transform), world.get(ship, Arsenal), world.get(target, Health)
    carrier = world.get(target, Parent).entity if world.has(target, Parent) else target
    gap, large = world.get(target, Transform).position - pose.position, world.has(carrier, SolidMesh)
    distance, drift = math3d.length(gap), world.columns(Body).velocity[row_of(carrier)]
    wanted = {
        "gun": "plasma" if large else "lance" if distance > 560 else "scatter" if distance < 120 else "pulse",
        "missile": "torpedo" if carrier == target and large else "swarm" if health.max_hull > 130 else "seeker",
    }
    held = {group: world.get(arsenal.active(group), Weapon).kind for group in wanted if arsenal.groups[group]}
    gun = data.weapons[held.get("gun", "pulse")]
    aim = math3d.intercept(gap, drift - world.get(ship, Body).velocity, gun.speed)
    error = math3d.acos(np.clip(math3d.dot(math3d.normalize(aim), math3d.forward(pose.rotation)), -1, 1))
    raiders = world.columns(Transform).position[world.rows(Dogfighter)]
    nearest = math3d.length(raiders - pose.position).min(initial=np.inf)
    actions = {f"switch_{group}": float(tap and kind != wanted[group]) for group, kind in held.items()}
    actions["gun"] = float(error < 0.45 and distance < 1.2 * gun.speed * gun.life)
    actions["missile"] = float(error < 0.6 and 90 < distance < 700 and world.tick % (120 if large else 240) < 10)
    actions["nearest_enemy"] = float(tap and distance > 2 * nearest + 150)
    if large:  # hold off, and weave, since its turrets hit whatever keeps a steady course
        spare = (
            math3d.length(world.get(carrier, Transform).position - pose.position) - world.get(carrier, Collider).radius
        )
        actions |= Actions.split("strafe_left", "strafe_right", 0.4 + math3d.cos(_WEAVE * world.time))
        actions |= Actions.split("strafe_down", "strafe_up", math3d.sin(_WEAVE * world.time))
        own = world.get(ship, Health)
        if own.shield < own.max_shield * (0.9 if error > 0.5 else 0.25):  # get out of range until the shield is back
            return -gap, _RETREAT - distance, actions
        return aim, (spare - 90) * 0.7, actions
    closing = math3d.dot(drift, math3d.normalize(gap)) + (distance - 115) * 0.8
    return aim, 85 if error > 1.2 else max(closing, 45), actions
