"""Squad Commander from the player's seat."""

import numpy as np
import pytest

from engine import Body, EngineError, Model, Playtest, Transform, math3d
from engine.content import ASSETS, assets, load_mesh, read_catalogue
from engine.input import Binding, advance
from engine.kits.combat import Formation, Health, Hit, Projectile, Team
from engine.scene import ChaseCamera, Environment
from games.squad import SquadCommander
from games.squad.fleet import Command, Fighter, Squad, player_of, rival_of


def start(**options):
    return Playtest(SquadCommander(), size=(640, 360), **options)


def ships(world, side):
    rows = world.rows(Fighter)
    return world.ids[rows[world.columns(Team).side[rows] == side]].tolist()


def destroy(play, *entities):
    for entity in entities:
        play.world.emit(Hit(entity, 1e9))
    play.step()


@pytest.mark.parametrize(
    ("keys", "way"),
    [("r pad:y", (0, 1, 0)), ("f pad:a", (0, -1, 0)), ("w pad:righty+", (0, 0, -1)), ("s pad:righty-", (0, 0, 1)),
     ("a pad:rightx-", (-1, 0, 0)), ("d pad:rightx+", (1, 0, 0))],
)  # fmt: skip
def test_thrust_keys(keys, way):
    play = start(ships=1, assist=False)
    body = play.world.get(player_of(play.world), Body)
    for key in keys.split():
        before = body.velocity.copy()
        play.press(key)
        assert math3d.normalize(body.velocity - before) == pytest.approx(way)


@pytest.mark.parametrize(
    ("keys", "axis"),
    [("i up pad:lefty+", (1, 0, 0)), ("k down pad:lefty-", (-1, 0, 0)), ("j left pad:leftx-", (0, 1, 0)),
     ("l right pad:leftx+", (0, -1, 0)), ("q u pad:leftshoulder", (0, 0, 1)), ("e o pad:rightshoulder", (0, 0, -1))],
)  # fmt: skip
def test_turning_keys(keys, axis):
    play = start(ships=1)
    body = play.world.get(player_of(play.world), Body)
    for key in keys.split():
        body.spin = (0, 0, 0)
        play.press(key)
        assert math3d.normalize(body.spin) == pytest.approx(axis)


def test_the_nose_turns_as_far_as_the_mouse_has_moved_unless_mouse_flight_is_off():
    play = start(ships=1)
    pose = play.world.get(player_of(play.world), Transform)
    for _ in range(2):
        play.app.controls.nudge("mouse:dx", 0.5)
        play.step(80)
        assert math3d.heading(pose.rotation) == pytest.approx(-0.5 * 0.9, abs=0.005)
        assert play.app.capture_mouse == play.world.resource(Command).mouse
        play.press("m")
    play.press("tab")
    assert not play.app.capture_mouse


def test_the_keys_of_the_original_are_a_preset():
    bindings = read_catalogue("squad/controls.toml", Binding)
    theirs = {"up": "w", "down": "r", "fore": "e", "aft": "d", "port": "s", "starboard": "f", "stop": "q"}
    theirs |= {"roll_left": "u", "roll_right": "o", "zoom_in": "e", "zoom_out": "d", "revive": "backslash"}
    assert {action: bindings[action].presets["original"][0] for action in theirs} == theirs


def test_a_full_stop_holds_until_the_next_thrust_and_assist_then_cruises_again():
    play = start(ships=1)
    body = play.world.get(player_of(play.world), Body)
    play.press("x")
    play.step(70)
    assert body.velocity == pytest.approx((0, 0, 0))
    play.press("d")
    play.step(70)
    assert body.velocity == pytest.approx((0, 0, -48))
    play.press("z", "d")
    play.step(30)
    assert body.velocity[0] > 0.5


def test_a_key_does_only_what_the_present_mode_says():
    play = start(assist=False)
    world, body = play.world, play.world.get(player_of(play.world), Body)
    formation, air = world.get(world.resource(Command).squad, Formation), world.resource(Environment)
    play.press("t", "s", "space")
    assert (formation.shape, air.textures, body.velocity[0], world.stats["shots"]) == ("delta", True, 0, 0)
    play.press("a", "b", "s")
    assert (formation.shape, air.textures, body.velocity[0]) == ("broad", False, 0)
    play.press("g", "a", "space")
    assert (formation.shape, air.textures, world.stats["shots"]) == ("broad", False, 1) and body.velocity[0] < 0


def test_flight_resets_the_cameras_angles_and_keeps_its_zoom():
    play = start(ships=1)
    ship, camera = (play.world.get(e, Transform) for e in (player_of(play.world), play.world.resource(Command).camera))
    play.step()
    home = camera.position - ship.position
    play.press("v")
    play.hold("look_left", "zoom_out")
    play.step(45)
    play.hold()
    play.press("t")
    away = camera.position - ship.position
    play.press("g")
    assert abs(away[0]) > 50
    assert camera.position - ship.position == pytest.approx(math3d.normalize(home) * math3d.length(away))


@pytest.mark.parametrize("key", "wsl")
def test_each_option_changes_the_picture(key):
    plain, changed = start(), start()
    plain.press("h", "b", "x")
    changed.press("h", "b", key)
    before = np.asarray(plain.screenshot(), int)
    assert (np.abs(np.asarray(changed.screenshot()) - before).max(axis=2) > 8).sum() > 100


def test_without_lag_the_camera_turns_with_the_ship():
    play = start(ships=1)
    ship = play.world.get(player_of(play.world), Transform)
    chase = play.world.get(play.world.resource(Command).camera, ChaseCamera)
    play.hold("yaw_left")
    play.step(20)
    assert math3d.angle_between(chase.frame, ship.rotation) > 0.1
    play.hold()
    play.press("b", "c")
    assert math3d.angle_between(chase.frame, ship.rotation) < 1e-6


def test_the_hud_lists_the_modes_keys_and_the_way_to_the_enemy_leader_until_it_is_hidden():
    play = start()
    play.step()
    here = play.world.get(player_of(play.world), Transform).position
    play.world.get(rival_of(play.world), Transform).position = here + (-480, 600, -640)
    assert "Fire" not in play.texts()
    play.press("slash")
    assert {"64  48  60", "0  0  348", "9", "8  Formation", "Fire", "Full stop"} <= set(play.texts())
    play.press("t")
    assert {"Claw", "Envelop", ";", "'"} <= set(play.texts()) and "Fire" not in play.texts()
    play.press("h")
    assert play.texts() == []


def test_the_players_gun_has_its_advantages():
    play = start(ships=1)
    play.hold("fire")
    play.step(120)
    assert play.until(lambda: any(shot.side == 1 for _, shot in play.world.each(Projectile)), 10)
    shots = {shot.side: shot for _, shot in play.world.each(Projectile)}
    assert (shots[0].radius / shots[1].radius, shots[0].damage / shots[1].damage) == (20, 5)
    assert play.world.stats["shots"] == pytest.approx(4 * play.world.time / 0.66, abs=1)


def test_kills_win_ten_points_and_losses_cost_ten():
    play = start()
    destroy(play, *ships(play.world, 1)[1:4], ships(play.world, 0)[5])
    assert [play.world.stats[name] for name in ("kills", "losses", "score")] == [3, 1, 20]


@pytest.mark.parametrize(("side", "key"), [(0, "backslash"), (1, "bracketright")])
def test_a_squad_can_be_replaced_only_once_its_leader_is_dead(side, key):
    play = start()
    first = ships(play.world, side)
    play.press(key)
    assert ships(play.world, side) == first
    destroy(play, *first[:2])
    play.press(key)
    assert len(set(ships(play.world, side)) - set(first)) == len(ships(play.world, side)) == 9
    assert abs(play.world.stats["score"]) == 20
    assert play.world.get(play.world.resource(Command).camera, ChaseCamera).target == player_of(play.world)


def test_a_squad_with_no_leader_keeps_its_last_orders():
    play = start()
    play.press("t", "j")
    destroy(play, player_of(play.world))
    play.press("semicolon")
    assert play.world.get(play.world.resource(Command).squad, Squad).order == "tight"
    assert "Revive your squad" in play.texts()


def test_a_skirmishs_enemy_without_a_leader_is_replaced_in_the_end():
    play = start()
    first = ships(play.world, 1)
    play.world.columns(Health).hull[play.world.rows(Health)] = 1e9
    play.world.despawn(first[0])
    play.step(15 * 60)
    assert ships(play.world, 1) == first[1:]
    play.step(4 * 60)
    assert len(set(ships(play.world, 1)) - set(first)) == 9


def test_a_wiped_out_enemy_returns_and_the_players_gaps_are_filled():
    play = start()
    own = ships(play.world, 0)
    destroy(play, *ships(play.world, 1), own[1], own[4])
    assert play.until(lambda: ships(play.world, 1), 3)
    crew = {play.world.get(ship, Fighter).number: ship for ship in ships(play.world, 0)}
    assert sorted(crew) == list(range(9)) and len(set(own) & set(crew.values())) == 7
    assert [play.world.get(crew[n], Fighter).commander for n in (2, 4, 6, 8)] == [crew[n] for n in (1, 3, 5, 7)]


def test_a_carrier_stops_the_player():
    play = start(ships=1)
    carrier = next(pose for _, (pose, model) in play.world.query(Transform, Model) if "carrier" in model.mesh)
    ship = play.world.get(player_of(play.world), Transform)
    ship.position, ship.rotation = carrier.position + (0, 60, 0), math3d.look_rotation((0, -1, 0))
    play.step(150)
    assert ship.position[1] - carrier.position[1] > 28


def test_the_round_ends_with_the_clock():
    play = start(minutes=1)
    destroy(play, ships(play.world, 1)[3])
    play.world.tick = 3590
    assert play.until(lambda: play.screen == "Victory", 4) and play.outcome.score == 10


@pytest.mark.parametrize("count", [1, 2, 10, 10_000])
def test_each_side_gets_exactly_the_ships_asked_for(count):
    play = start(ships=count)
    play.step(2)
    assert len(ships(play.world, 0)) == len(ships(play.world, 1)) == count


@pytest.mark.parametrize("count", [0, 10_001])
def test_other_sizes_are_refused(count):
    with pytest.raises(EngineError, match="from 1 to 10,000 a side"):
        start(ships=count)


def test_the_menu_starts_a_fleet_battle_in_which_orders_go_to_every_allied_squad():
    play = start(menus=True)
    play.choose("Fleet battle")
    play.choose("Launch")
    play.press("t", "d", "apostrophe")
    given = [(squad.side, squad.order, formation.shape) for _, (squad, formation) in play.world.query(Squad, Formation)]
    assert given == [(0, "envelop", "x")] * 15 + [(1, "escort", "delta")] * 15


def test_draw_calls_do_not_grow_with_the_fleet():
    calls = []
    for count in (200, 2000):
        play = start(ships=count)
        play.step(2)
        play.screenshot()
        calls.append(play.app.display.renderer.stats.draw_calls)
    assert calls[1] <= calls[0] + 6 < 50  # a larger fleet may bring one more level of a mesh into view


@pytest.mark.parametrize("name", ["leader", "ally", "enemy", "warlord", "ally_carrier", "enemy_carrier", "freighter",
    "ally_lancer", "enemy_lancer", "ally_bomber", "enemy_bomber"])  # fmt: skip
def test_every_ship_has_three_or_more_ever_simpler_levels(name):
    mesh = load_mesh(f"squad/{name}.glb")
    sizes = [len(level.triangles) for level in (mesh, *mesh.levels)]
    assert len(sizes) >= 3 and all(np.diff(sizes) < 0)


def test_the_bot_wins_points_and_its_run_replays_to_the_same_hash():
    play = start(seed=5)
    play.autoplay(15)
    again = play.app.runner.build(play.app.runner.round)
    for actions in play.app.runner.round.actions():
        assert all(0 < value <= 1 for value in actions.values())
        advance(again, actions)
    assert play.world.stats["own_kills"] > 2 and play.world.stats["score"] > 0
    assert again.state_hash() == play.world.state_hash()


@pytest.mark.parametrize(
    ("file", "right", "wrong", "message"),
    [
        ("ships", 'weapon = "ally"', 'weapon = ""', "ally.weapon: it cannot be empty"),
        ("orders", "break_range = [0]", "break_range = []", "tight: break_range and approach"),
        ("states", '"shaken"', '"shakn"', "unknown condition 'shakn'"),
        ("missions", 'sky = "dawn"', 'sky = "dwan"', "did you mean 'dawn'"),
        ("kinds", 'counters = "lancer"', 'counters = "lance"', "fighter.counters: 'lance' is not among"),
        ("missions", 'attacks = "convoy"', 'attacks = "convo"', "convoy.*'convo', which no vessel is in"),
        ("missions", "count = 2", "count = 4", "needs 4 or more vessels"),
        ("missions", 'kind = "bomber"', 'kind = "bomer"', "did you mean 'bomber'"),
        ("battle", '"claw"', '"clow"', "did you mean 'claw'"),
    ],
)
def test_a_mistake_in_a_data_file_is_named(tmp_path, monkeypatch, file, right, wrong, message):
    (tmp_path / "squad").mkdir()
    (tmp_path / f"squad/{file}.toml").write_text((ASSETS / f"squad/{file}.toml").read_text().replace(right, wrong))
    monkeypatch.setattr(assets, "_shared", [tmp_path, *assets._shared])
    with pytest.raises(EngineError, match=f"{file}.toml.*{message}"):
        start()
