"""Sets of topics, chosen by the columns of the input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nuggetjudge.options.slices import SliceOptions
from nuggetjudge.records.errors import InputError, Warnings, count, some

Columns = Mapping[str, Mapping[str, str]]
"""By column, each topic's value."""
_MOST_SLICES = 30


@dataclass(frozen=True)
class Slice:
    values: dict[str, str] = field(default_factory=dict)
    """By column, what its topics have."""
    topics: frozenset[str] | None = None
    """None is all topics."""
    is_part: bool = False
    """It is one of those that `--by` splits the topics into."""

    def __contains__(self, topic: str) -> bool:
        return self.topics is None or topic in self.topics

    def __str__(self) -> str:
        return ", ".join(f"{column}={value}" for column, value in self.values.items())


def merged(sources: Sequence[Columns]) -> Columns:
    """Where they differ on a topic, the later one wins."""
    columns: dict[str, dict[str, str]] = {}
    for source in sources:
        for name, values in source.items():
            columns.setdefault(name, {}).update(values)
    return columns


def slices(columns: Columns, options: SliceOptions, warnings: Warnings) -> list[Slice]:
    """The topics that `where` leaves, and then their parts."""
    where, kept = dict(options.where), None
    for column, wanted in where.items():
        values = _column(columns, column)
        matching = frozenset(topic for topic, value in values.items() if value == wanted)
        if not (kept := matching if kept is None else kept & matching):
            problem = f"no topic has {Slice(where)}"
            raise InputError(problem, fix=f"The column {column} holds {some(values.values(), 20)}")
    found = [chosen := Slice(where, kept)]
    for column in options.by:
        parts: dict[str, set[str]] = {}
        for topic, value in _column(columns, column).items():
            if topic in chosen:
                parts.setdefault(value, set()).add(topic)
        largest = sorted(parts, key=lambda value: (-len(parts[value]), value))[:_MOST_SLICES]
        if rest := parts.keys() - {*largest}:
            warnings.add(
                f"{column} has {count(len(parts), 'value')}, so the rarest are left out "
                f"({some(rest)}). Choose one with --where."
            )
        found += [Slice(where | {column: v}, frozenset(parts[v]), True) for v in sorted(largest)]
    return found


def _column(columns: Columns, name: str) -> Mapping[str, str]:
    if name not in columns:
        known = some(columns, 20)
        fix = f"There are {known}" if known else "Add it to the answers' rows, and score again"
        raise InputError(f"there is no column '{name}' to slice by", fix=fix)
    return columns[name]
