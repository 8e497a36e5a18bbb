"""Tell what a sentence claims. A greeting, a question back or "I cannot say" claims nothing.

A sentence is let off only if all of it fits a known form, and what the form leaves open merely
names a subject. Anything else is judged, so that no wrapping can hide a claim.
"""

import re

from nuggetjudge.text.words import STOP_WORDS, stem, terms, words

_LONGEST = 400
_SOURCE = (
    r"(?:(?:the|these|those|this|your|my|any of the) )?"
    r"(?:(?:provided|given|retrieved|available|supplied|above|structured|search|\w+ provided) )*"
    r"(?:(?:passage|document|context|source|text|article|excerpt|snippet|material|result)s?"
    r"|docs|documentation|data|information|knowledge base)(?: \d+(?:(?:,|,? and) \d+)*)?"
    r"(?: (?:provided|given|above|available|(?:that )?(?:i|you|we) (?:have|found|provided|gave)"
    r"(?: access to)?|in json format))?"
)
_BASIS = rf"(?:based (?:solely |only )?on|according to|from|in|with|using|given) {_SOURCE}"
_OPENING = re.compile(
    r"(?:(?:however|therefore|thus|so|unfortunately|sadly|also|additionally|but|and|sure|okay|ok"
    r"|well|of course|certainly|(?:hello|hi|hey)(?: there)?|(?:please )?note(?: that)?"
    r"|(?:i(?:'m| am) )?sorry"
    rf"|i(?:'m| am) afraid|i apologi[sz]e|it is (?:important to note|worth noting) that|{_BASIS})"
    r"\b[,:!]? )*",
    re.IGNORECASE,
)
_NOT = r"(?: not|n't)"
_TELL = (
    r"(?:(?:explicitly|directly|specifically|clearly|fully|accurately|definitively|seem to) )?"
    r"(?:say|state|mention|provide|contain|specify|include|give|address|discuss|cover|answer"
    r"|explain|indicate|offer|tell|have|describe|list|know|find|see|determine|help|assist|confirm)"
)
_FACTS = r"(?:\w+ ){0,2}(?:information|details?|mention|data|answer|instructions)"
_TOLD = (
    r"(?:\w+ly )?(?:provided|mentioned|specified|stated|given|available|included|covered|found"
    r"|addressed|discussed|listed)"
)
_SUBJECT = r"(?P<subject>.*?)"
_DECLINING = (
    rf"{_SOURCE} (?:do|does|did){_NOT} {_TELL}\b{_SUBJECT}",
    rf"{_SOURCE} (?:(?:contain|provide|give|make|offer|ha[sv]e?)s? no|says? nothing|(?:is|are) "
    rf"silent|lacks? {_FACTS})\b{_SUBJECT}",
    rf"(?:none of|nothing in) {_SOURCE} {_TELL}(?:e?s)?\b{_SUBJECT}",
    rf"i (?:(?:do|did|could){_NOT}|can ?not|can't) {_TELL}\b{_SUBJECT}",
    rf"(?:i(?:'m| am| was) )?(?:unable|not able) to {_TELL}\b{_SUBJECT}",
    rf"i(?:'m| am) (?:not sure|not certain|unsure)\b{_SUBJECT}",
    rf"i (?:have|found) no (?:idea|{_FACTS})\b{_SUBJECT}",
    rf"(?:there (?:is|was|are) no|(?:there is )?(?:not enough|insufficient)) {_FACTS}\b{_SUBJECT}",
    rf"no {_FACTS}(?: (?:is|was|are|were))? {_TOLD}\b{_SUBJECT}",
    rf"no {_FACTS}\b{_SUBJECT} (?:is|was|are|were) {_TOLD}",
    rf"it(?:'s| is) (?:unclear|not clear|not (?:stated|specified|mentioned)|(?:not possible"
    rf"|impossible) to (?:answer|say|tell|determine))\b{_SUBJECT}",
    rf"(?:th\w+ )?{_FACTS}\b{_SUBJECT} (?:is|are|was|were){_NOT} {_TOLD}",
    rf"{_SUBJECT} (?:is|are|was|were){_NOT} (?:\w+ly )?(?:mentioned|specified|stated)",
    rf"{_SUBJECT} (?:is|are|was|were){_NOT} {_TOLD} {_BASIS}",
    r"(?:the|this|your) question (?:can ?not|can't) be answered",
    rf"(?:ich weiß (?:es )?nicht|je ne sais pas|no (?:lo )?sé|não sei|我不知道){_SUBJECT}",
    rf"(?:(?:die|der|das) \w+ enth\w+ (?:dazu )?keine (?:informationen|angaben)|les? \w+ ne "
    rf"(?:mentionn|précis|conti)\w+ pas|(?:los|el) \w+ no (?:mencion|contien|indic)\w+){_SUBJECT}",
    r"(?:抱歉,?)?(?:根据)?(?:所?提供的)?(?:文档|资料|上下文)中?,?(?:没有|未|无法)"
    rf"(?:提及|提到|提供|回答){_SUBJECT}",
)
_COURTESY = (
    r"(?:hello|hi|hey|good (?:morning|afternoon|evening)|greetings)(?:,? [^\W\d]+)?",
    r"sure(?: thing)?|of course|certainly|okay|ok|got it|no problem|my pleasure|you(?:'re| are) "
    r"(?:very )?welcome|(?:good ?)?bye|good luck|enjoy|(?:i(?:'m| am) )?sorry(?: about that)?"
    r"|i apologi[sz]e(?: for (?:the|any) \w+)?|hallo|bonjour|hola|danke|merci|gracias|你好|谢谢",
    r"(?:thanks|thank you)(?: (?:so|very) much)?(?: for (?:asking|reaching out|(?:the|your) \w+))?",
    r"(?:(?:that|this)(?:'s| is) an? |what an? )?(?:great|good|excellent|interesting) question",
    r"have a (?:great|good|nice|wonderful) (?:day|one|evening|trip)",
    rf"(?:(?:i(?:'m|'d be| am| would be) )?(?:happy|glad) (?:to|i could)|i can) (?:help|assist)"
    rf"\b{_SUBJECT}",
    r"(?:i )?hope (?:this|that|it)(?: \w+)? (?:helps|helped|(?:is|was) (?:helpful|useful)"
    r"|answers your question)(?: you)?",
    rf"(?:please |just )?(?:let me know|tell me|(?:feel free|do{_NOT} hesitate) to "
    rf"(?:ask|reach out|let me know))\b{_SUBJECT}",
    rf"if you (?:have|need|would like|want)\b{_SUBJECT}, (?:please |just )?(?:feel free to |do"
    rf"{_NOT} hesitate to )?(?:ask|reach out|let me know)",
    rf"please (?:provide|clarify|specify|rephrase)\b{_SUBJECT}",
)
_QUESTION = (
    r"(?:(?:do|did) you (?:mean|want|need|have)|(?:would|could|can) you|are you (?:asking|looking"
    r"|referring|using)|(?:shall|should|can|may) i|is there anything|anything else"
    rf"|(?:does|did) (?:this|that) (?:help|answer))\b{_SUBJECT}",
    r"(?P<subject>(?:wh(?:at|ich|o|en|ere|y)|how)\b.*)",
)
_LEAD_IN = (
    rf"(?:here(?:'s| is| are)|below (?:is|are)|the following (?:is|are))\b{_SUBJECT}",
    rf"{_SUBJECT},? (?:(?:is|are)(?: as follows| the following)?|as follows|include"
    r"|(?:you can )?follow these (?:\w+ )?steps|in the following ways?)",
)


def _compiled(forms: tuple[str, ...], new_words: int) -> list[tuple[re.Pattern[str], int]]:
    """Each form, with how many words its subject may have that the question does not."""
    return [(re.compile(rf"(?:{f})(?:,? {_BASIS})?", re.IGNORECASE), new_words) for f in forms]


_REFUSALS = _compiled(_DECLINING, 5)
_ANYWHERE = _REFUSALS + _compiled(_COURTESY, 2)
_BY_ENDING = {"?": _compiled(_QUESTION, 3), ":": _compiled(_LEAD_IN, 5)}
_CLAUSE_BREAK = re.compile(
    r"[,;:!] (?:but|yet|however,?|though|although|so|and) |[;!] | [-–—] |—| but ", re.IGNORECASE
)
_ADDS_A_CLAIM = re.compile(
    r"^\W*and\b|^\s*,|[;:(\[—–.!?。]\D| - |\b(?:but|because|since|although|though|whereas|while"
    r"|however|despite|except|given|fact|other than|apart from|besides|beyond|only|knew|aware"
    r"|realize|you know|with its|and (?:it|he|she|they))\b|\bthat \w|\w (?:which|who|whose) \w"
    r"|,(?! such as| including|(?: [\w -]+,)*(?: [\w -]+)? (?:or|and) )|但",
    re.IGNORECASE,
)
_HARMLESS = re.compile(
    r"\b(?:(?:on|about|of|say|to|clarify|specify|me) (?:which|who)"
    r"|that (?:question|topic|information))\b"
)
_ASKS = re.compile(r"\b(?:whether|if)\b.*", re.IGNORECASE)
_FINITE = re.compile(
    r"\b(?:why|how(?! to| much| many| long)|when|where|is|are|was|were|has|had|will|did|does)\b",
    re.IGNORECASE,
)
_VERB = re.compile(
    r"(?<!\bto )(?<!\bthe )\b(?:[a-z]+(?<!ing)(?= (?:the|an?|his|her|its|their) )"
    r"|[a-z]{2,}ed(?! (?:to|for|with)\b)|built|made|won|lost|wrote|fell|sank|began|became|took)\b"
)
_ABOUT_THE_TEXT = re.compile(
    rf"\b(?:(?:in|within|of|under) \d+ words(?: or less)?|{_BASIS})\b", re.IGNORECASE
)
_PLAIN = frozenset(
    map(
        stem,
        words(
            """information details specific specifically exact exactly any enough sufficient more
            further additional other else anything something question questions answer help assist
            assistance know like need want provide clarify explain regarding related relevant
            clear direct detailed summary overview objective brief steps instructions guide list
            way some main used use based comprehensive clarification guidance mean tell
            key context topic not no without please today following request"""
        ),
    )
)


def _only_names(subject: str, known: frozenset[str], most: int, alternatives: bool) -> bool:
    """Whether the words name a subject and say nothing about it. `known` terms are free."""
    subject = _ABOUT_THE_TEXT.sub("", subject).rstrip(", ")
    if _ADDS_A_CLAIM.search(_HARMLESS.sub("", subject)):
        return False
    new = set(terms(subject)) - known
    if not alternatives and any(character.isdigit() for term in new for character in term):
        return False
    stated = _ASKS.sub("", subject)
    is_clause = _FINITE.search(stated) or not known.issuperset(
        terms(" ".join(_VERB.findall(stated)))
    )
    return len(new) <= (0 if is_clause else most + 2 * alternatives)


def claim_in(sentence: str, question: str = "") -> str | None:
    """What is to be judged: the sentence, less opening clauses that claim nothing. Or None."""
    sentence = sentence.strip()
    if not any(map(str.isalnum, sentence)):
        return None
    known, rest = _PLAIN.union(terms(question)), sentence
    while not _claims_nothing(rest, known):
        found = _CLAUSE_BREAK.search(rest)
        if not (found and _claims_nothing(rest[: found.start()], known)):
            return rest
        rest = rest[found.end() :]
    return None


def is_refusal(text: str) -> bool:
    """Of a text that claims nothing: it says that it has no answer, where "Hello" could be one."""
    plain = text[:_LONGEST].replace("’", "'")
    return any(form.search(plain) for form, _ in _REFUSALS)


def _claims_nothing(text: str, known: frozenset[str]) -> bool:
    if len(text) > _LONGEST:
        return False
    text = " ".join(text.translate(str.maketrans("’，：？", "',:?", "*_#")).split())
    ending, text = text[-1:], text.rstrip(".!?:。！ ")
    if ending == ":" and _is_heading(text):
        return True
    opening = _OPENING.match(text)
    for rest in dict.fromkeys([text[opening.end() if opening else 0 :], text]):
        alternatives = ending == "?" and bool(re.match(r"(?i)(do you mean|are you asking)", rest))
        for form, most in (*_ANYWHERE, *_BY_ENDING.get(ending, ())):
            found = form.fullmatch(rest)
            subject = found and (found.groupdict().get("subject") or "")
            if subject is not None and _only_names(subject, known, most, alternatives):
                return True
    return ending == ":" and bool(re.fullmatch(_BASIS, text, re.IGNORECASE))


def _is_heading(text: str) -> bool:
    content = [word for word in words(re.sub(r"(?i)^step \d+", "", text)) if word not in STOP_WORDS]
    verb = _FINITE.search(text) or _VERB.search(text)
    return len(content) <= 2 and not verb and all(map(str.isalpha, content))
