from nuggetjudge.cli.common import require_out
from nuggetjudge.cli.flags import command
from nuggetjudge.options.critique import PreferencesOptions


@command(PreferencesOptions)
def preferences(options: PreferencesOptions) -> None:
    """Export chosen and rejected actions for DPO, as the process critic ranks them."""
    import nuggetjudge
    from nuggetjudge.records.errors import count
    from nuggetjudge.report.terminal import show

    require_out(options.out, wanted="a file, as --out FILE")
    pairs = nuggetjudge.export_preferences.run(options)
    show(f"Wrote {count(len(pairs), 'pair')} to {options.out}.")
