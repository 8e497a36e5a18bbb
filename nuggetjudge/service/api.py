"""Start the service."""

import ipaddress
import logging
import os
import socket
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from nuggetjudge.data.benchmark import read_benchmark
from nuggetjudge.engines import LEXICAL, bare_engine, make_engine
from nuggetjudge.engines.base import Solver
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.options.engine import EngineOptions
from nuggetjudge.options.function import public
from nuggetjudge.options.score import ScoringOptions
from nuggetjudge.options.serve import ServeOptions
from nuggetjudge.records import errors
from nuggetjudge.records.errors import InputError, missing_extra
from nuggetjudge.service.board import Board
from nuggetjudge.service.contest import Contest
from nuggetjudge.service.direct import DirectScoring
from nuggetjudge.service.messages import Sizes, log
from nuggetjudge.service.organiser import state_path
from nuggetjudge.service.store import Store
from nuggetjudge.service.worker import Worker

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


@public(ServeOptions)
def serve(options: ServeOptions) -> None:
    """Serve until interrupted. The keywords are the options of `nuggetjudge serve`."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise missing_extra("serve", "serve")
    import uvicorn

    from nuggetjudge.service.access import Access
    from nuggetjudge.service.app import add_benchmark, make_app

    address, given = _address(options.host), _scoring_options(options)
    sizes = Sizes(int(options.max_mb * 2**20), options.max_answers, options.max_items)
    budget, path, contest = Budget(options.max_cost), state_path(options), None
    if options.benchmark:
        contest = Contest(read_benchmark(options.benchmark), given, budget, sizes, options.track)
    if path and not (contest or path.exists()):
        raise InputError("no such file", where=str(path), fix="--add-team makes it")
    store = Store(path) if path else None
    if not address.is_loopback and not (store and store.teams()):
        problem = f"{options.host} is not loopback, so every request needs a team's token"
        fix = "First make one with --add-team NAME, and the same --state or --benchmark"
        raise InputError(problem, fix=fix)
    access = Access(store, address.is_loopback)
    direct = _direct_scoring(given, contest, budget, sizes)
    app = make_app(access, direct)
    with _listen(address, options.port) as listener:
        _load_model(contest.options if contest else given, budget)
        # What the library says of each request belongs in the reply, or nowhere.
        errors.log.setLevel(logging.ERROR)
        log.setLevel(logging.INFO)
        if contest and store:
            contest.rehearse()
            store.bind(contest.benchmark)
            store.make_all_due()
            worker = Worker(contest, store)
            board = Board(contest.benchmark, store, options.decimals, contest.measures)
            add_benchmark(app, access, board, worker, sizes.body)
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


def _scoring_options(options: ServeOptions) -> ScoringOptions:
    """With absolute paths, by which a message that names one is recognised."""
    paths = {"head": options.head, "weights": options.weights}
    paths["cache_dir"] = cache_root(options.cache_dir)
    absolute = {name: Path(path).expanduser().absolute() for name, path in paths.items() if path}
    return options.narrowed(ScoringOptions, **absolute, progress=False, benchmark=None)


def _direct_scoring(
    given: ScoringOptions, contest: Contest | None, budget: Budget, sizes: Sizes
) -> DirectScoring:
    if contest is None:
        return DirectScoring(given, given, budget, sizes)
    # The benchmark's model judges, without the benchmark's files.
    pinned = contest.options.narrowed(EngineOptions, template=None).keywords()
    options = given.replace(**pinned, model=contest.options.model)
    # In a shared cache, a quick reply would confirm a guess at a hidden reference.
    apart = options.replace(cache_dir=cache_root(options.cache_dir) / "requests")
    return DirectScoring(options, apart, budget, sizes)


def _load_model(options: ScoringOptions, budget: Budget) -> None:
    """Whatever must be downloaded, or is wrong with the options, shows now."""
    make_engine(options.model, options, budget)
    first_stage = (
        [] if options.cascade is None or options.model == LEXICAL else [options.cascade_from]
    )
    for model in (*first_stage, options.model, *options.panel):
        if model != LEXICAL and isinstance(engine := bare_engine(model, options, budget), Solver):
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
