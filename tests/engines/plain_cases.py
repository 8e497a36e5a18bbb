"""Short plain cases whose right label is beyond doubt, for tests and the agreement table."""

from collections import defaultdict
from pathlib import Path

from nuggetjudge import score

KINDS = ("true", "negated", "renumbered", "reversed", "word list")


def full_credit(name, judge, **options):
    """By kind of claim, whether each case got full credit."""
    lines = Path(__file__).with_name(name).read_text().splitlines()
    rows = [line.split(" | ") for line in lines if not line.startswith("#")]
    cases = {
        f"{kind}/{number}".replace(" ", "_"): (text, claim, true)
        for number, (text, true, *wrong) in enumerate(rows)
        for kind, claim in zip(KINDS, (true, *wrong), strict=True)
        if claim != "-"
    }
    if judge == "support":
        answers = {t: [{"text": claim, "citations": [t]}] for t, (_, claim, _) in cases.items()}
        references = {"passages": {topic: text for topic, (text, _, _) in cases.items()}}
    else:  # It is the answer that games a nugget, so the word list stands there.
        pairs = {t: (c[1], c[2]) if t.startswith("word") else c[:2] for t, c in cases.items()}
        answers = {topic: answer for topic, (answer, _) in pairs.items()}
        references = {"nuggets": {topic: [nugget] for topic, (_, nugget) in pairs.items()}}
    found = defaultdict(dict)
    for judgment in score(answers, **references, **options).judgments:
        kind = judgment.topic.partition("/")[0].replace("_", " ")
        found[kind][cases[judgment.topic][1]] = judgment.label == "full"
    return found
