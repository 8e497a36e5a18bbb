"""Submissions, teams and the leaderboard, against real server processes."""

import gzip
import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPException
from pathlib import Path

import pytest

from nuggetjudge import InputError, Scores, pin, score
from nuggetjudge.data.benchmark import read_benchmark
from nuggetjudge.service import organiser
from nuggetjudge.service.store import Store
from tests.helpers import DEMO, DEMO_INPUTS, cited, cli, read_jsonl, write_jsonl
from tests.service.serving import Service, lines, until
from tests.standin import Error, Say

FACTS = {
    "open-1": "Quokkas hoard zinc",
    "open-2": "Narwhals forge quartz",
    "hidden-9": "Ibexes juggle cobalt",
}


def run(name, *known, topics=FACTS):
    return [
        {"run_id": name, "topic_id": topic, "answer": FACTS[topic] if topic in known else "No idea"}
        for topic in topics
    ]


def pinned(model="lexical", private=(), **options):
    nuggets = write_jsonl("nuggets.jsonl", [{"qid": t, "nuggets": [f]} for t, f in FACTS.items()])
    score(run("first"), nuggets=nuggets, model=model, out="first", **options)
    pin("first", out="b.toml", private_topics=list(private) or None, overwrite=True)
    return "--benchmark=b.toml"


def team(name, quota=None, score_quota=None):
    return Store(Path("b.sqlite")).add_team(name, quota, score_quota)


def ranks(board):
    return [(e["rank"], e["run"], e["scores"][board["ranked_by"]]) for e in board["entries"]]


def test_twenty_clients_a_kill_and_a_second_server():
    score(DEMO / "runs", **DEMO_INPUTS, model="lexical", out="first")
    pin("first", out="b.toml")
    demo = [read_jsonl(path) for path in sorted((DEMO / "runs").iterdir())]
    Path("runs").mkdir()
    runs = {}
    for n in range(20):
        rows = [demo[n // 3**i % 3][i] | {"run_id": f"r{n}"} for i in range(5 - n % 2)]
        runs[f"r{n}"] = (write_jsonl(f"runs/r{n}.jsonl", rows).read_bytes(), team(f"t{n}", 1))
    store = Store(Path("b.sqlite"))

    def send(name):
        def reply():
            try:
                return service.ask("/v1/submissions", *runs[name])
            except (OSError, HTTPException):
                return None

        got = until(reply)
        assert got.status in (200, 202), got.text
        return got.json["id"]

    def scored():
        return sum(own.status == "done" for own in store.everything()[1])

    with Service("--benchmark=b.toml") as service, ThreadPoolExecutor(20) as clients:
        sent = clients.map(send, runs)
        until(scored, pause=0.001)
        service.kill()
        assert 0 < scored() < 20
        first_log = service.log
        with Service("--benchmark=b.toml") as second:
            service.start()
            accepted = dict(zip(runs, sent, strict=True))
            assert len(second.settled()["entries"]) == 20
    logs = first_log + second.log + service.log
    assert all(logs.count(f"Scored {name}") <= 1 for name in accepted.values())
    assert organiser.export(store, Path("export")) == (20, 0)
    cli("score", *Path("runs").iterdir(), "--benchmark=b.toml", "--out=direct")
    for name, job in accepted.items():
        folder = Path("export", f"t{name[1:]}", f"{name}-{job}")
        assert (folder / "run.jsonl").read_bytes() == runs[name][0]
        for file, mark in (("scores.tsv", f"{name}\t"), ("judgments.jsonl", f'{{"run": "{name}"')):
            direct = Path("direct", file).read_text().splitlines()
            expected = [line for line in direct if line.startswith(mark)]
            assert expected and (folder / file).read_text().splitlines() == expected


def test_a_benchmark_from_opening_to_closing(tmp_path):
    benchmark = pinned(private=["hidden-9"])
    red = cli("serve", benchmark, "--add-team=red", "--quota=3").split()[0]
    blue, green = team("blue", score_quota=4), team("green", 3)
    with Service(benchmark) as service:
        for token in (None, "nj_wrong"):
            assert service.submit(run("a"), token).status == 401
            assert service.ask("/v1/score", {}, token).status == 401

        for body, told in (
            (b"", "JSON Lines"),
            (str(tmp_path / "nuggets.jsonl").encode(), "JSON Lines"),
            (json.dumps([str(tmp_path / "nuggets.jsonl")]).encode(), "expected an object"),
            (gzip.compress(gzip.compress(lines(run("a")))), ""),
            (lines(run("a")) + b'{"topic_id": 1,\n', "the submission, line 4"),
            (lines(run("a") + run("b")), "several runs"),
            (lines(run("a") + run("a", "hidden-9")), "line 6: a duplicate answer"),
            (lines(run("blue/<b>")), "ASCII"),
            (lines([{"topic_id": "other", "answer": "x"}]), "no topic of the benchmark"),
        ):
            reply = service.ask("/v1/submissions", body, red)
            assert reply.status == 422
            assert told in reply.text

        first = service.submit(run("half", "open-1", "hidden-9"), red)
        again = service.submit(run("half", "open-1", "hidden-9"), red)
        assert (first.status, again.status, again.json["id"]) == (202, 200, first.json["id"])
        packed = gzip.compress(json.dumps(run("other-half", "open-2"), indent=1).encode())
        assert service.ask("/v1/submissions", packed, red).status == 202
        assert service.submit(run("late", "hidden-9", topics=["hidden-9"]) * 2, red).status == 202
        over = service.submit(run("fourth"), red)
        assert (over.status, int(over.headers["Retry-After"]) > 80_000) == (429, True)

        assert service.ask(first.headers["Location"], token=blue).status == 404
        assert service.ask("/v1/submissions", token=blue).json == []
        result = service.job(first.json["id"], red)["result"]
        assert result["scores"] == {"nugget_vital_strict": 0.5, "nugget_all": 0.5}
        assert "|topics=2-" in result["signature"]["nuggets"]
        assert ranks(service.settled()) == [
            (1, "half", 0.5),
            (1, "other-half", 0.5),
            (3, "late", 0),
        ]
        assert "other-half" in service.ask("/").text

        # /v1/score knows nothing of the benchmark, and has a quota of its own.
        assert "no judge can run" in service.ask("/v1/score", {"answers": run("a")}, blue).text
        own = {"answers": run("a", topics=["open-1"]), "nuggets": {"open-1": ["No idea"]}}
        statuses = [service.ask("/v1/score", own, blue).status for _ in range(5)]
        assert (statuses[0], statuses[-1]) == (200, 429)

        with ThreadPoolExecutor(10) as clients:
            replies = clients.map(lambda n: service.submit(run(f"g{n}"), green), range(10))
        assert sorted(reply.status for reply in replies) == [202] * 3 + [429] * 7
        Store(Path("b.sqlite")).revoke_team("green")
        assert service.ask("/v1/submissions", token=green).status == 401

        cli("serve", benchmark, "--close")
        assert service.submit(run("too-late"), blue).status == 409
        final = service.settled()
        assert (final["closed"], final["topics"]) == (True, "all")
        assert ranks(final)[:3] == [(1, "half", 0.67), (2, "other-half", 0.33), (2, "late", 0.33)]
        service.ask("/openapi.json")

    for secret in (*FACTS.values(), "hidden-9", str(tmp_path), "run.jsonl", "0.666"):
        assert secret not in "".join(service.seen)
    assert red.encode() not in Path("b.sqlite").read_bytes()
    assert "revoked" in cli("serve", benchmark, "--export=export", "--status")
    folder = Path("export/red", f"half-{first.json['id']}")
    assert Scores.load(folder).value("nugget_all") == pytest.approx(2 / 3)
    assert (folder / "report.html").stat().st_size


def test_ranks_say_no_more_than_rounded_scores_and_limits_rest_on_public_topics():
    write_jsonl("p.jsonl", [{"docid": topic, "text": fact} for topic, fact in FACTS.items()])
    pinned(private=["hidden-9"], passages="p.jsonl")
    limits = {"min_support": 0.9, "max_copied": 1, "primary": "nugget_all"}
    pin("first", out="b.toml", private_topics=["hidden-9"], overwrite=True, **limits)

    def citing(name, *said):
        return [
            cited((FACTS[s], [s]), topic=t, run=name) for t, s in zip(FACTS, said, strict=False)
        ]

    with Service("--benchmark=b.toml", "--decimals=0") as service:
        service.submit(citing("none", "open-2", "open-1"))
        service.submit(citing("half", "open-1", "open-1"))
        service.submit(run("uncited", *FACTS))
        board = service.settled()
        assert ranks(board) == [(1, "none", 0), (1, "half", 0), (None, "uncited", 1)]
        assert "below the floor" in service.ask("/leaderboard").text


def test_an_outage_and_a_changed_reference_only_delay(server):
    benchmark = pinned("openai/standin", api_base=server.url)
    with Service(benchmark, f"--api-base={server.url}") as service:
        server.behave = lambda request: Error(
            429, f"busy with {request.items}", {"Retry-After": 999}
        )
        job = service.submit(run("a", *FACTS)).json["id"]
        assert service.job(job, status="retrying")["result"] is None
        assert service.ask("/v1/leaderboard").json["entries"] == []
        shutil.copy("nuggets.jsonl", "kept")
        write_jsonl("nuggets.jsonl", [{"qid": topic, "nuggets": ["Other"]} for topic in FACTS])
        server.behave = lambda request: Say(request.verdicts("full"))
        until(lambda: "the benchmark pins" in service.log)
        shutil.copy("kept", "nuggets.jsonl")
        assert service.job(job)["result"]["scores"]["nugget_all"] == 1
    assert "Quokkas" not in "".join(service.seen)


def test_a_track_s_rules_are_checked_at_once():
    with Service(pinned(), "--track=rag24") as service:
        errors = service.submit(run("a")).json["errors"]
    assert (
        "the submission, line 3, field 'references': missing, and the track requires it" in errors
    )


def test_a_database_keeps_to_its_benchmark():
    pinned()
    store, benchmark = Store(Path("b.sqlite")), read_benchmark("b.toml")
    changed = benchmark.model_copy(update={"private_topics": ("open-1",)})
    store.bind(changed)
    store.bind(benchmark)
    with pytest.raises(InputError, match="another benchmark"):
        store.accept(changed, "red", "a", lines(run("a")), [])
    store.accept(benchmark, "red", "a", lines(run("a")), [])
    store.bind(benchmark.model_copy(update={"name": "new", "topics": benchmark.topics[::-1]}))
    with pytest.raises(InputError, match="differs in private_topics"):
        store.bind(changed)


def test_other_files_are_not_taken_for_the_database():
    Path("text").write_text("Not a database, and not to be overwritten.")
    Store(Path("later"))
    for name, change in (("other", "CREATE TABLE t (x)"), ("later", "PRAGMA user_version = 2")):
        with closing(sqlite3.connect(name)) as db:
            db.execute(change)
    for name, told in (("text", "not a database"), ("other", "another"), ("later", "Upgrade")):
        with pytest.raises(InputError, match=told):
            Store(Path(name))
