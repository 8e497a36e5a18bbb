"""Full stops that end no sentence, and that the splitter does not know."""

import re

_OPENER = (
    r"(?:Der|Die|Das|Dies\w*|Da(?:von|bei|mit|her|nach|zu|rum|nn)|E[rs]|Sie|Ein|Eine[mnrs]?|I[mn]|Am|Auch|Bei|Für|Mit|Nach|Laut"
    r"|Seit|Zudem|The[ny]?|These|There|This|That|It|I|We|My|But)\b"
)
_MONTH = r"(?:Januar|Februar|März|Mai|Ju[nl]i|Oktober|Dezember|Jahrhunderts?|Jh)\b"
_SHORT = "approx|bzw|bspw|ggf|Vgl|vgl|inkl|zzgl|sog|evtl|Nr|Abs"
_AMOUNT = "Mio|Mrd|Tsd"
_NO_END = re.compile(
    # An initial is known only after a space, which Chinese does not put.
    r"(?<=[\u3000-\u9fff，（：])[A-Z]\.(?:[A-Z]\.)?"
    rf"|\b(?:{_SHORT}|[zZ]\. ?B|d\. ?h|[uv]\. ?a)\.(?= )"
    rf"|\b(?:{_AMOUNT}|(?:[AaIi]m|[Vv]om|[Zz]u[mr]|[Dd]e[mnrs]|[Dd]as|[Dd]ie|[Bb]eim|[Ss]eit)"
    rf" \d{{1,3}})\.(?= (?!{_OPENER}))"
    rf"|\b\d{{1,2}}\.(?= {_MONTH})"
)
_AFTER = "|".join(rf"(?<={word}\.)" for word in f"{_SHORT}|{_AMOUNT}".split("|"))
_DOUBTFUL = re.compile(rf"\.(?!$)(?:(?<=[A-Z\d]\.)|(?<=\b[ah]\.)|{_AFTER})")
"""Much quicker to search for, since it starts at the stop."""


def masked(text: str) -> str:
    """The text at the same length, without those stops."""
    if not _DOUBTFUL.search(text):
        return text
    return _NO_END.sub(lambda found: found[0].replace(".", "_"), text)
