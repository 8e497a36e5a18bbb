"""The groups of things that a response names together. One of them is usually its answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, groupby, pairwise

from nuggetjudge.judges.set_answer import cues
from nuggetjudge.judges.set_answer.key import Key
from nuggetjudge.judges.set_answer.mentions import Mention, covered
from nuggetjudge.judges.set_answer.outline import outline
from nuggetjudge.judges.set_answer.statements import WITHDRAWN, Statement

_ANSWER_FIELDS, _BETWEEN_SECTIONS, _MANY, _TERSE = 3, 3, 5, 4
_DENIED = re.compile(r"(?:\bno|\bnot|n['’]t)\b(?: \w+){0,3}\W*$", re.IGNORECASE)
_OPENING = re.compile(r"(?:^|[(|] ?)(?:(?:and|or|also|possibly|perhaps|maybe) )*$")
_LABEL = re.compile(r"[^:]{1,60}: (?:\w{1,3} )?", re.IGNORECASE)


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
    def bareness(self) -> float:
        """How much of its statements is its names."""
        statements = set(self.members.values())
        return sum(len(m.text) for m in self.members) / sum(len(s.text) for s in statements)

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
    _mark_retracted(statements)
    groups: list[Group] = []
    for passage in passages:
        groups += (
            _in_list(passage, key) if passage[0].passage.listed else _in_sentence(passage[0], key)
        )
    order = {statement: index for index, statement in enumerate(statements)}
    _mark_titles(groups, key)
    groups = _with_parallel_sentences(_with_attached_names(groups, key), key)
    groups += list(_sections(groups, order, key))
    return statements, sorted(groups, key=lambda group: (order[group.statement], group.first.start))


def _join_short_names(statements: Sequence[Statement]) -> None:
    """After "Mary Scott", "Scott" is she, and not the gold's John Scott."""
    every = [mention for statement in statements for mention in statement.mentions]
    longer: dict[str, Mention] = {}
    for mention in every:
        if mention.named and not mention.place and mention.how != "shorter":
            for token in (
                mention.tokens[-1:] if 1 < len(mention.words) == len(mention.tokens) else ()
            ):
                if mention.part is not None or token.key not in longer:
                    longer[token.key] = mention
    for mention in every:
        if len(mention.tokens) == 1 and mention.named and not mention.place:
            full = longer.get(mention.tokens[0].key)
            if full and (mention.part is None or mention.how == "shorter"):
                mention.part, mention.tokens, mention.how = full.part, full.tokens, full.how


def _mark_retracted(statements: Sequence[Statement]) -> None:
    """What a correction rejects is rejected wherever it stood before."""
    retracted: set[object] = set()
    for statement in reversed(statements):
        for mention in statement.mentions:
            if mention.key in retracted:
                mention.stance.add("rejected")
        if cues.CORRECTS.match(statement.wording):
            retracted |= {m.key for m in statement.mentions if "rejected" in m.stance}


def _runs(statement: Statement, key: Key, among: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Those in brackets apart from the rest, and without the France of "Paris, France"."""
    for bracketed in (False, True):
        found = [m for m in among if ("bracketed" in m.stance) == bracketed]
        runs = (
            [r for span in statement.clauses for r in statement.runs(found, *span)] if found else []
        )
        for run in runs:
            for mention in _details(run, statement, key):
                mention.stance.add("detail")
            if kept := [mention for mention in run if "detail" not in mention.stance]:
                yield kept
            yield from ([mention] for mention in run if "detail" in mention.stance)


def _details(run: Sequence[Mention], statement: Statement, key: Key) -> list[Mention]:
    """Places and figures that describe the name before them. In a list, most names have one."""
    found = [
        after
        for name, after in pairwise(run)
        if statement.text[name.end : after.start] == ", "
        and after.kinds
        and after.part is None
        and not after.kinds & (name.kinds | key.kinds)
        and not (after.place and "country" in name.kinds)
    ]
    return found if len(run) <= 2.5 * len(found) else []


def _in_sentence(statement: Statement, key: Key) -> Iterator[Group]:
    groups = [
        Group(dict.fromkeys(run, statement), "sentence")
        for run in _runs(statement, key, statement.mentions)
    ]
    yield from groups
    # An answer of several parts may give each a clause: "A won in 1990, and B came later".
    named = [
        group
        for group in groups
        if not group.first.stance & {*WITHDRAWN, "bracketed", "cited"}
        and any(
            m.part is not None or (key.is_like(m) and not key.explains(m)) for m in group.members
        )
        and group.has_things
    ]
    if len(key.parts) > 1 and len(named) > 1:
        yield _union(named, "clauses")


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
        if len(statements) == 1 and not statement.passage.columns and "|" in statement.text:
            start, end = 0, len(statement.text)
        head = _head(statement, key, start, end)
        head += [m for m in parts if key.labels and m not in head]
        taken = [(m.start, m.end) for m in head]
        shown = covered(statement.text, taken, "\0")
        rest = [m for m in statement.mentions if shown[m.start] != "\0"]
        for mention in rest:
            if mention.start < start and (key.labels or not mention.kinds & key.kinds):
                mention.stance.add("label")
        for run in (*([m] for m in head if m.stance & WITHDRAWN), *_runs(statement, key, rest)):
            yield Group(dict.fromkeys(run, statement), "detail")
        heads |= {mention: statement for mention in head if not mention.stance & WITHDRAWN}
    if heads:
        yield Group(heads, "list")
    bold = {m: s for m, s in heads.items() if s.entry.marked["bold"]}
    for chosen in (
        {m: s for m, s in heads.items() if cues.APPROVES.search(s.text)},
        {m: s for m, s in bold.items() if s.entry.shows(m.text)} or bold,
        {m: s for m, s in heads.items() if not _DENIED.search(s.wording[-60:])},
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
        bold = [m for m in head if m.part is not None or statement.entry.shows(m.text)]
        if bold and statement.entry.shows(bold[0].text) and not head[-1].kinds & key.kinds:
            head = bold
        # In a list of many items, "Parks and Recreation" is one.
        halves = len(head) == 2 and statement.text[head[0].end : head[1].start] == " and "
        if halves and len(statement.passage.entries) > 1 and not (with_gold or head[0].kinds):
            return [key.named(Mention.joining(statement.text, head))]
        phrase = re.fullmatch(r"[^\W\d]+(?: [a-z]+){1,2}\W*", statement.wording[start:end])
        if with_gold or len(head) > 1 or (covers and not phrase) or head[0].place:
            return head
    if not found or len(statement.runs(found, start, end)) == 1:
        return found
    return [key.named(Mention.joining(statement.text, found))]


def _mark_titles(groups: Sequence[Group], key: Key) -> None:
    """Headings are labels, where the gold's kind of thing stands under them and not in them."""
    known = [
        group.statement.passage
        for group in groups
        if group.form == "list"
        and any(m.part is not None or m.kinds & key.kinds for m in group.members)
    ]
    if known and not any(passage.titles for passage in known):
        for group in (group for group in groups if group.statement.passage.titles):
            for mention in group.members:
                mention.stance.add("label")


def _with_attached_names(groups: list[Group], key: Key) -> list[Group]:
    """More names of an item's kind are no details of it, in a bracket, a cell or a nested list."""
    hosts: dict[object, Group] = {}
    kept = []
    for group in sorted(groups, key=lambda g: g.form == "detail" or "bracketed" in g.first.stance):
        statement = group.statement
        is_detail = group.form == "detail" or "bracketed" in group.first.stance
        nested = group.form == "list" and statement.passage.parent
        host = hosts.get(statement.passage if is_detail else nested)
        if host and _only_names(group) and _are_rivals(group, host, key):
            for mention in group.members:
                mention.stance.discard("bracketed")
            host.members |= group.members
            continue
        if not is_detail and any(m.part is not None or m.place for m in group.members):
            hosts.setdefault(statement.passage, group)
        kept.append(group)
    return kept


def _only_names(group: Group) -> bool:
    """It fills its bracket, cell or line."""
    first, last = group.first, next(reversed(group.members))
    before, after = group.statement.text[: first.start], group.members[last].text[last.end :]
    return bool(_OPENING.search(before[-20:]) and re.match(r" ?[)|]|\.?$", after))


def _are_rivals(group: Group, host: Group, key: Key) -> bool:
    kinds = key.kinds.intersection(*(m.kinds for m in (*group.members, *host.members)))
    return (bool(kinds) and bool(group.first.place)) or (
        len(group.members) >= _MANY and group.form != "list" and not key.details
    )


def _with_parallel_sentences(groups: list[Group], key: Key) -> list[Group]:
    """Sentences of one pattern, like "It is Peru. It is Chad.", are a list, as are terse ones."""
    patterns: dict[tuple[str, ...], list[Group]] = {}
    terse = []
    for statement, found in groupby(groups, lambda group: group.statement):
        named = [group for group in found if group.form == "sentence" and group.has_things]
        group = next((g for g in named if g.first.kinds & key.kinds), named[0] if named else None)
        if not group or group.first.stance & WITHDRAWN:
            continue
        figures = [m for m in statement.mentions if m.quantity and m not in group.members]
        spans = [(m.start, m.end) for m in (*group.members, *figures)]
        words = re.findall(r"\w+", covered(statement.wording, spans, " ").lower())
        patterns.setdefault(tuple(w for w in words if w not in ("and", "the")), []).append(group)
        trails = any(cue.search(statement.wording) for cue in (cues.TRAILS, cues.DENIES))
        if len(words) <= _TERSE and not figures and not trails and key.is_like(group.first):
            terse.append(group)
    # Two marked answers are a correction, and more are a list.
    parallel = [
        found
        for found in patterns.values()
        if len({g.names for g in found}) > 1 + bool(cues.MARKS.match(found[0].statement.wording))
    ]
    if len({group.names for group in terse}) >= _MANY:
        parallel = [terse, *(found for found in parallel if not set(found) & set(terse))]
    joined = {group for found in parallel for group in found}
    return [g for g in groups if g not in joined] + [_union(f, "sentences") for f in parallel]


def _sections(groups: Sequence[Group], order: dict[Statement, int], key: Key) -> Iterator[Group]:
    """Lists or labelled lines that follow one another may be one answer in several sections."""
    chains: dict[object, list[list[Group]]] = {}
    for group in sorted(groups, key=lambda group: order[group.statement]):
        statement, passage = group.statement, group.statement.passage
        before = statement.wording[: group.first.start]
        is_line = group.form == "sentence" and group.has_things and _LABEL.fullmatch(before)
        label = before if is_line else passage.lead or passage.heading
        if not (is_line or group.form == "list") or passage.titles:
            continue
        cued = (cues.REJECTS, cues.ASIDE, cues.CONSIDERS, cues.MARKS)
        if not any(cue.search(label) for cue in cued) and not key.is_opposed_by(label):
            found = chains.setdefault(_look(group, key), [[]])
            last = max((order[s] for g in found[-1][-1:] for s in g.members.values()), default=0)
            found += [[]] if order[statement] - last > _BETWEEN_SECTIONS else []
            found[-1].append(group)
    for chain in (chain for found in chains.values() for chain in found if len(chain) > 1):
        union = _union(chain, "sections")
        # Without labels, a section that repeats part of another is a later step of the working.
        steps = not key.labels and any(a.names >= b.names for a, b in combinations(chain[:20], 2))
        if not steps and all(group.names < union.names for group in chain):
            yield union


def _look(group: Group, key: Key) -> tuple[object, ...]:
    """What the sections of one list have in common."""
    passage, first = group.statement.passage, group.first
    wordy = len(first.tokens) > _TERSE + 2 and first.part is None
    sort = bool(first.kinds & key.kinds) if len(key.known) == len(key.parts) else wordy
    return (
        group.form,
        bool(passage.parent),
        bool(passage.columns),
        group.statement.entry.shows(first.text),
        sort,
    )


def _union(groups: Sequence[Group], form: str) -> Group:
    return Group({m: s for group in groups for m, s in group.members.items()}, form)
