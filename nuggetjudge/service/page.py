"""The leaderboard as a page, without scripts."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from nuggetjudge.service.messages import Entry, Leaderboard, Waiting

_STYLES = ("report/html/assets/base.css", "service/page.css")


def page(board: Leaderboard) -> str:
    name = escape(board.benchmark)
    state = "Closed" if board.closed else "Open"
    topics = "all topics" if board.topics == "all" else "the public topics, until it closes"
    signature = "<br>".join(f"<code>{escape(line)}</code>" for line in board.signature.values())
    style = "".join(files("nuggetjudge").joinpath(path).read_text("utf-8") for path in _STYLES)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}: leaderboard</title><link rel="icon" href="data:,">
<style>{style}</style></head>
<body><main><h1>{name}</h1>
<p class="muted">{state}. Ranked by <code>{escape(board.ranked_by)}</code> on {topics}.
Runs that round to the same score share a rank.</p>
<div class="card" tabindex="0">{_table(board)}</div>
<p class="muted small">{signature}</p>
<p class="small"><a href="v1/leaderboard">As JSON</a></p></main></body></html>
"""


def _table(board: Leaderboard) -> str:
    rows: list[Entry | Waiting] = [*board.entries, *board.waiting]
    if not rows:
        return "No run has been submitted yet."
    scored = (name for entry in board.entries for name in entry.scores)
    measures = list(dict.fromkeys([board.ranked_by, *scored]))
    versions = Counter((row.team, row.run) for row in rows)
    body = "".join(
        _row(row, measures, board.decimals, versions[row.team, row.run] > 1) for row in rows
    )
    first, *others = (escape(name).replace("_", "_<wbr>") for name in measures)
    head = "".join(f'<th class="number wide">{name}</th>' for name in others)
    return (
        '<table><thead><tr><th class="number">Rank</th><th class="wide">Team</th><th>Run</th>'
        f'<th class="number">{first}</th>{head}<th class="wide">Submitted (UTC)</th></tr></thead>'
        f"<tbody>{body}</tbody></table>"
    )


def _row(row: Entry | Waiting, measures: Sequence[str], decimals: int, resent: bool) -> str:
    """On a narrow screen the cells marked `wide` give way to the lines marked `narrow`."""
    if isinstance(row, Entry):
        rank, scores, why = row.rank, row.scores, row.unranked and f"Not ranked: {row.unranked}"
    else:
        rank, scores, why = None, {}, f"Waits for {row.waits_for}"
    first, *others = (
        "–" if (value := scores.get(name)) is None else f"{value:.{decimals}f}" for name in measures
    )
    team, sent = escape(row.team), f"<time>{row.submitted[:16].replace('T', ' ')}</time>"
    run = escape(row.run)
    if resent:
        run += ' <b class="tag">latest</b>' if row.latest else ' <span class="tag">earlier</span>'
    run += f'<div class="muted small narrow">{team} · {sent}</div>'
    if why:
        run += f'<div class="muted small why">{escape(why)}.</div>'
    cells = "".join(f'<td class="number wide">{value}</td>' for value in others)
    return (
        f'<tr><td class="number">{rank or "–"}</td><td class="name wide">{team}</td>'
        f'<th class="name" scope="row">{run}</th><td class="number"><b>{first}</b></td>'
        f'{cells}<td class="muted small wide">{sent}</td></tr>'
    )
