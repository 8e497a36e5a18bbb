"""Finding one's way in the report, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from nuggetjudge import compare, score

OWLS, WHALES, BEES = "Owls hunt mice", "Whales dive deep", "Bees dance"


def drawn(page, view):
    expect(page.locator(f"main[data-view={view}][aria-busy=false]")).to_be_attached()


@pytest.fixture
def many():
    """Fifty runs of one topic, of which none finds the whales."""
    answers = [
        {"run_id": f"r{n:02}", "topic_id": "t", "answer": f"{OWLS if n % 2 else BEES}. Filler {n}."}
        for n in range(50)
    ]
    return score(answers, nuggets={"t": [OWLS, BEES, WHALES]}, model="lexical", out="out")


def test_two_runs_stand_side_by_side_at_one_address(many, show, page):
    show("view=topic&topic=t")
    page.select_option("#pick-a", "r01")
    expect(page.locator(".pair h2").first).to_have_text("r01")
    page.select_option("#pick-b", "r04")
    expect(page.locator(".pair h2")).to_have_text(["r01", "r04"])
    sent = page.context.new_page()
    sent.goto(page.url)
    for nugget, verdicts in {OWLS: ["full", "none"], BEES: ["none", "full"]}.items():
        row = sent.locator(".paired tr", has_text=nugget)
        expect(row.locator(".got .badge")).to_contain_text(verdicts)
    left, right = (sent.get_by_text(f"Filler {n}.").bounding_box() for n in (1, 4))
    assert left["y"] == right["y"]
    assert left["x"] < right["x"]


def test_back_and_reload_keep_the_place(many, show, page):
    show("view=topic&topic=t")
    for _ in range(2):
        page.get_by_role("button", name="Show more").first.click()
    row = page.locator("td.run a").nth(40)
    row.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    assert place > 500
    row.click()
    drawn(page, "answer")
    assert page.evaluate("scrollY") == 0
    for step in (page.go_back, page.reload):
        step()
        drawn(page, "topic")
        expect(page.locator("td.run")).to_have_count(45)
        assert page.evaluate("scrollY") == place


def test_the_nugget_is_marked_and_the_measure_kept(many, show, page):
    show("view=findings&show=missed")
    page.get_by_role("link", name=WHALES).click()
    expect(page.locator("tr.chosen")).to_contain_text(WHALES)
    expect(page.locator("tr.chosen")).to_be_in_viewport()

    show("view=findings&show=missed&run=r01")
    page.get_by_role("link", name=BEES).click()
    expect(page.locator("li.chosen")).to_contain_text(BEES)

    show("view=topics&measure=nugget_weighted_strict")
    page.locator(".cell").first.click()
    expect(page.locator(".figures dt").first).to_have_text("nugget_weighted_strict")
    page.locator("#tab-leaderboard").click()
    expect(page.locator("#pick-measure")).to_have_value("nugget_weighted_strict")


@pytest.mark.parametrize("wins", [5, 6])
def test_two_runs_are_told_apart_exactly_when_compare_does(wins, show):
    answers = [
        {"run_id": run, "topic_id": f"t{n}", "answer": OWLS if run == "a" or n >= wins else BEES}
        for run in "ab"
        for n in range(9)
    ]
    nuggets = {f"t{n}": [OWLS] for n in range(9)}
    score(answers, nuggets=nuggets, model="lexical", out="out")
    (pair,) = compare("out", runs=["a", "b"], measure=["nugget_all"]).pairs
    (difference,) = pair.differences
    assert (difference.p <= 0.05) == (wins == 6)
    assert ("can be told apart" in show("measure=nugget_all")) == (wins == 6)


def test_a_column_slices_every_view(show, page):
    right = np.random.default_rng(0).random((2, 24)) < [[0.8], [0.4]]
    answers = [
        {
            "run_id": run,
            "topic_id": f"t{n}",
            "answer": OWLS if right[at, n] else BEES,
            "customer": "<b>Acme" if n < 8 else "Zenith",
            "ticket": f"no. {n}",
        }
        for at, run in enumerate("ab")
        for n in range(24)
    ]
    nuggets = {f"t{n}": [OWLS] for n in range(24)}
    score(answers, nuggets=nuggets, model="lexical", out="out")
    assert "The column ticket gives no slices" in show("view=slices")
    page.get_by_role("link", name="<b>Acme").click()
    drawn(page, "leaderboard")
    acme = [answer for answer in answers if answer["customer"] != "Zenith"]
    for standing in score(acme, nuggets=nuggets, model="lexical").summary.leaderboard:
        mean = standing.measures["nugget_vital_strict"]
        row = page.locator("tr", has=page.get_by_role("link", name=standing.run, exact=True))
        expect(row).to_contain_text(f"{mean.value:.3f} [{mean.low:.2f}, {mean.high:.2f}]")
    page.locator("#tab-topics").click()
    expect(page.locator(".cell")).to_have_count(16)
    page.locator("#tab-findings").click()
    expect(page.locator("a.claim")).to_have_count(int((~right[:, :8].any(axis=0)).sum()))
