"""Who may ask, and how much they may send."""

import asyncio
import base64
import gzip
import io
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request

from nuggetjudge.service.messages import Refusal
from nuggetjudge.service.teams import LOCAL, Teams

_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_UPLOAD_SECONDS = 300


@dataclass(frozen=True)
class Access:
    teams: Teams | None
    loopback: bool

    def team(self, request: Request) -> str:
        """Once there is a team, or on any address but loopback, it takes a token."""
        _refuse_other_sites(request)
        if self.loopback and not (self.teams and self.teams.teams()):
            if not _addressed_to_loopback(request):
                raise Refusal(403, "without teams, this server answers only to localhost")
            return LOCAL
        return self._holder(_credential(request, "bearer"), "Bearer")

    def spectator(self, request: Request) -> None:
        """A browser sends no bearer token, so here the token may be a password."""
        _refuse_other_sites(request)
        if self.loopback and _addressed_to_loopback(request):
            return
        token = _credential(request, "bearer")
        with suppress(ValueError):
            token = token or base64.b64decode(_credential(request, "basic")).decode().split(":")[-1]
        self._holder(token, 'Basic realm="Give your token as the password"')

    def _holder(self, token: str, challenge: str) -> str:
        if self.teams and (team := self.teams.team_with(token)):
            return team
        problem = "send your team's token as the header 'Authorization: Bearer TOKEN'"
        raise Refusal(401, problem, headers={"WWW-Authenticate": challenge})


def _credential(request: Request, scheme: str) -> str:
    given, _, credential = request.headers.get("authorization", "").partition(" ")
    return credential.strip() if given.casefold() == scheme else ""


def _addressed_to_loopback(request: Request) -> bool:
    """A page can point its own name at 127.0.0.1, but the browser still sends that name."""
    return bool(_LOOPBACK_HOST.fullmatch(request.headers.get("host", "")))


def _refuse_other_sites(request: Request) -> None:
    origin = request.headers.get("origin")
    if origin is not None and origin.partition("://")[2] != request.headers.get("host"):
        raise Refusal(403, "requests from the pages of other sites are refused")


async def read_body(request: Request, limit: int) -> bytes:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise _too_large(limit)
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise _too_large(limit)
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, "the body did not arrive whole") from None
    return bytes(body)


def unzipped(body: bytes, limit: int) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Refusal(
            422, "the gzip data is damaged or cut off; curl needs --data-binary"
        ) from None
    if len(plain) > limit:
        raise _too_large(limit)
    return plain


def _too_large(limit: int) -> Refusal:
    return Refusal(413, f"the body, unzipped, may have at most {limit:,} bytes")
