"""The main text of a fetched page: HTML, PDF or plain text."""

import logging
import re
import threading
import warnings
from copy import deepcopy
from dataclasses import dataclass

from urllib3.exceptions import DependencyWarning

from nuggetjudge.data.documents.html import Element, decode, parse_html, visible_text
from nuggetjudge.data.documents.lines import CONTROL_CHARACTERS
from nuggetjudge.fetching.faults import Unfetched

_SHORT = 400
"""Characters. Below this an extractor finds no article, and the page may be an interstitial."""
_MAIN_SHARE = 0.7
_LONGEST_FOR_EXTRACTOR = 3_000_000
_LOOKS_HTML = re.compile(r"\s*<(?:!doctype html|html|head|body|!--|p>|div|h1)", re.I)
_REFRESH = re.compile(r"\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?[\"']?([^\"']+)", re.I)
_CHALLENGE = re.compile(
    r"just a moment\.\.\.|checking your browser|verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?"
    r"(?:human|not a (?:ro)?bot)|are you a robot|(?:complete|solve) the captcha|^access denied",
    re.I,
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|requires) javascript|javascript is (?:disabled|required)|^loading\W*$", re.I
)

# Parsing holds the GIL, so parsing in parallel would only make downloads time out.
_parsing = threading.Lock()
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Content:
    text: str = ""
    title: str = ""
    problem: str | None = None
    """Why there is no text."""
    forward: str = ""
    """The target of a `meta refresh` redirect."""


def read_content(body: bytes, content_type: str) -> Content:
    with _parsing:
        try:
            found = _by_kind(body, content_type)
        except (Unfetched, ImportError):
            raise
        except Exception:  # Parsers raise all kinds of error on damaged files.
            return Content(problem="the file is damaged or encrypted")
    text, title = (CONTROL_CHARACTERS.sub("", part).strip() for part in (found.text, found.title))
    problem = None if text else found.problem or "the page has no text"
    return Content(text, " ".join(title.split())[:300], problem, found.forward)


def _by_kind(body: bytes, content_type: str) -> Content:
    kind = content_type.partition(";")[0].strip()
    if body[:1024].lstrip().startswith(b"%PDF-") or ("pdf" in kind and b"%PDF-" in body[:1024]):
        return _pdf(body)
    text = decode(body, content_type)
    if "\0" not in text[:1024]:
        if "html" in kind or (kind != "text/plain" and _LOOKS_HTML.match(text)):
            return _html(text)
        textual = kind.startswith("text/") or kind.endswith(("json", "xml"))
        if textual or kind in ("", "application/octet-stream"):
            return Content("\n".join(text.splitlines()))
    return Content(problem="the page is not HTML, PDF or text")


def _html(markup: str) -> Content:
    if (tree := parse_html(markup)) is None:
        return Content()
    title, text = tree.findtext("head/title") or "", visible_text(deepcopy(tree))
    if len(text) >= _SHORT:
        main = _main_text(tree) if len(markup) <= _LONGEST_FOR_EXTRACTOR else ""
        # The extractor can keep one post of a thread, and lost evidence is worse than a menu.
        return Content(main if len(main) >= _MAIN_SHARE * len(text) else text, title)
    # A claim judged against a redirect or a robot check would be marked unsupported unfairly.
    for meta in tree.iter("meta"):
        refresh = meta.get("http-equiv", "").lower() == "refresh"
        if refresh and (found := _REFRESH.match(meta.get("content", ""))):
            return Content(forward=found[1].strip())
    if _CHALLENGE.search(title) or _CHALLENGE.search(text):
        raise Unfetched("blocked", "the site shows a check for robots")
    only_title = text == title.strip() and tree.find(".//script") is not None
    if only_title or _NEEDS_SCRIPTS.search(text):
        return Content(problem="the page needs JavaScript")
    return Content(text, title)


def _main_text(tree: Element) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DependencyWarning)  # It probes for SOCKS support.
        import trafilatura

    try:
        return trafilatura.extract(tree, favor_recall=True) or ""
    except RecursionError:
        return ""


def _pdf(body: bytes) -> Content:
    from nuggetjudge.data.documents.pdf import TooComplex, pdf_text

    try:
        return Content(*pdf_text(body), problem="the PDF has no text layer")
    except TooComplex as error:
        raise Unfetched("failed", str(error), lasting=True) from None
