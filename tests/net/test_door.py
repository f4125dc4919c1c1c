"""Who gets in."""

import pytest

from engine import EngineError
from engine.net import Host, addresses, handshake
from engine.runner import Runner
from tests.net.conftest import Jog
from tests.net.relay import loopback


def locked(table):
    match = table(3)
    match.host._door.make_up_password()  # as on any address but the loopback
    return match


def test_a_password_that_was_made_up_may_be_typed_loosely(table):
    match = locked(table)
    password = match.host.password
    assert len(password) == 6 and password != handshake.new_password()
    assert "needs a password" in match.join().problem
    assert match.join(password=f" {password[:3].upper()} {password[3:]} ").seat == 2


def test_wrong_guesses_are_limited_and_one_past_the_limit_is_not_tried(table):
    match = table(password="sesame")
    problems = [match.join(password=f"guess {n}").problem for n in range(6)]
    assert ["is wrong" in problem for problem in problems] == [True] * 5 + [False]
    assert "too many wrong passwords" in match.join(password="sesame").problem
    match.now += 10
    assert match.join(password="sesame").seat == 2


def test_a_false_host_gets_one_guess_however_often_it_answers(table):
    match = table(password="a guess")
    refusals = []
    match.host._door._judge = lambda *_: refusals.append(1) or match.host._door._exchanges.clear() or " "
    guest = match.join(password="sesame")
    match.step(300)
    joins = {data for _, data, to in match.relay.log if to == match.relay.host and data[:1] == handshake.JOIN}
    assert len(joins) == 1 and not guest.admitted


def test_a_guest_with_a_password_does_not_join_a_host_that_has_none(table):
    assert "has no password" in table().join(password="sesame").problem


def test_a_removed_guest_is_told_and_cannot_come_back(table):
    match = locked(table)
    first = match.host.password
    pest = match.join(name="Pest", password=first)
    match.host.remove(match.host.members[1])
    match.until(lambda: pest.problem)
    assert pest.problem == "the host has removed you" and "is wrong" in match.join(password=first).problem
    assert match.join(name="Friend", password=match.host.password).seat == 2

    match = table(password="sesame")
    pest = match.join(name="Pest", password="sesame")
    listed = match.host.members[1]
    match.peers.remove(pest)
    pest.close()
    match.until(lambda: len(match.host.members) == 1)
    match.host.remove(listed)
    assert "you were removed" in match.join(name="Pest", password="sesame").problem


def test_a_guest_hears_a_host_that_answers_from_another_address(table):
    match = table()
    with loopback() as other:
        carry = match.relay._carry
        match.relay._carry = lambda source, data, to: carry(other if source is match.relay.front else source, data, to)
        assert match.join().seat == 2


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"open": True, "password": "x"}, "both be open"),
        ({"ice_server": "example.org"}, "should be like stun:"),
        ({"ice_server": "turn:example.org"}, "turn:USER:PASSWORD@"),
    ],
)
def test_settings_that_make_no_sense_are_refused(settings, words):
    with pytest.raises(EngineError, match=words):
        Host(Runner(Jog()), "127.0.0.1:0", **settings)


@pytest.mark.parametrize(
    ("text", "written"),
    [("fd00::5", "[fd00::5]:47474"), (" [FD00::5]:9 ", "[fd00::5]:9"), ("10.0.0.1", "10.0.0.1:47474")],
)
def test_addresses_of_both_kinds_are_read(text, written):
    assert addresses.written(addresses.resolve(text)[1]) == written
