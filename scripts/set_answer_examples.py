"""Responses made from layouts, so that what they commit to is known."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

KINDS = (
    "Kenya, Norway, Chile, Vietnam, Ghana, Poland, Nepal, Cuba, Jordan, Fiji",
    "Ohio, Utah, Maine, Texas, Iowa, Nevada, Oregon, Idaho, Kansas, Vermont",
    "Ada Byrne, Tom Okafor, Lena Marsh, Raj Patel, Eva Lund, Omar Said, Kim Novak, Leo Tanaka",
    "Ashby, Brixton, Calder, Denholm, Elgin, Farley, Gorton, Hexham, Ilkley, Jarrow",
    "1961, 1974, 1983, 1988, 2003, 2007, 2012, 2016, 2019, 2021",
    "barley, oats, millet, rye, sorghum, quinoa, spelt, maize",
    "Red Harvest, Night Train, Glass Town, Silent Spring, Paper Moon, Iron Valley, Blue Hour",
)
OTHERS = (
    "the World Bank", "Reuters", "Marta Quill", "Orlen Games", "Stone Harbour", "the Annual Report",
    "Wikipedia", "Tarn Foundation", "Eurostat", "Hugo Brandt",
)  # fmt: skip
PHRASES = ("the highest output", "a growth rate above the average", "the largest share of votes")


def examples(each: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """The gold is drawn apart from the commitments, so that being right is no sign of anything."""
    chance = random.Random(seed)
    layouts = Path(__file__).with_name("set_answer_templates.txt").read_text().split("\n----\n")[1:]
    for layout in layouts * each:
        size = int(layout[0]) if layout[1:2] == " " and layout[0] in "01" else None
        layout = layout.strip()[0 if size is None else 2 :]
        names = chance.choice(KINDS).split(", ")
        chance.shuffle(names)
        size = chance.choice([1, 2, 2, 3, 4]) if size is None else size
        given, rejected = names[:size], names[size : size + chance.randint(1, 2)]
        further = names[-1:] if "{B" in layout else []
        slots = {"A": given, "B": further, "R": rejected, "r": rejected[:1]}
        slots["W"] = chance.sample(given + rejected, size + len(rejected))
        pool = given * 2 + further + rejected + names[-2:-1]
        gold = list(dict.fromkeys(chance.choices(pool, k=1 if size < 2 else chance.randint(1, 4))))
        phrase = chance.choice(PHRASES)
        yield {
            "problem": f"Which had {phrase}?" if chance.random() < 0.7 else "Which ones?",
            "gold": ", ".join(gold),
            "answer_type": "Single Answer" if len(gold) == 1 else "Set Answer",
            "answer": _filled(layout, slots, phrase, chance),
            "parts": {name: name in given + further for name in gold},
            "excessive": [name for name in given + further if name not in gold],
        }


def _filled(layout: str, slots: dict[str, list[str]], phrase: str, chance: random.Random) -> str:
    def fill(match: re.Match[str]) -> str:
        slot, form = match.groups()
        if slot in "xq":
            return phrase if slot == "q" else chance.choice(OTHERS)
        if form and "%" not in form:
            return form.join(slots[slot])
        items = [(form or "%,").replace("%", name) for name in slots[slot]]
        items = [item.replace("@", chance.choice(OTHERS)) for item in items]
        if form and not form.endswith(","):
            return (" " if form.endswith(".") and "#" not in form else "\n").join(items)
        *first, last = (item[:-1] for item in items)
        return " and ".join(filter(None, [", ".join(first), last]))

    text = re.sub(r"\{(\w)(?::([^{}]*))?\}", fill, layout).replace("\\n", "\n")
    return re.sub(r"(?<!#)#(?!#)", lambda _: f"{chance.uniform(1, 90):.1f}", text)
