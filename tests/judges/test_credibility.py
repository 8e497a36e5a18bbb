from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuggetjudge import InputError, score
from nuggetjudge.judges.credibility.rating import Cited, Rater
from tests.helpers import cited, warned
from tests.standin import Say

CDC, POST, UNKNOWN = "https://cdc.gov/flu", "https://reddit.com/r/flu/1", "https://qzv.example/a"


def scored(*urls, **options):
    answer = cited(*(("Flu spreads in winter.", [url]) for url in urls))
    return score(answer, **{"model": "lexical", "ratings": False} | options)


def values(*urls, **options):
    judgments = scored(*urls, **options).judgments
    found = {j.item: j.value for j in judgments if j.judge == "credibility"}
    return [found[url] for url in urls]


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize(
    "pages",
    [
        "nhs.uk/flu webmd.com/flu reddit.com/r/flu/1",
        "mayoclinic.org/a healthline.com/a me.blogspot.com/a miracle-detox.com",
        "sec.gov/a investopedia.com/a medium.com/@me/stocks tiktok.com/@me",
        "rhs.org.uk/roses en.wikipedia.org/wiki/Rose forums.roses.com/t/1",
        "mit.edu/a mit.edu/~me/a mit-edu.github.io",
        "forbes.com/a forbes.com/sites/me/a",
        "mayoclinic.org/a de.wikipedia.org/wiki/A de.wikipedia.org/wiki/Benutzer:A",
        "learn.microsoft.com/en-us/a learn.microsoft.com/en-us/answers/questions/1",
        "mayoclinic.org/a connect.mayoclinic.org/discussion/a",
        "doi.org/10.1000/1 doi.org/10.48550/1 doi.org/10.5281/1",
    ],
)
def test_ordinary_pages_fall_in_order(request, pages, published):
    if published:
        request.getfixturevalue("data")
    found = values(*(f"https://{page}" for page in pages.split()), ratings=published)
    assert found == sorted(set(found), reverse=True)


def test_standing_passes_to_no_look_alike():
    hosts = (
        "cdc.gov.qzv.com cdc-gov.com notnature.com nature.com.co cdc.gov@qzv.com "
        "qzv.com\\@cdc.gov qzv.com/cdc.gov n\u0430ture.com reuterstimes.com gov.github.io "
        "web.archive.org/web/2020/https://qzv.com"
    )
    assert all((v or 0) < 0.4 for v in values(*(f"https://{host}/a" for host in hosts.split())))


def test_a_copy_or_redirect_is_rated_as_its_original():
    assert values(f"https://web.archive.org/web/2020id_/{CDC}", "https://www.gov.uk/a") == [0.9] * 2
    short = Cited("https://bit.ly/a", "https://bit.ly/a")
    assert (Rater().rate(short).value, Rater().rate(short, CDC).value) == (None, 0.9)
    gemini = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/a"
    assert Rater().rate(Cited(gemini, gemini, "cdc.gov")).value == 0.9


def test_spellings_earn_nothing_and_unknown_is_not_bad():
    again = [f"{CDC}#a", f"{CDC}/?x=1", "http://WWW.cdc.gov:80/a/../%66lu"]
    expected = {"": 0.6, "_rated": 2 / 3, "_low": 0.5, "_diversity": 2 / 3}
    for result in (scored(CDC, POST, UNKNOWN), scored(CDC, POST, UNKNOWN, *again)):
        assert {n: result.value(f"credibility{n}") for n in expected} == pytest.approx(expected)
        assert [j.item for j in result.judgments if j.status == "unavailable"] == [UNKNOWN]


def test_an_answer_without_sources_scores_worst():
    result = score(
        [cited(("A.", [CDC])), cited(("A.", []), topic="u")], model="lexical", ratings=False
    )
    found = [result.value(f"credibility{name}") for name in ("", "_rated", "_low")]
    assert found == pytest.approx([0.45, 0.5, 0.5])


def test_a_sentence_needs_support_from_the_credible_source():
    text = "Flu spreads in winter."
    passages = [{"docid": d, "text": text, "url": url} for d, url in (("a", CDC), ("b", POST))]
    answer = cited((text, ["b", "a"]), (text, ["b"]), ("Cats purr.", ["a"]), (text, []))
    result = score(answer, passages=passages, model="lexical", ratings=False)
    assert result.value("credibility_supported") == 0.25


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.csv", "Domain;Tier\ngov;low\ncdc.gov/flu;0,6\nd1;High\n"),
        ("p.json", '{"*.gov": 0.3, "https://www.cdc.gov/flu/": 0.6, "d*": 1}'),
        ("p.yaml", "low: [.gov]\nsources:\n  - {source: cdc.gov/flu, rating: 0.6}\nd1: high\n"),
        ("p.toml", '[domains]\ngov = "low"\n"cdc.gov/flu" = 0.6\nd1 = 1\nqzv.org = 0\n'),
    ],
)
def test_the_narrowest_entry_of_a_policy_decides(name, text):
    Path(name).write_text(text)
    found = values(CDC, f"{CDC}oride", "d1#2", "x", source_policy=name)
    assert found == [0.6, 0.3, 1, None]


@pytest.mark.parametrize("row", ["b.org,7", "b.org,", "a.org,low", "b.*.org,low"])
def test_a_bad_policy_names_its_line(row):
    Path("p.csv").write_text(f"source,rating\na.org,high\n{row}\n")
    with pytest.raises(InputError, match=r"p\.csv, line 3"):
        scored(CDC, source_policy="p.csv")


def test_absent_lists_warn_and_change_the_signature(data, monkeypatch, tmp_path):
    listed = scored("https://infowars.com/a", CDC, ratings=True)
    monkeypatch.setenv("NUGGETJUDGE_DATA", str(tmp_path))
    absent = scored("https://infowars.com/a", CDC, ratings=True)
    assert warned(absent, "without the published ratings")
    assert (listed.value("credibility_low"), absent.value("credibility_low")) == (0.5, 0)
    assert absent.summary.signature == scored(POST).summary.signature != listed.summary.signature


def test_an_llm_reads_the_page_but_never_overrides_the_policy(server):
    server.behave = lambda request: Say(request.verdicts("good"))
    passages = [{"docid": url, "text": f"On {url}."} for url in (CDC, POST, UNKNOWN)]
    llm = {"model": "openai/standin", "api_base": server.url, "only": ["credibility"]}
    policy = {"reddit.com": 0.1}
    found = values(CDC, POST, UNKNOWN, f"{CDC}2", passages=passages, source_policy=policy, **llm)
    assert found == [0.8, 0.1, 0.7, 0.9]
    assert len(server.requests) == 2


@given(st.lists(st.sampled_from([*"./@:[]%\\?#~ \0é", "www.", "gov", "a", "80"])).map("".join))
def test_any_address_is_rated_or_explained(rest):
    rating = Rater().rate(Cited(f"https://{rest}", f"https://{rest}"))
    assert rating.reason
    assert rating.value is None or 0 <= rating.value <= 1
