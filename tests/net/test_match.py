from dataclasses import replace

import numpy as np
import pytest

from engine import Actions, EngineError, Playtest, System, Transform
from engine.input import Players, advance, command_action
from engine.net import Guest, Search
from engine.net.timeline import MAX_PREDICTION
from engine.runner import Runner
from tests.app.sample import Sample
from tests.input.test_commands import Buy, Heard, Shop
from tests.net.conftest import Jog, Jogger


def started(table, guests=1, **more):
    match = table(guests + 1, **more)
    joined = [match.join() for _ in range(guests)]
    match.start()
    match.until(lambda: all(guest.ticks > 5 for guest in joined))
    return match, *joined


def jogger(world, number):
    return next(parts for _, parts in world.query(Jogger, Transform) if parts[0].number == number)


@pytest.mark.parametrize(("guests", "trip", "loss"), [(1, 0.15, 0.1), (7, 0.05, 0.1), (2, 0.3, 0.3)])
def test_all_end_where_one_machine_with_the_same_input_does(table, guests, trip, loss):
    match, *_ = started(table, guests, trip=trip, loss=loss)
    hashes, game = match.finish(200), Jog()
    alone = Runner(game).build(match.host.runner.round)
    for _ in range(200):
        advance(
            alone, {k: v for n in range(1, guests + 2) for k, v in Actions.of_player(n, game.bot_for(n)(alone)).items()}
        )
    assert hashes == {alone.state_hash()} == {peer.timeline.world.state_hash() for peer in match.peers}
    assert all(peer.report()["rollbacks"] > 5 and peer.resyncs == 0 for peer in match.peers)


def test_at_150_ms_play_keeps_its_pace_and_a_guest_sends_little(table):
    match, guest = started(table, trip=0.15, loss=0.1)
    match.step(120)
    before = guest.timeline.head
    match.step(300)
    assert guest.timeline.head - before >= 290 and abs(guest.timeline.head - match.host.timeline.head) <= 4
    assert guest.report()["sent_bytes_a_second"] < 5000 and guest.report()["ping_ms"] == pytest.approx(170, abs=30)


@pytest.mark.parametrize("delay", [0, 3])
def test_own_input_answers_after_the_delay_alone(table, delay):
    match = table(trip=0.15)
    guest = match.join(delay=delay)
    match.hands[guest] = lambda world: {"fire": float(world.tick >= 60)}
    match.start()
    match.until(lambda: guest.timeline and jogger(guest.timeline.world, 2)[0].shots)
    assert guest.timeline.head == 61 + delay and guest.timeline.confirmed < 61 + delay


def test_each_shot_sounds_once_and_corrections_are_gradual(table):
    match, guest = started(table, trip=0.15, loss=0.1)
    match.hands[match.host] = lambda world: {
        "fire": float(world.tick % 40 < 9),
        ("left", "right")[world.tick // 30 % 2]: 1,
    }
    guest.timeline.limit = match.host.timeline.limit = 400
    heard, shown, true = 0, [], []
    while guest.playing:
        match.step()
        heard += len(guest.timeline.cues.take())
        true.append(jogger(guest.timeline.world, 1)[1].position[0])
        with guest.timeline.smoother.applied():
            shown.append(jogger(guest.timeline.world, 1)[1].position[0])
    assert heard == sum(one.shots for _, one in guest.runner.world.each(Jogger)) >= 20
    assert np.abs(np.diff(shown)).max() < np.abs(np.diff(true)).max() / 2.5


def test_a_peer_that_hears_nothing_waits(table):
    match, guest = started(table)
    match.relay.loss = 1.0
    match.step(120)
    assert guest.timeline.head - guest.timeline.confirmed == MAX_PREDICTION
    match.relay.loss = 0.0
    assert len(match.finish(150)) == 1


def test_a_difference_is_named_and_mended(table):
    match, guest = started(table, trip=0.1, loss=0.1)
    jogger(guest.runner.world, 1)[0].luck += 1
    assert len(match.finish(300)) == 1 and guest.resyncs == match.host.resyncs == 1
    assert any("at tick 60: Jogger.luck of entity" in line for line in match.news)


def test_a_bot_stands_in_until_a_player_comes_back_and_a_spectator_may_come_late(table):
    match = table(3, trip=0.08, loss=0.1)
    first, second = match.join(name="Ann"), match.join(name="Bo")
    match.start()
    match.step(100)
    for guest in (first, second):
        match.peers.remove(guest)
    first.close()  # the second just falls silent
    second._closed.set()
    match.until(lambda: match.host.ticks > 200)
    assert {"Ann has left, and a bot takes over", "Bo has lost the connection, and a bot takes over"} <= set(match.news)
    back, watcher = match.join(name="Bo"), match.join(spectate=True)
    match.hands[back] = match.hands[watcher] = lambda world: {"left": 1}
    match.step(240)
    assert (back.seat, watcher.seat) == (3, 0) and len(match.finish(match.host.ticks + 60)) == 1
    world = watcher.runner.world
    assert jogger(world, 3)[1].position[0] < jogger(world, 2)[1].position[0] - 10


def test_a_guest_is_told_when_the_host_goes(table):
    match, guest = started(table)
    match.peers.remove(match.host)
    match.host.close()
    match.until(lambda: guest.problem)
    assert guest.problem == "the host has left"


def test_in_a_game_for_one_all_share_the_controls(table):
    match, guest = started(table, game=Sample)
    match.hands = {match.host: lambda world: {}, guest: lambda world: {"left": 1}}
    assert len(match.finish(200)) == 1 and match.host.runner.world.resource(Actions).now == {"left": 1}


def test_a_wrong_game_password_or_data_file_is_refused_with_the_reason(table, tmp_path):
    class Other(Jog):
        name, asset_folders = "other", [tmp_path]

    class Altered(Jog):
        def effect_files(self):
            return [*super().effect_files()[:1], tmp_path / "effects.toml"]

    (tmp_path / "other").mkdir()
    for name in ("other/controls.toml", "effects.toml"):
        (tmp_path / name).touch()
    match = table(password="sesame")
    assert "plays sample on Centari" in match.join(Other, password="sesame").problem
    assert "needs a password" in match.join().problem and "password is wrong" in match.join(password="Sesame").problem
    assert "effects.toml" in match.join(Altered, password="sesame").problem
    assert match.join(password="sesame").seat == 2 and not any(b"sesame" in data for _, data, _ in match.relay.log)


def test_a_guest_gives_up_on_a_silent_address_but_not_for_its_own_slowness(table):
    match = table(loss=1.0)
    assert "no host answers at 127.0.0.1" in match.join().problem
    match.relay.loss = 0.0
    match.peers.append(slow := match.stack.enter_context(Guest(Runner(Jog()), match.relay.address, clock=match.clock)))
    match.now += 60
    match.until(lambda: slow.admitted)
    assert not slow.problem


def test_a_search_finds_a_host(table):
    match = table(4, name="Ann\x1b")
    search = Search(f"127.0.0.1:{match.host.port}")
    match.until(search.poll)
    (offer,) = search.poll().values()
    search.close()
    assert (offer.game, offer.name, offer.present, offer.players, offer.locked) == ("sample", "Ann", 1, 4, False)


@pytest.mark.filterwarnings("ignore:.*no system serves it")
def test_the_sync_test_names_what_a_system_keeps():
    class Forgetful(System):
        def __init__(self):
            self.turns = 0

        def process(self, dt):
            self.turns += self.world.tick >= 3
            self.world.stats["turns"] = self.turns

    class Leaky(Sample):
        def systems(self):
            return [Forgetful()]

    with pytest.raises(EngineError, match=r"tick 3 went differently.*world.stats.*Forgetful.turns changed"):
        Playtest(Leaky(), sync_test=True).step(9)
    plain, tested = Playtest(Sample()), Playtest(Sample(), sync_test=True)
    assert plain.autoplay() == tested.autoplay() and plain.world.state_hash() == tested.world.state_hash()


def test_a_player_who_is_back_at_once_after_a_crash_gets_the_seat(table):
    match = table(3)
    ben, _ = match.join(name="Ben"), match.join(name="Al")
    match.start()
    match.step(60)
    match.peers.remove(ben)
    ben.socket.close()
    waiting, back = match.join(name="Cy"), match.join(name="Ben")
    match.hands[back] = lambda world: {"left": 1}
    assert back.seat == 0
    match.until(lambda: back.seat == 2 and jogger(match.host.runner.world, 2)[1].position[0] < -5)
    assert waiting.seat == 0 and len(match.finish(match.host.ticks + 60)) == 1


def test_a_host_that_hangs_is_told_of_and_then_given_up(table):
    match, guest = started(table)
    match.step(100)
    match.peers.remove(match.host)
    for _ in range(70):
        match.host._remotes()[0].link.send([])  # as its heartbeat does
        match.step(60)
        assert ("Waiting for the host" in match.news) == (match.now > 5.5) or 4 < match.now < 7
    assert guest.problem == "the host has stopped responding" and match.news.count("Waiting for the host") == 1
    (runner := Runner(Jog())).play_back(guest.replay(), "the match")
    while not runner.playback_over:
        runner.step()
    assert runner.world.tick > 100 and runner.world.state_hash() == guest.runner.world.state_hash()


def test_a_guest_that_never_agrees_is_told_so_and_not_corrected_for_ever(table):
    match, guest = started(table)
    guest.runner.on_tick = lambda world: world.stats.update(drift=1)
    match.until(lambda: guest.problem)
    assert "keeps going differently" in guest.problem and match.host.resyncs == 5


class Shod(Jog):
    def player_choices(self):
        return {"shoes": {"Boots": "boots", "Spikes": "spikes"}}


def test_each_player_chooses_alone_and_only_what_is_offered(table):
    match = table(4, game=Shod)
    honest, wishful = match.join(), match.join()
    honest.choices["shoes"], wishful.choices["shoes"] = "spikes", "wings"
    match.step(10)
    assert [member.chosen for member in honest.members] == ["Boots", "Spikes", "Boots"]
    match.start()
    match.until(lambda: honest.ticks and wishful.ticks)
    chosen = [Players.choices(honest.runner.world, number)["shoes"] for number in (1, 2, 3, 4)]
    assert chosen == ["boots", "spikes", "boots", "boots"] and len(match.finish(60)) == 1


def test_a_match_that_is_hosted_from_a_save_keeps_the_choices_that_were_saved(table):
    first = table(3, game=Shod)
    first.join().choices["shoes"] = "spikes"
    first.step(10)
    first.start()
    first.until(lambda: first.host.ticks > 5)
    saved = replace(first.host.runner.round, snapshot=first.host.runner.world.snapshot())
    match = table(3, game=Shod)
    guest = match.join()
    match.host.choices["shoes"] = "spikes"  # which a bot would take too, so that every seat now differs
    match.until(lambda: match.host.all_ready)
    match.host.start(saved)
    match.until(lambda: guest.ticks)
    expected = [{"shoes": "boots"}, {"shoes": "spikes"}, {"shoes": "boots"}]
    for peer in match.peers:
        assert [Players.choices(peer.runner.world, number) for number in (1, 2, 3)] == expected
        assert peer.runner.round.choices == expected  # what the next save holds


def test_each_players_commands_arrive_once_and_in_order_under_loss(table):
    class Market(Shop):
        max_players = 2

    match, guest = started(table, trip=0.15, loss=0.2, game=Market)
    orders = {peer: [Buy("x" * 750 + str(n)) for n in range(12)] for peer in match.peers}
    for peer, own in orders.items():
        waiting = list(map(command_action, own))
        match.hands[peer] = lambda world, waiting=waiting: {waiting.pop(0): 1.0, "fire": 1.0} if waiting else {}
    assert len(match.finish(200)) == 1
    heard = guest.runner.world.resource(Heard).commands
    for peer, own in orders.items():
        assert [one.item for one in heard if one.player == peer.seat] == [one.item for one in own]
