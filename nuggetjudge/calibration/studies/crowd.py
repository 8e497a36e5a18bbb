"""Decide the pairs of answers that crowd workers rated, and compare the preferences."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from nuggetjudge.battles.by_reading import ByReading
from nuggetjudge.battles.by_scores import ByScores
from nuggetjudge.battles.referee import Referee
from nuggetjudge.battles.standings import order_effects, results_of
from nuggetjudge.calibration.labels.agreement import label_agreement
from nuggetjudge.calibration.labels.interpretation import interpreted
from nuggetjudge.calibration.labels.pairing import Pair
from nuggetjudge.calibration.studies.base import Study
from nuggetjudge.calibration.studies.crowd_data import CrowdData, Preferences, Shown
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.engines.base import Engine
from nuggetjudge.extraction.sources import Relevance, from_passages
from nuggetjudge.extraction.topics import extract_topics
from nuggetjudge.judges.pairwise import PAIRWISE, outcome
from nuggetjudge.records.calibration import Difference, RaterAgreement, Statistic
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.aggregate import count_statuses
from nuggetjudge.scoring.cautions import warn_of_judgments

_LONGER = "the longer answer wins"


class CrowdStudy(Study):
    """Labels are from the side of the answer that the crowd saw first. The crowd never ties."""

    name = "crowd-rag-2025"
    data = data_set(name)

    def load(self) -> Iterable[str]:
        warnings = self.warnings
        self.ratings = CrowdData(self.folder, warnings)
        topics = sorted(
            self.setup.sampled(sorted({shown.topic for shown, _ in self.ratings.crowd}))
        )
        passages = self.setup.obtain("trec-rag-2024-extraction") / "study1_retrieval.jsonl.gz"
        wanted = dict.fromkeys(topics, "")
        self.materials = from_passages(passages, wanted, Relevance({}, 1, True), warnings)
        self.inputs = self.ratings.inputs(self.materials)
        self.crowd = {
            shown: credit
            for shown, credit in self.ratings.crowd
            if shown.topic in self.materials and credit is not None
        }
        return list(self.materials)

    @cached_property
    def _with_nuggets(self) -> Inputs:
        """People wrote none for most of these topics, so the local models extract them."""
        found = extract_topics(self.materials, None, self.setup.options)
        nuggets = {topic: made.nuggets for topic, made in found.items() if made.nuggets}
        return self.inputs.model_copy(update={"nuggets": nuggets})

    def _referee(self, engine: Engine) -> Referee:
        if engine.llm:
            return ByReading(self.inputs, engine, {}, self.setup.options, self.warnings)
        return ByScores(self._with_nuggets, engine, {}, self.warnings)

    def estimate(self, engine: Engine) -> Usage:
        if not engine.llm:
            return Usage()
        referee = self._referee(engine)
        return referee.estimate(referee.matches())

    def evaluate(self, engine: Engine) -> RaterAgreement:
        referee = self._referee(engine)
        judgments = referee.decide(referee.matches())
        warn_of_judgments(PAIRWISE, judgments, self.warnings)
        results, ours = results_of(judgments), Preferences()
        for result in results:
            mirrored = None if result.credit is None else 1 - result.credit
            ours.append((Shown(result.topic, result.run, result.other), result.credit))
            ours.append((Shown(result.topic, result.other, result.run), mirrored))
        name = engine.name if engine.llm else f"{engine.name} scores"
        rated = self._rated(name, ours, order_effects(results) if engine.llm else {})
        update = {"counts": count_statuses(judgments), "differences": (self._over_length(ours),)}
        return interpreted(rated.model_copy(update=update), None)

    def baselines(self) -> dict[str, RaterAgreement]:
        commonest = float(2 * sum(self.crowd.values()) > len(self.crowd))
        return {
            "length": self._rated(_LONGER, self._longer(), {}),
            "stored_llm": self._rated("the data set's LLM", self.ratings.stored_llm, {}),
            "majority": self._rated("majority label", [(s, commonest) for s in self.crowd], {}),
        }

    def _longer(self) -> Preferences:
        words = {(a.topic, a.run): len(a.text.split()) for a in self.inputs.answers}
        return [
            (s, outcome(words[s.topic, s.first] - words[s.topic, s.second])[1]) for s in self.crowd
        ]

    def _pairs(self, preferences: Preferences) -> list[Pair]:
        return [
            Pair(_judgment(shown, self.crowd[shown]), _judgment(shown, credit))
            for shown, credit in preferences
            if credit is not None and shown in self.crowd
        ]

    def _rated(
        self, name: str, preferences: Preferences, more: Mapping[str, Statistic]
    ) -> RaterAgreement:
        pairs = self._pairs(preferences)
        gaps = [(p.human.topic, abs((p.human.value or 0) - (p.judged.value or 0))) for p in pairs]
        figures = {
            "pairs": Statistic(value=len(pairs)),
            "agreement_with_ties_as_half": self.resampler.mean(
                [(t, 1 - g) for t, g in gaps]
            ).statistic(),
            "ties": self.resampler.mean(
                [(p.human.topic, p.judged.value == 0.5) for p in pairs]
            ).statistic(),
        }
        return self.result(
            name, labels=label_agreement(pairs, self.resampler)[0], figures={**figures, **more}
        )

    def _over_length(self, ours: Preferences) -> Difference:
        judged = {shown for shown, credit in ours if credit is not None}
        theirs = [(shown, credit) for shown, credit in self._longer() if shown in judged]
        first, second = (
            label_agreement(self._pairs(rater), self.resampler)[1] for rater in (ours, theirs)
        )
        gaps = {name: (first[name] - second[name]).statistic() for name in ("agreement", "kappa")}
        return Difference(against=f'"{_LONGER}"', statistics=gaps)


def _judgment(shown: Shown, credit: float) -> Judgment:
    label, value = outcome(credit - 0.5)
    place = {"run": shown.first, "topic": shown.topic, "judge": PAIRWISE, "item": shown.second}
    return Judgment.model_validate(place | {"label": label, "value": value})
