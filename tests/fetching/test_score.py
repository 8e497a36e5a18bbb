from pathlib import Path

import pytest

import nuggetjudge
from tests.fetching.site import article, filler, pdf
from tests.helpers import cited, cli, read_jsonl, write_jsonl


@pytest.fixture(autouse=True)
def no_download(own_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("NUGGETJUDGE_DATA", str(tmp_path))


def test_a_report_is_fetched_and_scored_in_one_command(site, network):
    otters, bees = "Sea otters hold hands while sleeping.", "Honey bees dance to share directions."
    end = "Glaciers store most fresh water."
    site.serve("/new", article(otters))
    links = {
        site.redirect("/old", "/new"): (otters, "alive", "full"),
        site.url + "/gone": ("Cats can fly south.", "dead", "none"),
        site.serve("/b.pdf", pdf(bees), "application/pdf"): (bees, "alive", "full"),
        site.trickle("/slow"): ("Snails travel slowly.", None, None),
        site.serve("/big", b"a" * 600_000): ("Whales are large animals.", None, None),
        site.serve("/long", article(*filler(1500), end)): (end, "alive", "full"),
    }
    body = " ".join(f"{claim[:-1]} [{n}]." for n, (claim, *_) in enumerate(links.values(), 1))
    sources = "\n".join(f"{n}. {url}" for n, url in enumerate(links, 1))
    Path("report.md").write_text(f"{body}\n\n## Sources\n\n{sources}\n")
    command = ["score", "report.md", "--model=lexical", "--allow-host=127.0.0.1"]
    command += ["--fetch-timeout=1.5", "--fetch-max-mb=0.5"]
    options = {"model": "lexical", "allow_host": ["127.0.0.1"], "fetch_max_mb": 0.5}

    nuggetjudge.score("report.md", **options)
    assert site.requests == []

    cli(*command, "--fetch", "--out=first")
    found = {(j["judge"], j["item"]): j for j in read_jsonl("first/judgments.jsonl")}
    for n, (url, (_, health, support)) in enumerate(links.items()):
        assert found["links", url].get("label") == health
        assert found["support", f"s{n}:{url}"].get("label") == support
        assert ("credibility", url) in found
    assert found["support", f"s0:{site.url}/old"]["source"] == "fetched"

    site.requests.clear()
    nuggetjudge.score("report.md", **options, fetch=True, fetch_timeout=1, out="second")
    assert site.requests == ["/robots.txt", "/slow"]  # Only the passing failure is tried again.
    assert Path("first/scores.tsv").read_text() == Path("second/scores.tsv").read_text()
    assert " 0 pages" in cli("cache", "clear-pages")


def test_link_health_counts_a_page_once_and_repeats_without_a_request(site, network):
    good, shut = site.serve("/a", "Text."), site.serve("/shut", status=403)
    answer = cited(("Text.", [good, good + "#b", site.url + "/gone", shut]))
    run = write_jsonl("run.jsonl", [answer, cited(("Text.", []), topic="bare")])
    options = {"model": "lexical", "only": ["links"], "fetch": True, "allow_host": ["127.0.0.1"]}
    nuggetjudge.score(run, **options, out="out")
    rows = [line.split("\t") for line in Path("out/scores.tsv").read_text().splitlines()]
    scores = {(topic, name): float(value) for _, topic, name, value in rows}
    names = ("link_alive", "link_dead", "link_blocked", "link_failed")
    assert [scores["t", name] for name in names] == pytest.approx([0.5, 0.5, 1 / 3, 0], abs=1e-3)
    assert scores["bare", "link_alive"] == 0
    site.requests.clear()
    again = nuggetjudge.score(run, **options)
    assert [j.label for j in again.judgments if j.judge == "links"].count("alive") == 2
    assert site.requests == []
