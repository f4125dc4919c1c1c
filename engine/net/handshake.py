"""How a guest gets a sealed channel to a host.

    HELLO    guest   MAGIC, a token, and padding, so that no answer is larger
    OFFER    host    the token, the host's id, a cookie for the guest's address, an `Offer`
    KNOCK    guest   the cookie, its half of a SPAKE2 exchange, and padding
    ANSWER   host    the cookie, the other half
    JOIN     guest   the start of that half, a sealed `Request`, and padding
    REFUSED  host    the cookie, the reason

SPAKE2 gives both the same key only if both have the same password, and tells a false host or a false guest no more than
whether its one guess was right. The guest is the first to use the key, so the host counts every wrong guess.
"""

import hashlib
import hmac
import math
import secrets
import socket
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from spake2 import SPAKE2_A, SPAKE2_B

from engine.net.addresses import Address, ip_of, transmit
from engine.net.link import Allowance, Clock, Link
from engine.net.messages import Offer, Request, decoded, printable

K = TypeVar("K")
V = TypeVar("V")
MAGIC = b"Centari1"
HELLO, OFFER, JOIN, REFUSED, KNOCK, ANSWER = b"\0", b"\1", b"\2", b"\3", b"\5", b"\6"
CALL = 400  # bytes that a HELLO, a KNOCK and a JOIN must have at least
TOKEN, HOST_ID, COOKIE, HALF = 8, 32, 16, 33  # their lengths
_COOKIE_SECONDS = 15  # a cookie holds for one or two of these
_CALLS, _KNOCKS = 30, 10  # a second, from all strangers together
_GUESSES_EACH, _GUESSES_IN_ALL = (1 / 10, 5), (1 / 2, 20)  # wrong ones: a second, and how many may come at once
_MOST_KEPT = 256  # exchanges under way, and addresses that have guessed wrong
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none looks like another
_CALL_EVERY = 0.2  # seconds
_MOST_CALLS = 100  # counted and not timed, since a first start can be held up for longer by compiling
_MOST_KNOCKS = 25  # after which the cookie may be stale


def new_password() -> str:
    """One of nearly a thousand million."""
    return "".join(secrets.choice(_LETTERS) for _ in range(6))


def _secret(password: str, made_up: bool) -> bytes:
    """One that the host made up may be typed in any case, and with spaces."""
    text = unicodedata.normalize("NFKC", password).strip()
    return ("".join(text.casefold().split()) if made_up else text).encode(errors="surrogatepass")


def _keys(exchange: SPAKE2_A | SPAKE2_B, half: bytes) -> tuple[bytes, bytes] | None:
    """For what the host sends, and for what the guest sends."""
    try:
        key = exchange.finish(half)
    except Exception:  # it raises several unrelated kinds for a half that is no point of its group
        return None
    to_guest, to_host = (hashlib.blake2b(key, digest_size=32, person=use).digest() for use in (b"host", b"guest"))
    return to_guest, to_host


def hello(token: bytes) -> bytes:
    return (HELLO + MAGIC + token).ljust(CALL, b"\0")


def offer_in(data: bytes, token: bytes) -> tuple[Offer, bytes, bytes] | None:
    """With the host's id and the cookie."""
    if not data.startswith(OFFER + token):
        return None
    rest = data[1 + TOKEN :]
    offer = decoded(rest[HOST_ID + COOKIE :], Offer)
    return (offer, rest[:HOST_ID], rest[HOST_ID:][:COOKIE]) if offer else None


def _remember(table: dict[K, V], key: K, value: V) -> None:
    table.pop(key, None)
    table[key] = value
    if len(table) > _MOST_KEPT:
        del table[next(iter(table))]


@dataclass
class _Exchange:
    cookie: bytes
    knock: bytes
    answer: bytes
    link: Link
    refusal: str = ""


class Door:
    """The host's side. `describe` gives its offer, and `admit` takes a guest in or gives the reason not to."""

    def __init__(
        self,
        source: socket.socket,
        clock: Clock,
        describe: Callable[[], Offer],
        admit: Callable[[Address, Link, Request], str],
    ) -> None:
        self.password = ""
        self.made_up = False
        self._socket = source
        self._clock = clock
        self._describe = describe
        self._admit = admit
        self._id = secrets.token_bytes(HOST_ID)
        self._cookie_key = secrets.token_bytes(32)
        self._calls = Allowance(_CALLS, clock)
        self._knocks = Allowance(_KNOCKS, clock)
        self._guesses = Allowance(_GUESSES_IN_ALL[0], clock, saved=_GUESSES_IN_ALL[1])
        self._guesses_by_network: dict[object, Allowance] = {}
        self._exchanges: dict[Address, _Exchange] = {}

    def make_up_password(self) -> None:
        self.password, self.made_up = new_password(), True
        self._exchanges.clear()

    def receive(self, data: bytes, sender: Address) -> None:
        """A packet from somebody who is not a guest."""
        if len(data) < CALL:
            return
        if data.startswith(HELLO + MAGIC) and self._calls.spend():
            head = OFFER + data[1 + len(MAGIC) :][:TOKEN] + self._id + self._cookie(sender, age=0)
            transmit(self._socket, (head + msgspec.msgpack.encode(self._describe()))[:CALL], sender)
        elif data.startswith(KNOCK):
            self._answer(sender, cookie=data[1:][:COOKIE], knock=data[1 + COOKIE :][:HALF])
        elif (exchange := self._exchanges.get(sender)) and data.startswith(JOIN + exchange.answer[:COOKIE]):
            exchange.refusal = exchange.refusal or self._judge(sender, exchange.link, data[1 + COOKIE :])
            if exchange.refusal:
                transmit(self._socket, (REFUSED + exchange.cookie + exchange.refusal.encode())[:CALL], sender)
            else:
                del self._exchanges[sender]

    def _cookie(self, sender: Address, age: int) -> bytes:
        """Whoever sends it back can receive at that address, and got it lately."""
        text = f"{sender} {self._clock() // _COOKIE_SECONDS - age}"
        return hashlib.blake2b(text.encode(), digest_size=COOKIE, key=self._cookie_key).digest()

    def _answer(self, sender: Address, cookie: bytes, knock: bytes) -> None:
        if not any(hmac.compare_digest(cookie, self._cookie(sender, age)) for age in (0, 1)):
            return
        exchange = self._exchanges.get(sender)
        if exchange is None or (exchange.cookie, exchange.knock) != (cookie, knock):
            if not self._knocks.spend():
                return
            spake = SPAKE2_B(_secret(self.password, self.made_up), idA=MAGIC, idB=self._id)
            answer = spake.start()
            if (keys := _keys(spake, knock)) is None:
                return
            exchange = _Exchange(cookie, knock, answer, Link(self._socket, sender, (keys[1], keys[0]), self._clock))
            _remember(self._exchanges, sender, exchange)
        transmit(self._socket, ANSWER + cookie + exchange.answer, sender)

    def _judge(self, sender: Address, link: Link, sealed: bytes) -> str:
        """Returns the reason if the guest is refused. Past the limits, a guess is not even tried."""
        ip = ip_of(sender)
        network = ip if ip.version == 4 else int(ip) >> 64  # one home has a /64
        own = self._guesses_by_network.get(network) or Allowance(_GUESSES_EACH[0], self._clock, saved=_GUESSES_EACH[1])
        if self.password and not (own.has_one and self._guesses.has_one):
            return "there have been too many wrong passwords; try again in ten seconds"
        if (plain := link.unseal(sealed)) is None:
            own.spend()
            self._guesses.spend()
            _remember(self._guesses_by_network, network, own)
            return "the password is wrong"
        request = decoded(plain.rpartition(b"\x80")[0], Request)
        return self._admit(sender, link, request) if request else "its request cannot be read"


class Caller:
    """The guest's side. It takes part in one exchange only, so a false host gets one guess."""

    def __init__(self, source: socket.socket, host: Address, request: Request, password: str, clock: Clock) -> None:
        self.link: Link | None = None
        self.problem = ""  # words that follow "the host at ..."
        self._socket = source
        self._host = host
        self._request = request
        self._password = password
        self._clock = clock
        self._token = secrets.token_bytes(TOKEN)
        self._call = hello(self._token)
        self._called = -math.inf
        self._calls_left = _MOST_CALLS
        self._knocks_left = 0
        self._cookie = b""
        self._spake: SPAKE2_A | None = None

    @property
    def has_given_up(self) -> bool:
        return self._calls_left == 0

    def call(self) -> None:
        """Send the next packet again, if it is due."""
        if self._calls_left and self._clock() - self._called >= _CALL_EVERY:
            if self._call.startswith(KNOCK):
                self._knocks_left -= 1
                if self._knocks_left < 0:
                    self._call = hello(self._token)
            self._called = self._clock()
            self._calls_left -= 1
            transmit(self._socket, self._call, self._host)

    def receive(self, data: bytes) -> None:
        if self._call.startswith(HELLO) and (found := offer_in(data, self._token)):
            self._knock(*found)
        elif self._call.startswith(KNOCK) and data.startswith(ANSWER + self._cookie):
            self._join(data[1 + COOKIE :])
        elif self._call.startswith(JOIN) and data.startswith(REFUSED + self._cookie):
            self.problem = f"refused: {printable(data[1 + COOKIE :].decode(errors='replace'), 200)}"

    def _knock(self, offer: Offer, host_id: bytes, cookie: bytes) -> None:
        request = self._request
        if (offer.game, offer.version) != (request.game, request.version):
            theirs = printable(f"{offer.game} on Centari {offer.version}", 100)
            self.problem = f"plays {theirs}, and this is {request.game} on {request.version}"
        elif offer.locked != bool(self._password.strip()):
            self.problem = "needs a password" if offer.locked else "has no password"
        else:
            self._spake = SPAKE2_A(_secret(self._password, offer.made_up), idA=MAGIC, idB=host_id)
            self._cookie, self._knocks_left = cookie, _MOST_KNOCKS
            self._send_next((KNOCK + cookie + self._spake.start()).ljust(CALL, b"\0"))

    def _join(self, answer: bytes) -> None:
        if self._spake is None or (keys := _keys(self._spake, answer)) is None:
            self._send_next(hello(self._token))
            return
        self.link = Link(self._socket, self._host, keys, self._clock)
        padded = (msgspec.msgpack.encode(self._request) + b"\x80").ljust(CALL, b"\0")
        self._send_next(JOIN + answer[:COOKIE] + self.link.seal(padded))

    def _send_next(self, call: bytes) -> None:
        self._call, self._called = call, -math.inf
