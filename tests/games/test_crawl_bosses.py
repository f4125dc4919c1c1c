"""Each boss has a pattern of its own, and each marked move can be avoided."""

import pytest

from engine import Playtest
from engine.ai import Brain
from engine.kits.combat import Health, Hit
from engine.scripts import ScriptHandle
from games.crawl.bosses import Boss, Mark
from games.crawl.combat import Attacked, Blow, Combatant
from tests.games.crawl_tools import Crawl, draw_map, log, own, walk


def arena(tmp_path, letter, share=1.0):
    """A boss with this share of its hit points, and a hero who will outlast it."""
    rows = [">" + "." * 8, *["." * 9] * 2, f"..@....{letter}.", *["." * 9] * 3]
    test = Playtest(Crawl(), hero="fighter", campaign=str(draw_map(tmp_path / "map.tmj", *rows)))
    test.app.stage.observe_from = 1 << 60
    own(test, Health).hull = own(test, Health).max_hull = 5000
    test.tap("right")
    test.world.get(test.world.first(Boss), Health).hull *= share
    return test


@pytest.mark.parametrize(
    ("letter", "share", "moves"),
    [
        ("O", 1.0, ["rush", "quake"]),
        ("O", 0.4, ["fissure", "rush"]),
        ("L", 1.0, ["grave_ring", "grasp"]),
        ("L", 0.3, ["harvest", "gyre"]),
    ],
)
def test_the_moves_come_in_the_order_of_the_phase(tmp_path, letter, share, moves):
    test, made = arena(tmp_path, letter, share), []

    def done():
        made.extend(e.attack for e in test.world.events(Attacked) if e.attack not in ("club", "doom", "blade"))
        return len(made) >= len(moves)

    assert test.until(done, 20) and made == moves


@pytest.mark.parametrize(("share", "label"), [(1.0, "Rush"), (0.4, "Fissure")])
def test_a_marked_move_strikes_only_one_who_stays_in_it(tmp_path, share, label):
    def fight(steps_aside):
        test = arena(tmp_path, "O", share)
        assert test.until(lambda: test.world.each(Mark), 5)
        test.step(15)  # a player's time to react
        walk(test, "up", 25 * steps_aside)
        assert test.until(lambda: not test.world.each(Mark), 3)
        test.step(10)
        return log(test), test.world.get(test.world.first(Boss), Boss)

    assert f" {label}: DEX" in fight(False)[0]
    lines, boss = fight(True)
    assert f" {label}: DEX" not in lines and (boss.dazed > 0) == (label == "Rush")


def test_a_spiral_goes_all_round_and_ends_with_its_boss(tmp_path):
    test, ways = arena(tmp_path, "L", 0.6), set()
    boss = test.world.first(Boss)
    while len(ways) < 4:
        test.step()
        ways |= {(e.way[0] > 0, e.way[1] > 0) for e in test.world.events(Attacked) if e.attack == "gyre_bolt"}
        assert test.world.time < 6
    assert test.world.get(boss, Brain).state != "wind_up" and test.world.get(boss, Combatant).power == "grasp"
    checkpoint = test.world.checkpoint()
    for wait in range(7):  # so that in one of these it falls just as a shot is called for
        test.world.restore(checkpoint)
        test.step(wait)
        test.world.emit(Hit(boss, 9999))
        test.step(3)
        assert not test.world.alive(boss)
    assert test.until(lambda: not test.world.each(Blow), 3)


@pytest.mark.parametrize(("letter", "share"), [("O", 1.0), ("L", 0.6)])
@pytest.mark.parametrize("ticks", [20, 55])
def test_a_move_that_has_no_script_as_in_an_earlier_save_goes_on_from_its_age(tmp_path, letter, share, ticks):
    test = arena(tmp_path, letter, share)
    entity = test.world.first(Boss)
    assert test.until(lambda: test.world.get(entity, Boss).move, 9)
    test.step(ticks)

    def rest_of_the_move():
        shots = 0
        while test.world.get(entity, Boss).move:
            test.step()
            shots += sum(event.attack == "gyre_bolt" for event in test.world.events(Attacked))
        return test.world.tick, shots, own(test, Health).hull

    snapshot = test.world.snapshot()
    unbroken = rest_of_the_move()
    test.app.restore(snapshot)
    boss = test.world.get(entity, Boss)
    boss.script.stop(test.world)
    boss.script, boss.speed = ScriptHandle(), 0.0
    assert rest_of_the_move() == pytest.approx(unbroken, abs=1)


@pytest.mark.parametrize(("letter", "share"), [("O", 1.0), ("L", 0.6)])
def test_a_world_can_be_saved_in_each_tick_as_a_boss_falls_during_a_move(tmp_path, letter, share):
    test = arena(tmp_path, letter, share)
    entity = test.world.first(Boss)
    assert test.until(lambda: test.world.get(entity, Boss).move, 9)
    test.step(50)
    script = test.world.get(entity, Boss).script
    test.world.emit(Hit(entity, 9999))
    for _ in range(4):
        test.step()
        test.app.restore(test.world.snapshot())
    assert not test.world.alive(entity) and not script.is_running(test.world)
