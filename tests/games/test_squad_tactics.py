"""How Squad Commander's pilots fly and obey."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine import Body, Playtest, Transform, math3d
from engine.ai import Brain, Match
from engine.ecs import row_of
from engine.kits.combat import Fired, Formation, Gunner, Health, Hit, Target, Team, Weapon
from engine.kits.flight import Flight
from games.squad import SquadCommander
from games.squad.fleet import Command, Fighter, player_of, rival_of


def start(*orders, enemy_at=None, **options):
    """With `enemy_at`, the enemy hangs that far ahead, harmless and unbreakable, and the player stands still."""
    play = Playtest(SquadCommander(), **options)
    world = play.world
    if enemy_at:
        play.app.game.data.battle.relief_delay = 1e9  # or one so far off would be replaced
        rows = world.rows(Fighter)
        world.columns(Body).velocity[rows] = world.get(player_of(world), Flight).cruise = 0
        for entity in world.ids[rows[world.columns(Team).side[rows] == 1]].tolist():
            world.remove(entity, Flight, Weapon, Brain)
            world.get(entity, Transform).position[2] += 700 - enemy_at
            world.get(entity, Health).hull = 1e9
    play.tap("squad_mode")
    for order in (*orders, "flight_mode"):
        play.tap(order)
    return play


def wing(world):
    """The player's eight, by number."""
    own = world.resource(Command).squad
    return [entity for entity, fighter in world.each(Fighter) if fighter.squad == own and fighter.number]


def states(world):
    return [world.get(entity, Brain).state for entity in wing(world)]


def slot_errors(play, shape, of):
    """Where each ship is, from its place, in the frame of the rotation `of`."""
    world = play.world
    offsets = world.columns(Transform).position[row_of(np.array(wing(world)))] - leader(play).position
    return Rotation.from_quat(of).inv().apply(offsets) - 17 * np.array(play.app.game.data.formations[shape].slots)


def leader(play):
    return play.world.get(player_of(play.world), Transform)


@pytest.mark.parametrize("shape", ["broad", "delta", "x", "claw"])
def test_a_formation_settles_and_holds_through_a_turn_with_no_overshoot(shape):
    play = start("tight", shape, enemy_at=1e5)
    play.world.get(player_of(play.world), Flight).cruise = 48
    formation = play.world.get(play.world.resource(Command).squad, Formation)
    play.step(420)
    assert np.abs(slot_errors(play, shape, leader(play).rotation)).max() < 0.1
    play.hold(yaw_left=0.2)
    for _ in range(270):  # a right angle
        play.step()
        assert math3d.length(slot_errors(play, shape, formation.frame)).max() < 1.5
    play.hold()
    trailing = []  # how far each has still to swing round the leader
    places = np.array(play.app.game.data.formations[shape].slots) * 17
    for _ in range(300):
        play.step()
        errors = slot_errors(play, shape, leader(play).rotation)
        trailing.append(math3d.dot(errors, math3d.normalize(np.cross(places, (0, 1, 0)))))
    assert np.min(trailing[0]) > 1 and np.min(trailing) > -0.1
    assert np.abs(errors).max() < 0.1


@pytest.mark.parametrize(
    ("order", "distance", "pairs"),
    [
        ("tight", 60, ["formation"] * 4),
        ("escort", 900, ["formation"] * 4),
        ("escort", 60, ["attack"] * 4),
        ("half", 900, ["formation", "formation", "pursue", "pursue"]),
        ("attack", 900, ["pursue"] * 4),
        ("attack", 200, ["attack"] * 4),
        ("envelop", 900, ["pursue"] * 4),
    ],
)
def test_each_order_gives_its_states(order, distance, pairs):
    play = start(order, enemy_at=distance)
    play.step(40)
    assert states(play.world)[::2] == pairs
    assert states(play.world)[1::2] == ["formation" if state == "formation" else "wingman" for state in pairs]


def test_assess_lasts_one_tick_and_tight_recalls_everyone():
    play, seen = start(enemy_at=900), []
    play.step(30)
    play.tap("squad_mode")
    play.hold("attack")
    for _ in range(5):
        play.step()
        seen.append(states(play.world)[0])
    assert seen == ["assess", "pursue", "pursue", "pursue", "pursue"]
    play.hold()
    play.tap("tight")
    play.step(3)
    assert states(play.world) == ["formation"] * 8


@pytest.mark.parametrize(
    ("order", "sides"), [("attack", [(0, 0, 1)] * 4), ("envelop", [(-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, -1, 0)])]
)
def test_pairs_line_up_on_their_sides_of_the_target(order, sides):
    play = start(order, enemy_at=2000)
    play.step(40)
    for commander, side in zip(wing(play.world)[::2], sides):
        goal = play.world.get(commander, Match)
        facing = Rotation.from_quat(play.world.get(goal.target, Transform).rotation)
        assert facing.inv().apply(goal.point) == pytest.approx(np.multiply(side, 150))


def test_a_tight_formation_takes_shots_of_opportunity_without_leaving_its_places():
    play = start("tight", enemy_at=200)
    play.step(240)
    assert (play.world.columns(Health).since_hit[play.world.rows(Fighter)] < 1).any()
    assert np.abs(slot_errors(play, "claw", leader(play).rotation)).max() < 1


def test_a_wingman_stays_by_his_commander_and_takes_over_from_him():
    play = start("attack", enemy_at=1500)
    commander, wingman = wing(play.world)[:2]
    play.step(420)
    gap = play.world.get(commander, Transform).position - play.world.get(wingman, Transform).position
    assert math3d.length(gap) < 30
    play.world.emit(Hit(commander, 1e9))
    play.step(4)
    assert play.world.get(wingman, Brain).state == "pursue"


def test_only_the_timid_retreat_from_the_same_wound_and_they_come_back():
    play = start("attack", enemy_at=150)
    timid, _, bold = wing(play.world)[:3]
    play.step(40)
    for ship, aggression in ((timid, 0.3), (bold, 0.9)):
        play.world.get(ship, Fighter).aggression = aggression
        play.world.emit(Hit(ship, 80))
    play.step(3)
    assert [play.world.get(ship, Brain).state for ship in (timid, bold)] == ["retreat", "attack"]
    before = play.world.get(timid, Target).distance
    assert play.until(lambda: play.world.get(timid, Brain).state != "retreat", 4.1)
    assert play.world.get(timid, Target).distance > before + 30


def test_the_enemy_leader_makes_for_one_random_place_near_the_player_after_another():
    play, places = start(ships=1), set()
    goal = play.world.get(rival_of(play.world), Match)
    for _ in range(12):
        play.step(60)
        places.add(tuple(goal.point))
    assert len(places) >= 3 and math3d.length(list(places)) == pytest.approx(170)
    assert math3d.length(play.world.get(rival_of(play.world), Transform).position - leader(play).position) < 250


@pytest.mark.parametrize("ships", [27, 306])
def test_no_pilot_passes_the_limits_of_his_ship_or_of_the_players(ships):
    play = start("envelop", ships=ships)
    world, own, last_shot = play.world, play.world.get(player_of(play.world), Flight), {}
    pose, body, flight = (world.columns(cls) for cls in (Transform, Body, Flight))
    rows = world.rows(Brain)
    assert (flight.thrust[rows] <= own.thrust).all() and (flight.turn_rate[rows] <= own.turn_rate).all()
    for _ in range(480):
        ids = world.entities(Brain)
        turns, velocities = pose.rotation[row_of(ids)], body.velocity[row_of(ids)]
        play.step()
        rows, before = row_of(ids), Rotation.from_quat(turns)
        assert (np.abs(before.inv().apply(body.velocity[rows] - velocities)) * 60 <= flight.thrust[rows] + 1e-6).all()
        turned = (before.inv() * Rotation.from_quat(pose.rotation[rows])).as_rotvec()
        assert (np.abs(turned) * 60 <= flight.turn_rate[rows] + 1e-6).all()
        assert (math3d.length(body.velocity[rows]) <= flight.top_speed[rows] + 1e-6).all()
        for ship in (owner for fired in world.events(Fired) for owner in fired.owners):
            assert world.time - last_shot.get(ship, -1) >= 0.66
            last_shot[ship], nose = world.time, math3d.forward(turns[ids == ship][0])
            assert nose @ world.columns(Gunner).aim[row_of(ship)] >= np.cos(np.radians(5))
    assert len(last_shot) > ships


def battles(order, seeds, seconds):
    """For each seed, with the player's hands off: the score, and how far the wing strayed from him on average."""
    results = []
    for seed in range(seeds):
        play, spread = start(order, seed=seed), []
        play.app.stage.observe_from = 1 << 30
        for _ in range(seconds):
            play.step(60)
            here = play.world.get(play.world.resource(Command).squad, Transform).position
            spread += [math3d.length(play.world.get(ship, Transform).position - here) for ship in wing(play.world)]
        results.append((play.world.stats["score"], np.mean(spread)))
    return np.array(results)


def test_an_attack_takes_the_wing_further_out_than_a_tight_formation():
    assert battles("attack", 2, 6)[:, 1].min() > 1.5 * battles("tight", 2, 6)[:, 1].max()
