"""`--model-option`: parameters that go to the model as they are, some of them secret."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError

_SECRET = re.compile(
    r"(key|token|sig|signature|auth)(.id)?$|secret|password|credential|authoriz|authentic|cookie",
    re.IGNORECASE,
)
_HEADERS = ("extra_headers", "headers", "default_headers")
_CHOOSES_THE_MODEL = re.compile(r"beta|version|model|deployment|provider|route", re.IGNORECASE)
"""These headers can change a verdict. Any other counts as a secret, whatever its name."""
_RESERVED = {
    r"model|custom_llm_provider|model_list|deployment_id": "Name the model with --model",
    r"api_base|base_url": "Use --api-base",
    r"(\w+_)?timeout": "Use --timeout",
    r"num_ctx": "Use --context-tokens",
    r"(top_)?logprobs": "Use --graded",
    r"messages|response_format|tools|tool_choice|functions": "Give your own prompt with --template",
    r"stream|n|\w*retr(y|ies)\w*|\w*(fallback|callback)\w*|mock_\w+|client|logger_fn|caching": (
        "Leave it out"
    ),
}
"""These would change what is asked, or of whom, behind the signature's back."""


def parsed(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Each value is read as JSON, else as text. A secret stays text, even if it is all digits."""
    options: dict[str, Any] = {}
    for name, text in pairs:
        options[name] = text
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            options[name] = text if _SECRET.search(name) and type(value) is int else value
    return options


def checked(options: Mapping[str, Any]) -> Mapping[str, Any]:
    for name, value in options.items():
        for pattern, fix in _RESERVED.items():
            if re.fullmatch(pattern, name):
                raise InputError(f"--model-option cannot set {name}", fix=fix)
        if name in _HEADERS and not (
            isinstance(value, Mapping) and all(isinstance(text, str) for text in value.values())
        ):
            example = f"""{name}='{{"X-Team": "search"}}'"""
            raise InputError(f"--model-option {name} takes texts by name", fix=f"Write {example}")
        if name in ("max_tokens", "max_completion_tokens") and not (
            type(value) is int and value > 0
        ):
            raise InputError(f"--model-option {name} takes a whole number above 0")
        if name == "temperature" and type(value) not in (int, float, type(None)):
            raise InputError("--model-option temperature takes a number, or null for none")
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):
            raise InputError(f"--model-option {name} is no JSON value") from None
    return options


def public(options: Mapping[str, Any], headers: bool = False) -> dict[str, Any]:
    """What may be written down."""
    kept = {
        name: public(value, name in _HEADERS) if isinstance(value, Mapping) else value
        for name, value in options.items()
        if not _is_secret(name, value, headers)
    }
    return {name: value for name, value in kept.items() if value != {}}


def hidden_values(options: Mapping[str, Any], headers: bool = False) -> Iterator[str]:
    """The texts that `public` leaves out, which an error message must not repeat either."""
    for name, value in options.items():
        secret = _is_secret(name, value, headers)
        if isinstance(value, Mapping):
            yield from hidden_values(value, secret or name in _HEADERS)
        elif secret:
            yield from (str(value), str(value).rpartition(" ")[2])


def signature(options: Mapping[str, Any]) -> dict[str, str]:
    """The temperature in plain, and a hash of the other options that are no secret."""
    rest = public(options)
    temperature = rest.pop("temperature", 0)
    fields = {"temperature": "default" if temperature is None else f"{temperature:g}"}
    return fields | ({"options": digest(rest, 8)} if rest else {})


def _is_secret(name: str, value: object, header: bool) -> bool:
    bearer = isinstance(value, str) and value.startswith(("Bearer ", "Basic ", "sk-"))
    unknown_header = header and not _CHOOSES_THE_MODEL.search(str(name))
    return bearer or unknown_header or bool(_SECRET.search(str(name)))
