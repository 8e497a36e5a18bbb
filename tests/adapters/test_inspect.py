import subprocess
import sys
from pathlib import Path

import pytest

import nuggetjudge
from tests.adapters.common import ANSWERS, PASSAGES, answer_rows, demo_nuggets, needs
from tests.helpers import DEMO_INPUTS
from tests.standin import Say

pytestmark = needs("inspect_ai")
MEASURES = ["nugget_vital", "nugget_all", "support_precision", "support_recall"]


@pytest.fixture(autouse=True)
def own_logs(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def evaluate(samples, answers, measures, epochs=1, **options):
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    from nuggetjudge.integrations.inspect_scorer import answer_scores

    by_input = {sample["input"]: answer for sample, answer in zip(samples, answers, strict=True)}

    def reply(messages, *_):
        output = ModelOutput.from_content("mockllm", by_input[messages[-1].text])
        return output.model_copy(update={"usage": ModelUsage()})  # Or it downloads a tokenizer.

    task = inspect_ai.Task(
        [Sample(**own) for own in samples], scorer=answer_scores(measures, **options)
    )
    model = get_model("mockllm/model", custom_outputs=reply)
    (log,) = inspect_ai.eval(task, model, epochs=epochs, display="none", log_dir="logs")
    assert log.status == "success", log.error
    return log


def means(log):
    return {score.name: score.metrics["mean"].value for score in log.results.scores}


def demo_samples():
    topics = demo_nuggets()
    return [
        {
            "id": topic,
            "input": topics[topic]["query"],
            "metadata": {"nuggets": topics[topic]["nuggets"], "passages": PASSAGES},
        }
        for topic in ANSWERS
    ]


@pytest.mark.parametrize("files", [False, True])
def test_an_eval_gives_our_scores(files):
    samples = [own | {"metadata": {}} if files else own for own in demo_samples()]
    log = evaluate(samples, ANSWERS.values(), MEASURES, **(DEMO_INPUTS if files else {}))
    ours = nuggetjudge.score(answer_rows(), **DEMO_INPUTS)
    assert 0 < ours.value("nugget_all") < 1
    assert means(log) == pytest.approx({name: ours.value(name) for name in MEASURES})
    for sample in log.samples:
        score = sample.scores["answer_scores"]
        assert score.value == {name: ours.value(name, topic=sample.id) for name in MEASURES}
        assert "model=local" in score.metadata["signature"]["nuggets"]


def test_targets_are_gold_and_what_is_left_out_stays_out_over_epochs():
    Path("Paris").write_text("not to be read")
    samples = [
        {"input": "Capital?", "target": "Paris"},
        {"input": "Largest city?", "target": ["NYC", "New York"]},
        {"input": "Which?", "target": ["Peru", "Chile"], "metadata": {"answer_type": "set"}},
    ]
    answers = ["Paris", "Answer: New York", "Peru"]
    log = evaluate(samples, answers, "exact_match,set_f1", epochs=2, model="lexical")
    assert means(log) == pytest.approx({"exact_match": 1, "set_f1": (1 + 1 + 2 / 3) / 3})


def test_a_failure_of_the_judge_is_unscored(server):
    server.behave = lambda request: Say("?") if "Bakers" in str(request.body) else None
    options = {"model": "openai/standin", "api_base": server.url}
    log = evaluate(demo_samples(), ANSWERS.values(), ["nugget_all"], **options)
    reasons = {sample.id: sample.scores["answer_scores"].reason for sample in log.samples}
    assert reasons == {"tides": None, "sourdough": "grader_failed", "heat-pumps": None}
    assert log.results.scores[0].unscored_samples == 1
    ours = nuggetjudge.score(answer_rows(), nuggets=DEMO_INPUTS["nuggets"], **options)
    assert means(log) == {"nugget_all": pytest.approx(ours.value("nugget_all"))}


def test_the_command_line_finds_the_scorer_by_name():
    from inspect_ai.log import read_eval_log

    sample = {"input": "Why tides?", "target": ["The Moon pulls the sea", "Tides repeat daily"]}
    log = evaluate([sample], ["The Moon pulls the sea."], "nugget_all", model="lexical")
    command = [Path(sys.executable).with_name("inspect"), "score", log.location, "--overwrite"]
    command += ["--scorer=nuggetjudge/answer_scores", "-S", "model=lexical", "--action=overwrite"]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    assert means(read_eval_log(log.location)) == {"nugget_vital_strict": 0.5, "nugget_all": 0.5}
