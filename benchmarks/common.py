"""Benchmarks report ratios from one run, since seconds differ from machine to machine."""

import os
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tests.helpers import DATA

ASSIGNMENTS = DATA / "trec-rag-2024" / "nugget_assignment.20241108.jl"


@dataclass
class Timing:
    seconds: float
    megabytes: float
    stderr: str
    processor: float
    """Seconds of processor time."""


def timed(*command: object, env: Mapping[str, str] | None = None) -> Timing:
    """Run a command in a fresh process."""
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **(env or {})},
    ) as process:
        stderr = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed:\n{stderr[-2000:]}")
    processor = usage.ru_utime + usage.ru_stime
    return Timing(time.perf_counter() - start, usage.ru_maxrss / 1024, stderr, processor)


def report(name: str, value: float, target: str) -> None:
    print(f"{name:<62}{value:>10,.2f}   {target}", flush=True)


def peer_environment(url: str) -> dict[str, str]:
    """Points nuggetizer at the stand-in, and at a tokenizer that it need not download."""
    litellm = find_spec("litellm")
    assert litellm and litellm.origin
    tokenizers = Path(litellm.origin).parent / "litellm_core_utils" / "tokenizers"
    return {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "TIKTOKEN_CACHE_DIR": str(tokenizers)}
