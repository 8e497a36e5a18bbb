import pytest
from scipy.stats import kendalltau

from nuggetjudge import score
from tests.helpers import read_jsonl


def judged(nugget, answer):
    return score({"t": answer}, nuggets={"t": [nugget]}, model="lexical").judgments[0]


@pytest.mark.parametrize(
    ("nugget", "evidence", "other"),
    [
        ("bees pollinate flowers", "A bee pollinates the flower.", "Rain fell all day. "),
        ("cafe prices of 1000", "The CAFÉ's prices reach 1,000.", "Rain fell all day. "),
        ("月球引力造成潮汐", "月球引力造成了潮汐。", "今天下雨！"),
        ("東京は日本の首都", "東京は日本の首都です。", "雨が降った。"),
        ("пчела опыляет цветы", "Пчелы опыляют цветы.", "Весь день шёл дождь. "),
        ("กรุงเทพเป็นเมืองหลวง", "กรุงเทพเป็นเมืองหลวงของไทย", "ฝนตก\n"),
        ("दिल्ली राजधानी", "दिल्ली भारत की राजधानी है।", "बारिश हुई।\n"),
    ],
)
def test_overlap_in_any_script(nugget, evidence, other):
    found = judged(nugget, other + evidence)
    assert (found.label, found.evidence) == ("full", evidence)
    assert judged(nugget, other).label == "none"


def test_words_match_whole():
    assert judged("Niger", "Nigeria").label == "none"


def test_it_ranks_nists_runs_about_as_the_assessors_do(rag24):
    rows = read_jsonl(rag24 / "nugget_assignment.20241108.jl")
    human = score(rows, use_labels=True)
    for row in rows:
        row["nuggets"] = [
            {"text": n["text"], "importance": n["importance"]} for n in row["nuggets"]
        ]
    judge = score(rows, model="lexical")
    runs = [standing.run for standing in human.summary.leaderboard]
    means = ([side.value("nugget_vital_strict", run) for run in runs] for side in (human, judge))
    assert kendalltau(*means).statistic >= 0.77
