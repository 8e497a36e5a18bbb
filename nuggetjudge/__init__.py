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
    from nuggetjudge.extraction.api import extract
    from nuggetjudge.integrations.testing import assert_no_regression, assert_score
    from nuggetjudge.labelling.api import label
    from nuggetjudge.records.battle import Battle
    from nuggetjudge.records.calibration import Calibration
    from nuggetjudge.records.comparison import Comparison
    from nuggetjudge.records.errors import EngineError, InputError, NuggetJudgeError
    from nuggetjudge.records.judgment import Judgment
    from nuggetjudge.report.api import build_report
    from nuggetjudge.results.scores import Scores
    from nuggetjudge.scoring.api import ascore, score, validate
    from nuggetjudge.scoring.gold_files import export_questions, split_gold
    from nuggetjudge.service.api import serve

__all__ = [
    "Battle",
    "Calibration",
    "Comparison",
    "EngineError",
    "InputError",
    "Judgment",
    "NuggetJudgeError",
    "Scores",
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
    "label",
    "pin",
    "rank_actions",
    "reflect",
    "sample",
    "score",
    "serve",
    "split_gold",
    "validate",
]
_MODULES = {
    "service.api": ("serve",),
    "labelling.api": ("label",),
    "records.battle": ("Battle",),
    "battles.api": ("battle",),
    "benchmark.export": ("export",),
    "critique.preferences": ("export_preferences",),
    "critique.reflection": ("reflect",),
    "critique.ranking": ("rank_actions",),
    "report.api": ("build_report",),
    "benchmark.pin": ("pin",),
    "integrations.testing": ("assert_no_regression", "assert_score"),
    "records.comparison": ("Comparison",),
    "comparing.api": ("compare",),
    "calibration.api": ("acalibrate", "calibrate"),
    "calibration.correction.api": ("correct",),
    "calibration.fitting": ("fit",),
    "calibration.correction.sampling": ("sample",),
    "records.calibration": ("Calibration",),
    "records.errors": ("EngineError", "InputError", "NuggetJudgeError"),
    "records.judgment": ("Judgment",),
    "scoring.api": ("ascore", "score", "validate"),
    "scoring.gold_files": ("export_questions", "split_gold"),
    "results.scores": ("Scores",),
    "extraction.api": ("extract",),
}

if not TYPE_CHECKING:  # So that type checkers still catch a misspelt name.

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
