"""A judge, an engine and a reader. pyproject.toml registers them as entry points."""

import re
from collections.abc import Iterator

from nuggetjudge import (
    Answer,
    Case,
    Classify,
    Display,
    Engine,
    Inputs,
    Judge,
    Reader,
    Rubric,
    RunFile,
)


class OnTopic(Judge):
    """The share of an answer's sentences that are about its question."""

    name = "on_topic"
    display = Display(layout="sentences", item_name="Sentence", prompt="Is it about the question?")
    answer_is = "claim"
    rubric = Rubric.model_validate(
        {
            "name": "on_topic",
            "instructions": "Decide whether each sentence helps to answer the request.",
            "text_name": "request",
            "items_name": "sentences",
            "labels": [
                {"name": "related", "credit": 1, "meaning": "It bears on the request."},
                {"name": "unrelated", "credit": 0, "meaning": "It is about something else."},
            ],
        }
    )

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        if not answer.sentences:
            return [self.fault(self.blank(answer, "s0"), "the answer states nothing")]
        return [
            Case(self.blank(answer, f"s{index}", claim=sentence.text), inputs.query(answer))
            for index, sentence in enumerate(answer.sentences)
        ]


class SharedWord(Engine):
    """Gives the top label to an item that shares a long word with the text."""

    name = "shared-word"
    version = "1"
    tasks = (Classify,)

    def solve(self, task: Classify) -> list[str]:
        lowest, *_, highest = task.rubric.scale
        in_text = _long_words(task.text)
        return [(highest if in_text & _long_words(i.text) else lowest).name for i in task.items]


class QuestionsAndAnswers(Reader):
    """Text files in which each line `Q: ...` is followed by its answer."""

    name = "q-and-a"

    def fits(self, file: RunFile) -> bool:
        return file.start.startswith("Q: ")

    def read(self, file: RunFile) -> Iterator[dict[str, str]]:
        for pair in re.split(r"(?m)^Q: ", file.text())[1:]:
            question, _, answer = pair.partition("\n")
            yield {"query": question, "answer": answer}


def _long_words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{5,}", text.casefold())}
