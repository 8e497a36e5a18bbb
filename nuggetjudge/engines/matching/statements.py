"""Read a final answer as statements: what each puts forward, and whether it stands by it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nuggetjudge.engines.matching.finder import Finder
from nuggetjudge.text.final_answer import BULLET, is_entry
from nuggetjudge.text.spans import sentences

REJECTION = re.compile(
    r"""(?:\bnot|n['’]t|\bnever|\bno\ longer|\bfails?\ to|\bfailed\ to)\ (?:\w+\ ){0,2}?
        (?:qualif\w+|meet|met|match\w*|satisf\w+|fit|count(?:ed)?|included?|correct|right|eligible
        |apply|belong|make\ the|among|one\ of|(?:the|an)\ answer)\b
    | \b(?:exclu(?:ded|sions?)|rul(?:ed?|ing)\ (?:\w+\ ){0,3}?out|rejected|eliminated|disqualified
        |discarded|ineligible|incorrect|wrong|f[ae]lls?\ (?:just\ )?short|near[ -]miss(?:es)?
        |(?:narrowly|just)\ missed)\b | [❌✗✘]""",
    re.IGNORECASE | re.VERBOSE,
)
_LOOKED_AT = re.compile(
    r"\b(?:(?:I|we) (?:\w+ )?(?:considered|checked|examined|looked at|thought|reviewed)"
    r"|(?:was|were) (?:\w+ )?(?:considered|checked|examined)|candidates?)\b",
    re.IGNORECASE,
)
_NO_CELL = re.compile(r"\W*(?:no|false|fails?)\W*", re.IGNORECASE)
_VERDICT_COLUMN = re.compile(r"qualif|meet|match|includ|eligib|satisf|criteria|\?", re.IGNORECASE)
_NOISE = re.compile(
    r"\]\([^()\s]{0,500}\)|\[\^?\d{1,3}(?:[,-] ?\d{1,3})*\]|【[^】]{0,40}】|https?://\S+|[*`]"
    r"|\b_+|_+\b"
)


@dataclass(frozen=True)
class Statement:
    text: str
    """Without markup and citations."""
    source: str
    listed: bool
    """An item of a list or a row of a table, which puts forward one thing."""
    rejected: bool = False
    """The heading or the column that it stands under rejects it."""


def statements(answer: str, question: str, finder: Finder) -> Iterator[Statement]:
    lines = [line for line in answer.splitlines() if line.strip()]
    bullets = [len(match[1]) for line in lines if (match := BULLET.match(line))]
    indent = min(bullets, default=0)
    heading = ""
    header: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        rejected = rejects(heading, question)
        if _is_rule(line):
            continue
        if bullet := BULLET.match(line):
            item = line[bullet.end() :]
            nested = BULLET.match(following)
            if item.rstrip("*_ ").endswith(":") and nested and line[0] != following[0]:
                heading, indent = item, len(nested[1])
            elif len(bullet[1]) <= indent + 1:
                yield _statement(item, True, rejected)
        elif is_entry(line) and (header or _is_rule(following) or line.lstrip().startswith("|")):
            cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
            if _is_rule(following):
                header = cells
            else:
                yield _statement(_row(line), True, rejected or _says_no(header, cells))
        else:
            header = []
            introduces = line.lstrip().startswith("#") or line.rstrip("*_ ").endswith(":")
            if introduces or is_entry(following):
                heading = sentences(line)[-1]
            own = _sentences(line, finder)
            for sentence in own[:-1] if introduces and following else own:
                yield _statement(
                    sentence, False, rejected and heading not in line and len(own) == 1
                )


def _sentences(line: str, finder: Finder) -> list[str]:
    """The full stop inside a gold part, as in "Dem. Rep.", ends no sentence."""
    if len(split := sentences(line)) < 2:
        return split
    inside = {place for own in finder.mentions(line) for place in range(own.start, own.end)}
    joined, start, end = [], 0, 0
    for sentence in split:
        end = line.index(sentence, end) + len(sentence)
        if end not in inside:
            joined.append(line[start:end].strip())
            start = end
    return joined


def rejects(text: str, question: str) -> bool:
    """Words that the question itself uses, such as "eliminated", are no rejection."""
    return any(cue[0].casefold() not in question.casefold() for cue in REJECTION.finditer(text))


def only_considers(text: str, question: str) -> bool:
    return any(cue[0].casefold() not in question.casefold() for cue in _LOOKED_AT.finditer(text))


def _statement(source: str, listed: bool, rejected: bool) -> Statement:
    return Statement(
        _NOISE.sub("", source).replace("[", "").strip(), source.strip(), listed, rejected
    )


def _is_rule(line: str) -> bool:
    return bool(re.fullmatch(r"[\s|:=-]+", line)) and ("--" in line or "|" in line)


def _row(line: str) -> str:
    """Without its outer bars, and without a first cell that only numbers it."""
    return re.sub(
        r"^\s*\d{1,3}\.?\s*\|(?=\s*[^\W\d]|\s*\d{4})", "", line.strip().strip("|")
    ).strip()


def _says_no(header: Sequence[str], cells: Sequence[str]) -> bool:
    pairs = zip(header, cells, strict=False)
    return any(_VERDICT_COLUMN.search(name) and _NO_CELL.fullmatch(cell) for name, cell in pairs)
