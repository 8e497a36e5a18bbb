"""Answers built from real gold answers, so that their F1 is known from how they were made."""

import csv
import random
import re

PLAIN_PART = re.compile(r"(?:[A-Z0-9][\w'’-]*)(?: (?:of |de |the )?[A-Z0-9][\w'’-]*){0,4}")
MONTH = re.compile(r"\b(Jan|Feb|Mar|Apr|May|June?|July?|Aug|Sep|Oct|Nov|Dec)\w* \d{1,2}\b|\bJr\b")


def joined(parts):
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def lines(form, parts):
    return "\n".join(form.format(n=n, part=part) for n, part in enumerate(parts, 1))


FORMS = {
    "commas": ", ".join,
    "prose": lambda parts: f"Based on the sources, the ones that qualify are {joined(parts)}.",
    "subject": lambda parts: f"According to the data, {joined(parts)} met all the criteria.",
    "bullets": lambda parts: "I found the following:\n\n" + lines("- {part}", parts),
    "numbered": lambda parts: lines("{n}. **{part}** – confirmed by the report [{n}]", parts),
    "table": lambda parts: (
        "| # | Name | Note |\n|---|---|---|\n" + lines("| {n} | {part} | ok |", parts)
    ),
    "marked": lambda parts: (
        "I searched Wikipedia, Reuters and the Annual Report. Some figures were unclear.\n\n"
        f"**Final answer:** {'; '.join(parts)}\nConfidence: 80%"
    ),
    "closing": lambda parts: (
        "First I listed the candidates from the Official Register. Then I applied each of the "
        "filters in turn.\n\nSeveral sources disagree, so I used the latest.\n\n"
        f"Therefore, the answer is {joined(parts)}."
    ),
}


def plain_gold(path):
    """The rows whose parts are beyond doubt: short names or numbers, with only commas between."""
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    gold = {}
    for number, row in enumerate(rows):
        parts = row["answer"].strip().removesuffix(".").split(", ")
        plain = all(map(PLAIN_PART.fullmatch, parts)) and not MONTH.search(row["answer"])
        sized = len(parts) == 1 or row["answer_type"] == "Set Answer"
        if plain and sized and len(set(parts)) == len(parts) and parts != ["None"]:
            gold[str(number)] = parts
    return gold


def seeded_answers(gold, seed):
    """One run for each form, and the F1 of each answer by run and topic."""
    chance, pool = random.Random(seed), sorted({part for parts in gold.values() for part in parts})
    answers, expected = [], {}
    for form, write in FORMS.items():
        for topic, parts in gold.items():
            kept = chance.sample(parts, chance.choice([len(parts), chance.randint(0, len(parts))]))
            words = set(" ".join(parts).lower().split())
            others = [p for p in chance.sample(pool, 20) if not words & set(p.lower().split())]
            added = others[: chance.choice([0, 0, 1, 2]) or (not kept)]
            given = kept + added + chance.sample(kept, min(len(kept), chance.choice([0, 0, 1])))
            chance.shuffle(given)
            answers.append({"run_id": form, "topic_id": topic, "answer": write(given)})
            expected[form, topic] = 2 * len(kept) / (len(kept) + len(added) + len(parts))
    return answers, expected


def misses(result, expected):
    frame = result.to_frame().query("measure == 'set_f1' and topic != 'all'")
    found = {(row.run, row.topic): row.value for row in frame.itertuples()}
    return [key for key, value in expected.items() if abs(found[key] - value) > 1e-9]
