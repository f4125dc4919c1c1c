"""Where a computer's leader takes his squad."""

import numpy as np

from engine import Array, Entity, Transform, World, math3d, system
from engine.ai import Brain, Match, SteeringPlugin
from engine.ecs import NOBODY
from engine.kits.combat import Target
from games.squad.data import Battle
from games.squad.fleet import Fighter, Squad, commands
from games.squad.vessels import Vessel

_GUARD = 90.0  # metres from what a squad guards
_ROUND = 0.93  # the cosine of the angle within which a squad has reached the side that it was sent to
_CAUGHT = 0.5  # of the flanking distance: with its mark this near, a squad gives up going round
_OUT_OF_REACH = 1.6  # times the distance at which a squad stands off
_SLY = 0.9  # how much an enemy leader's random places lean toward his rival's back
_LOOK_AHEAD = 0.7  # radians round its mark


@system(phase="ai", before=SteeringPlugin)
def lead_squads(
    fighter: Fighter,
    brain: Brain,
    target: Target,
    match: Match,
    pose: Transform,
    world: World,
    rng: np.random.Generator,
    battle: Battle,
) -> None:
    """Picks a leader's next place: as his task says, or else as his place in the fleet does.

    With no task, an enemy makes for a random place near his rival, and an ally keeps station on the player or
    advances to the middle. A mission has no rivals: there an ally goes nowhere unless he is sent, and an enemy goes
    for whoever is nearest.
    """
    if brain.state != "lead":
        return
    squad = world.get(fighter.squad, Squad)
    if brain.age > 0 and squad.task != "flank":
        return
    flagship = _flagship(world, squad.side)
    advances = squad.advance and squad.rival != NOBODY
    mark = squad.mark or target.entity
    if world.has(mark, Fighter):  # he keeps his distance from its squad, and does not run from each pair
        mark = world.get(mark, Fighter).squad
    anywhere = math3d.normalize(np.array((math3d.normal(rng), math3d.normal(rng), math3d.normal(rng))))
    offset, bulk = np.zeros(3), 0.0
    if world.alive(mark):
        offset = pose.position - world.get(mark, Transform).position
        bulk = world.get(mark, Vessel).bulk if world.has(mark, Vessel) else 0.0
    else:
        mark = NOBODY
    away = math3d.normalize(offset)
    wide = flank_radius(world, mark, battle)
    if squad.task == "flank" and (math3d.dot(away, squad.point) > _ROUND or math3d.length(offset) < _CAUGHT * wide):
        squad.task = "attack"
    near_side = math3d.normalize(away + 0.4 * anywhere)
    if squad.task == "attack" and math3d.dot(away, squad.point) > 0.5:
        near_side = math3d.normalize(squad.point + 0.15 * anywhere)
    stand_off = near_side * (squad.stand_off * squad.reach + bulk)

    if squad.task in ("move", "hold"):
        match.target, match.point = NOBODY, squad.point
    elif squad.task == "guard":
        match.target, match.point = mark, near_side * (_GUARD + bulk)
    elif squad.task == "flank":
        match.target, match.point = mark, way_round(offset, squad.point, wide)
    elif squad.task == "attack":
        match.target, match.point = mark, stand_off
    elif flagship == fighter.squad and not advances:
        match.target, match.point = NOBODY, pose.position
    elif flagship and not advances:
        match.target, match.point = flagship, squad.station
    elif flagship:
        match.target, match.point = NOBODY, squad.station + anywhere * squad.stand_off
    elif squad.rival:
        astern = -math3d.forward(world.get(squad.rival, Transform).rotation)
        match.target, match.point = squad.rival, math3d.normalize(anywhere + _SLY * astern) * squad.stand_off
    elif mark:
        match.target, match.point = mark, stand_off
    else:
        match.target, match.point = NOBODY, pose.position


def flank_radius(world: World, mark: Entity, battle: Battle) -> float:
    """How wide a squad goes round its mark: further from a large ship, or from long guns."""
    if world.has(mark, Vessel):
        return battle.flank_distance + world.get(mark, Vessel).bulk / 2
    if world.has(mark, Squad):
        other = world.get(mark, Squad)
        return max(battle.flank_distance, _OUT_OF_REACH * other.stand_off * other.reach)
    return battle.flank_distance


def way_round(offset: Array, side: Array, radius: float) -> Array:
    """The next place on the way from `offset` to the direction `side`, keeping `radius` from the middle."""
    away = math3d.normalize(offset)
    along = min(max(math3d.dot(away, side), -1.0), 1.0)
    across = side - away * along
    if along < 0:  # the long way goes round on the level, where the tactical view shows it
        across[1] = 0.0
    if math3d.length(across) < 1e-6:  # dead opposite, so either way will do
        across = math3d.cross(away, np.array((0.0, 1.0, 0.0)))
    tangent = math3d.acos(min(radius / max(math3d.length(offset), 1e-9), 1.0))
    angle = min(math3d.acos(along), max(tangent, _LOOK_AHEAD))
    return (away * math3d.cos(angle) + math3d.normalize(across) * math3d.sin(angle)) * radius


def _flagship(world: World, side: int) -> Entity:
    """The squad of the player who leads a side, if one does."""
    for command in commands(world):
        if command.side == side:
            return command.squad
    return NOBODY
