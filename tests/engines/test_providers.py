"""What hosted providers really send, replayed from loopback through real litellm."""

import json
import os
import socket
from pathlib import Path

import pytest

from nuggetjudge import EngineError, InputError, score
from tests.engines.providers import (
    AZURE,
    BEDROCK,
    CLAUDE,
    GEMINI,
    OLLAMA,
    OPENAI,
    OPENROUTER,
    Provider,
    Raw,
    anthropic,
    anthropic_error,
    gemini,
    gemini_blocked,
    gemini_error,
    gemini_quota,
    ollama,
    openai,
    openai_error,
)
from tests.helpers import warned

REPORT = " ".join(f"Finding number {n} stands here." for n in range(1690))


@pytest.fixture
def provider(monkeypatch):
    """Any other host is refused before it is looked up, and fails the test."""
    for name in ("GEMINI", "ANTHROPIC", "AZURE", "OPENROUTER"):
        monkeypatch.setenv(f"{name}_API_KEY", "not-a-real-key")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    look_up, others = socket.getaddrinfo, []

    def only_loopback(host, *more, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            others.append(host)
            raise socket.gaierror
        return look_up(host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    with Provider() as server:
        yield server
    assert others == []


def test_geminis_limit_a_minute_is_waited_out_as_told(provider, clock):
    provider.behave = lambda r: gemini_quota("PerMinute", delay="40s") if clock.now < 40 else None
    assert provider.score(GEMINI).complete
    assert len(provider.requests) == 2
    assert clock.now < 42


STOPS = {
    "daily quota": (GEMINI, gemini_quota("PerDay"), "used up.*GEMINI_API_KEY"),
    "zero quota": (GEMINI, gemini_quota("PerMinute", limit=0), "used up.*GEMINI_API_KEY"),
    "wrong key": (
        GEMINI,
        gemini_error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
        "Check GEMINI_API_KEY",
    ),
    "location": (
        GEMINI,
        gemini_error(400, "FAILED_PRECONDITION", "User location is not supported for the API use."),
        "account or location",
    ),
    "spend limit": (
        CLAUDE,
        anthropic_error(
            400, "invalid_request_error", "You have reached your specified API usage limits."
        ),
        "spending limit.*ANTHROPIC_API_KEY",
    ),
    "model": (
        BEDROCK,
        Raw({"message": "The provided model identifier is invalid."}, 400),
        "--model",
    ),
}


@pytest.mark.parametrize("kind", STOPS)
def test_what_no_retry_can_mend_stops_the_run_at_once(provider, monkeypatch, kind):
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"):
        monkeypatch.setenv(f"AWS_{name}", "not-a-real-key")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    model, reply, message = STOPS[kind]
    provider.behave = lambda request: reply
    with pytest.raises(EngineError, match=message):
        provider.score(model, answers=10, concurrency=1)
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        (CLAUDE, anthropic_error(529, "overloaded_error", "Overloaded")),
        (GEMINI, gemini_error(503, "UNAVAILABLE", "The model is overloaded. Try again later.")),
    ],
)
def test_two_minutes_of_overload_lose_no_task(provider, clock, model, reply):
    provider.behave = lambda request: reply if clock.now < 120 else None
    assert provider.score(model, answers=12).value("nugget_all") == 1
    assert len(provider.requests) <= 12 + 8 + 15


REFUSALS = {
    "anthropic": (CLAUDE, anthropic("", "refusal"), "refus"),
    "gemini": (GEMINI, gemini("", "SAFETY"), "SAFETY"),
    "gemini's prompt": (GEMINI, gemini_blocked("PROHIBITED_CONTENT"), "PROHIBITED_CONTENT"),
    "openai": (OPENAI, openai(None, refusal="I cannot help with that."), "cannot help"),
    "azure": (AZURE, openai(None, "content_filter"), "content_filter"),
}


@pytest.mark.parametrize("kind", REFUSALS)
def test_a_refusal_costs_one_request_and_names_its_cause(provider, kind):
    model, reply, cause = REFUSALS[kind]
    provider.behave = lambda request: reply
    result = provider.score(model)
    (judgment,) = result.judgments
    assert judgment.status == "failed"
    assert "refuses this content" in judgment.reason
    assert cause in judgment.reason
    assert len(provider.requests) == 1
    assert result.summary.usage.input_tokens == 500


def test_after_recitation_it_asks_without_quotes(provider):
    provider.behave = lambda r: gemini("", "RECITATION") if r.has("copied exactly") else None
    assert provider.score(GEMINI).complete
    assert len(provider.requests) == 2


TOO_LONG = {
    OPENAI: openai_error(
        429,
        "Request too large for gpt-5.4-mini on tokens per min (TPM): Limit 10000, Requested 14000.",
        "rate_limit_exceeded",
    ),
    AZURE: openai_error(
        400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded"
    ),
    OPENROUTER: openai_error(400, "This endpoint's maximum context length is 8192 tokens.", 400),
}


@pytest.mark.parametrize("model", TOO_LONG)
def test_a_report_goes_whole_and_shrinks_only_when_refused(provider, model):
    assert not warned(provider.score(model, text=REPORT), "windows")
    assert len(provider.requests) == 1
    provider.behave = lambda r: TOO_LONG[model] if len(str(r.body)) > 40_000 else None
    result = provider.score(model, text=f"Again. {REPORT}")
    assert result.complete
    assert warned(result, "windows")
    assert len(provider.requests) == 1 + 3


def test_openrouters_own_bill_keeps_the_cap(provider):
    provider.behave = lambda request: openai(usage={"cost": 0.03})
    result = provider.score(OPENROUTER, answers=12, max_cost=0.1)
    assert result.summary.usage.cost == pytest.approx(0.03 * len(provider.requests))
    assert 0.05 < result.summary.usage.cost <= 0.13


def test_ollamas_output_at_the_limit_is_a_cut(provider):
    def behave(request):
        limit = request.body["options"]["num_predict"]
        return ollama("", limit) if limit < 2000 else None

    provider.behave = behave
    assert provider.score(OLLAMA).complete
    assert len(provider.requests) == 2


def test_a_refused_bound_is_dropped_and_the_schema_kept(provider):
    entry = {"text": "Oslo", "reason": "It says so.", "evidence": "", "label": "found"}
    refusal = gemini_error(400, "INVALID_ARGUMENT", "Request contains an invalid argument.")
    valid = gemini(json.dumps({"list": [entry]}))
    provider.behave = lambda request: refusal if request.has("maxItems") else valid
    gold = [{"id": "t", "problem": "Which city?", "answer": "Oslo", "answer_type": "Single Answer"}]
    result = score({"t": "It is Oslo."}, gold=gold, model=GEMINI, api_base=provider.url)
    assert result.value("set_f1") == 1
    first, second = provider.requests
    assert first.has("maxItems")
    assert "schema" in " ".join(second.body["generationConfig"]).lower()


def test_a_dripping_reply_is_cut_off_and_asked_again(provider):
    provider.score(OPENAI, text="The first request is slow to set up.")
    provider.behave = lambda request: Raw({}, drip=0.05) if request.number == 1 else None
    assert provider.score(OPENAI, timeout=1).complete
    assert len(provider.requests) >= 3


@pytest.mark.parametrize("honest", [0, 3, 12])
@pytest.mark.parametrize("tokens", [20_000, 120_000])
def test_a_server_that_bills_past_the_limit_overruns_the_cap_by_one_request(
    provider, honest, tokens
):
    dear = openai(usage={"completion_tokens": tokens})
    provider.behave = lambda request: dear if request.number >= honest else None
    result = provider.score("openai/unlisted", answers=30, max_cost=0.1, price=(1, 2))
    assert not result.complete
    assert result.summary.usage.cost <= 0.1 + (500 + 2 * tokens) / 1e6


def test_a_generous_cap_lets_requests_ramp_up(server):
    server.latency = 0.2
    rows = {str(n): f"Answer {n}." for n in range(24)}
    llm = {"model": "openai/unlisted", "api_base": server.url, "price": (1, 2), "max_cost": 5}
    assert score(rows, nuggets=dict.fromkeys(rows, ("A fact",)), **llm).complete
    assert server.requests[1].time - server.requests[0].time >= 0.2
    assert server.most_in_flight > 1


def test_limits_a_minute_are_kept(provider, clock):
    times = []
    provider.behave = lambda request: times.append(clock.now)
    assert provider.score(OPENAI, answers=5, requests_per_minute=2, concurrency=1).complete
    assert [time // 60 for time in times] == [0, 0, 1, 1, 2]
    options = {"text": "word " * 3000, "tokens_per_minute": 9000, "concurrency": 1}
    assert provider.score(AZURE, answers=3, **options).complete
    assert [(time - times[5]) // 60 for time in times[5:]] == [0, 1, 2]


def test_claude_is_told_which_prefix_to_cache(provider):
    provider.score(CLAUDE, answers=2)
    first, second = (request.body["system"] for request in provider.requests)
    assert first == second
    assert first[-1]["cache_control"] == {"type": "ephemeral"}


def test_gemini_3_is_not_held_at_temperature_0(provider):
    result = provider.score(GEMINI)
    assert provider.requests[0].body["generationConfig"].get("temperature", 1) == 1
    assert "temperature=default" in result.summary.signature["nuggets"]


def test_a_dry_run_counts_thinking(provider):
    low, high = (
        provider.score(GEMINI, dry_run=True, model_option={"reasoning_effort": effort})
        for effort in ("low", "high")
    )
    assert 300 < low.summary.usage.output_tokens < high.summary.usage.output_tokens
    assert low.summary.usage.cost < high.summary.usage.cost


def test_an_option_is_sent_and_enters_the_signature_and_the_cache_key(provider):
    chosen = [{}, {"temperature": 0.7}, {"top_p": 0.5}, {"extra_body": {"seed": 3}}]
    chosen += [{"extra_headers": {"X-Model-Route": "canary"}}]
    results = [provider.score("openai/unlisted", model_option=option) for option in chosen]
    assert len({result.summary.signature["nuggets"] for result in results}) == 5
    _, warm, narrow, seeded, _ = (request.body for request in provider.requests)
    assert (warm["temperature"], narrow["top_p"], seeded["seed"]) == (0.7, 0.5, 3)


@pytest.mark.parametrize("model", [OPENAI, CLAUDE, AZURE, GEMINI])
def test_reasoning_is_turned_on_even_where_it_rules_out_our_temperature(provider, model):
    message = "`temperature` may only be set to 1 when thinking is enabled."
    refusal = anthropic_error(400, "invalid_request_error", message)
    provider.behave = lambda request: refusal if "temperature" in request.body else None
    thinking = {"thinking": {"type": "enabled", "budget_tokens": 2000}}
    option = thinking if model == CLAUDE else {"reasoning_effort": "high"}
    result = provider.score(model, model_option=option)
    assert result.complete
    assert provider.requests[-1].has("2000" if model == CLAUDE else "high")
    assert "temperature=default" in result.summary.signature["nuggets"]


def test_litellms_warnings_are_not_repeated_for_every_request(provider, caplog):
    provider.score(GEMINI, model_option={"temperature": 0.2})
    assert provider.requests[0].body["generationConfig"]["temperature"] == 0.2
    assert [record for record in caplog.records if record.name == "LiteLLM"] == []


def test_an_option_that_is_refused_stops_the_run(provider):
    provider.behave = lambda request: openai_error(400, "Unsupported parameter: 'top_p'")
    with pytest.raises(EngineError, match="rejects --model-option top_p"):
        provider.score("openai/unlisted", model_option={"top_p": 0.5})
    provider.behave = lambda request: openai_error(400, "'temperature' does not support 0.5")
    with pytest.raises(EngineError, match="rejects --model-option temperature"):
        provider.score("openai/unlisted", model_option={"temperature": 0.5})
    with pytest.raises(InputError, match="--timeout"):
        provider.score(OPENAI, model_option={"timeout": 5})


def test_a_secret_option_is_sent_and_written_nowhere(provider, caplog):
    def options(secret):
        headers = {"Helicone-Auth": f"Bearer a-{secret}", "X-Gateway": f"b-{secret}"}
        return {"model_option": {"api_key": f"c-{secret}", "extra_headers": headers}}

    provider.behave = lambda r: openai_error(400, str(r.headers)) if r.has("answer. 1") else None
    first = provider.score("openai/unlisted", answers=2, out="out", **options("hunter22"))
    assert all(f"{letter}-hunter22" in str(provider.requests[0].headers) for letter in "abc")
    assert first.summary.counts["failed"] == 1
    assert "hunter22" not in f"{caplog.text} {first.summary} {first.settings}"
    assert not any(b"hunter22" in p.read_bytes() for p in Path().rglob("*") if p.is_file())
    again = provider.score("openai/unlisted", **options("another-one"))
    assert again.summary.usage.calls == 0
