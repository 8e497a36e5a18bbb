"""One request to the model. The only module that touches litellm, which is slow to import."""

import asyncio
import json
import logging
import os
import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from copy import deepcopy
from functools import cache, lru_cache
from math import exp
from typing import Any

from pydantic import BaseModel

from nuggetjudge.engines.llm.faults import Fault, RequestFailed, classify, retry_after
from nuggetjudge.engines.llm.request import (
    MODES,
    STRICT_MODES,
    Dialect,
    Messages,
    Reply,
    Request,
    Token,
    tokens,
)
from nuggetjudge.engines.llm.secrets import redact
from nuggetjudge.options.model_option import hidden_values
from nuggetjudge.records.errors import EngineError
from nuggetjudge.records.tasks import Usage

_OLLAMA_CONTEXT = 8192
_UNKNOWN_OUTPUT, _LARGEST_OUTPUT = 32_000, 128_000
_THINKING_BY_EFFORT = {"none": 0, "disable": 0, "minimal": 100, "low": 400, "high": 4000}
_TYPICAL_THINKING = 1000
_BY_MODEL = ("reasoning_effort", "verbosity")
_starting = threading.Lock()
_in_request = ContextVar("in_request", default=False)


def _import_litellm() -> Any:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # Or it fetches a price table,
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")  # and other files from GitHub.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # Or it loads whatever .env it finds.
    import litellm

    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    logging.getLogger("LiteLLM").addFilter(_is_wanted)
    return litellm


def _is_wanted(record: logging.LogRecord) -> bool:
    """litellm repeats a warning for every request. Other callers in the process keep theirs."""
    return not _in_request.get() or "LITELLM_LOG" in os.environ


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """Only an async request can be cut off in the middle. A forked process needs its own loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="nuggetjudge-requests", daemon=True).start()
    return loop


class Client:
    def __init__(
        self,
        model: str,
        api_base: str | None,
        *,
        timeout: float,
        context_tokens: int | None,
        price: tuple[float, float] | None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self._litellm = _import_litellm()
        self._api_base, self._timeout, self.options = api_base, timeout, dict(options or {})
        limits = (self.options.get(name) for name in ("max_tokens", "max_completion_tokens"))
        self._users_limit: int | None = next(filter(None, limits), None)
        self._model, self.provider = self._route(model)
        known = self._table_entry()
        self.context_tokens: int | None = context_tokens or known.get("max_input_tokens")
        self.output_tokens: int = known.get("max_output_tokens") or _UNKNOWN_OUTPUT
        own_server = api_base or (
            self.provider == "openai"
            and (os.getenv("OPENAI_BASE_URL") or os.getenv("OPENAI_API_BASE"))
        )
        self.most_billed_tokens: int = (
            not own_server and known.get("max_output_tokens")
        ) or _LARGEST_OUTPUT
        self._users_price = price is not None
        self.price = (price[0] / 1e6, price[1] / 1e6) if price else _table_price(known)
        self.reports_cost = "openrouter" in f"{self.provider} {own_server}"
        self.typical_thinking = self._typical_thinking(known)
        self.first_dialect = self._first_dialect(known)
        self._fixed: dict[str, Any] = {"timeout": timeout, "num_retries": 0, "max_retries": 0}
        if self.provider == "azure" and not known and self.options:
            # A deployment's name does not tell litellm what its model takes, so Azure decides.
            self._fixed["allowed_openai_params"] = [n for n in _BY_MODEL if n in self.options]
        if api_base:
            self._fixed["api_base"] = api_base
        if self.provider == "openai" and own_server and not os.getenv("OPENAI_API_KEY"):
            self._fixed["api_key"] = "none"  # A local server needs no key, but the SDK insists.
        if self.provider.startswith("ollama"):
            # Ollama cuts a prompt to its small default context without a word.
            self.context_tokens = self._fixed["num_ctx"] = context_tokens or _OLLAMA_CONTEXT

    def _route(self, model: str) -> tuple[str, str]:
        with suppress(self._litellm.BadRequestError):
            return model, self._litellm.get_llm_provider(model)[1]
        if self._api_base:
            return f"openai/{model}", "openai"
        raise EngineError(
            f"The provider of the model '{model}' is unknown. Write it as PROVIDER/NAME, such as "
            "openai/gpt-5.4-mini, or give your own server's address with --api-base. "
            "--model lexical needs neither."
        )

    def _table_entry(self) -> dict[str, Any]:
        """Read the table itself: litellm's own lookup asks some providers over the network."""
        name = self._model.removeprefix(f"{self.provider}/")
        table = self._litellm.model_cost
        return dict(table.get(f"{self.provider}/{name}") or table.get(name) or {})

    def _typical_thinking(self, known: Mapping[str, Any]) -> int:
        thinking, effort = self.options.get("thinking"), self.options.get("reasoning_effort")
        if isinstance(thinking, dict) and isinstance(budget := thinking.get("budget_tokens"), int):
            return budget // 2
        by_default = known.get("supports_reasoning") and "claude" not in self._model
        if by_default or thinking or effort:
            return _THINKING_BY_EFFORT.get(str(effort), _TYPICAL_THINKING)
        return 0

    def _first_dialect(self, known: Mapping[str, Any]) -> Dialect:
        tools = bool(known.get("supports_function_calling"))
        room = max(4000 if known.get("supports_reasoning") else 0, 4 * self.typical_thinking)
        # Google advises against temperature 0 from Gemini 3 on, which loops with it.
        loops = re.search(r"gemini-([3-9]|\d\d)", self._model) is not None
        return Dialect(
            mode="TOOLS" if tools and not known.get("supports_response_schema") else MODES[0],
            temperature="temperature" in self.options or not loops,
            thinking_tokens=room,
            logprobs=True,
            tools=tools,
        )

    def token_limit(self, request: Request, dialect: Dialect) -> int:
        needed = request.reply_tokens + dialect.thinking_tokens
        return self._users_limit or min(needed, self.output_tokens)

    def arguments(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        """The request as litellm's keywords. They are plain data, and hold no secret."""
        arguments: dict[str, Any] = {"messages": [dict(m) for m in request.messages]}
        if request.tools:
            arguments["tools"] = [deepcopy(_function(tool)) for tool in request.tools]
        elif request.schema and dialect.mode in STRICT_MODES:
            arguments |= json.loads(_schema_keywords(request.schema, dialect.mode))
        elif request.schema:
            arguments = _shaped(request.schema, dialect.mode, arguments["messages"])
        first = arguments["messages"][0]
        if first["role"] == "system" and self._caches_on_request():
            first["cache_control"] = {"type": "ephemeral"}
        if dialect.temperature:
            arguments["temperature"] = 0
        if dialect.token_parameter and not self._users_limit:
            arguments[dialect.token_parameter] = self.token_limit(request, dialect)
        if request.logprobs:
            arguments |= {"logprobs": True, "top_logprobs": 5}
        return arguments

    def _caches_on_request(self) -> bool:
        """Claude caches only a marked prefix. The others find a shared prefix by themselves."""
        routes = ("bedrock", "vertex_ai", "openrouter")
        return self.provider == "anthropic" or (self.provider in routes and "claude" in self._model)

    def send(self, arguments: Mapping[str, Any], limit: int) -> Reply:
        keywords = {**self._fixed, **arguments, **self.options}
        keywords = {name: value for name, value in keywords.items() if value is not None}
        with _starting:
            loop = _event_loop(os.getpid())
        future = asyncio.run_coroutine_threadsafe(self._complete(keywords), loop)
        try:
            return self._reply(future.result(), arguments, limit)
        finally:
            future.cancel()  # After Ctrl-C.

    async def _complete(self, keywords: dict[str, Any]) -> Any:
        _in_request.set(True)
        try:
            async with asyncio.timeout(self._timeout):
                return await self._litellm.acompletion(model=self._model, **keywords)
        except TimeoutError:
            message = f"no whole reply within {self._timeout:g} s (--timeout)"
            raise RequestFailed(Fault.TIMEOUT, message) from None
        except Exception as error:  # litellm lets the errors of many libraries through.
            said = " ".join(self._redacted(str(error)).split())[:8000]
            raise RequestFailed(
                classify(error, said), said[:400], retry_after(error, said)
            ) from None

    def _reply(self, response: Any, arguments: Mapping[str, Any], limit: int) -> Reply:
        choice = response.choices[0] if response.choices else None
        message = choice and choice.message
        functions = [call.function for call in (message and message.tool_calls) or ()]
        calls = tuple((str(function.name), str(function.arguments)) for function in functions)
        text = calls[0][1] if calls else str((message and message.content) or "")
        billed = getattr(response, "usage", None)
        sent = getattr(billed, "prompt_tokens", 0) or tokens(str(arguments))
        received = getattr(billed, "completion_tokens", 0) or tokens(ascii(text))
        usage = Usage(
            input_tokens=sent, output_tokens=received, cost=self._bill(response, sent, received)
        )
        refusal = choice and _refusal(choice)
        return Reply(
            text,
            usage,
            # Through litellm, Ollama reports a normal end even where it hit the limit.
            cut_off=bool(choice and choice.finish_reason == "length") or received >= limit,
            calls=calls,
            tokens=_tokens(choice),
            refusal=self._redacted(refusal)[:400] if refusal else None,
            excerpt=ascii(self._redacted(text)[:500]),
        )

    def _bill(self, response: Any, sent: int, received: int) -> float | None:
        reported = getattr(getattr(response, "usage", None), "cost", None)
        if isinstance(reported, int | float) and 0 <= reported < float("inf"):
            return reported
        if self.price is None:
            return None
        cost = sent * self.price[0] + received * self.price[1]
        # litellm knows the provider's discounts, such as for a cached prompt.
        return cost if self._users_price else response._hidden_params.get("response_cost") or cost

    def _redacted(self, text: str) -> str:
        return redact(text, self._api_base, hidden_values(self.options))


def _shaped(schema: type[BaseModel], mode: str, messages: Messages) -> dict[str, Any]:
    """instructor only shapes the request. Its own retries would multiply with ours."""
    from instructor import Mode
    from instructor.processing.response import handle_response_model

    return dict(handle_response_model(schema, Mode[mode], messages=messages)[1])


@lru_cache(maxsize=256)
def _schema_keywords(schema: type[BaseModel], mode: str) -> str:
    """They are slow to make, and kept as text because litellm edits a schema in place."""
    keywords = _shaped(schema, mode, [{"role": "user", "content": "-"}])
    return json.dumps({name: value for name, value in keywords.items() if name != "messages"})


@lru_cache(maxsize=256)
def _function(tool: type[BaseModel]) -> dict[str, Any]:
    from instructor import generate_openai_schema

    return {"type": "function", "function": generate_openai_schema(tool)}


def _refusal(choice: Any) -> str | None:
    """The cause, where a provider refuses inside an ordinary reply."""
    details = dict(getattr(choice, "provider_specific_fields", None) or {})
    details |= getattr(choice.message, "provider_specific_fields", None) or {}
    if said := getattr(choice.message, "refusal", None) or details.get("refusal"):
        return str(said)
    if choice.finish_reason not in ("content_filter", "refusal"):
        return None
    causes = (details.get(name) for name in ("native_finish_reason", "block_reason", "stop_reason"))
    return str(next(filter(None, causes), choice.finish_reason))


def _tokens(choice: Any) -> tuple[Token, ...]:
    listed = getattr(getattr(choice, "logprobs", None), "content", None) or ()
    return tuple(
        Token(t.token, tuple((top.token, exp(min(top.logprob, 0))) for top in t.top_logprobs or ()))
        for t in listed
    )


def _table_price(known: Mapping[str, Any]) -> tuple[float, float] | None:
    if "input_cost_per_token" not in known or "output_cost_per_token" not in known:
        return None
    return known["input_cost_per_token"], known["output_cost_per_token"]
