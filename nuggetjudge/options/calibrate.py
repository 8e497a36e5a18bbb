"""The options of `calibrate`, `sample` and `correct`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from nuggetjudge.options.base import Flag, Options
from nuggetjudge.options.engine import EngineOptions, ModelChoice
from nuggetjudge.options.types import (
    DryRun,
    FilePath,
    Names,
    Out,
    Positive,
    Seed,
    Source,
    comma_separated,
    grouped,
    listed,
)

RECOMMENDED_SIZE = 50
_FILES, _STUDY = "Your own labels, instead of a study", "A study"


class StudyOptions(EngineOptions, group=_STUDY):
    judge_rubric: Annotated[
        Mapping[str, FilePath | Sequence[FilePath]] | None,
        Flag(
            "Judge under this rubric. Repeat it to compare rubrics; FILE may be 'default'.",
            "JUDGE=FILE",
            parse=grouped,
            example="nuggets=my.yaml",
        ),
    ] = None
    sample: Annotated[Positive | None, Flag("Make a cheap trial on this many labels.", "N")] = None
    repeats: Annotated[Positive, Flag("Ask this often, to measure self-agreement.", "N")] = 1
    probes: Annotated[
        Annotated[int, Field(ge=0)] | None,
        Flag("Ask this many probes of each kind. [default: 50]", "N"),
    ] = None
    resamples: Annotated[
        int,
        Field(ge=20, le=100_000),
        Flag("Resample the topics this often for an interval.", "N", "Results"),
    ] = 1000
    seed: Annotated[Seed, Flag("Seed the sample and the resampling.", "N", "Results")] = 0


class CalibrateOptions(StudyOptions, command="calibrate", group="Results"):
    study: Annotated[
        str | None,
        Flag("Run this study of public labels. Without arguments, all are listed.", "[STUDY]"),
    ] = Field(default=None, kw_only=False)
    out: Out = None
    dry_run: DryRun = False
    human: Annotated[
        Source | None,
        Flag("Read people's labels from this file or folder.", "FILE", _FILES, repeat=True),
    ] = None
    judged: Annotated[
        Source | None,
        Flag("Compare them with this output folder or file.", "FILE", _FILES, repeat=True),
    ] = None
    only: Annotated[Names | None, Flag("Compare only these judges.", "JUDGE,...", _FILES)] = None
    model: Annotated[
        Sequence[ModelChoice] | ModelChoice | None,
        BeforeValidator(lambda value: listed(comma_separated(value))),
        Flag(
            "Measure this model. Repeat it to compare models. [default: local]",
            "MODEL",
            _STUDY,
            repeat=True,
        ),
    ] = None

    @model_validator(mode="after")
    def _asks_no_model_about_files(self) -> Self:
        if self.human is not None and (self.sample or self.repeats > 1 or self.probes):
            raise ValueError(
                "--sample, --repeats and --probes need a study, since they ask a model"
            )
        return self


class SampleOptions(Options, command="sample"):
    folder: Annotated[FilePath, Flag("Draw from this output folder.", "DIR", toml=False)] = Field(
        kw_only=False
    )
    size: Annotated[Positive, Flag("Draw this many items of each run.", "N")] = RECOMMENDED_SIZE
    measure: Annotated[
        str | None,
        Flag("Draw for this measure or judge. [default: the one that ranks the runs]", "NAME"),
    ] = None
    seed: Annotated[Seed | None, Flag("Seed the draw. [default: 0]", "N")] = None


class CorrectOptions(Options, command="correct"):
    folder: Annotated[
        FilePath, Flag("Correct the scores in this output folder.", "DIR", toml=False)
    ] = Field(kw_only=False)
    labels: Annotated[
        Source | None,
        Flag("Read the sample's labels from here. [default: those in DIR]", "FILE", repeat=True),
    ] = None
    width: Annotated[
        float,
        Field(gt=0, le=1),
        Flag("Say how many more labels an interval of this width needs.", "W"),
    ] = 0.1
