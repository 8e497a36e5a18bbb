"""Studies: public human labels on which any engine can be measured.

A study is a subclass of `Study` with a `name`, in any module of this package. It needs no
registration. Start from the closest of these:

- `pairs.PairsStudy`: a file with one claim, text and label a line.
- `claims.ClaimStudy`: claims against texts, in a format that the study reads.
- `items.ItemStudy`: answers whose items people labelled.
- `base.Study`: anything else, such as preferences between answers.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from nuggetjudge.data.datasets.sets import DataSet, data_sets
from nuggetjudge.records.errors import InputError

if TYPE_CHECKING:
    from nuggetjudge.calibration.studies.base import Study


@cache
def all_studies() -> dict[str, type["Study"]]:
    from nuggetjudge.calibration.studies.base import Study

    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    found = {
        kind.name: kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Study) and "name" in vars(kind)
    }
    return dict(sorted(found.items()))


def study_named(name: str) -> type["Study"]:
    if name not in all_studies():
        fix = f"Choose from {', '.join(all_studies())}"
        raise InputError(f"there is no study '{name}'", fix=fix)
    return all_studies()[name]


def all_data_sets() -> dict[str, DataSet]:
    return data_sets() | {study.data.name: study.data for study in all_studies().values()}
