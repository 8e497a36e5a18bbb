"""Take the markup and the citations out of a paragraph, keeping each character's place."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from nuggetjudge.data.answers.markdown.labels import POINTER
from nuggetjudge.data.answers.markdown.links import HTML_LINK, LINK, URL, Link, link_at, unescaped
from nuggetjudge.data.answers.markdown.markers import (
    BRACKET,
    CITE_TAG,
    RAISED,
    SMALL,
    SPAN,
    Sources,
)
from nuggetjudge.records.inputs import Citation
from nuggetjudge.text.urls import is_url

_TAGS = (
    "a|b|i|u|s|p|em|strong|su[bp]|span|div|br|hr|[uo]l|li|mark|small|code|cite|img|h[1-6]"
    "|details|summary|center|font|t[dhr]|table|thead|tbody|blockquote|answer"
)
# What ChatGPT, Gemini and Grok leave of a citation when their text is copied. It names no source.
_LITTER = (
    r"\ue200(?:file)?cite[^\ue200\ue201\s]{0,400}+\ue201|cite(?:turn\d++[a-z]++\d++)++"
    r"|:contentReference\[oaicite:\d++\]\{index=\d++\}"
    r"|<grok:render[^<>]*+>\s*+(?:<argument[^<>]*+>[^<>\s]*+</argument>\s*+)*+</grok:render>"
)
_TOKEN = re.compile(
    r"(?=[`$\\<\[【［!hH&*_~⁰-⁹¹²³\ue200(]|citet|:c)(?:"
    rf"(?P<litter>{_LITTER})|(?P<unseen>\[cite_start\]|&#8203;)|"
    r"\((?i:sources?|refs?\.?|quellen?) (?P<said>\d[\d, –-]{0,40}+)\)|"
    r"(?<!`)(?P<ticks>`{1,3}+)(?P<code>[^`]++)(?P=ticks)"
    r"|(?P<maths>\$\$[^$]{1,500}+\$\$|\$(?![\s\d]|\[\d+\])(?:(?! \[\d+\])[^$\n]){1,200}+"
    r"(?<!\s)\$(?!\d)"
    r"|\\\((?:(?!\\[()]).){1,300}+\\\))"
    rf"|{LINK}|{HTML_LINK}|{URL}|{CITE_TAG}|{RAISED}|{SPAN}|{BRACKET}"
    rf"|(?P<tag></?(?:{_TAGS})(?:\s+[\w-]+=[^<>]*+)? ?/?>)"
    r"|(?P<escape>\\[!-/:-@\[-`{-~]|\\(?= *\n)|&#?\w{1,8};)|(?P<stress>\*++|_++|~~))"
)
_BREAK = re.compile(r"</?(?:br|p|li|div|tr|td|th|h\d)\b")
_INDEXED = re.compile(
    r"(?:(?<![\w'’./-])(?<!\d )(?:[a-z]|arr|array|[a-z]+_\w+)"
    r"|(?:[∈=]|(?<!\d)×|\binterval|\b(?:the|in|an?|of|with|has) (?:range|array|vector|shape)"
    r"|区间) ?)$"
)
_ESTIMATE = re.compile(r"(?:(?<![\d.,])(\d{1,3}(?:\.\d+)?) ?%?|\b(?:CI|IQR):?) ?$")
_BOUNDS = re.compile(r"(\d{1,3}) ?[-–,] ?(\d{1,3})")
_NO_WORDS = re.compile(
    rf"\W*(?:\d{{1,3}}|{POINTER} ?\d*|https?://.*|oai_citation:.*|.*[^\W\d] ?\+\d\d?)?\W*"
)
_DOMAIN = re.compile(r"\W*((?:[\w-]+\.)+(?:(com|org|net|gov|edu)|[a-z]{2,12}))\W*")
_TAKES_LINK = re.compile(r"\b(?:at|see|visit|is|to|on|from|by|in|of|via|use) $", re.IGNORECASE)


@dataclass(slots=True)
class Mark:
    """A marker or a link."""

    start: int
    end: int
    citations: list[Citation]
    link: bool = False
    worded: bool = False
    """Its words belong to the sentence."""


class Paragraph:
    """`shown` holds what each character of the text becomes: mostly itself or nothing."""

    def __init__(
        self, text: str, offset: int, sources: Sources, unmarked: list[tuple[int, int, str]]
    ) -> None:
        self.text, self.offset, self._sources = text, offset, sources
        self.shown = list(text)
        self.marks: list[Mark] = []
        self.wrapped: list[Mark] = []
        """Claims inside cite tags."""
        self.titles: dict[str, str] = {}
        self._open: dict[str, list[int]] = {}
        self._literal = bytearray(len(text))
        self._scan(0, len(text))
        for start, end, number in unmarked[
            bisect_left(unmarked, (offset,)) : bisect_left(unmarked, (offset + len(text),))
        ]:
            if self.shown[start - offset] and not self._literal[start - offset]:
                self._marker(start - offset, end - offset, number)
        self.marks.sort(key=lambda mark: mark.start)

    def hide(self, start: int, end: int, instead: str = "") -> None:
        if start < end:
            self.shown[start:end] = [instead, *[""] * (end - start - 1)]

    def _scan(self, at: int, stop: int, in_link: bool = False) -> None:
        while match := _TOKEN.search(self.text, at, stop):
            start, at = match.span()
            if match["code"] or match["maths"]:
                self._literal[start:at] = b"\1" * (at - start)
                if match["code"]:
                    self.hide(start, match.start("code"))
                    self.hide(match.end("code"), at)
            elif match["unseen"]:
                self.hide(start, at)
            elif match["escape"]:
                self.hide(start, at, unescaped(match[0]) if at - start > 1 else "")
            elif match["stress"]:
                self._stress(start, at)
            elif match["tag"]:
                self.hide(start, at, "\n" if _BREAK.match(match[0]) else "")
                if match[0] == "</cite>" and self.wrapped and self._open.pop("cite", []):
                    self.wrapped[-1].end = start
            elif in_link:
                at = at if match["url"] else start + 1
            elif match["litter"]:
                self.marks.append(Mark(start, at, []))
            elif match["said"]:
                if self._resolves(match["said"], start):
                    self._marker(start, at, match["said"])
            elif match["ids"] is not None:
                self.hide(start, at)
                self.wrapped.append(Mark(at, at, self._cite(match["ids"], start, sure=True)))
                self._open["cite"] = [start]
            elif match["url"] or match["words"] is not None or match["href"] is not None:
                at = self._link(link_at(match))
            elif match["small"] or match["raised"]:
                self._raised(match)
            else:
                at = self._bracket(match)

    def _cite(self, inside: str, at: int, sure: bool = False) -> list[Citation]:
        return self._sources.cite(inside, self.offset + at, sure)

    def _marker(self, start: int, end: int, inside: str) -> bool:
        if citations := self._cite(inside, start):
            self.marks.append(Mark(start, end, citations))
        return bool(citations)

    def _resolves(self, inside: str, at: int) -> bool:
        """Its first number names a source."""
        return bool(self._sources.find(re.split(r"\D", inside)[0], self.offset + at))

    def _is_interval(self, inside: str, at: int) -> bool:
        """As in "45 [30-60] years", where no source has the upper number."""
        bounds, estimate = _BOUNDS.fullmatch(inside), _ESTIMATE.search(self._before(at))
        if not bounds or not estimate or self._resolves(bounds[2], at):
            return False
        return not estimate[1] or int(bounds[1]) < float(estimate[1]) < int(bounds[2])

    def _before(self, at: int) -> str:
        return self.text[max(at - 24, 0) : at]

    def _raised(self, match: re.Match[str]) -> None:
        """A superscript is a power unless it follows a word or a stop, and names a source."""
        inside = match["raised"] or match["small"].translate(SMALL)
        cites = re.search(r"(?:[^\W\d]{4}|[.,。，”\"% ])$", self._before(match.start()))
        if cites and self._resolves(inside, match.start()):
            self._marker(*match.span(), inside)
        elif match["raised"]:
            self.hide(*match.span(), f"^{inside}")

    def _bracket(self, match: re.Match[str]) -> int:
        start, end = match.span()
        inside = match["double"] or match["inside"] or f"{match['low']}-{match['high']}"
        after = self.text[end : end + 84]
        label = re.match(r"\[([^\[\]]*)\]", after)
        if not inside.lstrip("^").isdecimal() and inside[0] != "^" and match[0][0] == "[":
            name = (label[1] if label else "") or inside
            if self._sources.defines(name):
                url = self._sources.find(name, self.offset + start) or ""
                last = end + (label.end() if label else 0)
                return self._link(Link(start, last, url, (start + 1, end - 1)))
        chained = self.text[start - 1 : start] == "]" and self._literal[start - 1]
        index = chained or _INDEXED.search(self._before(start)) or re.match(" ?=", after)
        # "the range [3]" cites, and "the range [3, 5]" does not.
        worded = re.search(r"[a-z]{5} $|区间 ?$", self._before(start)) and "," not in inside
        carets = self.text[start - 1 : start] == after[:1] == "^"
        if (index and not worded and inside[0] != "^") or self._is_interval(inside, start):
            self._literal[end - 1] = 1
        elif self._marker(start - carets, end + carets, inside):
            return end + carets
        if match[0][0] == "\\":
            self.hide(start, start + 1)
            return start + 2
        return start + 1

    def _link(self, link: Link) -> int:
        start, end = link.start, link.end
        first, last = link.words or (start, end)
        words = self.text[first:last]
        if self.text[start] == "!":
            if self._before(start)[-1:].isalnum():  # An exclamation, and no image.
                return start + 1
            self.marks.append(Mark(start, end, []))
            return end
        cited = is_url(link.url) or self._sources.find(link.url, self.offset + start)
        if not cited and link.url[:1] not in ("#", "") and not re.search(r"[./:]", link.url):
            # Not a link: a marker or a remark, and then a parenthesis.
            return last + 1 if self._marker(start, last + 1, words) else start + 1
        if not cited and self._marker(start, end, words.strip("[]\\")):
            return end
        nameless = len(words) > 600 or bool(_NO_WORDS.fullmatch(words)) or self._is_tag(link, words)
        needed = re.search(r"[^\W\d]", words) and _TAKES_LINK.search(self._before(start))
        worded = bool(needed) or not nameless
        citations = [Citation(docid=link.url)] if cited else []
        self.marks.append(Mark(start, end, citations, link=True, worded=worded))
        self.hide(start, first)
        self.hide(last, end)
        if link.words:
            self._scan(first, last, in_link=True)
        if cited and not nameless:
            self.titles.setdefault(link.url, "".join(self.shown[first:last]))
        return max(end, start + 1)

    def _is_tag(self, link: Link, words: str) -> bool:
        """It only names its site, or is stuck to the end of a word."""
        if re.search(r"[A-Za-z]{2}$", self._before(link.start)):
            return True
        domain = _DOMAIN.fullmatch(words)
        matches = domain and self._before(link.start).strip() and f"{domain[1]}/" in f"{link.url}/"
        subject = words[:1].isupper() and re.match(" [a-z]", self.text[link.end : link.end + 2])
        return bool(domain and not subject and (domain[2] or matches))

    def _stress(self, start: int, end: int) -> None:
        """Looser than CommonMark, which leaves the stars around most Chinese in place."""
        run = self.text[start:end]
        before, after = self.text[start - 1 : start] or " ", self.text[end : end + 1] or " "
        within = (before + after).isalnum() and (run[0] == "_" or (before + after).isascii())
        if within and not (run == "**" and self._open.get(run)):
            return
        if run[:2] == "**" and not (before + after).isspace():
            self.hide(start, end)
            self._open[run] = [] if self._open.get(run) else [start]
        elif self._open.get(run) and not before.isspace():
            opened = self._open[run].pop()
            self.hide(opened, opened + len(run))
            self.hide(start, end)
        elif not after.isspace():
            self._open.setdefault(run, []).append(start)
