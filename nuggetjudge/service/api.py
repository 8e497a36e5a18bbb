"""Start the service."""

import ipaddress
import logging
import os
import socket
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Unpack, cast

from pydantic import Field

from nuggetjudge.data.benchmark import read_benchmark
from nuggetjudge.engines import LEXICAL, LOCAL, bare_engine, make_engine
from nuggetjudge.engines.base import Solver
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.options import EngineOptions, Positive
from nuggetjudge.records import errors
from nuggetjudge.records.errors import InputError, missing_extra
from nuggetjudge.scoring.calling import command
from nuggetjudge.scoring.request import Request
from nuggetjudge.scoring.sources import ScoreOptions
from nuggetjudge.service.board import Board
from nuggetjudge.service.contest import Contest
from nuggetjudge.service.direct import DirectScoring
from nuggetjudge.service.messages import Sizes, log
from nuggetjudge.service.organiser import state_path
from nuggetjudge.service.store import Store
from nuggetjudge.service.worker import Worker

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


@command("serve")
def serve(
    *,
    model: str | None = None,
    host: str = "127.0.0.1",
    port: Annotated[int, Field(ge=0, le=65535)] = 8000,
    benchmark: Path | str | None = None,
    state: Path | str | None = None,
    track: str | None = None,
    decimals: Annotated[int, Field(ge=0, le=10)] = 2,
    max_mb: Annotated[float, Field(gt=0, le=512)] = 16,
    max_answers: Positive = 10_000,
    max_items: Positive = 100_000,
    **options: Unpack[EngineOptions],
) -> None:
    """Serve until interrupted. The keywords are the options of `nuggetjudge serve`."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise missing_extra("serve", "serve")
    import uvicorn

    from nuggetjudge.service.access import Access
    from nuggetjudge.service.app import add_benchmark, make_app

    address, sizes = _address(host), Sizes(int(max_mb * 2**20), max_answers, max_items)
    given = Request({}, _for_serving(options), model=model)
    budget, path = Budget(options.get("max_cost")), state_path(benchmark, state)
    contest = Contest(read_benchmark(benchmark), given, budget, sizes, track) if benchmark else None
    if path and not (contest or path.exists()):
        raise InputError("no such file", where=str(path), fix="--add-team makes it")
    store = Store(path) if path else None
    if not address.is_loopback and not (store and store.teams()):
        fix = "First make one with --add-team NAME, and the same --state or --benchmark"
        raise InputError(f"{host} is not loopback, so every request needs a team's token", fix=fix)
    access = Access(store, address.is_loopback)
    direct = _direct_scoring(given, contest, budget, sizes)
    app = make_app(access, direct)
    with _listen(address, port) as listener:
        _load_model(contest.request if contest else given, budget)
        # What the library says of each request belongs in the reply, or nowhere.
        errors.log.setLevel(logging.ERROR)
        log.setLevel(logging.INFO)
        if contest and store:
            contest.rehearse()
            store.bind(contest.benchmark)
            store.make_all_due()
            worker = Worker(contest, store)
            add_benchmark(
                app, access, Board(contest.benchmark, store, decimals), worker, sizes.body
            )
            worker.start()
            log.info("Submissions are kept in %s", path)
        name = f"[{address}]" if address.version == 6 else address
        log.info("Serving on http://%s:%d", name, listener.getsockname()[1])
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=512,
            timeout_graceful_shutdown=5,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _for_serving(options: EngineOptions) -> ScoreOptions:
    """With whole paths, by which a message that names one is known."""
    paths = {name: options.get(name) for name in ("head", "weights")}
    paths["cache_dir"] = cache_root(options.get("cache_dir"))
    whole = {name: Path(str(own)).expanduser().absolute() for name, own in paths.items() if own}
    return cast(ScoreOptions, {**options, **whole, "progress": False})


def _direct_scoring(
    given: Request, contest: Contest | None, budget: Budget, sizes: Sizes
) -> DirectScoring:
    if contest is None:
        return DirectScoring(given, given.options, budget, sizes)
    pinned = contest.benchmark
    options: ScoreOptions = {
        **given.options,
        "cascade": pinned.cascade,
        "context_tokens": pinned.context_tokens,
    }
    # In a shared cache, a quick reply would confirm a guess at a hidden reference.
    apart: ScoreOptions = {
        **options,
        "cache_dir": cache_root(options.get("cache_dir")) / "requests",
    }
    return DirectScoring(Request({}, options, model=pinned.model), apart, budget, sizes)


def _load_model(request: Request, budget: Budget) -> None:
    """Whatever must be downloaded, or is wrong with the options, shows now."""
    make_engine(request.model, request.options, budget)
    if request.model == LEXICAL:
        return
    first_stage = [] if request.options.get("cascade") is None else [LOCAL]
    for model in (*first_stage, request.model):
        if isinstance(engine := bare_engine(model, request.options, budget), Solver):
            engine.prepare()


def _address(host: str) -> Address:
    try:
        return ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise InputError(f"'{host}' is no IP address", where="option --host") from None


def _listen(address: Address, port: int) -> socket.socket:
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family, backlog=1024)
    except OSError as error:
        problem = f"cannot listen on {address}, port {port} ({os.strerror(error.errno or 0)})"
        raise InputError(problem, fix="Choose another --port or --host") from None
    # Without it, each reply on a kept connection waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
