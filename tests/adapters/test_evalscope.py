from pathlib import Path

import pytest

import nuggetjudge
from tests.adapters.common import ANSWERS, PASSAGES, answer_rows, demo_nuggets, needs
from tests.helpers import DEMO_INPUTS, write_jsonl
from tests.standin import Say, StandIn

pytestmark = needs("evalscope")
ROWS = [demo_nuggets()[topic] | {"passages": PASSAGES} for topic in ANSWERS]


def evaluate(rows, answers, measures, **options):
    from evalscope import TaskConfig, run_task

    import nuggetjudge.integrations.evalscope_benchmark  # noqa: F401

    by_query = {row["query"]: answer for row, answer in zip(rows, answers, strict=True)}
    own = {
        "local_path": str(write_jsonl("questions.jsonl", rows)),
        "extra_params": {"measures": measures, "options": options},
    }
    with StandIn(lambda request: Say(by_query[request.body["messages"][-1]["content"]])) as system:
        config = TaskConfig(
            model="system",
            api_url=system.url,
            eval_type="openai_api",
            datasets=["nuggetjudge"],
            dataset_args={"nuggetjudge": own},
            dataset_dir="datasets",
            work_dir="outputs",
        )
        report = run_task(config)["nuggetjudge"]
    return report, {metric.identity.name: metric.score for metric in report.metrics}


def test_a_run_gives_our_scores():
    measures = ["support_recall", "nugget_all", "nugget_vital_strict"]
    report, scores = evaluate(ROWS, ANSWERS.values(), measures)
    ours = nuggetjudge.score(answer_rows(), **DEMO_INPUTS)
    assert 0 < ours.value("nugget_all") < 1
    assert scores == pytest.approx({name: ours.value(name) for name in measures}, abs=1e-4)
    assert report.score == scores["support_recall"]


def test_gold_answers():
    Path("Paris").write_text("not to be read")
    rows = [{"query": "Capital?", "answer": "Paris"}, {"query": "Year?", "answer": ["1969"]}]
    measures = ["set_f1", "exact_match", "token_f1", "accuracy"]
    _, scores = evaluate(rows, ["Paris", "In 1969"], measures, model="lexical")
    expected = {"set_f1": 1, "exact_match": 0.5, "token_f1": 5 / 6, "accuracy": 1}
    assert scores == pytest.approx(expected, abs=1e-4)


def test_a_failure_of_the_judge_is_left_out(server):
    server.behave = lambda request: Say("?") if "Bakers" in str(request.body) else None
    options = {"model": "openai/standin", "api_base": server.url}
    report, scores = evaluate(ROWS, ANSWERS.values(), ["nugget_all"], **options)
    ours = nuggetjudge.score(answer_rows(), nuggets=DEMO_INPUTS["nuggets"], **options)
    assert scores == pytest.approx({"nugget_all": ours.value("nugget_all")}, abs=1e-4)
    assert report.metrics[0].num == 2
