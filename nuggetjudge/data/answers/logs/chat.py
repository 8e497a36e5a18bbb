"""Conversations with tool calls: OpenAI's chat and Responses, Anthropic's, Gemini's and others."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from nuggetjudge.data.answers import corrections
from nuggetjudge.data.answers.logs import react, tagged
from nuggetjudge.data.answers.logs.log import (
    Call,
    Kind,
    Log,
    LoggedTurn,
    Tools,
    gives_answer,
    tokens,
    total,
)
from nuggetjudge.data.answers.logs.messages import BODY, role
from nuggetjudge.data.answers.logs.values import Json, content, first, mapping, mappings, text
from nuggetjudge.data.io.fields import matching_keys
from nuggetjudge.records.trajectory import Step

_CONTEXTS = ("retrieval_context", "retrieved_contexts", "contexts", "context", "documents")
_ACTIONS: dict[str, Kind] = {"open_page": "open", "find_in_page": "other", "find": "other"}


def from_text(said: str, tools: Tools) -> Log | None:
    one = tagged.read(said, tools)
    other = None if one and one.sure else react.read(said, tools)
    return other if other and (other.sure or not one) else one


def read(messages: Sequence[Json], tools: Tools) -> Log:
    talk = _Conversation()
    for message in messages:
        talk.hear(message)
    log = None if talk.calls else from_text("\n".join(talk.transcript), tools)
    if log is None or not (log.sure or log.steps or log.answer):
        log = Log("chat", [tools.step(call) for call in talk.finished()], sure=bool(talk.calls))
        log.answer, log.cut_off = talk.last_words, not talk.last_words
        if "</answer>" in log.answer and (marked := tagged.read(log.answer, tools)):
            log.answer, log.anchors = marked.answer or log.answer, marked.anchors
        log.turns = talk.finished_turns(log.steps)
        log.corrections.update([corrections.CONVERSATIONS] if talk.joined else [])
    log.unread = talk.unread
    log.question = tagged.question_in(talk.question) or log.question
    log.asked_again = talk.asked_again
    log.tokens = total([tokens(mapping(first(m, "usage", "usage_metadata"))) for m in messages])
    return log


class _Conversation:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.question = self.last_words = ""
        self.asked_again = self.joined = False
        self.unread: set[str] = set()
        self._turns, self._first_calls = [LoggedTurn()], [0]
        self._answering = False
        self.transcript: list[str] = []
        """The agent's text and the replies to it, for agents that write their calls in text."""
        self._by_id: dict[str, deque[Call]] = {}
        self._waiting: deque[Call] = deque()

    def hear(self, message: Json) -> None:
        speaker, body = role(message), first(message, *BODY)
        if not speaker:
            if (
                not self._part(message)
                and content(body)
                and (name := first(message, "role", "from"))
            ):
                self.unread.add(text(name)[:40])
        elif speaker == "tool" and not any(map(_is_result, mappings(body))):
            self._result(message.get("tool_call_id"), "" if body is None else body)
            said = content(body)
            wrapped = tagged.has_results(said) or said.startswith("Observation")
            self.transcript.append(said if wrapped else f"<tool_response>{said}</tool_response>")
        elif speaker == "assistant":
            self._assistant(message, body)
        elif speaker in ("user", "tool"):
            for part in mappings(body):
                self._part(part)
            said = content(body)
            if self.transcript and (said.startswith("Observation") or tagged.has_results(said)):
                self.transcript.append(said)
            else:
                self.question = (
                    (said or self.question) if not self.transcript else (self.question or said)
                )
                self.asked_again = bool(said and self.transcript)
                self._asked(said)
        if (given := first(message, *matching_keys(tuple(message), _CONTEXTS))) is not None:
            self._turns[-1].contexts = given

    def _asked(self, said: str) -> None:
        if said and self._answering:
            self._turns.append(LoggedTurn())
            self._first_calls.append(len(self.calls))
            self._answering = False
        self._turns[-1].query = "\n".join(filter(None, [self._turns[-1].query, said]))

    def _say(self, said: str) -> None:
        """What is said before a call is narration. Messages in a row make one reply."""
        turn, self._answering = self._turns[-1], True
        if said and turn.text and said != turn.text:
            said, self.joined = f"{turn.text}\n\n{said}", True
        self.last_words, turn.text = said or self.last_words, said or turn.text

    def _interrupt(self) -> None:
        self.last_words = self._turns[-1].text = ""
        self._answering = True

    def finished_turns(self, steps: list[Step]) -> list[LoggedTurn]:
        ends = [*self._first_calls[1:], len(steps)]
        for turn, start, end in zip(self._turns, self._first_calls, ends, strict=True):
            turn.steps = steps[start:end]
            if not turn.text and turn.steps and gives_answer(turn.steps[-1]):
                turn.text = turn.steps.pop().target
        return self._turns

    def _assistant(self, message: Json, body: Any) -> None:
        if any(call.result is not None for call in self._waiting) or content(body):
            self._waiting.clear()
        self.transcript.append(content(body))
        self.asked_again = False
        parts, start = mappings(body), 0
        for place, part in enumerate(parts):
            start = place + 1 if self._part(part) else start
        said = content(parts[start:] if start else body)
        self._say(said.rpartition("</think>")[2].strip())
        for call in mappings(message.get("tool_calls")) or mappings([message.get("function_call")]):
            if text(call.get("id")) not in {text(part.get("id")) or None for part in parts}:
                self._call(call.get("id"), mapping(call, "function") or call)
        for tool in mappings(message.get("executed_tools")):
            found = mapping(tool, "search_results").get("results") or tool.get("output")
            self.calls.append(Call(text(first(tool, "name", "type")), tool.get("arguments"), found))

    def _part(self, part: Json) -> bool:
        """Takes a block of a message, or an item of Responses, if it is a call or a result."""
        kind = text(part.get("type"))
        if call := mapping(first(part, "functionCall", "function_call")):
            self._call(call.get("id"), call)
        elif reply := mapping(first(part, "functionResponse", "function_response")):
            self._result(reply.get("id"), reply.get("response"))
        elif _is_result(part):
            key = first(part, "tool_use_id", "call_id", "tool_call_id", "id")
            result = first(part, "content", "output", "response", "result")
            if kind == "web_search_tool_result" and text(key) not in self._by_id:
                self._call(key, {"name": "web_search"})  # It was called before a pause.
            self._result(key, "" if result is None or part.get("is_error") else result)
        elif kind.endswith("tool_use") or kind in (
            "function_call",
            "tool_call",
            "custom_tool_call",
        ):
            self._call(first(part, "call_id", "id"), part)
        elif kind.endswith("_call"):
            self.calls.append(_hosted(part, kind.removesuffix("_call")))
            self._interrupt()
        else:
            return False
        return True

    def _call(self, key: Any, given: Json) -> None:
        call = Call(text(given.get("name")), first(given, "arguments", "input", "args"))
        self.calls.append(call)
        self._waiting.append(call)
        self._by_id.setdefault(text(key), deque()).append(call)
        self._interrupt()

    def _result(self, key: Any, result: Any) -> None:
        """Results come in any order where they name their call, and else in the calls' order."""
        waiting = (text(key) and self._by_id.get(text(key))) or self._waiting
        while waiting and waiting[0].result is not None:
            waiting.popleft()
        if waiting:
            waiting.popleft().result = result

    def finished(self) -> list[Call]:
        """The calls. Those that still wait when the log ends were not run."""
        for call in self._waiting:
            call.ran = call.result is not None or bool(self.last_words)
        return self.calls


def _is_result(part: Json) -> bool:
    return text(part.get("type")).endswith(("tool_result", "_call_output", "tool_call_response"))


def _hosted(item: Json, tool: str) -> Call:
    """A call that the provider ran itself."""
    action = mapping(item, "action")
    name = text(action.get("type"))
    found = first(item, "results", "output")
    found = action.get("sources") if found is None else found
    asked = action or first(item, "arguments", "input") or {"queries": item.get("queries")}
    if name in _ACTIONS:
        return Call(name, asked, found, kind=_ACTIONS[name])
    asked = {key: value for key, value in action.items() if key != "type"} if action else asked
    return Call(text(item.get("name")) or tool, asked, found)
