"""--cluster, with real dask processes and a loopback stand-in for the LLM."""

import signal
import socket
import sysconfig
import threading
from collections import Counter
from pathlib import Path

import pytest

from nuggetjudge import EngineError, InputError, score
from nuggetjudge.engines.cluster import pool, scheduler
from tests.daskcluster import DaskCluster
from tests.helpers import DEMO, DEMO_INPUTS
from tests.standin import Error, Say, StandIn

KEYS = ("first-workers-key", "second-workers-key")
PATIENCE = 170
NUGGETS = {"t": ["one", "two", "three"]}


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster, StandIn() as nowhere:
        own = {"OPENAI_BASE_URL": nowhere.url}
        cluster.joined(*[cluster.worker(OPENAI_API_KEY=key, **own) for key in KEYS])
        yield cluster


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


def answers(count):
    return [{"run_id": f"r{i}", "topic_id": "t", "answer": f"Answer {i}."} for i in range(count)]


def ask(server, count=12, **options):
    options = {"model": "openai/standin", "api_base": server.url, "price": (2, 10)} | options
    return score(answers(count), nuggets=NUGGETS, **options)


def lexical(address):
    return score(answers(2), nuggets=NUGGETS, model="lexical", cluster=address)


def key_of(request):
    headers = {name.lower(): value for name, value in request.headers.items()}
    return headers["authorization"].removeprefix("Bearer ")


def assert_same(result, alone):
    assert result.judgments == alone.judgments
    assert {judgment.status for judgment in result.judgments} >= {"judged"}
    assert result.summary.signature == alone.summary.signature


def test_two_workers_judge_as_one_process_with_their_own_keys(two, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-callers-key")
    alone = ask(server, cache_dir="alone")
    server.requests.clear()
    all_in_flight = threading.Barrier(6)
    server.behave = lambda request: all_in_flight.wait(PATIENCE) and None
    result = ask(server, cluster=two.address, concurrency=3)
    assert_same(result, alone)
    assert result.summary.usage == alone.summary.usage
    assert Counter(map(key_of, server.requests)) == dict.fromkeys(KEYS, 6)
    assert ask(server).summary.usage.calls == 0
    assert not (two.folder / "cache").exists()


def test_retries_and_windows_are_those_of_one_process(two, server):
    def behave(request):
        if request.mode == "json_schema":
            return Error(400, "response_format is not supported")
        return None

    server.behave = behave
    long = {"topic_id": "t", "answer": " ".join(f"Fact {i} is here." for i in range(1500))}
    options = {"model": "openai/standin", "api_base": server.url, "context_tokens": 4096}
    alone = score(long, nuggets=NUGGETS, cache_dir="alone", **options)
    result = score(long, nuggets=NUGGETS, cluster=two.address, **options)
    assert_same(result, alone)
    assert result.summary.usage == alone.summary.usage
    assert result.summary.usage.calls > 2


@pytest.mark.parametrize("model", ["lexical", "local", "openai/standin"])
def test_the_demo_is_judged_as_by_one_process(two, server, model):
    options = {"model": model, "nuggets": DEMO_INPUTS["nuggets"], "only": "nuggets"}
    if "/" in model:
        options |= {"api_base": server.url, "cascade": 0.9, "cache_dir": two.folder / "local"}
    run = sorted((DEMO / "runs").iterdir())[0]
    result = score(run, cluster=two.address, **options)
    assert_same(result, score(run, **options | {"cache_dir": "alone"}))
    assert bool(server.requests) == ("/" in model)


def test_the_budget_holds_across_workers_and_retries(two, server):
    server.behave = lambda request: Say("no verdicts") if request.number % 3 == 1 else None
    result = ask(server, 40, cluster=two.address, max_cost=0.05)
    billed = len(server.requests) * (500 * 2 + 100 * 10) / 1e6
    assert 0.02 < billed <= 0.05
    assert result.summary.usage.cost == pytest.approx(billed)
    assert {judgment.status for judgment in result.judgments} == {"judged", "failed"}


def test_a_workers_key_is_never_repeated(two, server):
    server.behave = lambda request: Error(401, f"Incorrect API key {key_of(request)}")
    with pytest.raises(EngineError, match=r"refuses the key.*each worker") as raised:
        ask(server, cluster=two.address)
    server.behave = lambda request: Say(f"Your key is {key_of(request)}")
    reason = ask(server, 1, cluster=two.address).judgments[0].reason
    assert "[redacted]" in reason
    assert "workers-key" not in reason + str(raised.value)


def test_a_worker_with_another_endpoint_is_refused(two, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/other")
    with pytest.raises(EngineError, match=r"its endpoint is .*Give --api-base"):
        ask(server, cluster=two.address, api_base=None)
    assert not server.requests


def test_ctrl_c_asks_no_more_and_the_next_run_resumes(two, server):
    release = threading.Event()

    def behave(request):
        if request.number == 5:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        if request.number >= 4:
            release.wait(PATIENCE)

    server.behave = behave
    with pytest.raises(KeyboardInterrupt):
        ask(server, cluster=two.address, concurrency=1)
    release.set()
    assert ask(server, cluster=two.address).summary.usage.calls == 8
    assert len(server.requests) == 6 + 8


def test_a_killed_worker_loses_nothing_and_a_late_one_is_used(two, server):
    alone = ask(server, cache_dir="alone")
    server.requests.clear()
    late, killed = [], threading.Event()

    def behave(request):
        if request.number == 0:
            late.append(two.worker(OPENAI_API_KEY="late-workers-key"))
        if key_of(request) not in KEYS:
            late[0].kill()
            late[0].wait()
            killed.set()
        killed.wait(PATIENCE)

    server.behave = behave
    result = ask(server, cluster=two.address, concurrency=1)
    assert killed.is_set()
    assert_same(result, alone)
    assert result.summary.usage.calls == len(server.requests) == 13
    assert result.summary.usage.input_tokens == alone.summary.usage.input_tokens


def test_a_cluster_without_workers_is_an_error(bare, monkeypatch):
    monkeypatch.setattr(pool, "NO_WORKER_SECONDS", 0.3)
    with pytest.raises(EngineError, match=r"no workers.*dask worker"):
        lexical(bare.address)


@pytest.mark.parametrize("other", [None, "9.9"])
def test_a_worker_needs_the_same_version(bare, other):
    packages = Path("packages").absolute()
    packages.mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "nuggetjudge" not in path.name:
            (packages / path.name).symlink_to(path)
    if other:
        (record := packages / f"nuggetjudge-{other}.dist-info").mkdir()
        (record / "METADATA").write_text(f"Name: nuggetjudge\nVersion: {other}\n")
    (worker,) = bare.joined(bare.worker(python=["-S"], PYTHONPATH=str(packages)))
    try:
        with pytest.raises(EngineError, match=f"has nuggetjudge {other}" if other else "lacks"):
            lexical(bare.address)
    finally:
        worker.kill()
        worker.wait()


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(scheduler, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(EngineError, match="No dask scheduler answers"):
            lexical(f"127.0.0.1:{unused.getsockname()[1]}")


@pytest.mark.parametrize("address", ["", "8786", "http://127.0.0.1:8787", "127.0.0.1:99999"])
def test_a_bad_address_is_explained(address):
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        lexical(address)


def test_a_credential_in_the_api_base_is_not_sent(bare, server):
    for address in (server.url.replace("//", "//me:secret@"), f"{server.url}?api-key=secret"):
        with pytest.raises(InputError, match="through the scheduler"):
            ask(server, api_base=address, cluster=bare.address)
