"""Decide the pairs of answers that crowd workers rated, and compare the preferences."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from nuggetjudge.battles.by_reading import ByReading
from nuggetjudge.battles.by_scores import ByScores
from nuggetjudge.battles.referee import Referee
from nuggetjudge.battles.standings import order_effects, results_of
from nuggetjudge.calibration.pairing import Pair
from nuggetjudge.calibration.reading import reading
from nuggetjudge.calibration.whole.base import WholeStudy
from nuggetjudge.calibration.whole.crowd_data import CrowdData, Preferences, Shown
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


class CrowdStudy(WholeStudy):
    """Labels are from the side of the answer that the crowd saw first. The crowd never ties."""

    def load(self) -> Iterable[str]:
        warnings = self.setting.warnings
        self.data = CrowdData(self.setting.data("crowd-rag-2025"), warnings)
        topics = sorted(self.setting.sampled(sorted({own.topic for own, _ in self.data.crowd})))
        passages = self.setting.data("trec-rag-2024-extraction") / "study1_retrieval.jsonl.gz"
        wanted = dict.fromkeys(topics, "")
        self.materials = from_passages(passages, wanted, Relevance({}, 1, True), warnings)
        self.inputs = self.data.inputs(self.materials)
        self.crowd = {
            shown: credit
            for shown, credit in self.data.crowd
            if shown.topic in self.materials and credit is not None
        }
        return self.materials

    @cached_property
    def _with_nuggets(self) -> Inputs:
        """People wrote none for most of these topics, so the local models extract them."""
        found = extract_topics(self.materials, None, self.setting.options)
        nuggets = {topic: own.nuggets for topic, own in found.items() if own.nuggets}
        return self.inputs.model_copy(update={"nuggets": nuggets})

    def _referee(self, engine: Engine) -> Referee:
        if engine.llm:
            return ByReading(self.inputs, engine, {}, self.setting.options, self.setting.warnings)
        return ByScores(self._with_nuggets, engine, {}, self.setting.warnings)

    def estimate(self, engine: Engine) -> Usage:
        if not engine.llm:
            return Usage()
        referee = self._referee(engine)
        return referee.estimate(referee.matches())

    def evaluate(self, engine: Engine) -> RaterAgreement:
        referee = self._referee(engine)
        judgments = referee.decide(referee.matches())
        warn_of_judgments(PAIRWISE, judgments, self.setting.warnings)
        results, ours = results_of(judgments), Preferences()
        for own in results:
            mirrored = None if own.credit is None else 1 - own.credit
            ours.append((Shown(own.topic, own.run, own.other), own.credit))
            ours.append((Shown(own.topic, own.other, own.run), mirrored))
        name = engine.name if engine.llm else f"{engine.name} scores"
        result = self._rated(name, ours, order_effects(results) if engine.llm else {})
        update = {"counts": count_statuses(judgments), "differences": (self._over_length(ours),)}
        result = result.model_copy(update=update)
        return result.model_copy(update={"reading": reading(result, None)})

    def baselines(self) -> dict[str, RaterAgreement]:
        commonest = float(2 * sum(self.crowd.values()) > len(self.crowd))
        return {
            "length": self._rated(_LONGER, self._longer(), {}),
            "stored_llm": self._rated("the data set's LLM", self.data.stored_llm, {}),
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
            "agreement_with_ties_as_half": self.share([(t, 1 - g) for t, g in gaps]).statistic(),
            "ties": self.share([(p.human.topic, p.judged.value == 0.5) for p in pairs]).statistic(),
        }
        return self.rater(name, labels=self.resampler.labels(pairs)[0], figures={**figures, **more})

    def _over_length(self, ours: Preferences) -> Difference:
        judged = {shown for shown, credit in ours if credit is not None}
        theirs = [(shown, credit) for shown, credit in self._longer() if shown in judged]
        first, second = (self.resampler.labels(self._pairs(own))[1] for own in (ours, theirs))
        gaps = {name: (first[name] - second[name]).statistic() for name in ("agreement", "kappa")}
        return Difference(against=f'"{_LONGER}"', statistics=gaps)


def _judgment(shown: Shown, credit: float) -> Judgment:
    label, value = outcome(credit - 0.5)
    place = {"run": shown.first, "topic": shown.topic, "judge": PAIRWISE, "item": shown.second}
    return Judgment.model_validate(place | {"label": label, "value": value})
