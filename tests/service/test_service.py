"""`POST /v1/score`, and who may ask."""

import gzip
import json
import os
from base64 import b64encode
from pathlib import Path

import pytest
from starlette.requests import Request

from nuggetjudge import InputError, score
from nuggetjudge.service import api
from nuggetjudge.service.access import Access
from nuggetjudge.service.messages import Refusal
from nuggetjudge.service.store import Store
from tests.helpers import DEMO, cited, read_jsonl
from tests.service.serving import Service
from tests.standin import Error, Say

MOON = "The Moon pulls the oceans into tides."
ASKED = {
    "answers": [{"topic_id": "t", "answer": MOON}],
    "nuggets": [{"qid": "t", "query": "Why?", "nuggets": [{"text": MOON, "importance": "vital"}]}],
}


@pytest.fixture(scope="module")
def service(tmp_path_factory, empty_mirror):
    folder = tmp_path_factory.mktemp("service")
    limits = ("--max-mb=0.1", "--max-answers=50", "--max-items=500")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUGGETJUDGE_CACHE", str(folder / "cache"))
        patch.setenv("NUGGETJUDGE_MIRROR", empty_mirror)
        patch.delenv("NUGGETJUDGE_DATA", raising=False)
        started = Service("--model=lexical", *limits, folder=folder).start()
    yield started
    started.__exit__()


@pytest.mark.parametrize(
    "references",
    [
        {"nuggets": ASKED["nuggets"], "passages": [{"docid": "d", "text": MOON}]},
        {"nuggets": {"t": [MOON]}, "topics": {"t": "Why?", "u": "How?"}, "unjudged": "zero"},
        {"gold": [{"id": "t", "problem": "What pulls?", "answer": "The Moon"}]},
        {"rubric": [{"topic_id": "t", "criteria": [{"text": "Names the Moon", "weight": 2}]}]},
    ],
)
def test_a_reply_holds_the_output_files(service, references):
    answers = [cited((MOON, ["d"]), ("Fish \u2028 swim.", []))]
    reply = service.ask("/v1/score", {"answers": answers, **references}).json
    summary = score(answers, **references, model="lexical", out="out").summary
    assert reply["judgments"] == read_jsonl("out/judgments.jsonl")
    rows = ["{run}\t{topic}\t{measure}\t{value}".format(**row) for row in reply["scores"]]
    assert rows == Path("out/scores.tsv").read_text().splitlines()
    assert (reply["signature"], reply["counts"]) == (summary.signature, summary.counts)
    assert (reply["warnings"], reply["complete"]) == (list(summary.warnings), True)


def test_health_and_openapi(service):
    for path in ("/health", "/healthz", "/v1/health"):
        assert service.ask(path).json == {"status": "ok"}
    document = service.ask("/openapi.json").json
    assert "nuggets" in json.dumps(document["paths"]["/v1/score"]["post"]["requestBody"])
    assert [service.ask(path).status for path in ("/docs", "/v1/leaderboard")] == [404, 404]


@pytest.mark.parametrize("name", ["answers", "nuggets", "passages", "gold", "rubric", "topics"])
def test_no_string_is_taken_for_a_path(service, name):
    path = str(DEMO / "nuggets.csv")
    for value in (path, [path], [[path]], [{"qid": "t"}, path], "deepsearchqa"):
        reply = service.ask("/v1/score", ASKED | {name: value})
        assert (reply.status, "never a name or a path" in reply.text) == (422, True)


@pytest.mark.parametrize("key", ["model", "api_base", "out", "fetch", "benchmark", "cache_dir"])
def test_a_request_chooses_no_option(service, key):
    reply = service.ask("/v1/score", ASKED | {key: "x"})
    assert (reply.status, f"unknown key: {key}" in reply.text) == (422, True)


@pytest.mark.parametrize(
    ("body", "told"),
    [
        (b"", "one JSON object"),
        (b'{"answers": [', "not valid JSON"),
        (b"\x00\x01\x02\x03\xff", "the request"),
        (b'{"answers": ' + b"[" * 5000, "nested deeper"),
        (b"\x1f\x8bnot gzip", "damaged"),
        ({"nuggets": ASKED["nuggets"]}, "answers"),
        (ASKED | {"answers": []}, "empty"),
        (ASKED | {"answers": [{"topic_id": "t"}]}, "record 1"),
        (ASKED | {"only": ["nothing"]}, "nothing"),
        ({"answers": ASKED["answers"]}, "no judge can run"),
    ],
    ids=range(10),
)
def test_bad_requests_are_explained(service, body, told):
    reply = service.ask("/v1/score", body)
    assert reply.status == 422
    assert told in reply.json["errors"][0]


def test_sizes_are_limited(service):
    padded = json.dumps(ASKED).encode() + b" " * 110_000
    crossed = [{"run_id": f"r{n}", "topic_id": f"t{n}", "answer": MOON} for n in range(8)]
    for body in (
        padded,
        iter([padded[:60_000], padded[60_000:]]),
        gzip.compress(padded),
        ASKED | {"answers": ASKED["answers"] * 51},
        ASKED | {"answers": crossed},
        ASKED | {"nuggets": {"t": [f"Fact {n}" for n in range(501)]}},
    ):
        assert service.ask("/v1/score", body).status == 413
    assert service.ask("/v1/score", gzip.compress(padded[:1000])).status == 200


def test_a_web_page_cannot_ask(service):
    own = f"localhost:{service.port}"
    for headers in ({"Origin": "https://a.example"}, {"Origin": "null"}, {"Host": "a.example"}):
        assert service.ask("/v1/score", ASKED, **headers).status == 403
    assert service.ask("/v1/score", ASKED, Host=own, Origin=f"http://{own}").status == 200


def test_a_cited_link_causes_no_fetch_and_no_download(service, server):
    reply = service.ask("/v1/score", {"answers": [cited((MOON, [server.url]))]}).json
    assert list(reply["signature"]) == ["credibility"]
    assert "downloads nothing" in reply["warnings"][-1]
    assert not any("going on without" in warning for warning in reply["warnings"])


def test_another_address_needs_tokens(monkeypatch):
    monkeypatch.setattr(api, "_listen", lambda *_: pytest.fail("it must refuse before it binds"))
    Store(Path("empty.sqlite"))
    for options in ({}, {"state": "empty.sqlite"}):
        with pytest.raises(InputError, match="not loopback"):
            api.serve(model="lexical", host="0.0.0.0", **options)


def test_on_another_address_even_the_leaderboard_needs_a_token():
    def request(authorization):
        headers = [(b"host", b"localhost"), (b"authorization", authorization)]
        return Request({"type": "http", "headers": headers})

    store = Store(Path("state.sqlite"))
    token = store.add_team("red", None, None).encode()
    access, password = Access(store, loopback=False), b"Basic " + b64encode(b"me:" + token)
    access.spectator(request(password))
    assert access.team(request(b"Bearer " + token)) == "red"
    for check, given in ((access.spectator, b""), (access.team, b""), (access.team, password)):
        with pytest.raises(Refusal, match="token"):
            check(request(given))


def test_a_failing_model_is_no_score_and_does_not_stop_the_server(server):
    with Service("--model=openai/standin", f"--api-base={server.url}") as service:
        server.behave = lambda request: Error(401, "the key of account-77 is wrong")
        assert service.ask("/v1/score", ASKED).status == 503
        server.behave = lambda request: Say("account-77 has no credit")
        failed = service.ask("/v1/score", ASKED).json
        assert (failed["complete"], failed["scores"]) == (False, [])
        server.behave = lambda request: Say(request.verdicts("full"))
        assert {row["value"] for row in service.ask("/v1/score", ASKED).json["scores"]} == {1}
    assert "account-77" in service.log
    assert "account-77" not in "".join(service.seen)


def test_only_the_organiser_adds_a_judge(tmp_path, monkeypatch):
    Path("brief.py").write_text("def brevity(text: str):\n    return 1 / len(text.split())\n")
    Path("plug.py").write_text("open('loaded', 'w')\ndef plug(answer):\n    return 1\n")
    (installed := Path("plug-1.dist-info")).mkdir()
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: plug\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[nuggetjudge.judges]\nplug = plug:plug\n")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()), prepend=os.pathsep)
    with Service("--model=lexical", "--judge=brief.py") as service:
        reply = service.ask("/v1/score", {"answers": {"t": "Two words"}}).json
        assert {(row["measure"], row["value"]) for row in reply["scores"]} == {("brevity", 0.5)}
        for asked in ({"only": ["plug"]}, {"judge": "plug.py"}, {"judge_rubric": {"x": "y"}}):
            assert service.ask("/v1/score", ASKED | asked).status == 422
    assert not Path("loaded").exists()
