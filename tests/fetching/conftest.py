import socket
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from nuggetjudge.fetching import fetch_pages
from nuggetjudge.records.errors import Warnings
from tests.fetching.site import Site

PUBLIC = "93.184.216.34"


@pytest.fixture
def site():
    with Site() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()


@pytest.fixture
def network(site, monkeypatch):
    """No name is looked up, and nothing but the test's own site can be reached.

    A connection to PUBLIC is led to the site, and any other address is only noted.
    """
    stub = SimpleNamespace(names={"public.test": [PUBLIC]}, connections=[], public=PUBLIC)
    real_resolve, real_connect = socket.getaddrinfo, socket.socket.connect

    def resolve(host, port, **options):
        return [
            found
            for address in stub.names.get(host, [host])
            for found in real_resolve(address, port, flags=socket.AI_NUMERICHOST, **options)
        ]

    def connect(connection, address):
        stub.connections.append(address[0])
        if address[0] != PUBLIC and address != site.server_address:
            raise ConnectionRefusedError
        real_connect(connection, site.server_address)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setattr("nuggetjudge.fetching.visit.PAUSE_SECONDS", 0)
    return stub


@pytest.fixture
def fetch(network):
    def one(url, allow_host=("127.0.0.1",), **options):
        pages = fetch_pages([url], Path("cache"), Warnings(), allow_host=allow_host, **options)
        return pages.get(url)

    return one
