"""What only a champion can do. Each trick shows itself first, and has its own answer."""

import math
from dataclasses import dataclass

from engine import Array, Body, Entity, Model, Transform, World, math3d, system
from engine.ecs import NOBODY, Events, Lifetime, With, uncompiled
from engine.kits.combat import Hit, Target, Team
from engine.kits.flight import Hover
from engine.physics import Terrain
from engine.scene import Cue, Parent
from games.krk.craft import Exposed, Marked, Pilot
from games.krk.looks import beam
from games.krk.riding import height_at, on_ground
from games.krk.tournament.hazards import PULSE, burn

WAVE_SPEED, WAVE_REACH = 62.0, 170.0  # metres a second, and metres
SHELL_RADIUS, SHELL_SECONDS = 19.0, 1.8
TETHER_WIDTH = 7.0
_PULL, _PULL_REACH = 27.0, 190.0  # metres a second, and metres
_CLEAR = 4.0  # metres of hop that pass over a shockwave or a tether
_RING = "krk/tournament/ring.glb"


@dataclass
class Trick:
    """Event: a fighter begins a move that has one."""

    kind: str
    by: Entity
    harm: float
    seconds: float


@dataclass
class Shockwave:
    """A ring that runs out over the ground. Hop it."""

    by: Entity = NOBODY
    harm: float = 0.0
    radius: float = 8.0
    spent: bool = False


@dataclass
class Shell:
    """The mark of a shell that is about to fall. Leave it."""

    by: Entity = NOBODY
    harm: float = 0.0
    seconds: float = SHELL_SECONDS


@dataclass
class Tether:
    """A burning line between two fighters. Stay out from between them, or hop it."""

    by: Entity = NOBODY
    other: Entity = NOBODY
    harm: float = 0.0  # each second


@dataclass
class Magnet:
    """Drags the player in. Drive away, hop or cloak."""

    by: Entity = NOBODY


def is_hopping(world: World, craft: Entity) -> bool:
    return bool(world.get(craft, Transform).position[1] > world.get(craft, Hover).height + _CLEAR)


def gap_to_tether(world: World, tether: Tether, place: Array) -> float:
    """The level distance from a place to the line, or infinity if one of its ends is gone."""
    if not (world.alive(tether.by) and world.alive(tether.other)):
        return math.inf
    start = world.get(tether.by, Transform).position
    line, offset = (world.get(tether.other, Transform).position - start) * (1, 0, 1), (place - start) * (1, 0, 1)
    share = min(max(math3d.dot(offset, line) / (math3d.dot(line, line) + 1e-9), 0.0), 1.0)
    return float(math3d.length(offset - line * share))


@system
def play_tricks(tricks: Events[Trick], world: World, floor: Terrain, force: float) -> None:
    """`force` multiplies their harm."""
    for trick in tricks:
        if world.alive(trick.by):
            _play(world, trick, trick.harm * force, floor)


@uncompiled
def _play(world: World, trick: Trick, harm: float, floor: Terrain) -> None:
    place, life = world.get(trick.by, Transform).position.copy(), Lifetime(trick.seconds)
    match trick.kind:
        case "shockwave":
            wall = Model(_RING, "#ffa030", 1, additive=True, shadow=False)
            world.spawn(Transform(on_ground(world, floor, place)), wall, Shockwave(trick.by, harm))
            world.emit(Cue("crash", place))
        case "barrage":
            _call_shells(world, trick.by, harm, floor)
        case "tether":
            if other := _ally_of(world, trick.by):
                world.spawn(Transform(place), _ray("#7affe8"), Tether(trick.by, other, harm), life)
        case "magnet":
            world.spawn(Transform(place), _ray("#ffe45e30"), Magnet(trick.by), life)
        case "sight":
            line = Parent(trick.by, (0, 0, -8), scale=(0.22, 0.22, 340))
            world.spawn(Transform(place), line, _ray("#ff2848"), life)


def _ray(color: str) -> Model:
    """One metre of light along -Z."""
    return Model("krk/tournament/ray.glb", color, 1, additive=True, shadow=False)


def _ally_of(world: World, fighter: Entity) -> Entity:
    """The other fighter on its side that is furthest from it, of those that move."""
    side, here = world.get(fighter, Team).side, world.get(fighter, Transform).position
    allies = [
        (float(math3d.length(pose.position - here)), other)
        for other, (team, _, pose) in world.query(Team, Hover, Transform)
        if team.side == side and other != fighter and not world.has(other, Marked)
    ]
    return max(allies, default=(0.0, NOBODY))[1]


def _call_shells(world: World, gunner: Entity, harm: float, floor: Terrain) -> None:
    """One where its enemy is, one where that will be if it holds its course, and two near by."""
    enemy = world.get(gunner, Target).entity
    if not world.has(enemy, Body):
        return
    there = world.get(enemy, Transform).position
    ahead = there + world.get(enemy, Body).velocity * SHELL_SECONDS
    strays = ahead + math3d.forward(math3d.euler(world.rng.uniform(0, math.tau, 2))) * 2.6 * SHELL_RADIUS
    is_moving = math3d.length(ahead - there) > SHELL_RADIUS
    for place in (there, *([ahead] if is_moving else []), *strays):
        foot = on_ground(world, floor, place)
        shell = world.spawn(Transform(foot), Shell(gunner, harm))
        wall = Model(_RING, "#ff3020", 0, additive=True, shadow=False)
        world.spawn(Transform(foot), Parent(shell, (0, -1.5, 0), scale=(SHELL_RADIUS, 4, SHELL_RADIUS)), wall)
        world.spawn(Transform(foot), Parent(shell, scale=(0.7, 120, 0.7)), *beam("#ff3020", glow=2))
    world.emit(Cue("launch", world.get(gunner, Transform).position.copy()))


@system
def spread_shockwaves(
    wave: Shockwave, pose: Transform, entity: Entity, world: World, dt: float, floor: Terrain
) -> None:
    player = world.first(Pilot)
    there = world.get(player, Transform).position
    offset = (there - pose.position) * (1, 0, 1)
    wave.radius += WAVE_SPEED * dt
    nearest = pose.position + math3d.normalize(offset) * wave.radius
    pose.position[1] = height_at(world, floor, nearest) - 1  # a ring is level, so it stands where it will be met
    pose.scale = wave.radius, 7.0, wave.radius
    if not wave.spent and math3d.length(offset) <= wave.radius:
        wave.spent = True
        if world.has(player, Hover) and not is_hopping(world, player):
            world.emit(Hit(player, wave.harm, wave.by, nearest))
    if wave.radius > WAVE_REACH:
        world.despawn(entity)


@system
def drop_shells(shell: Shell, pose: Transform, entity: Entity, world: World, dt: float) -> None:
    shell.seconds -= dt
    if shell.seconds <= 0:
        burn(world, pose.position, SHELL_RADIUS, shell.harm, shell.by)
        world.emit(Cue("shell", pose.position.copy()))
        world.despawn(entity)


def _stretch(pose: Transform, start: Array, end: Array, width: float) -> None:
    pose.position = start
    pose.rotation = math3d.look_rotation(end - start)
    pose.scale = width, width, math3d.length(end - start)


@system
def hold_tethers(tether: Tether, pose: Transform, entity: Entity, world: World, dt: float) -> None:
    if not (world.alive(tether.by) and world.alive(tether.other)):
        world.despawn(entity)
        return
    _stretch(pose, world.get(tether.by, Transform).position, world.get(tether.other, Transform).position, 0.35)
    player = world.first(Pilot)
    if world.tick % PULSE or not world.has(player, Hover) or is_hopping(world, player):
        return
    if gap_to_tether(world, tether, world.get(player, Transform).position) < TETHER_WIDTH:
        world.emit(Hit(player, tether.harm * PULSE * dt, tether.by))


@system(phase="drive")
def pull_to_magnets(magnet: Magnet, pose: Transform, look: Model, entity: Entity, world: World, dt: float) -> None:
    if not world.alive(magnet.by):
        world.despawn(entity)
        return
    here, enemy = world.get(magnet.by, Transform).position, world.get(magnet.by, Target).entity
    look.visible = False
    if world.has(enemy, Hover) and not is_hopping(world, enemy):
        victim = world.get(enemy, Transform)
        offset = (here - victim.position) * (1, 0, 1)
        if 24 < math3d.length(offset) < _PULL_REACH:
            victim.position += math3d.normalize(offset) * _PULL * dt
            look.visible = True
            _stretch(pose, here, victim.position - (0, 2, 0), 0.35)


@system
def strike_the_exposed(_: With[Exposed], entity: Entity, hits: Events[Hit], world: World) -> None:
    """A shot at a fighter who is winded counts twice."""
    for hit in hits:
        if hit.target == entity and hit.weapon:
            world.emit(Hit(entity, hit.damage, hit.source, side=hit.side))
            world.emit(Cue("telling_hit", hit.point))
