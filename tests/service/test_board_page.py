"""The leaderboard's page in a real browser, from a database that no worker serves."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from nuggetjudge import pin, score
from nuggetjudge.benchmark.limits import why_unranked
from nuggetjudge.data.benchmark import read_benchmark
from nuggetjudge.records.summary import Mean
from nuggetjudge.service.board import Board
from nuggetjudge.service.messages import Outcome
from nuggetjudge.service.page import page as board_page
from nuggetjudge.service.store import Store
from tests.browser import chromium, page  # noqa: F401
from tests.helpers import DEMO, DEMO_INPUTS


@pytest.fixture
def board():
    first = score(DEMO / "runs" / "terse.jsonl", **DEMO_INPUTS, model="lexical", out="first")
    pin("first", out="b.toml", private_topics=["tides"], min_support=0.5, primary="nugget_all")
    store, benchmark = Store(Path("b.sqlite")), read_benchmark("b.toml")
    store.bind(benchmark)
    store.add_team("owls", 10, None)
    return Board(benchmark, store, 2, first.measures)


def submit(board, run, support=None):
    """With `support`, the run is also scored."""
    sent, _ = board.store.accept(board.benchmark, "owls", run, f"{run}{support}".encode(), [])
    if support is not None:
        scores = {"nugget_all": 0.75, "support_recall": support, "supported_words": 1.0}
        means = {name: Mean(value=value) for name, value in scores.items()}
        unranked = why_unranked(means, board.measures.values(), board.benchmark.limits)
        board.store.finish(sent, Outcome(scores=scores, unranked=unranked, signature={}), b"")
    return sent


def test_a_run_without_a_score_says_what_it_waits_for(board, page):  # noqa: F811
    submit(board, "scored", 1)
    board.store.postpone(submit(board, "held"), "a secret nugget")
    submit(board, "next")
    page.set_content(board_page(board.leaderboard()))
    expect(page.locator("tr", has_text="held")).to_contain_text("Waits for another try")
    expect(page.locator("tr", has_text="next")).to_contain_text("its turn, after 1 other run")
    assert "secret" not in page.content()
    board.store.close()
    page.set_content(board_page(board.leaderboard()))
    expect(page.locator(".why")).to_contain_text(["its score on all topics"] * 3)


def test_long_names_close_misses_and_resent_runs_on_a_phone(board, page):  # noqa: F811
    for run, support in (("w" * 45, 0.497), ("far", 0.2), ("twice", 0.8), ("twice", 0.9)):
        submit(board, run, support)
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(board_page(board.leaderboard()))
    row = page.locator("tr", has_text="w" * 45)
    for part in (row.locator("td").first, row.locator("th"), row.get_by_text("0.75")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(row).to_contain_text("below the floor of 0.5 before it is rounded.")
    expect(page.locator("tr", has_text="far")).to_contain_text("below the floor of 0.5.")
    expect(page.locator(".tag")).to_have_text(["earlier", "latest"])
