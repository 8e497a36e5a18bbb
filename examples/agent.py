"""A search agent that picks its queries with the critic and checks its drafts with `reflect`.

Without --model it copies sentences where an LLM would write, so that it runs with no key.
"""

import argparse
import json
import os
from pathlib import Path

import bm25s

import nuggetjudge

CORPUS = Path(__file__).with_name("demo") / "passages.jsonl"
PASSAGES = [json.loads(line) for line in CORPUS.read_text(encoding="utf-8").splitlines()]
QUESTIONS = {
    "tides": "Why are there two high tides a day?",
    "sourdough": "What makes sourdough bread rise and taste sour?",
}
Json = dict[str, object]
index = bm25s.BM25()
index.index(bm25s.tokenize([p["text"] for p in PASSAGES], show_progress=False), show_progress=False)


def search(query: str) -> list[dict[str, str]]:
    ranks, _ = index.retrieve(bm25s.tokenize(query, show_progress=False), k=2, show_progress=False)
    return [PASSAGES[rank] for rank in ranks[0]]


def write(prompt: str, otherwise: str, llm: dict[str, str]) -> str:
    if llm["model"] in ("local", "lexical"):
        return otherwise
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # Or it downloads a price list.
    import litellm

    reply = litellm.completion(messages=[{"role": "user", "content": prompt}], max_tokens=60, **llm)
    return (reply.choices[0].message.content or "").strip() or otherwise


def answer(question: str, llm: dict[str, str], steps: int) -> list[Json]:
    """Returns the conversation, in the form of OpenAI's chat."""
    messages: list[Json] = [{"role": "user", "content": question}]
    history, found, draft = [], {}, ""
    candidates = [question, write(f"Write a short search query for: {question}", question, llm)]
    for step in range(steps):
        query = nuggetjudge.rank_actions(question, history, candidates, **llm)[0].query
        hits = search(query)
        history.append({"query": query, "results": hits})
        found |= {hit["docid"]: hit["text"] for hit in hits}
        call = {"name": "search", "arguments": json.dumps({"query": query})}
        messages += [
            {"role": "assistant", "tool_calls": [{"id": f"c{step}", "function": call}]},
            {"role": "tool", "tool_call_id": f"c{step}", "content": json.dumps(hits)},
        ]
        draft = " ".join(
            write(f"{text}\n\nAnswer in one sentence: {question}", text.split(". ")[0], llm).rstrip(
                "."
            )
            + f" [{docid}]."
            for docid, text in found.items()
        )
        doubts = nuggetjudge.reflect(draft, found, question=question, **llm)
        print(f"searched: {query!r}; {len(doubts)} unsupported claims")
        if not doubts:
            break
        candidates = [doubt.query for doubt in doubts[:2]]
    return [*messages, {"role": "assistant", "content": draft}]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="where the trajectories go, as JSON Lines")
    parser.add_argument("--model", default="local")
    parser.add_argument("--api-base")
    parser.add_argument("--steps", type=int, default=3)
    given = parser.parse_args()
    llm = {"model": given.model} | ({"api_base": given.api_base} if given.api_base else {})
    rows = [{"topic_id": t, "messages": answer(q, llm, given.steps)} for t, q in QUESTIONS.items()]
    given.out.write_text("".join(json.dumps(row) + "\n" for row in rows))
