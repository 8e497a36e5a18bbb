import gzip
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge.fetching import fetch_pages
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.text.excerpts import GAP, excerpt
from tests.fetching.site import article, filler, pdf


@pytest.mark.parametrize(
    ("status", "health", "kept"),
    [
        (404, "dead", True),
        (410, "dead", True),
        (403, "blocked", True),
        (429, "blocked", False),
        (503, "failed", False),
    ],
)
def test_health_and_what_is_kept(fetch, site, status, health, kept):
    url = site.serve("/a", "No.", status=status)
    assert (fetch(url).health, fetch(url).text) == (health, "")
    site.serve("/a", "Back.")
    assert fetch(url).health == (health if kept else "ok")
    assert fetch(url, refetch=True).text == "Back."


@pytest.mark.parametrize("url", ["http://unknown.test/", "http://", "http://[x/", "http://a:b/"])
def test_a_name_that_does_not_resolve_is_not_dead(fetch, url):
    assert fetch(url).health == "failed"


def test_a_page_is_fetched_once_however_it_is_spelt(site, network):
    site.serve("/%C3%A9%20(b)", "Text.")
    ends = ["/é (b)", ":80/%c3%a9%20(b)#:~:text=x", "/x/../é (b)?utm_source=y"]
    urls = [f"HTTP://Public.test{end}" for end in ends]
    assert fetch_pages(urls, Path("cache"), Warnings(), offline=True) == {}
    pages = fetch_pages(urls, Path("cache"), Warnings())
    assert {url: page.text for url, page in pages.items()} == dict.fromkeys(urls, "Text.")
    assert fetch_pages(urls, Path("cache"), Warnings()) == pages
    assert site.requests == ["/robots.txt", "/%C3%A9%20(b)"]


def test_a_damaged_snapshot_is_fetched_again(fetch, site):
    fetch(url := site.serve("/a", "Text."))
    next(Path("cache/pages-v1").iterdir()).write_text("{")
    assert fetch(url).text == "Text."


def test_robots_txt(fetch, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /*.pdf$\nDisallow: /in\nAllow: /in/open")
    assert fetch(site.serve("/in/open", "Open.")).text == "Open."
    for url in (site.url + "/a.pdf", site.redirect("/b", "/in/shut")):
        assert "robots.txt" in fetch(url).problem
    assert not {"/a.pdf", "/in/shut"} & set(site.requests)
    site.serve("/robots.txt", status=500)
    assert fetch(site.serve("/c", "Text.")).health == "failed"


def test_limits(fetch, site):
    assert "redirects" in fetch(site.redirect("/loop", "/loop")).problem
    for url in (site.trickle("/body"), site.trickle("/head", b"HTTP/1.0 200 OK\r\nX: ")):
        assert "too long" in fetch(url, timeout=0.3).problem
    packed = site.serve("/z", gzip.compress(b"a " * 10**6), "text/plain", Content_Encoding="gzip")
    assert "too large" in fetch(packed, max_mb=1).problem
    assert len(fetch(packed, max_mb=3).text) == 2 * 10**6 - 1
    site.routes["/cut"] = lambda h: h.wfile.write(
        b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\nab"
    )
    assert fetch(site.url + "/cut").health == "failed"
    with pytest.raises(InputError, match="--fetch-timeout"):
        fetch(packed, timeout=0)


@pytest.mark.parametrize(
    ("body", "kind", "text"),
    [
        (article("One <b>bold</b> line.", "Two."), "text/html", "One bold line.\nTwo."),
        ("<p>Привет</p>".encode("cp1251"), "text/html; charset=windows-1251", "Привет"),
        ("<meta charset=gb2312><p>北京是首都</p>".encode("gbk"), "text/html", "北京是首都"),
        ("<p>“Café”</p>".encode("cp1252"), "text/html; charset=ISO-8859-1", "“Café”"),
        ("<p>Café</p>", "text/html; charset=ISO-8859-1", "Café"),
        ("Le café est très bon.".encode("cp1252"), "text/plain", "Le café est très bon."),
        ("a < b\r\nc".encode("utf-16"), "text/plain", "a < b\nc"),
        (
            pdf("Bees make", "honey.", "Next."),
            "application/octet-stream",
            "Bees make honey.\nNext.",
        ),
    ],
    ids=range(8),
)
def test_text(fetch, site, body, kind, text):
    assert fetch(site.serve("/a", body, kind)).text == text


def test_a_summary_is_not_joined_to_its_details(fetch, site):
    url = site.serve("/a", "<details><summary>Why</summary>Bees dance.</details>")
    assert fetch(url).text == "Why\nBees dance."


def test_no_post_of_a_thread_is_lost(fetch, site):
    posts = "".join(
        f"<div><article><p>{' '.join(filler(9))} Post {n}.</p></article></div>" for n in range(3)
    )
    text = fetch(site.serve("/a", f"<html><body>{posts}</body></html>")).text
    assert all(f"Post {n}." in text for n in range(3))


def test_the_main_text_of_an_article_behind_a_refresh(fetch, site):
    site.serve("/b", article(*filler(30)))
    page = fetch(site.serve("/a", "<meta http-equiv=Refresh content=\"2; url='/b'\">Wait"))
    assert (page.title, page.final_url) == ("A page", site.url + "/b")
    assert page.text.splitlines() == filler(30)


@pytest.mark.parametrize(
    ("body", "kind", "health", "problem"),
    [
        (b"\x89PNG", "image/png", "ok", "not HTML"),
        (b"%PDF-1.4 cut", "application/pdf", "ok", "damaged"),
        (pdf(), "application/pdf", "ok", "no text layer"),
        ("", "text/html", "ok", "no text"),
        ("<p>Please enable JavaScript.</p>", "text/html", "ok", "JavaScript"),
        ("<title>Just a moment...</title>", "text/html", "blocked", "robots"),
    ],
    ids=range(6),
)
def test_pages_without_text_say_why(fetch, site, body, kind, health, problem):
    page = fetch(site.serve("/a", body, kind))
    assert (page.health, page.text, problem in page.problem) == (health, "", True)


def test_an_excerpt_finds_each_part_of_a_claim_in_any_script():
    first, last = "Otters hold hands.", "长城全长两万公里。"
    page = "\n".join([*filler(300), first, *filler(900), last])
    found = excerpt(page, "Otters hold hands in the rain, 而长城长两万公里")
    assert found.index(first) < found.index(last)


@given(st.text("ab 。\n长城", max_size=300), st.text("ab 长城", max_size=9), st.integers(1, 120))
def test_an_excerpt_is_verbatim_and_within_its_limit(page, claim, limit):
    found = excerpt(page, claim, limit)
    assert len(found) <= limit
    assert all(part in page for part in found.split(GAP))
    assert found == page or len(page) > limit
