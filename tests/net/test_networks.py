"""Finding each other, among several machines and routers."""

import json
import sys

import pytest

from engine import EngineError
from engine.net import Guest, Host, invitations
from engine.runner import Runner
from tests.net import namespaces
from tests.net.conftest import Jog

TEMPLATE = "engine/commands/template/game.py"
SEARCH = """
import json, time
from engine.net import Search
search, until = Search(), time.monotonic() + 60
while len(search.poll()) < 3 and time.monotonic() < until:
    time.sleep(0.05)
time.sleep(0.3)
print(json.dumps({offer.name: [address, offer.locked] for address, offer in search.poll().items()}))
"""


@pytest.fixture
def networks():
    if not namespaces.can_be_made():
        pytest.skip("this needs Linux's network namespaces, iproute2 and nftables")
    made = namespaces.Networks()
    yield made
    made.close()


@pytest.fixture(scope="module")
def coturn(tmp_path_factory):
    return namespaces.install_coturn(tmp_path_factory.mktemp("coturn"))


def play(networks, machine, program, *flags):
    return networks.start(machine, sys.executable, *program, "--headless", "--autoplay", *map(str, flags))


def test_hosts_are_found_on_each_adapter_and_joined_by_either_kind_of_address(networks):
    networks.plug("seeker", "wired", "10.1.0.9/24")
    networks.plug("seeker", "wifi", "10.2.0.9/24", "fd02::9/64")
    networks.plug("seeker", "only6")
    networks.plug("ann", "wired", "10.1.0.2/24")
    networks.plug("bo", "wifi", "10.2.0.2/24", "10.2.0.3/24", "fd02::2/64")
    networks.plug("cy", "only6")
    networks.set_up("ip -n seeker route add default via 10.1.0.1")
    common = "--host", 47474, "--ticks", 60
    play(networks, "ann", [TEMPLATE], *common, "--name", "Ann", "--open")
    bo = play(networks, "bo", [TEMPLATE], *common, "--name", "Bo", "--players", 3)
    play(networks, "cy", [TEMPLATE], *common, "--name", "Cy", "--password", "own")
    password = bo.stdout.readline().split()[-1]
    found = json.loads(networks.start("seeker", sys.executable, "-c", SEARCH).stdout.read())
    assert (found["Ann"], found["Bo"]) == (["10.1.0.2:47474", False], ["10.2.0.2:47474", True])
    assert found["Cy"][0].startswith("[fe80::")
    calls = [("10.2.0.3", password), ("fd02::2", password), (found["Cy"][0], "own")]  # Bo answers from 10.2.0.2
    guests = [
        play(networks, "seeker", [TEMPLATE], "--join", address, "--password", word, "--ticks", 60)
        for address, word in calls
    ]
    assert [guest.wait(200) for guest in guests] == [0, 0, 0]


def text_from(process):
    return next(line for line in process.stdout if line.startswith("centari-")).strip()


def invite_and_play(networks, folder, program, server, friends, ticks, *host_flags):
    """Each invitation and reply is carried by hand, from one terminal to another. Returns the reports."""
    machines = ["pc1", *friends]
    common = [["--ticks", ticks, "--report", folder / f"{machine}.json"] for machine in machines]
    hosting = "--host", 47474, "--players", len(machines), "--ice-server", server, *host_flags
    peers = [host := play(networks, "pc1", program, *hosting, *common[0])]
    for machine, flags in zip(friends, common[1:]):
        peers.append(friend := play(networks, machine, program, "--join", text_from(host), *flags))
        print(text_from(friend), file=host.stdin, flush=True)
    assert all(peer.wait(90 + ticks / 10) == 0 for peer in reversed(peers))
    reports = [json.loads((folder / f"{machine}.json").read_text()) for machine in machines]
    print(*(report["net"] for report in reports), reports[0]["stats"], sep="\n")
    assert {(one["ticks"], one["state_hash"], one["net"]["resyncs"]) for one in reports} == {
        (ticks, reports[0]["state_hash"], 0)
    }
    return reports


@pytest.mark.parametrize(("server", "symmetric"), [("stun:", False), ("turn:ann:open@", True)])
def test_a_friend_behind_another_router_joins_by_an_invitation(networks, coturn, tmp_path, server, symmetric):
    networks.turn_server(coturn, tmp_path)
    networks.home(1, symmetric=symmetric)
    networks.home(2, symmetric=symmetric)
    invite_and_play(networks, tmp_path, [TEMPLATE], server + namespaces.SERVER, ["pc2"], 120)


@pytest.mark.slow
def test_three_race_to_the_results_between_separate_networks_at_a_tenth_lost(networks, coturn, tmp_path):
    networks.turn_server(coturn, tmp_path)
    for number in (1, 2, 3):
        networks.home(number, symmetric=number == 3, loss=10)
    server = f"turn:ann:open@{namespaces.SERVER}"
    reports = invite_and_play(networks, tmp_path, ["-m", "games.rally"], server, ["pc2", "pc3"], 4200, "--laps", 1)
    assert reports[0]["net"]["rounds"] >= 2  # so the first was finished


CARD = invitations._Card("name", "user", "k" * 22, ["a 1 udp 1 192.0.2.1 9 typ host"], "stun:192.0.2.2", "sesame")


def test_an_invitation_survives_what_a_chat_program_does_to_it():
    text = invitations._written(invitations.INVITATION, CARD)
    mangled = f'Join me! "{text[:70].upper()}\r\n  {text[70:]}".\n'
    assert invitations._read(invitations.INVITATION, mangled) == CARD


def test_a_text_that_is_cut_short_or_is_of_the_other_kind_is_refused_by_name():
    invitation, reply = (invitations._written(start, CARD) for start in (invitations.INVITATION, invitations.REPLY))
    for text, words in ((invitation[:-9], "not all of an invitation"), (reply, "not an invitation")):
        with pytest.raises(EngineError, match=words):
            Guest(Runner(Jog()), text)
    with Host(Runner(Jog()), "127.0.0.1:0") as host, pytest.raises(EngineError, match="not the reply to an invitation"):
        host.accept(reply)
