import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nuggetjudge
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.records.errors import Warnings
from tests.helpers import cli, warned, write_jsonl

MOON, SUN = "https://a.example/moon", "https://b.example/sun"


@pytest.fixture
def samples(data):
    return data / "agents" / "provider-responses"


def read(source):
    [answer] = read_inputs(source, Warnings()).answers
    return answer


def cites(answer):
    return [(s.text, [c.docid for c in s.citations]) for s in answer.sentences]


def chat(text, **message):
    choice = {"index": 0, "finish_reason": "stop"}
    choice["message"] = {"role": "assistant", "content": text, **message}
    return {
        "id": "c1",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [choice],
    }


def link(url, start, end, **more):
    place = {"start_index": start, "end_index": end}
    return {"type": "url_citation", "url_citation": {"url": url, "title": "T", **place, **more}}


def linked():
    first = f"Tides follow the Moon. ([a.example]({MOON}))"
    return chat(f"{first} The Sun helps.", annotations=[link(MOON, 23, len(first))])


def gemini(text, *supports, snake=False):
    body = {
        "candidates": [
            {
                "content": {"parts": [{"text": text}]},
                "groundingMetadata": {
                    "groundingChunks": [{"web": {"uri": url}} for url in (MOON, SUN)],
                    "groundingSupports": [
                        {"segment": {"startIndex": a, "endIndex": b}, "groundingChunkIndices": [i]}
                        for a, b, i in supports
                    ],
                },
            }
        ]
    }
    spelt = json.dumps(body)
    for letter in "MCSI" if snake else "":
        for word in ("grounding", "start", "end", "_chunk"):
            spelt = spelt.replace(word + letter, f"{word}_{letter.lower()}")
    return json.loads(spelt)


def test_all_samples_are_read_as_one_run(samples):
    answers = read_inputs(samples, Warnings()).answers
    assert len(answers) == 25
    assert {answer.run for answer in answers} == {"provider-responses"}
    assert not [c for answer in answers for c in answer.citations if c.dangling]
    assert [a.topic for a in answers if not a.text] == ["anthropic.pause-turn.pydantic.0"]
    cli("score", samples, "--model=lexical", "--out=out")


def test_every_cited_block_and_segment_lands_on_its_words(samples):
    checked = 0
    for path in [*samples.glob("anthropic*.json"), *samples.glob("gemini*.json")]:
        body, answer = json.loads(path.read_text()), read(path)
        pairs = [
            (block["text"], note["url"])
            for block in body.get("content", ())
            for note in block.get("citations") or ()
            if "url" in note
        ]
        for grounding in (c["groundingMetadata"] for c in body.get("candidates", ())):
            pairs += [
                (support["segment"]["text"], grounding["groundingChunks"][index]["web"]["uri"])
                for support in grounding["groundingSupports"]
                for index in support["groundingChunkIndices"]
            ]
        for claim, url in pairs:
            if "](http" in claim:
                continue  # Gemini grounds its own source list, which is no claim.
            citing = " ".join(text for text, urls in cites(answer) if url in urls)
            words = [word for word in claim.split() if word.isalpha()]
            assert sum(word in citing for word in words) >= 0.8 * len(words), (path.name, claim)
            checked += 1
    assert checked > 50


def test_quoted_text_is_kept_and_narration_is_not(samples):
    assert "Let me search" not in read(samples / "anthropic.web-search.vercel.json").text
    for name in ("anthropic.char-location.rubyllm", "anthropic.search-result-location.rubyllm"):
        result = nuggetjudge.score(samples / f"{name}.json", model="lexical", only="support")
        assert result.value("support_precision") == 1
        assert {judgment.source for judgment in result.judgments} == {"run"}
    for name in ("cohere.citations", "openai-responses.file-search"):
        answer = read(samples / f"{name}.vercel.json")
        assert answer.citations
        assert all(answer.passages[citation.docid].text for citation in answer.citations)


def test_an_annotated_link_belongs_to_the_sentence_before():
    assert cites(read(linked())) == [("Tides follow the Moon.", [MOON]), ("The Sun helps.", [])]


@pytest.mark.parametrize("snake", [False, True])
def test_gemini_counts_bytes(snake):
    first, second = "\n 月亮引起潮汐，这是常识。", "太阳也有作用。"
    cut, end = len(first.encode()), len((first + second).encode())
    answer = read(gemini(first + second + "风也有。", (2, cut, 0), (cut, end, 1), snake=snake))
    assert cites(answer) == [(first.strip(), [MOON]), (second, [SUN]), ("风也有。", [])]


def test_perplexity_counts_from_one_and_lists_more_than_it_cites():
    body = chat("The Sun helps.[2] Wind too [7].") | {"citations": [MOON, SUN]}
    assert [(c.docid, c.dangling) for c in read(body).citations] == [(SUN, False), ("[7]", True)]


def test_sources_without_a_place_leave_support_unknown():
    body = chat("Tides follow the Moon.", annotations=[link(MOON, 0, 0, content="Tides follow.")])
    result = nuggetjudge.score(body, model="lexical", ratings=False)
    assert result.value("support_recall") is None
    assert warned(result, "does not say which sentence")
    assert [j.item for j in result.judgments if j.judge == "credibility"] == [MOON]


def test_sdk_objects_are_read_like_their_json():
    from openai.types.chat import ChatCompletion

    made = ChatCompletion.model_validate(linked())
    for source in (made, [made], {"t": made}, {"topic_id": "t", "response": made}):
        assert cites(read(source)) == cites(read(linked()))


def test_litellm_objects_too(monkeypatch):
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    import litellm

    assert cites(read(litellm.ModelResponse(**linked()))) == cites(read(linked()))


def test_topics_of_bare_bodies():
    def topics(rows):
        return [a.topic for a in read_inputs(write_jsonl("q7.jsonl", rows), Warnings()).answers]

    assert topics([linked()]) == ["q7"]
    assert topics([linked(), linked()]) == ["0", "1"]
    assert topics([{"id": "b", "custom_id": "t9", "response": {"body": linked()}}]) == ["t9"]
    assert topics([{"id": "t3", "response": json.dumps(linked())}]) == ["t3"]


def test_a_link_meets_the_passage_with_that_url():
    passages = [{"docid": "d1", "url": MOON, "text": "Tides follow the Moon."}]
    answer = {"t": f"Tides follow the Moon ([source]({MOON}?utm_source=openai#:~:text=Tides))."}
    result = nuggetjudge.score(answer, passages=passages, model="lexical", only="support")
    assert result.value("support_recall") == 1


def test_titles_in_the_source_list_earn_no_nugget():
    report = f"Nobody knows [1].\n\n## Sources\n\n[1] Tides follow the Moon: {MOON}"
    nuggets = {"t": ["Tides follow the Moon"]}
    result = nuggetjudge.score({"t": report}, nuggets=nuggets, model="lexical", only="nuggets")
    assert result.value("nugget_all") == 0


_JUNK = st.sampled_from([None, -1, 10**9, 1.5, True, "", "x", [], [1], [None], {}, {"a": 1}])


@given(st.data())
def test_a_damaged_body_is_read_or_refused(draw):
    blocks = [{"type": "text", "text": "Yes.", "citations": [{"url": MOON, "cited_text": "Yes"}]}]
    note = {"start": 0, "end": 4, "sources": [{"id": "d", "document": {"text": "Yes"}}]}
    bodies = [
        linked(),
        gemini("Yes.", (0, 4, 0)),
        {"type": "message", "content": blocks},
        {"output": [{"type": "message", "content": [{"text": "Yes.", "annotations": [{}]}]}]},
        {"message": {"role": "assistant", "content": "Yes.", "citations": [note]}},
    ]
    body = node = draw.draw(st.sampled_from(bodies))
    while True:
        key = draw.draw(st.sampled_from([*node] if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and draw.draw(st.integers(0, 5))):
            break
        node = node[key]
    node[key] = draw.draw(_JUNK)
    try:
        answer = read({"topic_id": "t", "answer": body})
    except nuggetjudge.InputError as error:
        assert "record 1" in str(error)
    else:
        assert answer.sentences is not None


def test_a_bare_bibliography_is_rated_and_supports_nothing():
    url = "https://www.noaa.gov/tides"
    report = {"t": f"Tides follow the Moon.\n\n## Sources\n\n- [Tides]({url})"}
    passages = {url: "Tides follow the Moon."}
    result = nuggetjudge.score(report, passages=passages, model="lexical", ratings=False)
    assert result.value("support_precision") == 0
    assert result.value("credibility") > 0.7


def test_read_shows_each_sentence_with_its_source():
    shown = cli("read", write_jsonl("q.json", [linked()]))
    assert shown.index("Tides follow the Moon.") < shown.index(MOON) < shown.index("The Sun helps.")
