"""Light decides fights, and what lies below the Hollow Throne does what the manual says."""

import numpy as np
import pytest

from engine import EngineError, Playtest, Transform
from engine.ai import Brain
from engine.kits.combat import Health, Hit
from engine.kits.tiles import Figure, on_map
from engine.scene import Sprite
from games.crawl import aims, torches
from games.crawl.combat import Attacked, Blow, Combatant, Rolled
from games.crawl.orders import FinishQuest, TakeQuest
from games.crawl.people import quests
from games.crawl.prowling import Prowler
from games.crawl.spawning import Hero, Risen
from tests.games.crawl_tools import Crawl, draw_map, log, own, place, walk

DARK = {"ambient": "#202030"}
YARD = ["." * 9] * 2


@pytest.fixture
def play(tmp_path):
    def play(*rows, hero="fighter", given=DARK, **more):
        return Playtest(Crawl(), hero=hero, campaign=str(draw_map(tmp_path / "map.tmj", *rows, given=given, **more)))

    return play


def monsters(test):
    return sorted(one.kind for _, (one, _) in test.world.query(Combatant, Prowler))


def roll_for(test, blow):
    test.world.emit(blow)
    assert test.until(lambda: test.world.events(Rolled), 1)
    (rolled,) = test.world.events(Rolled)
    test.step()
    return rolled


def test_a_torch_burns_down_once_the_hero_has_moved_and_is_lit_again_at_a_fire(play):
    test = play("B.....@..>")
    test.step(120)
    assert own(test, Hero).torch == 1
    test.tap("right")
    test.step(9 * 60)
    assert own(test, Hero).torch == pytest.approx(1 - 9 / 90, abs=0.003)
    own(test, Hero).torch = 0.01
    test.step(70)
    assert torches.GONE_OUT in log(test) and not own(test, Combatant).lit
    walk(test, "left", 60)
    assert own(test, Hero).torch == 1 and own(test, Combatant).lit


def test_no_torch_burns_on_a_bright_map(play):
    test = play("@" + "." * 12 + "r>", given={})
    test.tap("right")
    test.step(30)
    assert own(test, Hero).torch == 1 and test.world.get(test.world.first(Prowler), Combatant).lit


def test_the_dark_is_worth_five_on_each_roll_and_a_wall_keeps_light_off(play):
    test = play("@.#N.......", "..#########", "..........>", kinds={"N": "nest"})
    hero, nest = test.world.first(Hero), test.world.first(Prowler)
    test.step(12)
    assert roll_for(test, Blow("sword", "fighter", side=0, skill=7, target=nest)).check.bonus == 2
    assert roll_for(test, Blow("bite", "rat", side=1, skill=7, target=hero)).check.bonus == 7
    own(test, Hero).torch = 0
    test.step(12)
    assert roll_for(test, Blow("bite", "rat", side=1, skill=7, target=hero)).check.bonus == 12
    assert roll_for(test, Blow("hex", "rat", side=1, skill=7, target=hero)).check.target == 22


def test_a_shade_is_wounded_only_in_the_light(play):
    test = play("@.S..>", kinds={"S": "shade"})
    blow = Blow("staff", "fighter", side=0, target=test.world.first(Prowler))
    test.step(12)
    assert roll_for(test, blow).damage > 0
    own(test, Hero).torch = 0
    test.step(12)
    assert roll_for(test, blow).damage == 0 and "(shrouded)" in log(test)


def test_a_moth_smothers_the_torch_and_an_eclipse_puts_out_braziers(play):
    test = play("b.@......>", "#########N", kinds={"b": "cold_brazier", "N": "nest"})
    while not roll_for(test, Blow("smother", "moth", side=1, skill=99, target=test.world.first(Hero))).damage:
        pass
    test.step()
    assert own(test, Hero).torch == pytest.approx(0.65)
    walk(test, "left", 30)
    assert len(torches.fires(test.world)) == 1 and own(test, Hero).torch == 1
    test.world.emit(Attacked(test.world.first(Prowler), "eclipse", (1.0, 0.0)))
    walk(test, "left", 20)
    assert not len(torches.fires(test.world)) and own(test, Hero).torch == 0 and "Needs a burning torch" in log(test)


def test_a_beacon_seals_the_stairs_springs_its_ambush_across_a_save_and_counts_for_a_quest(play):
    kinds = {"x": "beacon", "E": "lamplighter"}
    test = play("xxxE.....", "..@>....B", *YARD, kinds=kinds, wakes="rat")
    rules = test.app.game.rules
    walk(test, "right", 12)
    assert "Sealed. Light the beacons: 3 left" in log(test) and not test.outcome
    own(test, Transform).position = 2.5, 0, 1.35
    walk(test, "left", 20)
    walk(test, "right", 18)
    test.app.restore(test.world.snapshot())
    assert aims.aim(test.world, rules) == "Find the stairs down" and not monsters(test)
    for command in (TakeQuest(), FinishQuest()):
        test.app.send(command)
        test.step(2)
    test.step(90)
    assert monsters(test) == ["rat"] * 3 and quests(test.world) == {"lamplighter": True}


def test_a_dark_map_with_a_beacon_and_no_fire_is_refused(play):
    with pytest.raises(EngineError, match="the beacon needs a fire"):
        play("x.@>", kinds={"x": "beacon"})
    with pytest.raises(EngineError, match="there is no monster 'dodo'"):
        play("c.@>", wakes="dodo")


def test_mire_slows_a_walk_and_ice_carries_it_on(play):
    mire = play("%@" + "%" * 9 + ">", tiles={"%": "mire", "@": "mire"})
    walk(mire, "right", 60)
    assert place(mire)[0] - 1.5 == pytest.approx(4.8 * 0.6)
    ice = play("%@" + "%" * 12 + ">", tiles={"%": "ice", "@": "ice"})
    walk(ice, "right", 90)
    let_go = place(ice)[0]
    ice.step(90)
    assert place(ice)[0] - let_go == pytest.approx(4.8 / 3.5, abs=0.2)  # a speed that decays goes speed / rate


def test_an_ooze_splits_and_a_beetle_blasts_whoever_stays_beside_it(play):
    test = play("@b......>", "########.", "z........", kinds={"z": "ooze", "b": "beetle"})
    for monster in test.world.entities(Prowler).tolist():
        test.world.emit(Hit(monster, 999))
    test.step(30)
    assert monsters(test) == ["oozelet"] * 2 and "Bomb" not in log(test)
    test.step(40)
    assert "Bomb: DEX" in log(test)


def test_a_shield_turns_a_plain_blow_from_the_front_only(play):
    test = play(".@A..", "....>", kinds={"A": "automaton"})
    automaton, start = test.world.first(Prowler), test.world.checkpoint()

    def foiled(attack, facing):
        test.app.restore(start)
        own(test, Combatant).magic = 50
        test.world.get(automaton, Figure).facing = facing
        test.world.add(automaton, Brain("notice"))
        test.world.emit(Attacked(test.world.first(Hero), attack, (1.0, 0.0)))
        assert test.until(lambda: test.world.events(Rolled), 1)
        return test.world.events(Rolled)[0].foiled

    assert [foiled("sword", (-1, 0)), foiled("sword", (1, 0)), foiled("whirlwind", (-1, 0))] == ["Blocked", "", ""]


def test_a_witch_mends_a_nest_hatches_a_priest_blinks_and_a_mimic_keeps_still(play):
    kinds = {"w": "witch", "N": "nest", "j": "jackal", "m": "mimic"}
    test = play(*YARD, "...@...wj", "m.......N", ">........", kinds=kinds)
    world = test.world
    named = {one.kind: entity for entity, one in world.each(Combatant)}
    world.get(named["nest"], Health).hull = 1
    for kind, attack in (("witch", "mend"), ("nest", "hatch"), ("jackal", "blink")):
        world.emit(Attacked(named[kind], attack, (1.0, 0.0)))
    test.step(40)
    assert 7 <= world.get(named["nest"], Health).hull <= 49 and on_map(world, named["jackal"])[0] < place(test)[0]
    assert world.get(world.first(Risen), Combatant).kind == "wasp"
    test.step(240)
    assert tuple(on_map(world, named["mimic"])) == (0.5, 3.5)


def test_a_small_monster_stands_out_from_the_floor_in_the_light_and_can_be_made_out_in_the_dark(tmp_path):
    rows = "." * 19, "r........@.r......>", "." * 19
    path = draw_map(tmp_path / "map.tmj", *rows, given={"ambient": "#30345c"})
    test = Playtest(Crawl(), hero="fighter", size=(480, 270), campaign=str(path))
    test.step(12)
    test.app.hud = lambda canvas, world: None
    contrasts = []
    for rat in test.world.entities(Prowler).tolist():
        before = np.array(test.screenshot().convert("L"), float)
        test.world.get(rat, Sprite).visible = False
        contrasts.append((before - np.array(test.screenshot().convert("L"), float)).clip(0).max())
    assert contrasts[0] > 40 and contrasts[1] > 90
