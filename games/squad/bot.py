"""A player for --autoplay. It flies, and it commands with the keys and the cursor that a player has."""

from collections.abc import Iterator, Mapping

import numpy as np

from engine import Actions, Array, Body, Transform, World, math3d
from engine.kits.combat import Formation, Gunner, Health, Target, Team
from engine.scene import OrbitCamera
from games.squad import tactical
from games.squad.bot_plans import Plan, make_plans
from games.squad.commander import best_orders
from games.squad.data import Data
from games.squad.fleet import ALLIES, Command, Fighter, Squad, commands, led_squads, player_of
from games.squad.gunnery import SHIELDED, exposure
from games.squad.missions import Mission
from games.squad.vessels import Vessel

_STEADY = 3  # ticks for which its hands hold still; over a network, only a change of input takes room in a packet
_REACTION = 60  # ticks between its looks at its own squad
_PLANNING = 240  # and at a mission's whole field
_SAFE = 560.0  # metres, beyond every gun's reach
Presses = Mapping[str, float]


class Player:
    """With `commanding` off it is the same pilot, who gives no order at all."""

    def __init__(self, data: Data, side: int = ALLIES, *, commanding: bool = True) -> None:
        self.data = data
        self.side = side
        self.commanding = commanding
        self._clicks: Iterator[Presses] = iter(())
        self._hands: Presses = {}

    def __call__(self, world: World) -> Presses:
        command = commands(world)[self.side]
        ship = player_of(world, self.side)
        tick = world.tick
        if (presses := next(self._clicks, None)) is not None:
            return presses
        if command.mode != "flight":
            return {"flight_mode": float(tick % 2)}
        if not world.alive(ship):
            return {"revive": float(tick % 90 == 0)}
        is_mission = world.find_resource(Mission) is not None
        if tick % _STEADY == 0:
            self._hands = _dogfight(world, self.data, ship, in_a_crowd=not is_mission)
            if is_mission:
                self._hands |= _break_off(world, ship)
        presses = dict(self._hands)
        if is_mission:
            if self.commanding and tick % _PLANNING == _PLANNING // 4 and (plans := make_plans(world, command)):
                self._clicks = _carry_out(world, command, plans)
            return presses
        if tick % 150 == 0:
            presses["respawn"] = float(world.get(world.get(command.squad, Squad).rival, Squad).strength <= 3)
        if self.commanding and tick % _REACTION == _REACTION // 2 and len(led_squads(world, self.side)) == 1:
            presses |= _time_the_attack(world, command.squad)
        return presses


def _time_the_attack(world: World, own: int) -> dict[str, float]:
    """A skirmish's enemy circles, so no front stays toward him for long: Broad's range is worth more than Delta's."""
    orders, shapes = best_orders(world, np.array([own]))
    shape = "broad" if shapes[0] == "delta" else str(shapes[0])
    wanted = {str(orders[0]), shape} - {world.get(own, Squad).order, world.get(own, Formation).shape}
    return {f"quick_{name}": 1.0 for name in wanted}


def _carry_out(world: World, command: Command, plans: list[Plan]) -> Iterator[Presses]:
    """Open the tactical view, and for each plan click its squad, give its orders and drag from its mark."""
    yield {"tactical_mode": 1.0}
    for plan in plans:
        if (point := _sign_of(world, command, plan.squad)) is None:
            continue
        yield from [_pointing(point)] * 4  # a hand takes time
        yield _pointing(point) | {"select": 1.0}
        yield _pointing(point)
        if tactical.selection(world, command.side).tolist() != [plan.squad]:
            continue
        yield {f"quick_{name}": 1.0 for name in plan.orders}
        if (point := _sign_of(world, command, plan.mark)) is None:
            continue
        yield from [_pointing(point)] * 4
        if world.get(command.camera, tactical.Chart).hover == plan.mark:
            x, _, z = math3d.unrotate(math3d.euler(world.get(command.camera, OrbitCamera).yaw), plan.side)
            dragged = _pointing(point + np.array((0.2 * x, -0.16 * z)))
            yield _pointing(point) | {"send": 1.0}
            yield dragged | {"send": 1.0}
            yield dragged
    yield {"flight_mode": 1.0}


def _sign_of(world: World, command: Command, piece: int) -> Array | None:
    """Where it is on the screen, if it is there."""
    ids, points = tactical.signs(world, command.camera)
    return next((point for point in points[ids == piece] if np.abs(point).max() < 1), None)


def _pointing(point: Array) -> dict[str, float]:
    return Actions.split("point_left", "point_right", point[0]) | Actions.split("point_down", "point_up", point[1])


def _break_off(world: World, ship: int) -> dict[str, float]:
    """With the shield low, thrust away from any enemy carrier's guns, or else from the target, until it is back."""
    health = world.get(ship, Health)
    pose = world.get(ship, Transform)
    side = world.get(ship, Team).side
    if health.shield > 0.6 * health.max_shield:
        return {}
    threats = [hull for hull, (_, team) in world.query(Vessel, Team) if team.side != side]
    for threat in filter(world.alive, [*threats, world.get(ship, Target).entity]):
        away = pose.position - world.get(threat, Transform).position
        if math3d.length(away) < _SAFE:
            x, y, z = 2 * math3d.unrotate(pose.rotation, math3d.normalize(away))
            presses = Actions.split("port", "starboard", x) | Actions.split("down", "up", y + 0.5)
            return dict.fromkeys(("port", "starboard", "fore", "aft"), 0.0) | presses | Actions.split("fore", "aft", z)
    return {}


def _dogfight(world: World, data: Data, ship: int, *, in_a_crowd: bool) -> dict[str, float]:
    """Chase the target, and slide round its shield. In a crowd, when that leads away, turn back into the fight."""
    pose = world.get(ship, Transform)
    target = world.get(ship, Target)
    aim = world.get(ship, Gunner).aim
    rows = world.rows(Fighter)
    sample = np.sort(world.columns(Transform).position[rows[:: len(rows) // 200 + 1]], axis=0)
    inward = sample[len(sample) // 2] - pose.position
    astray = in_a_crowd and math3d.length(inward) > 170 and math3d.dot(aim, math3d.normalize(inward)) < 0.4
    ways = math3d.unrotate(pose.rotation, np.array([math3d.normalize(inward) if astray else aim, aim, (0, 1, 0)]))
    x, y, z = ways[0]
    lined_up = ways[1, 2] < -0.99
    top = ways[2]
    distance = target.distance
    large = world.has(target.entity, Vessel)
    nearest = 260 if large else 0
    slide = 0.5 * math3d.sin(world.time / 2)
    if world.alive(target.entity) and exposure(world, target.entity, -aim, data.battle, data.vessels) < SHIELDED:
        slide = 1.0
    return {
        **Actions.split("yaw_left", "yaw_right", 3 * math3d.atan2(x, -z) if x or z else 0.0),
        **Actions.split("pitch_down", "pitch_up", 3 * y),
        **Actions.split("roll_left", "roll_right", top[0] + 0.4 * x),
        **Actions.split("port", "starboard", slide * (distance < max(nearest + 120, 260))),
        "fore": float(z < 0 and distance > nearest + 220 and math3d.length(world.get(ship, Body).velocity) < 70),
        "aft": 1.0 if distance < nearest else float(distance < 70) * 0.4,
        "fire": float(lined_up and distance < (380 if large else 300)),
    }
