"""Tell from an error what to do next. Providers agree on little but the status code."""

import re
import time
from email.utils import parsedate_to_datetime
from enum import Enum, auto


class Fault(Enum):
    KEY = auto()
    MODEL = auto()
    RATE_LIMIT = auto()
    TRANSIENT = auto()
    TIMEOUT = auto()
    TOO_LONG = auto()
    TEMPERATURE = auto()
    TOKEN_PARAMETER = auto()
    TOKEN_LIMIT = auto()
    MODE = auto()
    CONTENT = auto()
    REJECTED = auto()


class RequestFailed(Exception):
    def __init__(self, fault: Fault, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after


_BY_MESSAGE = (
    (Fault.TOO_LONG, r"context.?(window|length|size)|(prompt|input) is too long|too many tokens"),
    (Fault.CONTENT, r"content.?(policy|filter|management)|moderation|guardrail"),
    (
        Fault.KEY,
        r"(invalid|incorrect|missing|no) (\w+ )?api.?key"
        r"|api.?key.{0,20}(not valid|must be set|expired)"
        r"|credit balance|credentials were not found|unable to locate credentials",
    ),
    (Fault.TEMPERATURE, r"temperature"),
    (Fault.TOKEN_PARAMETER, r"(unsupported|not supported).*max_tokens|max_tokens.*not supported"),
    (Fault.TOKEN_LIMIT, r"max_(completion_|output_)?tokens"),
    (Fault.MODE, r"response.?format|schema|json.?(object|mode)|\btools?\b|tool.choice|grammar"),
    (
        Fault.MODEL,
        r"model.{0,120}(not.found|not exist|not supported|not available|not a valid|decommission)"
        r"|(invalid|unknown|unsupported|no such|not a valid) model",
    ),
)


def classify(error: Exception, message: str) -> Fault:
    status = getattr(error, "status_code", 500)
    said = next((f for f, pattern in _BY_MESSAGE if re.search(pattern, message, re.I)), None)
    if status in (401, 402) or (status == 403 and said is not Fault.CONTENT):
        return Fault.KEY
    if status == 429:
        spent = re.search("insufficient_quota|exceeded your current quota", message)
        # Google says the same of a limit by the minute, and adds when to retry.
        return Fault.KEY if spent and "retry" not in message.lower() else Fault.RATE_LIMIT
    if status == 413:
        return Fault.TOO_LONG
    if status == 404:
        return Fault.MODE if said is Fault.MODE else Fault.MODEL
    if status == 408:
        return Fault.TIMEOUT
    if status == 409 or not 400 <= status < 500:
        # Some servers, and litellm itself, report these lasting faults as server errors.
        refused = said is Fault.MODE and re.search("support|requires|invalid|parse", message, re.I)
        lasting = refused or said in (Fault.TOO_LONG, Fault.KEY)
        return said if said and status == 500 and lasting else Fault.TRANSIENT
    return said or Fault.REJECTED


def retry_after(error: Exception) -> float | None:
    """The seconds that the server asks for, given as a number or as a date."""
    response = getattr(error, "response", None)
    for headers in (
        getattr(error, "litellm_response_headers", None),
        getattr(error, "headers", None),
        getattr(response, "headers", None),
    ):
        values = {name.lower(): value for name, value in dict(headers or {}).items()}
        if value := values.get("retry-after"):
            try:
                if re.fullmatch(r"\d+(\.\d+)?", value := str(value).strip()):
                    return float(value)
                return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
            except ValueError:
                return None
    return None
