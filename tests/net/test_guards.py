"""What a stranger, or a peer who misbehaves, can do to a match on the loopback."""

import random
import struct
import zlib

import msgspec
import pytest

from engine import Actions
from engine.net import addresses, handshake, link
from engine.net.messages import Available, Goodbye, Inputs, Member, Piece, Roster, RoundState, Status, Want
from engine.runner.options import pack_options
from tests.net.relay import loopback, waiting
from tests.net.test_match import started


def mutated(rng, data):
    data = bytearray(data[: rng.choice([len(data), rng.randrange(len(data) + 1)])])
    for _ in range(rng.randrange(1, 4)) if data else ():
        data[rng.randrange(len(data))] ^= rng.randrange(1, 256)
    return bytes(data)


def test_a_strangers_packets_change_nothing_and_draw_no_larger_reply(table):
    (match, _), rng = started(table), random.Random(0)
    real = [data for _, data, to in match.relay.log if to == match.relay.host]
    with loopback() as stranger:
        for n in range(1500):
            data = real[n] if n < len(real) else mutated(rng, rng.choice(real[:4] if n % 2 else real))
            stranger.sendto(data, match.relay.host)
            match.step(n % 10 == 0)
            match.host.poll()
            assert sum(len(reply) for reply, _ in waiting(stranger)) <= len(data)
    assert len(match.host.members) == 2 and len(match.finish(match.host.ticks + 30)) == 1


def test_forged_and_stale_packets_from_a_peers_own_address_change_nothing(table):
    (match, guest), rng = started(table), random.Random(0)
    old = list(match.relay.log)
    for _ in range(100):
        for source, data, to in rng.sample(old, 4):
            source.sendto(rng.choice([data, mutated(rng, data)]), to)
        match.step()
    assert len(match.finish(200)) == 1 and match.news == ["Player 2 has joined"]
    match.peers.remove(guest)
    guest.close()
    match.step(3)
    for source, data, to in old:
        source.sendto(data, to)
    match.step(3)
    assert len(match.host.members) == 1  # its old JOIN does not seat it again


def test_calls_are_answered_at_a_limited_rate(table):
    match = table()
    with loopback() as stranger:
        for _ in range(100):
            stranger.sendto(handshake.hello(b""), match.relay.host)
            match.host.poll()
        assert len(list(waiting(stranger))) == 30


def test_a_guest_acts_only_for_itself_within_range_and_not_far_ahead(table):
    match, guest, _ = started(table, 2)
    match.peers.remove(guest)
    timeline, row = match.host.timeline, struct.pack("<BH", match.host.timeline.codec.names.index("left"), 65535)
    ends = [stream.end for stream in timeline.streams]
    for first in range(0, 3000, 100):
        guest._host.link.send([Inputs(1, player, first, [row] + [None] * 119) for player in range(9)])
        match.relay.pump()
        match.host.poll()
    assert [stream.end for stream in timeline.streams] == [ends[0], timeline.confirmed + 601, ends[2]]
    before = timeline.confirmed
    match.step(30)
    assert timeline.confirmed - before <= 34
    assert match.host.runner.world.resource(Actions).player(2).now == {"left": 1.0}


@pytest.mark.parametrize("to_host", [True, False])
def test_no_sealed_nonsense_raises(table, to_host):
    (match, guest), rng = started(table), random.Random(1)
    messages = [
        Inputs(1, 2, 9, [b"\0\0\1", None]), Status(9999, 5, 1, 9, [9, 9], 3, True, 2, 1, (60, b"x")), Want(1, [0, 7]),
        Roster(2, 2, [Member("a", 1, True, 3)]), Available(2, 9), Piece(2, 0, b"123456789"),
    ]  # fmt: skip
    channel = guest._host.link if to_host else match.host._remotes()[0].link
    for n in range(3000):
        plain = mutated(rng, msgspec.msgpack.encode(rng.sample(messages, 2)))
        addresses.transmit(channel._socket, link.SEALED + channel.seal(plain), channel._to)
        match.step(n % 20 == 0)
    assert match.host.playing and not match.host.problem


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (b"rubbish", "cannot be used"),
        (
            RoundState(7, 0, 1, pack_options({"goal": 4.0}), ["a", "b"], 60, b"rubbish"),
            "the snapshot cannot be restored",
        ),
        (RoundState(7, 0, 1, pack_options({"goal": "far"}), ["a", "b"]), "the option goal"),
    ],
)
def test_a_bad_state_from_the_host_is_refused(table, state, words):
    match, guest = started(table)
    data = state if isinstance(state, bytes) else zlib.compress(msgspec.msgpack.encode(state))
    match.host._remotes()[0].link.send([Available(99, len(data)), Piece(99, 0, data)])
    match.until(lambda: guest.problem)
    assert words in guest.problem


def test_words_from_a_peer_stay_plain_text(table):
    match = table()
    guest = match.join(name="\x1b[2J{0}%s\n")
    match.host._remotes()[0].link.send([Goodbye("\x1b[31mgone\r")])
    match.until(lambda: guest.problem)
    assert (match.host.members[1].name, guest.problem) == ("[2J{0}%s", "[31mgone")


def test_a_small_state_that_would_unpack_to_gigabytes_is_refused(table):
    match, guest = started(table)
    many_lists = b"\xdd\x04\0\0\0" + b"\x90" * (1 << 26)
    match.host._give(match.host._remotes()[0], RoundState(7, 0, 1, pack_options({}), ["a", "b"], 60, many_lists))
    match.until(lambda: guest.problem)
    assert "the snapshot cannot be restored" in guest.problem and "over" in guest.problem
