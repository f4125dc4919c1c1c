"""The field of a skirmish or a fleet battle, and the players' seats in any round."""

import math
from dataclasses import replace

import numpy as np

from engine import Actions, Array, Camera, Transform, World, math3d
from engine.ecs import NOBODY, code, row_of, uncompiled
from engine.input import Players
from engine.scene import ChaseCamera, Emitter
from games.squad.commander import Commander
from games.squad.data import Data, Options
from games.squad.fleet import ALLIES, ENEMIES, Command, SecondCommand, Squad, form_squads
from games.squad.launching import launch
from games.squad.mission_data import SQUAD_SIZE
from games.squad.vessels import commission, moor

_SQUADS_A_CARRIER = 28
_SQUADS_WITHIN_BERTHS = 225  # the berths of a larger fleet lie further apart
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@uncompiled
def stations(count: int, spacing: float) -> Array:
    """Places for a fleet's squads, from the first's: a flattened disc, laid as a sunflower's seeds lie."""
    numbers = np.arange(count)
    turn, out = numbers * _GOLDEN_ANGLE, np.sqrt(numbers / np.pi) * spacing
    return np.column_stack(
        [1.6 * out * math3d.cos(turn), 0.4 * out * math3d.sin(turn), 0.3 * out * math3d.sin(3 * turn)]
    )


def deploy(world: World, data: Data, options: Options) -> None:
    """Draw up both fleets, face to face. In a skirmish the carriers only stand by."""
    battle = data.battle
    count = math.ceil(options.ships / SQUAD_SIZE)
    level = data.levels[options.difficulty]
    sizes = np.minimum(options.ships - np.arange(count) * SQUAD_SIZE, SQUAD_SIZE).tolist()
    places, match = stations(count, battle.squad_spacing), bool(Players.of(world))
    wider = max(math.sqrt(count / _SQUADS_WITHIN_BERTHS), 1.0)
    fleets, berths = [], np.multiply(battle.berths[: 1 + count // _SQUADS_A_CARRIER], (wider, wider, 1))
    for side in (ALLIES, ENEMIES):
        facing, order = math3d.euler(side * np.pi), battle.sides[ALLIES if match else side].order
        squad = Squad(side, sizes, order, places, skill=level.guns if side == ENEMIES and not match else 1.0)
        fleets.append(form_squads(world, data, squad, places - math3d.forward(facing) * battle.gap / 2, facing))
        world.columns(Squad).kind[row_of(fleets[side])] = np.resize([code(kind) for kind in battle.mix], count)
        for berth in berths:
            pose = Transform(math3d.rotate(facing, berth), math3d.euler(side * np.pi + 0.9))
            hull = moor(world, data.vessels[battle.carrier], side, pose)
            if count > 1:
                commission(world, data, hull, battle.carrier, side, data.vessels[battle.carrier].label)
    world.columns(Squad).rival[row_of(np.concatenate(fleets))] = np.concatenate(fleets[::-1])
    seat_players(world, data, options, [int(squads[0]) for squads in fleets], options.minutes * 60, crowd=count > 1)
    world.set_resource(replace(data.skies[battle.sky]))
    for squads in fleets:
        launch(world, data, squads)


def seat_players(world: World, data: Data, options: Options, squads: list[int], ends: float, *, crowd: bool) -> None:
    """Give each player the squad of his side and a camera. Where no player leads the enemy, a commander does."""
    for side, kind in enumerate((Command, SecondCommand) if Players.of(world) else (Command,)):
        offset = np.array([0, 7.5, 22]) * (1.8 if crowd else 1.4)
        view = ChaseCamera(NOBODY, offset, (0, 0, -200), lag=data.battle.camera_lag)
        camera = world.spawn(Transform(), Camera(58, 1.0, 20_000, player=side + 1), view, Emitter("dust"))
        world.set_resource(kind(squads[side], camera, ends, options.mouse, options.assist, side=side))
    if not Players.of(world):
        first = data.battle.sides[ENEMIES]
        world.set_resource(Commander(first.order, first.formation, min(data.levels[options.difficulty].thinks)))
    world.set_resource(Actions())
