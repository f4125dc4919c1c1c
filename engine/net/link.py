"""Datagrams: the handshake's layout, and the sealed channel that follows it. The cryptography is libsodium's.

    HELLO    guest   MAGIC, a token, and padding, so that no answer is larger
    OFFER    host    the token, the host's public key, a cookie for the guest's address, an `Offer`
    JOIN     guest   the cookie, the guest's public key, a sealed `Request`, padded
    REFUSED  host    the cookie, the reason
    SEALED   either  a counter, and a sealed list of messages

The keys come from both public keys and the password, which is itself never sent.
"""

import hashlib
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec
from nacl import bindings, pwhash
from nacl.exceptions import CryptoError

from engine.errors import EngineError
from engine.net.messages import Message, decoded

DEFAULT_PORT = 47474  # the UDP port at which hosts listen and are looked for
MAX_PACKET = 1200  # bytes
CALL = 400  # bytes that a HELLO and a JOIN must have at least
MAGIC = b"Centari1"
HELLO, OFFER, JOIN, REFUSED, SEALED = (bytes([kind]) for kind in range(5))
TOKEN, KEY, COOKIE = 8, 32, 16  # their lengths
_COUNTER, _TAG = 6, 16
_ROOM = MAX_PACKET - 1 - _COUNTER - _TAG - 3  # for messages
_WINDOW = 256  # how far out of order a packet may come
_MOST_READ = 1000  # datagrams at a time, so that a flood does not hold up a frame

Clock = Callable[[], float]


def resolve(address: str, default_host: str) -> tuple[int, Any]:
    """The family and socket address for "name:port", "name", "[::1]:port" or, with a `default_host`, "port"."""
    text = address.strip()
    try:
        parts = urlsplit(f"//{default_host}:{text}" if text.isdecimal() else f"//{text}")
        if not parts.hostname or parts.path:
            raise ValueError("it should be like 192.168.1.20:47474")
        port = DEFAULT_PORT if parts.port is None else parts.port
        family, *_, found = min(socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_DGRAM))  # IPv4 first
    except (ValueError, OSError) as error:
        raise EngineError(f"{address!r} is not an address: {getattr(error, 'strerror', None) or error}") from None
    return family, found


def open_socket(family: int) -> socket.socket:
    opened = socket.socket(family, socket.SOCK_DGRAM)
    opened.setblocking(False)
    return opened


def datagrams(source: socket.socket) -> Iterator[tuple[bytes, Any]]:
    """Those that are waiting, with their senders."""
    for _ in range(_MOST_READ):
        try:
            data, sender = source.recvfrom(MAX_PACKET + 1)
        except BlockingIOError:
            return
        except OSError:  # word of an earlier packet that found no port, or on Windows one that is too long
            continue
        if len(data) <= MAX_PACKET:
            yield data, sender


def transmit(source: socket.socket, data: bytes, to: Any) -> None:
    """To None means to where the socket is connected. A packet that cannot leave is lost like any other."""
    with suppress(OSError):
        source.send(data) if to is None else source.sendto(data, to)


def stretched(password: str, host_key: bytes) -> bytes:
    """A key from the password, which takes a tenth of a second to work out and so to guess."""
    if not password:
        return b""
    salt, work = host_key[: pwhash.argon2id.SALTBYTES], pwhash.argon2id.OPSLIMIT_INTERACTIVE
    return pwhash.argon2id.kdf(KEY, password.encode(), salt, work, pwhash.argon2id.MEMLIMIT_INTERACTIVE)


class Allowance:
    """So many a second, with a second's worth saved up."""

    def __init__(self, rate: float, clock: Clock) -> None:
        self._rate = rate
        self._clock = clock
        self._left = rate
        self._at = clock()

    def spend(self) -> bool:
        before, self._at = self._at, self._clock()
        self._left = min(self._left + (self._at - before) * self._rate, self._rate)
        if allowed := self._left >= 1:
            self._left -= 1
        return allowed


class Link:
    """One end of a sealed channel. `keys` are for receiving and for sending, as libsodium's key exchange gives them."""

    def __init__(self, source: socket.socket, to: Any, keys: tuple[bytes, bytes], secret: bytes, clock: Clock) -> None:
        self._socket = source
        self._to = to
        self._clock = clock
        self._in, self._out = (hashlib.blake2b(key, digest_size=KEY, key=secret).digest() for key in keys)
        self.heard, self.bytes_sent = clock(), 0
        self._sent = 0
        self._newest = 0
        self._seen = set[int]()
        self._allowance, self._lock = Allowance(2000, clock), threading.Lock()

    def seal(self, plain: bytes) -> bytes:
        with self._lock:  # the heartbeat has its own thread, and a counter must never be used twice
            self._sent += 1
            counter = self._sent.to_bytes(_COUNTER, "little")
        return counter + bindings.crypto_aead_chacha20poly1305_ietf_encrypt(plain, None, counter + bytes(6), self._out)

    def unseal(self, sealed: bytes) -> bytes | None:
        """None for what is forged, damaged, repeated, long overtaken or over the allowance."""
        counter, body = sealed[:_COUNTER], sealed[_COUNTER:]
        number = int.from_bytes(counter, "little")
        if len(body) < _TAG or number in self._seen or number <= self._newest - _WINDOW:
            return None
        try:
            plain = bindings.crypto_aead_chacha20poly1305_ietf_decrypt(body, None, counter + bytes(6), self._in)
        except CryptoError:
            return None
        self._newest, self.heard = max(self._newest, number), self._clock()
        self._seen.add(number)
        if len(self._seen) > 2 * _WINDOW:
            self._seen = {one for one in self._seen if one > self._newest - _WINDOW}
        return plain if self._allowance.spend() else None

    def send(self, messages: Sequence[Message]) -> None:
        """In as few packets as will hold them. With no messages, one packet says that this end is still there."""
        packets, used = [list[msgspec.Raw]()], 0
        for data in map(msgspec.msgpack.encode, messages):
            if used + len(data) > _ROOM:
                packets, used = [*packets, []], 0
            packets[-1].append(msgspec.Raw(data))
            used += len(data)
        for packet in packets:
            transmit(self._socket, data := SEALED + self.seal(msgspec.msgpack.encode(packet)), self._to)
            self.bytes_sent += len(data) + 28  # with the headers of UDP and IPv4

    def receive(self, packet: bytes) -> list[Message]:
        plain = self.unseal(packet[1:]) if packet[:1] == SEALED else None
        return (plain and decoded(plain, list[Message])) or []
