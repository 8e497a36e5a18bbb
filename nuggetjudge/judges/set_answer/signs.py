"""The signs that a group is the response's answer. None asks which of its names are right."""

import math
import re
from collections.abc import Sequence
from statistics import fmean

from nuggetjudge.judges.set_answer import cues
from nuggetjudge.judges.set_answer.cues import says
from nuggetjudge.judges.set_answer.gold import without_brackets
from nuggetjudge.judges.set_answer.groups import Group
from nuggetjudge.judges.set_answer.key import Key
from nuggetjudge.judges.set_answer.mentions import Mention
from nuggetjudge.judges.set_answer.statements import Statement
from nuggetjudge.judges.set_answer.tokens import stems
from nuggetjudge.text.abbreviations import is_english

KIND = "kind."
"""The prefix of the signs that depend on what kind of thing the gold answer is."""
_CUES = {
    "marked": cues.MARKS,
    "final": cues.FINAL,
    "corrects": cues.CORRECTS,
    "qualifies": cues.QUALIFIES,
    "only": cues.ONLY,
    "superlative": cues.SUPERLATIVE,
    "adds": cues.ADDS,
    "aside": cues.ASIDE,
    "working": cues.WORKING,
    "considers": cues.CONSIDERS,
    "hedges": cues.HEDGES,
    "requests": cues.REQUESTS,
}
_UNLESS_ASKED = {
    "concludes": cues.CONCLUDES,
    "rejects": cues.REJECTS,
    "trails": cues.TRAILS,
    "denies": cues.DENIES,
    "declines": cues.DECLINES,
}
_OF_HEADINGS = (
    "marked",
    "final",
    "concludes",
    "qualifies",
    "aside",
    "working",
    "considers",
    "rejects",
)
_PRESENTS = re.compile(
    r"(?:\b(?:is|are|was|were|be|leaves|['’]s)|:)\W*(?:(?:the|only|\w+ly|therefore|in) )*\W*$"
)
_PREPOSITION = re.compile(r"\b(?:in|of|by|from|at|for|on|with|to|as)(?: the)?\W*$", re.I)
_COMPARED = 60
"""Groups are compared in pairs, so only so many."""


def of_the_golds_kind(groups: Sequence[Group], key: Key) -> set[object]:
    """The gold parts, whatever is listed with one here or in the question, and their like."""
    found: set[object] = set()
    for group in groups:
        if any(mention.part is not None for mention in group.members):
            found |= {m.key for m in group.members if m.part is not None or not key.explains(m)}
        found |= {m.key for m in group.members if m.kinds & key.kinds and not key.explains(m)}
    return found


def add_signs(
    statements: Sequence[Statement], groups: Sequence[Group], alike: set[object], key: Key
) -> None:
    order = {statement: index for index, statement in enumerate(statements)}
    any_bold = any(statement.entry.marked["bold"] for statement in statements)
    prose = [statement for statement in statements if not statement.passage.titles] or statements
    seen: set[Statement] = set()
    for group in groups:
        statement = group.statement
        last = group.members[next(reversed(group.members))]
        signs = _wording(group, key) | {
            f"form.{group.form}": 1,
            "opens": statement is prose[0],
            "closes": last is prose[-1],
            "position": order[statement] / len(statements),
            "first of its statement": group.has_things and statement not in seen,
        }
        seen |= {statement} if group.has_things else set()
        signs["opens, first"] = signs["opens"] * signs["first of its statement"]
        signs["plain among bold"] = any_bold and not signs["bold"]
        signs[f"{KIND}alike"] = fmean(m.key in alike for m in group.members)
        signs[f"{KIND}asked"] = fmean(m.key not in alike and key.explains(m) for m in group.members)
        group.signs = signs
    _compare([group for group in groups if group.signs[f"{KIND}alike"] >= 0.5], groups, key)
    for group in groups:
        group.signs = {name: float(value) for name, value in group.signs.items() if value}


def _wording(group: Group, key: Key) -> dict[str, float]:
    statement, passage, members = group.statement, group.statement.passage, group.members
    inline = group.form in ("sentence", "sentences", "clauses", "detail")
    start, end = statement.clause_of(group.first)
    # In a very long clause, only the words near the group speak of it.
    last = max(m.end for m, s in members.items() if s is statement)
    before = statement.wording[max(start, group.first.start - 300) : group.first.start]
    clause = f"{before}X{statement.wording[last : min(end, last + 300)]}"
    clause = clause.replace(", not ", ", ")  # It denies another name.
    lead = cues.TURNS.split(without_brackets(passage.lead))[-1]
    said = clause if inline else lead
    heads = group.first.start == 0 and statement.entry.shows(group.first.text)
    verbless = not cues.VERB.search(statement.wording[:300])
    led = inline and group.form != "detail" and (verbless or bool(heads and passage.lead))
    signs: dict[str, float] = {}
    for name, cue in (_CUES | _UNLESS_ASKED).items():
        question = key.question if name in _UNLESS_ASKED else ""
        signs[name] = says(cue, said, question) or (led and says(cue, lead, question))
        if name in _OF_HEADINGS and group.form != "detail":
            signs[f"heading.{name}"] = says(cue, passage.heading, question)
    opening = (statement.wording if inline else passage.lead)[:60]
    signs["concludes"] = signs["concludes"] or says(cues.CONCLUDES, opening[:20], key.question)
    signs["aside"] = signs["aside"] or (inline and says(cues.ASIDE, opening))
    signs["marked before"] = not signs["marked"] and says(cues.MARKS, opening)
    around = f"{passage.lead if led or not inline else ''} {clause if inline else ''}"
    told = stems(around)
    # "Chad also rose above 5%" says of Chad just what the question asks.
    said_of_it = stems(clause.partition("X also ")[2].replace("X", ""))
    signs["adds"] = signs["adds"] or set() < said_of_it <= key.asked_stems
    for stance in {stance for mention in members for stance in mention.stance}:
        signs[stance] = fmean(stance in mention.stance for mention in members)
    return signs | {
        "presented": bool(_PRESENTS.search(before if inline and not led else passage.lead)),
        "subject": inline and not before.strip(" ,") and not led,
        "after a preposition": inline and bool(_PREPOSITION.search(before)),
        "later clause": inline and start > 0,
        "introduces": inline and statement.text.endswith(":"),
        "pronoun": inline
        and bool(
            re.match(
                r"(?:It|They|He|She|Its|These|Both|Each)\b(?! is| was|['’]s| are)", statement.text
            )
        ),
        "echoes": min(len(key.stems & told) / min(len(key.stems) + 1, 5), 1),
        "focus": not key.focus.isdisjoint(told),
        "opposed": key.is_opposed_by(around),
        "after a decline": inline and says(cues.DECLINES, statement.wording[:start], key.question),
        "ordinary word": fmean(_may_be_no_name(m) for m in members),
        "bold": fmean(s.entry.shows(m.text) for m, s in members.items()),
        "bare": group.bareness if inline else 0,
        "bare items": 0 if inline else group.bareness,
        "table": bool(passage.columns),
        "titles": passage.titles,
        "nested": bool(passage.parent),
        "figures": fmean(_has_a_figure(m, s) for m, s in list(members.items())[:20]),
        "size": min(math.log(len(group.names)), 3),
        "or": len(members) > 1 and " or " in statement.wording[group.first.start : last],
        f"{KIND}shape": fmean(map(key.is_like, members)),
        f"{KIND}too many": min(max(math.log(len(group.names) / len(key.parts)), 0), 2),
        f"{KIND}too few": max(math.log(len(key.parts) / len(group.names)), 0),
    }


def _may_be_no_name(mention: Mention) -> bool:
    """Its capital may only start the sentence, or its number word only count something."""
    if mention.quantity:
        return mention.quantity.in_words and mention.part is None
    return mention.start == 0 and mention.part is None and is_english(mention.text.lower())


def _has_a_figure(mention: Mention, statement: Statement) -> bool:
    return bool(re.search(r"\d", statement.text[mention.end : mention.end + 30]))


def _compare(alike: Sequence[Group], groups: Sequence[Group], key: Key) -> None:
    """How each stands to the others of the gold's kind. Working narrows towards the answer."""
    rejected = {m.key: n for n, g in enumerate(groups) for m in g.members if "rejected" in m.stance}
    places = {group: index for index, group in enumerate(groups)}
    standing = [g for g in alike if not g.signs.get("rejected") and not g.signs.get("contrasted")]
    standing = standing if len(standing) <= _COMPARED else []
    for index, group in enumerate(standing):
        earlier, later = (
            [other.names for other in others if not _overlap(group, other)]
            for others in (standing[:index], standing[index + 1 :])
        )
        large = [names for names in later if len(names) > 1 or len(key.parts) == 1]
        found = {
            "first": not earlier,
            "last": not later,
            "last of several": len(group.names) > 1 and all(len(names) == 1 for names in later),
            "narrows": any(group.names < names for names in earlier),
            "narrowed": any(names < group.names for names in large),
            "widened": any(group.names < names for names in later),
            "repeated": group.names in earlier or group.names in later,
            "largest": all(len(names) <= len(group.names) for names in (*earlier, *later)),
            "rejected later": any(rejected.get(name, -1) > places[group] for name in group.names),
        }
        group.signs |= {KIND + name: value for name, value in found.items()}


def _overlap(group: Group, other: Group) -> bool:
    """One is made from the other, and so says nothing about it. A highlighted part does."""
    return "highlighted" not in (group.form, other.form) and not group.members.keys().isdisjoint(
        other.members
    )


def _doubts_one_name(statement: Statement, key: Key) -> bool:
    """A doubt like "I could not verify Peru" leaves the rest of an answer standing."""
    doubted = [m for m in statement.mentions if "doubted" in m.stance]
    return sum(m.part is not None or bool(m.kinds & key.kinds) for m in doubted) == 1


def signs_of_no_answer(statements: Sequence[Statement], key: Key) -> dict[str, float]:
    """The signs that the response commits to nothing."""
    prose = [s for s in statements if not s.passage.titles] or statements
    prose = [*prose[:1], *(s for s in prose[1:] if not _doubts_one_name(s, key))]
    marked = [
        s for s in prose if says(cues.MARKS, s.wording) or says(cues.MARKS, s.passage.heading)
    ]
    signs = {"none": 1.0}
    for place, found in {
        "opening": prose[:1],
        "closing": prose[-2:] if len(prose) > 3 else prose[-1:],
        "marked": marked[:1],
        "any": prose,
    }.items():
        for name in ("DECLINES", "REQUESTS", "NOTHING", "HEDGES"):
            if any(says(getattr(cues, name), s.wording, key.question) for s in found):
                signs[f"none.{place} {name.lower()}"] = 1
    declining = sum(says(cues.DECLINES, s.wording, key.question) for s in prose)
    signs["none.no sign"] = not any("hedges" not in name for name in signs if name != "none")
    return signs | {
        "none.declines": min(declining, 3),
        "none.asks": float(any(s.text.endswith("?") for s in prose[-1:])),
    }
