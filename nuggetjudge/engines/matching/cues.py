"""English words that tell whether a response stands by what it names."""

import re

_REJECTION = re.compile(
    r"""(?:\bnot|n['’]t|\bnever|\bno\ longer|\bfails?\ to|\bfailed\ to)\ (?:\w+\ ){0,2}?
        (?:qualif\w+|meet|met|match\w*|satisf\w+|fit|count(?:ed)?|included?|correct|right|eligible
        |apply|belong|make\ the|among|one\ of|(?:the|an)\ answer)\b
    | \b(?:exclu(?:ded|sions?)|rul(?:ed?|ing)\ (?:\w+\ ){0,3}?out|rejected|eliminated|disqualified
        |discarded|ineligible|incorrect|wrong|f[ae]lls?\ (?:just\ )?short|near[ -]miss(?:es)?
        |(?:narrowly|just)\ missed)\b | [❌✗✘]""",
    re.IGNORECASE | re.VERBOSE,
)
_LOOKED_AT = re.compile(
    r"\b(?:(?:I|we) (?:\w+ )?(?:considered|checked|examined|looked at|thought|reviewed)"
    r"|(?:was|were) (?:\w+ )?(?:considered|checked|examined)|candidates?)\b",
    re.IGNORECASE,
)
_ASIDES = (
    r"sources?|references?|citations?|notes?|caveats?|limitations?|steps?|method\w*|approach"
    r"|reason\w*|explanation|rationale|evidence|details?|assumptions?|confidence|background"
)
ASIDE = re.compile(rf"\W*(?:\w+ )?(?:{_ASIDES})(?: \w+)?\W*(?::|$)", re.IGNORECASE)
"""A heading or label over something other than the answer."""
TITLE = re.compile(
    rf"(?:(?:final|key|my|the) )?(?:{_ASIDES}|results?|findings?|summary|conclusions?|answers?"
    r"|overview|introduction|analysis|response|sure|okay|ok|certainly|of course|absolutely|yes|no"
    r"|done|great|hmm|alright|thanks|thank you|correct)",
    re.IGNORECASE,
)
"""Words that stand alone like a name, and are none."""


def rejects(text: str, question: str) -> bool:
    """Words that the question itself uses, such as "eliminated", are no rejection."""
    return any(cue[0].casefold() not in question.casefold() for cue in _REJECTION.finditer(text))


def only_considers(text: str, question: str) -> bool:
    return any(cue[0].casefold() not in question.casefold() for cue in _LOOKED_AT.finditer(text))
