"""Which addresses an answer may make this machine connect to."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, NamedTuple

from urllib3.util import parse_url

from nuggetjudge.fetching.faults import Refused, Unfetched
from nuggetjudge.records.errors import InputError

_PORTS = {"http": 80, "https": 443}
_IPV6_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some releases of Python call these global. The last is Azure's host agent.
_NOT_PUBLIC = [
    ip_network(block)
    for block in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "3fff::/20", "168.63.129.16/32")
]

Endpoint = tuple[socket.AddressFamily, Any]


class Target(NamedTuple):
    """A URL in one spelling. It is parsed once, so what is checked is what is asked for."""

    scheme: str
    host: str
    port: int
    path: str
    """With the query."""

    @classmethod
    def of(cls, url: str) -> "Target":
        """A user name and password in the URL are dropped."""
        try:
            parts = parse_url(url.strip())
        except ValueError:
            raise Unfetched("failed", "the address is malformed") from None
        if parts.scheme not in _PORTS:
            raise Unfetched("blocked", "the address is not http or https")
        if not parts.host:
            raise Unfetched("failed", "the address is malformed")
        port = parts.port or _PORTS[parts.scheme]
        return cls(parts.scheme, parts.host.strip("[]"), port, parts.request_uri)

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.authority}{self.path}"


class Guard:
    def __init__(self, allow_host: Sequence[str]) -> None:
        hosts = [allow_host] if isinstance(allow_host, str) else allow_host
        self._allowed = {_host_and_port(host) for host in hosts}

    def allows(self, host: str, port: int) -> bool:
        """By name, so that allowing one host lets no other name borrow its address."""
        return not self._allowed.isdisjoint({(host, port), (host, None)})

    def endpoints(self, target: Target) -> tuple[list[Endpoint], bool]:
        """Where to connect without resolving again, and whether the host is private."""
        try:
            found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
        except (OSError, ValueError):
            # Not dead: a machine that is offline gets the same answer for every name.
            raise Unfetched("failed", "the host's name does not resolve") from None
        private = not all(is_public(ip_address(address[0])) for *_, address in found)
        if private and not self.allows(target.host, target.port):
            raise Refused
        return [(family, address) for family, *_, address in found], private


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _IPV6_UNICAST:
            return False
    listed = any(address in block for block in _NOT_PUBLIC)
    return address.is_global and not address.is_multicast and not listed


def _host_and_port(host: str) -> tuple[str, int | None]:
    text = host.strip()
    if "://" not in text:
        unbracketed_ipv6 = text.count(":") > 1 and "[" not in text
        text = f"http://[{text}]" if unbracketed_ipv6 else f"http://{text}"
    try:
        parts = parse_url(text)
    except ValueError:
        parts = None
    if not parts or not parts.host or parts.request_uri != "/" or set(parts.host) & set("*, "):
        raise InputError(
            f"--allow-host '{host}' is not one host",
            fix="Give a name or an address, with a port if you like, as in wiki.internal:8080",
        )
    return parts.host.strip("[]"), parts.port
