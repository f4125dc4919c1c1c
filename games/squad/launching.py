"""New ships for a squad, and the player's seat in his."""

from typing import Any

import numpy as np

from engine import Array, Body, Model, Transform, World, math3d
from engine.ai import Brain, Evade, Flock, Match, Steering, Wander
from engine.collision import Collider
from engine.ecs import NOBODY, code, row_of, uncompiled
from engine.kits.combat import Formation, Gunner, Health, Slot, Target, Team, Weapon
from engine.kits.flight import Flight, FlightPilot
from engine.scene import AudioSource, ChaseCamera, Cue, Trail
from games.squad.data import Data, ShipType
from games.squad.fleet import ENEMIES, VESSELS, Command, EnemyArmour, Fighter, Squad, brief_pilots, commands, player_of
from games.squad.looks import looming
from games.squad.mission_data import SQUAD_SIZE

_MOST_LOOMING = 32  # squads; a larger battle is thick enough with ships at their true size


@uncompiled
def launch(world: World, data: Data, squads: Array, kept: Array | None = None, *, spread: float = 1.0) -> None:
    """Fill these squads of one side with new ships, in formation, wherever none of the ships `kept` has the place.

    With a `spread` below 1 they start closer together, as out of a carrier's bay.
    """
    squad = world.columns(Squad)
    fighter = world.columns(Fighter)
    rows = row_of(squads)
    side, crews = squad.side.item(rows[0]), np.zeros((len(rows), SQUAD_SIZE), np.int64)
    if kept is not None:
        crews[np.searchsorted(rows, row_of(fighter.squad[row_of(kept)])), fighter.number[row_of(kept)]] = kept
    vacant = (crews == NOBODY) & (np.arange(SQUAD_SIZE) < squad.size[rows, None])
    leading, own = np.arange(SQUAD_SIZE) == 0, np.isin(squads, [command.squad for command in commands(world)])[:, None]
    batches = [(data.battle.player, leading & own)]
    for name, kind in data.kinds.items():
        these = squad.kind[rows] == code(name)
        squad.counters[rows[these]], squad.siege[rows[these]] = code(kind.counters), kind.siege
        squad.stand_off[rows[these]] = kind.stand_off
        batches += [
            (kind.leaders[side], these[:, None] & leading & ~own),
            (kind.ships[side], these[:, None] & ~leading),
        ]
    for name, places in batches:
        which, numbers = np.nonzero(vacant & places)
        if len(which):
            crews[which, numbers] = _spawn(world, data, data.ships[name], side, squads[which], numbers, spread)
    commanders, wingmen = crews[:, 1::2], crews[:, 2::2]
    fighter.commander[row_of(wingmen[wingmen != NOBODY])] = commanders[wingmen != NOBODY]
    squad.leader[rows] = squad.senior[rows] = crews[:, 0]
    squad.strength[rows], squad.centre[rows] = (crews != NOBODY).sum(axis=1), world.columns(Transform).position[rows]
    squad.empty_for[rows] = 0.0
    if kept is None:
        squad.charge[rows], squad.is_spent[rows] = 1.0, False
    brief_pilots(world, data, row_of(crews[crews != NOBODY]))
    if (vacant & leading & own).any():
        _board(world, data, commands(world)[side])


def _spawn(world: World, data: Data, kind: ShipType, side: int, squads: Array, numbers: Any, spread: float) -> Array:
    battle = data.battle
    count = len(squads)
    pose = world.columns(Transform)
    rows = row_of(squads)
    offsets, shapes = np.zeros((count, 3)), world.columns(Formation).shape[rows]
    for name, shape in data.formations.items():
        these = (shapes == code(name)) & (numbers > 0)
        offsets[these] = shape.places(numbers[these] - 1) * battle.slot_spacing * spread
    facing, owners = pose.rotation[rows], squads.tolist()
    places, nose = pose.position[rows] + math3d.rotate(facing, offsets), math3d.forward(facing)
    boldness, cooldown = np.interp(world.rng.random(count), (0, 1), battle.aggression), world.rng.random(count)
    world.emit(Cue("warp", places, nose, nose * battle.cruise))
    body = Transform(places, facing), Body(nose * battle.cruise), Collider(kind.radius, layers=1 << side), Team(side)
    model = Model(looming(kind.model), detail=45) if len(world.rows(Squad)) <= _MOST_LOOMING else Model(kind.model)
    looks = model, Trail(kind.trail, width=1.35, seconds=3.0, glow=0.3, offset=(0, 0.1, 3.6))
    hull = kind.hull * (world.find_resource(EnemyArmour) or EnemyArmour()).hulls if side == ENEMIES else kind.hull
    health = Health(hull, hull, kind.shield, kind.shield, kind.recharge, kind.recharge_delay)
    health.death_effect = "explosion"
    drive = Flight(kind.thrust, kind.turn_rate, top_speed=kind.top_speed), Steering(kind.top_speed, min(kind.thrust))
    gun = Weapon(kind.weapon, muzzle=(1.4, -0.2, -5), mask=shot_mask(side), cooldown=cooldown.tolist())
    pilot = FlightPilot(), Target(), Gunner(battle.gun_cone, kind.range), Slot(owners, numbers - 1, held=False)
    goals = Match(), Evade(weight=0), Wander(0.9, 0, nose), Flock(11, 120, 0, 0)
    mind = Brain("formation" if numbers[0] else "lead")
    fighter = Fighter(owners, numbers, aggression=boldness.tolist(), range=kind.range)
    return world.spawn_batch(count, *body, *looks, health, *drive, gun, *pilot, *goals, mind, fighter)


def shot_mask(side: int) -> int:
    """What a side's shots stop at: the other's fighters, and anyone's vessels."""
    return 1 << 1 - side | VESSELS


def _board(world: World, data: Data, command: Command) -> None:
    ship = player_of(world, command.side)
    looks = data.ships[data.battle.player]
    if command.side == ENEMIES:  # the same ship as the first player's, in this side's colours
        looks = data.ships[data.kinds[world.get(command.squad, Squad).kind].leaders[ENEMIES]]
    world.get(ship, Model).mesh = looming(looks.model, is_players=True)
    trail = world.get(ship, Trail)
    trail.color, trail.width, trail.seconds = looks.trail, 0.8, 0.7  # short, since it passes the camera
    world.add(ship, AudioSource("squad/engine.wav", 0.3, reach=80))
    world.get(ship, Flight).cruise, world.get(ship, Weapon).cooldown = data.battle.cruise, 0.0
    view = world.get(command.camera, ChaseCamera)
    view.target, view.settled = ship, False
    change_pilot(world, data, command)


def change_pilot(world: World, data: Data, command: Command) -> None:
    """In the tactical view a computer flies the player's ship, with a wingman's gun. Otherwise he flies it."""
    if not world.alive(ship := player_of(world, command.side)):
        return
    flight, weapon = world.get(ship, Flight), world.get(ship, Weapon)
    weapon.mask = shot_mask(command.side)
    if command.mode == "tactical":
        usual = data.ships[data.kinds[world.get(command.squad, Squad).kind].leaders[command.side]]
        world.add(ship, Brain("lead"), FlightPilot(), Steering(usual.top_speed, min(usual.thrust)), Target())
        flight.stop = flight.assist = False
        weapon.kind = usual.weapon
    else:
        world.remove(ship, Brain, FlightPilot, Steering)
        world.add(ship, Target(keep=True))
        weapon.kind = data.ships[data.battle.player].weapon
