"""What a hit is worth: by the side that it strikes, the range from which it came, and each squad's charge."""

from collections.abc import Mapping

from engine import Array, Entity, Transform, World, math3d, system
from engine.ai import Brain
from engine.ecs import Events
from engine.kits.combat import Formation, Hit, ProjectilePlugin
from engine.scene import Cue
from games.squad.data import Battle, Data, GunType, VesselType
from games.squad.fleet import Fighter, Squad
from games.squad.vessels import Vessel

AHEAD, SIDE, BEHIND = 0, 1, 2
ARC = 0.64  # the cosine of the half angle, 50°, that counts as ahead, or as behind
SHIELDED, EXPOSED = 0.75, 1.3  # shares of a hit below and above which the player is told


def has_screen(world: World, ship: Entity) -> bool:
    """Whether a fighter is behind its formation's linked shields. A player who flies is not."""
    if not world.has(ship, Brain):
        return False
    fighter = world.get(ship, Fighter)
    return (fighter.number == 0 or not fighter.free) and world.alive(world.get(fighter.squad, Squad).leader)


def shield_facing(world: World, ship: Entity) -> Array:
    """The rotation whose forward is a fighter's strong side: its formation's, or else its own."""
    if has_screen(world, ship):
        return world.get(world.get(ship, Fighter).squad, Formation).frame
    return world.get(ship, Transform).rotation


def side_struck(facing: Array, toward_shooter: Array) -> int:
    along = math3d.dot(math3d.forward(facing), toward_shooter)
    if along > ARC:
        return AHEAD
    return BEHIND if along < -ARC else SIDE


def exposure(
    world: World, target: Entity, toward_shooter: Array, battle: Battle, vessels: Mapping[str, VesselType]
) -> float:
    """The share of a hit from that direction that gets through to a fighter or a vessel."""
    if world.has(target, Vessel):
        side = side_struck(world.get(target, Transform).rotation, toward_shooter)
        return vessels[world.get(target, Vessel).type].armour[side]
    squad = world.get(world.get(target, Fighter).squad, Squad)
    side = side_struck(shield_facing(world, target), toward_shooter)
    share = battle.facing[side]
    if has_screen(world, target):
        share = squad.screen[side]
        if side == AHEAD and squad.task == "hold":
            share *= battle.dug_in.ahead
    if squad.is_spent and world.has(target, Brain):
        return max(share, battle.charge.spent_shields)
    return share


def strength_at(gun: GunType, distance: float, weakest: float) -> float:
    """The share of its damage that a shot has at that range."""
    outside = max(gun.best[0] - distance, distance - gun.best[1], 0.0)
    return 1 - (1 - weakest) * min(outside / gun.fade, 1.0)


@system(phase="collision", after=ProjectilePlugin)
def weigh_hits(hits: Events[Hit], world: World, data: Data) -> None:
    """A shot whose owner has died on its way does its plain damage."""
    for hit in hits:
        is_target = world.has(hit.target, Fighter) or world.has(hit.target, Vessel)
        if not (is_target and world.alive(hit.source)):
            continue
        offset = world.get(hit.source, Transform).position - world.get(hit.target, Transform).position
        through = exposure(world, hit.target, math3d.normalize(offset), data.battle, data.vessels)
        hit.damage *= through
        if world.has(hit.source, Fighter):
            hit.damage *= _shooters_share(world, hit, data)
            if through < SHIELDED and not world.has(hit.source, Brain):
                world.emit(Cue("deflect", hit.point))


def _shooters_share(world: World, hit: Hit, data: Data) -> float:
    fighter = world.get(hit.source, Fighter)
    squad = world.get(fighter.squad, Squad)
    distance = math3d.length(hit.point - world.get(hit.source, Transform).position)
    if has_screen(world, hit.source):
        distance /= squad.reach
    share = strength_at(data.weapons[hit.weapon], distance, data.battle.weakest_shot)
    if world.has(hit.target, Vessel):
        share *= squad.siege
    if world.has(hit.source, Brain):
        share *= squad.skill * (data.battle.charge.spent_guns if squad.is_spent else 1.0)
    return share
