"""`nuggetjudge serve` in a process of its own, on loopback, and a client for it."""

import json
import re
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from uuid import uuid4

from tests.helpers import COMMAND


def until(condition, seconds=90, pause=0.03):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause)
    return value


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


class Service:
    def __init__(self, *arguments, folder="."):
        self.arguments, self.folder = [*map(str, arguments)], folder
        self.port, self.seen = 0, []

    def start(self):
        self._log = Path(self.folder, f"serve-{uuid4().hex}.log").absolute()
        with self._log.open("w") as log:
            command = [*COMMAND, "serve", *self.arguments, f"--port={self.port}"]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder)

        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"Serving on http://127.0.0.1:(\d+)\n", self.log)

        try:
            self.port = int(until(announced)[1])
        except BaseException:
            self.kill()
            raise
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *exception):
        self.kill()
        assert "Traceback" not in self.log, self.log

    @property
    def log(self):
        return self._log.read_text()

    def ask(self, path, body=None, token=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        body = json.dumps(body) if isinstance(body, dict | list) else body
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            reply.text = reply.read().decode()
        self.seen.append(f"{reply.headers}{reply.text}")
        reply.json = json.loads(reply.text) if "json" in reply.headers["Content-Type"] else None
        return reply

    def submit(self, rows, token=None):
        return self.ask("/v1/submissions", lines(rows), token)

    def job(self, name, token=None, status="done"):
        def reached():
            job = self.ask(f"/v1/submissions/{name}", token=token).json
            return job["status"] == status and job

        return until(reached)

    def settled(self):
        def scored():
            board = self.ask("/v1/leaderboard").json
            return not board["pending"] and board

        return until(scored)
