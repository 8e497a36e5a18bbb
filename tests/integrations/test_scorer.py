import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from nuggetjudge import InputError, Scorer, score
from tests.helpers import DEMO, DEMO_INPUTS, read_jsonl
from tests.standin import Error

ROWS = [row for path in sorted((DEMO / "runs").iterdir()) for row in read_jsonl(path)]
TIDES = "Why are there two high tides a day?"


def test_it_gives_the_scores_of_a_batch_from_threads_and_tasks():
    batch = score(ROWS, **DEMO_INPUTS, model="lexical")
    shutil.copy(DEMO_INPUTS["passages"], "passages.jsonl")
    scorer = Scorer(nuggets=DEMO_INPUTS["nuggets"], passages="passages.jsonl", model="lexical")
    Path("passages.jsonl").unlink()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(scorer, ROWS))
    for row, result in zip(ROWS, results, strict=True):
        assert {"nugget_all", "support_recall"} <= result.values.keys()
        for measure, value in result.values.items():
            assert value == batch.value(measure, row["run_id"], row["topic_id"])

    async def together():
        return await asyncio.gather(*map(scorer.ascore, ROWS))

    assert asyncio.run(together()) == scorer.score_many(ROWS) == results
    assert {path.name for path in Path().iterdir()} <= {"cache"}


def test_what_comes_with_an_answer_decides_the_judges():
    scorer = Scorer(model="lexical")
    assert scorer("Peru and Chile.", gold="Peru, Chile", answer_type="Set Answer")["set_f1"] == 1
    cited = scorer("Owls hunt at night [1].", passages=["Owls hunt at night."])
    assert cited["support_recall"] == 1 and [*cited.signature] == ["support"]
    with pytest.raises(InputError, match="no judge can run"):
        scorer("Owls hunt at night.")


def test_the_question_finds_shared_references():
    scorer = Scorer("nugget_all", nuggets=DEMO_INPUTS["nuggets"], model="lexical")
    answer = "The Moon's gravity is the main cause of tides."
    assert scorer(answer, query=TIDES) == scorer(answer, query=TIDES, topic_id="tides")
    with pytest.raises(InputError, match="there are none for the topic"):
        scorer(answer, query="Another question?")


def test_a_function_is_a_judge():
    def asks_back(text: str):
        return text.endswith("?")

    assert Scorer(judge=asks_back, model="lexical")("Which one?").values == {"asks_back": 1}


def test_a_failed_verdict_is_no_score(server):
    server.behave = lambda request: Error(400, "This cannot be answered.")
    result = Scorer("nugget_all", model="openai/judge", api_base=server.url)("A.", nuggets=["A"])
    assert result["nugget_all"] is None and result.failure


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measures": "nuget_all"}, "no measure 'nuget_all'"),
        ({"modle": "lexical"}, "Did you mean 'model'"),
        ({"benchmark": "b.toml"}, "no option 'benchmark' for one answer"),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        Scorer(**options)
