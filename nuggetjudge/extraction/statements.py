"""Cut passages into short statements that can stand alone. The rules are for English."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nuggetjudge.records.inputs import Passage
from nuggetjudge.text.likeness import term_set
from nuggetjudge.text.spans import sentences
from nuggetjudge.text.words import STOP_WORDS, words

_LONGEST = 22
_ASIDE = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])|[*`]+")
_OPENING = re.compile(
    r"(?:[-–•*#>\s]+|\d{1,2}[.)]\s+|(?:however|also|additionally|in addition|furthermore|moreover|"
    r"for (?:example|instance)|in fact|therefore|thus|finally|first(?:ly)?|second(?:ly)?|overall|"
    r"as a result|of course|in general|generally|similarly|meanwhile|instead|basically|indeed|"
    r"in (?:short|other words|conclusion|summary)|on the other hand|unfortunately|still|plus|"
    r"ultimately|according to [^,]{1,60}), |(?:and|but|so|yet),? |(?:\w+ ){0,3}(?:stud(?:y|ies)|"
    r"research|experts?|researchers) (?:\w+ ){1,3}that )+",
    re.IGNORECASE,
)
_CONCESSION = re.compile(r"(?:while|although|though|whereas|despite)\b[^,]{5,120}, ", re.IGNORECASE)
_CLAUSES = re.compile(r", (?:and|but|while|whereas|so) (?=(?:it|they|this|there) )|, but (?=the )")
_LABEL = re.compile(r"^[^:.,]{3,50}: (?=[A-Z\d])")
_TAIL = re.compile(
    r"; |, (?:which|who|where|although|though|especially|according to|said|says|however|"
    r"(?!including)[a-z]+ing (?=\w+ \w))|\s?[—–]\s?(?=[a-z])| - | -- "
)
_DETAIL = re.compile(r",? (?:such as|including|because|by \w+ing|in order to|so that|as well as) ")
_LEANS = re.compile(
    r"(?:it|its|this|these|those|that|they|their|them|he|his|she|her|here|such|there|then|both|"
    r"another|other|others|each|what|how|why|who|which|when did|let|see|read|learn|click|find|"
    r"check|or|because|well|since then|section|figure|table|with|not|sign)\b",
    re.IGNORECASE,
)
_NO_FACT = re.compile(
    r"\b(?:I|[Ww]e|[Oo]ur|[Mm]y|me|us|this (?:article|post|guide|page|video|essay|paper)|"
    r"[Hh]ere['’]s|the following|below|above|cookies|subscribe|[Cc]opyright)\b|"
    r"https?:|www\.|[|©?“”\"]|\.\.\.|…"
)
_STOPS = (".", "!", "。", "！")
_VERB = re.compile(r" (?:is|are|was|were|has|have|had|can|may|will|should) \w+ \w+")
_SET_OFF = re.compile(r"^([^,]{3,60}), (?:which|who|also|an?|the|known|or) [^,]{3,120}, (?=[a-z])")


@dataclass(frozen=True)
class Statement:
    text: str
    sentence: str
    """As it stands in the passage."""
    passage: Passage


def statements(passage: Passage) -> Iterator[Statement]:
    for sentence in sentences(passage.text):
        for text in _shortened(sentence):
            yield Statement(text, sentence, passage)


def _shortened(sentence: str) -> Iterator[str]:
    if len(sentence) > 700 or _NO_FACT.search(sentence) or _is_heading(sentence):
        return
    text = _SET_OFF.sub(r"\1 ", _LABEL.sub("", " ".join(_ASIDE.sub("", sentence).split())))
    for pattern in (_OPENING, _CONCESSION):
        text = text[match.end() :] if (match := pattern.match(text)) else text
    for clause in _CLAUSES.split(text):
        clause = _before(_TAIL, clause, 5)
        if len(clause.split()) > 14:
            clause = _before(_DETAIL, clause, 7)
        clause = clause.strip(" .,;:!。！")
        fits = len(clause.split()) <= _LONGEST and 2 <= len(term_set(clause)) <= 3 * _LONGEST
        if (
            fits
            and len(words(clause)) >= 4
            and not _LEANS.match(clause)
            and words(clause)[-1] not in STOP_WORDS - {"it", "them", "s"}
        ):
            yield clause[0].upper() + clause[1:]


def _before(pattern: re.Pattern[str], text: str, fewest_words: int) -> str:
    heads = (text[: match.start()] for match in pattern.finditer(text))
    return next((head for head in heads if len(head.split()) >= fewest_words), text)


def _is_heading(sentence: str) -> bool:
    """Or a caption, or a piece of a menu. Without a full stop, only a verb shows a statement."""
    if sentence.endswith(":") or sentence.startswith("#"):
        return True
    content = [word for word in sentence.split() if word.lower() not in STOP_WORDS]
    if sum(word[0].isupper() for word in content) > max(0.8 * len(content), 4):
        return True
    return not (sentence.rstrip("*_)]0123456789[ ").endswith(_STOPS) or _VERB.search(sentence))
