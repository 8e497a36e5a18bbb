"""Read a scoring's inputs as the judges need them."""

from functools import partial
from typing import Any

from nuggetjudge.data import inputs
from nuggetjudge.data.io.rows import Source
from nuggetjudge.judges.process.condense import FOR_THE_CRITIC, PREVIEW, condensed
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Inputs


def read_inputs(runs: Source, warnings: Warnings, **options: Any) -> Inputs:
    """Agents' logs are analysed as they are read, since their text may not fit in memory."""
    keep = FOR_THE_CRITIC if options.get("critique") else PREVIEW
    return inputs.read_inputs(runs, warnings, analyse=partial(condensed, keep=keep), **options)
