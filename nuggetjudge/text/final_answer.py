"""Find the part of a response that gives its answer, without knowing what the answer should be."""

import re

from nuggetjudge.text.spans import sentences

BULLET = re.compile(r"([ \t]*)(?:[-*•–+]|\d{1,3}[.)])[ \t]+")
_LONG_WORDS = 60
_MARK = re.compile(
    r"(?:^[ \t#>*_-]{0,12}|(?<=[.!?] )[*_]{0,2})"
    r"(?:the |my )?(final |exact |short |direct )?answers?"
    r"[*_ ]{0,4}(?::[*_]{0,3}|$)",
    re.IGNORECASE | re.MULTILINE,
)
_AFTERWORD = re.compile(
    r"^(?:#+ |> )?[*_]{0,3}(?:sources?|references?|citations?|works cited|confidence|explanation"
    r"|reasoning|rationale|notes?)[*_ ]{0,4}(?::|$)|(?<=\s)[*_]{0,2}confidence[*_ ]{0,4}:",
    re.IGNORECASE | re.MULTILINE,
)
_SOURCE_LIST = re.compile(
    r"^(?:#+ )?[*_]{0,3}(?:sources?|references?|citations?|works cited)[*_: ]{0,5}$", re.I | re.M
)
_CONCLUDING_HEADING = re.compile(r"^(?:#+ |\*\*)(?:final )?conclusions?[*: ]{0,4}$", re.I | re.M)
_STATES_AN_ANSWER = re.compile(
    r"\b(?:is|are|was|were|leaves)\b:?\W{1,4}(?:the )?[A-Z\d]|:\W*$|\banswers? (?:is|are)\b"
    r"|\bnone\b|\b[A-Z]\w+\W{0,3} (?:all |both )?(?:qualif|meet|met\b|satisf)"
)
_CONCLUSION = re.compile(
    r"\W{0,4}(?:therefore|thus|hence|so|in (?:conclusion|summary|short|the end)|to conclude"
    r"|conclusion|this leaves|that leaves)\b|.{0,80}\b(?:the|my) (?:final )?answers? (?:is|are)\b",
    re.IGNORECASE,
)
_CONFIDENCE = re.compile(
    r"confidence[*_ ]{0,4}[:=][*_ ~]{0,5}(\d{1,3}(?:\.\d+)?)[ ]?(%|/ ?\d+)?", re.I
)


def marked_answer(text: str) -> str | None:
    """What an answer tag, a box or a line such as `Final answer:` holds. The last one counts."""
    text = _without_reasoning(text)
    before, closing, _ = text.rpartition("</answer>")
    if closing and "<answer>" in before:
        return before.rpartition("<answer>")[2].strip()
    if box := _last_box(text):
        return box
    marks = [m for m in _MARK.finditer(text) if m[0].strip("#>*_- \t").istitle() or ":" in m[0]]
    if not marks:
        return None
    mark = next((mark for mark in reversed(marks) if mark[1]), marks[-1])
    rest = text[mark.end() :]
    rest = rest[: end.start()] if (end := _AFTERWORD.search(rest)) else rest
    return _first_statement(rest.strip()) or None


def final_answer(text: str) -> str:
    """The marked answer, else a long text's closing statement, else all of it but its sources."""
    if (marked := marked_answer(text)) is not None:
        return marked
    text = _without_reasoning(text)
    if (sources := _SOURCE_LIST.search(text)) and text[: sources.start()].strip():
        text = text[: sources.start()]
    text = _CONFIDENCE.sub("", text).strip()
    if len(sections := _CONCLUDING_HEADING.split(text)) > 1:
        closing = _first_statement(sections[-1].strip())
        if _names_something(closing) or any(map(is_entry, closing.splitlines())):
            return closing
    if len(text.split()) > _LONG_WORDS or text.count("\n\n") > 1:
        prose = "\n".join(line for line in text[-20_000:].splitlines() if not is_entry(line))
        for sentence in reversed(sentences(prose)[-3:]):
            if _CONCLUSION.match(sentence) and _names_something(sentence):
                return _first_statement(text[text.rindex(sentence) :])
    return text


def stated_confidence(text: str) -> float | None:
    """From 0 to 1, from the last line such as `Confidence: 85%`."""
    if not (found := _CONFIDENCE.findall(text)):
        return None
    number, unit = float(found[-1][0]), found[-1][1]
    scale = float(unit[1:]) if unit.startswith("/") else 100 if unit or number > 1 else 1
    return min(number / scale, 1) if scale else None


def is_entry(line: str) -> bool:
    """A list's item or a table's row."""
    return bool(BULLET.match(line)) or line.lstrip().startswith("|") or line.count(" | ") > 0


def _without_reasoning(text: str) -> str:
    return text.rpartition("</think>")[2]


def _names_something(sentence: str) -> bool:
    """A closing remark that only points back, such as "So these three qualify", is no answer."""
    points_back = re.search(r"\b(these|those|above|they|them)\b", sentence, re.IGNORECASE)
    return bool(_STATES_AN_ANSWER.search(sentence)) and (not points_back or ":" in sentence)


def _last_box(text: str) -> str:
    _, box, rest = text.rpartition("\\boxed{")
    depth = 1
    for end, character in enumerate(rest if box else ""):
        depth += (character == "{") - (character == "}")
        if not depth:
            return re.sub(r"\\(?:text|math)[a-z]{0,3}|\\[ ,;]|[\\{}]", "", rest[:end]).strip()
    return ""


def _first_statement(text: str) -> str:
    """The first paragraph, with the list or table that goes on from it."""
    kept: list[str] = []
    for block in re.split(r"\n(?:[ \t]*\n)+", text):
        goes_on = block.startswith("  ") or any(map(is_entry, block.splitlines()[:2]))
        if kept and not (goes_on or kept[-1].rstrip("*_ ").endswith(":")):
            break
        kept.append(block)
    return "\n\n".join(kept).strip()
