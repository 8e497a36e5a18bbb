import pandas as pd
import pytest

from nuggetjudge import score
from tests.helpers import cited, warned

PASSAGES = {"d1": "Bees pollinate flowers.", "d2": "Ants build nests."}


def labelled(*sentences):
    return cited(
        *(
            ("Text.", [{"reference": f"d{n}", "support": label} for n, label in enumerate(labels)])
            for labels in sentences
        )
    )


def lexical(answers, **options):
    return score(answers, **{"passages": PASSAGES, "model": "lexical"} | options)


def test_the_eight_scores():
    answer = labelled(["2", "0"], ["1", "2", "2"], [], ["-1", "2"], ["-1"])
    frame = score(answer, use_labels=True).to_frame().query("topic == 'all'")
    assert dict(zip(frame.measure, frame.value, strict=True)) == pytest.approx(
        {
            "support_precision": 1.5 / 2,
            "support_recall": 1.5 / 3,
            "support_precision_strict": 1 / 2,
            "support_recall_strict": 1 / 3,
            "support_precision_all": (0.5 + 2.5 / 3 + 1) / 3,
            "support_recall_all": (0.5 + 2.5 / 3 + 1) / 4,
            "support_precision_all_strict": (0.5 + 2 / 3 + 1) / 3,
            "support_recall_all_strict": (0.5 + 2 / 3 + 1) / 4,
        }
    )


def test_an_answer_whose_labels_are_all_minus_one_scores_zero_and_says_so():
    result = score(labelled(["-1"], ["-1"]), use_labels=True)
    assert result.value("support_precision") == 0
    assert result.summary.counts["unavailable"] == 2
    assert warned(result, 'all "-1"')


@pytest.mark.parametrize("invented", [7, -1, "d2"])
def test_invented_citations_score_zero_and_stay_in_the_denominator(invented):
    answer = cited(("Bees pollinate flowers.", [0]), ("Ants build nests.", [invented]))
    result = lexical(answer | {"references": ["d1"]})
    assert result.value("support_precision") == result.value("support_recall") == 0.5
    assert result.judgments[1].rater == "rule"


def test_a_passage_without_text_is_unavailable_not_wrong():
    result = lexical(cited(("Bees pollinate flowers.", ["d1"]), ("More.", ["gone"])))
    mean = result.summary.leaderboard[0].measures["support_precision"]
    assert (mean.value, mean.lowest, mean.highest) == (1, 0.5, 1)
    assert warned(result, "1 of 2 judgments unavailable")


def test_recall_is_unknown_when_no_citation_could_be_judged():
    assert lexical(cited(("Uncited.", []), ("More.", ["gone"]))).value("support_recall") is None


@pytest.mark.parametrize("answer", [[], "", "Plain text. No sources.", [{"text": "Uncited."}]])
def test_an_answer_that_cites_nothing_scores_zero(answer):
    result = lexical({"topic_id": "t", "answer": answer})
    assert result.value("support_precision") == result.value("support_recall") == 0
    assert {judgment.rater for judgment in result.judgments} == {"rule"}


def test_listed_sentences_are_never_split_and_each_document_is_judged_once():
    result = lexical(cited(("# Heading", []), ("One. Two [2].", ["d1", "d2", "d1"])))
    assert [judgment.item for judgment in result.judgments] == ["s0:", "s1:d1", "s1:d2"]


def test_the_collection_overrides_the_runs_own_evidence():
    answer = cited(("Cats fly.", ["d1"]), segments={"d1": "Cats fly."})
    own, checked = lexical(answer, passages=None), lexical(answer)
    assert (own.judgments[0].source, own.judgments[0].label) == ("run", "full")
    assert (checked.judgments[0].source, checked.judgments[0].label) == ("passages", "none")
    assert warned(own, "write its own evidence")


@pytest.mark.parametrize(
    ("condition", "files"),
    [
        ("scratch", ["without_prediction.20241025", "Webassess.20241031"]),
        ("postedit", ["with_prediction.20241025"]),
    ],
)
def test_nists_files_give_every_published_human_cell(rag24, condition, files):
    paths = [rag24 / f"final.citation_judgments_{name}.jsonl" for name in files]
    published = pd.read_csv(rag24 / "published-support-scores.tsv", sep="\t", index_col=0)
    leaderboard = score(paths, use_labels=True).summary.leaderboard
    assert len(leaderboard) == len(published) == 45
    for standing in leaderboard:
        row = published.loc[standing.run.partition(".")[2]]
        for measure, column in (("support_precision", "wp"), ("support_recall", "wr")):
            expected = row[f"{condition}_human_{column}"]
            assert standing.measures[measure].value == pytest.approx(expected, abs=0.001)


def test_the_baseline_runs_score_with_missing_text_counted(rag24):
    summary = lexical(rag24 / "runs", passages=rag24 / "study1_retrieval.jsonl.gz").summary
    assert len(summary.leaderboard) == 3
    assert summary.counts == {"judged": 10968, "failed": 0, "unavailable": 7057}
