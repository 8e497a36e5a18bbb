import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "examples" / "demo"
DATA = Path(os.environ.get("NUGGETJUDGE_DATA") or ROOT.parent / "shared" / "data").resolve()
COMMAND = [sys.executable, "-m", "nuggetjudge"]
DEMO_INPUTS = {"nuggets": DEMO / "nuggets.csv", "passages": DEMO / "passages.jsonl"}
DEMO_ARGUMENTS = [DEMO / "runs", *(f"--{name}={path}" for name, path in DEMO_INPUTS.items())]


def cli(*arguments, status=0):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def write_jsonl(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Path(name)


def read_jsonl(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt") as file:
        return [json.loads(line) for line in file]


def labels(result):
    return {(j.run, j.topic, j.judge, j.item): j.label for j in result.judgments}


def warned(result, text):
    return any(text in warning for warning in result.summary.warnings)


def cited(*sentences, topic="t", run="r", **more):
    """An answer from (text, citations) pairs."""
    listed = [{"text": text, "citations": citations} for text, citations in sentences]
    return {"run_id": run, "topic_id": topic, "answer": listed, **more}
