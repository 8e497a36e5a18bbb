"""Full stops that end no sentence, and that the splitter does not know.

No list has all English abbreviations, so they are known by their form: a short token that is no
word, but the start of one ("approx") or its skeleton ("mgmt", "govt").
"""

import gzip
import re
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.resources import files

_OPENER = (
    r"(?:Der|Die|Das|Dies\w*|Da(?:von|bei|mit|her|nach|zu|rum|nn)|E[rs]|Sie|Ein|Eine[mnrs]?|I[mn]|Am|Auch|Bei|Für|Mit|Nach|Laut"
    r"|Seit|Zudem|The[ny]?|These|There|This|That|It|I|We|My|But)\b"
)
_MONTH = r"(?:Januar|Februar|März|Mai|Ju[nl]i|Oktober|Dezember|Jahrhunderts?|Jh)\b"
_SHORT = "approx|bzw|bspw|ggf|Vgl|vgl|inkl|zzgl|sog|evtl|Nr|Abs"
_AMOUNT = "Mio|Mrd|Tsd"
_GERMAN_OR_CHINESE = re.compile(
    # An initial is known only after a space, which Chinese does not put.
    r"(?<=[\u3000-\u9fff，（：])[A-Z]\.(?:[A-Z]\.)?"
    rf"|\b(?:{_SHORT}|[zZ]\. ?B|d\. ?h|[uv]\. ?a)\.(?= )"
    rf"|\b(?:{_AMOUNT}|(?:[AaIi]m|[Vv]om|[Zz]u[mr]|[Dd]e[mnrs]|[Dd]as|[Dd]ie|[Bb]eim|[Ss]eit)"
    rf" \d{{1,3}})\.(?= (?!{_OPENER}))"
    rf"|\b\d{{1,2}}\.(?= {_MONTH})"
)
_AFTER = "|".join(rf"(?<={word}\.)" for word in f"{_SHORT}|{_AMOUNT}".split("|"))
_MAY_BE_LISTED = re.compile(rf"\.(?!$)(?:(?<=[A-Z\d]\.)|(?<=\b[ah]\.)|{_AFTER})")
"""Much quicker to search for, since it starts at the stop."""


_CANDIDATE = re.compile(
    r"(?<![\w./@'’-])(?P<token>[A-Za-z][a-z]{1,6}|(?:[A-Z][a-z]{0,3}\.){1,2}[A-Z][a-z]{0,3})\."
    r"(?= +(?:(?P<number>[(#~≈$€£§]? ?\d|[A-Z]\.?\d|[IVX]{2,}\b)|(?P<word>[A-Za-z]+)))"
)
_ALSO_WORDS = frozenset(
    """abs algo alt ann app art bull ca cap chap col cont def dim ed eds ex ext fig figs ft gen hi
    ill lat lib long mar max med mid min mod nos op par para pat pop pos prop pt pub ref refs reg
    rep res rev sec secs sect sept ser spec stat ste tab tel temp tot var vols wt""".split()  # noqa: SIM905
)
"""Words or names that are abbreviations where a number follows."""
_NOUNS = frozenset(
    ("app", "art", "bull", "cap", "fig", "figs", "pub", "tab", "prop", "long", "ill")
)
_LONG_UNITS = frozenset(("mins", "secs", "kcal", "tbsp", "mmol", "kbps", "mbps"))
_TITLES = frozenset(("Capt", "Col", "Gen", "Hon", "Lt", "Maj", "Rep", "Rev", "Sen", "Sgt", "Supt"))
_END_NAMES = frozenset(("etc", "inc", "ltd", "co", "corp", "jr", "sr", "al", "ave", "rd", "blvd"))
"""These follow what they belong to, and so often end a sentence."""
_OPENERS = frozenset(
    """a an the this that these those it its he his she her they their we our you your i my there
    here in on at by for from with without to as after before since when while if although though
    because but and or so yet however also then thus therefore moreover furthermore meanwhile
    today now later some many most all each both one other another such no not what which who why
    how despite during unlike over under according""".split()  # noqa: SIM905
)
_DETERMINER = re.compile(r"(?i)\b(?:the|an?|this|that|its|his|her|their|our|your|my) $")
_AMOUNT_BEFORE = re.compile(r"\d[ -]?$")
_ENGLISH = re.compile(r"\b(?:[Tt]he|of|and|is|are|was|for|with|to|has|from|at|by|[Ii]t)\b")


def masked(text: str) -> str:
    """The text at the same length, without those stops."""
    return _CANDIDATE.sub(_mask, masked_by_list(text))


def masked_by_list(text: str) -> str:
    """Only the stops that release 1 knew."""
    if not _MAY_BE_LISTED.search(text):
        return text
    return _GERMAN_OR_CHINESE.sub(lambda found: found[0].replace(".", "_"), text)


def _mask(found: re.Match[str]) -> str:
    return found[0].replace(".", "_") if _goes_on(found) else found[0]


def _goes_on(found: re.Match[str]) -> bool:
    token, following, text, at = found["token"], found["word"], found.string, found.start()
    lower = token.lower()
    if not (lower in _ALSO_WORDS or token in _TITLES or "." in token or _is_abbreviation(lower)):
        return False
    if token.replace(".", "").isupper() or lower in _END_NAMES:
        return False
    before = text[max(at - 8, 0) : at]
    if following and following[0].islower():
        return following.islower() and (lower not in _NOUNS)
    is_unit = (len(token) < 4 or token in _LONG_UNITS) and _AMOUNT_BEFORE.search(before)
    if not following:
        is_noun = token in _NOUNS and not before.endswith(
            ("(", "see ", "in ", ", ", "per ", "under ")
        )
        return not ((is_unit and token.islower() and token != "ft") or is_noun or "." in token)
    if following.lower() in _OPENERS or (
        following.endswith("ly") and following.lower() in _words()
    ):
        return False
    if token in _TITLES or "." in token:
        return True
    # A common word has its capital from the start of a sentence, unless it is part of a name.
    is_common = following.istitle() and following.lower() in _words() and following not in _words()
    if is_unit or (is_common and (token.islower() or following.endswith("s"))):
        return False
    if token.islower() and _DETERMINER.search(before):
        return False
    is_english = _ENGLISH.search(text, max(at - 200, 0), at + 200)
    return _is_abbreviation(lower) and bool(is_english)


@lru_cache(maxsize=20_000)
def _is_abbreviation(token: str) -> bool:
    if token in _words():
        return False
    if not re.search("[aeiouy]", token.removesuffix("y")):
        return True
    if token.title() in _words():
        return False
    if not re.search("[aeiouy]", token[1:]):
        return True
    if token.endswith(("a", "e", "i", "o", "u", "y")):  # Names end so, and abbreviations rarely.
        return False
    ordered, stem = _ordered_words(), token.removesuffix("s")
    if stem in _words():
        return False
    first, end = (bisect_left(ordered, token[:-1] + last) for last in ("", "{"))
    longer = [word for word in ordered[first:end] if len(word) > len(token) + 1]
    contracted = len(token) < 6 and token[-2] not in "aeiouy"
    contracted = contracted and any(word[-1] == token[-1] for word in longer)
    return contracted or any(word.startswith(stem) for word in longer)


@cache
def _ordered_words() -> list[str]:
    """From SCOWL, by scripts/english_words.py."""
    return (
        gzip.decompress((files(__package__) / "english-words.txt.gz").read_bytes()).decode().split()
    )


@cache
def _words() -> frozenset[str]:
    return frozenset(_ordered_words())


def is_english(word: str) -> bool:
    """It is a common word, given in lower case."""
    return word in _words()
