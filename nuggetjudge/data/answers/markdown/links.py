"""Links and bare addresses, read more leniently than CommonMark, which refuses spaces."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

_WORDS = r"(?:\\.|[^\[\]\\]|\[[^\[\]]{0,300}+\]){0,600}+"
_TARGET = r"(?:\\.|[^()\\\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+"
_UNBALANCED = r"https?://[^\s)\[]++"
LINK = rf"!?\[(?P<words>{_WORDS})\]\((?P<target>{_TARGET}|{_UNBALANCED})\)"
_PLAIN = r"[^\s<>\[\]()\"`|“”，。；：！？、（）【】《》「」]"
URL = rf"(?P<url>(?i:https?)://(?:{_PLAIN}|\({_PLAIN}*+\)|\[[a-z]*\](?==))++)"
HTML_LINK = r"<a\s[^<>]{0,200}?href=[\"'](?P<href>[^\"'<>]*+)[\"'][^<>]*+>(?P<shown>[^<]*+)</a>"
_ANY = re.compile(f"{LINK}|{HTML_LINK}|{URL}")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_TITLE = re.compile(r"""\s(?:"[^"]*"|'[^']*')$""")
_ENTITY = re.compile(r"&#?\w{1,8};")


class Link(NamedTuple):
    start: int
    end: int
    url: str
    words: tuple[int, int] | None = None
    """Where its own text is. A bare address has none."""


def unescaped(text: str) -> str:
    # Only whole entities: a query's "&copy=1" is not one.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", text))


def link_at(match: re.Match[str]) -> Link:
    if match["url"]:
        url = match["url"].rstrip(".,;:!?'*\\’…")
        return Link(match.start(), match.start() + len(url), unescaped(url))
    if match["href"] is not None:
        return Link(*match.span(), unescaped(match["href"]), match.span("shown"))
    target = match["target"].strip()
    if "#:~:" not in target:
        target = _TITLE.sub("", target).strip()
    url = unescaped(target.removeprefix("<").removesuffix(">"))
    return Link(*match.span(), f"https://{url}" if url[:4] == "www." else url, match.span("words"))


def links_in(text: str) -> Iterator[Link]:
    return map(link_at, _ANY.finditer(text))
