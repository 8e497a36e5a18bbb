"""The main text of HTML, PDF and plain text."""

import io
import logging
import re
import threading
import time
import unicodedata
import warnings
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass

import webencodings
from lxml import etree, html
from urllib3.exceptions import DependencyWarning

from nuggetjudge.fetching.faults import Unfetched

_SHORT = 400
"""Characters. Below this an extractor finds no article, and a page may be a mere doorway."""
_MAIN_SHARE = 0.7
_LONGEST_FOR_EXTRACTOR = 3_000_000
_UNSEEN = ("head", "script", "style", "noscript", "template", "svg", "select")
_BLOCKS = ("br", "article", "section", "header", "aside", "main", "summary", "figcaption", "button")
_PDF_CPU_SECONDS = 120
_PDF_PAGE_BYTES = 20 * 2**20
_HEADER_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)")
_OWN_CHARSET = re.compile(
    rb"<(?:meta|\?xml)[^>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w.:-]+)", re.I
)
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
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\ud800-\udfff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_WRAPPED = re.compile(r"(?<=[^\n.!?:。！？])\n(?=[^\n•])")
_HYPHENATED = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
_WRAPPED_UNSPACED = re.compile(r"(?<=[\u3040-\u9fff，、])\n(?=[\u3040-\u9fff])")

# Parsing holds the interpreter, so several at once would only use up the downloads' time.
_parsing = threading.Lock()
for _library in ("pypdf", "trafilatura"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Content:
    text: str = ""
    title: str = ""
    problem: str | None = None
    """Why there is no text."""
    forward: str = ""
    """Where a page that only sends its reader on points to."""


def read_content(body: bytes, content_type: str) -> Content:
    with _parsing:
        try:
            found = _by_kind(body, content_type)
        except (Unfetched, ImportError):
            raise
        except Exception:  # Parsers raise all kinds of error on damaged files.
            return Content(problem="the file is damaged or encrypted")
    text, title = (_CONTROL.sub("", part).strip() for part in (found.text, found.title))
    problem = None if text else found.problem or "the page has no text"
    return Content(text, " ".join(title.split())[:300], problem, found.forward)


def _by_kind(body: bytes, content_type: str) -> Content:
    kind = content_type.partition(";")[0].strip()
    if body[:1024].lstrip().startswith(b"%PDF-") or ("pdf" in kind and b"%PDF-" in body[:1024]):
        return _pdf(body)
    text = _decoded(body, content_type)
    if "\0" not in text[:1024]:
        if "html" in kind or (kind != "text/plain" and _LOOKS_HTML.match(text)):
            return _html(text)
        textual = kind.startswith("text/") or kind.endswith(("json", "xml"))
        if textual or kind in ("", "application/octet-stream"):
            return Content("\n".join(text.splitlines()))
    return Content(problem="the page is not HTML, PDF or text")


def _decoded(body: bytes, content_type: str) -> str:
    # Text that is valid UTF-8 beyond ASCII is hardly ever anything else, whatever it is called.
    if not body.isascii():
        with suppress(UnicodeDecodeError):
            return body.decode("utf-8-sig")
    header, own = _HEADER_CHARSET.search(content_type), _OWN_CHARSET.search(body[:4096])
    labels = [header[1] if header else "", own[1].decode() if own else ""]
    if encoding := next(filter(None, map(webencodings.lookup, labels)), None):
        return str(webencodings.decode(body, encoding, errors="replace")[0])
    from charset_normalizer import from_bytes

    guesses = from_bytes(body)
    # Western text fits many code pages equally well, and is nearly always in this one.
    best = guesses.best()
    if best is None or any(
        "cp1252" in guess.could_be_from_charset and guess.chaos <= best.chaos for guess in guesses
    ):
        return body.decode("cp1252", errors="replace")
    return str(best)


def _html(markup: str) -> Content:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    tree = etree.fromstring(_CONTROL.sub("", markup).encode(), parser) if markup.strip() else None
    if tree is None:
        return Content()
    title, text = tree.findtext("head/title") or "", _visible_text(deepcopy(tree))
    if len(text) >= _SHORT:
        main = _main_text(tree) if len(markup) <= _LONGEST_FOR_EXTRACTOR else ""
        # The extractor can keep one post of a thread, and lost evidence is worse than a menu.
        return Content(main if len(main) >= _MAIN_SHARE * len(text) else text, title)
    # Judging a claim against a doorway would blame the answer for what we could not see.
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


def _main_text(tree: html.HtmlElement) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DependencyWarning)  # It probes for SOCKS support.
        import trafilatura

    try:
        return trafilatura.extract(tree, favor_recall=True) or ""
    except RecursionError:
        return ""


def _visible_text(tree: html.HtmlElement) -> str:
    etree.strip_elements(tree, *_UNSEEN, "nav", "footer", with_tail=False)
    for block in tree.iter(*html.defs.block_tags, *_BLOCKS):
        gap = " " if block.tag in ("td", "th") else "\u2029"
        block.text, block.tail = gap + (block.text or ""), gap + (block.tail or "")
    lines = (" ".join(line.split()) for line in tree.text_content().split("\u2029"))
    return "\n".join(filter(None, lines))


def _pdf(body: bytes) -> Content:
    from pypdf import PdfReader

    deadline = time.thread_time() + _PDF_CPU_SECONDS
    too_complex = Unfetched("failed", "the PDF is too complex to read", lasting=True)

    def check_time(*_: object) -> None:
        if time.thread_time() > deadline:
            raise too_complex

    reader = PdfReader(io.BytesIO(body))
    pages = []
    for page in reader.pages:
        check_time()
        drawing = page.get_contents()
        if drawing is not None and len(drawing.get_data()) > _PDF_PAGE_BYTES:
            raise too_complex
        pages.append(page.extract_text(visitor_operand_before=check_time))
    # Lines end where the paper does, and a judge takes a line's end for a sentence's.
    text = "\n".join(line.strip() for page in pages for line in page.splitlines())
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _WRAPPED.sub(" ", _WRAPPED_UNSPACED.sub("", _HYPHENATED.sub("", text)))
    title = reader.metadata.title if reader.metadata else None
    return Content(text, title if isinstance(title, str) else "", "the PDF has no text layer")
