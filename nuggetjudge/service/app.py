"""The routes."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from nuggetjudge.records.errors import NuggetJudgeError
from nuggetjudge.service.access import Access, read_body, unzipped
from nuggetjudge.service.board import Board
from nuggetjudge.service.direct import DirectScoring
from nuggetjudge.service.messages import (
    Errors,
    Job,
    Leaderboard,
    Refusal,
    ScoreReply,
    ScoreRequest,
    log,
)
from nuggetjudge.service.page import page
from nuggetjudge.service.worker import Worker

_AT_ONCE = 4
"""Scorings, and checks of submissions. More wait their turn."""
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
}
_TOKEN = [Depends(HTTPBearer(auto_error=False))]  # Only for the OpenAPI document.


def make_app(access: Access, direct: DirectScoring) -> FastAPI:
    app = FastAPI(
        title="nuggetjudge",
        version=version("nuggetjudge"),
        docs_url=None,  # These pages load their scripts from a CDN.
        redoc_url=None,
        responses={"4XX": {"model": Errors}, "5XX": {"model": Errors}},
    )
    for kind in (Refusal, HTTPException, NuggetJudgeError, Exception):
        app.add_exception_handler(kind, _error_reply)
    turns = CapacityLimiter(_AT_ONCE)

    @app.get("/health")
    @app.get("/healthz", include_in_schema=False)
    @app.get("/v1/health", include_in_schema=False)
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    def charge(team: str, answers: int) -> None:
        if access.teams:
            access.teams.spend_answers(team, answers)

    @app.post(
        "/v1/score",
        response_model=ScoreReply,
        dependencies=_TOKEN,
        openapi_extra=_takes({"application/json": ScoreRequest.model_json_schema()}),
    )
    async def score(request: Request, team: Annotated[str, Depends(access.team)]) -> Response:
        """Judge answers against the references that come with them."""
        limit = direct.sizes.body
        body = await read_body(request, limit)
        reply = await to_thread.run_sync(
            lambda: direct.reply(unzipped(body, limit), partial(charge, team)), limiter=turns
        )
        return Response(reply.encode(errors="replace"), media_type="application/json")

    return app


def add_benchmark(app: FastAPI, access: Access, board: Board, worker: Worker, limit: int) -> None:
    turns = CapacityLimiter(_AT_ONCE)
    watching = [Depends(access.spectator)]
    forms = {
        "application/x-ndjson": {"type": "string"},
        "application/json": {"type": "array", "items": {"type": "object"}},
        "application/gzip": {"type": "string", "format": "binary"},
    }

    def accept(team: str, body: bytes, response: Response) -> Job:
        body = unzipped(body, limit)
        run, warnings = worker.contest.check(body)
        submission, new = board.store.accept(board.benchmark, team, run, body, warnings)
        worker.wake.set()
        response.status_code = 202 if new else 200
        response.headers["Location"] = f"/v1/submissions/{submission.id}"
        return board.job(submission)

    @app.post(
        "/v1/submissions",
        status_code=202,
        responses={200: {"model": Job, "description": "The team has sent the same before"}},
        dependencies=_TOKEN,
        openapi_extra=_takes(forms),
    )
    async def submit(
        request: Request, response: Response, team: Annotated[str, Depends(access.team)]
    ) -> Job:
        """Submit one run. It is on the disk before the reply is sent."""
        body = await read_body(request, limit)
        return await to_thread.run_sync(accept, team, body, response, limiter=turns)

    @app.get("/v1/submissions", dependencies=_TOKEN)
    def submissions(team: Annotated[str, Depends(access.team)]) -> list[Job]:
        """The team's own submissions."""
        return [board.job(submission) for submission in board.store.of_team(team)]

    @app.get("/v1/submissions/{id}", dependencies=_TOKEN)
    def submission(id: str, team: Annotated[str, Depends(access.team)]) -> Job:
        """Poll until the status is `done`."""
        if not (found := board.store.of_team(team, id)):
            raise Refusal(404, "your team has no such submission")
        return board.job(found[0])

    @app.get("/v1/leaderboard", dependencies=[*_TOKEN, *watching])
    def leaderboard() -> Leaderboard:
        return board.leaderboard()

    @app.get("/", dependencies=watching, include_in_schema=False)
    @app.get("/leaderboard", dependencies=watching, response_class=HTMLResponse)
    def leaderboard_page() -> HTMLResponse:
        return HTMLResponse(page(board.leaderboard()), headers=_PAGE_HEADERS)


def _takes(schemas: Mapping[str, object]) -> dict[str, Any]:
    """The routes read their bodies themselves, after the token and within the limit."""
    content = {kind: {"schema": schema} for kind, schema in schemas.items()}
    return {"requestBody": {"required": True, "content": content}}


async def _error_reply(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return _errors(error.status, error.errors, error.headers)
    if isinstance(error, HTTPException):
        problem = f"{error.detail}; /openapi.json lists the routes"
        return _errors(error.status_code, [problem], error.headers)
    # Any other message may quote a reference, a path or an address.
    if known := isinstance(error, NuggetJudgeError):
        log.error("%s", error)
    return _errors(503 if known else 500, ["the server cannot do this now; its log says why"], None)


def _errors(status: int, errors: Sequence[str], headers: Mapping[str, str] | None) -> Response:
    return Response(json.dumps({"errors": errors}) + "\n", status, headers, "application/json")
