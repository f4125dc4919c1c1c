import shutil
from pathlib import Path

import pytest

from engine import EngineError, Playtest
from engine.input import advance
from engine.kits.combat import Health
from engine.kits.tiles import on_map, read_campaign
from games.crawl.combat import Blow, Combatant
from games.crawl.inventory import Inventory
from games.crawl.prowling import Prowler
from games.crawl.spawning import Hero
from tests.games.crawl_tools import Crawl, draw_map, log, own, place, walk
from tests.games.lazy import holding
from tests.games.lazy import play as play_lazily

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def play(tmp_path):
    """Plays a map drawn in letters."""

    def play(*rows, holds="", **options):
        draw_map(tmp_path / "map.tmj", *rows, holds=holds)
        return Playtest(Crawl(), **{"hero": "fighter", "campaign": str(tmp_path / "map.tmj")} | options)

    return play


def test_doors_open_and_gates_need_their_key(play):
    test = play("k..@.+.=.>")
    walk(test, "right", 90)
    assert test.world.stats["doors_opened"] == 1 and "Needs the brass key" in log(test) and place(test)[0] < 7
    walk(test, "left", 100)
    walk(test, "right", 130)
    assert test.world.stats["doors_opened"] == 2 and test.outcome.won


def test_a_chest_gives_what_suits_the_class_and_the_pack_changes_it(play):
    test = play("c.@..>", holds="Flame sword, elf_bow, mail, gold")
    walk(test, "left", 30)
    assert test.world.stats["chests_opened"] == 1 and not own(test, Inventory).count("elf_bow")
    assert (own(test, Combatant).attack, own(test, Combatant).armour) == ("flame_sword", 18)
    test.press("i")
    test.click("Sword")
    assert (test.screen, own(test, Combatant).attack, own(test, Combatant).magic) == ("Pack", "sword", 0)
    test.press("i")
    assert test.screen == ""


def test_traps_call_for_a_save_and_potions_and_fountains_heal(play):
    test = play("f.@^...>")
    test.tap("drink")
    walk(test, "right", 12)
    test.step(600)
    hurt = own(test, Health).hull
    assert hurt < 36 and "Spikes: DEX" in log(test) and own(test, Inventory).count("potion") == 3
    walk(test, "left", 12)
    test.tap("drink")
    assert own(test, Health).hull > hurt and own(test, Inventory).count("potion") == 2
    own(test, Health).hull = 1
    walk(test, "left", 30)
    assert own(test, Health).hull == 40


@pytest.mark.parametrize("hero", ["fighter", "ranger", "wizard"])
def test_each_class_kills_and_the_log_shows_the_rolls(play, hero):
    test = play("@.g#", "...>", hero=hero)
    own(test, Hero).experience = 119
    test.hold("attack", "power")
    assert test.until(lambda: test.world.stats["kills"], 20)
    assert " vs " in log(test) and "Level 2" in log(test) and own(test, Combatant).level == 2


def test_a_dash_goes_through_a_missile(play):
    def hurt(dash):
        test = play(">@....s")
        test.tap("right")
        assert test.until(lambda: any(on_map(test.world, e)[0] < 3.2 for e in test.world.entities(Blow).tolist()), 9)
        test.hold("right", *["dash"] * dash)
        test.step(14)
        return own(test, Health).hull < 40

    assert hurt(False) and not hurt(True)


def test_a_click_walks_round_walls_and_through_doors_or_attacks(play):
    test = play("@#...", ".#...", ".+..>", "###..", "...g.")

    def click(x, y):
        (across, down), _ = test.screenshot() and test.app.canvas.project((x, 0, y))
        test.app.point(across / 1280, down / 720)
        test.press("mouse:left")

    click(3.3, 0.6)
    test.step(100)
    assert place(test) == pytest.approx((3.3, 0.6), abs=0.2)
    click(*on_map(test.world, test.world.first(Prowler)) - (0, 0.4))
    assert test.until(lambda: test.world.stats["kills"], 20)


@pytest.mark.parametrize("action", ["left", "walk"])
def test_steering_or_a_click_elsewhere_calls_off_an_attack_that_is_due(play, action):
    test = play(".....@.g>", hero="ranger")
    own(test, Hero).quarry, own(test, Combatant).cooldown = test.world.first(Prowler), 0.0
    test.hold(action, "point_left")
    test.step(1)
    assert not own(test, Hero).quarry and own(test, Combatant).cooldown <= 0


def test_the_speed_option_acts_at_once(play):
    test = play("@" + "." * 20 + ">", speed=70)
    walk(test, "right", 60)
    assert place(test)[0] - 0.5 == pytest.approx(4.8 * 0.7)
    test.press("escape")
    test.choose("Options")
    test.press("right", "right", "escape", "escape")
    test.step(4)
    walk(test, "right", 60)
    assert place(test)[0] - 0.5 == pytest.approx(4.8 * 1.7)


def test_a_boss_seals_the_stairs_and_can_end_the_game(play):
    test = play("@>..O")
    walk(test, "right", 14)
    assert "Sealed" in log(test)
    assert test.until(lambda: test.screen == "Slain", 90) and not test.outcome.won


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("..>", "there is no start"),
        ("@..", "there is no exit"),
        ("@.#>", r"\(3, 0\): the exit is out of reach"),
        (">@.=.k", r"\(5, 0\): the brass key is out of reach"),
        (">@=.", r"\(2, 0\): this gate has no key"),
    ],
)
def test_a_map_that_cannot_be_played_is_refused_by_its_cell(play, row, words):
    with pytest.raises(EngineError, match=f"map.tmj: {words}"):
        play(row)


def test_a_newcomer_who_reads_the_hints_comes_to_no_harm():
    test = Playtest(Crawl(), hero="wizard", campaign="crawl/gatehouse.tmj")
    test.step(60)
    assert {"Move, or click where to go", "Attack", "Fireball"} <= set(test.texts())
    play_lazily(test.app.runner, 75, holding())  # past the minute after which the dead rise against a loiterer
    assert own(test, Health).hull == 30 and own(test, Hero).torch == 1 and not log(test)
    test.press("f3")
    x, y = place(test) - 0.3
    assert any(text.startswith(f"{x:.4f}, {y:.4f}") for text in test.texts())


def test_a_loaded_game_goes_on_exactly_and_a_run_replays(tmp_path):
    first = Playtest(Crawl(), seed=3, folder=tmp_path, hero="wizard", campaign="crawl/crypt.tmj")
    first.autoplay(4)
    first.app.save()
    first.autoplay(4)
    second = Playtest(Crawl(), folder=tmp_path, campaign="crawl/gatehouse.tmj")
    second.app.load()
    second.app.runner.autoplay = True
    second.until(lambda: second.world.tick == first.world.tick)
    assert second.world.state_hash() == first.world.state_hash()
    again = first.app.runner.build(first.app.runner.round)
    for actions in first.app.runner.round.actions():
        advance(again, actions)
    assert again.state_hash() == first.world.state_hash() and again.stats["kills"]


def test_the_stored_samples_open(tmp_path):
    assert list(read_campaign(SAMPLES / "crawl-campaign.toml").maps) == ["crawl-map.tmj"]
    assert Playtest(Crawl(), campaign=str(SAMPLES / "crawl-campaign.toml")).autoplay(30).won
    shutil.copy(SAMPLES / "crawl.save", tmp_path / "quick.save")
    test = Playtest(Crawl(), folder=tmp_path)
    test.press("f9")
    assert own(test, Hero).map == "crypt.tmj" and test.world.stats["kills"]


def test_the_ending_has_a_screen_of_its_own_before_the_results(tmp_path):
    draw_map(tmp_path / "a.tmj", "@>")
    (tmp_path / "campaign.toml").write_text('maps = ["a.tmj"]\nending = "All is well."')
    test = Playtest(Crawl(), size=(320, 180), campaign=str(tmp_path / "campaign.toml"))
    test.hold("right")
    assert test.until(lambda: test.screen == "Ending", 2) and "All is well." in test.texts()
    test.press("space")
    assert test.until(lambda: test.app.screens.top.age > 2, 3)
    test.press("enter")
    assert test.until(lambda: test.screen == "Victory", 4)
