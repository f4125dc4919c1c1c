"""How any round is scored and ended, and how the waves arrive."""

import numpy as np

from engine import Actions, Array, Body, Camera, Model, Outcome, System, Transform, World, math3d
from engine.ai import Waypoint, lay_route
from engine.collision import Collider, SolidMesh
from engine.kits.combat import Arrival, Arsenal, Destroyed, Fired, Health, Hit, HitFlash, Homing, WaveProgress, Weapon
from engine.kits.flight import Cruise
from engine.scene import Cue, Parent
from engine.ui.widgets import clock
from games.spacecombat.asteroids import headroom
from games.spacecombat.data import Data
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.helm import Inset
from games.spacecombat.spawning import Bounty, Player, spawn_raider
from games.spacecombat.wrecks import wreck

_ROUTE = np.array([(1, 0.2, 0), (0, -0.2, 1), (-1, 0.2, 0), (0, -0.2, -1)]) * 330  # a patrol's loop, in metres


def incoming(world: World) -> Array:
    """The rows of the missiles that are after the player."""
    rows = world.rows(Homing)
    return rows[world.columns(Homing).target[rows] == world.first(Player)]


class ArrivalSystem(System):
    """Raiders warp in on the way to the gate and patrol there. A large ship comes through the gate itself."""

    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        world, mission = self.world, self.data.mission
        if not (arrivals := world.events(Arrival)):
            return
        if arrivals[0].opening:
            world.despawn(world.entities(Waypoint))
            world.emit(Cue("wave"))
        here = world.get(world.first(Player), Transform).position
        onward = mission.gate if math3d.length(mission.gate - here) > mission.arrival + mission.clearing else (0, 0, 0)
        centre = here + math3d.normalize(onward - here) * mission.arrival
        route = lay_route(world, centre + _ROUTE)
        for n, arrival in enumerate(arrivals):
            kind, spots = self.data.ships[arrival.kind], centre + math3d.normal(world.rng, 0, 110, (12, 3))
            start = self._through_gate(here) if kind.large else (spots[headroom(world, spots).argmax()], route[n % 4])
            ship = spawn_raider(world, self.data, kind, *start)
            world.emit(Cue("warp", start[0], scale=world.get(ship, Collider).radius / 14))

    def _through_gate(self, player: Array) -> tuple[Array, int]:
        """A place in the gate, or beyond it if the player is near, and a waypoint on the player's side."""
        world, gate = self.world, np.array(self.data.mission.gate)
        out, others = np.array([0, 0, 1 if player[2] > gate[2] else -1]), len(world.rows(Dogfighter, SolidMesh))
        lane = gate + (0, 180 * ((others + 1) // 2) * (-1) ** others, 0)
        return lane - out * max(650 - math3d.length(player - gate), 0), lay_route(world, lane + out * 420, False)[0]


def refit(world: World, data: Data) -> None:
    player = world.first(Player)
    health, racks = world.get(player, Health), world.get(player, Arsenal).groups["missile"]
    health.hull = min(health.hull + data.mission.repair * data.level.repair * health.max_hull, health.max_hull)
    for rack, (_, ammo) in zip(racks, data.player.missiles):
        world.get(rack, Weapon).ammo = ammo


def end_round(world: World, title: str, won: bool, lines: list[tuple[str, str]], table: str, delay: float) -> None:
    stats, player = world.stats, world.first(Player)
    stats["wins" if won else "losses"] += 1
    if won:
        stats["score"] += round(10 * world.get(player, Health).hull)
        world.remove(player, Collider)  # so that no stray shot spoils it
    lines = [
        ("Score", f"{stats['score']:,}"),
        *lines,
        ("Kills", str(stats["kills"])),
        ("Hits taken", str(stats["hits_taken"])),
        ("Time", clock(min(world.time, world.get(player, Player).died))),
    ]
    world.set_resource(Outcome(title, won, stats["score"], table, lines=lines, delay=delay))


class TallySystem(System, after=ArrivalSystem):
    """Counts and answers shots, hits and deaths."""

    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        world, player = self.world, self.world.first(Player)
        self._count(player)
        for death in world.events(Destroyed):
            wreck(world, death.entity)
            if death.entity == player:
                self._haunt(player)
        if world.tick % 40 == 0 and len(incoming(world)) and not world.find_resource(Outcome):
            world.emit(Cue("alarm"))

    def _count(self, player: int) -> None:
        world = self.world
        stats = self.world.stats
        kind = self.data.player
        for fired in world.events(Fired):
            if player in fired.owners:
                stats["shots"] += fired.weapon in kind.guns
                stats["missiles"] += fired.weapon in dict(kind.missiles)
        for hit in world.events(Hit):
            shielded = world.has(hit.target, Health) and world.get(hit.target, Health).shield > 0
            if hit.target == player and world.get(player, Player).died > world.time:
                stats["hits_taken"] += 1
                world.emit(Cue("jolt" if shielded else "hurt"))
            if shielded and hit.point is not None:
                world.emit(Cue("shield", hit.point, hit.normal, world.get(hit.target, Body).velocity.copy()))
        for death in world.events(Destroyed):
            if world.has(death.entity, Bounty):
                stats["kills"] += death.by == player
                stats["score"] += world.get(death.entity, Bounty).points

    def _haunt(self, player: int) -> None:
        """The ship flies on as a ghost: unarmed, and of no interest to raiders."""
        world = self.world
        world.get(player, Player).died, world.get(player, Cruise).speed = world.time, 0.0
        world.get(player, Model).tint, world.get(player, Model).glow = "#70d8ff58", 0.35
        world.remove(player, HitFlash)
        kept = [entity for group in world.get(player, Arsenal).groups.values() for entity in group]
        world.despawn([child for child, link in world.each(Parent) if link.entity == player and child not in kept])
        world.emit(Cue("lost"))


class RefereeSystem(System, after=TallySystem):
    """Refits the player between waves, and calls their result."""

    def __init__(self, data: Data) -> None:
        self.data = data

    def process(self, dt: float) -> None:
        world = self.world
        player = self.world.first(Player)
        actions = self.world.resource(Actions)
        if world.find_resource(Outcome):
            return
        felled = sum(world.has(death.entity, Dogfighter) for death in world.events(Destroyed))
        if world.get(player, Health).hull <= 0:
            taken = actions.pressed("meshes") and world.get(world.first(Inset), Camera).active  # they share a button
            if actions.pressed("restart") and not taken:
                self._end("Ship lost", won=False)
        elif world.resource(WaveProgress).beaten:
            self._end("Gate secured", won=True)
        elif felled and felled == len(world.rows(Dogfighter)) + len(world.resource(WaveProgress).waiting):
            refit(world, self.data)
            world.emit(Cue("cleared"))

    def _end(self, title: str, won: bool) -> None:
        wave = f"{self.world.resource(WaveProgress).number} of {len(self.data.waves)}"
        end_round(self.world, title, won, [("Wave", wave)], self.data.table(), delay=5.0 if won else 0.0)
