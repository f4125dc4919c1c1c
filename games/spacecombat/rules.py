"""How any round is scored and ended, and how the waves arrive."""

import numpy as np

from engine import Actions, Array, Body, Model, Outcome, Transform, World, math3d, system
from engine.ai import Waypoint, lay_route
from engine.collision import Collider, SolidMesh, radius_of
from engine.ecs import Events, Resource, uncompiled
from engine.kits.combat import (
    Arrival,
    Arsenal,
    Destroyed,
    Fired,
    Health,
    Hit,
    HitFlash,
    Homing,
    WaveProgress,
    Weapon,
)
from engine.kits.flight import Cruise
from engine.scene import Cue, Parent
from engine.ui.widgets import clock
from games.spacecombat.asteroids import headroom
from games.spacecombat.data import Data, Ship
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.helm import is_for_the_inset
from games.spacecombat.spawning import Bounty, Player, spawn_raider
from games.spacecombat.victory import is_watching_grave, rout
from games.spacecombat.wrecks import Grave, wreck

_VIGIL = 3.0  # more seconds before the results, in which to see the flagship's pieces drift
_ROUTE = np.array([(1, 0.2, 0), (0, -0.2, 1), (-1, 0.2, 0), (0, -0.2, -1)]) * 330  # a patrol's loop, in metres


def incoming(world: World) -> Array:
    """The rows of the missiles that are after the player."""
    rows = world.rows(Homing)
    return rows[world.columns(Homing).target[rows] == world.first(Player)]


@system(formerly="ArrivalSystem")
def bring_raiders(arrivals: Events[Arrival], world: World, data: Data) -> None:
    """Raiders warp in on the way to the gate and patrol there. A large ship comes through the gate itself."""
    if not arrivals:
        return
    if arrivals[0].opening:
        world.despawn(world.entities(Waypoint))
        world.emit(Cue("wave"))
    mission, here = data.mission, world.get(world.first(Player), Transform).position
    onward = mission.gate if math3d.length(mission.gate - here) > mission.arrival + mission.clearing else (0, 0, 0)
    centre = here + math3d.normalize(onward - here) * mission.arrival
    route = lay_route(world, centre + _ROUTE)
    for n, arrival in enumerate(arrivals):
        kind, spots = data.ships[arrival.kind], centre + math3d.normal(world.rng, 0, 110, (12, 3))
        start = (
            _through_gate(world, data, here) if kind.large else (spots[headroom(world, spots).argmax()], route[n % 4])
        )
        ship = spawn_raider(world, data, kind, *start)
        world.emit(Cue("warp", start[0], scale=radius_of(world, ship) / 14))


def _through_gate(world: World, data: Data, player: Array) -> tuple[Array, int]:
    """A place in the gate, or beyond it if the player is near, and a waypoint on the player's side."""
    gate = np.array(data.mission.gate)
    out, others = np.array([0, 0, 1 if player[2] > gate[2] else -1]), len(world.rows(Dogfighter, SolidMesh))
    lane = gate + (0, 180 * ((others + 1) // 2) * (-1) ** others, 0)
    return lane - out * max(650 - math3d.length(player - gate), 0), lay_route(world, lane + out * 420, False)[0]


@uncompiled
def refit(world: World, data: Data) -> None:
    player = world.first(Player)
    health, racks = world.get(player, Health), world.get(player, Arsenal).groups["missile"]
    health.hull = min(health.hull + data.mission.repair * data.level.repair * health.max_hull, health.max_hull)
    for rack, (_, ammo) in zip(racks, data.player.missiles):
        world.get(rack, Weapon).ammo = ammo


@uncompiled
def end_round(world: World, title: str, won: bool, lines: list[tuple[str, str]], table: str, delay: float) -> None:
    stats, player = world.stats, world.first(Player)
    stats["wins" if won else "losses"] += 1
    if won:
        stats["score"] += round(10 * world.get(player, Health).hull)
        world.remove(player, Collider)  # so that no stray shot spoils it
        delay += _VIGIL if is_watching_grave(world) else 0.0
    lines = [
        ("Score", f"{stats['score']:,}"),
        *lines,
        ("Kills", str(stats["kills"])),
        ("Hits taken", str(stats["hits_taken"])),
        ("Time", clock(min(world.time, world.get(player, Player).died))),
    ]
    world.set_resource(Outcome(title, won, stats["score"] if won else None, table, lines=lines, delay=delay))


@system(after=bring_raiders, formerly="TallySystem")
def count_shots(shots: Events[Fired], hits: Events[Hit], world: World, kind: Ship) -> None:
    """Counts the player's shots and the hits on him, and shows each hit on a shield."""
    player = world.first(Player)
    for fired in shots:
        if player in fired.owners:
            world.stats["shots"] += fired.weapon in kind.guns
            world.stats["missiles"] += any(fired.weapon == name for name, _ in kind.missiles)
    for hit in hits:
        shielded = world.has(hit.target, Health) and world.get(hit.target, Health).shield > 0
        if hit.target == player and world.get(player, Player).died > world.time:
            world.stats["hits_taken"] += 1
            world.emit(Cue("jolt" if shielded else "hurt"))
        if shielded and hit.point is not None:
            world.emit(Cue("shield", hit.point, hit.normal, world.get(hit.target, Body).velocity.copy()))


@system(after=count_shots, formerly="TallySystem")
def answer_deaths(deaths: Events[Destroyed], world: World, data: Data) -> None:
    player = world.first(Player)
    for death in deaths:
        if world.has(death.entity, Bounty):
            world.stats["kills"] += death.by == player
            world.stats["score"] += world.get(death.entity, Bounty).points
        wreck(world, data, death.entity)
        if death.entity == player:
            _haunt(world, player)


@uncompiled
def _haunt(world: World, player: int) -> None:
    """The ship flies on as a ghost: unarmed, and of no interest to raiders."""
    world.get(player, Player).died, world.get(player, Cruise).speed = world.time, 0.0
    world.get(player, Model).tint, world.get(player, Model).glow = "#70d8ff58", 0.35
    world.remove(player, HitFlash)
    kept = [entity for group in world.get(player, Arsenal).groups.values() for entity in group]
    world.despawn([child for child, link in world.each(Parent) if link.entity == player and child not in kept])
    world.emit(Cue("lost"))


@system(after=answer_deaths)
def raise_missile_alarm(world: World) -> None:
    if len(incoming(world)) and not world.find_resource(Outcome):
        world.emit(Cue("alarm"))


@system(after=answer_deaths, formerly="RefereeSystem")
def referee(
    deaths: Events[Destroyed], progress: Resource[WaveProgress], actions: Actions, world: World, data: Data
) -> None:
    """Refits the player between waves, and calls their result."""
    if world.find_resource(Outcome):
        return
    felled = sum(world.has(death.entity, Dogfighter) for death in deaths)
    if world.get(world.first(Player), Health).hull <= 0:
        if actions.pressed("restart") and not is_for_the_inset(world, actions, "meshes"):
            _end_waves(world, data, "Ship lost", won=False)
    elif progress.beaten:
        _end_waves(world, data, "Gate secured", won=True)
    elif felled and progress.number == len(data.waves) and not progress.waiting and _is_leaderless(world):
        rout(world, data)
    elif felled and felled == len(world.rows(Dogfighter)) + len(progress.waiting):
        refit(world, data)
        world.emit(Cue("cleared"))


@uncompiled
def _is_leaderless(world: World) -> bool:
    """Whether the last of the large raiders has just gone, and was a capital ship."""
    large = world.entities(Dogfighter, SolidMesh).tolist()
    if not large or any(world.get(ship, Health).hull > 0 for ship in large):
        return False
    return len(world.rows(Grave, Model)) > 0


@uncompiled
def _end_waves(world: World, data: Data, title: str, won: bool) -> None:
    wave = f"{world.resource(WaveProgress).number} of {len(data.waves)}"
    end_round(world, title, won, [("Wave", wave)], data.table(), delay=5.0 if won else 0.0)
