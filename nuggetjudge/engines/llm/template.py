"""A user's own prompt and the shape of its reply, such as a benchmark's official protocol."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Formatter
from typing import Any, Self

import yaml
from pydantic import ConfigDict, Field, ValidationError, model_validator

from nuggetjudge.data.io.files import read_text
from nuggetjudge.engines.llm.attempts import Question
from nuggetjudge.engines.llm.reply import (
    REASON_CHARACTERS,
    InvalidReply,
    after_reasoning,
    reply_object,
    visible,
)
from nuggetjudge.engines.llm.request import Dialect, Reply, Request
from nuggetjudge.records.base import Record, digest
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.rubric import Rubric, Text
from nuggetjudge.records.tasks import Compare, Generate, Task, Verdict
from nuggetjudge.text.final_answer import final_answer

_REPLY_TOKENS = 1500
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?(s|(start|end)_of_turn)>)|\[(?=/?INST\])")
_FIX = "The manual's page on official protocols shows the format"


class ReplyShape(Record):
    model_config = ConfigDict(extra="forbid")

    labels: dict[str, str] = Field(min_length=1)
    """From each word that the model may reply to a label of the rubric."""
    pattern: re.Pattern[str] | None = None
    """Finds the word, in its first group if it has one."""
    key: str | None = None
    """Or the word's place in a JSON reply, with dots between nested keys."""
    extras: str | None = None
    """The place, in a JSON reply, of a list of further answers."""
    reason: str | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.pattern and (self.key or self.extras or self.reason):
            raise ValueError("`pattern` reads text, and `key`, `extras` and `reason` read JSON")
        return self


class Template(Record):
    model_config = ConfigDict(extra="forbid")

    format_version: int = Field(default=1, ge=1, le=1)
    leaderboard: str | None = Field(default=None, pattern=r"^[\w.-]+$")
    """The leaderboard whose official prompt this is."""
    system: str = ""
    prompt: Text
    fields: dict[str, str] = {}
    """From a name in the prompt to the field that it stands for."""
    reply: ReplyShape

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            names = self.names
        except ValueError:
            names = {""}
        if not all(re.fullmatch(r"[^\W\d][\w -]*", name) for name in names):
            raise ValueError("a brace holds no field's name; write {{ and }} for braces as such")
        return self

    @property
    def names(self) -> set[str]:
        parsed = [part for text in (self.system, self.prompt) for part in Formatter().parse(text)]
        if any(spec or conversion for _, _, spec, conversion in parsed):
            raise ValueError
        return {name for _, name, _, _ in parsed if name is not None}

    @property
    def used(self) -> set[str]:
        return {self.fields.get(name, name) for name in self.names}

    @property
    def hash(self) -> str:
        return digest(self.model_dump(mode="json", exclude_defaults=True), 8)


def read_template(path: Path | str) -> Template:
    try:
        # Every scalar stays text, or the reply `no` would become False.
        content = yaml.load(read_text(Path(path).expanduser(), Warnings()), Loader=yaml.BaseLoader)
        return Template.model_validate(content)
    except (yaml.YAMLError, RecursionError) as error:
        problem = " ".join(str(error).replace('in "<unicode string>", ', "").split())[:200]
        raise InputError(f"not valid YAML: {problem}", where=str(path), fix=_FIX) from None
    except ValidationError as error:
        raise InputError.from_validation(error, str(path), _FIX) from None


def check_labels(template: Template, rubric: Rubric, where: str) -> None:
    if unknown := {*template.reply.labels.values()} - rubric.credits.keys():
        problem = f"the rubric '{rubric.name}' has no label '{min(unknown)}'"
        fix = f"Use {', '.join(rubric.credits)}"
        raise InputError(problem, where=where, field="reply.labels", fix=fix)


def check_fields(template: Template, task: Task, where: str) -> None:
    known = _fields(task)
    if unknown := template.used - known.keys():
        problem = f"there is no field '{min(unknown)}' for {task.rubric.name}"
        fix = f"Under `fields`, say which of these it stands for: {', '.join(known)}"
        raise InputError(problem, where=where, fix=fix)
    if isinstance(task, Compare):
        needed = [{"text_a"}, {"text_b"}]
    elif isinstance(task, Generate):
        needed = [{"text", "final_answer", task.rubric.text_name}]
    else:
        needed = [{"item", "items"}]
        needed += [{"text", "final_answer", task.rubric.text_name}] * bool(task.text)
    if lacking := next((names for names in needed if not names & template.used), None):
        problem = f"the prompt shows the model none of {', '.join(sorted(lacking))}"
        raise InputError(problem, where=where, fix="Add the field, in braces")


def calls_of(template: Template, task: Task) -> list[Task]:
    """A prompt about one `item` takes one call for each."""
    if isinstance(task, Generate) or "items" in template.used:
        return [task]
    return [task.about([item]) for item in task.items]


def _fields(task: Task) -> dict[str, str]:
    items = [item.text for item in task.items]
    fields = {"question": task.query, "items": json.dumps(items, ensure_ascii=False)}
    fields["count"] = str(len(items))
    if isinstance(task, Compare):
        return fields | {"text_a": task.texts[0], "text_b": task.texts[1]}
    fields |= dict(task.material) | dict.fromkeys(("text", task.rubric.text_name), task.text)
    fields["final_answer"] = final_answer(task.text)
    if isinstance(task, Generate):
        gold = task.gold
        return fields | (
            {"gold_answer": gold.answer, "answer_type": gold.answer_type} if gold else {}
        )
    return fields | {"item": items[0], "context": task.items[0].context}


class Templated(Question):
    """The prompt is sent as it is written, with no schema and no complaint about a bad reply."""

    most_invalid_replies = 3

    def __init__(self, template: Template, task: Task) -> None:
        self._template, self.task = template, task
        self.verdicts: dict[int, Verdict] = {}

    def request(self, dialect: Dialect, complaint: str | None) -> Request:
        template, fields = self._template, _fields(self.task)
        # A space keeps a server from reading text such as <|im_end|> as a control token.
        values = {
            name: _CONTROL_TOKEN.sub(r"\g<0> ", fields[template.fields.get(name, name)])
            for name in template.names
        }
        parts = {"system": template.system, "user": template.prompt}
        messages = [{"role": r, "content": t.format_map(values)} for r, t in parts.items() if t]
        return Request(messages, _REPLY_TOKENS)

    def accept(self, reply: Reply, flags: tuple[str, ...]) -> tuple[bool, str | None]:
        try:
            if reply.cut_off:  # The word that decides may be yet to come.
                raise InvalidReply("the reply was cut off")
            verdicts = self._read(after_reasoning(reply.text))
        except InvalidReply as problem:
            return False, str(problem)
        self.verdicts = dict(enumerate(v.model_copy(update={"flags": flags}) for v in verdicts))
        self.done = True
        return True, None

    def _read(self, text: str) -> list[Verdict]:
        shape, task = self._template.reply, self.task
        content = reply_object(text) if shape.key or shape.extras or shape.reason else {}
        said = _at(content, shape.key) if shape.key else self._matches(text)
        reason = visible(str(_at(content, shape.reason)) if shape.reason else text)
        reason = reason[:REASON_CHARACTERS]
        if isinstance(task, Generate):
            if not (isinstance(said, dict) and said):
                whole = task.gold.answer if task.gold else task.query
                said = dict.fromkeys([item.text for item in task.items] or [whole], said)
            extras = _at(content, shape.extras) if shape.extras else []
            if not isinstance(extras, list) or (extras and not task.further):
                raise InvalidReply(f"{shape.extras} is no list of further answers")
            entries = [(claim, self._label(word)) for claim, word in said.items()]
            entries += [(str(extra), task.further or "") for extra in extras if str(extra).strip()]
            return [Verdict(label=label, claim=visible(c), reason=reason) for c, label in entries]
        if len(task.items) == 1:
            return [Verdict(label=self._label(said), reason=reason)]
        if not isinstance(said, list) or len(said) != len(task.items):
            raise InvalidReply(f"the reply does not hold {len(task.items)} labels")
        return [Verdict(label=self._label(word)) for word in said]

    def _matches(self, text: str) -> list[str]:
        """Without a pattern, the reply may hold only the words of `labels`, and punctuation."""
        shape = self._template.reply
        if shape.pattern:
            return [
                match[min(shape.pattern.groups, 1)] or "" for match in shape.pattern.finditer(text)
            ]
        words = "|".join(map(re.escape, sorted(shape.labels, key=len, reverse=True)))
        word = re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.IGNORECASE)
        if re.search(r"\w", word.sub("", re.sub(r"```\w*", "", text))):
            raise InvalidReply(f"the reply holds more than {_listed(shape.labels)}")
        return word.findall(text)

    def _label(self, said: object) -> str:
        """Several findings must agree, or one might be the judged text's own words, echoed."""
        labels = {word.casefold(): label for word, label in self._template.reply.labels.items()}
        words = said if isinstance(said, list) else [said]
        found = {labels.get(visible(str(word)).casefold()) for word in words}
        if len(found) != 1 or (label := found.pop()) is None:
            raise InvalidReply(f"the reply does not say just one of {_listed(labels)}")
        return label


def _at(content: Any, place: str) -> Any:
    for key in place.split("."):
        if not isinstance(content, Mapping) or key not in content:
            raise InvalidReply(f"the reply lacks {place}")
        content = content[key]
    return content


def _listed(words: Iterable[str]) -> str:
    return ", ".join(f"'{word}'" for word in words)
