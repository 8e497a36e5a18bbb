"""What goes to a model and what comes back, in no provider's terms."""

import math
from dataclasses import dataclass

from pydantic import BaseModel

from nuggetjudge.records.tasks import Usage

Messages = list[dict[str, str]]
MODES = ("JSON_SCHEMA", "TOOLS", "JSON", "MD_JSON")
"""instructor's ways to ask for structured output, strictest first."""
STRICT_MODES = MODES[:2]
"""These send the schema as a parameter. The others only describe it in the prompt."""


def tokens(text: str) -> int:
    """An estimate that needs no model's tokenizer: four bytes of UTF-8 to a token."""
    return math.ceil(len(text.encode(errors="replace")) / 4)


@dataclass(frozen=True)
class Dialect:
    """How this model must be spoken to. It starts as a guess, and errors correct it."""

    mode: str = MODES[0]
    temperature: bool = True
    token_parameter: str | None = "max_tokens"
    thinking_tokens: int = 0
    bounds: bool = True
    """Whether a schema may bound a list's length or a number."""
    logprobs: bool = False
    tools: bool = False
    """Whether an agent's tools are offered as functions."""
    quotes: bool = True


@dataclass(frozen=True)
class Request:
    messages: Messages
    reply_tokens: int
    """Room for the reply, thinking aside."""
    schema: type[BaseModel] | None = None
    tools: tuple[type[BaseModel], ...] = ()
    bounded: bool = False
    """Whether the schema holds a bound, which a provider may refuse without saying so."""
    logprobs: bool = False

    @property
    def prompt_tokens(self) -> int:
        schema = 100 + self.reply_tokens // 10 if self.schema or self.tools else 0
        return schema + sum(tokens(message["content"]) for message in self.messages)


@dataclass(frozen=True)
class Token:
    text: str
    alternatives: tuple[tuple[str, float], ...]
    """The likeliest tokens at its place, each with its probability."""


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    cut_off: bool = False
    calls: tuple[tuple[str, str], ...] = ()
    """The name and the arguments of each function that it calls."""
    tokens: tuple[Token, ...] = ()
    refusal: str | None = None
    excerpt: str = ""
    """Its start, safe to show."""
