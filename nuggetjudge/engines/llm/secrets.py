"""Keep keys out of the cache, the output and the log."""

import os
import re
from urllib.parse import parse_qsl, urlsplit

from nuggetjudge.records.errors import InputError

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|SIG|AUTH|^CODE$", re.IGNORECASE)
_KEY_SHAPE = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+")
_ADDRESS_VARIABLE = re.compile(r"_(API_BASE|BASE_URL|API_VERSION)$")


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
        raise InputError(
            "--api-base holds a credential, which --cluster would send through the scheduler",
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


def redact(text: str, api_base: str | None) -> str:
    """Servers and libraries repeat keys in their error messages."""
    parts = urlsplit(api_base or "")
    named = [*os.environ.items(), *parse_qsl(parts.query), ("password", parts.password or "")]
    secrets = [value for name, value in named if _SECRET_NAME.search(name) and len(value) >= 6]
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[redacted]")
    return _KEY_SHAPE.sub("[redacted]", text)
