"""One request to the model. The only module that touches litellm, which is slow to import."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from nuggetjudge.engines.llm.faults import RequestFailed, classify, retry_after
from nuggetjudge.engines.llm.prompt import Messages, tokens
from nuggetjudge.engines.llm.secrets import redact
from nuggetjudge.records.errors import EngineError
from nuggetjudge.records.tasks import Usage

MODES = ("JSON_SCHEMA", "TOOLS", "JSON", "MD_JSON")
"""instructor's ways to ask for structured output, strictest first."""
_UNKNOWN_CONTEXT = 8192


@dataclass(frozen=True)
class Dialect:
    """How this model must be spoken to. It starts as a guess, and errors correct it."""

    mode: str
    temperature: bool = True
    token_parameter: str | None = "max_tokens"
    thinking_tokens: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool
    usage: Usage


def _import_litellm() -> Any:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # Or it fetches a price table.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # Or it loads whatever .env it finds.
    import litellm

    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    return litellm


class Client:
    def __init__(
        self,
        model: str,
        api_base: str | None,
        *,
        timeout: float,
        context_tokens: int | None,
        price: tuple[float, float] | None,
    ) -> None:
        from instructor import Mode
        from instructor.processing.response import handle_response_model

        self._modes, self._shape_request = Mode, handle_response_model
        self._litellm = _import_litellm()
        self._api_base = api_base
        self._model, provider = self._route(model)
        known = self._table_entry(provider)
        self.context_tokens: int = (
            context_tokens or known.get("max_input_tokens") or _UNKNOWN_CONTEXT
        )
        self.output_tokens: int = known.get("max_output_tokens") or 32_000
        self._own_price = price is not None
        self._price = (price[0] / 1e6, price[1] / 1e6) if price else _table_price(known)
        tools_only = known.get("supports_function_calling") and not known.get(
            "supports_response_schema"
        )
        self.first_dialect = Dialect(
            mode="TOOLS" if tools_only else MODES[0],
            thinking_tokens=4000 if known.get("supports_reasoning") else 0,
        )
        self._fixed: dict[str, Any] = {"timeout": timeout, "num_retries": 0, "max_retries": 0}
        if api_base:
            self._fixed["api_base"] = api_base
        own_server = api_base or os.getenv("OPENAI_BASE_URL") or os.getenv("OPENAI_API_BASE")
        if provider == "openai" and own_server and not os.getenv("OPENAI_API_KEY"):
            self._fixed["api_key"] = "none"  # A local server needs no key, but the SDK insists.
        if provider.startswith("ollama"):
            # Ollama cuts a prompt to its small default context without a word.
            self.context_tokens = self._fixed["num_ctx"] = context_tokens or _UNKNOWN_CONTEXT

    def _route(self, model: str) -> tuple[str, str]:
        with suppress(self._litellm.BadRequestError):
            return model, self._litellm.get_llm_provider(model)[1]
        if self._api_base:
            return f"openai/{model}", "openai"
        raise EngineError(
            f"The provider of the model '{model}' is unknown. Write it as PROVIDER/NAME, such as "
            "openai/gpt-4o, or give your own server's address with --api-base. "
            "--model lexical needs neither."
        )

    def _table_entry(self, provider: str) -> dict[str, Any]:
        """Read the table itself: litellm's own lookup asks some providers over the network."""
        name = self._model.removeprefix(f"{provider}/")
        table = self._litellm.model_cost
        return dict(table.get(f"{provider}/{name}") or table.get(name) or {})

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self._price is None:
            return None
        return input_tokens * self._price[0] + output_tokens * self._price[1]

    def request(
        self, messages: Messages, schema: type[BaseModel], dialect: Dialect, max_tokens: int
    ) -> Reply:
        # instructor only shapes the request. Its own retries would multiply with ours.
        _, arguments = self._shape_request(
            schema, mode=self._modes[dialect.mode], messages=[dict(m) for m in messages]
        )
        if dialect.temperature:
            arguments["temperature"] = 0
        if dialect.token_parameter:
            arguments[dialect.token_parameter] = max_tokens
        try:
            response = self._litellm.completion(model=self._model, **self._fixed, **arguments)
        except Exception as error:  # litellm lets the errors of many libraries through.
            message = " ".join(redact(str(error), self._api_base).split())[:400]
            raise RequestFailed(classify(error, message), message, retry_after(error)) from None
        choice = response.choices[0] if response.choices else None
        calls = choice and choice.message.tool_calls
        text = str(
            (calls[0].function.arguments if calls else choice and choice.message.content) or ""
        )
        billed = getattr(response, "usage", None)
        sent = getattr(billed, "prompt_tokens", 0) or tokens(str(arguments))
        received = getattr(billed, "completion_tokens", 0) or tokens(ascii(text))
        cost = self.cost(sent, received)
        if cost and not self._own_price:
            # litellm knows the provider's discounts, such as for a cached prompt.
            cost = response._hidden_params.get("response_cost") or cost
        usage = Usage(input_tokens=sent, output_tokens=received, cost=cost)
        return Reply(text, bool(choice and choice.finish_reason == "length"), usage)

    def excerpt(self, reply: str) -> str:
        return ascii(redact(reply, self._api_base)[:500])


def _table_price(known: dict[str, Any]) -> tuple[float, float] | None:
    if "input_cost_per_token" not in known or "output_cost_per_token" not in known:
        return None
    return known["input_cost_per_token"], known["output_cost_per_token"]
