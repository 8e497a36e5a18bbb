import os
import signal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import DATA
from tests.standin import StandIn

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A job started in the background ignores Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the slow kinds of test.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        slow = {"chromium", "data", "server"}
        items[:] = [item for item in items if slow.isdisjoint(item.fixturenames)]


@pytest.fixture(scope="session", autouse=True)
def only_quick_tests(request):
    """With --quick, a test skips itself when it reaches for a model or starts a process."""
    with pytest.MonkeyPatch.context() as patch:
        if request.config.getoption("quick"):
            for target in ("huggingface_hub.hf_hub_download", "subprocess.Popen.__init__"):
                patch.setattr(target, lambda *_, **__: pytest.skip("it is not quick"))
        yield


@pytest.fixture(scope="session")
def empty_mirror():
    """So that no test downloads a data set."""

    class Nothing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Nothing) as mirror:
        Thread(target=mirror.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{mirror.server_port}"
        mirror.shutdown()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch, empty_mirror):
    """Each test has its own working folder and cache, and none of the developer's keys."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUGGETJUDGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NUGGETJUDGE_MIRROR", empty_mirror)
    monkeypatch.delenv("NUGGETJUDGE_DATA", raising=False)
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def data(own_folder, monkeypatch):
    if not (DATA / "trec-rag-2024").is_dir():
        reason = "the public data sets are absent; point NUGGETJUDGE_DATA at them"
        (pytest.fail if os.environ.get("NUGGETJUDGE_REQUIRE_DATA") else pytest.skip)(reason)
    monkeypatch.setenv("NUGGETJUDGE_DATA", str(DATA))
    return DATA


@pytest.fixture
def rag24(data):
    return data / "trec-rag-2024"


@pytest.fixture
def server():
    with StandIn() as standin:
        yield standin
