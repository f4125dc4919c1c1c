"""Command in Squad Commander: quick orders, what a shot is worth, the enemy commander and the tactical view."""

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
from games.squad.commander import Commander
from games.squad.fleet import Command, Fighter, Squad, battle_time, give_formation, give_order, led_squads, player_of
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
    play.press("a")
    world = play.world
    mark = world.get(world.get(player_of(world), Target).entity, Fighter).squad
    assert [(squad.task, squad.mark) for _, squad in world.each(Squad) if squad.side == 0] == [("attack", mark)] * 3


@pytest.mark.parametrize(
    ("order", "their_order", "their_kind", "from_ahead", "times"),
    [
        ("escort", "attack", "fighter", True, 1),
        ("escort", "attack", "fighter", False, 1.3),  # at its tail
        ("escort", "attack", "lancer", True, 1.8),  # the kind that it counters
        ("escort", "envelop", "fighter", True, 1.9),  # the order that it beats
        ("attack", "tight", "fighter", True, 0.35),  # Delta's screen
        ("attack", "tight", "fighter", False, 2.0),
        ("tight", "envelop", "fighter", True, 1.4),  # Claw's guns
    ],
)
def test_what_a_shot_is_worth(order, their_order, their_kind, from_ahead, times):
    play = start()
    world, data, own = play.world, play.app.game.data, play.world.resource(Command).squad
    rival = own_squad(world).rival
    give_order(world, data, np.array([own]), order)
    give_order(world, data, np.array([rival]), their_order)
    world.get(rival, Squad).kind = their_kind
    play.step(35)  # until all have seen an enemy
    for entity, fighter in world.each(Fighter):
        pose = world.get(entity, Transform)
        world.get(entity, Weapon).cooldown, world.get(entity, Body).velocity = 9.0, (0, 0, 0)
        if fighter.squad == rival:
            pose.position[2] = 200
            pose.rotation = world.get(rival, Formation).frame = math3d.euler(np.pi * from_ahead)
    play.step(4)
    shooter = next(entity for entity, fighter in world.each(Fighter) if fighter.number == 1)
    world.get(shooter, Fighter).break_range = 1e9 * (order != "tight")
    play.step(2)
    world.get(shooter, Transform).rotation = math3d.look_rotation(
        world.get(world.get(shooter, Target).entity, Transform).position - world.get(shooter, Transform).position
    )
    world.get(shooter, Weapon).cooldown = 0.0
    assert play.until(lambda: world.each(Projectile), 0.5)
    play.step(2)
    assert world.each(Projectile)[0][1].damage == pytest.approx(13 * times)


def test_the_enemy_commander_answers_the_players_order_and_says_so():
    play = start()
    world, rival = play.world, own_squad(play.world).rival
    for key, answer, formation in (("1", "envelop", "delta"), ("5", "escort", "x")):
        play.press(key)
        world.resource(Commander).wait = 0.0
        play.step(16)
        assert (world.get(rival, Squad).order, world.get(rival, Formation).shape) == (answer, formation)
        assert 11 - 0.5 < world.resource(Commander).wait <= 16
    assert "The enemy orders Escort" in play.texts()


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
    play.press("a")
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


@pytest.mark.slow
def test_each_order_formation_and_kind_is_the_best_answer_to_something_and_a_poor_one_to_something_else():
    data = drills.load()
    for table, scores in zip(drills.tables(data), drills.measure(data, drills.tables(data), 20)):
        means = scores.mean(axis=0)
        print(drills.markdown(table, scores))
        assert set(means.argmax(axis=0)) == set(range(len(table.answers)))
        assert ((means.max(axis=0) - means).max(axis=1) >= 20).all()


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
