"""Addresses and sockets, of IPv4 and of IPv6."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import ifaddr

from engine.errors import EngineError

DEFAULT_PORT = 47474  # the UDP port at which hosts listen and are looked for
MAX_PACKET = 1200  # bytes
_MOST_READ = 1000  # datagrams at a time, so that a flood does not hold up a frame

Address = tuple[Any, ...]  # as `socket` has it: a host and a port, and for IPv6 two more numbers


def resolve(address: str) -> tuple[socket.AddressFamily, Address]:
    """For "name:port", "name", "[::1]:port" or "::1"."""
    if not (text := address.strip()):
        raise EngineError("give the host's address, such as 192.168.1.20:47474")
    try:
        if text.count(":") > 1 and not text.startswith("["):
            text = f"[{text}]"
        parts = urlsplit(f"//{text}")
        if not parts.hostname or parts.path or text.isdecimal():
            raise ValueError("it should be like 192.168.1.20:47474")
        port = DEFAULT_PORT if parts.port is None else parts.port
        family, *_, found = min(socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_DGRAM))  # IPv4 first
    except ValueError as error:
        raise EngineError(f"{address!r} is not an address: {error}") from None
    except OSError as error:
        raise EngineError(f"{address!r} is not an address: {error.strerror}") from None
    return family, found


def ip_of(address: Address) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """A socket that takes both kinds gives an IPv4 address in IPv6's form."""
    ip = ipaddress.ip_address(address[0])
    return ip.ipv4_mapped or ip if ip.version == 6 else ip


def written(address: Address) -> str:
    """As `resolve` reads it."""
    ip = ip_of(address)
    if ip.version == 4:
        return f"{ip}:{address[1]}"
    return f"[{ip}%{address[3]}]:{address[1]}" if address[3] else f"[{ip}]:{address[1]}"


def own_addresses(listening: socket.socket) -> list[str]:
    """Those to tell a friend on the same network, as far as they are of IPv4."""
    place = listening.getsockname()
    if not ip_of(place).is_unspecified:
        return [written(place)]
    ips = [one.ip for adapter in ifaddr.get_adapters() for one in adapter.ips if isinstance(one.ip, str)]
    return [f"{ip}:{place[1]}" for ip in ips if not ipaddress.ip_address(ip).is_loopback]


def open_socket(family: socket.AddressFamily) -> socket.socket:
    opened = socket.socket(family, socket.SOCK_DGRAM)
    opened.setblocking(False)
    return opened


def socket_toward(family: socket.AddressFamily, address: Address) -> socket.socket:
    """It is not connected, since a host that has several addresses may answer from another."""
    opened = open_socket(family)
    loopback = "127.0.0.1" if family == socket.AF_INET else "::1"
    opened.bind((loopback if ip_of(address).is_loopback else "", 0))
    return opened


def listen(address: str) -> socket.socket:
    """With only a port, it listens on every address of both kinds."""
    text = address.strip()
    if text.isdecimal():
        text = f"[::]:{text}" if socket.has_dualstack_ipv6() else f"0.0.0.0:{text}"
    family, place = resolve(text)
    opened = open_socket(family)
    try:
        if family == socket.AF_INET6:
            opened.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        opened.bind(place)
    except OSError as error:
        opened.close()
        raise EngineError(f"cannot host at {address}: {error.strerror}") from None
    return opened


def datagrams(source: socket.socket) -> Iterator[tuple[bytes, Address]]:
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


def transmit(source: socket.socket, data: bytes, to: Address) -> None:
    """A packet that cannot leave is lost like any other."""
    with suppress(OSError):
        source.sendto(data, to)
