"""`--graded` and `--panel`."""

import json
import math
import re

import pytest

from nuggetjudge import InputError, Scores, score
from tests.engines.providers import Provider, openai, openai_error
from tests.helpers import warned
from tests.standin import Error, Say

GRADED = json.dumps({"i1": {"reason": "r", "evidence": "", "label": "partial", "belief": 70}})


def with_probabilities(**chances):
    top = [{"token": token, "logprob": math.log(p), "bytes": None} for token, p in chances.items()]
    tokens = [
        {"token": token, "logprob": 0, "bytes": None, "top_logprobs": top * (token == "part")}
        for token in re.split("(part)", GRADED)
    ]
    return openai(GRADED, logprobs={"content": tokens})


def test_token_probabilities_are_used_where_the_provider_has_them():
    with Provider() as provider:
        provider.behave = lambda request: with_probabilities(part=0.5, full=0.3, maybe=0.2)
        (judgment,) = provider.score("openai/unlisted", graded=True).judgments
    assert judgment.label == "partial"
    assert judgment.probabilities == pytest.approx({"full": 0.375, "partial": 0.625, "none": 0})


def test_without_them_the_stated_belief_is_used():
    refusal = openai_error(400, "logprobs are not supported with this model")
    with Provider() as provider:
        provider.behave = lambda r: refusal if "logprobs" in r.body else openai(GRADED)
        result = provider.score("openai/unlisted", answers=3, graded=True, concurrency=1)
    assert [j.probabilities for j in result.judgments] == [{"none": 0.3, "full": 0.7}] * 3
    assert len(provider.requests) == 4


@pytest.mark.parametrize("belief", [None, -1, 0.7, 250, "high"])
def test_a_belief_off_the_scale_is_no_verdict(server, belief):
    server.behave = lambda request: Say({"i1": {"label": "full", "belief": belief}})
    llm = {"model": "openai/standin", "api_base": server.url, "graded": True}
    assert not score({"t": "Text."}, nuggets={"t": ["a"]}, **llm).complete


def panel(server, members="openai/harsh,lexical", **options):
    llm = {"model": "openai/kind", "panel": members, "api_base": server.url}
    nuggets = {"t": ["Bees sting", "Owls hoot"]}
    return score({"t": "Bees sting."}, nuggets=nuggets, **llm | options)


def by_name(request):
    return Say(request.verdicts("full" if request.body["model"] == "kind" else "none"))


def test_a_panel_votes_and_keeps_each_members_verdict(server):
    server.behave = by_name
    assert warned(panel(server, out="out"), "members of the panel disagree")
    bees, owls = Scores.load("out").judgments
    assert (bees.label, owls.label) == ("full", "none")
    assert [(vote.rater, vote.label) for vote in owls.votes] == [
        ("openai/kind", "full"),
        ("openai/harsh", "none"),
        ("lexical", "none"),
    ]
    assert panel(server, members=None).summary.usage.calls == 0


def test_a_member_that_fails_fails_the_item(server):
    refusal = Error(400, "Blocked by the content filter")
    server.behave = lambda request: refusal if request.body["model"] == "harsh" else None
    assert all(j.reason.startswith("openai/harsh: ") for j in panel(server).judgments)


def test_a_panel_has_one_cap_and_no_member_twice(server):
    result = panel(server, "openai/harsh,openai/third", price=(10, 10), max_cost=0.02)
    assert not result.complete
    assert 0 < result.summary.usage.cost <= 0.02
    with pytest.raises(InputError, match="twice"):
        panel(server, "openai/kind")
