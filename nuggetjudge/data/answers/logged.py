"""Turn rows into answers, with a trajectory where a row is an agent's log."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from nuggetjudge.data.answers.entries import Entry
from nuggetjudge.data.answers.field_names import ANSWER, PREDICTIONS, FieldFinder, Fields
from nuggetjudge.data.answers.log_answer import TASK, answer_of_log
from nuggetjudge.data.answers.logs import LOG, read_log
from nuggetjudge.data.answers.logs.log import Log, Tools
from nuggetjudge.data.answers.logs.values import first, listed, number, text
from nuggetjudge.data.answers.providers import read_response
from nuggetjudge.data.answers.row import (
    Reading,
    answer_in,
    is_summary_row,
    response_in,
    unread_fields,
)
from nuggetjudge.data.io.fields import ANY_TOPIC, QUERY, TOPIC, Row
from nuggetjudge.records.errors import InputError, count, some
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.spool import Spool
from nuggetjudge.records.trajectory import Trajectory

_Run = tuple[str, str]
"""A run's default name, and the one in its rows."""


class _Agent(NamedTuple):
    """What the logs of a run are like."""

    format: str
    held_in: str
    has_ids: bool


class AnswerReader:
    def __init__(self, reading: Reading, condense: Callable[[Answer], Answer]) -> None:
        self._reading, self._condense = reading, condense
        self._tools = Tools(reading.search_tools)
        self._cut_off: list[str] = []
        self._called: dict[str, set[str]] = defaultdict(set)
        self._searching: set[str] = set()

    def answers(
        self, entries: Iterable[Entry], spooled: bool = False
    ) -> Iterator[tuple[Answer, str]]:
        """Each answer, with where it stands.

        Rows that are not plainly logs wait until all are seen, for two reasons. Which column holds
        a field depends on which are filled. And an agent that calls nothing leaves what looks like
        an ordinary answer, which is a trajectory without searches if its run has others.
        """
        agents: dict[_Run, _Agent] = {}
        finders: dict[str, FieldFinder] = defaultdict(self._finder)
        waiting: (
            Spool[tuple[Entry, Row | None, Log | None]] | list[tuple[Entry, Row | None, Log | None]]
        )
        waiting = Spool() if spooled else []
        for entry in entries:
            if entry.answer:
                yield entry.answer, entry.row.where
                continue
            entry = replace(entry, row=finders[entry.source].see(entry.row))
            fields = finders[entry.source].fields(entry.row)
            if entry.torn:
                if answer := self._salvaged(entry, fields, agents):
                    yield answer, entry.row.where
                else:
                    waiting.append((entry, None, None))
                continue
            body, log = self._log_in(fields)
            if log and log.sure:
                agents[_run(entry, fields)] = _Agent(log.format, log.held_in, _has_id(entry.row))
                yield self._logged(entry, fields, body, log), entry.row.where
            else:
                waiting.append((entry, body, log))
        for source, finder in finders.items():
            finder.check_columns(source)
        naming: dict[str, bool] = {}
        for entry, body, log in waiting:
            if entry.torn:
                if not any(default == entry.run for default, _ in agents):
                    raise entry.torn
                self._cut_off.append(f"{entry.row.where} (nothing left to score)")
                continue
            fields = finders[entry.source].fields(entry.row)
            if not log and entry.place and is_summary_row(fields):
                self._reading.notes.add("row", "of totals, not scored", entry.row.place)
                continue
            agent = agents.get(_run(entry, fields)) if agents else None
            silent = agent and (log or _unmarked(entry.row, agent))
            if silent and not _searched_unseen(body):
                yield self._logged(entry, fields, body, silent), entry.row.where
            else:
                _check_naming(entry, fields, naming)
                yield self._ordinary(entry, fields, body, log), entry.row.place

    def warn(self) -> None:
        warnings = self._reading.notes.warnings
        if self._cut_off:
            warnings.add(
                f"{count(len(self._cut_off), 'log')} cut off or without a final answer, scored as "
                f"far as each goes: {some(self._cut_off)}."
            )
        for run, called in sorted(self._called.items()):
            if called and run not in self._searching:
                warnings.add(
                    f"No call in {run} is recognised as a search. Its tools are "
                    f"{some(called, 12)}; name those that search with --search-tools."
                )

    def _finder(self) -> FieldFinder:
        return FieldFinder(self._reading.columns, with_gold=bool(self._reading.topics.gold))

    def _log_in(self, fields: Fields) -> tuple[Row | None, Log | None]:
        body, key = response_in(fields), fields.keys.get("answer")
        if body and len(listed(first(body.values, "choices", "candidates"))) > 1:
            remark = "with several choices, of which only the first was read"
            self._reading.notes.add("response", remark, fields.row.place)
        if "answer" in fields.chosen:  # The user has said where the answer is.
            return body, read_log(
                Row({key: fields.value("answer")}, fields.row.where),
                body,
                (key or "",),
                self._tools,
            )
        # ragas keeps a whole conversation as the user's input.
        texts = (*PREDICTIONS, *ANSWER, key or fields.keys.get("query", ""))
        return body, read_log(fields.row, body, texts, self._tools)

    def _salvaged(self, entry: Entry, fields: Fields, agents: dict[_Run, _Agent]) -> Answer | None:
        """A record whose id or run is torn off cannot be told from its neighbours."""
        with suppress(InputError):
            run = _run(entry, fields)
            others = [agent for (default, _), agent in agents.items() if default == entry.run]
            if not _has_id(entry.row) and any(agent.has_ids for agent in others):
                return None
            if others and run not in agents and not run[1]:
                return None
            body, log = self._log_in(fields)
            if log and log.sure:
                answer = self._logged(entry, fields, body, log)
                agents.setdefault(run, _Agent(log.format, log.held_in, False))
                return answer
        return None

    def _ordinary(self, entry: Entry, fields: Fields, body: Row | None, log: Log | None) -> Answer:
        if log and (body or self._only_in_the_log(fields, log)):
            return self._answer(entry, fields, body, log)[0]
        answer = answer_in(fields, entry.run, self._reading, entry.place, log)
        if answer.sentences is None or answer.contexts is not None:  # TREC's fields are fixed.
            self._reading.notes.took(entry.source, fields, unread_fields(fields))
        return answer

    def _only_in_the_log(self, fields: Fields, log: Log) -> bool:
        """Whether a row whose agent called nothing has its answer in no other field."""
        row = fields.row
        if not row.key(LOG) or "answer" in fields.chosen:
            return not isinstance(fields.value("answer"), str) or (
                log.format == "chat" and not log.held_in
            )
        if len(log.turns) > 1 and not log.asked_again:
            return True
        gold = self._reading.topics.gold
        may_be_gold = gold and log.answer and not log.asked_again and not row.key(PREDICTIONS)
        return bool(may_be_gold) or not ("answer" in fields.keys and row.key((*ANY_TOPIC, *QUERY)))

    def _answer(
        self, entry: Entry, fields: Fields, body: Row | None, log: Log
    ) -> tuple[Answer, bool]:
        answer, cut_off = answer_of_log(entry, fields, body, log, self._reading, self._tools)
        if cut_off := cut_off or bool(entry.torn):
            self._cut_off.append(f"{answer.run} on {answer.topic}")
        return answer, cut_off

    def _logged(self, entry: Entry, fields: Fields, body: Row | None, log: Log) -> Answer:
        answer, cut_off = self._answer(entry, fields, body, log)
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


def _run(entry: Entry, fields: Fields) -> _Run:
    return entry.run, text(fields.value("run_id"))


def _unmarked(row: Row, agent: _Agent) -> Log | None:
    """Text without a mark, in the field where the run's other rows have their transcripts."""
    if not agent.held_in or not isinstance(said := row.values.get(agent.held_in), str):
        return None
    thinking = said.count("<think>") > said.count("</think>")
    unfinished = thinking or said.startswith(("Question:", "Thought"))
    answer = "" if unfinished else text(said.rpartition("</think>")[2])
    return Log(agent.format, answer=answer, cut_off=not answer)


def _has_id(row: Row) -> bool:
    return bool(row.key((*TOPIC, *TASK)))


def _searched_unseen(body: Row | None) -> bool:
    """A response that has sources and shows no search did not make 0 of them."""
    found = read_response(body) if body else None
    return bool(found and (found.anchors or found.unplaced or found.listed))


def _check_naming(entry: Entry, fields: Fields, naming: dict[str, bool]) -> None:
    named = bool(fields.text("run_id"))
    if "run_id" in fields.keys and naming.setdefault(entry.run, named) != named:
        problem = "some rows name their run and others do not"
        raise entry.row.error(fields.keys["run_id"], problem, "Fill it in on every row")
