"""calibrate, sample, correct and battle know no judge, and share one policy for the unjudged."""

from pathlib import Path

import pytest

import nuggetjudge
from nuggetjudge.records.errors import InputError
from tests.helpers import cited
from tests.standin import Say

TONE = """name: tone
unit: answer
instructions: Is the answer polite?
labels:
  - {name: polite, credit: 1, meaning: It is.}
  - {name: rude, credit: 0, meaning: It is not.}
"""
ANSWERS = [{"topic_id": f"t{n}", "answer": f"Answer {n}{', please' * (n % 2)}."} for n in range(8)]
FACTS = ["Tides follow the Moon.", "Storms raise waves.", "Salt makes water dense."]
PASSAGES = [{"docid": f"d{n}", "text": fact} for n, fact in enumerate(FACTS)]


def politeness(answer):
    return float("please" in answer.text)


@pytest.mark.parametrize("kind", ["file", "function"])
def test_a_users_judge_is_served_from_the_folder_alone(kind, server):
    Path("tone.yaml").write_text(TONE)
    server.behave = lambda r: Say(r.verdicts("polite" if "please" in str(r.material) else "rude"))
    llm = {"judge": "tone.yaml", "model": "openai/judge", "api_base": server.url}
    options = llm if kind == "file" else {"judge": politeness, "model": "lexical"}
    nuggetjudge.score(ANSWERS, out="out", **options)
    Path("tone.yaml").unlink()
    people = [{"topic": f"t{n}", "item": "answer", "label": "yes" if n else "no"} for n in range(8)]
    result = nuggetjudge.calibrate(human=people, judged="out")
    assert (result.labels.n, result.labels.agreement.value) == (8, 5 / 8)
    assert list(result.measures) == ["tone" if kind == "file" else "politeness"]
    assert nuggetjudge.sample("out").exists()
    (run,) = nuggetjudge.correct("out", labels=people).runs
    assert (run.judge, run.corrected.value) == (0.5, pytest.approx(7 / 8))


def inventing(run="invents", topic="t"):
    sentences = [(fact, ["d0" if not n else f"made-up-{n}"]) for n, fact in enumerate(FACTS)]
    return cited(*sentences, run=run, topic=topic)


@pytest.mark.parametrize(("policy", "wanted"), [("zero", 1 / 3), ("exclude", 1), ("fail", None)])
def test_correct_follows_the_policy_of_the_scoring(policy, wanted):
    answers = [inventing(topic=f"t{n}") for n in range(6)]
    nuggetjudge.score(answers, passages=PASSAGES, model="lexical", unjudged=policy, out="out")
    nuggetjudge.sample("out", measure="support_recall")
    people = [{"topic": f"t{n}", "item": "s0:d0", "label": "full"} for n in range(6)]
    result = nuggetjudge.correct("out", labels=people)
    (run,) = result.runs
    assert (run.judge, run.corrected.value) == pytest.approx((wanted, wanted))
    if wanted:
        assert (run.lowest, run.highest) == pytest.approx((1 / 3, 1))
        assert "from 0.333 to 1.000" in result.warnings[0]


def test_invented_citations_lose_a_battle():
    honest = cited((FACTS[0], ["d0"]), (FACTS[1], ["d1"]), (FACTS[2], []), run="honest")
    for policy, label in ((None, "win"), ("exclude", "loss"), ("fail", None)):
        result = nuggetjudge.battle(
            [honest, inventing()], passages=PASSAGES, model="lexical", unjudged=policy
        )
        assert result.judgments[0].label == label
        if label:
            assert "unjudged items leave 0.333 to 1.000" in result.judgments[0].reason
            assert any("could go another way" in warning for warning in result.warnings)


def test_yes_and_no_label_set_answers():
    gold = [{"id": f"t{n}", "problem": "Which?", "answer": "Oslo"} for n in range(4)]
    answers = [{"topic_id": f"t{n}", "answer": "Oslo" if n else "Bern"} for n in range(4)]
    nuggetjudge.score(answers, gold=gold, model="lexical", out="out")
    people = [{"topic": f"t{n}", "item": "g0", "label": "yes" if n > 1 else "no"} for n in range(4)]
    assert nuggetjudge.calibrate(human=people, judged="out").labels.agreement.value == 0.75
    with pytest.raises(InputError, match="nothing to label"):
        nuggetjudge.sample("out", measure="exact_match")
