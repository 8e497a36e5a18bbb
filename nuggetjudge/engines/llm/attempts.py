"""The one retry policy: what to do after each request, until a question is answered or failed."""

import re
from abc import ABC, abstractmethod
from dataclasses import replace

from nuggetjudge.engines.llm.budget import OverBudget
from nuggetjudge.engines.llm.faults import Fault, Remedy, RequestFailed
from nuggetjudge.engines.llm.line import Line, Send
from nuggetjudge.engines.llm.pacing import Down
from nuggetjudge.engines.llm.request import MODES, STRICT_MODES, Dialect, Reply, Request
from nuggetjudge.engines.llm.secrets import key_variable
from nuggetjudge.records.errors import EngineError
from nuggetjudge.records.judgment import NO_QUOTES, NO_SCHEMA, NO_TEMPERATURE, OVER_BUDGET
from nuggetjudge.records.tasks import Failure, Verdict

MAX_REQUESTS = 8
"""For one question. Those that a busy endpoint turns away do not count."""
_MOST_THINKING = 32_000
_LIMITS = {"max_tokens", "max_completion_tokens"}
_OUR_PARAMETERS: dict[Fault, set[str]] = {
    Fault.TEMPERATURE: {"temperature"},
    Fault.TOKEN_PARAMETER: _LIMITS,
    Fault.TOKEN_LIMIT: _LIMITS,
    Fault.LOGPROBS: set(),
    Fault.BOUNDS: set(),
    Fault.MODE: set(),
}
"""The faults that blame something that we add, unless the user has set one of these options."""


class TooLong(Exception):
    """The endpoint says that the prompt does not fit."""


class Question(ABC):
    """One thing to get from the model, which may take several requests."""

    most_invalid_replies = MAX_REQUESTS
    done = False
    verdicts: dict[int, Verdict]
    """By the item's position."""

    @abstractmethod
    def request(self, dialect: Dialect, complaint: str | None) -> Request: ...

    @abstractmethod
    def accept(self, reply: Reply, flags: tuple[str, ...]) -> tuple[bool, str | None]:
        """Take what is valid in a reply. Says whether there was any, and what else is wrong."""

    def ask_for_less(self) -> None:  # noqa: B027
        """Replies keep being cut off."""


class Attempts:
    def __init__(self, line: Line, question: Question, send: Send) -> None:
        self.line, self.question, self.send = line, question, send
        self.dialect = self.first_dialect = line.dialect
        self.problem = ""
        self.complaint: str | None = None
        self.refused_modes: set[str] = set()
        self.tries = self.invalid_replies = self.cut_offs = self.waits = 0
        self.got_reply = False

    def run(self) -> Failure | None:
        """None once the question is answered. Raises `TooLong` if less text must be sent."""
        while not self.question.done and self.tries < MAX_REQUESTS:
            if self.invalid_replies >= self.question.most_invalid_replies:
                break
            self.tries += 1
            request = self.question.request(self.dialect, self.complaint)
            try:
                self._take(self.line.request(request, self.dialect, self.send), request)
            except OverBudget:
                return self._failure("not asked: the budget ran out", OVER_BUDGET)
            except Down as down:
                return self._failure(f"the endpoint seems to be down: {down}")
            except RequestFailed as failure:
                self.problem = str(failure)
                if not self._recover(failure, request):
                    break
        if not self.got_reply:
            self.line.pacing.unanswered(self.problem)
        return None if self.question.done else self._failure(self.problem)

    def _failure(self, reason: str, *flags: str) -> Failure:
        return Failure(rater=self.line.name, reason=reason, flags=flags)

    def _take(self, reply: Reply, request: Request) -> None:
        self.got_reply = True
        if reply.refusal:
            fault = Fault.RECITATION if reply.refusal == "RECITATION" else Fault.REFUSAL
            raise RequestFailed(fault, f"{fault.meaning}: {reply.refusal}")
        dialect = self.dialect
        flags = {
            NO_TEMPERATURE: not dialect.temperature,
            NO_QUOTES: not dialect.quotes,
            NO_SCHEMA: request.schema is not None and dialect.mode not in STRICT_MODES,
        }
        useful, self.complaint = self.question.accept(reply, tuple(f for f in flags if flags[f]))
        if self.complaint is None:
            if not self.invalid_replies and dialect != self.first_dialect:
                self.line.dialect = replace(dialect, quotes=True)  # Spare other tasks the errors.
            return
        if reply.cut_off:
            self.complaint = "the reply was cut off at the token limit"
            self._make_room()
        elif not useful:
            self.invalid_replies += 1
            if self.invalid_replies % 2 == 0:
                self._next_mode(request)
        self.problem = f"{self.complaint}; it began {reply.excerpt}"

    def _make_room(self) -> None:
        self.cut_offs += 1
        more = min(max(2000, 3 * self.dialect.thinking_tokens), _MOST_THINKING)
        self.dialect = replace(self.dialect, thinking_tokens=more)
        if self.cut_offs > 1:  # The server may have a limit of its own.
            self.question.ask_for_less()

    def _recover(self, failure: RequestFailed, request: Request) -> bool:
        """Adapt to an error. False if asking again cannot help."""
        match failure.fault.remedy:
            case Remedy.STOP:
                raise self._fatal(failure)
            case Remedy.FAIL_TASK:
                self.got_reply = True
                return False
            case Remedy.WAIT:
                if self.line.pacing.back_off(failure, self.waits):
                    self.tries -= 1
                else:
                    self.waits += 1
                return True
            case Remedy.SEND_LESS:
                return self._send_less(failure, request)

    def _send_less(self, failure: RequestFailed, request: Request) -> bool:
        dialect = self.dialect
        if failure.fault is Fault.TOO_LONG:
            raise TooLong(self.problem)
        options = self.line.client.options
        # Dropping what the user set would make the signature untrue. What we add goes first: a
        # model may refuse our temperature only because the user has turned on its reasoning.
        ours = failure.fault in _OUR_PARAMETERS and not _OUR_PARAMETERS[failure.fault] & {*options}
        named = [name for name in options if re.search(rf"\b{re.escape(name)}\b", str(failure))]
        if named and not (ours or self.got_reply):
            raise EngineError(f"{self.line.name} rejects --model-option {named[0]}. ({failure})")
        match failure.fault:
            case Fault.RECITATION:
                self.dialect = replace(dialect, quotes=False)
                return dialect.quotes and bool(request.schema or request.tools)
            case Fault.TEMPERATURE if dialect.temperature:
                self.dialect = replace(dialect, temperature=False)
            case Fault.TOKEN_PARAMETER if dialect.token_parameter == "max_tokens":
                self.dialect = replace(dialect, token_parameter="max_completion_tokens")
            case Fault.TOKEN_PARAMETER | Fault.TOKEN_LIMIT if dialect.token_parameter:
                self.dialect = replace(dialect, token_parameter=None)
            case Fault.LOGPROBS | Fault.REJECTED if request.logprobs:
                self.dialect = replace(dialect, logprobs=False)
            case Fault.BOUNDS | Fault.REJECTED if request.bounded:
                self.dialect = replace(dialect, bounds=False)
            case _:
                self.refused_modes |= {dialect.mode} if request.schema else set()
                return self._next_mode(request)
        return True

    def _next_mode(self, request: Request) -> bool:
        if request.tools:
            self.dialect = replace(self.dialect, tools=False)
            return True
        after = MODES.index(self.dialect.mode) + 1
        usable = [m for m in MODES[after:] + MODES[:after] if m not in self.refused_modes]
        if usable and request.schema:
            self.dialect = replace(self.dialect, mode=usable[0])
        return bool(usable and request.schema)

    def _fatal(self, failure: RequestFailed) -> EngineError:
        key = key_variable(self.line.client.provider) + (" on each worker" * self.line.remote)
        fix = {
            Fault.KEY: f"Check {key}",
            Fault.QUOTA: f"Check the account behind {key}; what was judged is in the cache",
            Fault.ACCOUNT: f"Check the account behind {key}, or use another provider",
            Fault.MODEL: "Check --model and --api-base",
        }[failure.fault]
        joint = " " if failure.fault is Fault.MODEL else " for "
        return EngineError(
            f"The endpoint {failure.fault.meaning}{joint}{self.line.name}. {fix}. ({failure})"
        )
