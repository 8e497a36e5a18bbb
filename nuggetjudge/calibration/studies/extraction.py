"""Extract nuggets for NIST's topics, assign them, and compare with the fully manual scores."""

from collections.abc import Iterable, Mapping

from nuggetjudge.calibration.labels.agreement import rank_agreement
from nuggetjudge.calibration.labels.interpretation import interpreted
from nuggetjudge.calibration.labels.label_set import LabelSet, labelled_judgments
from nuggetjudge.calibration.labels.pairing import all_scores
from nuggetjudge.calibration.studies.base import Study
from nuggetjudge.calibration.studies.trec_rag_2024 import WITH_AUTOMATIC_NUGGETS
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.data.inputs import read_inputs
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.extraction.sources import Material, Relevance, from_passages
from nuggetjudge.extraction.topics import check_model, estimate_topics, extract_topics
from nuggetjudge.judges.nuggets import NuggetJudge
from nuggetjudge.records.calibration import RaterAgreement, Statistic
from nuggetjudge.records.inputs import Answer, Inputs, Nugget
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.aggregate import count_statuses
from nuggetjudge.scoring.ask import ask
from nuggetjudge.scoring.cautions import warn_of_flags
from nuggetjudge.scoring.plan import Assignment

ASSIGNMENTS = "nugget_assignment.20241108.jl"
_COVERAGE_JUDGE = "local-1"
"""It has a head that never saw each topic. Later judges were trained on most of NIST's nuggets."""
Lists = Mapping[str, tuple[Nugget, ...]]


class ExtractionStudy(Study):
    name = "trec-rag-2024-extraction"
    data = data_set(name)
    headline: str = "nugget_vital_strict"
    published = (WITH_AUTOMATIC_NUGGETS.model_copy(update={"differs": "it read other passages"}),)

    def load(self) -> Iterable[str]:
        for engine in self.setup.engines:
            check_model(engine.name)
        self.inputs = read_inputs(self.folder / ASSIGNMENTS, self.warnings)
        self.topics = sorted(self.setup.sampled(sorted(self.inputs.nuggets)))
        self.held_out = {*sorted(self.inputs.nuggets)[::3]}
        self.human = all_scores(LabelSet("people").add(labelled_judgments(self.inputs)))
        return self.topics

    def _materials(self) -> dict[str, Material]:
        path, wanted = self.folder / "study1_retrieval.jsonl.gz", dict.fromkeys(self.topics, "")
        return from_passages(path, wanted, Relevance({}, 1, True), self.warnings)

    def estimate(self, engine: Engine) -> Usage:
        self.warnings.add("The estimate is of the first calls alone, before any assigning.")
        return estimate_topics(self._materials(), engine) if engine.llm else Usage()

    def evaluate(self, engine: Engine) -> RaterAgreement:
        found = extract_topics(self._materials(), engine, self.setup.options)
        ours = {name: topic.nuggets for name, topic in found.items() if topic.nuggets}
        for name in found.keys() - ours.keys():
            self.warnings.add(f"Topic {name} is left out: {found[name].problem}.")
        judgments = assign(self.inputs, ours, engine)
        warn_of_flags(engine.name, judgments, self.warnings)
        judged = all_scores(LabelSet(engine.name).add(judgments))
        vital = self._vital_in(ours, engine)
        counts = count_statuses([*judgments, *vital])
        counts["failed"] += sum(topic.failed for topic in found.values())
        credits = [(j.topic, j.value) for j in vital if j.value is not None]
        figures = {
            "nuggets_a_topic": Statistic(value=sum(map(len, ours.values())) / len(found)),
            "vital_nuggets_of_people": Statistic(value=len(vital)),
            "covered_in_full": self._share((t, v == 1) for t, v in credits),
            "covered_at_least_in_part": self._share((t, v > 0) for t, v in credits),
        }
        if not engine.llm:
            figures |= self._held_out(credits, judged.get(self.headline, {}))
        measures = {
            m.name: rank_agreement(self.human[m.name], judged[m.name], self.resampler)[0]
            for m in NuggetJudge.measures
        }
        result = self.result(engine.name, counts=counts, measures=measures, figures=figures)
        return interpreted(result, self.headline)

    def _share(self, outcomes: Iterable[tuple[str, bool]]) -> Statistic:
        return self.resampler.mean([*outcomes]).statistic()

    def _held_out(
        self, credits: Iterable[tuple[str, float]], judged: Mapping[tuple[str, str], float]
    ) -> dict[str, Statistic]:
        self.warnings.add(
            "Extraction without an LLM was developed, and the local judge trained, on two thirds "
            "of the 21 topics. The figures marked held out are of the other third."
        )
        if not (cells := {cell: v for cell, v in judged.items() if cell[1] in self.held_out}):
            return {}
        human = {cell: v for cell, v in self.human[self.headline].items() if cell in cells}
        covered = ((topic, value == 1) for topic, value in credits if topic in self.held_out)
        return {
            "covered_in_full_held_out": self._share(covered),
            "tau_run_held_out": rank_agreement(human, cells, self.resampler)[0].tau_run,
        }

    def _vital_in(self, ours: Lists, engine: Engine) -> list[Judgment]:
        """Our list, read as if it were an answer, judged on NIST's vital nuggets."""
        lists = tuple(
            Answer(run="extracted", topic=topic, text="\n".join(f"{n.text}." for n in nuggets))
            for topic, nuggets in ours.items()
        )
        queries = {answer.topic: answer.query for answer in self.inputs.answers}
        inputs = self.inputs.model_copy(update={"answers": lists, "queries": queries})
        theirs = {t: tuple(n for n in inputs.nuggets[t] if n.importance == "vital") for t in ours}
        judge = engine if engine.llm else make_engine(_COVERAGE_JUDGE, self.setup.options)
        return assign(inputs, theirs, judge)

    def baselines(self) -> dict[str, RaterAgreement]:
        lengths = {(a.run, a.topic): float(len(a.text.split())) for a in self.inputs.answers}
        measures = {
            name: rank_agreement(cells, {c: lengths.get(c, 0) for c in cells}, self.resampler)[0]
            for name, cells in self.human.items()
        }
        return {"length": self.result("answer length", measures=measures)}


def assign(inputs: Inputs, nuggets: Lists, engine: Engine) -> list[Judgment]:
    inputs = inputs.model_copy(update={"nuggets": nuggets})
    return ask(Assignment(NuggetJudge(), tuple(nuggets)).rounds(inputs), engine)
