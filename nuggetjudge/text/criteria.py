"""Put criteria and questions as plain statements, where that is all that they ask for."""

import re

_READERS_AXES = re.compile(
    r"synth|communic|style|instruct|referenc|citation|readab|insight|comprehensiv|format|present"
    r"|analy|reason|tone|clarity|writing|organi|structur|misc",
    re.IGNORECASE,
)
_SUBJECT = r"(?:(?:the|this) )?(?:response|answer|report|article|essay|output|model)"
_STATES = re.compile(
    rf"(?:{_SUBJECT} )?(?:(?:should|must|correctly|clearly|explicitly|accurately|incorrectly|"
    r"wrongly|falsely) )*(?:(?:state|mention|explain|note|say|claim|define|describe|name|assert|"
    r"indicate|acknowledge|recommend|suggest|warn|report|give)s?|(?:specif|identif|clarif)(?:y|ies)"
    r"|points? out)\b:? (?:that )?(.+)",
    re.IGNORECASE | re.DOTALL,
)
_ABOUT_THE_ANSWER = re.compile(
    rf"{_SUBJECT}(?:['’]s)?\b|(?:does|do|is|are|has|avoid|fail|omit|use|include|provide|contain|"
    r"discuss|cite|compare|present|offer|follow|keep|end|begin|address|cover|list|written)\w{0,2} ",
    re.IGNORECASE,
)
_TAKES_JUDGMENT = re.compile(
    r"\b(?:at least|at most|or more|no more than|tone|style|concise\w*|jargon|format\w*|headings?|"
    r"bullet\w*|paragraphs?|well[- ]\w+ed|coherent\w*|readable|verbose|irrelevant|off-topic|"
    r"citations?|unsupported|misleading|inaccurate|incorrect|wrong|synthesi\w+|assesses|evaluates|"
    r"checks (?:if|whether))\b|评估",
    re.IGNORECASE,
)
_EXAMPLES = re.compile(r"\s*\((?:e\.g|for example|such as)(?:[^()]|\([^()]*\))*\)", re.IGNORECASE)
_ASKS = re.compile(
    r"(?:(?:in|on|at|by) )?(?:how (?:many|much|long)|wh(?:at|ich|o|om|en|ere|y)|how) "
    r"((?:\w+ ){0,2}?(?:is|are|was|were|do|does|did) )?",
    re.IGNORECASE,
)
WRITTEN_BY_EXTRACT = "The answer states: "


def stated_fact(criterion: str, axis: str) -> str | None:
    """What an answer must say to meet the criterion, if saying something is all that it takes."""
    if criterion.startswith(WRITTEN_BY_EXTRACT):
        return criterion.removeprefix(WRITTEN_BY_EXTRACT)
    text = _EXAMPLES.sub("", criterion)
    if _READERS_AXES.search(axis) or _TAKES_JUDGMENT.search(text):
        return None
    if stated := _STATES.fullmatch(text):
        return stated[1]
    return None if _ABOUT_THE_ANSWER.match(text) else text


def as_statement(question: str, answer: str) -> str:
    """Rough, but near enough for a model that was fitted on terse nuggets."""
    bare = question.rstrip("?？ ")
    if not (asks := _ASKS.match(bare)):
        said = answer.casefold().rstrip(".")
        rest = bare.partition(" ")[2]
        return {"yes": rest, "no": f"It is not true that {rest}"}.get(said) or f"{bare} {answer}"
    rest = bare[asks.end() :]
    return f"{rest} {answer}" if asks[1] else f"{answer} {rest}"
