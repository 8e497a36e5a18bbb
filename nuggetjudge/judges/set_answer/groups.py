"""The groups of things that a response names together. One of them is usually its answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

from nuggetjudge.judges.set_answer import cues
from nuggetjudge.judges.set_answer.key import Key
from nuggetjudge.judges.set_answer.mentions import Mention, covered
from nuggetjudge.judges.set_answer.outline import outline
from nuggetjudge.judges.set_answer.statements import WITHDRAWN, Statement

_ANSWER_FIELDS, _BETWEEN_SECTIONS = 3, 3
_LABEL = re.compile(r"[^:]{1,60}: (?:the )?", re.IGNORECASE)


@dataclass(eq=False)
class Group:
    members: dict[Mention, Statement]
    form: str
    """`sentence`, `sentences`, `list`, `sections`, `highlighted` items of a list, or a `detail`."""
    signs: dict[str, float] = field(default_factory=dict)

    @cached_property
    def first(self) -> Mention:
        return next(iter(self.members))

    @property
    def statement(self) -> Statement:
        return self.members[self.first]

    @cached_property
    def names(self) -> frozenset[object]:
        return frozenset(mention.key for mention in self.members)

    @cached_property
    def has_things(self) -> bool:
        """Otherwise it is only a run of ordinary words."""
        named = any(statement.is_a_thing(m) for m, statement in self.members.items())
        return named or self.form not in ("sentence", "detail") or len(self.statement.mentions) < 2


def read(response: str, key: Key) -> tuple[list[Statement], list[Group]]:
    """Both are in the order of the text. Every mention is in a group."""
    passages = [
        [Statement(e, passage, key) for e in passage.entries] for passage in outline(response)
    ]
    statements = [statement for passage in passages for statement in passage]
    _join_short_names(statements)
    groups: list[Group] = []
    for passage in passages:
        groups += (
            _in_list(passage, key) if passage[0].passage.listed else _in_sentence(passage[0], key)
        )
    order = {statement: index for index, statement in enumerate(statements)}
    groups = _with_parallel_sentences(groups)
    groups += list(_sections(groups, order))
    return statements, sorted(groups, key=lambda group: (order[group.statement], group.first.start))


def _join_short_names(statements: Sequence[Statement]) -> None:
    """After "Mary Scott", "Scott" is she, and not the gold's John Scott."""
    every = [mention for statement in statements for mention in statement.mentions]
    longer: dict[str, Mention] = {}
    for mention in every:
        if mention.named and not mention.place and mention.how != "shorter":
            for token in mention.tokens[-1:] if len(mention.words) > 1 else ():
                if mention.part is not None or token.key not in longer:
                    longer[token.key] = mention
    for mention in every:
        if len(mention.tokens) == 1 and mention.named and not mention.place:
            full = longer.get(mention.tokens[0].key)
            if full and (mention.part is None or mention.how == "shorter"):
                mention.part, mention.tokens, mention.how = full.part, full.tokens, full.how


def _runs(statement: Statement, key: Key, among: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Those in brackets apart from the rest, and without the France of "Paris, France"."""
    for bracketed in (False, True):
        found = [m for m in among if ("bracketed" in m.stance) == bracketed]
        runs = (
            [r for span in statement.clauses for r in statement.runs(found, *span)] if found else []
        )
        for run in runs:
            for before, mention in pairwise(run):
                if (
                    statement.text[before.end : mention.start] != ", "
                    or before.kinds & mention.kinds
                ):
                    continue
                if mention.place and mention.part is None and not mention.kinds & key.kinds:
                    mention.stance.add("located")
                elif len(run) == 2:
                    before.stance.add("before a comma")
                    mention.stance.add("after a comma")
            if kept := [mention for mention in run if "located" not in mention.stance]:
                yield kept
            yield from ([mention] for mention in run if "located" in mention.stance)


def _in_sentence(statement: Statement, key: Key) -> Iterator[Group]:
    for run in _runs(statement, key, statement.mentions):
        yield Group(dict.fromkeys(run, statement), "sentence")


def _in_list(statements: Sequence[Statement], key: Key) -> Iterator[Group]:
    """Each item puts forward its head, or the field in which the list has its gold parts."""
    fields = {statement: statement.fields() for statement in statements}
    column = _answer_field(fields)
    heads: dict[Mention, Statement] = {}
    for statement, spans in fields.items():
        if not spans:
            continue
        start, end = spans[min(column, len(spans) - 1)]
        parts = [m for m in statement.mentions if m.part is not None]
        in_a_row = len(statements) == 1 and not statement.passage.columns
        if in_a_row and (len(spans) > 2 or "|" in statement.text):
            start, end = 0, len(statement.text)
        head = _head(statement, key, start, end)
        head += [m for m in parts if key.labels and m not in head]
        taken = [(m.start, m.end) for m in head]
        shown = covered(statement.text, taken, "\0")
        rest = [m for m in statement.mentions if shown[m.start] != "\0"]
        for mention in rest if key.labels else ():
            mention.stance |= {"label"} if mention.start < start else set()
        for run in (*([m] for m in head if m.stance & WITHDRAWN), *_runs(statement, key, rest)):
            yield Group(dict.fromkeys(run, statement), "detail")
        heads |= {mention: statement for mention in head if not mention.stance & WITHDRAWN}
    if heads:
        yield Group(heads, "list")
    bold = {m: s for m, s in heads.items() if s.entry.bold}
    for chosen in (
        {m: s for m, s in heads.items() if cues.APPROVES.search(s.text)},
        {m: s for m, s in bold.items() if m.text in s.entry.bold} or bold,
        {m: s for m, s in heads.items() if not cues.says(cues.DENIES, s.wording)},
    ):
        if 0 < len(chosen) < len(heads):
            yield Group(chosen, "highlighted")
            break


def _answer_field(fields: dict[Statement, list[tuple[int, int]]]) -> int:
    counts = Counter(
        column
        for statement, spans in fields.items()
        for column, (start, end) in enumerate(
            spans[: None if statement.passage.columns else _ANSWER_FIELDS]
        )
        for m in statement.mentions
        if m.part is not None and start <= m.start < (min(start + 5, end) if column else end)
        if "bracketed" not in m.stance
    )
    ranked = all(
        s and re.fullmatch(r"\W*\d{1,3}\W*", t.text[slice(*s[0])]) for t, s in fields.items()
    )
    return min(counts, key=lambda column: (-counts[column], column), default=int(ranked))


def _head(statement: Statement, key: Key, start: int, end: int) -> list[Mention]:
    """The run with a gold part, else the first run, else the field as it stands."""
    found = [
        m for m in statement.mentions if start <= m.start < end and "bracketed" not in m.stance
    ]
    runs = [run for run in _runs(statement, key, found) if any(map(statement.is_a_thing, run))]
    with_gold = [run for run in runs if any(m.part is not None for m in run)]
    if head := [m for run in with_gold or runs[:1] for m in run]:
        covers = sum(len(m.text) for m in head) * 2 > len(statement.wording[start:end].strip())
        if with_gold or len(head) > 1 or covers or head[0].place:
            return head
    if not found or len(runs := statement.runs(found, start, end)) == 1:
        return found
    joined = Mention.of(statement.text, [token for m in found for token in m.tokens])
    joined.stance = set(found[0].stance)
    return [joined]


def _with_parallel_sentences(groups: list[Group]) -> list[Group]:
    """Sentences of one pattern, like "It is Peru. It is Chad.", are a list."""
    by_statement = {s: list(found) for s, found in groupby(groups, lambda group: group.statement)}
    patterns: dict[tuple[str, ...], list[Group]] = {}
    for statement, found in by_statement.items():
        named = [group for group in found if group.form == "sentence" and group.has_things]
        if (
            named
            and not cues.MARKS.match(statement.wording)
            and not named[0].first.stance & WITHDRAWN
        ):
            spans = [
                (m.start, m.end)
                for m in (*named[0].members, *(m for m in statement.mentions if m.quantity))
            ]
            words = re.findall(r"\w+", covered(statement.wording, spans, " ").lower())
            patterns.setdefault(tuple(w for w in words if w not in ("and", "the")), []).append(
                named[0]
            )
    parallel = [found for found in patterns.values() if len({g.names for g in found}) > 1]
    joined = {group for found in parallel for group in found}
    return [group for group in groups if group not in joined] + [
        _union(f, "sentences") for f in parallel
    ]


def _sections(groups: Sequence[Group], order: dict[Statement, int]) -> Iterator[Group]:
    """Lists or labelled lines that follow one another may be one answer in several sections."""
    chains: dict[object, list[list[Group]]] = {}
    for group in sorted(groups, key=lambda group: order[group.statement]):
        statement, passage = group.statement, group.statement.passage
        before = statement.wording[: group.first.start]
        is_line = group.form == "sentence" and group.has_things and _LABEL.fullmatch(before)
        label = before if is_line else passage.lead or passage.heading
        if not (is_line or group.form == "list") or passage.titles:
            continue
        if not any(
            cue.search(label) for cue in (cues.REJECTS, cues.ASIDE, cues.CONSIDERS, cues.MARKS)
        ):
            found = chains.setdefault((group.form, bool(passage.parent)), [[]])
            last = max((order[s] for g in found[-1][-1:] for s in g.members.values()), default=0)
            found += [[]] if order[statement] - last > _BETWEEN_SECTIONS else []
            found[-1].append(group)
    for chain in (chain for found in chains.values() for chain in found if len(chain) > 1):
        union = _union(chain, "sections")
        if all(group.names < union.names for group in chain):
            yield union


def _union(groups: Sequence[Group], form: str) -> Group:
    return Group({m: s for group in groups for m, s in group.members.items()}, form)
