"""Follow redirects to a page, obeying robots.txt and making one request at a time to a host."""

import threading
import time
from dataclasses import dataclass, field
from urllib.parse import urljoin

from protego import Protego

from nuggetjudge.engines.workers import Stopped
from nuggetjudge.fetching.content import Content, read_content
from nuggetjudge.fetching.faults import TooLarge, TooManyRedirects, Unfetched, from_status
from nuggetjudge.fetching.guard import Guard, Target
from nuggetjudge.fetching.request import AGENT, Reply, get

MAX_REDIRECTS = 10
PAUSE_SECONDS = 0.2
_LONGEST_PAUSE = 5.0
_ROBOTS_BYTES = 500 * 1024  # The least that RFC 9309 asks a reader to take.
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass
class Trip:
    """The state of one page's fetch, across redirects."""

    target: Target
    """The current address."""
    seconds: float
    """The time left for requests. Waiting for a busy host does not count."""
    private_hosts: set[tuple[str, int]] = field(default_factory=set)

    def move(self, location: str) -> None:
        try:
            self.target = Target.of(urljoin(self.target.url, location))
        except ValueError:
            raise Unfetched("failed", "the address is malformed") from None


@dataclass
class _Host:
    turn: threading.Lock = field(default_factory=threading.Lock)
    last_request: float = float("-inf")
    pause: float = 0.0
    reading_robots: threading.Lock = field(default_factory=threading.Lock)
    robots: dict[Target, Protego | Unfetched] = field(default_factory=dict)


class Visitor:
    """Shared by the threads of one call."""

    def __init__(self, guard: Guard, timeout: float, max_bytes: int) -> None:
        self._guard, self._timeout, self._max_bytes = guard, timeout, max_bytes
        self._hosts: dict[str, _Host] = {}
        self.stop = threading.Event()

    def read(self, trip: Trip) -> Content:
        for _ in range(MAX_REDIRECTS + 1):
            self._obey_robots(trip)
            reply = self._get(trip, self._max_bytes)
            if reply.status in _REDIRECTS and reply.location:
                trip.move(reply.location)
                continue
            if reply.status not in (200, 203):
                raise from_status(reply.status)
            if len(reply.body) > self._max_bytes:
                raise TooLarge
            content = read_content(reply.body, reply.content_type)
            if not content.forward:
                return content
            trip.move(content.forward)
        raise TooManyRedirects

    def _host(self, target: Target) -> _Host:
        return self._hosts.setdefault(target.host, _Host())

    def _get(self, trip: Trip, limit: int) -> Reply:
        target, host = trip.target, self._host(trip.target)
        endpoints, private = self._guard.endpoints(target)
        if private:
            trip.private_hosts.add((target.host, target.port))
        with host.turn:
            due = host.last_request + max(PAUSE_SECONDS, host.pause)
            if self.stop.wait(max(0, due - time.monotonic())):
                raise Stopped
            started = time.monotonic()
            try:
                return get(target, endpoints, trip.seconds, limit)
            finally:
                host.last_request = time.monotonic()
                trip.seconds -= host.last_request - started

    def _obey_robots(self, trip: Trip) -> None:
        host, file = self._host(trip.target), trip.target._replace(path="/robots.txt")
        with host.reading_robots:
            if file not in host.robots:
                try:
                    host.robots[file] = read = self._robots(Trip(file, self._timeout))
                    host.pause = min(read.crawl_delay(AGENT) or host.pause, _LONGEST_PAUSE)
                except Unfetched as fault:
                    host.robots[file] = fault
        rules = host.robots[file]
        if isinstance(rules, Unfetched):
            raise Unfetched(rules.health, rules.problem)
        if not rules.can_fetch(trip.target.url, AGENT):
            if self._guard.endpoints(trip.target)[1]:
                trip.private_hosts.add((trip.target.host, trip.target.port))
            raise Unfetched("blocked", "the site's robots.txt forbids it", lasting=True)

    def _robots(self, trip: Trip) -> Protego:
        """As in RFC 9309: a missing file allows everything, and a failing server nothing."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._get(trip, _ROBOTS_BYTES)
            if reply.status == 429 or 500 <= reply.status < 600:
                raise from_status(reply.status)
            if reply.status not in _REDIRECTS or not reply.location:
                break
            trip.move(reply.location)
        return Protego.parse(reply.body[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace"))
