"""The studies and probes that measure a judge outside TREC's short English nuggets."""

import pytest

from nuggetjudge import calibrate
from nuggetjudge.calibration.studies.notations import other_notations

QUICK = {"model": "lexical", "sample": 120, "resamples": 20, "probes": 0}


@pytest.mark.parametrize("study", ["pyrxsum", "ikat-cone", "attributionbench", "citecheck-zh"])
def test_word_overlap_beats_chance_on_two_labels(data, study):
    labels = calibrate(study, **QUICK).labels
    assert (labels.n, set(labels.confusion)) == (120, {"none", "full"})
    assert labels.kappa.value > 0


def test_languages_are_reported_apart(data):
    assert set(calibrate("memerag-ext", **QUICK).by_group) == {"en", "de", "es", "fr", "hi"}


def test_grades_are_also_compared_as_relevant_or_not(data):
    result = calibrate("relevance-trec-dl", **QUICK)
    assert set(result.labels.confusion) == set("0123")
    assert -0.3 < result.figures["kappa_grade_2_or_more"].value < 0.4


def test_hedges_fool_word_overlap(data):
    probes = calibrate("pyrxsum", **QUICK | {"probes": 5}).probes
    assert [probes[kind].full_credit.value for kind in ("hedged", "asked", "denied")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("sentence", "other"),
    [
        ("It cost $7.31 million.", "It cost $7,310,000."),
        ("It opened on March 4, 2019.", "It opened on 2019-03-04."),
        ("Turnout was 61.8%.", "Turnout was about 62%."),
        ("She has three cats.", "She has 3 cats."),
    ],
)
def test_a_quantity_is_written_another_way(sentence, other):
    assert other in other_notations(sentence)


def test_the_end_of_a_range_is_left_alone():
    assert other_notations("It took 2-3 hours, and cost 4–5 million.") == []
