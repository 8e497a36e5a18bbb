import threading
import time

import pytest

from nuggetjudge.engines.llm import pacing


class Clock:
    """Time passes only while workers wait, so minutes of waiting take a moment."""

    def __init__(self):
        self.now, self._lock = 0.0, threading.Lock()

    def sleep(self, seconds):
        end = self.now + seconds
        time.sleep(seconds / 400)
        with self._lock:
            self.now = max(self.now, end)


@pytest.fixture
def clock(monkeypatch):
    fake = Clock()
    monkeypatch.setattr(pacing, "monotonic", lambda: fake.now)
    monkeypatch.setattr(pacing, "sleep", fake.sleep)
    return fake
