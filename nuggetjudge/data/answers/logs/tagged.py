"""Transcripts in tags: Search-R1, ORBIT, WebDancer, DR Tulu and Search-o1."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from nuggetjudge.data.answers.logs.log import Call, Log, Tools
from nuggetjudge.data.answers.logs.values import decoded, first, mapping, text

_CALLS = ("search", "tool_call", "call_tool", "search_query")
_RESULTS = ("information", "tool_response", "tool_output", "search_result")
_OPENING = re.compile(
    r"<(search|tool_call|call_tool|information|tool_response|tool_output|answer)"
    r"(\s[^<>]{0,500})?>|<\|begin_(search_query|search_result)\|>"
)
_EXAMPLE = re.compile(r"(?i)and|query|.{0,40}\bhere|\.\.\..{0,40}|.{0,12}\"tool name here\".*")
"""What stands in the tags where a prompt explains them."""
_QUESTION = re.compile(r"(?:^|(?<=[.>] ))(?:Question|User): ?\s{0,3}", re.MULTILINE)
_END_OF_QUESTION = re.compile(r"<think>|<\|im_end\|>|\n(?:[Aa]ssistant\b:?)")
_CITE = re.compile(r"<cite\s+ids?=[\"']?([^<>\"']{0,2000})[\"']?\s*>|</cite>")
_END_TOKEN = re.compile(r"<\|(?:im_end|endoftext|eot_id)\|>")


class _Block(NamedTuple):
    tag: str
    attributes: str
    body: str
    start: int
    end: int
    closed: bool


def has_results(said: str) -> bool:
    return any(block.tag in _RESULTS for block in _blocks(said))


def question_in(prompt: str) -> str:
    """A prompt that explains the tags ends with the question."""
    marks = list(_QUESTION.finditer(prompt)) if _OPENING.search(prompt) else []
    return prompt[marks[-1].end() :].strip() if marks else prompt


def read(said: str, tools: Tools) -> Log | None:
    if not (blocks := list(_blocks(said))):
        return None
    question, start = _after_prompt(said, blocks)
    explained = any(block.start < start and _is_example(block, said) for block in blocks)
    blocks = [block for block in blocks if block.start >= start and not _is_example(block, said)]
    if not explained and not any(block.closed for block in blocks):
        return None
    calls = _calls(blocks)
    log = Log("tagged", [tools.step(call) for call in calls], question)
    last = next((block for block in reversed(blocks) if block.tag not in _RESULTS), None)
    if last and last.tag == "answer":
        answer, log.cut_off = last.body, not last.closed
    elif last and last.tag in ("search_query", "tool_call") and blocks[-1].tag in _RESULTS:
        # Search-o1, and chat templates with tool calls, have no answer tag.
        answer = said[blocks[-1].end :].rpartition("</think>")[2].partition("<think>")[0]
        log.cut_off = not answer.strip()
    else:
        answer, log.cut_off = "", True
    _take_answer(_END_TOKEN.sub("", answer).strip(), log)
    log.sure = explained or _is_no_mention(said, start, blocks)
    return log


def _blocks(said: str) -> Iterator[_Block]:
    """A result is taken whole, so that tags in a retrieved page count for nothing."""
    at, last_closing = 0, cache(said.rfind)
    while opening := _OPENING.search(said, at):
        tag = opening[1] or opening[3]
        closing = f"</{tag}>" if opening[1] else f"<|end_{tag}|>"
        following = _OPENING.search(said, opening.end())
        limit = following.start() if following and tag not in _RESULTS else len(said)
        end = said.find(closing, opening.end(), min(limit, last_closing(closing) + len(closing)))
        if end < 0 and following and not (tag in _RESULTS and _after_call(said, opening.start())):
            at = opening.end()  # The agent only spoke of the tag.
            continue
        at = len(said) if end < 0 else end + len(closing)
        body = said[opening.end() : len(said) if end < 0 else end].strip()
        yield _Block(tag, opening[2] or "", body, opening.start(), at, end >= 0)


def _after_call(said: str, at: int) -> bool:
    return said[max(at - 20, 0) : at].rstrip().endswith(">")


def _is_example(block: _Block, said: str) -> bool:
    if said.endswith(("For example, ", "for example, ", "e.g., "), 0, block.start):
        return True
    if block.tag == "answer":
        return block.body in ("and", "answer here")
    if block.tag == "search" and _after_call(said, block.start):
        return False
    return len(block.body) < 300 and bool(
        _EXAMPLE.fullmatch(" ".join(block.body.split())) and _stands_for(block)
    )


def _stands_for(block: _Block) -> bool:
    """A real query or result may end in "here" too."""
    return not block.body.endswith("here") or bool(re.search("query|tool_", block.body))


def _after_prompt(said: str, blocks: list[_Block]) -> tuple[str, int]:
    """The question is the last one before any result. The agent's part starts after it."""
    real = (b.start for b in blocks if b.tag in _RESULTS and not _is_example(b, said))
    limit = next(real, len(said))
    early = [block for block in blocks if block.start < limit]
    thinking = re.compile(r"<think>(?! and | thinking process here)")
    limit = min(limit, thought.start()) if (thought := thinking.search(said, 0, limit)) else limit
    for mark in reversed(list(_QUESTION.finditer(said, 0, limit))):
        while early and early[-1].start > mark.start():
            early.pop()
        if not early or early[-1].end <= mark.start():
            tag = _OPENING.search(said, mark.end())
            rest = said[mark.end() : tag.start() if tag else len(said)]
            asked, *thought_after = _END_OF_QUESTION.split(rest, 1)
            return (asked if thought_after else asked.partition("\n")[0]).strip(), mark.end()
    return "", 0


def _calls(blocks: list[_Block]) -> list[Call]:
    calls: list[Call] = []
    waiting: deque[Call] = deque()
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.tag in _CALLS and block.closed:
            if before and before.tag in _RESULTS:
                waiting.clear()
            calls.append(_call(block))
            waiting.append(calls[-1])
        elif block.tag in _RESULTS and waiting:
            call = waiting.popleft()
            call.result, call.ran = block.body, True
    if blocks and blocks[-1].tag == "answer" and not any(call.ran for call in calls):
        for call in calls:  # The results were left out of the log.
            call.ran = True
    return calls


def _call(block: _Block) -> Call:
    if block.tag == "tool_call":
        given = mapping(decoded(block.body))
        arguments = first(given, "arguments", "parameters", "args")
        return Call(text(given.get("name")), arguments, ran=False)
    if block.tag == "call_tool":
        name = re.search(r"name=[\"']?([\w.-]+)", block.attributes)
        return Call(name[1] if name else "", block.body, ran=False)
    return Call("search", {"query": block.body}, ran=False, kind="search")


def _take_answer(answer: str, log: Log) -> None:
    """DR Tulu wraps each claim in a tag that names its snippets."""
    pieces, length, at = [], 0, 0
    start, cited = 0, ""
    for tag in _CITE.finditer(answer):
        pieces.append(answer[at : tag.start()])
        length, at = length + len(pieces[-1]), tag.end()
        log.anchors += [(start, length, docid) for docid in cited.replace(",", " ").split()]
        start, cited = length, tag[1] or ""
    log.answer = "".join([*pieces, answer[at:]])


def _is_no_mention(said: str, start: int, blocks: list[_Block]) -> bool:
    """An answer about such agents shows its example as code, or has prose on both sides."""
    call = next((block for block in blocks if block.tag in _CALLS and block.closed), None)
    if call is None or said.count("```", 0, call.start) % 2 or said.endswith("`", 0, call.start):
        return False
    answered = any(
        one.tag in _CALLS and other.tag in _RESULTS and not said[one.end : other.start].strip()
        for one, other in pairwise(blocks)
    )
    opens = "<think>" in said[start : call.start] or "</think>" in said[start : call.start]
    opens = opens or not said[: call.start].strip() or said.lstrip().startswith("Question:")
    closes = not _END_TOKEN.sub("", said[blocks[-1].end :]).strip()
    return (opens and closes) or (answered and (opens or closes or call.tag == "search_query"))
