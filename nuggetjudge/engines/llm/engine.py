"""The LLM engine: fits each task to the model's context, and has it answered."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from nuggetjudge.engines.base import Solver
from nuggetjudge.engines.cache import VerdictCache
from nuggetjudge.engines.cluster.pool import WorkerLost
from nuggetjudge.engines.llm import prompt, secrets
from nuggetjudge.engines.llm.attempts import Attempts, Line, TooLong, reply_tokens
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.llm.client import Client, Dialect, Reply
from nuggetjudge.engines.llm.faults import Fault, RequestFailed
from nuggetjudge.engines.llm.pacing import Pacing
from nuggetjudge.engines.llm.reply import read_verdicts
from nuggetjudge.engines.options import SolverOptions
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.judgment import WINDOWED
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import Classify, Failure, Generate, Item, Outcome, Usage, Verdict
from nuggetjudge.text.spans import windows

_SMALLEST_WINDOW = 400
_TYPICAL_TOKENS_AN_ITEM = 60


class LLMEngine(Solver):
    llm = True

    def __init__(
        self, model: str, options: SolverOptions, cache: VerdictCache | None, budget: Budget | None
    ) -> None:
        super().__init__(cache, options.get("progress"), options.get("cluster"))
        self.name = model
        self.workers = options.get("concurrency") or 8
        self._options = options
        self._budget = budget or Budget(None)
        if api_base := options.get("api_base"):
            secrets.check_address(api_base)
            if self.cluster:
                secrets.check_shareable(api_base)
        self._endpoint = secrets.endpoint(model, api_base)

    @cached_property
    def _line(self) -> Line:
        client = Client(
            self.name,
            self._options.get("api_base"),
            timeout=self._options.get("timeout") or 180,
            context_tokens=self._options.get("context_tokens"),
            price=self._options.get("price"),
        )
        send = self._send_from_worker if self.cluster else self._send
        pacing = Pacing(self.stop)
        return Line(self.name, client, self._budget, pacing, self.spend, send, bool(self.cluster))

    def _send(
        self, task: Classify, messages: prompt.Messages, dialect: Dialect, limit: int
    ) -> Reply:
        return self._line.client.request(messages, prompt.reply_schema(task), dialect, limit)

    def twin(self) -> Callable[[], Solver]:
        shared: SolverOptions = {
            "api_base": self._options.get("api_base"),
            "timeout": self._options.get("timeout"),
            "context_tokens": self._options.get("context_tokens"),
            "price": self._options.get("price"),
        }
        return partial(LLMEngine, self.name, shared, None, None)

    def solve_on_cluster(self, task: Classify) -> Outcome:
        """Only single requests go to workers, so that retries and the budget have one keeper."""
        return self.solve(task)

    def _send_from_worker(self, task: Classify, *request: object) -> Reply:
        try:
            result = self.on_worker("send_for_caller", task, *request)
        except WorkerLost as lost:  # As after a timeout, the model may have billed unseen.
            raise RequestFailed(Fault.TIMEOUT, str(lost), None) from None
        if isinstance(result, Reply):
            return result
        raise RequestFailed(*result)

    def send_for_caller(
        self, task: Classify, messages: prompt.Messages, dialect: Dialect, limit: int
    ) -> Reply | tuple[Fault, str, float | None]:
        try:
            reply = self._send(task, messages, dialect, limit)
        except RequestFailed as failure:
            return failure.fault, str(failure), failure.retry_after
        # The caller quotes a useless reply, and does not know this worker's key to hide it.
        hidden = secrets.redact(reply.text, None)
        if hidden != reply.text and not read_verdicts(reply.text, task, self.name)[0]:
            return replace(reply, text=hidden)
        return reply

    def signature(self, rubric: Rubric) -> dict[str, str]:
        context = self._options.get("context_tokens")
        fields = {"model": self.name, "prompt": prompt.VERSION, "temperature": "0"}
        return fields | ({"context": str(context)} if context else {})

    def identity(self, rubric: Rubric) -> dict[str, str]:
        return self.signature(rubric) | {"endpoint": self._endpoint}

    @property
    def flags(self) -> list[str]:
        address = ["--api-base", self._endpoint] if self._options.get("api_base") else []
        context = self._options.get("context_tokens")
        return [*super().flags, *address, *(["--context-tokens", str(context)] if context else [])]

    def prepare(self) -> None:
        if self._line.client.cost(1, 1) is None and self._budget.limit is not None:
            raise InputError(
                f"--max-cost cannot be kept, because the price of {self.name} is unknown",
                fix="Give it with --price IN,OUT, in dollars for a million tokens",
            )

    def expected_usage(self, tasks: Sequence[Classify]) -> Usage:
        calls = [part for task in tasks for part in self._fitted(task)]
        sent = sum(map(prompt.prompt_tokens, calls))
        received = _TYPICAL_TOKENS_AN_ITEM * sum(map(prompt.expected_entries, calls))
        cost = self._line.client.cost(sent, received)
        return Usage(calls=len(calls), input_tokens=sent, output_tokens=received, cost=cost)

    def solve(self, task: Classify) -> Outcome:
        parts = self._fitted(task)
        if len(parts) == 1:
            try:
                return Attempts(self._line, task).run()
            except TooLong as error:
                if len(task.text) <= _SMALLEST_WINDOW:
                    return self._by_halves(task, str(error))
                parts = _in_windows(task, len(task.text) * 3 // 5)
        if isinstance(task, Generate):
            return self._list_in_windows(task, parts)
        outcomes = [self.settle(part) for part in parts]
        return tuple(_best(results, task.rubric) for results in zip(*outcomes, strict=True))

    def _list_in_windows(self, task: Generate, parts: Sequence[Classify]) -> Outcome:
        """The last window, where conclusions stand, fixes the items for the others."""
        items, best, further = task.items, list[Verdict | Failure](), list[Verdict | Failure]()
        for part in reversed(parts):
            outcome = self.settle(part.model_copy(update={"items": items}))
            if not (verdicts := [result for result in outcome if isinstance(result, Verdict)]):
                return outcome
            verdicts = [verdict for verdict in verdicts if verdict.claim]
            own = [
                verdict for verdict in verdicts if task.further and verdict.label != task.further
            ]
            further += [verdict for verdict in verdicts if verdict not in own]
            items = tuple(Item(text=verdict.claim or "") for verdict in own)
            best = [_best(pair, task.rubric) for pair in zip(best or own, own, strict=True)]
        return (*best, *further) or outcome

    def _fitted(self, task: Classify) -> list[Classify]:
        rest = prompt.prompt_tokens(task.model_copy(update={"text": ""}))
        free = self._line.client.context_tokens - reply_tokens(task)
        room = free * 3 // 4 - rest  # A quarter is held back, since tokens are only estimated.
        needed = prompt.tokens(task.text)
        # Where the items alone fill the estimate, windows cannot help: let the endpoint decide.
        if needed <= room or room < _SMALLEST_WINDOW // 4:
            return [task]
        return _in_windows(task, len(task.text) * room // needed)

    def _by_halves(self, task: Classify, problem: str) -> Outcome:
        """The text is short already, so it is the items that do not fit."""
        if len(task.items) == 1 or isinstance(task, Generate):
            return (Failure(rater=self.name, reason=f"too long for the model: {problem}"),)
        middle = len(task.items) // 2
        halves = (task.items[:middle], task.items[middle:])
        return tuple(
            r for half in halves for r in self.settle(task.model_copy(update={"items": half}))
        )


def _in_windows(task: Classify, size: int) -> list[Classify]:
    pieces = windows(task.text, max(size, _SMALLEST_WINDOW))
    return [task.model_copy(update={"text": piece}) for piece in pieces]


def _best(results: Sequence[Verdict | Failure], rubric: Rubric) -> Verdict | Failure:
    """The window with most credit decides. A failed one might have, unless another is full."""
    credits = rubric.credits
    verdicts = [result for result in results if isinstance(result, Verdict)]
    best = max(verdicts, key=lambda verdict: credits[verdict.label], default=None)
    if best is None or (len(verdicts) < len(results) and credits[best.label] < 1):
        return next(result for result in results if isinstance(result, Failure))
    return best.model_copy(update={"flags": (*dict.fromkeys((*best.flags, WINDOWED)),)})
