"""What reading has to tell the user: which field was taken for what, and what was not read."""

from collections import Counter, defaultdict

from nuggetjudge.data.answers.field_names import FIELDS, Fields
from nuggetjudge.records.errors import Warnings, count, log, some

_PLACES_SHOWN = 10


class Notes:
    """Gathers remarks on single rows into one warning a kind."""

    def __init__(self, warnings: Warnings) -> None:
        self.warnings = warnings
        self._counts: Counter[tuple[str, str, str]] = Counter()
        self._places: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        self._taken: dict[str, dict[str, dict[str, None]]] = {}

    def add(self, noun: str, remark: str, place: str, fix: str = "") -> None:
        """It reads "3 <noun>s <remark>: <places>. <fix>"."""
        self._counts[kind := (noun, remark, fix)] += 1
        if self._counts[kind] <= _PLACES_SHOWN:
            self._places[kind].append(place)

    def took(self, source: str, fields: Fields, unread: list[str]) -> None:
        taken = self._taken.setdefault(source, {field: {} for field in (*FIELDS, "")})
        for field, key in fields.keys.items():
            taken[field][key] = None
        taken[""].update(dict.fromkeys(unread))

    def report(self, with_fields: bool = True) -> None:
        sources: dict[str, list[str]] = defaultdict(list)
        for source, taken in self._taken.items() if with_fields else ():
            sources[_fields_line(taken)].append(source)
        for line, names in sources.items():
            if line:
                log.info("%s: %s", some(names), line)
        for (noun, remark, fix), total in self._counts.items():
            places = self._places[noun, remark, fix]
            rest = f" and {total - len(places):,} more" if total > len(places) else ""
            message = f"{count(total, noun)} {remark}: {'; '.join(places)}{rest}. {fix}"
            self.warnings.add(message.strip())


def _fields_line(taken: dict[str, dict[str, None]]) -> str:
    """Nothing where every field goes by its own name."""
    unread = taken.pop("")
    if not unread and taken["topic_id"] and all({*keys} <= {f} for f, keys in taken.items()):
        return ""
    parts = [f"{field} from {', '.join(map(repr, keys))}" for field, keys in taken.items() if keys]
    if not taken["topic_id"] and taken["query"]:
        parts.append("the question as the id")
    return ", ".join(parts) + (f"; not read: {some(unread, 6)}" if unread else "")
