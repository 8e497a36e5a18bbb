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


class ExtractionStudy(Study):
    name = "trec-rag-2024-extraction"
    data = data_set(name)
    headline = "nugget_vital_strict"
    published = (WITH_AUTOMATIC_NUGGETS.model_copy(update={"differs": "it read other passages"}),)

    def load(self) -> Iterable[str]:
        for engine in self.setup.engines:
            check_model(engine.name)
        self.inputs = read_inputs(self.folder / "nugget_assignment.20241108.jl", self.warnings)
        self.topics = sorted(self.setup.sampled(sorted(self.inputs.nuggets)))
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
        ours = {topic: own.nuggets for topic, own in found.items() if own.nuggets}
        for topic in found.keys() - ours.keys():
            self.warnings.add(f"Topic {topic} is left out: {found[topic].problem}.")
        judgments = _assign(self.inputs.model_copy(update={"nuggets": ours}), ours, engine)
        warn_of_flags(engine.name, judgments, self.warnings)
        judged = all_scores(LabelSet(engine.name).add(judgments))
        vital = [j for j in self._theirs_in(ours, engine) if j.weight == 1]
        credits = [(j.topic, j.value) for j in vital if j.value is not None]
        counts = count_statuses([*judgments, *vital])
        counts["failed"] += sum(own.failed for own in found.values())
        result = self.result(
            engine.name,
            counts=counts,
            measures={
                m.name: rank_agreement(self.human[m.name], judged[m.name], self.resampler)[0]
                for m in NuggetJudge.measures
            },
            figures={
                "nuggets_a_topic": Statistic(value=sum(map(len, ours.values())) / len(found)),
                "vital_nuggets_of_people": Statistic(value=len(vital)),
                "covered_in_full": self.resampler.mean(
                    [(t, v == 1) for t, v in credits]
                ).statistic(),
                "covered_at_least_in_part": self.resampler.mean(
                    [(t, v > 0) for t, v in credits]
                ).statistic(),
            },
        )
        return interpreted(result, self.headline)

    def _theirs_in(self, ours: Mapping[str, tuple[Nugget, ...]], engine: Engine) -> list[Judgment]:
        """Our list, read as if it were an answer, judged on NIST's nuggets."""
        lists = tuple(
            Answer(run="extracted", topic=topic, text="\n".join(f"{n.text}." for n in nuggets))
            for topic, nuggets in ours.items()
        )
        queries = {answer.topic: answer.query for answer in self.inputs.answers}
        update = {"answers": lists, "queries": queries}
        return _assign(self.inputs.model_copy(update=update), ours, engine)

    def baselines(self) -> dict[str, RaterAgreement]:
        lengths = {(a.run, a.topic): float(len(a.text.split())) for a in self.inputs.answers}
        measures = {
            name: rank_agreement(cells, {c: lengths.get(c, 0) for c in cells}, self.resampler)[0]
            for name, cells in self.human.items()
        }
        return {"length": self.result("answer length", measures=measures)}


def _assign(inputs: Inputs, topics: Iterable[str], engine: Engine) -> list[Judgment]:
    return ask(Assignment(NuggetJudge(), tuple(topics)).rounds(inputs), engine)
