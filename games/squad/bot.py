"""A player for --autoplay. It flies, and it commands with the keys and the cursor that a player has."""

from collections.abc import Iterator, Mapping

import numpy as np

from engine import Actions, Body, Transform, World, math3d
from engine.ecs import NOBODY
from engine.kits.combat import Formation, Gunner, Health, Target, Team
from games.squad import tactical
from games.squad.data import Data
from games.squad.fleet import ALLIES, Fighter, Squad, chief_order, commands, led_squads, player_of
from games.squad.missions import Mission
from games.squad.vessels import Vessel

_REACTION = 60  # ticks between its looks at the enemy's order
_PLANNING = 480  # and at the whole battle
_SAFE = 560.0  # metres, beyond every gun's reach
Presses = Mapping[str, float]


class Player:
    """With `commanding` off it is the same pilot, who gives no order at all."""

    def __init__(self, data: Data, side: int = ALLIES, *, commanding: bool = True) -> None:
        self.data = data
        self.side = side
        self.commanding = commanding
        self._clicks: Iterator[Presses] = iter(())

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
        mission = world.find_resource(Mission)
        if mission and self.commanding and tick % _PLANNING == _PLANNING // 8 and (plan := self._plan(world)):
            self._clicks = self._send(world, plan)
        presses = _dogfight(world, ship, in_a_crowd=not mission)
        if mission:
            presses |= _break_off(world, ship)
        if not mission and tick % 150 == 0:
            presses["respawn"] = float(world.get(world.get(command.squad, Squad).rival, Squad).strength <= 3)
        if self.commanding and tick % _REACTION == _REACTION // 2:
            presses |= self._answer(world, command.squad)
        return presses

    def _answer(self, world: World, own: int) -> dict[str, float]:
        """The order that beats the enemy's, which the HUD shows, and the formation in which to meet it."""
        if not (seen := chief_order(world, 1 - self.side)):
            return {}
        wanted = {self.data.answers.get(seen), self.data.orders[seen].met_in}
        wanted -= {world.get(own, Squad).order, world.get(own, Formation).shape}
        return {f"quick_{name}": 1.0 for name in wanted if name}

    def _plan(self, world: World) -> dict[int, int]:
        """For each squad that should change it, the mark that suits it best: near, and of the kind that it counters."""
        ids, places = tactical.pieces(world)
        foes = [(int(piece), place) for piece, place in zip(ids, places) if tactical.side_of(world, piece) != self.side]
        plan = {}
        if foes:
            for entity in led_squads(world, self.side).tolist():
                squad = world.get(entity, Squad)
                costs = [(math3d.length(at - squad.centre) + 400) * _reluctance(world, squad, foe) for foe, at in foes]
                if (
                    entity != commands(world)[self.side].squad
                    and (mark := foes[int(np.argmin(costs))][0]) != squad.mark
                ):
                    plan[entity] = mark
        return plan

    def _send(self, world: World, plan: dict[int, int]) -> Iterator[Presses]:
        """Open the tactical view, and click each squad and then its mark."""
        camera = commands(world)[self.side].camera
        yield {"tactical_mode": 1.0}
        for squad, mark in plan.items():
            for piece, button in ((squad, "select"), (mark, "send")):
                ids, points = tactical.signs(world, camera)
                if piece not in ids:
                    break
                x, y = points[ids == piece][0]
                pointer = Actions.split("point_left", "point_right", x) | Actions.split("point_down", "point_up", y)
                yield from [pointer] * 6  # a hand takes time
                hover = world.get(camera, tactical.Chart).hover
                if button == "select" or (world.alive(hover) and tactical.side_of(world, hover) != self.side):
                    yield pointer | {button: 1.0}
                    yield pointer
        yield {"flight_mode": 1.0}


def _reluctance(world: World, squad: Squad, foe: int) -> float:
    if world.has(foe, Vessel):
        return 0.35 if squad.siege > 1 else 1.5
    other = world.get(foe, Squad)
    raider = 0.6 if other.mark != NOBODY else 1.0
    keeping = 0.8 if foe == squad.mark else 1.0
    return raider * keeping * (0.5 if squad.counters == other.kind else 1.8 if other.counters == squad.kind else 1.0)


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


def _dogfight(world: World, ship: int, *, in_a_crowd: bool) -> dict[str, float]:
    """Chase the target. In a crowd, when that leads away from the rest, turn back into the fight."""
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
    nearest = 320 if large else 0
    return {
        **Actions.split("yaw_left", "yaw_right", 3 * math3d.atan2(x, -z) if x or z else 0.0),
        **Actions.split("pitch_down", "pitch_up", 3 * y),
        **Actions.split("roll_left", "roll_right", top[0] + 0.4 * x),
        **Actions.split("port", "starboard", 0.5 * math3d.sin(world.time / 2) * (distance < max(nearest + 60, 260))),
        "fore": float(z < 0 and distance > nearest + 300 and math3d.length(world.get(ship, Body).velocity) < 60),
        "aft": 1.0 if distance < nearest else float(distance < 70) * 0.4,
        "fire": float(lined_up and distance < (380 if large else 300)),
    }
