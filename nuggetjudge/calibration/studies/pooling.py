"""Compare pairs of NIST's runs on nuggets pooled from the two, and see who picks the winner."""

from collections.abc import Iterable, Mapping
from itertools import combinations

import numpy as np

from nuggetjudge.calibration.labels.label_set import LabelSet, labelled_judgments
from nuggetjudge.calibration.labels.pairing import all_scores
from nuggetjudge.calibration.studies.base import Study
from nuggetjudge.calibration.studies.extraction import ASSIGNMENTS, ExtractionStudy, assign
from nuggetjudge.data.inputs import read_inputs
from nuggetjudge.engines.base import Engine
from nuggetjudge.extraction.drafts import Drafts
from nuggetjudge.extraction.pooling import draw_evenly
from nuggetjudge.extraction.sources import Material
from nuggetjudge.extraction.topics import draft_parts, estimate_topics
from nuggetjudge.options.extract import DEFAULT_CAP
from nuggetjudge.records.calibration import RaterAgreement, Statistic
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.inputs import Passage
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.aggregate import count_statuses

_MEASURE = "nugget_vital_strict"
Cells = Mapping[tuple[str, str], float]
"""Scores by run and topic."""


class PoolingStudy(Study):
    """`--sample N` takes N runs, and all pairs of them."""

    name = "trec-rag-2024-pooling"
    data = ExtractionStudy.data

    def load(self) -> Iterable[str]:
        self.inputs = read_inputs(self.folder / ASSIGNMENTS, self.warnings)
        self.topics = sorted(self.inputs.nuggets)
        self.human = all_scores(LabelSet("people").add(labelled_judgments(self.inputs)))[_MEASURE]
        self.answers = {(answer.run, answer.topic): answer for answer in self.inputs.answers}
        runs = sorted({run for run, _ in self.answers})
        complete = [run for run in runs if all((run, t) in self.answers for t in self.topics)]
        runs = sorted(self.setup.sampled(complete))
        self.pairs = [*combinations(runs, 2)]
        if not self.pairs:
            raise InputError("a pair takes two runs", fix="Raise --sample")
        self.materials = {
            (run, topic): Material(answer.query, {run: Passage(docid=run, text=answer.prose)})
            for (run, topic), answer in self.answers.items()
            if run in runs
        }
        return self.topics

    def estimate(self, engine: Engine) -> Usage:
        self.warnings.add("The estimate is of the first calls alone, before any assigning.")
        named = {str(cell): material for cell, material in self.materials.items()}
        return estimate_topics(named, engine) if engine.llm else Usage()

    def evaluate(self, engine: Engine) -> RaterAgreement:
        writer = None if engine.baseline else engine  # The lexical engine can only assign.
        drafted = draft_parts([*self.materials.values()], writer, self.setup.options)
        drafts = dict(zip(self.materials, drafted, strict=True))
        judgments = {pair: self._judged(pair, drafts, engine) for pair in self.pairs}
        counts = count_statuses([j for judged in judgments.values() for j in judged])
        counts["failed"] += sum(bool(part.failure) for part in drafted)
        scores = {
            pair: all_scores(LabelSet(engine.name).add(judged)).get(_MEASURE, {})
            for pair, judged in judgments.items()
        }
        return self.result(engine.name, counts=counts, figures=self._figures(scores))

    def _judged(
        self, pair: tuple[str, str], drafts: Mapping[tuple[str, str], Drafts], engine: Engine
    ) -> list[Judgment]:
        nuggets = {}
        for topic in self.topics:
            by_run = {run: drafts[run, topic] for run in pair}
            texts = {run: self.materials[run, topic].passages[run] for run in pair}
            material = Material(self.materials[pair[0], topic].query, texts, pooled=True)
            pool = draw_evenly(by_run, material, DEFAULT_CAP).finished(material, DEFAULT_CAP)
            if pool.nuggets and not any(part.failure for part in by_run.values()):
                nuggets[topic] = pool.nuggets
        answers = tuple(self.answers[run, topic] for run in pair for topic in nuggets)
        return assign(self.inputs.model_copy(update={"answers": answers}), nuggets, engine)

    def baselines(self) -> dict[str, RaterAgreement]:
        words = {cell: float(len(answer.text.split())) for cell, answer in self.answers.items()}
        figures = self._figures(dict.fromkeys(self.pairs, words))
        return {"length": self.result("the longer wins", figures=figures)}

    def _figures(self, scores: Mapping[tuple[str, str], Cells]) -> dict[str, Statistic]:
        """Where the assessors tie there is no winner to pick. A tie of ours counts as half."""
        by_topic, overall = [], []
        for pair, cells in scores.items():
            theirs, ours = self._leads(pair, self.human), self._leads(pair, cells)
            for topic, their_lead, lead in zip(self.topics, theirs, ours, strict=True):
                by_topic += [(topic, _agreement(their_lead, lead))] if their_lead else []
            overall += [_agreement(sum(theirs), sum(ours))] if sum(theirs) else []
        return {
            "pairs": Statistic(value=len(scores)),
            "winner_of_the_means": Statistic(value=float(np.mean(overall)) if overall else None),
            "winner_of_a_topic": self.resampler.mean(by_topic).statistic(),
        }

    def _leads(self, pair: tuple[str, str], cells: Cells) -> list[float]:
        return [cells.get((pair[0], t), 0) - cells.get((pair[1], t), 0) for t in self.topics]


def _agreement(first: float, second: float) -> float:
    return float(np.sign(first) * np.sign(round(second, 9)) + 1) / 2
