"""An LLM as an agent: it searches and reads a task's texts with tools, and then gives verdicts.

Each step is a request of its own that holds all earlier results. So no provider's format for a
history of tool calls is needed, and a killed run resumes at the step where it stopped.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field, create_model

from nuggetjudge.engines.llm import prompt
from nuggetjudge.engines.llm.attempts import Question
from nuggetjudge.engines.llm.library import PART_CHARACTERS, Library
from nuggetjudge.engines.llm.reply import InvalidReply, read_verdicts, reply_object, visible
from nuggetjudge.engines.llm.request import Dialect, Reply, Request, tokens
from nuggetjudge.records.judgment import OUT_OF_STEPS, QUOTE_NOT_FOUND, JudgeStep
from nuggetjudge.records.tasks import Classify, Verdict

VERSION = "1"
"""Raise it with any change to the wording here, or to the tools."""
SEARCH, READ, CHECK, VERDICTS = "search", "read", "check", "verdicts"
_MOST_CALLS = 12
_CALL_CHARACTERS, _REPORTED_CHARACTERS = 200, 300
_RESULT_TOKENS = PART_CHARACTERS // 4

_TOOLS = """You see only some of the material at first. Under "texts" are the texts and how many \
parts each has, and under "seen" is all that you have read or found so far. You have two tools.
- search: give a few words, and get the passages of the {text} that match them best. Matching is \
by words, so try other words where nothing is found. To search another of the texts, put its name \
and a colon first.
- read: give the name of a part, such as "{text} 2", and get that part whole.
A step may hold up to {most} uses of the tools, so ask at once for all that you need. Look before \
you conclude that the {text} lacks something. Give the verdicts as soon as you can decide, and at \
the latest when "steps_left" is 0. Your quotes are checked against the {text}."""
_AS_FUNCTIONS = """Call the functions "search" and "read", or, to finish, "Verdicts" with one \
JSON object."""
_AS_JSON = """Reply with one JSON object and nothing else. To use the tools, reply \
{"search": ["words", ...], "read": ["part", ...], "verdicts": null}. To finish, leave both lists \
empty and make "verdicts" an object."""
_LAST = "There are no steps left. Reply with one JSON object and nothing else, the verdicts."


class Agent(Question):
    """One step: `done` once the model has either used tools or given verdicts."""

    def __init__(
        self,
        task: Classify,
        budget: int,
        graded: bool,
        steps: Sequence[Sequence[JudgeStep]],
        room: int | None,
    ) -> None:
        """`room` is the tokens that the model's context leaves for what is seen, if known."""
        self.task, self._budget, self._graded = task, budget, graded
        self._room, self._full = room, False
        self._library = Library({task.rubric.text_name: task.text, **dict(task.material)})
        self._seen = [{"tool": READ, **part} for part in self._library.openings()]
        self.steps: list[list[JudgeStep]] = []
        self.verdicts: dict[int, Verdict] = {}
        for step in steps:
            self._take_step([(call.tool, call.input) for call in step])

    @property
    def steps_left(self) -> int:
        return 0 if self._full else self._budget - len(self.steps)

    @property
    def has_seen_all(self) -> bool:
        return self._library.all_read

    def request(self, dialect: Dialect, complaint: str | None) -> Request:
        task, rubric = self.task, self.task.rubric
        verdicts = prompt.reply_schema(task, self._graded, dialect.bounds)
        as_functions = dialect.tools and self.steps_left > 0
        how = _AS_FUNCTIONS if as_functions else _AS_JSON if self.steps_left else _LAST
        system = [
            prompt.brief(rubric),
            _TOOLS.format(text=rubric.text_name, most=_MOST_CALLS),
            f"{how} {prompt.reply_shape(task, self._graded, dialect.quotes)}",
        ]
        # What grows comes last, so that each step's prompt begins with that of the step before.
        material = {
            **({"question": task.query} if task.query else {}),
            **prompt.shown_items(task),
            "texts": self._library.contents(),
            "seen": self._seen,
            "steps_left": self.steps_left,
        }
        messages = [
            {"role": "system", "content": "\n\n".join(system)},
            {"role": "user", "content": prompt.as_data(material)},
        ]
        schema = _step_schema(verdicts, dialect.bounds) if self.steps_left else verdicts
        return Request(
            prompt.with_complaint(messages, complaint),
            prompt.reply_tokens(task) + 200,
            schema=None if as_functions else schema,
            tools=(*_functions(), verdicts) if as_functions else (),
            bounded=dialect.bounds and (self._graded or (self.steps_left > 0 and not as_functions)),
        )

    def accept(self, reply: Reply, flags: tuple[str, ...]) -> tuple[bool, str | None]:
        try:
            calls, entries = _read_step(reply)
            if entries is not None and not (calls and self.steps_left):
                self._conclude(entries, flags)
            elif calls and self.steps_left:
                self._take_step(calls[:_MOST_CALLS])
            else:
                raise InvalidReply("it has no verdicts" + ", and uses no tool" * (not calls))
        except InvalidReply as problem:
            return False, str(problem)
        self.done = True
        return True, None

    def _conclude(self, entries: dict[str, Any], flags: tuple[str, ...]) -> None:
        verdicts, complaint = read_verdicts(entries, self.task, self._graded)
        if complaint:
            raise InvalidReply(complaint)
        ids = prompt.item_ids(len(verdicts))
        false = [ids[i] for i, verdict in verdicts.items() if QUOTE_NOT_FOUND in verdict.flags]
        checked = any(call.tool == CHECK for step in self.steps for call in step)
        if false and self.steps_left and not checked:
            self._take_step([(CHECK, _shortened(entries[name]["evidence"])) for name in false])
            return
        flags += (OUT_OF_STEPS,) * (not self.steps_left and not self.has_seen_all)
        steps = tuple(call for step in self.steps for call in step)
        self.verdicts = {
            index: verdict.model_copy(update={"flags": verdict.flags + flags, "steps": steps})
            for index, verdict in verdicts.items()
        }

    def _take_step(self, calls: Sequence[tuple[str, str]]) -> None:
        step = []
        for tool, argument in calls:
            if self._room is not None and tool != CHECK:
                # Some servers cut a prompt that is too long without a word.
                used = tokens(_TOOLS + _AS_JSON + prompt.as_data(self._seen))
                self._full = used + _RESULT_TOKENS > self._room
            if self._full:
                result = "There is no room for more."
            elif tool == CHECK:
                result = f"This quote of yours is not in the {self.task.rubric.text_name}."
            else:
                result = (self._library.search if tool == SEARCH else self._library.read)(argument)
            self._seen.append({"tool": tool, "input": argument, "result": result})
            shown = result[:_REPORTED_CHARACTERS] + "…" * (len(result) > _REPORTED_CHARACTERS)
            step.append(JudgeStep(tool=tool, input=argument, output=shown))
        self.steps.append(step)


def _read_step(reply: Reply) -> tuple[list[tuple[str, str]], dict[str, Any] | None]:
    """The uses of tools and the verdicts, from function calls or from plain JSON alike."""
    asked: list[tuple[str, object]] = []
    entries = None
    for name, text in reply.calls or [("", reply.text)]:
        found = reply_object(text)
        if name in (SEARCH, READ):
            asked.append((name, found.get("input")))
        elif found.keys() & {SEARCH, READ, VERDICTS}:
            for tool in (SEARCH, READ):
                listed = found.get(tool) or []
                asked += [
                    (tool, each) for each in (listed if isinstance(listed, list) else [listed])
                ]
            entries = found.get(VERDICTS) or None
        else:
            entries = found
    if not isinstance(entries, dict | None) or not all(type(a) in (str, int) for _, a in asked):
        raise InvalidReply("a tool's input is no text, or the verdicts are no object")
    return list(dict.fromkeys((tool, _shortened(str(a))) for tool, a in asked)), entries


def _shortened(text: str) -> str:
    return visible(text)[:_CALL_CHARACTERS]


@lru_cache(maxsize=1)
def _functions() -> tuple[type[BaseModel], ...]:
    purposes = {SEARCH: "Find the passages that match some words.", READ: "Read a part, by name."}
    return tuple(create_model(name, __doc__=doc, input=str) for name, doc in purposes.items())


@lru_cache(maxsize=256)
def _step_schema(verdicts: type[BaseModel], bounded: bool) -> type[BaseModel]:
    from instructor import ResponseSchema

    calls = (list[str], Field(max_length=_MOST_CALLS if bounded else None))
    fields: dict[str, Any] = {SEARCH: calls, READ: calls, VERDICTS: verdicts | None}
    schema: type[BaseModel] = create_model(
        "Step", __base__=ResponseSchema, __doc__="Uses of the tools, or the verdicts.", **fields
    )
    return schema
