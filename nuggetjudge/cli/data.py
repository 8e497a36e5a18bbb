from typing import Annotated, Literal

import typer

from nuggetjudge.cli import common
from nuggetjudge.records.errors import InputError, Warnings, some


def data(
    action: Annotated[Literal["list", "download", "verify"], typer.Argument()] = "list",
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...")] = None,
    cache_dir: common.CacheDir = None,
) -> None:
    """List, download or verify the public data sets, and see whom to credit."""
    from nuggetjudge.calibration.studies import all_data_sets
    from nuggetjudge.data.datasets.sets import data_set, obtain
    from nuggetjudge.report.terminal import paragraph, show

    root = common.cache_folder(cache_dir)
    if action == "download" and not names:
        raise InputError("name the sets to download", fix="`nuggetjudge data` lists them")
    sound = True
    for name in names or all_data_sets():
        wanted = data_set(name, all_data_sets())
        if action == "download":
            obtain(wanted, root, Warnings())
        missing, total = wanted.missing(root), len(wanted.files)
        state = f"{total - len(missing)} of {total} files in {wanted.location(root)}"
        if action == "list":
            about = f"{wanted.about}. {wanted.credit}. Licence: {wanted.licence}."
            show(f"{name}: {state}", *paragraph(about, "  "))
            continue
        changed = wanted.changed(root)
        verdict = (
            f"these differ from the published files: {some(changed)}" if changed else "verified"
        )
        if len(missing) == total or not all(file.sha256 for file in wanted.files.values()):
            verdict = "absent" if missing else "no hash is known to verify it by"
        elif missing and not changed:
            verdict = "incomplete, and those present match"
        show(f"{name}: {state}; {verdict}")
        sound &= not changed and not (names and len(missing) == total)
    if not sound:
        raise typer.Exit(common.BAD_INPUT)
