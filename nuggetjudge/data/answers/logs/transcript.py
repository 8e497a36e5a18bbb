"""A transcript in one text, and text files that hold one after another."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from nuggetjudge.data.answers.logs import chat
from nuggetjudge.data.answers.logs.log import Log, Tools
from nuggetjudge.data.io.fields import Row
from nuggetjudge.records.base import digest

PLACE = "place in the log"
"""The field for a transcript's place, where that is not its row's."""
_TURN = re.compile(r"<\|im_start\|>(\w+)\n")
_SIGN = re.compile(r"</(?:search|answer|tool_call|call_tool)>|<\|(?:end_search_query|im_start)\|>")
_OPENS = ("<|im_start|>system", "<|im_start|>user", "Answer the given question", "Question:")
_TRIAL = re.compile(r"BEGIN TRIAL (\d+)")
_HEADING = re.compile(r"#{20,}\s*$|-{5,} BEGIN .* AGENTS|Trial summary: ")


def read(said: str, tools: Tools) -> Log | None:
    if not _has_marks(said):
        return None
    before, *turns = _TURN.split(said)
    if before.strip() or not turns:
        return chat.from_text(said, tools)
    messages = [
        {"role": role, "content": body.partition("<|im_end|>")[0]}
        for role, body in zip(turns[::2], turns[1::2], strict=True)
    ]
    log = chat.read(messages, tools)
    log.sure = log.sure or "</search>" in said
    return log


def is_log(said: str) -> bool:
    episodes = _episodes(said.splitlines(keepends=True) if _has_marks(said) else ())
    return any((log := read(text, Tools())) and log.sure for _, _, text in islice(episodes, 5))


def _has_marks(said: str) -> bool:
    if "\nAction" in said or "\nFinal Answer:" in said or said.startswith("Action"):
        return True
    return "<" in said and bool(_SIGN.search(said))


def rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    """Reflexion sorts each trial by outcome, and lists an agent twice if it has two."""
    places: dict[tuple[str, int], int] = {}
    known: dict[str, int] = {}
    turns: Counter[tuple[str, str]] = Counter()
    for line, trial, text in _episodes(lines):
        values: dict[str, object] = {"transcript": text}
        if trial:
            question, hashed = text.partition("\n")[0], digest([trial, text])
            if hashed not in known:
                turns[trial, question] += 1
                known[hashed] = places.setdefault((question, turns[trial, question]), len(places))
            values |= {PLACE: known[hashed]} | ({"trial": trial} if trial != "1" else {})
        yield Row(values, f"{name}, line {line}")


def _episodes(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """Each transcript, after its first line's number and its trial."""
    held: list[str] = []
    start, trial = 1, ""
    for number, (line, following) in enumerate(pairwise(chain(lines, [""])), 1):
        begins = _TRIAL.match(line)
        if held and (begins or (line.startswith(_OPENS) and _ends(held, line, following))):
            yield start, trial, "".join(held).strip()
            held = []
        if begins:
            trial = begins[1]
        elif not _HEADING.match(line) and (held or line.strip()):
            start = start if held else number
            held.append(line)
    if held:
        yield start, trial, "".join(held).strip()


def _ends(held: list[str], line: str, following: str) -> bool:
    """Whether a line that may open a transcript does so, and is not in a prompt or a result."""
    if line.startswith("<|im_start|>user"):
        last = "".join(held[-4:]).strip().removesuffix("<|im_end|>").rstrip()
        return last.endswith("</answer>") and any("<|im_start|>assistant" in h for h in held)
    if line.startswith("<|im_start|>system"):
        return True
    if held[0].startswith("<|im_start|>"):
        return False
    if line.startswith("Question:") and not following.startswith(
        ("Thought", "Action", "<think>", "<search>")
    ):
        return False
    if held[0].startswith(line[:9]):  # The one before opened alike.
        return True
    log = read("".join(held), Tools())
    return bool(log and (log.answer or any(step.ran for step in log.steps)))
