"""Tell from an error what to do next. Providers agree on little, not even the status code."""

import re
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from enum import Enum, auto


class Remedy(Enum):
    WAIT = auto()
    SEND_LESS = auto()
    """Less text, or fewer of the parameters and formats that a model may not know."""
    FAIL_TASK = auto()
    STOP = auto()


class Fault(Enum):
    BUSY = "a rate limit, or overload", Remedy.WAIT
    UNREACHABLE = "no connection", Remedy.WAIT
    SERVER = "an error of the server", Remedy.WAIT
    TIMEOUT = "no whole reply in time", Remedy.WAIT
    TOO_LONG = "too long for the model", Remedy.SEND_LESS
    TEMPERATURE = "the temperature is refused", Remedy.SEND_LESS
    TOKEN_PARAMETER = "max_tokens is refused", Remedy.SEND_LESS
    TOKEN_LIMIT = "the token limit is too high", Remedy.SEND_LESS
    LOGPROBS = "token probabilities are refused", Remedy.SEND_LESS
    BOUNDS = "the schema's bounds are refused", Remedy.SEND_LESS
    MODE = "the output mode is refused", Remedy.SEND_LESS
    REJECTED = "the request is refused", Remedy.SEND_LESS
    RECITATION = "the reply was blocked for reciting a text", Remedy.SEND_LESS
    REFUSAL = "the model or its provider refuses this content", Remedy.FAIL_TASK
    KEY = "refuses the key", Remedy.STOP
    QUOTA = "refuses the key, whose credit, daily quota or spending limit is used up,", Remedy.STOP
    ACCOUNT = "does not serve this account or location", Remedy.STOP
    MODEL = "rejects the model", Remedy.STOP

    def __init__(self, meaning: str, remedy: Remedy) -> None:
        self.meaning, self.remedy = meaning, remedy


class RequestFailed(Exception):
    def __init__(self, fault: Fault, message: str, retry_after: float | None = None) -> None:
        super().__init__(fault, message, retry_after)  # All three, so that it can be pickled.
        self.fault, self.message, self.retry_after = fault, message, retry_after

    def __str__(self) -> str:
        return self.message


_REJECTIONS = {*range(400, 500)} - {401, 402, 403, 404, 408, 409, 413, 429, 498, 499}
_LASTING = _REJECTIONS | {500}  # Some servers, and litellm itself, call these server errors.
_MODE = r"response.?format|schema|json.?(object|mode)|\btools?\b|tool.choice|grammar"
_RULES: tuple[tuple[set[int], str, Fault], ...] = (
    ({429}, r"request too large", Fault.TOO_LONG),
    ({429}, r"quota.?id\W+\w*PerDay|-per-day|\blimit: 0\b|quota.?value\W+0\W", Fault.QUOTA),
    ({429}, r"PerMinute|retry", Fault.BUSY),  # Google words it like a billing error.
    ({429}, r"insufficient.(quota|balance)|exceeded your current quota|depleted", Fault.QUOTA),
    ({402}, "", Fault.QUOTA),
    (
        _LASTING | {403, 429},
        r"credit balance|API usage limits|spend(ing)? (limit|cap)",
        Fault.QUOTA,
    ),
    ({429, 498, 502, 503, 504, 529}, "", Fault.BUSY),
    ({500}, r"overloaded|at capacity|high demand", Fault.BUSY),
    ({408}, "", Fault.TIMEOUT),
    ({413}, "", Fault.TOO_LONG),
    (
        _LASTING,
        r"context.?(window|length|size)|(prompt|input) is too long|too many (input )?tokens"
        r"|input token count.{0,40}exceeds|maximum (prompt|model) length",
        Fault.TOO_LONG,
    ),
    (
        _REJECTIONS | {403},
        r"content.?(policy|filter|management)|moderation|guardrail",
        Fault.REFUSAL,
    ),
    (_REJECTIONS | {403}, r"FAILED_PRECONDITION|(location|territory).{0,9}not supp", Fault.ACCOUNT),
    (_LASTING | {403}, r"logprobs", Fault.LOGPROBS),
    ({401, 403}, "", Fault.KEY),
    (
        _LASTING,
        r"(invalid|incorrect|missing|no) (\w+ )?api.?key"
        r"|api.?key.{0,20}(not valid|must be set|expired)|missing credentials"
        r"|credentials were not found|unable to locate credentials",
        Fault.KEY,
    ),
    (_REJECTIONS, r"temperature", Fault.TEMPERATURE),
    (
        _REJECTIONS,
        r"(unsupported|not supported).*max_tokens|max_tokens.*not supported",
        Fault.TOKEN_PARAMETER,
    ),
    (_REJECTIONS, r"max_(completion_|output_)?tokens", Fault.TOKEN_LIMIT),
    (_REJECTIONS, r"max.?items|too many states|'(minimum|maximum)'", Fault.BOUNDS),
    (_REJECTIONS | {404}, _MODE, Fault.MODE),
    ({500}, rf"^(?=.*({_MODE}))(?=.*(support|requires|invalid|parse))", Fault.MODE),
    ({404}, "", Fault.MODEL),
    (
        _REJECTIONS,
        r"model.{0,120}(not.found|not exist|not supported|not available|not a valid|decommission"
        r"|identifier is invalid|throughput isn.t supported)"
        r"|(invalid|unknown|unsupported|no such|not a valid) model",
        Fault.MODEL,
    ),
    (_REJECTIONS, "", Fault.REJECTED),
    ({500}, r"connection error|cannot connect|connection refused", Fault.UNREACHABLE),
)
"""The statuses, a pattern for the message, and the fault. The first that fits counts."""
_TOLD_WAIT = re.compile(
    r"retry.?delay\W+(?P<a>\d+(\.\d+)?)s|(retry|try again) (in|after) (?P<b>\d+(\.\d+)?) ?s", re.I
)


def classify(error: BaseException, message: str) -> Fault:
    # litellm turns 503 and 529 into 500, and keeps the provider's own status in the cause.
    statuses = [getattr(cause, "status_code", None) for cause in _causes(error)]
    status = next((s for s in statuses if isinstance(s, int) and s >= 400 and s != 500), 500)
    for applies_to, pattern, fault in _RULES:
        if status in applies_to and re.search(pattern, message, re.IGNORECASE):
            return fault
    return Fault.SERVER


def retry_after(error: BaseException, message: str) -> float | None:
    """The seconds that the server asks for: in a header, as a number or a date, or in the body."""
    for cause in _causes(error):
        for headers in (
            getattr(cause, "litellm_response_headers", None),
            getattr(cause, "headers", None),
            getattr(getattr(cause, "response", None), "headers", None),
        ):
            values = {name.lower(): value for name, value in dict(headers or {}).items()}
            if value := str(values.get("retry-after", "")).strip():
                try:
                    if re.fullmatch(r"\d+(\.\d+)?", value):
                        return float(value)
                    return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
                except ValueError:
                    return None
    return max((float(m["a"] or m["b"]) for m in _TOLD_WAIT.finditer(message)), default=None)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # A chain can be a ring, where an error is raised again from its cause.
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__
