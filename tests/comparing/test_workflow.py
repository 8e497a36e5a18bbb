import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.helpers import DEMO, ROOT, read_jsonl


def test_the_example_workflow_fails_a_pull_request_that_stops_citing():
    workflow = yaml.safe_load((ROOT / "examples/pull-request-gate.yml").read_text())
    steps = {step.get("name"): step.get("run") for step in workflow["jobs"]["gate"]["steps"]}
    answers = read_jsonl(DEMO / "runs/careful.jsonl")
    for side in ("base", "head"):
        shutil.copytree(DEMO, f"{side}/eval")
        Path(side, "eval/answer.py").write_text(f"print({json.dumps(answers)!r})")
        for sentence in (sentence for answer in answers for sentence in answer["answer"]):
            sentence["citations"] = []
    Path("nuggetjudge.toml").write_text('model = "lexical"')
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", steps["Answer and score"] + steps["Gate"]],
        env=os.environ | workflow["env"] | {"GITHUB_STEP_SUMMARY": "summary.md", "PATH": path},
        capture_output=True,
    )
    assert done.returncode == 4, done.stderr
    assert "Gate on support_recall" in Path("summary.md").read_text()
