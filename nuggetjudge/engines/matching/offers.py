"""What a statement puts forward: the gold parts that it names, and other answers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nuggetjudge.engines.matching.cues import only_considers, rejects
from nuggetjudge.engines.matching.finder import Finder, Mention
from nuggetjudge.engines.matching.statements import Statement
from nuggetjudge.text.lists import WHOLE, is_name

# In a statement's outline, a gold part is a run of FOUND and what must stay whole a run of X.
FOUND = "\ue000"
_TURN = re.compile(
    r"[,;]? \(?(?:but|however|while|whereas|although|though|yet|because|since)\b,?"
    r"|;(?= [a-z]+ )(?! (?:and|or|the) )"
    rf"|(?:[,;] | \(| and |(?<={FOUND}) )(?=not (?!only))"
    r"|[,;]? \(?(?=rather than|instead of|except|excluding|unlike|neither|nor )",
)
_SET_ASIDE = re.compile(
    r"\W*(?:and )?(?:not(?! only)|rather than|instead of|except|excluding|unlike|neither|nor)\b",
    re.I,
)
_DENIAL = re.compile(r"\b(?:not(?! only| just)|never|no longer)\b|n['’]t\b", re.IGNORECASE)
_SEPARATOR = re.compile(
    r" ?[,;，、]\s*(?:(?:and|or|as well as|plus)\s+)?|\s+(?:or|as well as|along with|[|/+•])\s+"
)
_AND = re.compile(r"\s+(?:and|&)\s+")
_VERBS = r"is|are|was|were|be|includes?|included|including|namely|found|leaves|gives|identified"
_LEAD_IN = re.compile(rf":\s|\b(?:{_VERBS})\b(?: as follows)?:?\s|\s[—–]\s")
_PREDICATE = re.compile(
    rf"\s(?:{_VERBS}|all|both|each|also|ha(?:s|ve|d)|meets?|met|qualif(?:y|ies|ied)|match(?:es|ed)?"
    r"|satisf(?:y|ies|ied)|fits?|may|might|could|do|does|did)\b"
)
_REMARK = re.compile(
    r"(?:based|according|after|before|in|on|at|as|from|of|for|by|to|with|among|using|given|looking"
    r"|having|per|overall|therefore|thus|hence|so|yes|no|well|finally|however|additionally|also"
    r"|which|who|whose|where|when|that|both|all|each|respectively|it|they|this|these|there|i|we"
    r"|here|unfortunately|sorry|etc|too|if|e\.g|i\.e)\b(?!-)",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"[a-z]|(?:According|Based|In|As|For|From|Using|Per|Among|Of|After|I|ACCORDING|BASED)\b"
)
_HEDGE = re.compile(
    r"^(?:(?:and|or|either|possibly|perhaps|maybe|probably|likely|potentially|alternatively|else"
    r"|also|only|just)\b,?\s+)+",
    re.IGNORECASE,
)
_ADDS = re.compile(
    r"\b(?:also|additionally|in addition|another|other (?:\w+ )?(?:answers?|options?|possibilit\w+)"
    r"|alternatively|possibly|perhaps|maybe|as well)\b(?! known| called| referred)|^or\b",
    re.IGNORECASE,
)
_ANSWERING = re.compile(
    r"\b(?:answers?|qualif\w+|meets?|match\w*|fits?|satisf\w+|options?|possibilit\w+"
    r"|(?:could|might|may) (?:\w+ )?be)\b|^\W*(?:or|possibly|perhaps|maybe|alternatively|also)\b",
    re.IGNORECASE,
)
_GIVES = re.compile(
    r"\banswers? (?:is|are)\b|\s(?:qualif(?:y|ies|ied)|meets?|met|satisf(?:y|ies))\b"
)
_DETAIL = re.compile(r"\s[-–—]\s|:\s|\s?\||\s\(")
_REMARK_IN_BRACKETS = re.compile(
    r"\((?!(?:it |but )?(?:does|did|is|was|not|ruled|fell|exclu))(?:[^() ]+ ){2}[^()]*\)"
)
_LONGEST_NAME = 14


@dataclass
class Offer:
    parts: list[int] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    """Other answers that stand beside a gold part, or that are added as answers."""
    unplaced: list[str] = field(default_factory=list)
    """What a statement that names no gold part seems to give."""
    guesses: bool = False
    """The others are offered as alternatives."""
    set_aside: list[int] = field(default_factory=list)
    """Parts that it names only to reject them, or inside another name."""


def offer(statement: Statement, finder: Finder, question: str) -> Offer:
    mentions = finder.mentions(statement.text)
    result = Offer(set_aside=[mention.part for mention in mentions if not mention.whole])
    mentions = [mention for mention in mentions if mention.whole]
    outline = _outline(statement.text, mentions)
    if statement.rejected or (
        statement.listed
        and rejects(_REMARK_IN_BRACKETS.sub("", _readable(statement.text, outline)), question)
    ):
        result.set_aside += [mention.part for mention in mentions]
    elif statement.listed:
        _listed(statement.text, outline, mentions, result)
    else:
        for start, end, stands in _clauses(statement.text, outline, question):
            inside = [mention.part for mention in mentions if start <= mention.start < end]
            (result.parts if stands else result.set_aside).extend(inside)
            if stands:
                _clause(statement.text[start:end], outline[start:end], result)
    return result


def _outline(text: str, mentions: Sequence[Mention]) -> str:
    outline = list(text)
    for match in WHOLE.finditer(re.sub(r"\s", " ", text)):
        start, end = match.span()
        opened = match[0].startswith("(")  # A bracket still shows, as the start of a detail.
        outline[start + opened : end] = "X" * (end - start - opened)
    for mention in mentions:
        outline[mention.start : mention.end] = FOUND * (mention.end - mention.start)
    return "".join(outline)


def _readable(text: str, outline: str) -> str:
    """The text without the gold parts, whose own words are no cues."""
    return "".join(FOUND if mark == FOUND else own for own, mark in zip(text, outline, strict=True))


def _listed(text: str, outline: str, mentions: Sequence[Mention], result: Offer) -> None:
    """An item puts forward its head. What follows is detail, unless the head is only a label."""
    end = detail.start() if (detail := _DETAIL.search(outline)) else len(text)
    in_head = [mention.part for mention in mentions if mention.start < end]
    labelled = {gap.end() for gap in _DETAIL.finditer(outline)}
    parts = in_head or [m.part for m in mentions if m.start in labelled or m.start - 4 in labelled]
    result.parts += parts
    head = outline[:end]
    if in_head and (
        len(set(in_head)) > 1 or " or " in head or head.count(",") + head.count(" and ") > 1
    ):
        _clause(text[:end], head, result)
    elif not parts and any(map(str.isalnum, text[:end])):
        result.others.append(text[:end].strip(" :."))


def _clauses(text: str, outline: str, question: str) -> Iterator[tuple[int, int, bool]]:
    """Each clause's place, and whether the response stands by what it names."""
    cuts = [turn.span() for turn in _TURN.finditer(outline)]
    spans = list(
        zip([0, *(end for _, end in cuts)], [*(s for s, _ in cuts), len(text)], strict=True)
    )
    readable = _readable(text, outline)
    for (start, end), following in zip(spans, [*spans[1:], (0, 0)], strict=True):
        own, after = readable[start:end], readable[slice(*following)]
        denied = _DENIAL.search(outline[start:end]) and not _DENIAL.search(question)
        overturned = re.match(r"\s*(?:it|they|this|that|these|neither|none|both)\b", after) and (
            rejects(after, question) or _DENIAL.search(after)
        )
        considered = only_considers(own, question) and not re.search(
            r"\b(?:found|answer|only)\b", own
        )
        rejected = rejects(own, question) or _SET_ASIDE.match(own) or considered
        yield start, end, not (rejected or overturned or (denied and _denies(outline[start:end])))


def _denies(outline: str) -> bool:
    """Whether a negation bears on what the clause names, not on a remark or a lead-in before it."""
    denial = _DENIAL.search(outline)
    if denial is None or FOUND not in outline:
        return True
    if denial.start() > outline.rindex(FOUND):
        return not re.search(
            r"[,(]|\b(?:which|who|that|and)\b", outline[outline.rindex(FOUND) : denial.start()]
        )
    return not re.search(r"[:,]|\b(?:is|are)\b", outline[denial.end() : outline.index(FOUND)])


def _clause(text: str, outline: str, result: Offer) -> None:
    has_part = FOUND in outline
    first = outline.index(FOUND) if has_part else len(outline)
    leads = [lead.end() for lead in _LEAD_IN.finditer(outline, 0, first)]
    subject_first = (
        not has_part
        and re.search(r"\s(?:also|too|as well)\b", outline)
        and not re.match(r"\W*(?:it|they|this|there|other|another|the answer)\b", outline, re.I)
    )
    start = leads[-1] if leads and not subject_first else 0
    others = []
    for left, right in _segments(outline, start):
        shape = outline[left:right]
        predicate = _PREDICATE.search(shape)
        if FOUND not in shape:
            cut = predicate or _DETAIL.search(shape)
            name = _HEDGE.sub("", text[left : left + cut.start() if cut else right].strip())
            if _is_answer(name):
                others.append(name.strip(" .!?\"'“”"))
            elif left > first and FOUND not in outline[right:]:
                break  # The list has ended, and a remark follows.
        if predicate and left + predicate.start() > first and FOUND not in outline[right:]:
            break
    adds = bool(_ADDS.search(outline) and _ANSWERING.search(outline))
    given = has_part or adds or (all(map(is_name, others)) and _GIVES.search(outline))
    (result.others if given else result.unplaced).extend(others)
    result.guesses |= bool(others) and (adds or bool(re.search(r"\bor\b", outline[start:])))


def _segments(outline: str, start: int) -> list[tuple[int, int]]:
    cuts = [match.span() for match in _SEPARATOR.finditer(outline, start)]
    # An "and" separates beside a gold part, as the last link of a list, or where no comma does.
    closed = any(re.search(r"\b(?:and|or)\b", outline[left:right]) for left, right in cuts)
    links = [m.span() for m in _AND.finditer(outline, start) if outline[m.start() - 1] not in ",;"]
    verb = _PREDICATE.search(outline, max(outline.rfind(FOUND), start))
    in_list = [link for link in links if not verb or link[0] < verb.start()]
    last = set() if closed else set(in_list[-1:] if cuts else in_list)
    for left, right in links:
        beside = FOUND in outline[left - 1 : right + 1] or outline.startswith(f"the {FOUND}", right)
        if beside or (left, right) in last:
            cuts.append((left, right))
    cuts.sort()
    starts, ends = [start, *(end for _, end in cuts)], [*(left for left, _ in cuts), len(outline)]
    return [(left, right) for left, right in zip(starts, ends, strict=True) if left < right]


def _is_answer(name: str) -> bool:
    words = name.split()
    if not any(map(str.isalnum, name)) or name in ("and", "or") or len(words) > _LONGEST_NAME:
        return False
    # "All Saints" and "On a Balcony" start like remarks, and "According to NASA" ends like a title.
    title = len(words) > 1 and is_name(name)
    title = title and words[-1][0].isupper() and not _OPENER.match(name)
    if _REMARK.match(name) and not title and not re.fullmatch("[A-Z]{2,}", name):
        return False
    return not re.match(r"(?:an? [a-z]|[a-z]+(?:ing|ed) )", name)
