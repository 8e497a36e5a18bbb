"""The report in a real browser. The `page` fixture fails on any console error or request."""

from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from nuggetjudge import Scores, calibrate, score
from nuggetjudge.report.api import build_report
from tests.helpers import DEMO, DEMO_INPUTS, cited

VIEWS = ("leaderboard", "run", "topics", "topic", "tradeoffs", "answer", "findings", "calibration")


def test_from_the_leaderboard_to_the_evidence_and_back(demo, show, page):
    text = show()
    assert demo.summary.signature["support"] in text
    assert demo.summary.warnings[0] in text
    assert "Against people on trec-rag-2024-nuggets" in text
    row = page.locator("tr", has_text="careless")
    expect(row).to_contain_text(f"{demo.value('nugget_vital_strict', 'careless'):.3f}")
    row.get_by_role("link", name="careless").click()
    page.get_by_role("link", name="two high tides").click()
    expect(page.get_by_role("img", name="not supported")).to_have_count(1)
    page.locator("#s0 summary").click()
    evidence = "The Moon's gravity is the main cause of the tides."
    expect(page.locator(".passage mark")).to_have_text(evidence)
    page.reload()
    expect(page.locator(".passage mark")).to_have_text(evidence)
    page.locator("a.quote", has_text="10 hours").click()
    expect(page.locator(".line mark")).to_have_text("High tides come exactly 10 hours apart.")
    page.go_back()
    page.go_back()
    expect(page.locator("main")).to_have_attribute("data-view", "run")


def test_by_keyboard_on_a_narrow_dark_screen(demo, show, page):
    calibrate(human=DEMO / "labels.csv", judged="out", out="out", resamples=20)
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    for view in VIEWS:
        show(f"view={view}&run=careless&topic=tides&open=s0")
        expect(page.locator("main")).to_have_attribute("data-view", view)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
    show("view=topics")
    page.locator("select").focus()
    for key in ("Tab", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#pick-run")).to_have_value("careless")
    page.locator("summary.line").first.press("Enter")
    expect(page.locator(".passage")).to_be_visible()
    assert "no such answer" in show("view=answer&run=nobody&topic=tides")


def test_the_usual_questions(show, page):
    score(
        [
            cited(("Owls hunt mice.", ["d"]), ("Cats sing.", ["d"]), ("Bats fly.", []), run="a"),
            cited(("Bees dance.", ["lost"]), run="b"),
        ],
        nuggets={"t": ["Owls hunt mice", "Whales dive deep"]},
        passages=[{"docid": "d", "text": "Owls hunt mice."}],
        model="lexical",
        out="out",
    )
    for name, claims in {
        "missed": ["Whales dive deep"],
        "missed&run=b": ["Owls hunt mice", "Whales dive deep"],
        "uncited": ["Bats fly."],
        "unavailable": ["Bees dance."],
        "failed": [],
        "unsupported": ["Cats sing."],
    }.items():
        show(f"view=findings&show={name}")
        assert page.locator("a.claim").all_inner_texts() == claims
    page.locator("a.claim").click()
    expect(page.locator("#s1 .passage")).to_have_text("Owls hunt mice.")

    show("measure=support_precision")
    assert page.locator("td.lead").all_inner_texts() == ["0.500", "left out"]
    show("view=topics&measure=support_precision")
    assert page.locator(".cell").all_inner_texts() == ["0.50", "–"]
    assert "unjudged" in show("view=answer&run=b&topic=t")


def test_failed_and_provisional_never_look_like_zeros(server, show, page, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    options = {"model": "openai/standin", "api_base": server.url, "concurrency": 1}
    options |= {"nuggets": DEMO / "nuggets.csv", "only": ["nuggets"], "out": "out"}
    result = score(DEMO / "runs", **options, price="10,10", max_cost=0.04)
    assert result.summary.provisional
    text = show()
    assert "Provisional" in text
    assert f"${result.summary.usage.cost:.4f}" in text
    assert "Could rank" not in text
    assert page.locator("td.rank").all_inner_texts() == ["–"] * 3
    assert f"Failed judgments {result.summary.counts['failed']}" in show("view=findings")
    show("view=topics")
    failed = {(j.run, j.topic) for j in result.judgments if j.status == "failed"}
    assert page.locator(".cell.void").all_inner_texts() == ["–"] * len(failed)


def test_markup_and_script_links_stay_text(show, page):
    markup = "</script><img src=x onerror=alert(1)><!--$title"
    url, safe = "javascript:alert(1)", "https://example.org/page"
    run, topic = f"r{markup}", "__proto__"
    score(
        [
            cited((markup, [url, "d"]), ("More.", [safe]), run=name, topic=topic, query=markup)
            for name in (run, "constructor")
        ],
        nuggets={topic: [markup]},
        rubric={topic: [{"text": f"States that {markup}", "weight": 1, "axis": markup}]},
        gold=[{"id": topic, "problem": markup, "answer": markup}],
        passages=[{"docid": "d", "text": markup, "title": markup, "url": url}],
        model="lexical",
        ratings=False,
        out="out",
    )
    human = [{"run": run, "topic": topic, "item": "n0", "label": "none"}]
    calibrate(human=human, judged="out", out="out", resamples=20)
    assert "<img" not in Path("out/report.html").read_text(encoding="utf-8")
    for view in VIEWS:
        text = show(urlencode({"view": view, "run": run, "topic": topic, "open": "s0"}))
        assert markup in text or view == "tradeoffs"
        assert page.locator("main img, main script").count() == 0
        links = page.eval_on_selector_all("a[href]", "all => all.map(a => a.getAttribute('href'))")
        outside = {link for link in links if link[0] != "#"}
        assert outside == ({safe} if view in ("answer", "topic") else set())


def test_every_judge_has_a_section(show, page):
    score(
        cited(("Peru and Chile.", ["https://www.nasa.gov/a", "https://unrated.example/b"])),
        rubric={
            "t": [{"text": "Mentions Peru", "weight": 2}, {"text": "Mentions Chile", "weight": -1}]
        },
        gold=[{"id": "t", "problem": "Which?", "answer": "Peru, Bolivia"}],
        model="lexical",
        ratings=False,
        out="out",
    )
    show("view=answer&run=r&topic=t")
    for item, sign in {
        "Mentions Peru": "✓\nfull",
        "Mentions Chile": "✕\nfull",
        "Bolivia": "✕\nmissing",
        "nasa.gov": "✓\nhigh",
        "unrated.example": "?\nunrated",
    }.items():
        assert page.locator(".judged", has_text=item).locator(".badge").inner_text() == sign


def test_a_dead_link_is_found(site, show, page):
    answer = cited(("Cats fly south.", [f"{site.url}/gone"]))
    score(answer, model="lexical", fetch=True, allow_host=["127.0.0.1"], ratings=False, out="out")
    show("view=findings&show=dead")
    page.locator("a.claim").click()
    expect(page.locator("section", has=page.locator("h2:text-is('Links')"))).to_contain_text("dead")


def test_a_calibration_shows_its_disagreements_also_when_rebuilt(demo, show, page):
    result = calibrate(human=DEMO / "labels.csv", judged="out", out="study", resamples=20)
    written = Path("study/report.html").read_bytes()
    assert build_report("study").read_bytes() == written
    text = show(folder="study")
    assert f"{result.labels.kappa.value:.3f}" in text
    assert result.disagreements
    assert all(found.claim in text and found.text in text for found in result.disagreements)
    counts = [str(n) for row in result.labels.confusion.values() for n in row.values()]
    assert page.locator(".confusion b").all_inner_texts() == counts
    assert page.locator(".scatter circle").count() == 3


def test_a_study_with_two_raters(data, show, page):
    rubric = Path(__file__).parents[2] / "nuggetjudge" / "rubrics" / "nuggets.yaml"
    Path("own.yaml").write_text(rubric.read_text().replace("batch_size: 10", "batch_size: 5"))
    options = {"judge_rubric": {"nuggets": ["default", "own.yaml"]}, "sample": 100, "probes": 2}
    result = calibrate("trec-rag-2024-nuggets", model="lexical", **options, resamples=20, out="out")
    text = show()
    assert all(part in text for part in ("Probes", "swapped roles", "Bias", "Published by others"))
    page.locator("#pick-rater").select_option(result.others[0].rater)
    expect(page.locator("main")).to_contain_text("lexical + own.yaml minus lexical")


def test_what_is_left_out_for_size_is_said(show, page):
    filler = "Nothing of note stands here. " * 400
    long = {"docid": "d", "text": f"{filler}Owls hunt mice. {filler}"}
    score(cited(("Owls hunt mice.", ["d"])), passages=[long], model="lexical", out="long")
    assert "shortened here" in show("view=answer&run=r&topic=t&open=s0", "long")
    expect(page.locator(".passage mark")).to_have_text("Owls hunt mice.")

    result = score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="out")
    build_report("out", answers_mb=0.004)
    frame = result.to_frame().query("measure == 'nugget_vital_strict' and topic != 'all'")
    first, *_, last = frame.groupby("topic").value.mean().sort_values(kind="stable").index
    assert "Nuggets" in show(f"view=answer&run=terse&topic={first}")
    for view in ("leaderboard", "findings", "topic", "answer"):
        text = show(f"view={view}&run=terse&topic={last}")
        assert "of 5 topics are left out" in page.locator("main").text_content()
    assert f"{Scores.load('out').value('nugget_all', 'terse', last):.3f}" in text


def test_the_leaderboard_needs_no_script(demo, chromium):
    with chromium.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.goto(Path("out/report.html").resolve().as_uri())
        row = plain.locator("tr", has_text="careless")
        assert row.is_visible()
        assert f"{demo.value('nugget_all', 'careless'):.4f}" in row.inner_text()
