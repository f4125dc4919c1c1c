"""The sealed channel between a host and a guest. The cryptography is libsodium's."""

import socket
import threading
from collections.abc import Callable, Sequence

import msgspec
from nacl import bindings
from nacl.exceptions import CryptoError

from engine.net.addresses import MAX_PACKET, Address, transmit
from engine.net.messages import Message, decoded

SEALED = b"\4"  # the first byte of its packets, before a counter and a sealed list of messages
_COUNTER, _TAG = 6, 16
_ROOM = MAX_PACKET - 1 - _COUNTER - _TAG - 3  # for messages
_WINDOW = 256  # how far out of order a packet may come

Clock = Callable[[], float]


class Allowance:
    """So many a second, with up to `saved` of them saved up, or else a second's worth."""

    def __init__(self, rate: float, clock: Clock, saved: float | None = None) -> None:
        self._rate = rate
        self._clock = clock
        self._most = self._left = saved or rate
        self._at = clock()

    @property
    def has_one(self) -> bool:
        before, self._at = self._at, self._clock()
        self._left = min(self._left + (self._at - before) * self._rate, self._most)
        return self._left >= 1

    def spend(self) -> bool:
        if allowed := self.has_one:
            self._left -= 1
        return allowed


class Link:
    """One end of a sealed channel. `keys` are for receiving and for sending."""

    def __init__(self, source: socket.socket, to: Address, keys: tuple[bytes, bytes], clock: Clock) -> None:
        self._socket = source
        self._to = to
        self._clock = clock
        self._in, self._out = keys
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
