"""Real `dask scheduler` and `dask worker` processes, on the loopback address only."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class DaskCluster:
    def __init__(self, folder):
        self.folder, self.processes = Path(folder), []
        self.folder.mkdir(exist_ok=True)
        file = self.folder / "scheduler.json"
        self.scheduler = self._start(["scheduler", "--port=0", f"--scheduler-file={file}"])
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def worker(self, *flags, python=(), **environment):
        arguments = ["worker", self.address, "--no-nanny", "--nthreads=1", "--memory-limit=0"]
        return self._start([*arguments, *flags], python, environment)

    def joined(self, *workers):
        wait_until(lambda: all("Registered to" in w.log.read_text() for w in workers))
        return workers

    def _start(self, arguments, python=(), environment=None):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("OPENAI_")}
        own = {
            "NUGGETJUDGE_CACHE": str(self.folder / "cache"),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
        }
        log = self.folder / f"{len(self.processes)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                [sys.executable, *python, "-m", "dask", *arguments, *LOOPBACK],
                stdout=file,
                stderr=file,
                cwd=self.folder,
                env=inherited | own | (environment or {}),
            )
        process.log = log
        self.processes.append(process)
        return process

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            process.kill()
            process.wait()
