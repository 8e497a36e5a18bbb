import io
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from nuggetjudge import InputError, calibrate, correct, sample, score
from nuggetjudge.data import journal
from nuggetjudge.data.io.tables import csv_bytes, xlsx_bytes
from nuggetjudge.labelling.api import label
from nuggetjudge.labelling.pairs import pairs_deck, wins_by_run
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.judgment import PANEL_SPLIT, Judgment
from nuggetjudge.rubrics import builtin_path
from tests.helpers import DEMO, DEMO_INPUTS, cited, read_jsonl
from tests.labelling.serving import command, served
from tests.labelling.tone import TONE

WORDS = [f"word{letter}x" for letter in "abcdefghij"]
OPTIONS = {"model": "lexical", "out": "out"}


def scored(second="Nothing."):
    answers = {"s": " ".join(WORDS[:5]), "t": second}
    return score(answers, nuggets=dict.fromkeys("st", WORDS), **OPTIONS)


def first(number):
    return lambda claim, _: "full" if claim in WORDS[:number] else "none"


def calibrated(human="out"):
    return calibrate(human=human, judged="out", resamples=20)


def test_the_page_is_sent_the_same_whatever_the_judge_said():
    def sent(rater):
        with served(rater) as server:
            return [view["card"] for view in server.label_all(lambda *_: "none")]

    result = score(DEMO / "runs", **DEMO_INPUTS, **OPTIONS)
    before = sent("ann")
    other = {"label": "partial", "value": 0.5, "evidence": "quoted", "reason": "because"}
    judgments = [j if j.rater == "rule" else j.model_copy(update=other) for j in result.judgments]
    replace(result, judgments=judgments).save("out")
    Path("out/sample.json").unlink()
    assert sent("bob") == before
    assert not any(run in json.dumps(before) for run in ("careful", "careless", "terse"))
    runs = [j["run"] for j in read_jsonl("out/labels/ann.jsonl")]
    assert sum(a != b for a, b in pairwise(runs)) > len(runs) / 2


def test_labels_survive_a_kill_a_torn_line_and_a_second_process():
    scored()
    with command("--rater", "ann") as one, served("ann") as two:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: (one, two)[n % 2].label(n, "full"), range(12)))
        one.process.kill()
        with Path("out/labels/ann.jsonl").open("a") as file:
            file.write('{"format_version": 1, "saved_at": "20')
        assert two.state()["card"]["number"] == 12
        assert two.label(12, "none")["done"] == 13
    result = calibrated()
    assert result.labels.n == 13
    assert any("line 13 is cut off" in warning for warning in result.warnings)


@given(st.text(), st.integers(0, 200), st.booleans())
def test_a_line_cut_anywhere_loses_no_other(claim, cut, raced):
    path = Path("ann.jsonl")
    path.write_bytes(b"")
    place = {"run": "r", "topic": "t", "judge": "j", "label": "full", "value": 1, "claim": claim}
    own = [Judgment(item=item, **place) for item in "abc"]
    for judgment in own:
        journal.append(path, judgment)
    a, b, c = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(a + b[:-2][:cut] + c * raced)
    if not raced:
        journal.append(path, own[2])
    assert journal.read_journals([path], Warnings()) == [own[0], own[2]]


@pytest.mark.parametrize("line", ["notes", '{"format_version": 2}', '{"format_version": 1}'])
def test_a_foreign_line_is_an_error(line):
    Path("ann.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        journal.read_journals([Path("ann.jsonl")], Warnings())


def test_scoring_again_keeps_labels_and_joins_only_the_same_texts():
    scored()
    with served() as server:
        server.label_all(first(4))
    scored("Changed.")
    assert calibrated().labels.n == 10
    with served() as server:
        assert server.state()["done"] == 10
        server.label_all(first(2))
    assert correct("out").runs[0].corrected.value == pytest.approx(0.3)
    scored()
    assert calibrated().labels.confusion["full"] == {"full": 4, "none": 4}


def test_a_label_is_not_joined_to_an_answer_that_was_dropped():
    options = {"nuggets": dict.fromkeys("st", WORDS), "topics": dict.fromkeys("st", "?"), **OPTIONS}
    score({"s": "A.", "t": "B."}, **options)
    with served() as server:
        server.label_all(first(4))
    score({"s": "A."}, **options)
    assert calibrated().labels.n == 10


def test_two_raters_count_alike_and_get_their_agreement():
    scored()
    for rater, number in (("Ann Lee", 4), ("../ann lee", 6)):
        with served(rater) as server:
            server.label_all(first(number))
    kappa = cohen_kappa_score(*([n < number for n in range(10)] for number in (4, 6)))
    result = calibrated()
    assert result.labels.n == 20
    assert f"agree on 80% of 20 labels: kappa {kappa:.3f}" in " ".join(result.reading)
    assert correct("out").runs[0].corrected.value == pytest.approx(0.5)


def test_a_folder_without_labels_is_said_to_be_compared_with_itself():
    scored()
    sample("out")
    assert any("Nobody has labelled" in warning for warning in calibrated().warnings)


def test_the_page_and_a_sheet_share_one_sample():
    scored()
    with served(size=8) as server:
        server.label(0, "full")
    book = openpyxl.load_workbook(sheet := sample("out", size=8))
    book["Labels"]["F3"] = "none"
    book.save(sheet)
    assert calibrated().labels.n == correct("out").runs[0].labels == 2


@pytest.mark.parametrize(
    ("measure", "choice", "shown"),
    [
        ("support", "full", "Oslo is cold."),
        ("criteria", "full", "The answer states that Oslo is cold."),
        ("set_answer", "found", "Oslo"),
        ("credibility", "high", "https://www.nasa.gov/a"),
    ],
)
def test_every_judge_that_reads_a_text(measure, choice, shown):
    url = "https://www.nasa.gov/a"
    score(
        cited(("Oslo is cold.", [url])),
        passages={url: "Oslo has cold winters."},
        gold=[{"id": "t", "problem": "Where?", "answer": "Oslo"}],
        rubric=[{"qid": "t", "text": "The answer states that Oslo is cold.", "weight": 1}],
        **OPTIONS,
    )
    with served(measure=measure) as server:
        (view, _) = server.label_all(lambda *_: choice)
    assert view["card"]["panels"][0]["text"] == shown
    assert "Oslo" in view["card"]["panels"][1]["text"]
    result = calibrated()
    assert result.labels.n == 1
    assert bool(result.measures) == (measure in ("support", "criteria"))
    if measure != "support":
        with pytest.raises(InputError, match="cannot be corrected"):
            correct("out")


def test_a_rubric_with_other_labels_is_stored_and_for_release_1_must_be_given():
    Path("own.yaml").write_text(
        builtin_path("nuggets").read_text().replace("name: none", "name: no")
    )
    rubrics = {"nuggets": "own.yaml"}
    result = score({"s": "A."}, nuggets={"s": WORDS}, judge_rubric=rubrics, **OPTIONS)
    with served() as server:
        assert server.state()["choices"][-1]["name"] == "no"
    judges = {"nuggets": result.summary.judges["nuggets"].model_copy(update={"rubric": None})}
    replace(result, summary=result.summary.model_copy(update={"judges": judges})).save("out")
    with pytest.raises(InputError, match="--judge-rubric nuggets=FILE"), served():
        pass
    with served(rubrics={"nuggets": "own.yaml"}) as server:
        server.label_all(lambda *_: "no")
    assert calibrated().labels.agreement.value == 1


def test_a_preference_is_from_the_side_of_the_first_name_whichever_side_it_was_on():
    texts = {"zeta": "Best.", "alpha": "Good.", "mu": "Poor."}
    answers = [
        {"run_id": run, "topic_id": topic, "answer": text}
        for run, text in texts.items()
        for topic in WORDS
    ]
    score(answers, nuggets={topic: ["x"] for topic in WORDS}, **OPTIONS)
    for rater in ("ann", "bob"):
        with served(rater, pairs_deck(Path("out"), None, 50, rater, Warnings())) as server:
            views = server.label_all(lambda left, right: "left" if left < right else "right")
        assert not any(run in json.dumps(views) for run in ("zeta", "alpha", "other_first"))
    saved = journal.read_journals(journal.journals_in(Path("out/preferences")), Warnings())
    assert {(j.run, j.other_run, j.label, j.order) for j in saved} == {
        (*outcome, order)
        for outcome in (("alpha", "mu", "win"), ("alpha", "zeta", "loss"), ("mu", "zeta", "loss"))
        for order in ("run_first", "other_first")
    }
    assert [(w.run, w.wins) for w in wins_by_run(saved)] == [("zeta", 20), ("alpha", 10), ("mu", 0)]


def test_it_takes_writes_only_from_its_own_page():
    scored()
    good = {"number": 0, "choice": "full"}
    with served() as server:
        for status, body, headers in [
            (403, good, {"X_Token": "é"}),
            (403, good, {"Origin": "http://site.example"}),
            (403, good, {"Origin": "null"}),
            (403, good, {"Host": "localhost.site.example"}),
            (415, good, {"Content_Type": "text/plain"}),
            (413, good, {"Content_Length": "5000"}),
            (411, good, {"Content_Length": "-1"}),
            (400, good | {"number": -1}, {}),
            (400, good | {"choice": "best"}, {}),
            (400, [], {}),
        ]:
            assert server.post(body, **headers).status == status
        assert not Path("out/labels").exists()
        assert server.request("/state", headers={"Host": "site.example"}).status == 403
        assert server.request("/judgments.jsonl").status == 404
        policy = server.request("/").getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        with pytest.raises(InputError, match="Choose another --port"):
            label("out", rater="ann", port=server.port, browser=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": True}, "two runs"),
        ({"pairs": True, "runs": "a,b"}, "no run 'a'"),
        ({"runs": "a,b"}, "Add --pairs"),
        ({"measure": "support"}, "no measure 'support'"),
        ({"rater": "rule"}, "rater's name"),
    ],
)
def test_bad_options(options, message):
    scored()
    with pytest.raises(InputError, match=message):
        label("out", **{"rater": "ann", "browser": False} | options)


def test_formulas_stay_text_in_every_spreadsheet():
    texts = ["=1+1", "{=1+1}", "+1", "-1+A1", "@SUM(1)", "<r>&</r>", "http://site.example/a"]
    answers = {"run_id": "{=2}", "topic_id": "=3", "query": "{=4}", "answer": "=5"}
    score(answers, nuggets={"=3": texts}, **OPTIONS)
    table = [{"text": text} for text in texts]
    for book in (sample("out"), io.BytesIO(xlsx_bytes(table))):
        cells = [cell for row in openpyxl.load_workbook(book).active for cell in row]
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
        assert {cell.value for cell in cells} > set(texts)
    lines = csv_bytes(table).decode("utf-8-sig").splitlines()
    assert len(lines) == 8 and not any(line.startswith(tuple("=+-@")) for line in lines)


@pytest.mark.parametrize("unit", ["sentence", "answer"])
def test_a_users_rubric_is_labelled_from_the_folder_alone(unit, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    Path("tone.yaml").write_text(TONE.replace("unit: sentence", f"unit: {unit}\nshows: [contexts]"))
    row = {"topic_id": "t", "answer": "Go away.", "contexts": ["Be kind."]}
    llm = {"model": "openai/standin", "api_base": server.url}
    score([row], judge="tone.yaml", only=["tone"], **llm, out="out")
    Path("tone.yaml").unlink()
    with served() as page:
        view, _ = page.label_all(lambda *_: "none")
    assert view["instructions"] == "Is the sentence polite?"
    assert [choice["meaning"] for choice in view["choices"]][-1] == "It is rude."
    assert {"Go away.", "Be kind."} <= {panel["text"] for panel in view["card"]["panels"]}
    assert calibrated().labels.n == 1


@pytest.mark.parametrize(
    ("measure", "claim", "text"),
    [
        ("faithfulness", "Owls sing.", "Owls hunt."),
        ("correctness", "Owls sing.", "Owls fly."),
        ("completeness", "Owls fly.", "Owls sing."),
        ("context_recall", "Owls fly.", "Owls hunt."),
    ],
)
def test_each_judge_of_a_rag_table_shows_its_two_texts(measure, claim, text):
    row = {"answer": "Owls sing.", "contexts": ["Owls hunt."], "reference": "Owls fly."}
    score([row | {"topic_id": "t"}], **OPTIONS)
    with served(measure=measure) as page:
        view, _ = page.label_all(lambda *_: "none")
    shown, against = (panel["text"] for panel in view["card"]["panels"])
    assert (shown, text in against) == (claim, True)
    assert [choice["name"] for choice in view["choices"]] == ["full", "partial", "none"]
    assert correct("out").measure == measure


def test_a_python_judge_is_labelled_without_its_code():
    def brevity(text: str):
        return 1 / len(text.split())

    score({"s": "Yes.", "t": "No, not at all."}, judge=brevity, **OPTIONS)
    with served() as page:
        best = page.state()["choices"][0]["name"]
        *views, _ = page.label_all(lambda *_: best)
    assert "brevity" in views[0]["card"]["panels"][0]["text"]
    assert {view["card"]["panels"][1]["text"] for view in views} == {"Yes.", "No, not at all."}
    assert calibrated().labels.n == 2


def test_a_panels_disagreements_come_first_on_request():
    result = scored()
    with pytest.raises(InputError, match="no panel disagreed"), served(size=3, disputed=True):
        pass
    split = [
        j.model_copy(update={"flags": (PANEL_SPLIT,)}) if j.claim == WORDS[7] else j
        for j in result.judgments
    ]
    replace(result, judgments=split).save("out")
    with served("ann") as fair, served("bob", disputed=True) as hardest:
        sample, cards = (
            [view["card"]["panels"][0]["text"] for view in page.label_all(first(0))[:-1]]
            for page in (fair, hardest)
        )
    assert len(sample) == 3
    assert cards == [WORDS[7]] * 2 + [claim for claim in sample if claim != WORDS[7]]
