import typer

from nuggetjudge.cli.common import BAD_INPUT
from nuggetjudge.cli.flags import command
from nuggetjudge.options.data import DataOptions
from nuggetjudge.records.errors import InputError, Warnings, some


@command(DataOptions)
def data(options: DataOptions) -> None:
    """List, download or verify the public data sets, and see whom to credit."""
    from nuggetjudge.calibration.studies import all_data_sets
    from nuggetjudge.data.datasets.sets import data_set, obtain
    from nuggetjudge.engines.cache import cache_root
    from nuggetjudge.report.terminal import paragraph, show

    action, names, root = options.action, options.names, cache_root(options.cache_dir)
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
        raise typer.Exit(BAD_INPUT)
