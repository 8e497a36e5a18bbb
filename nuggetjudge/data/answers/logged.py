"""Turn rows into answers, with a trajectory where a row is an agent's log."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from nuggetjudge.data.answers.logs import LOG, read_log, tagged, transcript
from nuggetjudge.data.answers.logs.log import Log, Tools
from nuggetjudge.data.answers.logs.values import first, number, text
from nuggetjudge.data.answers.providers import read_response
from nuggetjudge.data.answers.row import (
    ANSWER,
    RIVALS,
    from_response,
    has_sentences,
    parse_answer,
    response_in,
    run_of,
)
from nuggetjudge.data.answers.run_rows import Entry
from nuggetjudge.data.io.fields import ANY_TOPIC, QUERY, RUN, TOPIC, Row, matching_keys
from nuggetjudge.data.references.gold import QuestionJoin
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.trajectory import Trajectory

_TEXTS = (*RIVALS, *ANSWER)
_QUESTION = ("query", "question", "problem", "narrative")
_TASK = ("task_id", "custom_id", "instance_id")
_BESIDE_THE_ANSWER = ("references", "citations", "sources", "confidence", "nuggets")
_Run = tuple[str, str]
"""A run's default name, and the one in its rows."""


class _Agent(NamedTuple):
    """What the logs of a run are like."""

    format: str
    held_in: str
    has_ids: bool


class AnswerReader:
    def __init__(
        self,
        warnings: Warnings,
        gold: QuestionJoin | None,
        search_tools: Sequence[str],
        condense: Callable[[Answer], Answer],
    ) -> None:
        self._warnings, self._gold, self._condense = warnings, gold, condense
        self._tools = Tools(search_tools)
        self._cut_off: list[str] = []
        self._called: dict[str, set[str]] = defaultdict(set)
        self._searching: set[str] = set()

    def answers(self, entries: Iterable[Entry]) -> Iterator[tuple[Answer, str]]:
        """Each answer, with where it stands.

        An agent that calls nothing leaves what looks like an ordinary answer. It counts as a
        trajectory without searches if its run has others, and so waits until they are read.
        """
        agents: dict[_Run, _Agent] = {}
        waiting: list[tuple[Entry, Row | None, Log | None]] = []
        naming: dict[str, bool] = {}
        for entry in entries:
            if entry.torn:
                if answer := self._salvaged(entry, agents):
                    yield answer, entry.row.where
                else:
                    waiting.append((entry, None, None))
                continue
            body = response_in(entry.row)
            log = read_log(entry.row, body, _TEXTS, self._tools)
            if log and log.sure:
                agents[_run(entry)] = _Agent(log.format, log.held_in, _has_id(entry.row))
                yield self._logged(entry, body, log), entry.row.where
            else:
                waiting.append((entry, body, log))
        for entry, body, log in waiting:
            if entry.torn:
                if not any(default == entry.run for default, _ in agents):
                    raise entry.torn
                self._cut_off.append(f"{entry.row.where} (nothing left to score)")
                continue
            agent = agents.get(_run(entry)) if agents else None
            if agent and (own := log or _unmarked(entry.row, agent)) and not _searched_unseen(body):
                yield self._logged(entry, body, own), entry.row.where
            else:
                _check_naming(entry, naming)
                yield self._ordinary(entry, body, log), entry.row.where

    def warn(self) -> None:
        if self._cut_off:
            self._warnings.add(
                f"{count(len(self._cut_off), 'log')} cut off or without a final answer, scored as "
                f"far as each goes: {some(self._cut_off)}."
            )
        for run, called in sorted(self._called.items()):
            if called and run not in self._searching:
                self._warnings.add(
                    f"No call in {run} is recognised as a search. Its tools are "
                    f"{some(called, 12)}; name those that search with --search-tools."
                )

    def _salvaged(self, entry: Entry, agents: dict[_Run, _Agent]) -> Answer | None:
        """A record whose id or run is torn off cannot be told from its neighbours."""
        with suppress(InputError):
            others = [agent for (default, _), agent in agents.items() if default == entry.run]
            if not _has_id(entry.row) and any(agent.has_ids for agent in others):
                return None
            if others and _run(entry) not in agents and not _run(entry)[1]:
                return None
            body = response_in(entry.row)
            if (log := read_log(entry.row, body, _TEXTS, self._tools)) and log.sure:
                answer = self._logged(entry, body, log)
                agents.setdefault(_run(entry), _Agent(log.format, log.held_in, False))
                return answer
        return None

    def _ordinary(self, entry: Entry, body: Row | None, log: Log | None) -> Answer:
        if log is None or not (body or self._only_in_the_log(entry.row, log)):
            return parse_answer(entry.row, entry.run, self._warnings, self._gold)
        answer, cut_off = self._answer(entry, body, log)
        if cut_off:
            self._cut_off.append(f"{answer.run} on {answer.topic}")
        return answer

    def _only_in_the_log(self, row: Row, log: Log) -> bool:
        """Whether a row whose agent called nothing has its answer in no field of its own."""
        if not row.key(LOG):
            return not row.key(ANSWER)
        may_be_gold = self._gold and log.answer and not log.asked_again and not row.key(RIVALS)
        return bool(may_be_gold) or not (row.key(ANSWER) and row.key((*ANY_TOPIC, *QUERY)))

    def _logged(self, entry: Entry, body: Row | None, log: Log) -> Answer:
        answer, cut_off = self._answer(entry, body, log)
        cut_off = cut_off or bool(entry.torn)
        if cut_off:
            self._cut_off.append(f"{answer.run} on {answer.topic}")
        self._called[answer.run].update(step.tool for step in log.steps if step.tool)
        if any(step.kind == "search" for step in log.steps):
            self._searching.add(answer.run)
        trajectory = Trajectory(
            format=log.format,
            steps=tuple(log.steps),
            input_tokens=log.tokens[0],
            output_tokens=log.tokens[1],
            retrieved=log.retrieved,
            tool_counts=log.tool_counts,
            reward=number(first(entry.row.values, "outcome_reward", "reward")),
            cut_off=cut_off,
        )
        return self._condense(answer.model_copy(update={"trajectory": trajectory}))

    def _answer(self, entry: Entry, body: Row | None, log: Log) -> tuple[Answer, bool]:
        """The answer, and whether it is cut off. Beside a log, `answer` is as a rule the gold."""
        row = entry.row.with_nested("metadata", (*RUN, *TOPIC, "narrative"))
        if "messages" in row.values:  # There `system` is a prompt, and no run's name.
            row = Row({k: v for k, v in row.values.items() if k != "system"}, row.where)
        trial = text(row.values.get("trial"))
        run = row.text(RUN) or (f"{entry.run}-trial{trial}" if trial else entry.run)
        question = text(row.get(_QUESTION)) or log.question
        question = question or tagged.question_in(text(row.get(("prompt",))))
        topic = self._topic(entry, row, body, run, question)
        named = Row({"run_id": run, "topic_id": topic, "query": question}, row.where)
        if body:
            response = read_response(body)
            blank = Answer(run=run_of(named, run), topic=named.topic_and_query()[0], query=question)
            return from_response(blank, response), response.cut_off
        cited = has_sentences(row)
        kept = matching_keys(tuple(row.values), (*(ANSWER if cited else ()), *_BESIDE_THE_ANSWER))
        values = {key: row.values[key] for key in kept} | ({} if cited else {"answer": ""})
        row_of_answer = Row({**values, **named.values}, row.where)
        answer = parse_answer(row_of_answer, run, self._warnings, self._gold)
        if cited:
            return answer, False
        beside = _stated_beside(row, log, self._tools) if log.asked_again or not log.answer else ""
        final = beside or log.answer
        answer = answer.model_copy(update={"text": final, "anchors": tuple(log.anchors)})
        return answer, log.cut_off and final == log.answer

    def _topic(self, entry: Entry, row: Row, body: Row | None, run: str, question: str) -> str:
        if body and not row.key(TOPIC) and (task := row.optional_id(_TASK)):
            return task
        # A response's own id names no topic.
        if row.text(TOPIC if body and body.values is entry.row.values else ANY_TOPIC):
            key = row.topic_key()
            return row.as_id(row.values[key], key)
        if task := row.optional_id(_TASK):
            return task
        if self._gold and question:
            try:
                return self._gold.topic(Row({"query": question}, row.where), run)
            except InputError:
                if not entry.stem:
                    raise
        return entry.stem or str(row.values.get(transcript.PLACE, entry.place))


def _stated_beside(row: Row, log: Log, tools: Tools) -> str:
    """A prediction in a field of its own, where the steps do not end in one."""
    if log.format in ("BrowseComp-Plus", "piika"):
        return ""
    stated = (row.values[key] for key in matching_keys(tuple(row.values), RIVALS))
    said = (text(value) for value in stated)
    return next((one for one in said if one and not transcript.read(one, tools)), "")


def _run(entry: Entry) -> _Run:
    row = entry.row.with_nested("metadata", RUN)
    return entry.run, text(row.get(RUN[:4] if "messages" in row.values else RUN))


def _unmarked(row: Row, agent: _Agent) -> Log | None:
    """Text without a mark, in the field where the run's other rows have their transcripts."""
    if not agent.held_in or not isinstance(said := row.values.get(agent.held_in), str):
        return None
    stops = said.startswith(("Question:", "Thought")) or said.count("<think>") > said.count(
        "</think>"
    )
    answer = "" if stops else text(said.rpartition("</think>")[2])
    return Log(agent.format, answer=answer, cut_off=not answer)


def _has_id(row: Row) -> bool:
    return bool(row.key((*TOPIC, *_TASK)))


def _searched_unseen(body: Row | None) -> bool:
    """A response that has sources and shows no search did not make 0 of them."""
    found = read_response(body) if body else None
    return bool(found and (found.anchors or found.unplaced or found.listed))


def _check_naming(entry: Entry, naming: dict[str, bool]) -> None:
    row = entry.row
    if row.key(RUN) and naming.setdefault(entry.run, named := bool(row.text(RUN))) != named:
        problem = "some rows name their run and others do not"
        raise row.error(row.require(RUN), problem, "Fill it in on every row")
