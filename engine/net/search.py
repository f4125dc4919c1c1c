"""Finds the hosts on the local networks. It does not listen: it hears only answers to its own calls."""

import ipaddress
import math
import secrets
import socket
import time
from contextlib import suppress

import ifaddr
import msgspec

from engine.net import addresses
from engine.net.addresses import DEFAULT_PORT, Address
from engine.net.handshake import TOKEN, hello, offer_in
from engine.net.messages import Offer, printable

_MOST_FOUND = 16
_GONE_AFTER = 5.0  # seconds


def _everybody() -> list[tuple[socket.AddressFamily, Address]]:
    """On each adapter, since a call to 255.255.255.255 leaves by only one."""
    found: set[tuple[socket.AddressFamily, Address]] = set()
    for adapter in ifaddr.get_adapters():
        for one in adapter.ips:
            if isinstance(one.ip, str):
                network = ipaddress.ip_network((one.ip, one.network_prefix), strict=False)
                found.add((socket.AF_INET, (one.ip if network.is_loopback else str(network[-1]), DEFAULT_PORT)))
            elif scope := one.ip[2]:
                found.add((socket.AF_INET6, ("ff02::1", DEFAULT_PORT, 0, scope)))
    return sorted(found)


class Search:
    """Calls out on every local network, or to one `address`. `poll()` gives each host that answers, by address."""

    def __init__(self, address: str = "") -> None:
        self._places = [addresses.resolve(address)] if address else _everybody()
        self._sockets: dict[socket.AddressFamily, socket.socket] = {}
        for family, place in dict(self._places).items():
            with suppress(OSError):  # the machine may have no IPv6
                opened = addresses.socket_toward(family, place) if address else addresses.open_socket(family)
                opened.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
                self._sockets[family] = opened
        self._token = secrets.token_bytes(TOKEN)
        self._found: dict[bytes, tuple[Address, Offer, float]] = {}  # by the host's id, with when it last answered
        self._called = -math.inf

    def poll(self) -> dict[str, Offer]:
        """Each has the host's `game`, `version`, `name` and `locked`, and how many are `present` of its `players`."""
        now = time.monotonic()
        if now - self._called > 1:
            self._called = now
            for family, place in self._places:
                if family in self._sockets:
                    addresses.transmit(self._sockets[family], hello(self._token), place)
        for source in self._sockets.values():
            for data, sender in addresses.datagrams(source):
                if found := offer_in(data, self._token):
                    self._note(sender, offer=found[0], host_id=found[1], now=now)
        self._found = {host_id: one for host_id, one in self._found.items() if now - one[2] < _GONE_AFTER}
        return {addresses.written(address): offer for address, offer, _ in self._found.values()}

    def close(self) -> None:
        """Stop searching."""
        for source in self._sockets.values():
            source.close()

    def _note(self, sender: Address, offer: Offer, host_id: bytes, now: float) -> None:
        """A host that answers at several addresses is listed once, by IPv4 if it can be."""
        if known := self._found.get(host_id):
            sender = min(known[0], sender, key=lambda address: addresses.ip_of(address).version)
        if known or len(self._found) < _MOST_FOUND:
            self._found[host_id] = sender, msgspec.structs.replace(offer, name=printable(offer.name)), now
