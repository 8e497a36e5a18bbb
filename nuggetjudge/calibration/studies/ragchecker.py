"""RAGChecker's meta-evaluation: do differences in score follow people's preferences?"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from nuggetjudge.calibration.studies.base import Study
from nuggetjudge.data.datasets.sets import DataFile, DataSet
from nuggetjudge.data.io.fields import Shape
from nuggetjudge.data.io.rows import read_rows
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.lexical import LexicalEngine
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.judges.registry import judge_named
from nuggetjudge.records.calibration import (
    Difference,
    Published,
    RaterAgreement,
    Statistic,
    StoredCalibration,
)
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.aggregate import count_statuses
from nuggetjudge.scoring.cautions import warn_of_judgments
from nuggetjudge.scoring.judging import estimated, judged_answers
from nuggetjudge.scoring.plan import Assignment, check_engine, traits_of
from nuggetjudge.scoring.trust import CalibrationStore
from nuggetjudge.stats.resampling import Replicates

_FILE = "human_labeled_data.json"
_RUNS = ("model1", "model2")
_QUALITIES = ("completeness", "correctness")
"""Each names a label of people's, a judge and its measure."""
_Scores = Mapping[tuple[str, str, str], float]
"""By quality, run and topic."""


class RagChecker(Study):
    """Two people rated each pair from -2 to 2, where above 0 prefers the second answer."""

    name = "ragchecker"
    data = DataSet(
        name=name,
        about="280 pairs of RAG answers with a reference answer, and two people's preferences",
        credit="Labelled by RAGChecker's annotators; from amazon-science/RAGChecker",
        licence="Apache-2.0",
        folder=name,
        url="https://raw.githubusercontent.com/amazon-science/RAGChecker/"
        "6091f08c00e676e87a970f2aeb4a23a484746348/data/meta_evaluation/",
        files={
            _FILE: DataFile(
                sha256="42651629afc007396a709c89e89ada3b587e0bcc26246c951225866715e265ce"
            )
        },
    )
    published = (
        Published(
            judge="RAGChecker with a 70B model",
            figures={"pearson_completeness": 0.607, "pearson_correctness": 0.497},
            source="Computed from the scores stored in amazon-science/RAGChecker",
        ),
    )

    def load(self) -> Iterable[str]:
        pairs = defaultdict(list)
        for row in read_rows(self.folder / _FILE, Shape("pairs", (("gt_answer",),)), self.warnings):
            pairs[row.id(("instance_id",))].append(row)
        self.topics = tuple(sorted(self.setup.sampled(sorted(pairs))))
        self.preferences = {
            quality: [
                (topic, row.number((f"{quality}_label",)) or 0)
                for topic in self.topics
                for row in pairs[topic]
            ]
            for quality in _QUALITIES
        }
        answers = [
            {
                "run_id": run,
                "topic_id": topic,
                "query": row.text(("query",)),
                "answer": row.with_nested(run, ("response",)).text(("response",)),
                "reference": row.text(("gt_answer",)),
            }
            for topic in self.topics
            for row in pairs[topic][:1]
            for run in _RUNS
        ]
        self.inputs = read_inputs(answers, Warnings())
        return self.topics

    def _assignments(self, engine: Engine) -> list[Assignment]:
        judges = [judge_named(quality)(None, traits_of(engine)) for quality in _QUALITIES]
        for judge in judges:
            check_engine(judge, engine, self.warnings)
        return [Assignment(judge, self.topics) for judge in judges]

    def estimate(self, engine: Engine) -> Usage:
        return estimated(self._assignments(engine), self.inputs, engine)

    def _scored(self, engine: Engine) -> tuple[_Scores, list[Judgment]]:
        """An answer that declines has no correctness, and counts 0 here, as in RAGChecker."""
        assignments, scores = self._assignments(engine), {}
        judgments: list[Judgment] = []
        for answer, judged in judged_answers(assignments, self.inputs, engine):
            for judge in (assignment.judge for assignment in assignments):
                judgments += (found := judged[judge.name])
                if (value := judge.measure(found)[judge.name]) is not None or not found:
                    scores[judge.name, answer.run, answer.topic] = value or 0
        return scores, judgments

    def _correlations(self, scores: _Scores) -> dict[str, Replicates]:
        found = {}
        for quality, preferences in self.preferences.items():
            points = [
                (topic, scores[quality, _RUNS[1], topic] - scores[quality, _RUNS[0], topic], liked)
                for topic, liked in preferences
                if all((quality, run, topic) in scores for run in _RUNS)
            ]
            for name, ranks in (("pearson", False), ("spearman", True)):
                found[f"{name}_{quality}"] = self.resampler.correlation(points, ranks)
        return found

    @cached_property
    def _overlap(self) -> dict[str, Replicates]:
        return self._correlations(self._scored(LexicalEngine(progress=False))[0])

    def evaluate(self, engine: Engine) -> RaterAgreement:
        scores, judgments = self._scored(engine)
        self.judgments[f"judgments-{self.setup.engines.index(engine) + 1}.jsonl"] = judgments
        warn_of_judgments(engine.name, judgments, self.warnings)
        found = self._correlations(scores)
        gaps = {n: (found[n] - self._overlap[n]).statistic() for n in found if "pearson" in n}
        result = self.result(
            engine.name,
            counts=count_statuses(judgments),
            figures=self._figures(found),
            differences=[Difference(against="word overlap", statistics=gaps)]
            * (not engine.baseline),
        )
        self._store(engine, result)
        return result

    def _store(self, engine: Engine, result: RaterAgreement) -> None:
        """So that `score` can show it for the same engine."""
        for quality, preferences in self.preferences.items():
            pearson = result.figures[f"pearson_{quality}"]
            if pearson.value is None or result.counts["failed"]:
                continue
            stored = StoredCalibration(
                study=self.name,
                n=len(preferences),
                kappa=result.labels.kappa,
                measure=quality,
                tau_run=None,
                pearson=pearson,
            )
            judge = judge_named(quality)(None, traits_of(engine))
            CalibrationStore(self.setup.cache_root).keep(judge, engine, stored)

    def baselines(self) -> dict[str, RaterAgreement]:
        lengths = {
            (quality, answer.run, answer.topic): float(len(answer.text.split()))
            for answer in self.inputs.answers
            for quality in _QUALITIES
        }
        return {
            "overlap": self.result("word overlap", figures=self._figures(self._overlap)),
            "length": self.result(
                "answer length", figures=self._figures(self._correlations(lengths))
            ),
        }

    def _figures(self, correlations: Mapping[str, Replicates]) -> dict[str, Statistic]:
        return {name: found.statistic() for name, found in correlations.items()}
