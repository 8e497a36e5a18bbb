"""Score long-form answers from RAG systems, and measure how far each judge can be trusted.

The names in `__all__` are the whole public API. Each loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nuggetjudge.battles.api import battle
    from nuggetjudge.benchmark.export import export
    from nuggetjudge.benchmark.pin import pin
    from nuggetjudge.calibration.api import acalibrate, calibrate
    from nuggetjudge.calibration.correction.api import correct
    from nuggetjudge.calibration.correction.sampling import sample
    from nuggetjudge.calibration.fitting import fit
    from nuggetjudge.comparing.api import compare
    from nuggetjudge.critique.preferences import export_preferences
    from nuggetjudge.critique.ranking import rank_actions
    from nuggetjudge.critique.reflection import reflect
    from nuggetjudge.data.answers.reader import Reader, RunFile
    from nuggetjudge.engines.base import Engine
    from nuggetjudge.extraction.api import extract
    from nuggetjudge.integrations.scorer import AnswerResult, Scorer
    from nuggetjudge.integrations.testing import assert_no_regression, assert_score
    from nuggetjudge.judges.base import Case, Judge
    from nuggetjudge.labelling.api import label
    from nuggetjudge.records.battle import Battle
    from nuggetjudge.records.calibration import Calibration
    from nuggetjudge.records.comparison import Comparison
    from nuggetjudge.records.display import Display
    from nuggetjudge.records.errors import EngineError, InputError, NuggetJudgeError
    from nuggetjudge.records.fit import Fit
    from nuggetjudge.records.history import History
    from nuggetjudge.records.inputs import Answer, Inputs
    from nuggetjudge.records.judgment import Judgment
    from nuggetjudge.records.measure import Measure
    from nuggetjudge.records.rubric import Rubric
    from nuggetjudge.records.tasks import Classify, Failure, Verdict
    from nuggetjudge.records.testset import Question, QuestionSet
    from nuggetjudge.report.api import build_report
    from nuggetjudge.results.scores import Scores
    from nuggetjudge.scoring.api import ascore, score, validate
    from nuggetjudge.scoring.gold_files import export_questions, split_gold
    from nuggetjudge.service.api import serve
    from nuggetjudge.testsets.api import questions
    from nuggetjudge.tracking.api import history

__all__ = [
    "Answer",
    "AnswerResult",
    "Battle",
    "Calibration",
    "Case",
    "Classify",
    "Comparison",
    "Display",
    "Engine",
    "EngineError",
    "Failure",
    "Fit",
    "History",
    "InputError",
    "Inputs",
    "Judge",
    "Judgment",
    "Measure",
    "NuggetJudgeError",
    "Question",
    "QuestionSet",
    "Reader",
    "Rubric",
    "RunFile",
    "Scorer",
    "Scores",
    "Verdict",
    "acalibrate",
    "ascore",
    "assert_no_regression",
    "assert_score",
    "battle",
    "build_report",
    "calibrate",
    "compare",
    "correct",
    "export",
    "export_preferences",
    "export_questions",
    "extract",
    "fit",
    "history",
    "label",
    "pin",
    "questions",
    "rank_actions",
    "reflect",
    "sample",
    "score",
    "serve",
    "split_gold",
    "validate",
]
_MODULES = {
    "battles.api": ("battle",),
    "benchmark.export": ("export",),
    "benchmark.pin": ("pin",),
    "calibration.api": ("acalibrate", "calibrate"),
    "calibration.correction.api": ("correct",),
    "calibration.correction.sampling": ("sample",),
    "calibration.fitting": ("fit",),
    "comparing.api": ("compare",),
    "critique.preferences": ("export_preferences",),
    "critique.ranking": ("rank_actions",),
    "critique.reflection": ("reflect",),
    "data.answers.reader": ("Reader", "RunFile"),
    "engines.base": ("Engine",),
    "extraction.api": ("extract",),
    "integrations.scorer": ("AnswerResult", "Scorer"),
    "integrations.testing": ("assert_no_regression", "assert_score"),
    "judges.base": ("Case", "Judge"),
    "labelling.api": ("label",),
    "records.battle": ("Battle",),
    "records.calibration": ("Calibration",),
    "records.comparison": ("Comparison",),
    "records.display": ("Display",),
    "records.errors": ("EngineError", "InputError", "NuggetJudgeError"),
    "records.fit": ("Fit",),
    "records.history": ("History",),
    "records.inputs": ("Answer", "Inputs"),
    "records.judgment": ("Judgment",),
    "records.measure": ("Measure",),
    "records.rubric": ("Rubric",),
    "records.tasks": ("Classify", "Failure", "Verdict"),
    "records.testset": ("Question", "QuestionSet"),
    "report.api": ("build_report",),
    "results.scores": ("Scores",),
    "scoring.api": ("ascore", "score", "validate"),
    "scoring.gold_files": ("export_questions", "split_gold"),
    "service.api": ("serve",),
    "testsets.api": ("questions",),
    "tracking.api": ("history",),
}

if not TYPE_CHECKING:  # So that type checkers still catch a misspelt name.

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
