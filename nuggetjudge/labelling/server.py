"""The page's server. It listens on loopback, and takes writes only from its own page."""

import json
import re
import secrets
import sys
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from socketserver import TCPServer
from typing import Any

from pydantic import ConfigDict, ValidationError

from nuggetjudge.labelling.deck import Session
from nuggetjudge.records.base import Record
from nuggetjudge.records.errors import InputError, log

_MAX_BODY = 4096
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
"""With any port, which a tunnel may change."""
_FILES = {
    "/": ("labelling/page/index.html", "text/html"),
    "/page.js": ("labelling/page/page.js", "text/javascript"),
    "/page.css": ("labelling/page/page.css", "text/css"),
    "/base.css": ("report/html/assets/base.css", "text/css"),
    "/icon.svg": ("labelling/page/icon.svg", "image/svg+xml"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Write(Record):
    model_config = ConfigDict(strict=True, extra="forbid")

    number: int
    choice: str | None
    """None takes a label back."""
    undoes: str | None = None
    """The label that the page means to take back."""


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, problem: str) -> None:
        super().__init__(problem)
        self.status = status


class LabelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, session: Session, port: int, finished: Callable[[], object]) -> None:
        self.session, self.finished, self.token = session, finished, secrets.token_urlsafe()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            problem = f"cannot listen on port {port} ({error.strerror})"
            raise InputError(problem, fix="Choose another --port, or leave it out") from None

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/"

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer would also ask DNS for this machine's name.

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: LabelServer
    timeout = 30

    def do_GET(self) -> None:
        self._guarded(self._read)

    def do_POST(self) -> None:
        self._guarded(self._write)

    def _guarded(self, respond: Callable[[], None]) -> None:
        host = self.headers.get("Host", "")
        try:
            # Another name means that a site has pointed its own at this machine.
            if not _LOOPBACK_HOST.fullmatch(host):
                raise _Refusal(HTTPStatus.FORBIDDEN, f"Open the page at {self.server.address}")
            if self.headers.get("Origin") not in (None, f"http://{host}"):
                raise _Refusal(HTTPStatus.FORBIDDEN, "Other sites' pages have no access")
            respond()
        except _Refusal as refusal:
            self._json({"error": str(refusal)}, refusal.status)
        except InputError as error:
            log.error("%s", error)  # It can name a path or a run, which the page must not see.
            problem = "The labels' file cannot be used; the terminal says why"
            self._json({"error": problem}, HTTPStatus.INTERNAL_SERVER_ERROR)

    def _read(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/state":
            self._json(self.server.session.view() | {"token": self.server.token})
        elif path in _FILES:
            name, kind = _FILES[path]
            self._send(files("nuggetjudge").joinpath(name).read_bytes(), kind)
        else:
            raise _Refusal(HTTPStatus.NOT_FOUND, "There is no such page")

    def _write(self) -> None:
        write, session = self._body(), self.server.session
        cards = session.deck.cards
        if not 0 <= write.number < len(cards):
            raise _Refusal(HTTPStatus.BAD_REQUEST, "There is no such item")
        if write.choice not in (None, *cards[write.number].outcomes):
            raise _Refusal(HTTPStatus.BAD_REQUEST, "There is no such label")
        if write.choice is None:
            view = session.undo(write.number, write.undoes)
        else:
            view = session.label(write.number, write.choice)
        if view["card"] is None:
            self.server.finished()
        self._json(view)

    def _body(self) -> _Write:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,18}", length):
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "Content-Length is missing")
        if int(length) > _MAX_BODY:
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The request is too long")
        body = self.rfile.read(int(length))
        if self.path != "/label":
            raise _Refusal(HTTPStatus.NOT_FOUND, "There is no such page")
        token = self.headers.get("X-Token", "")
        if not secrets.compare_digest(token.encode(), self.server.token.encode()):
            raise _Refusal(HTTPStatus.FORBIDDEN, "This page is from an earlier start; reload it")
        if self.headers.get_content_type() != "application/json":
            raise _Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send application/json")
        try:
            return _Write.model_validate_json(body)
        except ValidationError:
            raise _Refusal(HTTPStatus.BAD_REQUEST, "Send a number and a choice") from None

    def _json(self, value: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(json.dumps(value).encode(), "application/json", status)

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        content = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | content).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for the address and the results."""
