"""The connection to a scheduler. The only module that touches dask's client."""

import asyncio
import logging
import re
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from nuggetjudge.engines.cluster.remote import perform
from nuggetjudge.records.errors import EngineError, InputError, missing_extra

CONNECT_SECONDS = 10.0
_REPLY_SECONDS = 30.0
_GREETING_SECONDS = 5.0
_PACKAGE = "nuggetjudge"
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:.]+\]):(?P<port>\d{1,5})")


def check_address(address: str) -> None:
    if not (match := _ADDRESS.fullmatch(address)) or not 0 < int(match["port"]) < 2**16:
        raise InputError(
            "--cluster is not an address",
            fix="Write it as `dask scheduler` prints it: tcp://HOST:PORT",
        )
    if not find_spec("distributed"):
        raise missing_extra("cluster", "--cluster")


class Scheduler:
    def __init__(self, address: str) -> None:
        import distributed

        self.address = address
        connect: Any = distributed.Client
        try:
            self._client = connect(
                address, timeout=CONNECT_SECONDS, set_as_default=False, name=_PACKAGE
            )
        except Exception as error:  # Another kind of server can make dask raise anything.
            reason = str(error.__cause__ or error).rpartition(">: ")[2][:200]
            raise EngineError(
                f"No dask scheduler answers at {address} ({reason or type(error).__name__}). "
                "Start one with `dask scheduler`, or check --cluster."
            ) from None

    def check(self) -> None:
        """dask has the scheduler import the function that it hands out."""
        try:
            found = self._ask(lambda: self._client.run_on_scheduler(version, _PACKAGE))
        except ImportError as error:
            found = error
        _check_version(f"The scheduler at {self.address}", found)

    def workers(self) -> dict[str, int]:
        """The threads of each worker that takes work; dask pauses one that is short of memory."""
        listed = self._ask(lambda: self._client.scheduler.identity(n_workers=-1))["workers"]
        return {name: w["nthreads"] for name, w in listed.items() if w["status"] == "running"}

    def greet(self, workers: list[str]) -> list[str]:
        """Those that answer. The question needs only the standard library."""

        async def one(worker: str) -> object:
            with suppress(OSError):
                asked = self._client.run(version, _PACKAGE, workers=[worker], on_error="return")
                return (await asyncio.wait_for(asked, _GREETING_SECONDS))[worker]
            return None

        replies = self._ask(lambda: asyncio.gather(*map(one, workers)))
        found = {
            w: r for w, r in zip(workers, replies, strict=True) if isinstance(r, str | ImportError)
        }
        for worker, reply in found.items():
            _check_version(f"The worker {worker}", reply)
        return list(found)

    def submit(self, worker: str, job: bytes, waits: bool) -> Any:
        # Tied to one worker, or dask would run it again after a death, unseen by the budget.
        key = f"{_PACKAGE}-{uuid.uuid4().hex}"
        return self._client.submit(perform, job, waits, key=key, workers=[worker])

    def cancel(self, futures: Iterable[Any]) -> None:
        self._ask(lambda: self._client.cancel(list(futures)))

    def close(self) -> None:
        """The scheduler drops whatever a closed client still had pending."""
        logging.getLogger("distributed.client").addFilter(_is_no_cancellation)
        with suppress(Exception):
            self._client.close(timeout=2)

    def lost(self) -> EngineError:
        return EngineError(
            f"The scheduler at {self.address} no longer answers. Start it, and run this again: "
            "what was judged is in the cache."
        )

    def _ask(self, question: Callable[[], Any]) -> Any:
        """On the client's event loop, where a call can be given a time limit."""

        async def ask() -> Any:
            return await asyncio.wait_for(question(), _REPLY_SECONDS)

        if self._client.status != "running":
            raise self.lost()
        try:
            return self._client.sync(ask)
        except (OSError, RuntimeError):
            raise self.lost() from None


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """dask logs a traceback when it is closed while it looks for a lost scheduler."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def _check_version(who: str, found: object) -> None:
    if found != (ours := version(_PACKAGE)):
        has = f"has nuggetjudge {found}" if isinstance(found, str) else "lacks nuggetjudge"
        raise EngineError(f"{who} {has}. Install {ours} there, as here, and restart it.")
