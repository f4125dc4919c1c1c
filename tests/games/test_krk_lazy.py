"""Kill or Be Killed needs its player: no input, held keys and camping each lose."""

import itertools
import tomllib

import pytest

from engine import Transform
from engine.content import ASSETS
from engine.kits.combat import Stealth, WaveProgress
from games.krk import KillOrBeKilled
from games.krk.craft import Pilot
from games.krk.judge import Watched
from games.krk.tournament.pickups import Drops
from tests.games.lazy import begun, holding, play, slow

SEEDS = (0, 1, 2)
MECHS = ("slider", "tallon")
PLACES = {"station": (0, 5, 0), "telepod": (300, 5, 300), "corner": (375, 5, -375)}


def defeated(runner, player, seconds=120):
    """The wave in which the player lost."""
    outcome = play(runner, seconds, player)
    assert outcome and not outcome.won
    return runner.world.resource(WaveProgress).number


def parked(place, seed):
    runner = begun(KillOrBeKilled(), seed, mech=MECHS[seed % 2])
    runner.world.get(runner.world.first(Pilot), Transform).position = PLACES[place]
    return runner


def turret(runner):
    """Aims and fires as well as the bot does, but never drives."""
    bot = runner.game.bot()
    return lambda world: {name: value for name, value in bot(world).items() if name in ("left", "right", "fire")}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("key", ["", "fire", "forward", "reverse", "left", "cloak"])
def test_no_input_or_one_held_key_loses(key, seed):
    assert defeated(begun(KillOrBeKilled(), seed), holding(*key.split())) <= 2


@pytest.mark.parametrize(("place", "seed"), [slow(place, seed) for place in PLACES for seed in SEEDS])
def test_parking_and_holding_fire_loses(place, seed):
    assert defeated(parked(place, seed), holding("fire")) <= 2


@pytest.mark.parametrize(("place", "seed"), [slow(place, seed) for place in PLACES for seed in SEEDS])
def test_parking_loses_however_good_the_aim(place, seed):
    runner = parked(place, seed)
    assert defeated(runner, turret(runner)) <= 4


@pytest.mark.parametrize(("seed", "hurried"), [(1, True), *(slow(seed, False) for seed in SEEDS)])
def test_hiding_under_the_cloak_on_the_stations_pad_loses(seed, hurried):
    def hide(world):
        return {"cloak": float(world.tick % 2 and not world.get(world.first(Pilot), Stealth).on)}

    runner = parked("station", seed)
    if hurried:  # to the end of the judge's patience
        judge = runner.game.data.match.judge
        judge.start, runner.world.get(runner.world.first(Pilot), Watched).stayed = 0.0, judge.patience
    assert defeated(runner, hide) == 1


def first_real_bout(seed):
    """The second of the tournament, with the prize that helps a lazy player most."""
    return begun(KillOrBeKilled(), seed, progress={"bout": 1, "prizes": {"The Ram": "plating"}}, mech=MECHS[seed % 2])


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("key", ["", "fire", "forward", "left"])
def test_no_input_or_one_held_key_loses_the_first_real_bout(key, seed):
    defeated(first_real_bout(seed), holding(*key.split()))


@pytest.mark.parametrize(
    ("place", "seed"), [*(slow("station", seed) for seed in SEEDS), slow("telepod", 0), slow("corner", 1)]
)
def test_parking_loses_the_first_real_bout_however_good_the_aim(place, seed):
    runner = first_real_bout(seed)
    runner.world.get(runner.world.first(Pilot), Transform).position = PLACES[place]
    runner.world.resource(Drops).due = 1e9  # it could reach none, and they would draw the bot's aim
    defeated(runner, turret(runner))


@pytest.mark.slow
def test_target_practice_cannot_hurt_a_player_or_run_out_however_long_it_takes():
    runner = begun(KillOrBeKilled(), 0, progress={"bout": 0})
    assert not play(runner, 320, holding()) and not runner.world.stats["hits_taken"]


@pytest.mark.slow
@pytest.mark.parametrize("keys", [("forward", "left"), ("reverse", "right"), ("slide_left", "right")])
def test_circling_with_two_keys_held_is_shot_down_in_the_first_wave(keys):
    assert defeated(begun(KillOrBeKilled(), 1), holding(*keys), seconds=90) == 1


KEYS = ("fire", "forward", "left", "slide_right", "reverse", "right", "slide_left", "secondary", "hop", "cloak")
HELD = [*itertools.combinations(KEYS, 2), *((key,) for key in KEYS), (), ("forward", "left", "fire")]


def later_bout(number):
    """With the first prize on offer before it, and before each earlier bout."""
    bouts = tomllib.loads((ASSETS / "krk/tournament/tournament.toml").read_text())["bouts"][1 : number + 1]
    prizes = {bout["title"]: bout["prizes"][0] for bout in bouts}
    return begun(KillOrBeKilled(), number, progress={"bout": number, "prizes": prizes})


@pytest.mark.slow
@pytest.mark.parametrize("number", range(1, 10))
@pytest.mark.parametrize("keys", HELD, ids="+".join)
def test_no_held_keys_win_a_bout_after_the_first(keys, number):
    defeated(later_bout(number), holding(*keys), seconds=440)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(1, 10))
@pytest.mark.parametrize("share", [(0, 0), (0.75, 0.75), (0.93, -0.93), (0, -0.93)], ids=str)
def test_no_parking_place_wins_a_bout_after_the_first(share, number):
    runner = later_bout(number)
    reach = runner.game.stage().arena.reach
    runner.world.get(runner.world.first(Pilot), Transform).position = share[0] * reach, 5, share[1] * reach
    defeated(runner, holding("fire", "left"), seconds=440)
