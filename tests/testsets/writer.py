"""A stand-in's replies to every task of `questions`, on a corpus of made-up boats."""

import re

from tests.extraction.extractor import entry, word
from tests.standin import Say


def boat(number):
    """Its yard is named in the next boat's document too."""
    name, yard, other = word(number + 100), word(number + 200), word(number + 199)
    return (
        f"The {name} was built by {yard}. The {name} carries {number + 10} {word(number + 300)}. "
        f"The {name} calls at {word(number + 400)} and {word(number + 500)}. "
        f"{other} opened in {1900 + number}."
    )


def corpus(size=12):
    return {f"boat {number}.txt#0": boat(number) for number in range(size)}


def stage(request):
    system = request.body["messages"][0]["content"]
    marks = {
        "fact": "a single fact",
        "multi_hop": "Find an entity",
        "set": "closed set",
        "long_form": "needs a paragraph",
        "unanswerable": "admits",
        "quotes": "Check each strictly",
        "closed": "from your own knowledge",
        "open": "from the passages alone",
        "agreement": "Decide for each part",
    }
    return next(name for name, mark in marks.items() if mark in " ".join(system.split()))


def written(kind, passages):
    name, yard, load, *ports = re.search(
        r"The (\w+) was built by (\w+)\. .*? carries (\d+ \w+)\. .*? at (\w+) and (\w+)", passages
    ).groups()
    opened = re.search(rf"{yard} opened in (\d+)", passages)
    facts = [f"built by {yard}", f"carries {load}", f"calls at {ports[0]}"]
    question, parts = {
        "fact": (f"What load has {name}?", [(load, load, "answer")]),
        "set": (f"Where does {name} stop?", [(port, port, "answer") for port in ports]),
        "long_form": (f"Describe {name}", [(fact, fact, "vital") for fact in facts]),
        "unanswerable": (f"Who owns {name}?", [("the owner", "", "lacking")]),
        "multi_hop": (
            f"When did the builder of {name} start?",
            [(yard, "", "link"), (facts[0], facts[0], "hop")]
            + ([(opened[1], opened[0], "answer")] if opened else []),
        ),
    }[kind]
    return [entry(question, "", "question"), *(entry(*part) for part in parts)]


def listed(*texts, label="answer"):
    return Say({"list": [entry(text, "", label) for text in texts]})


def behave(request):
    material, name = request.material, stage(request)
    if name == "quotes":
        return Say(request.verdicts("supported"))
    if name == "closed":
        return listed()
    if name == "agreement":
        reply, gold = material["reply"].splitlines(), request.items
        found = {
            key: {"reason": "", "evidence": "", "label": "given" if text in reply else "lacking"}
            for key, text in gold.items()
        }
        return Say(
            found | listed(*(t for t in reply if t not in gold.values()), label="extra").content
        )
    if name != "open":
        return Say({"list": written(name, material["passages"])})
    question, passages = material["question"], material["passages"]
    kinds = {"What": "fact", "Where": "set", "Describe": "long_form", "When": "multi_hop"}
    start = passages.index(f"The {re.search(r'z[a-z]+o', question)[0]} was")
    entries = written(kinds.get(question.split()[0], "unanswerable"), passages[start:] + passages)
    return listed(*(e["text"] for e in entries if e["label"] in ("answer", "vital")))
