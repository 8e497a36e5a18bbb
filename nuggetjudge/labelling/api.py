"""`label`, as the command line calls it."""

import getpass
import shlex
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from nuggetjudge.calibration.correction.sampling import RECOMMENDED_SIZE
from nuggetjudge.calibration.labels.raters import by_rater, pair_sentences, rater_pairs
from nuggetjudge.data import journal, output
from nuggetjudge.data.io.writing import check_writable, write_files
from nuggetjudge.labelling.claims import claims_deck
from nuggetjudge.labelling.deck import Session
from nuggetjudge.labelling.pairs import pairs_deck, wins_by_run
from nuggetjudge.labelling.server import LabelServer
from nuggetjudge.options.function import public
from nuggetjudge.options.label import LabelOptions
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.judgment import INPUT_LABELS, RULE
from nuggetjudge.records.labelling import Labelling
from nuggetjudge.report.terminal import show, table


@public(LabelOptions)
def label(options: LabelOptions) -> None:
    """Serve the labelling page for an output folder, until interrupted."""
    folder, rater = Path(options.folder).expanduser(), _rater_name(options.rater)
    pairs, warnings = options.pairs, Warnings()
    if not (folder / output.SUMMARY).is_file():
        fix = "Give the --out folder of `nuggetjudge score`"
        raise InputError("it holds no scoring", where=str(folder), fix=fix)
    check_writable(folder)
    if options.runs and not pairs:
        raise InputError("--runs chooses the runs for --pairs", fix="Add --pairs")
    if pairs and (options.measure or options.disputed):
        fix = f"Leave out {'--measure' if options.measure else '--disputed'}"
        raise InputError("--pairs compares whole answers", fix=fix)
    deck = (
        pairs_deck(folder, options.runs, options.size or RECOMMENDED_SIZE, rater, warnings)
        if pairs
        else claims_deck(folder, options, warnings)
    )
    session = Session(deck, folder, rater, warnings)
    shown: list[Labelling] = []

    def conclude() -> None:
        result = _result(session, pairs)
        if result.raters and result not in shown[-1:]:
            shown.append(result)
            content = [result.model_dump_json(indent=1), "\n"]
            write_files(folder, {f"{deck.mode}-summary.json": content})
            show("", *_result_lines(result), *_next_steps(session, folder))

    progress = f"{rater} has labelled {len(session.labelled()):,} of {len(deck.cards):,}"
    with LabelServer(session, options.port, conclude) as server, suppress(KeyboardInterrupt):
        show(f"Label at {server.address}", f"{progress}. Each is saved at once; Ctrl+C stops.")
        if options.browser:  # A browser in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()
    conclude()


def _rater_name(given: str | None) -> str:
    name = given
    if name is None:
        with suppress(OSError, KeyError):
            name = getpass.getuser()
    name = " ".join((name or "").split())
    if name in ("", RULE, INPUT_LABELS) or not name.isprintable():
        raise InputError(f"'{name}' cannot be a rater's name", fix="Give one with --rater")
    return name


def _result(session: Session, pairs: bool) -> Labelling:
    saved = session.saved()
    raters = by_rater(saved)
    return Labelling(
        items=len(session.deck.cards),
        raters={name: len(labels) for name, labels in raters.items()},
        agreement=rater_pairs(raters),
        wins=wins_by_run(saved) if pairs else (),
    )


def _result_lines(result: Labelling) -> list[str]:
    lines = [f"{name}: {n:,} of {result.items:,} labelled" for name, n in result.raters.items()]
    lines += pair_sentences(result.agreement)
    if rows := [
        [w.run, *(f"{round(n, 1):g}" for n in (w.wins, w.ties, w.losses)), f"{w.share:.2f}"]
        for w in result.wins
    ]:
        lines += ["", *table(["run", "wins", "ties", "losses", "share won"], rows), ""]
    return lines


def _next_steps(session: Session, folder: Path) -> list[str]:
    lines = [f"Saved in {session.path.parent}"]
    if session.deck.mode == journal.LABELS:
        path, out = shlex.quote(str(folder)), shlex.quote(str(folder / "calibration"))
        lines.append(f"Next: nuggetjudge calibrate --human {path} --judged {path} --out {out}")
        lines += [f"      nuggetjudge correct {path}"] if session.deck.correctable else []
    return lines
