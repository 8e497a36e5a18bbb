"""What teams see of the scores: rounded means, and ranks that say no more than those."""

from dataclasses import dataclass
from html import escape

from nuggetjudge.judges import judge_named
from nuggetjudge.records.benchmark import Benchmark
from nuggetjudge.records.errors import count
from nuggetjudge.report.html.page import ASSETS
from nuggetjudge.service.messages import Entry, Job, Leaderboard, Outcome
from nuggetjudge.service.store import Store, Submission

_STYLE = """
main { max-width: 80rem; margin: 2rem auto; padding: 0 1rem; }
.card { overflow-x: auto; margin: 1rem 0; }
table { width: 100%; }
time { white-space: nowrap; }
code { overflow-wrap: anywhere; }
"""


@dataclass(frozen=True)
class Board:
    benchmark: Benchmark
    store: Store
    decimals: int

    def job(self, submission: Submission) -> Job:
        return Job(
            id=submission.id,
            team=submission.team,
            run=submission.run,
            submitted=submission.submitted,
            status=submission.status,
            warnings=submission.warnings,
            result=submission.outcome and self._rounded(submission.outcome),
        )

    def _rounded(self, outcome: Outcome) -> Outcome:
        # Rounding twice, so that equal means stay equal whatever error their sums met.
        scores = {
            name: value and round(round(value, 10), self.decimals) + 0.0
            for name, value in outcome.scores.items()
        }
        return outcome.model_copy(update={"scores": scores})

    def leaderboard(self) -> Leaderboard:
        closed, submissions = self.store.everything()
        primary = self.benchmark.primary
        lower = any(primary in judge_named(name).lower_is_better for name in self.benchmark.judges)
        done = [(own, self._rounded(own.outcome)) for own in submissions if own.outcome]
        keys = {
            own.id: value if lower else -value
            for own, outcome in done
            if not outcome.unranked and (value := outcome.scores.get(primary)) is not None
        }
        first_at: dict[float, int] = {}
        for place, key in enumerate(sorted(keys.values()), 1):
            first_at.setdefault(key, place)
        entries = [
            Entry(
                rank=first_at[keys[own.id]] if own.id in keys else None,
                team=own.team,
                run=own.run,
                submitted=own.submitted,
                scores=outcome.scores,
                unranked=outcome.unranked,
            )
            for own, outcome in done
        ]
        return Leaderboard(
            benchmark=self.benchmark.name,
            closed=closed,
            topics="public" if self.benchmark.private_topics and not closed else "all",
            ranked_by=primary,
            decimals=self.decimals,
            pending=len(submissions) - len(done),
            signature=done[0][1].signature if done else {},
            # The sort is stable: among equals the earlier submission stands first.
            entries=sorted(entries, key=lambda entry: entry.rank or len(entries) + 1),
        )


def page(board: Leaderboard) -> str:
    name = escape(board.benchmark)
    state = "Closed" if board.closed else "Open"
    topics = "all topics" if board.topics == "all" else "the public topics, until it closes"
    pending = f" {count(board.pending, 'submission')} not scored yet." if board.pending else ""
    signature = "<br>".join(f"<code>{escape(line)}</code>" for line in board.signature.values())
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}: leaderboard</title><link rel="icon" href="data:,">
<style>{(ASSETS / "base.css").read_text(encoding="utf-8")}{_STYLE}</style></head>
<body><main><h1>{name}</h1>
<p class="muted">{state}. Ranked by <code>{escape(board.ranked_by)}</code> on {topics}.
Runs that round to the same score share a rank.{pending}</p>
<div class="card" tabindex="0">{_table(board) if board.entries else "No run is scored yet."}</div>
<p class="muted small">{signature}</p>
<p class="small"><a href="v1/leaderboard">As JSON</a></p></main></body></html>
"""


def _table(board: Leaderboard) -> str:
    measures = list(dict.fromkeys(name for entry in board.entries for name in entry.scores))
    head = "".join(f'<th class="number">{escape(name)}</th>' for name in measures)
    rows = []
    for entry in board.entries:
        values = (entry.scores.get(name) for name in measures)
        first, *rest = ("–" if value is None else f"{value:.{board.decimals}f}" for value in values)
        cells = "".join(f'<td class="number">{cell}</td>' for cell in (f"<b>{first}</b>", *rest))
        why = (
            entry.unranked
            and f'<div class="muted small">Not ranked: {escape(entry.unranked)}</div>'
        )
        sent = entry.submitted[:16].replace("T", " ")
        rows.append(
            f'<tr><td class="number">{entry.rank or "–"}</td><th scope="row">{escape(entry.team)}'
            f"</th><td>{escape(entry.run)}{why or ''}</td>{cells}"
            f'<td class="muted small"><time>{sent}</time></td></tr>'
        )
    return (
        f'<table><thead><tr><th class="number">Rank</th><th>Team</th><th>Run</th>{head}'
        f"<th>Submitted (UTC)</th></tr></thead><tbody>{''.join(rows)}</tbody></table>"
    )
