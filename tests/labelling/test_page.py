import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from nuggetjudge import calibrate, correct, score
from nuggetjudge.data import journal
from nuggetjudge.labelling.pairs import pairs_deck
from nuggetjudge.records.errors import Warnings
from tests.browser import chromium, page  # noqa: F401
from tests.helpers import read_jsonl
from tests.labelling.serving import command, served

MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script>[a](javascript:alert(3))<a href="javascript:alert(4)">'  # noqa: E501
NUGGETS = ["tides follow moon", "storms raise seas", "salt sinks slowly"]


def scored(more=""):
    answers = [
        {"run_id": run, "topic_id": topic, "query": f"Why? {MARKUP}", "answer": f"{text} {MARKUP}"}
        for run, text in (
            ("first", f"Tides follow moon.{more}"),
            ("second", f"Storms raise seas.{more}"),
        )
        for topic in "st"
    ]
    score(answers, nuggets=dict.fromkeys("st", NUGGETS), model="lexical", out="out")


def press(page, key, count):  # noqa: F811
    page.keyboard.press(key)
    settled(page, count)


def settled(page, count):  # noqa: F811
    expect(page.locator("#count")).to_have_text(count)
    page.wait_for_selector("#choices[aria-busy=false]", state="attached")


def test_from_the_keyboard_to_a_calibration(page):  # noqa: F811
    scored()
    with command("--rater", "ann") as server:
        page.goto(server.address)
        expect(page.locator("#question")).to_have_text(f"Why? {MARKUP}")
        assert page.locator("main img, main script, main a").count() == 0
        assert "only touches its subject" in page.locator("#choices").inner_text()
        first = page.locator(".text").all_inner_texts()
        press(page, "2", "1 of 12")
        page.reload()
        expect(page.locator("#count")).to_have_text("1 of 12")
        press(page, "u", "0 of 12")
        assert page.locator(".text").all_inner_texts() == first
        for done in range(1, 13):
            claim, text = page.locator(".text").all_inner_texts()
            press(page, "1" if claim in text.lower() or "salt" in claim else "3", f"{done} of 12")
        expect(page.get_by_text("All done")).to_be_visible()
        assert "nuggetjudge calibrate --human out --judged out" in server.stop()
    for human in ("out", "out/labels", "out/labels/ann.jsonl"):
        labels = calibrate(human=human, judged="out", resamples=20).labels
        assert (labels.n, labels.agreement.value, labels.kappa.value) == pytest.approx(
            (12, 2 / 3, 0.4)
        )
    assert [run.corrected.value for run in correct("out").runs] == pytest.approx([2 / 3] * 2)


def test_preferences_on_a_phone_in_the_dark(page):  # noqa: F811
    scored()
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    with command("--rater", "ann", "--pairs") as server:
        page.goto(server.address)
        expect(page.locator("#count")).to_have_text("0 of 2")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        left = page.locator(".text").first.inner_text()
        assert MARKUP in left
        press(page, "ArrowLeft" if "Storms" in left else "ArrowRight", "1 of 2")
        page.get_by_role("button", name="Neither").click()
        expect(page.get_by_text("All done")).to_be_visible()
        assert "second 1 1 0 0.75" in " ".join(server.stop().split())
    saved = read_jsonl("out/preferences/ann.jsonl")
    assert [(j["label"], j["value"]) for j in saved] == [("loss", 0), ("tie", 0.5)]
    places = {(j["judge"], j["run"], j["other_run"], j["item"]) for j in saved}
    assert places == {("pairwise", "first", "second", "second")}
    assert json.loads(Path("out/preferences-summary.json").read_text())["raters"] == {"ann": 2}


def test_a_label_that_is_not_saved_is_not_acknowledged(page):  # noqa: F811
    scored()
    with served() as server:
        page.goto(server.address)
        expect(page.locator("#count")).to_have_text("0 of 12")
        Path("out/labels").write_text("in the way")
        page.keyboard.press("1")
        expect(page.locator("#problem")).to_contain_text("Not saved")
        assert "500" in page.problems.pop()
        Path("out/labels").unlink()
        press(page, "1", "1 of 12")
        expect(page.locator("#problem")).to_be_hidden()


@pytest.fixture(params=["labels", "preferences"])
def either(request):
    """A server of either kind, with answers long enough to scroll."""
    scored("\nMore." * 100)
    pairs = request.param == "preferences"
    with served(deck=pairs and pairs_deck(Path("out"), None, 50, "ann", Warnings())) as server:
        server.journal = Path("out", request.param, "ann.jsonl")
        server.total = server.state()["total"]
        yield server


def test_only_a_deliberate_press_saves(page, either):  # noqa: F811
    page.goto(either.address)
    for button, done, lines in (("#choices button", 1, 1), ("#undo", 0, 2)):
        page.locator(button).first.click()
        settled(page, f"{done} of {either.total}")
        page.keyboard.press("Enter")
        page.keyboard.press("Space")
        page.wait_for_function("() => scrollY > 400")
        assert len(read_jsonl(either.journal)) == lines

    page.evaluate("""async () => {
      for (const key of "13") {
        document.dispatchEvent(new KeyboardEvent("keydown", { key }));
        await new Promise((done) => setTimeout(done, 90));
      }
    }""")
    settled(page, f"1 of {either.total}")
    press(page, "1", f"2 of {either.total}")
    page.locator("#undo").dblclick(delay=150)
    settled(page, f"1 of {either.total}")
    assert len(read_jsonl(either.journal)) == 5

    page.locator("#choices button").last.press("Enter")
    settled(page, f"2 of {either.total}")


def test_a_stale_tab_loses_no_label(page, either):  # noqa: F811
    def saved():
        return [j.label for j in journal.read_journals([either.journal], Warnings())]

    first, _, last = (choice["name"] for choice in either.state()["choices"])
    page.goto(either.address)
    settled(page, f"0 of {either.total}")
    either.label(0, first)
    original = saved()
    page.keyboard.press("3")
    expect(page.locator("#notice")).to_contain_text(f"already labelled “{first}”")
    settled(page, f"1 of {either.total}")
    assert saved() != original
    page.keyboard.press("u")
    expect(page.locator("#notice")).to_contain_text(f"earlier label again: “{first}”")
    settled(page, f"1 of {either.total}")
    assert saved() == original

    either.label(0, last)
    changed = saved()
    page.keyboard.press("u")
    expect(page.locator("#notice")).to_contain_text("Nothing was undone")
    assert saved() == changed
    assert [either.label(0, None)["done"] for _ in range(2)] == [1, 0]
