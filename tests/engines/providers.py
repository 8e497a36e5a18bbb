"""A loopback server that speaks each provider's own protocol. It is no model."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field

from nuggetjudge import score
from tests.standin import Handler, StandIn

GEMINI, CLAUDE = "gemini/gemini-3.5-flash", "anthropic/claude-haiku-4-5"
OPENAI, AZURE = "openai/gpt-5.4-mini", "azure/our-deployment"
OPENROUTER, OLLAMA = "openrouter/acme/unlisted", "ollama/thinker"
BEDROCK = "bedrock/converse/acme.unlisted-v1:0"
VERDICT = json.dumps({"i1": {"reason": "It says so.", "evidence": "", "label": "full"}})


@dataclass
class Raw:
    body: dict
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: float = 0
    """Seconds between bytes."""


@dataclass
class Sent:
    path: str
    body: dict
    headers: dict
    number: int

    def has(self, text):
        return text in json.dumps(self.body)


class Provider(StandIn):
    """`behave(request)` returns a Raw, or None for a valid reply about one item."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Handler

    def score(self, model, answers=1, text="An answer.", **options):
        rows = [{"topic_id": str(n), "answer": f"{text} {n}"} for n in range(answers)]
        nuggets = {row["topic_id"]: ["A fact"] for row in rows}
        address = self.url.removesuffix("/v1") if model in (CLAUDE, AZURE, OLLAMA) else self.url
        return score(rows, nuggets=nuggets, model=model, api_base=address, **options)


class _Handler(Handler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/api/show"):  # litellm asks Ollama about the model.
            return self.respond(200, {}, {})
        with self.server.lock:
            request = Sent(self.path, body, dict(self.headers), len(self.server.requests))
            self.server.requests.append(request)
        reply = self.server.behave(request) or _valid(request)
        if not reply.drip:
            return self.respond(reply.status, reply.body, reply.headers)
        with suppress(ConnectionError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
            for _ in range(1000):
                self.wfile.write(b" ")
                time.sleep(reply.drip)
        self.close_connection = True
        return None


def _valid(request):
    if "generateContent" in request.path:
        return gemini()
    if request.path.endswith("/messages"):
        return anthropic()
    return ollama() if request.path.endswith("/api/generate") else openai()


def openai(content=VERDICT, finish="stop", usage=None, logprobs=None, **more):
    message = {"role": "assistant", "content": content, **more}
    choice = {"index": 0, "message": message, "finish_reason": finish, "logprobs": logprobs}
    used = {"prompt_tokens": 500, "completion_tokens": 100, "total_tokens": 600} | (usage or {})
    fields = {"id": "1", "object": "chat.completion", "created": 0, "model": "m"}
    return Raw(fields | {"choices": [choice], "usage": used})


def openai_error(status, message, code=None):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return Raw({"error": error}, status)


def anthropic(text=VERDICT, stop="end_turn"):
    return Raw(
        {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "claude-haiku-4-5",
            "content": [{"type": "text", "text": text}] if text else [],
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": {"input_tokens": 500, "output_tokens": 100},
        }
    )


def anthropic_error(status, kind, message):
    return Raw({"type": "error", "error": {"type": kind, "message": message}}, status)


_GEMINI_USAGE = {"promptTokenCount": 500, "candidatesTokenCount": 100, "totalTokenCount": 600}


def gemini(text=VERDICT, finish="STOP"):
    content = {"content": {"role": "model", "parts": [{"text": text}]}} if text else {}
    candidates = [{**content, "finishReason": finish, "index": 0}]
    return Raw({"candidates": candidates, "usageMetadata": _GEMINI_USAGE})


def gemini_blocked(reason):
    return Raw({"promptFeedback": {"blockReason": reason}, "usageMetadata": _GEMINI_USAGE})


def gemini_error(code, status, message, details=()):
    error = {"code": code, "message": message, "status": status, "details": details}
    return Raw({"error": error}, code)


def gemini_quota(period, limit=10, delay="2s"):
    metric = "generativelanguage.googleapis.com/generate_content_free_tier_requests"
    message = (
        "You exceeded your current quota, please check your plan and billing details. "
        + "More about this error is in the documentation. " * 7
        + f"\n* Quota exceeded for metric: {metric}, limit: {limit}\nPlease retry in {delay}."
    )
    quota = f"GenerateRequests{period}PerProjectPerModel-FreeTier"
    violation = {"quotaMetric": metric, "quotaId": quota, "quotaValue": str(limit)}
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    return gemini_error(429, "RESOURCE_EXHAUSTED", message, details)


def ollama(text=VERDICT, tokens=100):
    counts = {"prompt_eval_count": 500, "eval_count": tokens}
    return Raw({"model": "thinker", "response": text, "done": True, **counts})
