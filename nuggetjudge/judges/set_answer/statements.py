"""One sentence, list item or row: what it names, how it stands to each, and which go together."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from nuggetjudge.judges.set_answer import cues
from nuggetjudge.judges.set_answer.cues import says
from nuggetjudge.judges.set_answer.key import Key
from nuggetjudge.judges.set_answer.mentions import LOWER_CASE, Mention, between, covered
from nuggetjudge.judges.set_answer.outline import Entry, Passage
from nuggetjudge.judges.set_answer.tokens import keys, stems

WITHDRAWN = frozenset({"rejected", "contrasted", "doubted", "operand", "detail", "label", "source"})
"""The stances of a mention that is no answer, whatever else speaks for it."""
_APART = WITHDRAWN | {"linked"}
_QUOTED = re.compile(r'"[^"]{1,300}"|“[^”]{1,300}”')
_BRACKETED = re.compile(r"(?<=[\w%.”\"]) ?\((?:[^()]|\([^()]*\)){1,300}\)")
_FIELD = re.compile(r" [-–] |—|: | ?\| ?| ?→ ?")
_SEPARATOR = re.compile(
    r"(?: ?[,;，、/|+•·&] ?| [-–—] (?=[^ ]+ [-–—] )| (?=(?:and|or|as well as|along with|plus) ))"
    r"(?:(?:and|or|&|as well as|along with|plus|then|followed by|also"
    r"|possibly|perhaps|maybe|probably) )*",
)
_FILLER = re.compile(
    r"(?i)\b(?:the|an?|either|both(?! in)|only|in|then|perhaps|maybe|even|again|finally)\b|\W"
)
_PRONOUN = re.compile(r"\W*(?:it|they|this|that|these|those|neither|none|both|he|she|its|their)\b")
_INTRODUCES = re.compile(
    r"\W*(?:(?:\w+ing|based|per|as|in|on|for|from|by|at|with|of|after)\b.{0,60})", re.IGNORECASE
)
_END_OF_A_CONTRAST = re.compile(
    r"[:;()—]|\b(?:is|are|was|were|ha[sd]|have|but|only|while)\b"
    r"|, (?!(?:and |or )?[A-Z])|\b[a-z]+,|$"
)
_REMARK = re.compile(r"\((?:it |but )?(?:does|did|is|was|not|rul|fail|excl|miss|too )[^()]*")
_RANKS = ("first", "second", "third")
"""These are cues rather than figures."""
_TITLES, _LABEL_WORDS = 200, 4
_NOT_IN_A_TITLE = re.compile(r"[,;:/|(—–]| - |\b(?:and|or|is|are|was|were|ha[sd]|have|not)\b|.{80}")
_UNSURPASSED = re.compile(r"(?:No|Nothing|Nobody|None) [^,;]{0,80}\bthan\b")
_VERDICT_COLUMN = re.compile(r"qualif|meet|match|includ|eligib|satisf|criteria|pass|\?", re.I)


class Statement:
    def __init__(self, entry: Entry, passage: Passage, key: Key) -> None:
        self.entry, self.passage, self.text, self._key = entry, passage, entry.text, key
        shouted = self.text.isupper() and re.search(r"\b(?:AND|THE|IS|ARE)\b", self.text)
        if shouted and len(self.text.lower()) == len(self.text):
            self.text = self.text.lower()
        self.mentions = self._with_titles(key.mentions(self.text))
        known = (
            m for m in self.mentions if m.part is not None or (m.kinds and m.text not in _RANKS)
        )
        names = [(m.start, m.end) for m in known]
        quotes = [(quote.start() + 1, quote.end() - 1) for quote in _QUOTED.finditer(self.text)]
        self._shape = covered(self.text, [*names, *quotes], "X")
        brackets = [match.span() for match in _BRACKETED.finditer(self._shape)]
        self.wording = covered(self._shape, brackets, " ")
        """The text without what is in brackets, and with X for names, whose words are no cues."""
        cuts = [0, *(turn.start() for turn in cues.TURNS.finditer(self.wording)), len(self.text)]
        self.clauses = [span for span in pairwise(cuts) if span[0] < span[1]]
        for stance, spans in {"bracketed": brackets, **self._stances()}.items():
            shown = covered(self.text, spans, "\0") if spans else ""
            for mention in self.mentions if spans else ():
                if shown[mention.start] == "\0":
                    mention.stance.add(stance)
        for mention in self.mentions:
            marked = {"rejected": "struck", "linked": "linked"}
            mention.stance |= {
                s for s, markup in marked.items() if entry.shows(mention.text, markup)
            }

    def _with_titles(self, found: list[Mention]) -> list[Mention]:
        """Emphasis or quotes make one name of "Death on the Nile"."""
        marked = self.entry.marked
        for title in (*marked["italic"], *_QUOTED.findall(self.text), *marked["bold"])[:_TITLES]:
            start = self.text.find(title)
            inside = [m for m in found if 0 <= start <= m.start < start + len(title)]
            unknown = all(m.part is None and not m.kinds for m in inside)
            if len(inside) > 1 and unknown and not _NOT_IN_A_TITLE.search(title.strip('.:"”')):
                at = found.index(inside[0])
                found[at : at + len(inside)] = [Mention.joining(self.text, inside)]
        return found

    def _stances(self) -> dict[str, list[tuple[int, int]]]:
        question, everything = self._key.question, (0, len(self.text))
        found: dict[str, list[tuple[int, int]]] = {
            "contrasted": []
            if _UNSURPASSED.match(self.text)
            else list(self._after(cues.CONTRASTS)),
            "source": [(m.end(), len(self.text)) for m in cues.SOURCE.finditer(self.wording)][:1],
            "cited": list(self._after(cues.CITES)),
        }
        if len(self._key.parts) == 1:  # Where several are asked for, those that follow may count.
            found["contrasted"] += self._after(cues.FOLLOWED)
        found |= {"rejected": [everything] * self._is_a_rejected_item(), "doubted": []}
        for start, end in self.clauses:
            clause = self.wording[start:end]
            if (
                says(cues.REJECTS, clause, question)
                and not self._approved
                and not self._restates(clause)
            ):
                # "..., but it fails" and "..., which fails" speak of what came before.
                refers = _PRONOUN.match(cues.TURNS.sub("", clause, count=1).lower())
                refers = refers or re.search(r"\b(?:it|them|both|these|those)(?: out)?\W*$", clause)
                if not (start and self.passage.listed):
                    found["rejected"].append((0 if refers else start, end))
            elif self._denies_what_is_asked(clause):
                found["rejected"].append((start, end))
            elif says(cues.DECLINES, clause, question) or (
                cues.ASSUMES.search(clause) and re.match(r",? but\b", self.wording[end : end + 6])
            ):
                found["doubted"].append((start, end))
            elif tentative := cues.TENTATIVE.search(clause):
                found["doubted"].append(
                    (start + tentative.start(), start + len(clause.split(":")[0]))
                )
        if self.wording.rstrip().endswith("?") and len(self.wording.split()) > 2:
            found["doubted"].append(everything)
        if calculation := re.search(r".*[=≈](?= ?X)", self._shape[:500]):
            found["operand"] = [calculation.span()]
        return found

    def _denies_what_is_asked(self, clause: str) -> bool:
        """As "Ann never taught" does, where the question asks who taught."""
        asked = cues.NEGATED.search(clause) and not cues.DENIES.search(self._key.question)
        return bool(asked and stems(clause) & self._key.asked_stems and not self.passage.listed)

    def _restates(self, clause: str) -> bool:
        """Where the question asks what failed, "those that missed the goal" are the answer."""
        relative = re.search(r"\b(?:that|who|which|with)\b.*\b(?:is|are|was|were)\b", clause[:400])
        restates = bool(self._key.asks_what_failed and relative)
        return restates and len(self._key.common.intersection(keys(clause))) > 2

    @cached_property
    def _approved(self) -> bool:
        return bool(re.search("✅|✓|✔", self.text)) and not re.search("❌|✗|✘", self.text)

    def _is_a_rejected_item(self) -> bool:
        cells = zip(self.passage.columns, self.text.split("|"), strict=False)
        if any(
            _VERDICT_COLUMN.search(n) and re.match(r"(?i)\W*(?:no|false)\b", c) for n, c in cells
        ):
            return True
        last = self.entry.details.rpartition("\n")[2]
        verdict = " ".join([self.wording, *_REMARK.findall(self._shape), last])
        rejects = says(cues.REJECTS, verdict, self._key.question)
        return (
            self.passage.listed and (rejects or self._is_under_a_rejection()) and not self._approved
        )

    def _is_under_a_rejection(self) -> bool:
        """As under "Did not qualify:", unless the question asks for what failed."""
        lead, question = self.passage.lead, self._key.question
        is_label = len(lead.split()) <= _LABEL_WORDS and lead.endswith(":")
        return (
            is_label
            and not self._key.asks_what_failed
            and not self._key.labels
            and says(cues.REJECTS, lead, question)
        )

    def _after(self, words: re.Pattern[str]) -> Iterator[tuple[int, int]]:
        """From a word like "than" to the end of the names that follow it."""
        for cue in words.finditer(self._shape):
            if cue[0].lower() == "between" and not cues.VERB.search(self.wording):
                continue  # A range that is the answer.
            rest = self.wording[cue.end() : cue.end() + 300]
            # After ", not" or "Using" one name follows. After "than" or "among" a list may.
            inside = re.search(r"\w ?$", self._shape[max(cue.start() - 2, 0) : cue.start()])
            lists = inside or re.match(r"(?i)among|between|o|neither|foll|ahead", cue[0])
            last = re.search(r"\b(?:and|or|nor) [^,]*" if lists else r"[^,]*", rest)
            stop = _END_OF_A_CONTRAST.search(rest)
            ends = [*([last.end()] if last else []), *([stop.start()] if stop else [])]
            yield cue.start(), cue.end() + min(ends)

    def clause_of(self, mention: Mention) -> tuple[int, int]:
        return next(span for span in self.clauses if mention.start < span[1])

    def fields(self) -> list[tuple[int, int]]:
        """A list item's head and its details, or a row's cells."""
        if self.is_a_chain:
            return [(0, len(self.text))]
        return between(_FIELD, self.wording, 0, len(self.text))

    @cached_property
    def is_a_chain(self) -> bool:
        """It is only names, with one joint between them all, whatever that joint is."""
        names = [m for m in self.mentions if not re.fullmatch("[a-z]", m.text)]
        joints = {
            re.sub(r"\b[a-z]\)", ")", self.text[before.end : after.start])
            for before, after in pairwise(names)
        }
        alone = len(self.passage.entries) == 1 and not self.passage.columns
        one_sort = len({m.shape for m in names}) == 1 or len(names) > 4
        words = not any(m.quantity for m in names) or all(m.quantity for m in names)
        return len(names) > 2 and len(joints) == 1 and words and (one_sort and alone)

    def is_a_thing(self, mention: Mention) -> bool:
        """It could be an answer: a name, a gold part, or a figure of the gold's kind."""
        follows = self.text[mention.end : mention.end + 2]
        counts = mention.quantity and mention.quantity.in_words and follows[:1] == " "
        if mention.part is not None or (mention.kinds & self._key.kinds and not counts):
            return True
        if _owns(mention) and follows.strip().isalpha():
            return False  # The owner in "Austen's Emma".
        if mention.start == 0 and mention.words <= self._key.common:
            return False  # A word of the question, which starts the sentence.
        lower = LOWER_CASE in self._key.shapes and not self._key.explains(mention)
        return not mention.quantity and (mention.named or lower or self.entry.shows(mention.text))

    def pieces(self, start: int, end: int) -> list[tuple[int, int]]:
        """The stretches between commas and conjunctions."""
        names = [(m.start, m.end) for m in self.mentions if "bracketed" not in m.stance]
        return between(_SEPARATOR, covered(self.wording, names, "X"), start, end)

    def runs(self, among: Sequence[Mention], start: int, end: int) -> list[list[Mention]]:
        """The mentions as runs like "A, B at 5% and C". Most runs have one."""
        among = [m for m in among if start <= m.start < end]
        if self.is_a_chain and not any(m.stance & WITHDRAWN for m in among):
            return [[m for m in among if len(m.text) > 1 or not m.text.islower()]] * bool(among)
        runs: list[list[Mention]] = []
        last: list[Mention] | None = None
        verb_before, at = False, 0
        for left, right in self.pieces(start, end):
            first = at
            while at < len(among) and among[at].start < right:
                at += 1
            found, verb = among[first:at], cues.VERB.search(self.wording, left, right)
            opens = bool(found) and self._is_blank(left, found[0].start)
            fills = opens and not verb and self._is_blank(found[0].end, right)
            things = [m for m in found if self.is_a_thing(m) or (fills and not m.quantity)]
            things = things or [m for m in found if self._is_a_listed_number(m)]
            # A figure may come before its name, as in "4% in Peru, 3% in Chad".
            heads = [m for m in found if m in things or not (m.quantity or _owns(m))][:1]
            joins = opens and bool(things) and things[:1] == heads and not (verb and verb_before)
            # Without a closing "and", words after a name make it a remark on the one before.
            listing = re.search(
                r"\b(?:and|or)\b", self.wording[max(left - 5, start) : min(end, left + 400)]
            )
            joins = joins and bool(
                listing or verb or not re.search("[a-z]{3}", self.wording[found[0].end : right])
            )
            new = self._rows(things)
            if last is not None and joins and not (last[-1].stance ^ things[0].stance) & _APART:
                last += new.pop(0)
            else:
                last = new.pop(0) if new else last if found and found[0].quantity else None
                runs += [last] if last and things else []
            runs += new
            if new and (verb or not opens or self._outranks(new[-1][0], things[0])):
                last = new[-1]
            # "In Peru, ..." starts no list, and a verb after a name ends one.
            opening = self.wording[left : last[0].start] if last and last[0].start >= left else ""
            introduces = not verb and _INTRODUCES.fullmatch(opening)
            closes = verb and last and verb.start() >= last[-1].end and verb[0] != ":"
            last = None if introduces or closes else last
            verb_before |= bool(verb and verb[0] != ":")
        placed = {mention for run in runs for mention in run}
        return runs + [[mention] for mention in among if mention not in placed]

    def _is_a_listed_number(self, mention: Mention) -> bool:
        """A whole number that stands in a list as the names do."""
        before = self.wording[max(mention.start - 9, 0) : mention.start]
        after = self.wording[mention.end : mention.end + 12]
        ends = re.match(r"[,;]| and |\.?$", after) or cues.VERB.match(after, 1)
        starts = re.search(r"(?:^|[,;] |\b(?:and|are) |Answer: )$", before, re.IGNORECASE)
        return mention.text.isdigit() and bool(starts and ends)

    def _outranks(self, one: Mention, other: Mention) -> bool:
        """Only the first is known to be of the kind that is asked for."""
        known = [m.part is not None or bool(m.kinds & self._key.kinds) for m in (one, other)]
        return known == [True, False]

    def _rows(self, things: Sequence[Mention]) -> list[list[Mention]]:
        """Things with nothing between them stand in one run."""
        rows: list[list[Mention]] = []
        for thing in things:
            before = rows[-1][-1] if rows else None
            gap = self.text[before.end : thing.start] if before else ":"
            if (
                before
                and (bool(before.quantity), before.named) == (bool(thing.quantity), thing.named)
                and not re.search(r"[\w:—–]| - ", gap)
                and not re.search("['’]s$", before.text)
            ):
                rows[-1].append(thing)
            else:
                rows.append([thing])
        return rows

    def _is_blank(self, start: int, end: int) -> bool:
        return not _FILLER.sub("", self.wording[start:end])


def _owns(mention: Mention) -> bool:
    return mention.text.endswith(("'s", "’s"))
