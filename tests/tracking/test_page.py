from pathlib import Path

from nuggetjudge import history


def test_the_page_leads_from_a_chart_to_the_answer_that_got_worse(nights, page):
    history(nights, measure="nugget_all", out="my trend")
    page.goto(Path("my trend/history.html").resolve().as_uri())
    assert "The judging changed at" in page.inner_text("#summary")
    drawn = [page.locator(kind).count() for kind in (".point", ".interval", ".trend", ".break")]
    assert drawn == [30, 30, 28, 1]
    before, after = (page.locator(".point").nth(n).bounding_box() for n in (16, 17))
    assert before["x"] < page.locator(".worse line").bounding_box()["x"] < after["x"]
    assert before["y"] < after["y"]

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.click(".worse text")
    change = page.locator(":target")
    assert "<b>Why" in change.inner_text() and "<img src=x>echo" in change.inner_text()
    assert page.locator("img").count() == 0

    topic = change.locator("details tbody td").first.inner_text()
    change.get_by_role("link", name="after").first.click()
    assert "/n17/report.html" in page.url
    assert f"Why {topic}?" in page.wait_for_selector("main[aria-busy=false]").inner_text()
