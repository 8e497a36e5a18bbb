"""The form of a public function for an event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from nuggetjudge.engines.workers import cancellation

P = ParamSpec("P")
R = TypeVar("R")


def asynchronous(function: Callable[P, R]) -> Callable[P, Coroutine[Any, Any, R]]:
    """The same function for an event loop, which it never blocks. Cancelling it stops the work."""

    @wraps(function)
    async def call(*args: P.args, **kwargs: P.kwargs) -> R:
        cancelled = threading.Event()
        token = cancellation.set(cancelled)
        try:
            return await asyncio.to_thread(function, *args, **kwargs)
        finally:
            cancelled.set()
            cancellation.reset(token)

    call.__name__ = call.__qualname__ = f"a{function.__name__}"
    return call
