"""What a computer's pilot does in each state, and what makes him change it. The machine is in states.toml."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Body, EngineError, System, Transform, World, math3d, system
from engine.ai import Brain, Evade, Match, State, SteeringPlugin, Wander, check_states, think
from engine.ecs import NOBODY
from engine.kits.combat import Formation, FormationPlugin, Gunner, GunnerPlugin, Health, Slot, Target, TargetPlugin
from engine.kits.flight import FlightPilot
from games.squad.charge import keep_charge
from games.squad.data import Battle, Data, require
from games.squad.fleet import NO_LEASH, Fighter, Squad, open_census, take_census
from games.squad.gunnery import shield_facing
from games.squad.leaders import lead_squads
from games.squad.vessels import Vessel

_CONDITIONS = ("free", "in_range", "new_target", "paired", "shaken")
_ABEAM = math3d.normalize((1.0, 0.4, 0.5))  # from a commander to his wingman
_RECALL = 1.6  # a pair comes back to the formation at this many times the range at which it left
_REJOIN = 0.6  # a pair on a leash may leave again within this share of it
_ARRIVED = 120.0  # metres from the point to which a squad was sent
_WHEELS = 0.45  # radians a second at which a formation swings round, unless it has dug in
_RUN_IN = 1.8  # gun ranges from its mark, within which a squad starts to fight


@dataclass
class Distances:
    """How far off the place to match lies in each state, in gun ranges."""

    wingman: float
    pursue: float
    attack: float


@system
def keep_on_leader(
    squad: Squad, formation: Formation, pose: Transform, body: Body, world: World, battle: Battle
) -> None:
    """Without a leader, a squad drifts to rest. Its task ends with its mark."""
    if world.alive(squad.leader):
        leader = world.get(squad.leader, Transform)
        pose.position, pose.rotation = leader.position, leader.rotation
        body.velocity = world.get(squad.leader, Body).velocity
    if squad.task == "move" and math3d.length(squad.point - pose.position) < _ARRIVED:
        squad.task = "hold"
    formation.turn_rate = battle.dug_in.wheels if squad.task == "hold" else _WHEELS
    if squad.mark != NOBODY and not world.alive(_ship_of(world, squad.mark)):
        squad.task, squad.mark = "", NOBODY


def _ship_of(world: World, mark: int) -> int:
    """What there is to shoot at in a squad or a vessel."""
    if not world.has(mark, Squad):
        return mark
    squad = world.get(mark, Squad)
    return squad.senior if squad.strength <= 1 or world.alive(squad.senior) else mark  # until the next census


@system(phase="ai", after=(TargetPlugin, take_census))
def piloting(
    fighter: Fighter,
    brain: Brain,
    target: Target,
    gunner: Gunner,
    pilot: FlightPilot,
    match: Match,
    evade: Evade,
    pose: Transform,
    world: World,
    distances: Distances,
) -> None:
    """What a pilot sees, and where he makes for in each state. A leader's place is picked by `lead_squads`."""
    _watch(fighter, brain, target, gunner, pose, world)
    if brain.state == "formation":
        frame = world.get(fighter.squad, Formation).frame
        pilot.face = math3d.forward(frame)
        pilot.up = math3d.up(frame)
        pilot.engage = gunner.range
    elif brain.state == "lead":  # one who has dug in keeps his front, until an enemy comes near
        is_dug_in = world.get(fighter.squad, Squad).task == "hold"
        pilot.face = math3d.forward(world.get(fighter.squad, Formation).frame) if is_dug_in else np.zeros(3)
    elif brain.state == "assess":
        fighter.quarry = target.entity
    elif brain.state == "wingman":
        match.target, match.point = fighter.commander, _ABEAM * distances.wingman * fighter.range
    elif brain.state == "retreat":
        evade.target = target.entity
    elif brain.state == "pursue" or brain.state == "attack":
        match.target = fighter.quarry
        distance = (distances.pursue if brain.state == "pursue" else distances.attack) * fighter.range
        if world.has(fighter.quarry, Vessel):  # it has no tail to sit on: he stays on his own side of it
            away = math3d.normalize(pose.position - world.get(fighter.quarry, Transform).position)
            match.point = away * (distance + world.get(fighter.quarry, Vessel).bulk)
        elif world.alive(fighter.quarry):
            match.point = math3d.rotate(shield_facing(world, fighter.quarry), fighter.approach * distance)


def _watch(fighter: Fighter, brain: Brain, target: Target, gunner: Gunner, pose: Transform, world: World) -> None:
    """Whom his orders tell a pilot to shoot at, and whether they let him leave the formation."""
    squad, in_place = world.get(fighter.squad, Squad), brain.state == "formation"
    gunner.range = fighter.range * (squad.reach if in_place else 1.0)
    wanted = NOBODY
    within = gunner.range
    travelling = squad.task == "move" or squad.task == "flank"
    if squad.task == "attack" and world.alive(squad.mark):
        on_it = world.has(target.entity, Fighter) and world.get(target.entity, Fighter).squad == squad.mark
        wanted, within = target.entity if on_it else _ship_of(world, squad.mark), _RUN_IN * fighter.range
        travelling = math3d.length(world.get(squad.mark, Transform).position - pose.position) > _RECALL * within
    if in_place and squad.focus and world.alive(squad.leader):
        wanted, within = world.get(squad.leader, Target).entity, gunner.range
    if world.has(wanted, Health):
        distance = math3d.length(world.get(wanted, Transform).position - pose.position)
        if distance < within:
            target.entity, target.distance = wanted, distance

    if world.alive(fighter.commander):  # a wingman does as his commander does
        fighter.free = world.get(fighter.commander, Brain).state != "formation"
    else:
        strayed = math3d.length(world.get(fighter.squad, Transform).position - pose.position)
        near = target.distance < fighter.break_range * (1.0 if in_place else _RECALL)
        rests = squad.is_spent and fighter.leash < NO_LEASH  # only a pair that escorts comes back unasked
        fighter.free = near and strayed < fighter.leash * (_REJOIN if in_place else 1.0) and not (travelling or rests)


@system(phase="ai", after=piloting, before=(lead_squads, FormationPlugin, GunnerPlugin, SteeringPlugin))
def change_states(
    fighter: Fighter,
    brain: Brain,
    target: Target,
    health: Health,
    pilot: FlightPilot,
    slot: Slot,
    match: Match,
    wander: Wander,
    evade: Evade,
    world: World,
    rng: np.random.Generator,
    dt: float,
    states: Mapping[str, State],
) -> None:
    """Takes a pilot through his states, and sets the goals of each as he enters it."""

    def holds(condition: str) -> bool:
        if condition == "free":
            return fighter.free
        if condition == "in_range":
            return target.distance <= fighter.range
        if condition == "new_target":
            return target.entity != fighter.quarry
        if condition == "paired":
            return world.alive(fighter.commander)
        return health.since_hit < 0.1 and health.hull < health.max_hull * (1 - fighter.aggression)  # shaken

    state = think(brain, states, holds, rng, dt)
    if brain.age > 0:
        return
    pilot.engage = state.values.get("aim", 0.0) * fighter.range
    match.weight = state.values.get("match", 0.0)
    wander.weight = state.values.get("weave", 0.0)
    evade.weight = state.values.get("evade", 0.0)
    match.velocity = (0.0, 0.0, 0.0)
    target.keep = brain.state == "attack"
    slot.held = brain.state == "formation"
    if not slot.held:
        pilot.face = pilot.up = (0.0, 0.0, 0.0)


def pilot_systems(data: Data, pace: int) -> list[System]:
    """All that the pilots need of this game, deciding on one tick in `pace`."""
    try:
        check_states(data.states, _CONDITIONS)
    except EngineError as error:
        raise EngineError(f"squad/states.toml: {error}") from None
    for name in ("formation", "assess", "retreat", "lead", *Distances.__annotations__):
        require(name, data.states, "squad/states.toml")
    usual = data.ships[data.battle.player].range
    distances = Distances(
        *(data.states[name].values.get("distance", 0.0) / usual for name in Distances.__annotations__)
    )
    return [
        keep_on_leader.given(battle=data.battle),
        open_census.paced(6, offset=1),
        take_census.paced(6, offset=1),
        keep_charge.given(rules=data.battle.charge).paced(6, offset=1),
        piloting.given(distances=distances).paced(pace),
        change_states.given(states=data.states).paced(pace),
        lead_squads.given(battle=data.battle).paced(pace),
    ]
