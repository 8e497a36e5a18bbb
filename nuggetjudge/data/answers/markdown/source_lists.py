"""Find the lists of sources, by their heading where it is a known one, else by their shape."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from nuggetjudge.data.answers.markdown.labels import looks_like_label, names_sources
from nuggetjudge.data.answers.markdown.lines import Line
from nuggetjudge.data.answers.markdown.links import links_in, unescaped
from nuggetjudge.text.urls import is_url

_DEFINITION = re.compile(r"\[(?:\^([^\[\]]{1,80})\]:|([^\[\]]{1,80})\]:(?=\s*<?https?://))")
_BRACKETED = re.compile(
    r"(?:<a [^<>]*>(?:</a>)?)?[*_]*\\?[\[【［]\[?\^?"
    r"(?:(?:(?i:source|ref|doc|quelle) ?)?(\d{1,4})|([A-Za-z]{1,20}[-_]?\d{1,4}[a-z]?))"
    r"\]?\\?[\]】］](?:</a>)?(?!\((?!\d{4}\)))[*_]*[:：.]?"
)
_NUMBERED = re.compile(
    r"[*_]*(?:[(（]|(?i:source|quelle) |\| *\[?)?(\d{1,3})(?:\\?[.)、）:．]|\]? *\|)(?!\d)"
)
_MARKER = re.compile(r"[\[【［]\^?(\d{1,3})(?:\\?[\]】］](?!\()|[,，–†-])")
_ACCESSED = re.compile(r",? (?:accessed|retrieved) (?:on )?\w+ \w+,? \d{4}\W*$", re.IGNORECASE)
_IN_A_ROW = re.compile(r"(?<![^\s*])\[\d{1,3}\](?=:? )")
_NO_SCHEME = re.compile(r"(?:\b(?i:doi):? ?(10\.\d{4,9}/)|(?<![\w./@-])(?=www\.))([^\s<>]++)")
_EDGES = " \t\n-–—:：,，;|*_<>"
_STOPS = (".", "。", "!", "！", "?", "？")


@dataclass(slots=True)
class Entry:
    lines: list[Line]
    label: str
    """What a marker calls it, or nothing."""
    form: str
    """definition, bracket, number or plain."""
    text: str
    url: str = ""
    title: str = ""
    outside: str = ""
    """Its words outside any link."""

    @property
    def docid(self) -> str:
        return self.url or self.title

    def read(self) -> None:
        outside, named, last = [], "", 0
        for link in links_in(self.text):
            words = self.text[slice(*link.words)] if link.words else ""
            if is_url(link.url) and not self.url:
                self.url, named = link.url, "" if is_url(words) or words.isdigit() else words
            outside.append(self.text[last : link.start] + ("" if is_url(link.url) else words))
            last = link.end
        if not self.url and self.label and (short := _NO_SCHEME.search(self.text)):
            address = f"https://{'doi.org/' + short[1] if short[1] else ''}{short[2]}"
            self.url = next((link.url for link in links_in(address)), "")
        rest = re.sub(r"\(\)|\[\]|<>|（）|\*+", "", "".join([*outside, self.text[last:]]))
        self.outside = " ".join(rest.split()).strip(_EDGES)
        title = named if len(named) > min(len(self.outside), 12) else self.outside
        self.title = _ACCESSED.sub("", unescaped(title)).strip(_EDGES + '"')


def split_sources(lines: list[Line]) -> tuple[list[Line], list[Entry], list[Line]]:
    """The report's own lines, the entries of its source lists, and the lines that those take."""
    lines = [part for line in lines for part in _apart(line)]
    runs = list(_runs(lines))
    bracketed = {e.label for run in runs for e in run if e.form == "bracket" and e.url}
    mentions = Counter(n for line in lines for n in _MARKER.findall(line.text))
    mentions.subtract(e.label for run in runs for e in run if e.form == "bracket")
    cited = {number for number, times in mentions.items() if times > 0}
    prose: list[Line] = []
    entries: list[Entry] = []
    taken: list[Line] = []
    titled, level = False, 0
    for run in runs:
        first = run[0].lines[0]
        run_lines = [line for entry in run for line in entry.lines]
        if _is_label(first) and not run[0].url and run[0].form != "bracket":
            if names_sources(first.text):
                titled, level = True, first.depth if first.kind == "heading" else 6
            elif first.kind == "heading" and first.depth <= level:
                titled = False
            prose += run_lines
            continue
        wanted = cited - bracketed if run[0].form == "number" else cited
        if _is_list(run, titled, wanted, prose, last=run_lines[-1] is lines[-1]):
            above = _take_labels(prose, titled)
            taken += [*above, *run_lines]
            entries += _renumbered(run)
        else:
            titled = titled and len(run_lines) == 1 and first.text.endswith((":", "："))
            prose += run_lines
    return prose, [entry for entry in entries if entry.docid], taken


def lend_addresses(entries: list[Entry], prose: list[Line]) -> bool:
    """Some products append a second list, with the addresses that the first one lacks.

    A list that follows further citations is another section's. Returns whether any was lent.
    """
    citing = [line.start for line in prose if _MARKER.search(line.text)]
    later: dict[tuple[str, int], str] = {}
    lent = False
    for entry in (entry for entry in reversed(entries) if entry.label):
        key = entry.label, bisect_left(citing, entry.lines[0].start)
        if entry.url:
            later[key] = entry.url
        elif key in later:
            entry.url, lent = later[key], True
    return lent


def _apart(line: Line) -> list[Line]:
    """A list on one line, as in "Sources: [1] address [2] address", as a line for each entry."""
    if line.kind != "text" or "://" not in line.text:
        return [line]
    starts = [match.start() for match in _IN_A_ROW.finditer(line.text)]
    if not starts or (starts[0] and not names_sources(line.text[: starts[0]])):
        return [line]
    spans = list(pairwise([*starts, len(line.text)]))
    if not all("://" in line.text[start:end] for start, end in spans):
        return [line]
    spans = [(0, starts[0]), *spans] if starts[0] else spans
    return [replace(line, start=line.start + a, text=line.text[a:b].rstrip()) for a, b in spans]


def _is_label(line: Line) -> bool:
    if line.kind in ("heading", "columns"):
        return True
    return line.kind == "text" and (names_sources(line.text) or looks_like_label(line.text))


def _take_labels(prose: list[Line], titled: bool) -> list[Line]:
    above: list[Line] = []
    while prose and _is_label(prose[-1]) and (titled or not above):
        above.append(prose.pop())
        if names_sources(above[-1].text) and above[-1].kind != "columns":
            break
    return above


def _entry(line: Line) -> Entry:
    if line.kind in ("text", "row"):
        if match := _DEFINITION.match(line.text):
            label = (match[1] or match[2]).casefold()
            return Entry([line], label, "definition", line.text[match.end() :])
        if match := _BRACKETED.match(line.text):
            rest = line.text[match.end() :]
            if re.search(r"[^\W\d]", rest) and not _MARKER.match(rest.lstrip()):
                label = str(int(match[1])) if match[1] else match[2].casefold()
                return Entry([line], label, "bracket", rest)
        if line.item:
            return Entry([line], line.item.lstrip("0"), "number", line.text)
        if match := _NUMBERED.match(line.text):
            return Entry([line], str(int(match[1])), "number", line.text[match.end() :])
    return Entry([line], "", "plain", line.text)


def _continues(entry: Entry, new: Entry) -> bool:
    """An entry's address or description may stand on lines of its own."""
    head, line = entry.lines[0], new.lines[0]
    if new.label or line.kind != "text" or len(entry.lines) > 5 or names_sources(line.text):
        return False
    if not entry.label and head.item is None:
        return False
    if line.depth > head.depth and (entry.label or "://" not in entry.text):
        return bool(entry.label) or is_url(line.text)
    if "://" not in entry.text and is_url(line.text.lstrip("<")):
        return True
    inside = line.block == head.block or 0 < head.depth == line.depth
    return line.item is None and inside and ("://" not in entry.text or line.depth > 0)


def _runs(lines: list[Line]) -> Iterator[list[Entry]]:
    """Neighbouring entries of one form. Any other line is a run by itself."""
    entries: list[Entry] = []
    for new in map(_entry, lines):
        if entries and _continues(entries[-1], new):
            entries[-1].lines += new.lines
            entries[-1].text += "\n" + new.text
        else:
            entries.append(new)
    run: list[Entry] = []
    before = None
    for entry in entries:
        line = entry.lines[0]
        listed = entry.label or line.item is not None or line.kind == "row"
        if listed or "://" in entry.text:
            entry.read()
        alike = listed or (entry.url and not entry.outside)
        form = entry.form if alike and (entry.label or entry.url or not _is_label(line)) else None
        if run and (form is None or form != before):
            yield run
            run = []
        run.append(entry)
        before = form
    if run:
        yield run


def _is_list(
    run: list[Entry], titled: bool, cited: set[str], before: list[Line], last: bool
) -> bool:
    form = run[0].form
    linked = sum(bool(entry.url) for entry in run) * 2 >= len(run)
    if form == "definition" or (form == "bracket" and (linked or titled)):
        return True
    if not before and not titled:
        return False
    if sum(bool(_MARKER.search(entry.text)) for entry in run) * 2 > len(run):
        return False  # What cites sources is not one of them.
    if titled:
        line = run[0].lines[0]
        dated = all(re.search(r"\b(?:19|20)\d\d[a-z]?[).,;]", entry.text) for entry in run)
        if line.item is None and not run[0].label:
            return (linked and not _is_sentence(run[0])) or (dated and "," in line.text[:30])
        # "Sources" may also head the sources of a river, or of protein.
        return linked or dated or last or any(entry.label in cited for entry in run)
    headed = _is_label(before[-1])
    if any(entry.label in cited for entry in run):
        if form == "bracket":
            return len(run) > 1 or headed or last
        # Entries may be described in sentences, if nothing else is there for the markers.
        only = headed and last and cited <= {entry.label for entry in run}
        only = only and not any("([" in entry.text for entry in run)
        return linked and (only or sum(map(_is_sentence, run)) * 2 <= len(run))
    if not (linked and headed and last and len(before) > 1 and len(run) > 1):
        return False
    spelled_out = all(entry.text.count(entry.url[:12]) > 1 for entry in run if entry.url)
    only_links = all(entry.url and not entry.outside for entry in run)
    # Links that the text has not cited may be the answer itself, as in a list of tools.
    earlier = {link.url for line in before for link in links_in(line.text)}
    repeated = only_links and any(entry.url in earlier for entry in run)
    return repeated or (form == "number" and spelled_out)


def _is_sentence(entry: Entry) -> bool:
    """It reads as a claim with its link, and not as a title with its address."""
    text = entry.text.rstrip()
    if text.endswith(("))", ")).", "))。")) and "([" in text:
        return True
    return text.endswith(_STOPS) and len(entry.outside) > 25 and not re.search(r"\d{4}[).,]", text)


def _renumbered(run: list[Entry]) -> list[Entry]:
    """Markdown numbers a list in which every item is written "1."."""
    if run[0].form == "number" and len(run) > 1 and all(entry.label == "1" for entry in run):
        for number, entry in enumerate(run, 1):
            entry.label = str(number)
    return run
