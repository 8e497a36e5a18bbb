"""The one retry policy: what to do after each request, until a task is answered or has failed."""

from collections.abc import Callable
from dataclasses import replace

from nuggetjudge.engines.llm import prompt
from nuggetjudge.engines.llm.budget import Budget, OverBudget
from nuggetjudge.engines.llm.client import MODES, Client, Dialect, Reply
from nuggetjudge.engines.llm.faults import Fault, RequestFailed
from nuggetjudge.engines.llm.pacing import LONGEST_WAIT, Pacing
from nuggetjudge.engines.llm.reply import read_verdicts
from nuggetjudge.records.errors import EngineError
from nuggetjudge.records.judgment import NO_TEMPERATURE, OVER_BUDGET
from nuggetjudge.records.tasks import Classify, Failure, Generate, Outcome, Usage, Verdict

MAX_REQUESTS = 8


class TooLong(Exception):
    """The endpoint says that the prompt does not fit."""


def reply_tokens(task: Classify) -> int:
    return 200 + 120 * prompt.expected_entries(task)


class Line:
    """What all tasks for one model share."""

    def __init__(
        self,
        name: str,
        client: Client,
        budget: Budget,
        pacing: Pacing,
        spend: Callable[[Usage], None],
        send: Callable[[Classify, prompt.Messages, Dialect, int], Reply],
        remote: bool,
    ) -> None:
        self.name = name
        self.client = client
        self.budget = budget
        self.pacing = pacing
        self.spend = spend
        self.send = send
        self.remote = remote
        self.dialect = client.first_dialect

    def request(self, task: Classify, dialect: Dialect, complaint: str | None) -> Reply:
        messages = prompt.messages(task)
        if complaint:
            messages[0]["content"] += f"\n\nAn earlier reply was rejected: {complaint}."
        limit = min(reply_tokens(task) + dialect.thinking_tokens, self.client.output_tokens)
        allowed = limit if dialect.token_parameter else self.client.output_tokens
        self.pacing.wait_for_turn()
        worst_case = self.client.cost(2 * prompt.prompt_tokens(task), allowed) or 0
        reserved, cost = self.budget.reserve(worst_case), None
        try:
            self.pacing.wait_for_turn()
            self.spend(Usage(calls=1))
            reply = self.send(task, messages, dialect, limit)
            cost = reply.usage.cost
        except RequestFailed as failure:
            if failure.fault is Fault.TIMEOUT:
                cost = reserved  # The model may have finished, and billed, unseen.
            raise
        finally:
            self.budget.settle(reserved, cost)
        self.spend(reply.usage)
        self.pacing.answered()
        return reply


class Attempts:
    """One task's requests."""

    def __init__(self, line: Line, task: Classify) -> None:
        self.line = line
        self.task = task
        self.dialect = self.first_dialect = line.dialect
        self.verdicts: dict[int, Verdict] = {}
        self.batch_size = len(task.items)
        self.problem = ""
        self.complaint: str | None = None
        self.refused_modes: set[str] = set()
        self.invalid_replies = self.cut_offs = self.waits = 0
        self.got_reply = False

    def run(self) -> Outcome:
        for number in range(1, MAX_REQUESTS + 1):
            if down := self.line.pacing.down:
                return self._outcome(f"the endpoint seems to be down: {down}")
            pending = [i for i in range(len(self.task.items)) if i not in self.verdicts]
            try:
                self._ask(pending[: self.batch_size])
            except OverBudget:
                return self._outcome("not asked: the budget ran out", OVER_BUDGET)
            except RequestFailed as failure:
                self.problem = str(failure)
                if not self._recover(failure, last=number == MAX_REQUESTS):
                    break
            if self.verdicts and len(self.verdicts) >= len(self.task.items):
                break
        if not self.got_reply:
            self.line.pacing.unanswered(self.problem)
        return self._outcome(self.problem)

    def _outcome(self, reason: str, *flags: str) -> Outcome:
        failure = Failure(rater=self.line.name, reason=reason, flags=flags)
        if isinstance(self.task, Generate):
            return tuple(self.verdicts.values()) or (failure,)
        return tuple(self.verdicts.get(i, failure) for i in range(len(self.task.items)))

    def _ask(self, positions: list[int]) -> None:
        part = self.task.model_copy(update={"items": tuple(self.task.items[i] for i in positions)})
        reply = self.line.request(part, self.dialect, self.complaint)
        self.got_reply = True
        verdicts, self.complaint = read_verdicts(reply.text, part, self.line.name)
        dropped = () if self.dialect.temperature else (NO_TEMPERATURE,)
        for index, verdict in verdicts.items():
            flagged = verdict.model_copy(update={"flags": verdict.flags + dropped})
            self.verdicts[positions[index] if index < len(positions) else index] = flagged
        if self.complaint is None:
            if not self.invalid_replies and self.dialect != self.first_dialect:
                self.line.dialect = self.dialect  # Spare the other tasks the same errors.
            return
        if reply.cut_off:
            self.complaint = "the reply was cut off at the token limit"
            self._make_room(len(positions))
        elif not verdicts:
            self.invalid_replies += 1
            if self.invalid_replies % 2 == 0:
                self._next_mode()
        self.problem = f"{self.complaint}; it began {self.line.client.excerpt(reply.text)}"

    def _make_room(self, asked: int) -> None:
        self.cut_offs += 1
        more = max(2000, 3 * self.dialect.thinking_tokens)
        self.dialect = replace(self.dialect, thinking_tokens=min(more, 32_000))
        if self.cut_offs > 1 and not isinstance(
            self.task, Generate
        ):  # The server may have a limit of its own.
            self.batch_size = (asked + 1) // 2

    def _next_mode(self) -> bool:
        after = MODES.index(self.dialect.mode) + 1
        usable = [m for m in MODES[after:] + MODES[:after] if m not in self.refused_modes]
        if usable:
            self.dialect = replace(self.dialect, mode=usable[0])
        return bool(usable)

    def _recover(self, failure: RequestFailed, last: bool) -> bool:
        """Adapt to an error. False if asking again cannot help this task."""
        name, dialect = self.line.name, self.dialect
        match failure.fault:
            case Fault.KEY:
                fix = "Check the provider's key in the environment, such as OPENAI_API_KEY"
                fix += ", on each worker" if self.line.remote else ""
                raise EngineError(f"The endpoint refuses the key for {name}. {fix}. ({failure})")
            case Fault.MODEL:
                fix = "Check --model and --api-base"
                raise EngineError(f"The endpoint rejects the model {name}. {fix}. ({failure})")
            case Fault.TOO_LONG:
                raise TooLong(self.problem)
            case Fault.CONTENT:
                self.got_reply = True
                return False
            case Fault.RATE_LIMIT | Fault.TRANSIENT | Fault.TIMEOUT:
                if (failure.retry_after or 0) > LONGEST_WAIT:
                    self.line.pacing.down = f"it asks to wait {failure.retry_after:.0f} s"
                elif not last:
                    self.line.pacing.back_off(failure, self.waits)
                self.waits += 1
            case Fault.TEMPERATURE if dialect.temperature:
                self.dialect = replace(dialect, temperature=False)
            case Fault.TOKEN_PARAMETER if dialect.token_parameter == "max_tokens":
                self.dialect = replace(dialect, token_parameter="max_completion_tokens")
            case Fault.TOKEN_PARAMETER | Fault.TOKEN_LIMIT if dialect.token_parameter:
                self.dialect = replace(dialect, token_parameter=None)
            case _:
                self.refused_modes.add(dialect.mode)
                return self._next_mode()
        return True
