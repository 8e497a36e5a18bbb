"""Cut passages into short statements that can stand alone. The rules are for English."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nuggetjudge.records.inputs import Passage
from nuggetjudge.text.likeness import term_set
from nuggetjudge.text.spans import sentences
from nuggetjudge.text.words import STOP_WORDS, words

SHORT_WORDS, _MOST_WORDS = 26, 50
"""A statement is cut to the first where a rule allows, and is given up past the second."""
_AUXILIARY = r"(?:is|are|was|were|has|have|had|can|could|may|might|must|will|should|does|do|did)"
_ASIDE = re.compile(r"^[\"”)] | [\"“]$|\s*(?:\([^()]*\)|\[[^\[\]]*\])|[*`\x80-\x9f]+")
_OPENING = re.compile(
    r"(?:[-–•*#>\s]+|\d{1,2}[.)]\s+|(?:however|also|in addition|furthermore|moreover|again|"
    r"for (?:example|instance)|in fact|therefore|thus|first|second|third|overall|\w{3,}(?<!ita)ly|"
    r"as a result|of course|in response|in the end|in general|meanwhile|instead|indeed|"
    r"still|plus|well|yes|now|today|"
    r"in (?:short|other words|conclusion|summary|contrast|turn)|on the other hand|that said|"
    r"having said that|nevertheless|nonetheless|likewise|according to [^,]{1,60}), "
    r"|(?:and|but|so|yet),? |(?:[\w-]+ ){0,5}(?:stud(?:y|ies)|research|experts?|researchers|"
    r"surveys?|reviews|reports?|evidence|meta-analys[ei]s) (?:\w+ ){1,3}that )+",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:no|not|never|few|little|fail|den[iy]|refut|disprov|disput|doubt|reject|wrongly|falsely|"
    r"allegedly|supposedly|rarely|claim)(?:s|e[sd]?)?\b",
    re.IGNORECASE,
)
_CONCESSION = re.compile(
    r"(?:while|although|(?:even )?though|whereas|despite|regardless)\b[^,]{5,120}, ", re.IGNORECASE
)
_CLAUSES = re.compile(
    r"; |: (?=[A-Z]\w* \w+ \w+ \w+)| [-–—] (?=[Tt]he )"
    r"|, (?:and|but|while|whereas|so) (?=(?:it|they|this|there) )"
    rf"|, (?:and|but|while|whereas) (?=(?:[\w’'-]+ ){{1,4}}{_AUXILIARY} )"
)
_LABEL = re.compile(r"^[^:.,]{3,50}: (?=[A-Z\d])")
_TAIL = re.compile(
    r", (?:which|who|where|although|though|especially|according to|said|says|however|"
    r"(?!including)[a-z]+ing (?=\w+ \w))|\s?[—–]\s?(?=[a-z])| - | -- "
)
_DETAIL = re.compile(
    r",? (?:by \w+ing|in order to|so that|as well as|because) "
    r"|, (?:but|while|with|particularly|as) "
)
_LIST_START = re.compile(r",? (?:such as|including) ")
_EXAMPLES = re.compile(
    r"(.{20,}?,? (?:such as|including) )((?:[^,]{3,40}, )+(?:and|or) [^,]{3,40})$"
)
_SECOND_PREDICATE = re.compile(rf",? (?:and|but) (?={_AUXILIARY} )")
_FRONTED = re.compile(
    r"(?:in|on|at|by|for|to|with|after|before|during|through|together)\b[^,]{0,70}, (?=\w+ \w+ \w)",
    re.IGNORECASE,
)
_NO_MAIN_CLAUSE_YET = re.compile(
    r"(?:if|when|since|as|after|before|once|through|with|in|on|at|by|for|from|to|due)\b[^,]*$",
    re.IGNORECASE,
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it|its|this|these|those|that|they|their|them|he|his|she|her|here|such|then|below|above|maybe|"
    r"another|others?|there['’]s|from then|what|how|why|who|which|when did|"
    r"let|see|read|learn|click|find|"
    r"check|or|because|well|since then|section|figure|table|not|sign|the same)\b",
    re.IGNORECASE,
)
_NO_FACT = re.compile(
    r"\b(?:I|[Mm]y|me|this (?:article|post|guide|page|video|essay|paper)|[Hh]ere['’]s|"
    r"the following|(?:see|listed|shown|mentioned) (?:below|above)|use cookies|[Ss]ubscribe|"
    r"[Cc]opyright \d)\b|https?:|www\.|[|©?]|\.\.\.|…"
)
_STOPS = (".", "!", "。", "！")
_VERB = re.compile(rf" {_AUXILIARY} \w+ \w+")
_SET_OFF = re.compile(r"^([^,]{3,60}), (?:which|who|also|an?|the|known|or) [^,]{3,120}, (?=[a-z])")
_SUBJECT = re.compile(rf"((?:[\w’'-]+ ){{1,5}}?)(?:also )?(?:{_AUXILIARY}|said|told|\w{{3,}}ed) ")
_NO_SUBJECT = re.compile(
    r"(?:there|if|when|since|as|after|before|once|with|in|on|at|by|for|to) ", re.I
)
_EMBEDDED = re.compile(r" (?:that|who|which|if|when|because|unless|said|says) ")
_NAME = re.compile(r"(?:[A-Z][\w.’'-]* )+$")
_PERSONAL = re.compile(r"(?:he|she|they|it) ", re.IGNORECASE)
_PRONOUN = re.compile(
    r"(?:(They)|(He|She)|"
    r"It(?! (?:is|was|can be|may be|seems|appears)\b.*\b(?:to|that)\b)) (?:also )?",
    re.I,
)
_TABLE_ROW = re.compile(r"[^:;]{1,120}: [^;]+(?:; [^:;]{1,120}: .+| \([^:]+: [^:]+\)\.)$")


@dataclass(frozen=True)
class Statement:
    text: str
    quote: str
    """The words of the passage that it was made from."""
    passage: Passage
    heading: str = ""
    """The nearest one above it."""
    verbatim: bool = False
    """It is how the quote begins, but for a word or two like "However"."""

    @property
    def with_heading(self) -> str:
        lacks_it = self.heading and not self.text.startswith(self.heading)
        return f"{self.heading}: {self.text}" if lacks_it else self.text


def statements(passage: Passage) -> Iterator[Statement]:
    heading = passage.title.rpartition(" > ")[2]
    for line in map(str.strip, passage.text.splitlines()):
        if line.startswith("#"):
            heading = line.strip("# ")
        elif _TABLE_ROW.match(line) and len(line.split()) <= _MOST_WORDS:
            text = f"{heading}: {line}" if heading else line
            yield Statement(text.rstrip("."), line, passage, heading, verbatim=True)
        else:
            for text, quote in _of_paragraph(line):
                yield Statement(text, quote, passage, heading, _begins(quote, text))


def _begins(quote: str, text: str) -> bool:
    source, copy = words(_ASIDE.sub("", quote)), words(text)
    return any(source[skipped : skipped + len(copy)] == copy for skipped in range(3))


def _of_paragraph(paragraph: str) -> Iterator[tuple[str, str]]:
    """Each statement with its quote. A pronoun is replaced by the subject just before it."""
    subject, subject_at, end = "", 0, 0
    for sentence in sentences(paragraph):
        start = paragraph.index(sentence, end)
        end = start + len(sentence)
        clauses = _clauses(sentence)
        subject = subject if clauses else ""
        for clause in clauses:
            quote_at, pronoun = start, _PRONOUN.match(clause)
            if pronoun and _agrees(pronoun, subject):
                clause, quote_at = subject + clause[pronoun.end() :], subject_at
            else:
                subject, subject_at = _subject(clause), start
            for part in _atomic(clause, subject):
                if text := _shortened(part):
                    yield text, paragraph[quote_at:end]


def _subject(clause: str) -> str:
    match = _SUBJECT.match(clause)
    unusable = _LEANS_ON_CONTEXT.match(clause) or _NO_SUBJECT.match(clause)
    return match[1] if match and not unusable else ""


def _agrees(pronoun: re.Match[str], subject: str) -> bool:
    plural = re.search(r"(?:[^su’']s|people|children|men|staff) $| and ", subject, re.IGNORECASE)
    if not subject or bool(pronoun[1]) != bool(plural):
        return False
    return not pronoun[2] or bool(_NAME.fullmatch(subject))


def _atomic(clause: str, subject: str) -> list[str]:
    """Two predicates become two statements, and so do the examples of a long list."""
    first, *others = _SECOND_PREDICATE.split(clause)
    # After "that" or a relative pronoun, the second predicate may have another subject.
    simple = subject and len(first.split()) >= 5 and not _EMBEDDED.search(first)
    parts = []
    for part in [first, *(subject + other for other in others)] if simple else [clause]:
        if len(part.split()) > SHORT_WORDS and (listed := _EXAMPLES.match(part.rstrip("."))):
            parts += [listed[1] + member for member in re.split(r", (?:and |or )?", listed[2])]
        else:
            parts.append(part)
    return parts


def _clauses(sentence: str) -> list[str]:
    if len(sentence) > 700 or _NO_FACT.search(sentence) or _is_heading(sentence):
        return []
    text = _SET_OFF.sub(r"\1 ", _LABEL.sub("", " ".join(_ASIDE.sub("", sentence).split())))
    clauses = []
    for clause in _CLAUSES.split(text):
        for pattern in (_OPENING, _CONCESSION, _OPENING):
            match = pattern.match(clause)
            if match and (pattern is _CONCESSION or not _DOUBT.search(match[0])):
                clause = clause[match.end() :]
        if (front := _FRONTED.match(clause)) and _PERSONAL.match(clause, front.end()):
            clause = clause[front.end() :]  # The pronoun must be replaced, or the clause dropped.
        clauses.append(clause)
    return clauses


def _shortened(clause: str) -> str | None:
    clause = _before(_TAIL, clause, 5)
    if len(clause.split()) > SHORT_WORDS:
        clause = _before(_DETAIL, clause, 7)
    if len(clause.split()) > SHORT_WORDS and (front := _FRONTED.match(clause)):
        clause = clause[front.end() :] if _subject(clause[front.end() :]) else clause
    if len(clause.split()) > SHORT_WORDS:
        clause = _before(_LIST_START, clause, 7)
    clause = clause.strip(" .,;:!。！")
    fits = len(clause.split()) <= _MOST_WORDS and 2 <= len(term_set(clause)) <= 3 * SHORT_WORDS
    if not fits or len(words(clause)) < 4 or _LEANS_ON_CONTEXT.match(clause):
        return None
    open_quote = clause.count("“") != clause.count("”") or clause.count('"') % 2
    if open_quote or words(clause)[-1] in STOP_WORDS - {"it", "them", "s", "may"}:
        return None
    return clause[0].upper() + clause[1:]


def _before(pattern: re.Pattern[str], text: str, fewest_words: int) -> str:
    heads = (text[: match.start()] for match in pattern.finditer(text))
    whole = (
        h for h in heads if len(h.split()) >= fewest_words and not _NO_MAIN_CLAUSE_YET.match(h)
    )
    return next(whole, text)


def _is_heading(sentence: str) -> bool:
    """Or a caption, or a piece of a menu. Without a full stop, only a verb shows a statement."""
    if sentence.endswith(":"):
        return True
    content = [word for word in sentence.split() if word.lower() not in STOP_WORDS]
    if sum(word[0].isupper() for word in content) > max(0.8 * len(content), 4):
        return True
    is_item = sentence.startswith(("- ", "* ", "• "))
    stopped = sentence.rstrip('*_)]0123456789[ "“”').endswith(_STOPS)
    return not (stopped or is_item or _VERB.search(sentence))
