"""A pilot for --autoplay. It knows what the cockpit shows, and looks afresh twenty times a second."""

import math
from collections.abc import Mapping

import numpy as np

from engine import Actions, Array, Body, Model, Transform, World, math3d
from engine.collision import sweep
from engine.kits.combat import Energy, Health, Projectile, Stealth, Weapon, WeaponType
from engine.kits.flight import Hover
from engine.scene import Parent
from games.krk.arena import Vent
from games.krk.craft import Marked, craft_of
from games.krk.data import FENCE, SCENERY
from games.krk.judge import Watched
from games.krk.rules import docked, marked, station
from games.krk.sensors import in_sight, rivals_of
from games.krk.tournament.beacons import Beacon
from games.krk.tournament.data import PickupType
from games.krk.tournament.hazards import safe_radius
from games.krk.tournament.opponents import Guard
from games.krk.tournament.pickups import Pickup, Rack
from games.krk.tournament.tricks import SHELL_RADIUS, TETHER_WIDTH, WAVE_SPEED, Shell, Shockwave, Tether, gap_to_tether

_GLANCE = 3  # ticks
_AHEAD = np.array([0.0, 0.0, -1.0])


class Autopilot:
    """Hunts the handiest enemy, fetches what it needs, and falls back on the station, cloaked, when it is hurt."""

    def __init__(
        self, weapons: Mapping[str, WeaponType], torpedo: str, pickups: Mapping[str, PickupType], number: int = 1
    ) -> None:
        self.weapons = weapons
        self.torpedo = weapons[torpedo]
        self.pickups = pickups
        self.number = number
        self._actions: dict[str, float] = {}

    def __call__(self, world: World) -> dict[str, float]:
        player = craft_of(world, self.number)
        if not world.has(player, Hover):
            return {}
        if not self._actions or world.tick % _GLANCE == 0:
            self._actions = _Glance(self, world, player).decide()
        return self._actions


class _Glance:
    """One decision. Its offsets are level, and in the craft's own frame."""

    def __init__(self, pilot: Autopilot, world: World, player: int) -> None:
        self.pilot = pilot
        self.world = world
        self.player = player
        self.pose, self.health = world.get(player, Transform), world.get(player, Health)
        self.energy, self.facing = world.get(player, Energy).level, math3d.euler(math3d.heading(self.pose.rotation))
        self.velocity = math3d.unrotate(self.facing, world.get(player, Body).velocity)
        self.speed, self.centre = max(-self.velocity[2], 0.0), self._offset(np.zeros(3))
        self.rack = world.get(player, Rack) if world.has(player, Rack) else None
        self.ammo = world.get(self.rack.launcher, Weapon).ammo if self.rack else 0
        self.enemies = rivals_of(world, player)
        self.offsets = self._offsets(self.enemies)
        self.drifts = math3d.unrotate(self.facing, world.columns(Body).velocity[self.enemies]) * (1, 0, 1)

    def _offset(self, places: Array) -> Array:
        return math3d.unrotate(self.facing, (places - self.pose.position) * (1, 0, 1))

    def _offsets(self, rows: Array) -> Array:
        return self._offset(self.world.columns(Transform).position[rows])

    def decide(self) -> dict[str, float]:
        world, health = self.world, self.health
        at_station = docked(world, self.player)
        hurt = health.hull < health.max_hull * (0.9 if at_station else 0.5)
        mending = hurt and station(world).charge > (0 if at_station else 0.5)
        prey, exposed = self._prey()
        aim = None if prey is None else self._lead(prey, self.pilot.torpedo)
        errand = (self.centre, 15.0) if mending else self._errand()
        if errand and (aim is None or math3d.length(errand[0]) > errand[1] + 10):
            (goal, stand_off), hunting = errand, False
        elif aim is not None:
            goal = aim
            stand_off = 55.0
            hunting = True
        else:
            goal = self._patrol()
            stand_off = 0.0
            hunting = False
        turn, distance = float(math3d.bearing(goal)), float(math3d.length(goal))
        throttle = min(max((distance - stand_off) / 35, -0.5), 1.0) * max(math3d.cos(turn), 0.2)
        if errand and hunting:  # it is where it should be, and fights from there
            throttle = -errand[0][2] / 60
        if marked(world, self.player):
            throttle = 1.0
            if abs(world.get(self.player, Watched).circled) > 1:
                turn = 0.0
        turn, throttle, hop = self._keep_clear(goal, turn, throttle, hunting)
        shooting = exposed and not mending
        hide = mending and self.energy > 40 and not world.get(self.player, Stealth).on
        return {
            **Actions.split("right", "left", turn * 4),
            **Actions.split("reverse", "forward", throttle),
            **Actions.split("slide_left", "slide_right", self._sidestep()),
            "fire": float(shooting and aim is not None and _lined_up(aim, 125)),
            "secondary": float(prey is not None and not mending and self._worth_a_round(prey, exposed)),
            "cloak": float(hide and world.tick // _GLANCE % 2),
            "hop": float(hop or self._must_hop() or self._must_hop_a_trick()),
        }

    def _lead(self, enemy: int, weapon: WeaponType) -> Array:
        return math3d.intercept(self.offsets[enemy], self.drifts[enemy], weapon.speed + self.speed)

    def _prey(self) -> tuple[int | None, bool]:
        """The number of the enemy to attack, and whether a shot could reach it."""
        world = self.world
        if not len(self.enemies):
            return None, False
        cost = math3d.length(self.offsets) + 70 * np.abs(math3d.bearing(self.offsets))
        cost -= 60 * world.has(world.ids[self.enemies], Marked)
        covered = np.zeros(len(cost), bool)
        for _, (guard, look, link) in world.query(Guard, Model, Parent):
            if look.visible:
                for n in np.flatnonzero(world.ids[self.enemies] == link.entity):
                    pose = world.get(link.entity, Transform)
                    toward = (
                        abs(math3d.bearing(math3d.unrotate(pose.rotation, self.pose.position - pose.position))) < 0.9
                    )
                    covered[n] = guard.all_round or toward
                    cost[n] += 1000 if guard.all_round else 100 * toward
        best = int(cost.argmin())
        return best, not covered[best]

    def _worth_a_round(self, prey: int, exposed: bool) -> bool:
        if not (self.rack and self.ammo):
            return False
        kind = self.pilot.pickups[self.rack.loaded]
        weapon = self.pilot.weapons[kind.weapon]
        if kind.laid:
            return bool(math3d.length(self.offsets[prey]) < kind.range)
        if not exposed:
            return False
        if weapon.homing:
            return _lined_up(self.offsets[prey], kind.range, 30)
        return _lined_up(self._lead(prey, weapon), kind.range, 6)

    def _errand(self) -> tuple[Array, float] | None:
        """Where to go, and how near, before any fight."""
        world, health = self.world, self.health
        if math3d.length(self.centre) > safe_radius(world) - 12:
            return self.centre, 0.0
        wanted = []
        for _, (pickup, pose) in world.query(Pickup, Transform):
            kind, distance = self.pilot.pickups[pickup.kind], math3d.length(pose.position - self.pose.position)
            needed = kind.repair and health.hull < 0.7 * health.max_hull
            handy = (kind.recharge and self.energy < 25) or (kind.weapon and not self.ammo)
            if (needed or (handy and distance < 170)) and math3d.length(pose.position) < safe_radius(world) - 12:
                wanted.append((distance - 200 * bool(needed), self._offset(pose.position)))
        if wanted:
            return min(wanted, key=lambda pair: pair[0])[1], -25.0
        if len(beacons := world.rows(Beacon)):
            offsets = self._offsets(beacons)
            return offsets[math3d.length(offsets).argmin()], 12.0
        return None

    def _patrol(self) -> Array:
        """With nobody in sight, it circles the centre."""
        x, _, z = self.centre
        inward = min(math3d.length(self.centre) / 50 - 2, 1.5)
        return math3d.normalize(np.array([x * inward + z, 0, z * inward - x]) + _AHEAD) * 60

    def _keep_clear(self, goal: Array, turn: float, throttle: float, hunting: bool) -> tuple[float, float, bool]:
        """The turn and the throttle, changed for rocks and hot vents, and whether to hop."""
        world = self.world
        if len(vents := world.rows(Vent)):
            vents = vents[world.columns(Vent).hot[vents]]
            for offset, radius in zip(self._offsets(vents), world.columns(Vent).radius[vents] + 5):
                if math3d.length(offset) < radius:
                    return turn, math.copysign(1, offset[2] + 5), False
                if math3d.length(offset - self.velocity * 0.6) < radius:
                    return (turn, math.copysign(0.6, offset[2]), False) if hunting else (np.sign(offset[0]), 0.4, False)
        nose = math3d.forward(self.facing)
        reach = min(18 + self.speed * 0.6, math3d.length(goal))
        probes = np.array([nose * reach, math3d.rotate(self.facing, goal)])
        hits = sweep(world, self.pose.position + np.outer((6, 0), nose), probes, 6, mask=SCENERY | FENCE)
        if 0 in hits.sweep:
            away = math3d.unrotate(self.facing, hits.normal[hits.sweep == 0][0])
            return float(np.sign(math3d.bearing(away))), 0.5, self.speed > 30 and self.energy > 50
        if hunting and len(hits.sweep):  # the enemy is behind cover, so go round instead of standing off
            throttle = max(throttle, 0.6)
        return turn, throttle, False

    def _sidestep(self) -> float:
        """Which way to slide from under a falling shell."""
        for offset in self._offsets(self.world.rows(Shell)):
            if min(math3d.length(offset), math3d.length(offset - self.velocity * 0.5)) < SHELL_RADIUS + 5:
                return -math.copysign(1.0, offset[0])
        return 0.0

    def _must_hop_a_trick(self) -> bool:
        world, place = self.world, self.pose.position
        for _, (wave, pose) in world.query(Shockwave, Transform):
            gap = math3d.length(self._offset(pose.position)) - wave.radius
            if not wave.spent and gap < 0.55 * (WAVE_SPEED + self.speed):
                return True
        return any(gap_to_tether(world, tether, place) < 2 * TETHER_WIDTH for _, tether in world.each(Tether))

    def _must_hop(self) -> bool:
        """Whether a craft is about to ram it, or it is about to meet a mine."""
        if not self.rack:  # the Challenge has neither
            return False
        world = self.world
        shots = in_sight(world, self.player, world.rows(Projectile))
        lying = (math3d.length(world.columns(Body).velocity[shots]) < 1) & (world.columns(Projectile).side[shots] > 0)
        rushing = math3d.length(self.drifts) > 75
        offsets = np.vstack([self._offsets(shots[lying]), self.offsets[rushing]])
        closing = np.vstack([np.zeros((lying.sum(), 3)), self.drifts[rushing]]) - self.velocity * (1, 0, 1)
        soon = np.clip(-math3d.dot(offsets, closing) / (math3d.dot(closing, closing) + 1), 0, 0.7)
        return bool((math3d.length(offsets + closing * soon[:, None]) < 13).any())


def _lined_up(aim: Array, reach: float, aside: float = 8.0) -> bool:
    return bool(0 < -aim[2] < reach and abs(aim[0]) < aside)
