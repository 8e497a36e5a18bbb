"""Facts about all answers, found in one pass, since the answers may lie on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import finalize

from nuggetjudge.records.inputs import Answer, Inputs


@dataclass
class Survey:
    places: dict[tuple[str, str], int] = field(default_factory=dict)
    """Each answer's index, by run and topic."""
    runs_with_logs: set[str] = field(default_factory=set)
    ranked: bool = False
    """This and the next say whether any answer is, or has, that."""
    cites: bool = False
    passages: bool = False
    contexts: bool = False
    reference: bool = False
    nugget_labels: bool = False
    citation_labels: bool = False
    corrections: set[str] = field(default_factory=set)
    runs: list[str] = field(default_factory=list)


_surveys: dict[int, Survey] = {}


def survey(inputs: Inputs) -> Survey:
    if id(inputs) not in _surveys:
        _surveys[id(inputs)] = _surveyed(inputs.answers)
        finalize(inputs, _surveys.pop, id(inputs), None)
    return _surveys[id(inputs)]


def answer_at(inputs: Inputs, run: str, topic: str) -> Answer:
    """A run's answer, or the empty one that stands for a skipped topic."""
    place = survey(inputs).places.get((run, topic))
    return Answer(run=run, topic=topic, skipped=True) if place is None else inputs.answers[place]


def _surveyed(answers: Sequence[Answer]) -> Survey:
    found, names = Survey(), dict[str, str]()
    for place, answer in enumerate(answers):
        run, topic = (names.setdefault(name, name) for name in (answer.run, answer.topic))
        found.places[run, topic] = place
        found.ranked |= answer.ranking is not None
        citations, placed = answer.citations, any(s.citations for s in answer.sentences or ())
        # With contexts at hand, a list of sources that no sentence points to is not citing.
        found.cites |= placed or (bool(citations) and not answer.contexts)
        found.passages |= bool(answer.passages)
        found.contexts |= answer.contexts is not None
        found.reference |= bool(answer.reference)
        found.nugget_labels |= bool(answer.nugget_labels)
        found.citation_labels |= any(citation.label for citation in citations)
        found.corrections.update(answer.corrections)
        if answer.trajectory:
            found.runs_with_logs.add(run)
    found.runs = sorted({run for run, _ in found.places})
    return found
