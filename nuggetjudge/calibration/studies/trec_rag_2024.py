"""TREC RAG 2024: NIST's labels of nuggets and of citations."""

from collections.abc import Iterator
from typing import ClassVar

from nuggetjudge.calibration.studies.items import ItemStudy, LabelledAnswer
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.data.inputs import read_inputs
from nuggetjudge.judges.base import Case
from nuggetjudge.records.calibration import Published
from nuggetjudge.scoring.plan import Assignment

PASSAGES = "study1_retrieval.jsonl.gz"
_GPT_4O = Published(
    judge="GPT-4o, assigning",
    figures={"kappa": 0.547, "tau_run": 0.883, "tau_topic": 0.662, "tau_pooled": 0.599},
    source="arXiv 2504.15068 (kappa and tau_run second-hand)",
    differs="edited nuggets",
)
_GPT_5_5 = Published(
    judge="GPT-5.5, assigning",
    figures={"tau_run": 0.770},
    source="RAGDoll's docs",
    differs="20 topics",
)
WITH_AUTOMATIC_NUGGETS = Published(
    judge="GPT-4o, with its own nuggets",
    figures={"tau_run": 0.783, "tau_topic": 0.518, "tau_pooled": 0.324},
    source="arXiv 2411.09607 (second-hand)",
    differs="it also made the nuggets",
)
_ALL_TEXT = "all first citations, where we have text for about 60%"


class _NistStudy(ItemStudy):
    runs: ClassVar[tuple[str, ...]]

    def labelled_answers(self) -> Iterator[LabelledAnswer]:
        paths = [self.folder / name for name in self.runs]
        passages = self.folder / PASSAGES if PASSAGES in self.data.files else None
        present = [path for path in paths if path.is_file()] or paths[:1]
        inputs = read_inputs(present, self.warnings, passages=passages)
        topics = tuple(sorted({answer.topic for answer in inputs.answers}))
        for answer in Assignment(self.judge, topics).answers(inputs):
            human = self.judge.from_labels(answer, inputs)
            cases = [
                Case(case.judgment.unjudged("unavailable", "unlabelled"))
                if label.value is None
                else case
                for case, label in zip(self.judge.cases(answer, inputs), human, strict=True)
            ]
            yield LabelledAnswer(cases, human)


class Nuggets(_NistStudy):
    name = "trec-rag-2024-nuggets"
    data = data_set(name)
    judge_name = "nuggets"
    runs = ("nugget_assignment.20241108.jl",)
    published = (
        _GPT_4O.model_copy(update={"differs": "edited nuggets; the later, larger release"}),
        _GPT_5_5,
        WITH_AUTOMATIC_NUGGETS,
    )


class NuggetsOfLaterRelease(_NistStudy):
    name = "trec-rag-2024-nuggets-56"
    data = data_set(name)
    judge_name = "nuggets"
    runs = ("nugget_assignment.20241218.jsonl",)
    published = (
        _GPT_4O,
        _GPT_5_5,
        WITH_AUTOMATIC_NUGGETS.model_copy(
            update={
                "figures": {"tau_run": 0.887, "tau_topic": 0.490, "tau_pooled": 0.328},
                "source": "arXiv 2504.15068",
            }
        ),
    )


class Support(_NistStudy):
    name = "trec-rag-2024-support"
    data = data_set(name)
    judge_name = "support"
    runs = (
        "final.citation_judgments_without_prediction.20241025.jsonl",
        "final.citation_judgments_Webassess.20241031.jsonl",
    )
    published = (
        Published(
            judge="GPT-4o",
            figures={"agreement": 0.56, "tau_run": 0.884, "tau_topic": 0.596, "tau_pooled": 0.470},
            source="arXiv 2504.15205",
            differs=_ALL_TEXT,
        ),
        Published(
            judge="GPT-5.5",
            figures={"agreement": 0.531, "tau_run": 0.855},
            source="RAGDoll",
            differs=_ALL_TEXT,
        ),
    )


class PostEditedSupport(_NistStudy):
    """The assessor saw GPT-4o's label."""

    name = "trec-rag-2024-support-post-edited"
    data = Support.data
    judge_name = "support"
    runs = ("final.citation_judgments_with_prediction.20241025.jsonl",)
