"""A real headless Chromium. To use it: `from tests.browser import chromium, page  # noqa: F401`."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

LOCAL_SCHEMES = ("file", "data", "blob", "about")
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def chromium():
    """One for a module, as Playwright keeps an event loop running that other tests would meet."""
    if not (program := find_chromium()):
        reason = "no chromium on PATH; install Debian's package `chromium`"
        (pytest.fail if os.environ.get("NUGGETJUDGE_REQUIRE_DATA") else pytest.skip)(reason)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """Fails the test on a console error, a dialog or an outside request, which is never sent.

    A test that provokes an error on purpose takes it out of `page.problems`.
    """
    context = chromium.new_context(viewport={"width": 1280, "height": 800})
    problems = []

    def is_outside(url):
        address = urlsplit(url)
        return address.scheme not in LOCAL_SCHEMES and address.hostname not in LOOPBACK

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def dismiss(dialog):
        problems.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    context.route(is_outside, refuse)
    context.on("console", lambda line: line.type == "error" and problems.append(line.text))
    context.on("weberror", lambda failure: problems.append(str(failure.error)))
    context.on("dialog", dismiss)
    context.set_default_timeout(20_000)
    opened = context.new_page()
    opened.problems = problems
    yield opened
    context.close()
    assert not problems
