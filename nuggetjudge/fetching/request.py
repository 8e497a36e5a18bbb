"""One GET to addresses that are already checked, with no proxy, cookie or credential."""

import socket
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException

import certifi
from urllib3 import BaseHTTPResponse
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError

from nuggetjudge.fetching.faults import TooSlow, Unfetched
from nuggetjudge.fetching.guard import Endpoint, Target

AGENT = "nuggetjudge"
_HEADERS = {
    "User-Agent": f"{AGENT} (checks the citations of an answer)",
    "Accept": "text/html, application/xhtml+xml, application/pdf, text/plain, */*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
    "Connection": "close",
}
_CHUNK = 2**16
_NEVER_TEXT = ("image/", "audio/", "video/", "font/")


@dataclass(frozen=True)
class Reply:
    status: int
    content_type: str
    location: str
    body: bytes
    """Decompressed. Reading stops soon after the limit, so a body above the limit is truncated."""


def get(target: Target, endpoints: Sequence[Endpoint], seconds: float, limit: int) -> Reply:
    deadline = time.monotonic() + seconds
    try:
        with _connect(endpoints, deadline) as plain, _cut_off(plain, deadline):
            reply = _exchange(plain, target, limit)
    except (OSError, HTTPError, HTTPException, ValueError) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            raise TooSlow from None
        if isinstance(error, ssl.SSLCertVerificationError):
            raise Unfetched("failed", "the site's certificate is not trusted") from None
        broken = "connection failed" if isinstance(error, OSError) else "reply is damaged"
        raise Unfetched("failed", f"the {broken}") from None
    # A body without a stated length looks complete when it is cut off.
    if time.monotonic() >= deadline:
        raise TooSlow
    return reply


def _connect(endpoints: Sequence[Endpoint], deadline: float) -> socket.socket:
    failure: OSError = TimeoutError()
    for tried, (family, address) in enumerate(endpoints):
        if (left := deadline - time.monotonic()) <= 0:
            break
        try:
            connection = socket.socket(family, socket.SOCK_STREAM)
        except OSError as error:
            failure = error
            continue
        try:
            # An address that never answers must leave time for the next.
            connection.settimeout(left / min(3, len(endpoints) - tried))
            connection.connect(address)
        except OSError as error:
            connection.close()
            failure = error
        else:
            connection.settimeout(left)
            return connection
    raise failure


@contextmanager
def _cut_off(connection: socket.socket, deadline: float) -> Iterator[None]:
    """A socket's timeout is for each read, which a server can renew for ever, a byte at a time."""
    # TLS takes the original over, so the timer needs a separate handle.
    with connection.dup() as handle:

        def cut() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _exchange(plain: socket.socket, target: Target, limit: int) -> Reply:
    with closing(HTTPConnection(target.host, target.port, timeout=plain.gettimeout())) as http:
        http.auto_open = 0  # It must never resolve the name and connect by itself.
        secure = target.scheme == "https"
        http.sock = _tls().wrap_socket(plain, server_hostname=target.host) if secure else plain
        headers = {"Host": target.authority} | _HEADERS
        http.request("GET", target.path, headers=headers, preload_content=False)
        with closing(http.getresponse()) as response:
            kind = response.headers.get("Content-Type", "").lower()
            wanted = response.status in (200, 203) and not kind.startswith(_NEVER_TEXT)
            # Headers are read as Latin-1, and servers write addresses in UTF-8.
            location = response.headers.get("Location", "").encode("latin-1")
            body = _read(response, limit) if wanted else b""
            return Reply(response.status, kind, location.decode(errors="replace"), body)


def _read(response: BaseHTTPResponse, limit: int) -> bytes:
    body = bytearray()
    while len(body) <= limit and (chunk := response.read(_CHUNK, decode_content=True)):
        body += chunk
    return bytes(body)


@cache
def _tls() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # Some installations of Python have no roots.
    return context
