"""How the report shows what judges declare and record, in a real browser."""

from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect

from nuggetjudge import build_report, score
from nuggetjudge.judges.base import Judge, Measure
from nuggetjudge.records.judgment import CONTRADICTED, PANEL_SPLIT, JudgeStep, Vote
from nuggetjudge.report.leaderboard import leaderboard_lines
from tests.labelling.tone import TONE

OWLS, WHALES, BEES = "Owls hunt mice at night.", "Whales dive very deep.", "Bees dance in hives."


def changed(result, judge, item, **fields):
    """A judgment as a stronger engine would have made it."""
    judgments = [
        j.model_copy(update=fields) if (j.judge, j.item) == (judge, item) else j
        for j in result.judgments
    ]
    (result := replace(result, judgments=judgments)).save("out")
    return result


def test_a_users_judges_show_from_the_folder_alone(server, show, page, monkeypatch):
    class Length(Judge):
        name = "length"
        measures = (Measure("length", high=None, better="lower"),)

        def score(self, answer):
            return len(answer.text), "counted characters"

    monkeypatch.setenv("OPENAI_API_KEY", "none")
    Path("tone.yaml").write_text(TONE)
    llm = {"model": "openai/standin", "api_base": server.url}
    result = score({"t": f"{OWLS} {BEES}"}, judge=["tone.yaml", Length], **llm, out="out")
    Path("tone.yaml").unlink()
    written = Path("out/report.html").read_bytes()
    assert build_report("out").read_bytes() == written
    assert f"{result.value('tone'):.3f}" in show()
    assert "Lower is better" in show("measure=length")
    show(f"view=answer&run={result.summary.leaderboard[0].run}&topic=t&open=s1")
    second = next(j for j in result.judgments if j.item == "s1")
    expect(page.locator("#s1 .badge")).to_contain_text(second.label)
    length = page.locator(".judged", has_text="counted characters")
    expect(length.locator(".badge.neutral")).to_contain_text(str(len(f"{OWLS} {BEES}")))


def test_the_diagnosis_leads_to_the_facts_and_the_words_at_fault(show, page):
    row = {
        "run_id": "r",
        "topic_id": "t",
        "query": "What do animals do?",
        "answer": f"Hello! {OWLS} Cats juggle flaming torches. Frogs have nine legs.",
        "contexts": [f"It is dark. {OWLS}", WHALES, "Frogs have four legs."],
        "reference": f"{OWLS} {WHALES} {BEES}",
    }
    result = score([row], model="lexical")
    verdict = {"label": "none", "value": 0.0, "evidence": "Frogs have four legs."}
    changed(result, "faithfulness", "s3", **verdict, flags=(CONTRADICTED,), unsupported=("nine",))
    findings = result.summary.leaderboard[0].findings
    assert "retriever" in " ".join(findings)
    assert "retriever" in " ".join(lines := leaderboard_lines(result.summary))
    assert len(lines) <= 18
    show()
    expect(page.locator("main > .card").first.locator("li p")).to_have_text(list(findings))

    show("view=answer&run=r&topic=t&marks=faithfulness")
    expect(page.locator("#s0 [role=img]")).to_have_count(0)
    expect(page.locator("#s2")).to_have_class("sentence bad")
    expect(page.locator("#s3 mark.fault.contradicted")).to_have_text("nine")
    page.locator("#s3 summary").click()
    expect(page.locator("#s3 .citation")).to_contain_text("Context 3")
    expect(page.locator("#s3 .passage mark")).to_have_text("Frogs have four legs.")
    for fact, fate in {WHALES: "retrieved, not used", BEES: "never retrieved"}.items():
        expect(page.locator(".judged", has_text=fact).locator(".fate")).to_contain_text(fate)
    for name, claim in {"unused": WHALES, "unretrieved": BEES, "contradicted": "Frogs"}.items():
        show(f"view=findings&show={name}")
        expect(page.locator("a.claim")).to_contain_text([claim])
        expect(page.locator("a.claim")).to_have_count(1)


def test_a_skipped_topic_blames_no_retriever(show, page):
    row = {"answer": OWLS, "contexts": [OWLS], "reference": f"{OWLS} {BEES}"}
    places = [("a", "s"), ("a", "t"), ("b", "s")]
    score([row | {"run_id": r, "topic_id": t} for r, t in places], model="lexical", out="out")
    show("view=findings&show=unretrieved")
    assert page.locator("a.claim").all_inner_texts() == [BEES] * 3
    show("view=topic&topic=t&a=b")
    expect(page.locator(".paired td.got:nth-child(2)")).to_have_text(["skipped"] * 2)


def test_a_conversation_shows_each_turn_after_its_question(show, page):
    said = ["What do owls do?", OWLS, "And whales?", WHALES]
    roles = ["user", "assistant"] * 2
    messages = [{"role": role, "content": text} for role, text in zip(roles, said, strict=True)]
    row = {"run_id": "r", "topic_id": "t", "messages": messages}
    score([row], nuggets={"t": [OWLS, WHALES]}, model="lexical", out="out")
    show("view=answer&run=r&topic=t")
    expect(page.locator(".reading :is(.turn > div, .written)")).to_have_text(said)


def test_a_panels_votes_and_an_agents_steps(show, page):
    answer = {"run_id": "r", "topic_id": "t", "answer": OWLS}
    result = score([answer], nuggets={"t": [OWLS, BEES]}, model="lexical")
    votes = (Vote(rater="one", label="full"), Vote(rater="two", label="none", reason="<i>no"))
    result = changed(result, "nuggets", "n0", votes=votes, flags=(PANEL_SPLIT,))
    steps = (JudgeStep(tool="search", input="bees", output="<b>Nothing found"),)
    changed(result, "nuggets", "n1", steps=steps)
    show("view=findings&show=disputed")
    expect(page.locator("a.claim")).to_have_text([OWLS])
    page.locator("a.claim").click()
    expect(page.locator("li.chosen .process li")).to_have_text(["one: full", "two: none · <i>no"])
    page.get_by_text("The judge took 1 step").click()
    expect(page.locator(".process ol li")).to_have_text("search bees<b>Nothing found")


def test_the_terminal_keeps_the_details_for_verbose(demo):
    brief, verbose = ("\n".join(leaderboard_lines(demo.summary, v)) for v in (False, True))
    assert f"{demo.value('nugget_vital_strict', 'terse'):.4f}" in brief
    for detail in (demo.summary.signature["support"], "nugget_weighted_strict"):
        assert detail in verbose
        assert detail not in brief
