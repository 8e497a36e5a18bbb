"""Keep keys out of the cache, the output and the log."""

import os
import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from nuggetjudge.records.errors import InputError

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|SIG|AUTH|^CODE$", re.IGNORECASE)
_KEY_SHAPE = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+")
_ADDRESS_VARIABLE = re.compile(r"_(API_BASE|BASE_URL|API_VERSION)$")
_KEY_VARIABLES = {
    "azure": "AZURE_API_KEY",
    "bedrock": "AWS_ACCESS_KEY_ID",
    "ollama_chat": "OLLAMA_API_KEY",
    "perplexity": "PERPLEXITYAI_API_KEY",
    "together_ai": "TOGETHERAI_API_KEY",
    "vertex_ai": "GOOGLE_APPLICATION_CREDENTIALS",
}


def key_variable(provider: str) -> str:
    return _KEY_VARIABLES.get(provider, f"{provider.upper()}_API_KEY")


def check_address(api_base: str) -> None:
    try:
        parts = urlsplit(api_base)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("--api-base is not an address", fix="Write it as http://HOST:PORT/v1")


def check_shareable(api_base: str) -> None:
    parts = urlsplit(api_base)
    if "@" in parts.netloc or any(_SECRET_NAME.search(name) for name, _ in parse_qsl(parts.query)):
        raise unshareable("--api-base")


def unshareable(flag: str) -> InputError:
    return InputError(
        f"{flag} holds a credential, which --cluster would send through the scheduler",
        fix="Take it out, and set the key in each worker's environment",
    )


def endpoint(model: str, api_base: str | None) -> str:
    """Where requests go, as far as it can be told without importing litellm."""
    if api_base:
        return _without_credentials(api_base)
    provider = re.split(r"[/_]", model)[0].upper() if "/" in model else ("OPENAI", "ANTHROPIC")
    return " ".join(
        _without_credentials(value)
        for name, value in sorted(os.environ.items())
        if name.startswith(provider) and _ADDRESS_VARIABLE.search(name)
    )


def _without_credentials(address: str) -> str:
    parts = urlsplit(address)
    query = "&".join(f"{k}={v}" for k, v in parse_qsl(parts.query) if not _SECRET_NAME.search(k))
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, path=parts.path.rstrip("/"), query=query).geturl()


def redact(text: str, api_base: str | None = None, also: Iterable[str] = ()) -> str:
    """Servers and libraries repeat keys in their error messages."""
    parts = urlsplit(api_base or "")
    named = [*os.environ.items(), *parse_qsl(parts.query), ("password", parts.password or "")]
    secrets = [*(value for name, value in named if _SECRET_NAME.search(name)), *also]
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[redacted]") if len(secret) >= 6 else text
    return _KEY_SHAPE.sub("[redacted]", text)
