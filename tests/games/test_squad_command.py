"""Command in Squad Commander: quick orders, the tactical view, and what commanding is worth."""

from functools import cache

import numpy as np
import pytest

from engine import Body, Playtest, Transform, math3d
from engine.ai import Brain
from engine.ecs import row_of
from engine.input import advance
from engine.kits.combat import Formation, Hit, Projectile, Target, Weapon
from engine.runner import Runner
from games.squad import SquadCommander, tactical
from games.squad.bot import Player
from games.squad.fleet import Command, Fighter, Squad, battle_time, give_formation, led_squads, player_of
from games.squad.tactical import Chart
from tools.squad import drills

SEEDS = (3, 4, 5)


def start(**options):
    return Playtest(SquadCommander(), size=(640, 360), **options)


def own_squad(world):
    return world.get(world.resource(Command).squad, Squad)


def standing_orders(world):
    return own_squad(world).order, world.get(world.resource(Command).squad, Formation).shape


def test_number_keys_give_orders_while_the_flight_controls_are_held():
    play = start()
    play.hold("fire", "yaw_left")
    play.press("4", "8")
    assert standing_orders(play.world) == ("attack", "delta") and play.world.resource(Command).mode == "flight"
    assert play.world.stats["shots"] == 1 and play.world.get(player_of(play.world), Body).spin[1] > 0


def test_a_tap_of_one_button_steps_the_order_and_a_long_press_the_formation():
    play = start()
    play.press("pad:b")
    assert standing_orders(play.world) == ("half", "claw")
    play.hold("next_order")
    play.step(50)
    play.hold()
    play.step(2)
    assert standing_orders(play.world) == ("half", "broad")


def test_one_key_sends_every_squad_at_the_players_target():
    play = start(ships=27)
    play.step(2)
    play.press("mouse:right")
    world = play.world
    mark = world.get(world.get(player_of(world), Target).entity, Fighter).squad
    assert [(squad.task, squad.mark) for _, squad in world.each(Squad) if squad.side == 0] == [("attack", mark)] * 3


def point_at(play, piece):
    ids, points = tactical.signs(play.world, play.world.resource(Command).camera)
    point(play, *points[ids == piece][0])


def point(play, x, y):
    play.app.point(0.5 + x * 9 / 32, 0.5 - y / 2)
    play.step()


def drag(play, button, start, end):
    point(play, *start)
    play.app.feed(button, 1.0)
    play.step()
    point(play, *end)
    play.app.feed(button, 0.0)
    play.step()


def test_time_slows_and_stops_in_the_tactical_view_and_the_clock_with_it():
    play = start()
    world = play.world
    pose, command = world.get(own_squad(world).leader, Transform), world.resource(Command)
    play.press("tab")
    before = battle_time(world)
    play.step(60)
    assert battle_time(world) - before == pytest.approx(0.25)
    play.press("space")
    place, left = pose.position.copy(), command.ends - world.time
    play.step(30)
    play.press("3")
    assert (pose.position == place).all() and command.ends - world.time == pytest.approx(left)
    assert own_squad(world).order == "half"
    play.press("tab")
    assert command.mode == "flight" and (pose.position != place).any()


def test_a_computer_flies_the_players_ship_with_a_wingmans_gun_while_he_is_away():
    play = start()
    ship = player_of(play.world)
    play.press("pad:left", "pad:left")
    assert play.world.has(ship, Brain) and play.world.get(ship, Weapon).kind == "ally"
    play.press("v")
    assert not play.world.has(ship, Brain) and play.world.get(ship, Weapon).kind == "leader"


def test_the_mouse_selects_sends_and_gives_targets_and_a_replay_holds_it_all():
    play = start(ships=36)
    world = play.world
    ours, theirs = led_squads(world, 0).tolist(), led_squads(world, 1).tolist()
    play.press("tab", "space")
    play.press("mouse:right")
    assert "Select a squad first" in play.texts()
    point_at(play, ours[1])
    play.press("mouse:left")
    point_at(play, theirs[2])
    play.press("mouse:right", "1")
    assert [(world.get(s, Squad).mark, world.get(s, Squad).order) for s in ours[1:3]] == [
        (theirs[2], "tight"),
        (0, "escort"),
    ]

    drag(play, "mouse:left", (-0.9, 0.9), (0.9, -0.9))
    assert tactical.selection(world, 0).tolist() == ours
    point_at(play, ours[2])
    play.press("mouse:left")
    drag(play, "mouse:right", (0.5, -0.4), (0.5, -0.3))
    squad, chart = world.get(ours[2], Squad), world.get(world.resource(Command).camera, Chart)
    play.screenshot()
    assert play.app.canvas.project(chart.foot)[0] == pytest.approx((640 + 0.5 * 360, 360 + 0.4 * 360), abs=1)
    assert squad.task == "move" and squad.point[1] > chart.foot[1] + 50
    before = math3d.length(squad.centre - squad.point)
    play.press("space")
    play.step(240)
    assert math3d.length(squad.centre - squad.point) < before - 60

    again = play.app.runner.build(play.app.runner.round)
    for actions in play.app.runner.round.actions():
        advance(again, actions)
    assert again.state_hash() == world.state_hash()


def test_a_drag_from_an_enemy_sends_squads_round_to_that_side_of_it():
    play = start(ships=18)
    world, mark = play.world, led_squads(play.world, 1)[0]
    play.press("tab", "space", "z")
    ids, points = tactical.signs(world, world.resource(Command).camera)
    sign = points[ids == mark][0]
    drag(play, "mouse:right", sign, sign + (0.3, 0))
    assert (own_squad(world).task, own_squad(world).mark) == ("flank", mark)
    assert own_squad(world).point == pytest.approx((1, 0, 0), abs=0.01)


def test_a_gamepad_does_the_same():
    play = start(ships=18)
    world, target = play.world, led_squads(play.world, 1)[0]
    play.press("pad:left", "pad:left", "pad:rightshoulder", "pad:y")
    play.app.feed("pad:lefty+", 1.0)
    assert play.until(lambda: world.get(world.resource(Command).camera, Chart).hover == target, 1)
    play.app.feed("pad:lefty+", 0.0)
    play.press("pad:x")
    marks = world.columns(Squad).mark[row_of(led_squads(world, 0))]
    assert marks.tolist() == [target] * 2
    play.press("pad:leftshoulder")
    assert not world.columns(Squad).mark[row_of(led_squads(world, 0))].any()


def test_signs_that_would_cover_one_another_are_eased_apart():
    play = start(ships=27)
    play.press("tab", "space")
    play.world.columns(Squad).centre[play.world.rows(Squad)] = (0, 0, 0)
    points = tactical.signs(play.world, play.world.resource(Command).camera)[1][:6]
    assert (np.linalg.norm(points[:, None] - points, axis=2) + np.eye(6)).min() > 0.07


def test_a_task_ends_with_its_mark():
    play = start(ships=18)
    play.step(2)
    play.press("mouse:right")
    squad = own_squad(play.world)
    for entity, fighter in play.world.each(Fighter):
        if fighter.squad == squad.mark:
            play.world.emit(Hit(entity, 1e9))
    play.step(8)
    assert (squad.task, squad.mark) == ("", 0)


def test_a_formation_on_broad_outranges_the_same_ships_in_another():
    shots = []
    for shape in ("broad", "x"):
        play = start()
        give_formation(play.world, play.app.game.data, led_squads(play.world, 0), shape)
        assert play.until(lambda play=play: any(shot.side == 0 for _, shot in play.world.each(Projectile)), 6)
        shots.append(play.world.time)
    assert shots[0] < shots[1] - 0.5


def skirmish(seed, player, difficulty="normal", minutes=1):
    runner = Runner(SquadCommander(), seed=seed, options={"minutes": minutes, "difficulty": difficulty})
    runner.begin()
    act = player(runner.game.data)
    while not runner.outcome:
        runner.step(act(runner.world))
    return runner.outcome.score


@cache
def bots_scores(difficulty):
    return [skirmish(seed, Player, difficulty) for seed in SEEDS]


@cache
def drilled():
    """For each table of the drills, the mean score by answer and situation."""
    data = drills.load()
    tables = drills.tables(data)
    return {
        table.title: {
            answer: dict(zip(table.situations, row)) for answer, row in zip(table.answers, scores.mean(axis=0))
        }
        for table, scores in zip(tables, drills.measure(data, tables, 10))
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "situation", "better", "worse"),
    [
        ("Sent to", "Fighters dug in", "Behind", "Ahead"),
        ("Sent to", "Bombers dug in", "Behind", "Ahead"),
        ("Bombers sent to", "A carrier", "Behind", "Ahead"),
        ("Envelop", "Fighters in Claw", "At 250 m", "At once"),
        ("Envelop", "Fighters dug in", "At 250 m", "At once"),
        ("Order", "Fighters in Delta", "Envelop", "Full attack"),
        ("Order", "Lancers in Broad", "Envelop", "Tight"),
        ("Formation", "Fighters in Delta", "Broad", "Claw"),
        ("Formation", "Envelop", "X", "Broad"),
        ("Formation", "Lancers in Broad", "Claw", "Delta"),
        ("Kind", "Bombers", "Lancers", "Fighters"),
        ("Kind", "Lancers", "Fighters", "Bombers"),
    ],
)
def test_position_facing_range_and_timing_decide_a_bout(table, situation, better, worse):
    assert drilled()[table][better][situation] > drilled()[table][worse][situation] + 20


@pytest.mark.slow
def test_a_pilot_who_commands_beats_the_same_pilot_who_does_not():
    without = [skirmish(seed, lambda data: Player(data, commanding=False)) for seed in SEEDS]
    print(bots_scores("normal"), without)
    assert np.mean(bots_scores("normal")) > np.mean(without) + 50


@pytest.mark.slow
def test_the_bot_does_worse_on_each_harder_setting():
    scores = [bots_scores(difficulty) for difficulty in ("easy", "normal", "hard")]
    print(scores)
    assert sum(scores[0]) > sum(scores[1]) > sum(scores[2])


LAZY = {
    "nothing": lambda world: {},
    "one order": lambda world: {"quick_tight": float(world.tick == 1)},
    "stop, fire and revive": lambda world: {"stop": 1.0, "fire": 1.0, "revive": float(world.tick % 90 == 0)},
    "run away": lambda world: {"up": 1.0},
}


@pytest.mark.slow
@pytest.mark.parametrize("habit", LAZY)
def test_lazy_play_loses(habit):
    scores = [skirmish(seed, lambda data: LAZY[habit], minutes=3) for seed in SEEDS]
    print(scores)
    assert max(scores) < 0
