"""A stand-in's replies to extraction tasks: each passage's first sentence is a nugget."""

import re

from tests.standin import Say


def entry(text, evidence, label):
    return {"text": text, "reason": "because", "evidence": evidence, "label": label}


def behave(request):
    material = request.material
    if "list_so_far" in material:
        firsts = re.findall(r"^\[\d+\] ([^.\n]+)", material["passages"], re.MULTILINE)
        return Say({"list": [entry(text, text, "new") for text in firsts]})
    if "searches_made" in material:
        step = len(material["searches_made"].splitlines())
        return Say(
            {"list": [entry(f"word{step}x{n} {word(step * 2 + n)}", "", "lacking") for n in (0, 1)]}
        )
    verdicts = request.verdicts("okay")
    for key, text in request.items.items():
        if "vital" in text or "unsupported" in text:
            verdicts[key]["label"] = "vital" if "vital" in text else "unsupported"
    return Say(verdicts)


def word(number):
    return "z" + "".join("bcdfghjklm"[int(digit)] for digit in str(number)) + "o"


def passages(size, topics=("t",)):
    return [
        {
            "topic_id": t,
            "query": "Which facts?",
            "docid": f"d{n}",
            "text": f"Fact {word(n)} {t} holds. More.",
        }
        for t in topics
        for n in range(size)
    ]
