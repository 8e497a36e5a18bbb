"""Split a gold answer into parts, each with the label that it stands under."""

import re
from dataclasses import dataclass

from nuggetjudge.judges.set_answer.mentions import between, covered, mentions
from nuggetjudge.judges.set_answer.tokens import keys, stems
from nuggetjudge.records.inputs import Gold
from nuggetjudge.text.quantities import quantities

_BRACKETS = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])")
_UNDIVIDED = re.compile(
    r'\([^()\n]{0,400}\)|"[^"\n]{1,400}"|“[^”\n]{1,400}”|, (?:jr|sr|inc|ltd|llc|plc|iii?|d\.?c)\b'
    r"|(?<=university of california),",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^\s*(?:[-*•–+]|\d{1,3}[.)])\s+|^Q: ")
_DETAIL = re.compile(r" [-–—] | by (?=[A-Z])|: |, (?=\d{4}$)")
_DASHED = re.compile(r"(?:^|(?<=; ))([^,;:\n]{1,60}?) [-–—] (?=[^\W\d])", re.MULTILINE)
_LONGEST_LABEL = 16


@dataclass(frozen=True)
class Part:
    aliases: tuple[str, ...]
    label: str = ""

    @property
    def claim(self) -> str:
        return f"{self.label}: {self.aliases[0]}" if self.label else self.aliases[0]

    @property
    def name(self) -> str:
        return name_of(self.aliases[0])


def without_brackets(text: str) -> str:
    return _BRACKETS.sub("", text).strip(" .")


def name_of(text: str) -> str:
    """Without the details in brackets, or after a dash, a colon or "by"."""
    fields = [field.strip('"“” ') for field in _DETAIL.split(without_brackets(text))]
    return next((field for field in fields if any(map(str.isalpha, field))), fields[0]) or text


def gold_parts(gold: Gold) -> list[Part]:
    if gold.single and not gold.parts:
        return [Part((gold.answer,))]
    listed = [Part(aliases) for aliases in gold.parts] or _split(_with_colons(gold))
    if gold.parts and not gold.aliased and all(": " in aliases[0] for aliases in gold.parts):
        # `gold split` writes a part under a label as "Label: part".
        pairs = [(aliases[0].split(": ", 1), aliases[1:]) for aliases in gold.parts]
        labelled = [Part((item, *others), label) for (label, item), others in pairs]
        listed = labelled if 1 < len({part.label for part in labelled}) < len(labelled) else listed
    return list({(p.label, keys(p.aliases[0]) or p.aliases): p for p in listed}.values())


def _with_colons(gold: Gold) -> str:
    """A dash ends a label too, where the label is in the question's words."""
    asked = stems(gold.question)
    return _DASHED.sub(lambda m: f"{m[1]}: " if set() < stems(m[1]) <= asked else m[0], gold.answer)


def _split(answer: str) -> list[Part]:
    """A line is a part, unless it is the only one or has a label before a colon."""
    lines = [line for raw in answer.splitlines() if (line := _BULLET.sub("", raw).strip())]
    headings = {line[:-1] for line in lines if line.endswith(":") and len(lines) > 1}
    groups = _labelled(lines)
    labels = [label for label, _ in groups]
    if len(set(labels)) < 2 or not all(labels):  # One label is an introduction, or in a title.
        introduced = len(groups) == 1 and labels[0].count(" ") > 3 and "," in groups[0][1]
        texts = [groups[0][1]] if introduced else [t for t in lines if t[:-1] not in headings]
        groups = [("", text) for text in texts]
    parts = []
    for label, text in groups:
        one_of_several = label in {"", *headings} and [g[0] for g in groups].count(label) > 1
        for item in [text] if one_of_several else _items(text):
            parts.append(
                Part((re.sub(r"^(?:and|or|\d\d?\.) |,? (?:and|or)$|,$", "", item),), label)
            )
    if len(parts) == len({part.label for part in parts}) > 1 and all(map(_is_a_figure, parts)):
        return [Part((part.claim,)) for part in parts]  # As in "Ohio: 2014", where Ohio answers.
    return parts or [Part((answer.strip(),))]


def _is_a_figure(part: Part) -> bool:
    return all(m.quantity for m in mentions(part.name)[:1]) and any(map(str.isalpha, part.label))


def _labelled(lines: list[str]) -> list[tuple[str, str]]:
    """Each stretch with the label before its colon, or else with the heading above it."""
    groups, heading = [], ""
    for line in lines:
        if line.endswith(":") and len(lines) > 1:
            heading = line[:-1]
            continue
        several = _opaque(line).count(": ") > 1
        for piece in _cut(line, r"[,;.] (?=[^,;:.]{1,80}: )") if several else [line]:
            colon = _opaque(piece).find(": ")
            labelled = colon > 0 and len(piece[:colon].split()) <= _LONGEST_LABEL
            groups.append((piece[:colon], piece[colon + 2 :]) if labelled else (heading, piece))
    return groups


def _items(text: str) -> list[str]:
    """By semicolons, else by commas, and then at an "and" between the last two names."""
    items = _cut(text, "[;；]")
    if len(items) < 2:
        # Where brackets close most items, a comma elsewhere is inside a name.
        items, closed = _cut(text, "[,，、]"), re.split(r"(?<=\)), ", text)
        each = len(closed) > 2 and 2 * len(closed) > len(items) and text.rstrip(". ").endswith(")")
        items = (
            closed
            if each
            and all(item.count("(") == item.count(")") for item in closed)
            and not all(_opaque(i)[-1] == "X" for i in items)
            and len(closed) > 3
            else items
        )
    joins = [" and " in _opaque(item) for item in items]
    if items and joins[-1] and sum(joins) == 1 and not items[-1].startswith("and "):
        halves = _cut(items[-1], " and ")
        items[-1:] = items[-1:] if any(half[0].islower() for half in halves) else halves
    return items


def _cut(text: str, separator: str) -> list[str]:
    spans = between(re.compile(separator), _opaque(text), 0, len(text))
    pieces = (text[start:end].strip(" ,;") for start, end in spans)
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def _opaque(text: str) -> str:
    """The text at the same length, with X for what no comma or "and" divides."""
    spans = [match.span() for match in _UNDIVIDED.finditer(text)]
    spans += [(m.start, m.end) for m in mentions(text) if m.place]
    return covered(text, [*spans, *((q.start, q.end) for q in quantities(text))], "X")
