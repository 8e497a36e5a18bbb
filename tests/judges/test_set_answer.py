import json
import math
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from nuggetjudge import InputError, Scores, calibrate, export_questions, score, split_gold
from tests.helpers import cli, read_jsonl, warned, write_jsonl
from tests.judges.seeded_sets import misses, plain_gold, seeded_answers
from tests.judges.written_sets import written


def graded(gold, answer, model="lexical", kind="Set Answer", question="Which ones?"):
    row = {"problem": question, "answer": gold, "answer_type": kind}
    return score({"0": answer}, gold=[row], model=model)


def counts(result):
    labels = [judgment.label for judgment in result.judgments]
    return tuple(map(labels.count, ("found", "missing", "extra")))


CASES = [
    ("Niger, Oman", "Nigeria, Romania, Peru, Chad", (0, 2, 4)),
    ("Guinea, Sudan, Virginia", "Papua New Guinea, South Sudan, West Virginia", (0, 3, 3)),
    ("Mexico, Georgia", "Mexico City and the University of Georgia", (0, 2, 2)),
    ("Niger", "Nigeria", (0, 1, 1)),
    ("South Sudan", "The answer is Sudan.", (0, 1, 1)),
    ("Anderson County", "Henderson County", (0, 1, 1)),
    ("1983", "It was 1984.", (0, 1, 1)),
    ("Peru, Chad", "Peru qualifies. Mali meets the criteria. It is large.", (1, 1, 1)),
    ("Talia Shire, May\u00a05,\u00a02017", "Talia Shire1, 5 May 2017", (2, 0, 0)),
    ("Virginia, West Virginia", "West Virginia", (1, 1, 0)),
    ("Côte d'Ivoire, The Gambia", "cote d’ivoire and Gambia", (2, 0, 0)),
    ("United States, St. Lucia", "Saint Lucia, the U.S., USA", (2, 0, 0)),
    ("Massachusetts Institute of Technology, UCL", "MIT; University College London", (2, 0, 0)),
    ("1,200, 35, 3 million", "thirty-five, 1200 and 3,000,000", (3, 0, 0)),
    ("15, 2.5", "150, 25, -15", (0, 2, 3)),
    ("June 21, 2023, May 5, 2020", "2020-05-05 and 21st June 2023", (2, 0, 0)),
    ("Martin Luther King, Jr., Ann B. Cole", "Ann Cole, Martin Luther King Jr.", (2, 0, 0)),
    ("Peru, Chad and Trinidad and Tobago", "Peru", (1, 2, 0)),
    ("Peru, Chad", "Peru, Chad, and Bosnia and Herzegovina", (2, 0, 1)),
    ("Peru, Chad", "Peru, Peru, Chad, Mali, Mali", (2, 0, 1)),
    ("Peru, Chad", "It is Peru, not Chad.", (1, 1, 0)),
    ("Peru, Chad", "Peru qualifies. Chad does not meet the criteria.", (1, 1, 0)),
    ("Peru", "It is not Peru.", (0, 1, 0)),
    ("Peru", "I considered Mali, but it was ruled out. The answer is Peru.", (1, 0, 0)),
    ("Peru", "I considered Peru, but it does not qualify. The answer is Mali.", (0, 1, 1)),
    ("Peru", "Either Mali, Peru or possibly Chad.", (1, 0, 2)),
    ("Peru", "The answer is Peru. It could also be Mali.", (1, 0, 1)),
    ("Peru", "Peru, which has a large, growing economy. Its capital is Lima.", (1, 0, 0)),
    (
        "Peru, Chad",
        "Qualifying:\n- Peru (12%)\n  - Lima\n- Chad: 9%\n\nExcluded:\n- Mali",
        (2, 0, 0),
    ),
    ("Peru, Chad", "| Land | Qualifies? |\n|--|--|\n| Peru | Yes |\n| Chad | No |", (1, 1, 0)),
    ("Peru, Chad", "Peru and Mali came up.\n\n## Final Answer\n\n1. Chad\n2. Togo", (1, 1, 1)),
    ("Peru, Chad", "<think>Mali?</think><answer>Chad and Peru</answer>", (2, 0, 0)),
    ("Peru, Chad", "Peru and Chad.\n\nSources:\n- World Bank\n- Reuters", (2, 0, 0)),
    ("Dixie County, Gulf County", "Dixie and Gulf counties", (2, 0, 0)),
    ("北京、上海", "上海、广州", (1, 1, 1)),
    ("None", "None of them qualify.", (1, 0, 0)),
    ("None", "After checking Peru and Chad, there are no such countries.", (1, 0, 0)),
    ("None", "No country meets all three criteria.", (1, 0, 0)),
    ("None", "Sorry, I could not find any information.", (0, 1, 0)),
    ("None", "I have no idea.", (0, 1, 0)),
    ("None", "Peru", (0, 1, 1)),
    ("Peru", "None.", (0, 1, 0)),
    ("None", "I cannot access the site. There is no table available.", (0, 1, 0)),
    ("None", "I searched but nothing loaded.", (0, 1, 0)),
    ("None", "I could not find any that meet the criteria, so the answer is none.", (1, 0, 0)),
    ("None", "After checking all of them I conclude no country qualifies.", (1, 0, 0)),
    ("Harvard, Yale", "Harvard University and Yale University", (2, 0, 0)),
]
LAYOUTS = {
    (2, 0, 0): [
        "The answer is Peru and Chad, for these reasons:\n- Both are dry\n- Both are large",
        "1. **Peru:**\n   - Rate: 4%\n2. **Chad:**\n   - Rate: 5%",
        "- Africa:\n  - Chad\n- America:\n  - Peru",
        "- Peru\n- Chad\n\nThat is all.\n\nOverall, the data comes from the World Bank.",
        "Here is what I found.\n\n- Peru\n- Chad\n\nSo 2 countries qualify.",
        "## Method\n\nI used OECD data on Mali.\n\n## Conclusion\n\nPeru and Chad qualify.",
        "Steps:\n1. Searched Google\n2. Filtered the rows\n\nPeru and Chad qualify.",
        "- Peru\n- Chad\n\nSources consulted:\n- Wikipedia\n- Reuters",
        "Candidates:\n- Peru\n- Chad\n- Mali\n\nAfter filtering:\n- Peru\n- Chad",
        "## Final Answer\n\nTwo countries qualify.\n\n- Peru\n- Chad",
        "Final answer:\n1. Peru\n   High rate.\n   - Note: provisional\n\n2. Chad\n   Low rate.",
        "- Peru\n  Source: OECD\n- Chad\n  Source: OECD",
        "I used a table.\nSource: oecd.org\n\nPeru and Chad qualify.",
        "Sure! Okay. Peru and Chad qualify.",
        "**Results**\n\nPeru and Chad qualify.",
        "- Peru – 5% (overseas regions not included)\n- Chad (Mali was excluded)",
        "Peru 4.5, Chad 3.2",
        "PERU AND CHAD MEET THE CRITERIA.",
        "\\boxed{\\text{Peru}, \\text{Chad}}",
    ],
    (2, 0, 1): [
        "### Peru\nMeets the criteria.\n\n### Mali\nIt is dry.\n\n### Chad\nMeets the criteria.",
        "Country 1: Peru\nCountry 2: Chad\nCountry 3: Mali",
        "Peru\nMali\nChad",
        "1. **Mali:**\n   - Rate: 4%\n2. **Peru:**\n   - Rate: 5%\n3. **Chad:**\n   - Rate: 6%",
        "Peru / Chad / Mali",
        "1) Peru 2) Mali 3) Chad",
    ],
    (2, 0, 2): [
        "| Year | Country |\n|-|-|\n|2020|Peru|\n|2020|Mali|\n|2020|Togo|\n|2020|Chad|",
        "- Peru, Mali, Togo\n- Chad",
        "Peru | Chad | Mali | Togo",
        "Peru, Chad, Mali and Togo met the criteria and had no missing data.",
    ],
    (0, 2, 1): [
        "The answer is Mali. Peru and Chad were below the threshold.",
        "Candidates:\n- Peru\n- Chad\n- Mali\n\nOnly Mali qualifies.",
        "- Mali (ahead of Peru)",
    ],
}
CASES += [("Peru, Chad", text, expected) for expected, texts in LAYOUTS.items() for text in texts]


@pytest.mark.parametrize(("gold", "answer", "expected"), CASES)
def test_grading_without_a_key(gold, answer, expected):
    assert counts(graded(gold, answer)) == expected


@pytest.mark.parametrize("model", ["lexical", "local"])
@pytest.mark.parametrize("kind", sorted({case.kind for case in written()}))
def test_written_responses(kind, model):
    cases = [case for case in written() if case.kind == kind and not case.missed]
    answers = dict(enumerate(case.answer for case in cases))
    result = score(answers, gold=[case.gold for case in cases], model=model)
    got = [result.value("set_f1_all", topic=str(topic)) for topic in answers]
    assert [(c, f1) for c, f1 in zip(cases, got, strict=True) if f1 != pytest.approx(c.f1)] == []


@pytest.mark.parametrize("model", ["lexical", "local"])
def test_a_spreadsheets_gold_is_read_as_shown(model):
    cells = {"40%": (0.4, "0%"), "00501": (501, "00000"), "2.50": (2.5, "0.00")}
    book = Workbook()
    book.active.append(["problem", "answer"])
    for row, (value, shown_as) in enumerate(cells.values(), 2):
        book.active.append([f"Question {row}?", value])
        book.active.cell(row, 2).number_format = shown_as
    book.save("gold.xlsx")
    result = score(dict(enumerate(cells)), gold="gold.xlsx", model=model)
    assert result.value("set_f1_all") == result.value("exact_match") == 1


def test_the_gold_a_is_in_no_other_text():
    result = score({0: "K", 1: "?", 2: "A"}, gold=dict.fromkeys(range(3), "A"), model="lexical")
    for measure in ("exact_match", "substring_match", "token_f1"):
        assert result.value(measure) == pytest.approx(1 / 3)


def test_a_topic_may_have_nuggets_and_no_gold():
    nuggets = [{"qid": "b", "nuggets": ["It rains"]}]
    answers = {"a": "Peru", "b": "It rains."}
    result = score(answers, gold={"a": "Peru"}, nuggets=nuggets, model="lexical", out="out")
    assert result.value("set_f1") == 1


def test_a_looping_response_is_only_wrong():
    assert graded("9", "9 " + "trillion " * 400).value("set_f1") == 0


def test_the_local_judge_also_finds_other_words_for_a_short_answer():
    case = {
        "gold": "her abusive husband",
        "kind": "Single Answer",
        "question": "Who is she fleeing?",
    }
    answer = "She is running from her violent husband."
    assert graded(answer=answer, model="local", **case).value("accuracy") == 1
    assert graded(answer="Her landlord.", model="local", **case).value("accuracy") == 0


GOLD = [
    {"problem": f"Question {n}?", "answer": "Peru, Chad", "problem_category": "ab"[n > 1]}
    for n in range(5)
]


def test_the_measures_and_their_breakdown():
    answers = dict(enumerate(["Chad, Peru", "Chad, Peru, Mali", "Chad", "Mali", ""]))
    result = score(answers, gold=GOLD, model="lexical", out="out")
    standing = result.summary.leaderboard[0]
    f1s = 1 + 0.8 + 2 / 3
    expected = {
        "set_f1": f1s / 4,
        "set_f1_all": f1s / 5,
        "set_precision": (1 + 2 / 3 + 1) / 4,
        "set_recall": 2.5 / 4,
        "set_fully_correct": 0.25,
        "set_correct_with_extras": 0.25,
        "set_partially_correct": 0.25,
        "set_fully_incorrect": 0.25,
        "set_empty_rate": 0.2,
        "set_invalid_rate": 0,
        "accuracy": 0.2,
    }
    assert {name: standing.measures[name].value for name in expected} == pytest.approx(expected)
    assert all(standing.measures[name].low is not None for name in expected)
    assert standing.breakdown["problem_category"]["a"]["set_f1"].value == pytest.approx(0.9)
    assert [j.item for j in result.judgments if j.topic == "1"] == ["g0", "g1", "x0"]
    assert warned(result, "set_f1 and set_f1_all differ")
    assert warned(result, "not the official judge")
    assert Scores.load("out") == result
    assert calibrate(human="out", judged="out").measures["set_f1"].scores["run"][
        0
    ] == pytest.approx(f1s / 4)


def test_answers_join_by_id_and_else_by_question():
    gold = [{"problem": "Same?", "answer": "Peru"}, {"problem": "Same?", "answer": "Chad"}, GOLD[0]]
    by_question = [{"question": "same?", "response": name} for name in ("Peru", "Chad")]
    assert score(by_question, gold=gold, model="lexical").value("set_f1") == 1
    crossed = score(
        {"id": 1, "problem": "Question 0?", "answer": "Chad"}, gold=gold, model="lexical"
    )
    assert crossed.value("set_f1") == 1
    assert warned(crossed, "question is that of another gold row")
    with pytest.raises(InputError, match="no such question"):
        score([{"question": "Other?", "answer": "Peru"}], gold=gold, model="lexical")


def test_the_gold_beside_a_prediction_is_not_what_is_scored():
    rows = write_jsonl("run.jsonl", [{"question": "Who?", "answer": ["Ann"], "prediction": "Bob"}])
    assert score(rows, gold=rows, model="lexical").value("accuracy") == 0


def test_a_none_that_pandas_dropped_is_refused_with_the_fix():
    Path("gold.csv").write_text("problem,answer\nWhich?,None\n")
    with pytest.raises(InputError, match="keep_default_na"):
        score({"0": "None"}, gold=pd.read_csv("gold.csv"), model="lexical")


@pytest.mark.parametrize(
    ("answer", "aliases", "expected"),
    [
        ("The Eiffel Tower!", ["eiffel tower", "tower"], (1, 1, 1, 1)),
        ("It is in Paris, France", ["Paris"], (1, 0, 1, 1 / 3)),
        ("Explanation: Long.\nExact Answer: Paris\nConfidence: 9%", ["Paris"], (1, 1, 1, 1)),
        ("Nigeria", ["Niger"], (0, 0, 1, 0)),
        ("Paris or Lyon", ["Paris"], (0, 0, 1, 0.5)),
        ("yes it is", ["yes"], (1, 0, 1, 0)),
        ("", ["Paris"], (0, 0, 0, 0)),
    ],
)
def test_short_answer_measures(answer, aliases, expected):
    result = score(
        {"0": answer}, gold=[{"question": "?", "golden_answers": aliases}], model="lexical"
    )
    names = ("accuracy", "exact_match", "substring_match", "token_f1")
    assert tuple(map(result.value, names)) == pytest.approx(expected)


def test_calibration_error_counts_the_bin_that_browsecomp_plus_drops():
    """100 answers at 20% of which 30 are right, and 130 at 90% of which half are."""
    stated = [(20, n < 30) for n in range(100)] + [(90, n % 2) for n in range(130)]
    answers = {
        n: f"Exact Answer: {'Peru' if right else 'Mali'}\nConfidence: {sure}%"
        for n, (sure, right) in enumerate(stated)
    }
    result = score(answers, gold=dict.fromkeys(answers, "Peru"), model="lexical")
    first, last = 100 / 230 * 0.1**2, 130 / 230 * 0.4**2
    assert result.value("calibration_error") == pytest.approx(math.sqrt(first + last))
    assert result.value("browsecomp_plus_calibration_error") == pytest.approx(math.sqrt(first))


def test_real_outputs_give_hotpotqas_stored_scores(data):
    rows = json.loads((data / "agents/fireact-hotpotqa/llama2-7b.json").read_text())
    rows = list(rows.values())
    answers = {n: row["pred"] for n, row in enumerate(rows)}
    frame = score(
        answers, gold={n: [row["gt"]] for n, row in enumerate(rows)}, model="lexical"
    ).to_frame()
    exact = frame.query("measure == 'exact_match'").set_index("topic").value
    assert [exact[str(n)] for n in answers] == [row["em"] for row in rows]


def test_questions_are_exported_without_the_gold_and_parts_can_be_corrected():
    gold = write_jsonl(
        "gold.jsonl",
        [{"problem": "Which?", "answer": "Tate, Lyle, Acme", "answer_type": "Set Answer"}],
    )
    cli("gold", "questions", gold, "--out=questions.jsonl")
    assert read_jsonl("questions.jsonl") == [{"topic_id": "0", "query": "Which?"}]
    split_gold(gold, out="parts.jsonl")
    (row,) = read_jsonl("parts.jsonl")
    assert row["parts"] == ["Tate", "Lyle", "Acme"]
    write_jsonl("parts.jsonl", [row | {"parts": ["Tate, Lyle", ["Acme", "Road Runner Supplies"]]}])
    assert counts(score({"0": "Road Runner Supplies"}, gold="parts.jsonl", model="lexical")) == (
        1,
        1,
        0,
    )
    with pytest.raises(InputError, match="may hold edits"):
        export_questions(gold, out="parts.jsonl")


PIECES = [
    "Peru",
    "Chad",
    ", ",
    " and ",
    " or ",
    "not ",
    "\n",
    "- ",
    "|",
    "---",
    ":",
    "(",
    ")",
    "Answer",
    ".",
    "1",
    "May ",
    "*",
    '"',
    " ",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=30)


@given(TEXT.filter(str.strip), TEXT)
def test_any_text_is_graded_within_bounds(gold, answer):
    try:
        result = graded(gold, answer)
    except InputError:
        assert not gold.strip('[], \n"')
        return
    assert 0 <= result.value("set_f1_all") <= 1
    assert all(j.evidence is None or j.evidence in answer for j in result.judgments)


def test_deepsearchqa_loads_whole_and_its_own_answers_score(data):
    rows = pd.read_csv(data / "deepsearchqa/DSQA-full.csv", keep_default_na=False)
    write_jsonl("run.jsonl", [{"id": n, "answer": answer} for n, answer in enumerate(rows.answer)])
    options = ("--gold=deepsearchqa", "--model=lexical", "--out=out", "--verbose")
    shown = cli("score", "run.jsonl", *options)
    result = Scores.load("out")
    assert "900 topics" in shown
    assert "Single Answer" in shown
    assert [result.value("set_f1", topic=str(n)) for n in (110, 132, 707, 892)] == [1] * 4
    assert result.value("set_f1_all") > 0.98


def test_seeded_answers_get_the_f1_that_they_were_built_for(data):
    gold = dict(list(plain_gold(data / "deepsearchqa/DSQA-full.csv").items())[::9])
    answers, expected = seeded_answers(gold, seed=1)
    plain = {topic: ", ".join(parts) for topic, parts in gold.items()}  # None asks for an order.
    result = score(answers, gold=plain, model="lexical")
    assert len(misses(result, expected)) <= 0.03 * len(expected)


def test_real_answers_are_a_study(data):
    result = calibrate("deepsearchqa", model="lexical", resamples=50)
    assert result.figures["f1_error"].value < 0.05
    assert result.figures["f1_error_on_unread_questions"].high
    assert any("GPT-5.5" in warning for warning in result.warnings)


def test_gpt4s_stored_verdicts_on_nq301(data):
    sides = [
        pd.read_csv(data / f"nq301/NQ301_{name}.tsv", sep="\t", keep_default_na=False)
        .rename(columns={"Model answer": "item"})
        .assign(label=lambda rows: (rows["Acceptable?"] == "Yes").astype(int))[
            ["id", "item", "label"]
        ]
        for name in ("human", "gpt-4")
    ]
    assert round(calibrate(human=sides[0], judged=sides[1]).labels.kappa.value, 3) == 0.695


@pytest.mark.parametrize(("study", "sample", "runs"), [("nq301", None, 12), ("evouna", 300, 5)])
def test_the_studies_set_exact_match_beside_the_judge(data, study, sample, runs):
    result = calibrate(study, model="lexical", resamples=50, sample=sample)
    assert result.labels.n == (sample or 1490)
    assert result.measures["accuracy"].runs == runs
    assert result.labels.kappa.value > result.baselines["exact_match"].labels.kappa.value
