"""A battle in the terminal."""

from collections import defaultdict

from nuggetjudge.records.battle import Battle, Contender
from nuggetjudge.records.errors import count, some
from nuggetjudge.report.leaderboard import usage_line
from nuggetjudge.report.terminal import paragraph, statistic, table, with_interval

_WIDEST_MATRIX = 10


def battle_lines(result: Battle) -> list[str]:
    gaps = result.counts["failed"] or result.counts["unavailable"]
    header = ["rank", "run", "rating", "win rate", "won-tied-lost"]
    header += ["unjudged", "possible win rate"] if gaps else []
    lines = ["", *table(header, [_row(own)[: len(header)] for own in result.leaderboard])]
    unrated = defaultdict(list)
    for own in result.leaderboard:
        if own.rating.value is None:
            unrated[own.rating.reason].append(own.run)
    lines += [f"No rating for {some(runs)}: {reason}." for reason, runs in unrated.items()]
    if len(result.leaderboard) <= _WIDEST_MATRIX:
        lines += ["", *_matrix(result)]
    counts = ", ".join(f"{number:,} {status}" for status, number in result.counts.items())
    lines += ["", f"{count(len(result.topics), 'topic')}; verdicts, two a pair: {counts}"]
    lines += paragraph(f"Decided by {result.decided_by}.")
    if result.position_bias.value is not None:
        lines += [
            f"Position bias {statistic(result.position_bias, '+')}: above 0 favours the first.",
            f"The same verdict in both orders: {statistic(result.order_consistency)}.",
        ]
    lines += [*result.signature.values(), ""]
    if result.provisional:
        lines.append("Provisional, without ranks: the budget ran out.")
    lines.append("Ratings are Bradley-Terry log-odds. In brackets: 95% intervals over topics.")
    return lines + ([usage_line(result.usage)] if result.usage.calls or result.usage.cached else [])


def _row(own: Contender) -> list[str]:
    rate, tallies = own.win_rate, own.against.values()
    wins, ties, losses, unjudged = (
        sum(getattr(tally, name) for tally in tallies)
        for name in ("wins", "ties", "losses", "unjudged")
    )
    return [
        str(own.rank or "-"),
        own.run,
        statistic(own.rating, "+"),
        with_interval(rate.value, rate.low, rate.high),
        f"{wins}-{ties}-{losses}",
        str(unjudged),
        "-" if rate.lowest is None else f"{rate.lowest:.3f} to {rate.highest:.3f}",
    ]


def _matrix(result: Battle) -> list[str]:
    runs, rows = [own.run for own in result.leaderboard], []
    for place, own in enumerate(result.leaderboard, 1):
        rates = (own.against[run].win_rate if run in own.against else None for run in runs)
        rows.append([f"({place}) {own.run}", *("-" if r is None else f"{r:.2f}" for r in rates)])
    return table(["win rate against", *(f"({n})" for n in range(1, len(runs) + 1))], rows)
