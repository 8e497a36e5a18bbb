"""One line a judge, with all that changes its numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_NEXT_FIELD = re.compile(r"\|(?=[\w.-]+=)")


@dataclass(frozen=True)
class Signature:
    judge: str
    fields: Mapping[str, str]

    @classmethod
    def parse(cls, line: str) -> "Signature":
        judge, *parts = _NEXT_FIELD.split(line)
        return cls(judge, {name: value for name, _, value in (p.partition("=") for p in parts)})

    def __str__(self) -> str:
        return "|".join([self.judge, *(f"{name}={value}" for name, value in self.fields.items())])

    def differences(self, other: "Signature") -> dict[str, tuple[str | None, str | None]]:
        """By field, this one's value and the other's."""
        names = dict.fromkeys([*self.fields, *other.fields])
        pairs = {name: (self.fields.get(name), other.fields.get(name)) for name in names}
        return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
