"""A sequence that moves to a temporary file when it grows long, so that memory stays flat."""

import pickle
import tempfile
import threading
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import IO, Annotated, Any, TypeVar, overload

from pydantic import PlainSerializer, WrapValidator

from nuggetjudge.records.errors import InputError

T = TypeVar("T")


class _Indexed(Sequence[T]):
    """Compares equal to a list of the same items."""

    def _at(self, index: int) -> T:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        places = range(len(self))[index]
        return self._at(places) if isinstance(places, int) else [*map(self._at, places)]

    def __iter__(self) -> Iterator[T]:
        return map(self._at, range(len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))


class Chained(_Indexed[T]):
    """Several sequences as one."""

    def __init__(self, parts: Sequence[Sequence[T]]) -> None:
        self._parts, self._ends = parts, [*accumulate(map(len, parts))]

    @staticmethod
    def of(spools: Sequence["Spool[T]"]) -> Sequence[T]:
        """A plain list where all of it is in memory."""
        parts = [spool.settled() for spool in spools]
        return [*chain(*parts)] if all(isinstance(p, list) for p in parts) else Chained(parts)

    def __len__(self) -> int:
        return self._ends[-1]

    def _at(self, index: int) -> T:
        part = bisect_right(self._ends, index)
        return self._parts[part][index - self._ends[part]]


class Spool(_Indexed[T]):
    """The file has no name, so nobody else can write to it and a kill leaves nothing behind."""

    def __init__(self, items: Iterable[T] = (), in_memory: int = 1000) -> None:
        self._items: list[T] = []
        self._in_memory, self._lock = in_memory, threading.Lock()
        self._file: IO[bytes] | None = None
        self._starts, self._sizes, self._end = array("Q"), array("L"), 0
        self.extend(items)

    def append(self, item: T) -> None:
        self._items.append(item)
        if self._file or len(self._items) > self._in_memory:
            try:
                self._move_to_file()
            except OSError as error:
                problem = f"cannot write a temporary file ({error.strerror})"
                raise InputError(problem, fix="Set TMPDIR to a folder with room") from None

    def extend(self, items: Iterable[T]) -> None:
        for item in items:
            self.append(item)

    def sort(self, key: Callable[[T], Any]) -> None:
        self._items.sort(key=key)
        keys = [key(item) for item in self] if self._file else []
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self._starts = array("Q", (self._starts[place] for place in order))
        self._sizes = array("L", (self._sizes[place] for place in order))

    def settled(self) -> Sequence[T]:
        """A plain list where that is what it holds."""
        return self if self._file else self._items

    def __len__(self) -> int:
        return len(self._starts) + len(self._items)

    def _at(self, index: int) -> T:
        if self._file is None:
            return self._items[index]
        with self._lock:
            self._file.seek(self._starts[index])
            content = self._file.read(self._sizes[index])
        item: T = pickle.loads(content)
        return item

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(self), self._in_memory)

    def _move_to_file(self) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        with self._lock:
            self._file.seek(self._end)
            for item in self._items:
                content = memoryview(pickle.dumps(item, pickle.HIGHEST_PROTOCOL))
                self._starts.append(self._end)
                self._sizes.append(len(content))
                self._end += len(content)
                while content:
                    content = content[self._file.write(content) :]
        self._items = []


Spooled = Annotated[
    Sequence[T],
    WrapValidator(lambda value, check: value if isinstance(value, Spool) else tuple(check(value))),
    PlainSerializer(list),
]
"""The type of a record's field that may hold a `Spool`."""
