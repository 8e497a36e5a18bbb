from pathlib import Path

import pytest

from nuggetjudge import score
from tests.browser import chromium, page  # noqa: F401
from tests.fetching.conftest import site  # noqa: F401
from tests.helpers import DEMO, DEMO_INPUTS


@pytest.fixture
def demo():
    return score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="out")


@pytest.fixture
def show(page):  # noqa: F811
    """Opens a view of a folder's report, and returns its text."""

    loaded = {}  # Only a changed file is loaded again, which keeps the tests quick.

    def view(fragment="", folder="out"):
        path = Path(folder, "report.html").resolve()
        if (content := path.read_bytes()) != loaded.get("content"):
            page.goto("about:blank")
        else:
            page.evaluate("document.querySelector('main').ariaBusy = true")
        loaded.update(content=content, turn=loaded.get("turn", 0) + 1)
        page.goto(f"{path.as_uri()}#{fragment}&turn={loaded['turn']}")
        return page.wait_for_selector("main[aria-busy=false]").inner_text()

    return view
