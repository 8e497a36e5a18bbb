"""Turn rows into answers, with a trajectory where a row is an agent's log."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from nuggetjudge.data.answer_row import ANSWER, RIVALS, has_sentences, parse_answer, response_in
from nuggetjudge.data.fields import ANY_TOPIC, QUERY, RUN, TOPIC, Row, matching_keys
from nuggetjudge.data.gold import QuestionJoin
from nuggetjudge.data.providers import read_response
from nuggetjudge.data.run_rows import Entry
from nuggetjudge.data.trajectories import LOG, read_log, tagged, transcript
from nuggetjudge.data.trajectories.log import Log, Tools
from nuggetjudge.data.trajectories.values import first, number, text
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.trajectory import Trajectory

_TEXTS = (*RIVALS, *ANSWER)
_QUESTION = ("query", "question", "problem", "narrative")
_TASK = ("task_id", "custom_id", "instance_id")
_BESIDE_THE_ANSWER = ("references", "citations", "sources", "confidence", "nuggets")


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
        agents: dict[str, bool] = {}
        """The files that hold logs, by their run's default name, and whether those have ids."""
        waiting: list[tuple[Entry, Row | None, Log]] = []
        naming: dict[str, bool] = {}
        for entry in entries:
            if entry.torn:
                if answer := self._salvaged(entry, agents):
                    yield answer, entry.row.where
                else:
                    waiting.append((entry, None, Log("")))
                continue
            body = response_in(entry.row)
            log = read_log(entry.row, body, _TEXTS, self._tools)
            if log is None:
                _check_naming(entry, naming)
                yield (
                    parse_answer(entry.row, entry.run, self._warnings, self._gold),
                    entry.row.where,
                )
            elif log.sure:
                agents[entry.run] = _has_id(entry.row)
                yield self._logged(entry, body, log), entry.row.where
            else:
                waiting.append((entry, body, log))
        for entry, body, log in waiting:
            if entry.torn and entry.run not in agents:
                raise entry.torn
            if entry.torn:
                self._cut_off.append(f"{entry.row.where} (nothing left to score)")
            elif entry.run in agents and not _searched_unseen(body):
                yield self._logged(entry, body, log), entry.row.where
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

    def _salvaged(self, entry: Entry, agents: dict[str, bool]) -> Answer | None:
        """A record whose id is torn off cannot be told from its neighbours."""
        with suppress(InputError):
            body = response_in(entry.row)
            log = read_log(entry.row, body, _TEXTS, self._tools)
            if log and log.sure and (_has_id(entry.row) or not agents.get(entry.run)):
                answer = self._logged(entry, body, replace(log, cut_off=True))
                agents.setdefault(entry.run, False)
                return answer
        return None

    def _ordinary(self, entry: Entry, body: Row | None, log: Log) -> Answer:
        row = entry.row
        if not body and row.key(ANSWER) and (row.key((*ANY_TOPIC, *QUERY)) or not row.key(LOG)):
            return parse_answer(row, entry.run, self._warnings, self._gold)
        answer = self._answer(entry, body, log)
        if read_response(body).cut_off if body else log.cut_off:
            self._cut_off.append(f"{answer.run} on {answer.topic}")
        return answer

    def _logged(self, entry: Entry, body: Row | None, log: Log) -> Answer:
        answer = self._answer(entry, body, log)
        if body:
            cut_off = bool(entry.torn) or read_response(body).cut_off
        else:
            cut_off = log.cut_off and (bool(entry.torn) or answer.text == log.answer)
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

    def _answer(self, entry: Entry, body: Row | None, log: Log) -> Answer:
        """Beside a log, `answer` is as a rule the gold, so the log's own last word is scored."""
        row = entry.row.with_nested("metadata", (*RUN, *TOPIC, "narrative"))
        if "messages" in row.values:  # There `system` is a prompt, and no run's name.
            row = Row({k: v for k, v in row.values.items() if k != "system"}, row.where)
        trial = text(row.values.get("trial"))
        run = row.text(RUN) or (f"{entry.run}-trial{trial}" if trial else entry.run)
        question = text(row.get(_QUESTION)) or log.question
        question = question or tagged.question_in(text(row.get(("prompt",))))
        topic = self._topic(entry, row, body, run, question)
        values = {"run_id": run, "topic_id": topic, "query": question}
        if body or has_sentences(row):
            kept = matching_keys(tuple(row.values), (*ANSWER, *_BESIDE_THE_ANSWER))
            said = {"answer": body.values} if body else {key: row.values[key] for key in kept}
        else:
            kept = matching_keys(tuple(row.values), _BESIDE_THE_ANSWER)
            said = {key: row.values[key] for key in kept} | {"answer": ""}
        answer = parse_answer(Row(said | values, row.where), run, self._warnings, self._gold)
        if body or answer.sentences is not None:
            return answer
        final = log.answer or _stated_beside(row, log, self._tools)
        return answer.model_copy(update={"text": final, "anchors": tuple(log.anchors)})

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
