import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from nuggetjudge import score
from tests.browser import chromium, page  # noqa: F401

WORDS = ["alpha", "bravo", "charlie", "delta", "<img src=x>echo"]
TOPICS = [f"t{number}" for number in range(12)]


def night(folder, number, broken=False, run="bot", words=WORDS, **options):
    """A noisy system. When it is broken, the topics of billing find next to nothing."""
    chance, answers = random.Random(number), []
    for place, topic in enumerate(TOPICS):
        category = "billing" if place % 2 else "shipping"
        rate = 0.05 if broken and category == "billing" else 0.85
        text = " ".join(["nothing", *(word for word in words if chance.random() < rate)])
        row = {"topic_id": topic, "query": f"<b>Why {topic}?", "answer": text, "category": category}
        answers.append({"run_id": run, **row})
    result = score(answers, nuggets=dict.fromkeys(TOPICS, words), model="lexical", **options)
    created = datetime(2026, 3, 1, 2, tzinfo=UTC) + timedelta(days=number)
    replace(result, created=created).save(folder)
    return folder


@pytest.fixture(scope="session")
def nights(tmp_path_factory):
    """Billing breaks on night 17. From night 26 the nuggets are others."""
    root = tmp_path_factory.mktemp("nights")
    for number in range(30):
        tags = {"commit": f"c{number}", "branch": "main" if number else "trial"}
        words = WORDS if number < 26 else WORDS[:3]
        night(root / f"n{number}", number, 17 <= number < 26, words=words, tag=tags)
    return root
