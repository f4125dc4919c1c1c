"""The lobby, and the flags."""

import json
import os
import socket
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pytest

from engine import Playtest, Transform
from engine.app.shell.network_screen import NetworkScreen
from engine.kits.flight import Hover
from engine.levels import Levels
from examples.village.village import Hero, Village
from games.rally.rules import Livery
from tests.app.test_campaign import Journey, Trek
from tests.net.conftest import Jog
from tests.net.relay import Relay, loopback
from tests.soak import new_game

ROOT = Path(__file__).parents[2]


def together(plays, condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, [play.screen for play in plays]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "the world ran no tick")  # in a lobby
            for play in plays:
                play.step()


def test_from_the_title_through_a_match_to_a_rematch_and_back(monkeypatch):
    both = host, guest = [Playtest(Jog(), menus=True, size=(640, 360), goal=goal) for goal in (3.0, 99.0)]
    for play, name in zip(both, ("Ann", "Bo")):
        play.choose("Network play")
        play.click("Your name")
        play.type(name)
    host.click("Port")
    host.press(*["backspace"] * 5)
    host.type("127.0.0.1:0")
    host.click("Host")
    monkeypatch.setattr(NetworkScreen, "search_address", f"127.0.0.1:{host.app.network.peer.port}")
    guest.click("Find hosts")
    together(both, guest.app.screens.top._host_lines)
    guest.click(guest.app.screens.top._host_lines()[0])
    together(both, lambda: guest.app.network.peer.admitted)
    host.choose("Start")
    assert "Not everybody is ready" in host.texts() and {"1   Ann", "2   Bo", "Not ready"} <= set(guest.texts())
    guest.choose("Ready")
    for _ in range(2):
        together(both, lambda: host.app.network.peer.all_ready)
        host.choose("Start")
        together(both, lambda: guest.screen == "")
        host.press("escape")  # the match goes on under it
        guest.texts()
        assert [view.eye[2] for view in guest.app.canvas.views] == [12]
        guest.hold("right")
        together(both, lambda: host.screen == guest.screen == "Bo wins")
        guest.hold()
        assert host.world.get(host.world.first(Transform), Transform).position[0] == 0
        for play in both:
            play.choose("Rematch")
    host.choose("Leave")
    host.choose("End the match")
    together(both, lambda: host.screen == guest.screen == "Sample")
    assert "The host has left" in guest.texts() and guest.app.game.options.goal == 99


def test_two_players_buy_change_level_save_quit_and_go_on():
    host = Playtest(Village(), menus=True)

    def with_a_new_guest(*choices):
        guest = Playtest(Village(), menus=True)
        host.app.network.host("127.0.0.1:0", players=2, name="Ann").show_lobby()
        guest.app.network.join(f"127.0.0.1:{host.app.network.peer.port}", name="Bo").show_lobby()
        guest.choose("Ready")
        together((host, guest), lambda: len(host.app.network.peer.members) == 2 and host.app.network.peer.all_ready)
        for label in choices:
            host.choose(label)
        together((host, guest), lambda: host.screen == guest.screen == "" and guest.app.network.peer.ticks > 5)
        return guest

    def walk(play, until, **held):
        play.hold(**held)
        together(both, until)
        play.hold()

    def level_of(play):
        return play.app.runner.world.resource(Levels).current

    both = host, guest = host, with_a_new_guest("Start")
    pose = guest.world.query(Hero, Transform)[1][1][1]
    walk(guest, lambda: pose.position[2] < 0.8, forward=1, left=1)
    guest.press("e")
    for label in ("Continue", "Show me your wares.", "Key: 2", "That is all"):
        together(both, lambda label=label: label in [one.name for one in guest.app.ui.widgets()])
        assert not host.app.ui.widgets()
        guest.click(label)
    walk(host, lambda: level_of(host) == level_of(guest) == "village/cave.toml", forward=1)
    host.press("escape")
    host.choose("Save game")
    host.press("home", *["delete"] * 20)
    host.type("Evening")
    host.click("Save")
    assert not guest.app.save("match-Evening") and not host.app.save()
    host.app.to_title()
    together(both, lambda: host.screen == guest.screen == "The Lantern")
    assert host.app.saves.names() == []

    both = host, guest = host, with_a_new_guest("Load game", "Evening")
    assert level_of(guest) == "village/cave.toml"
    assert [(play.app.game.hero.pack[0], play.app.game.hero.coins) for play in both] == [("", 2), ("key", 0)]
    walk(guest, lambda: level_of(host) == "village/village.toml", back=1)
    together(both, lambda: guest.app.network.peer.ticks > 200)
    assert [play.app.network.peer.resyncs for play in both] == [0, 0]
    for play in both:
        play.app.network.leave()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--host 127.0.0.1:0 --players 9", "for 2 to 8 players"),
        ("--host 127.0.0.1:99999", "is not an address"),
        ("--join 127.0.0.1:1 --host 127.0.0.1:0", "--host cannot be given with --join"),
        ("--players 3", "--players needs --host"),
        ("--host 127.0.0.1:0 --input-delay 11", "from 0 to 10"),
    ],
)
def test_a_mistake_in_the_flags_is_one_line(flags, words):
    with pytest.raises(SystemExit, match=words):
        Jog().main(["--headless", *flags.split()])


@pytest.mark.filterwarnings("ignore:the world ran no tick")
def test_a_game_that_is_not_hosted_opens_no_socket(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    play = Playtest(Jog(), menus=True)
    play.choose("Network play")
    play.step(9)
    assert play.screen == "Network play"


def play_out(folder, program, host_flags, players, ticks, trip, loss, guest_python=(sys.executable,)):
    """Each peer is a process. Returns their reports."""
    with loopback() as spare:
        port = spare.getsockname()[1]
    with Relay(port, trip, loss).running() as relay:
        roles = [([sys.executable], ["--host", f"127.0.0.1:{port}", "--players", str(players), *host_flags.split()])]
        roles += [(guest_python, ["--join", relay.address])] * (players - 1)
        common = ["--headless", "--autoplay", "--ticks", str(ticks), "--password", "x"]
        peers = [
            subprocess.Popen([*python, *program, *common, *role, "--report", folder / f"{n}.json"], cwd=ROOT)
            for n, (python, role) in enumerate(roles)
        ]
        try:
            assert [peer.wait(1500) for peer in peers] == [0] * players
        finally:
            for peer in peers:
                peer.kill()
    reports = [json.loads((folder / f"{n}.json").read_text()) for n in range(players)]
    print(*(report["net"] for report in reports), reports[0]["stats"], sep="\n")
    assert {(one["ticks"], one["state_hash"], one["net"]["resyncs"]) for one in reports} == {
        (ticks, reports[0]["state_hash"], 0)
    }
    assert all(one["net"]["sent_bytes_a_second"] < 10_000 for one in reports[1:])
    return reports


def test_the_template_plays_between_processes_from_one_round_into_the_next(tmp_path):
    host, _ = play_out(tmp_path, ["engine/commands/template/game.py"], "", 2, 600, 0.15, 0.1)
    assert host["net"]["rounds"] >= 2 and host["net"]["rollbacks"] > 0


MODES = [
    ("krk", "", 2, 11_100), ("krk", "--together", 2, 6_000), ("krk", "", 8, 11_100),
    ("rally", "--laps 1", 2, 3_300), ("rally", "--mode tag", 2, 6_000), ("rally", "--laps 1", 8, 4_500),
    ("squad", "--minutes 1", 2, 3_900),
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(("game", "flags", "players", "ticks"), MODES)
def test_bots_finish_each_mode_on_a_bad_network(tmp_path, game, flags, players, ticks):
    reports = play_out(tmp_path, ["-m", f"games.{game}"], flags, players, ticks, 0.15 if players == 2 else 0.05, 0.1)
    assert reports[0]["net"]["rounds"] >= 2  # so the first was finished


@pytest.mark.slow
@pytest.mark.skipif("CENTARI_ELSEWHERE" not in os.environ, reason="docs/contributing.md says what this needs")
def test_linux_plays_windows(tmp_path):
    windows = os.environ["CENTARI_ELSEWHERE"], "windows"
    alone = ["-m", "games.krk", "--headless", "--autoplay", "--ticks", "600"]
    subprocess.run([*windows, *alone], cwd=ROOT, check=True)  # a checkout compiles for longer than a host would wait
    play_out(tmp_path, ["-m", "games.krk"], "--together", 2, 1800, 0.15, 0.1, windows)


@pytest.mark.parametrize(("name", "line", "marks"), [("krk", "Mech", Hover), ("rally", "Car", Livery)])
def test_each_player_has_their_own_choice_and_a_spectator_chooses_whom_to_follow(name, line, marks):
    plays = host, guest, watcher = [Playtest(new_game(name), menus=True, size=(320, 180)) for _ in range(3)]
    host.app.network.host("127.0.0.1:0").show_lobby()
    for play in (guest, watcher):
        play.app.network.join(f"127.0.0.1:{host.app.network.peer.port}", spectate=play is watcher).show_lobby()
    together(plays, lambda: len(guest.app.network.peer.members) == 3)
    guest.choose(line)
    guest.choose("Ready")
    together(plays, lambda: host.app.network.peer.all_ready)
    host.choose("Start")
    together(plays, lambda: watcher.screen == guest.screen == "" and host.app.network.peer.ticks > 5)
    first, second = [part for _, part in watcher.world.each(marks)][-2:]
    assert (first.model != second.model) if name == "rally" else (first.top_speed != second.top_speed)
    eyes = []
    for _ in range(3):
        watcher.texts()
        eyes.append((watcher.app.player, watcher.app.canvas.views[0].camera.player))
        watcher.press("right")
    assert eyes == [(1, 1), (2, 2), (1, 1)]
    host.press("escape")
    for label in ("Guests", "Remove Spectator", "Remove Spectator"):
        host.choose(label)
    together(plays, lambda: watcher.app.network.peer is None)
    for play in plays:
        play.app.network.leave()


def test_a_wrong_password_leads_back_to_the_form_as_it_was_filled_in():
    both = host, guest = [Playtest(Jog(), menus=True, size=(640, 360)) for _ in range(2)]
    host.app.network.host("127.0.0.1:0", password="sesame").show_lobby()
    guest.choose("Network play")
    for field, text in (("Address", f"127.0.0.1:{host.app.network.peer.port}"), ("Password", "sesam")):
        guest.click(field)
        guest.type(text)
    guest.click("Join")
    together(both, lambda: guest.app.network.match.peer.problem and guest.screen == "Network play")
    guest.click("Password")
    guest.type("e")
    guest.click("Join")
    together(both, lambda: guest.app.network.peer.admitted)
    for play in both:
        play.app.network.leave()


def test_a_campaign_is_played_together_and_only_the_host_stores_it(tmp_path):
    folders = tmp_path / "host", tmp_path / "guest"
    both = host, guest = [Playtest(Trek(), menus=True, size=(640, 360), folder=one) for one in folders]
    host.app.network.host("127.0.0.1:0", players=2, name="Ann").show_lobby()
    guest.app.network.join(f"127.0.0.1:{host.app.network.peer.port}", name="Bo").show_lobby()
    together(both, lambda: guest.app.network.peer.admitted)
    host.choose("New campaign")
    for stage in (1, 2, 3):
        host.choose("Boots")
        host.choose("Start")
        assert "WAITING FOR ONE PLAYER" in host.texts()
        guest.choose("Ready" if stage == 1 else "Go on")
        together(both, lambda: guest.screen == host.screen == "")
        assert guest.app.game.options.progress == host.app.game.options.progress == Journey(stage, boots=stage)
        guest.hold("right")
        together(both, lambda: guest.screen and host.screen)
        guest.hold()
        stored = json.loads((folders[0] / "progress.json").read_text())["data"]
        assert stored["label"] == (f"Stage {stage + 1}" if stage < 3 else "")
        host.choose("Next" if stage < 3 else "Finish")
    together(both, lambda: host.screen == "The end")
    guest.choose("Finish")
    together(both, lambda: guest.screen == "The end")
    assert not (folders[1] / "progress.json").exists() and host.app.campaign.times_finished == 1
