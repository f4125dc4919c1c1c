"""A pilot for --autoplay. It flies by the `Instruments`, and by what lies in view just ahead of it."""

from typing import NamedTuple

import numpy as np

from engine import Actions, Array, Body, Transform, World, math3d
from engine.collision import SolidMesh, radius_of, sweep
from engine.kits.combat import Weapon
from engine.kits.flight import Cruise
from engine.scene import Parent
from games.spacecombat.campaign import Progress, on_offer
from games.spacecombat.data import CAPITAL, FOES, GATE, LARGE, ROCKS, Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.instruments import Instruments
from games.spacecombat.spawning import Player
from games.spacecombat.state import Ward
from games.spacecombat.weak_points import Fitting

_FEELERS = np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]) * 15.0  # metres from its centre
_WEAVE = 1.6  # radians a second
_RETREAT = 1200.0  # metres from a capital ship
_STAND_OFF = 330.0  # metres from a weak point


class Plan(NamedTuple):
    way: Array  # where to point
    speed: float
    actions: dict[str, float]


def choose_loadout(progress: Progress, data: Data) -> None:
    """Heavy weapons if the mission's targets are large, as its briefing says; otherwise those for fighters."""
    ships, guns, missiles = on_offer(progress, data)
    steps = data.campaign[progress.mission].objectives
    heavy = any(name not in data.ships or data.ships[name].large for step in steps for name in step.targets)
    race = any(step.aim == "fly" and not step.optional for step in steps)
    for slot, liked, offered in (
        ("ship", "bulwark" if heavy and not race else "kestrel", ships),
        ("second_gun", "plasma" if heavy else "scatter", guns),
        ("second_rack", "torpedo" if heavy else "swarm", missiles),
    ):
        if liked in offered:
            setattr(progress, slot, liked)


class Pilot:
    """It looks twenty times a second, and between looks leaves its hands where they are."""

    def __init__(self, data: Data) -> None:
        self.data, self.held = data, dict[str, float]()

    def __call__(self, world: World) -> dict[str, float]:
        if world.tick % 3 == 0:
            self.held = play(world, self.data)
        return self.held


def play(world: World, data: Data) -> dict[str, float]:
    seen, tap = Instruments(world, data), world.tick % 12 == 0
    pose = seen.pose
    drive = world.get(seen.ship, Cruise)
    body = world.get(seen.ship, Body)
    if world.time > (died := world.get(seen.ship, Player).died):
        return {"restart": float(tap and world.time > died + 2.5)}
    if (waypoint := seen.waypoint) is not None:
        way, speed, actions = _travel(seen, waypoint - pose.position, drive)
    elif seen.chosen.any():
        way, speed, actions = _fight(seen, tap)
    else:
        way, speed, actions = _wait(seen, drive)
    feelers = pose.position + math3d.rotate(pose.rotation, _FEELERS)
    seconds = 1.3 if waypoint is None else 0.8
    ahead = sweep(world, feelers, body.velocity * seconds, mask=ROCKS | GATE | FOES | LARGE, ignore=seen.ship)
    for normal in ahead.normal[world.has(ahead.entity, SolidMesh) | (ahead.time < 0.4)][:1]:
        way = math3d.normalize(body.velocity) + normal * 1.3
    x, y, z = math3d.normalize(math3d.unrotate(pose.rotation, way))
    gain = 15 * math3d.atan2(math3d.hypot(x, y), -z) / max(math3d.hypot(x, y), 1e-9)
    spin = math3d.unrotate(pose.rotation, body.spin)
    level = -0.5 * math3d.right(pose.rotation)[1]
    return {
        **actions,
        **Actions.split("down", "up", y * gain - 0.3 * spin[0]),
        **Actions.split("right", "left", -x * gain - 0.3 * spin[1]),
        **Actions.split("roll_right", "roll_left", level - 0.8 * x),
        **Actions.split("decelerate", "accelerate", (speed - drive.speed) / 10),
    }


def _off_nose(seen: Instruments, way: Array) -> float:
    return float(math3d.acos(min(max(math3d.dot(math3d.normalize(way), math3d.forward(seen.pose.rotation)), -1), 1)))


def _travel(seen: Instruments, gap: Array, drive: Cruise) -> Plan:
    """Through the next ring, or to a stop in the hiding place."""
    if seen.objective and seen.objective.aim == "hide":
        spare = math3d.length(gap) - seen.objective.radius / 2
        return Plan(
            seen.places(seen.target) - seen.pose.position if spare < 0 and seen.chosen.any() else gap, spare, {}
        )
    dodge = _weave(seen.world, right=0.0) if seen.health.shield < seen.health.max_shield else {}
    return Plan(gap, drive.top_speed * (1.0 if _off_nose(seen, gap) < 0.5 else 0.6), dodge)


def _wait(seen: Instruments, drive: Cruise) -> Plan:
    """With nobody to fight, stay above the wards, or make for the gate."""
    if len(wards := seen.world.entities(Ward)):
        gap = seen.places(wards).mean(axis=0) + (0, 260, 0) - seen.pose.position
        return Plan(gap, max(math3d.length(gap) * 0.4, 40), {})
    return Plan(seen.data.mission.gate - seen.pose.position, drive.top_speed * 0.6, {})


def _pick(seen: Instruments, group: str, liked: list[str], tap: bool) -> tuple[str, dict[str, float]]:
    """The weapon in hand, and a press toward the best that the ship carries."""
    weapons = [seen.world.get(entity, Weapon) for entity in seen.arsenal.groups[group]]
    if not weapons:
        return "", {}
    held, loaded = seen.world.get(seen.arsenal.active(group), Weapon).kind, [w.kind for w in weapons if w.ammo]
    return held, {f"switch_{group}": float(tap and held != next((name for name in liked if name in loaded), held))}


def _retarget(seen: Instruments, distance: float, tap: bool) -> dict[str, float]:
    """What the mission marks comes first, unless the shield is failing and a fighter is near."""
    ships = seen.world.has(seen.enemies, Dogfighter)
    fighters = ships & ~seen.world.has(seen.enemies, SolidMesh)
    close = seen.distances[fighters].min(initial=np.inf) < 350
    if seen.marked.any() and not (close and seen.health.shield < seen.health.max_shield * 0.4):
        finishing = (seen.chosen & fighters).any() and distance < 250
        on_it = (seen.chosen & seen.marked).any() and distance < 2 * seen.distances[seen.marked].min() + 300
        return {"mission_target": float(tap and not (on_it or finishing))}
    return {"nearest_enemy": float(tap and distance > 2 * seen.distances[ships].min(initial=np.inf) + 150)}


def _fight(seen: Instruments, tap: bool) -> Plan:
    world = seen.world
    target = seen.target
    pose = seen.pose
    carrier = world.get(target, Parent).entity if world.has(target, Parent) else target
    gap, large = seen.places(target) - pose.position, world.has(carrier, SolidMesh)
    distance = math3d.length(gap)
    drift = seen.velocity(carrier)
    size = radius_of(world, carrier)
    gun = "plasma" if large else "lance" if distance > 560 else "scatter" if distance < 120 else "pulse"
    worthy = large and size > 45 and (carrier == target or world.has(target, Fitting))
    missiles = (["torpedo"] if worthy else []) + (["swarm", "seeker"] if size > 20 else ["seeker", "swarm"])
    held, actions = _pick(seen, "gun", [gun, "pulse"], tap)
    actions |= _pick(seen, "missile", missiles, tap)[1] | _retarget(seen, distance, tap)
    shot = seen.data.weapons[held or "pulse"]
    aim = math3d.intercept(gap, drift - seen.velocity(seen.ship), shot.speed)
    error = _off_nose(seen, aim)
    actions["gun"] = float(error < 0.45 and distance < 1.2 * shot.speed * shot.life)
    actions["missile"] = float(error < 0.6 and 90 < distance < 700 and world.tick % (120 if large else 240) < 10)
    away = math3d.dot(drift, math3d.normalize(gap))
    if not large:
        return Plan(aim, 85 if error > 1.2 else max(away + (distance - 115) * 0.8, 45), actions)
    if size > CAPITAL and seen.health.shield < seen.health.max_shield * (0.9 if error > 2 else 0.25):
        return Plan(-gap, _RETREAT - distance, actions | _weave(world))  # out of range, until the shield is back
    if world.has(target, Fitting):
        return _flank(seen, seen.places(carrier), size, Plan(aim, away + (distance - _STAND_OFF) * 0.7, actions))
    spare = math3d.length(seen.places(carrier) - pose.position) - size
    return Plan(aim, away + (spare - (90 if size > CAPITAL else 200)) * 0.7, actions | _weave(world))


def _weave(world: World, right: float = 0.4, up: float = 0.0) -> dict[str, float]:
    """Strafe in a circle, since turrets hit whatever keeps a steady course."""
    return {
        **Actions.split("strafe_left", "strafe_right", right + math3d.cos(_WEAVE * world.time)),
        **Actions.split("strafe_down", "strafe_up", up + math3d.sin(_WEAVE * world.time)),
    }


def _flank(seen: Instruments, centre: Array, size: float, attack: Plan) -> Plan:
    """Go round the hull to the side on which the selected weak point stands, and attack from there."""
    outward, here = math3d.up(seen.world.get(seen.target, Transform).rotation), seen.pose.position
    post, bearing = seen.places(seen.target) + outward * _STAND_OFF, math3d.normalize(here - seen.places(seen.target))
    if math3d.dot(bearing, outward) > 0.45:
        right, up, _ = math3d.unrotate(seen.pose.rotation, outward)
        return attack._replace(actions=attack.actions | _weave(seen.world, right, up))
    radial, way = math3d.normalize(here - centre), math3d.normalize(post - here)
    inward = min(math3d.dot(way, radial), 0.0) * np.clip((size + 300 - math3d.length(here - centre)) / 200, 0, 1)
    return Plan(way - radial * inward, 200.0, attack.actions | _weave(seen.world) | {"gun": 0.0, "missile": 0.0})
