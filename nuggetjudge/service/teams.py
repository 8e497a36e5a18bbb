"""Teams, their tokens and their quotas."""

import hashlib
import hmac
import math
import re
import secrets
import sqlite3
import time
from typing import Literal

from nuggetjudge.records.errors import InputError, count
from nuggetjudge.service.database import Database
from nuggetjudge.service.messages import Refusal

LOCAL = "local"
"""Whoever asks a server that has no teams. It has no quota."""
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,99}")
NAME_RULE = "at most 100 ASCII letters, digits and . _ + -, with a letter or digit first"
_DAY = 24 * 3600
_QUOTA, _SCORE_QUOTA, _MOST = 5, 1000, 10**15
Spent = Literal["submission", "answer"]


class Teams(Database):
    def add_team(self, name: str, quota: int | None, score_quota: int | None) -> str | None:
        """The new token, or None if the team has one and only its quota changed."""
        if not NAME.fullmatch(name) or name.casefold() == LOCAL:
            raise InputError(f"a team's name has {NAME_RULE}, and is not '{LOCAL}'")
        with self.writing() as db:
            db.execute(
                "INSERT OR IGNORE INTO teams VALUES (?, NULL, ?, ?)", (name, _QUOTA, _SCORE_QUOTA)
            )
            db.execute(
                "UPDATE teams SET quota = coalesce(?, quota), "
                "score_quota = coalesce(?, score_quota) WHERE name = ?",
                (quota and min(quota, _MOST), score_quota and min(score_quota, _MOST), name),
            )
            token = f"nj_{secrets.token_urlsafe(32)}"
            issue = "UPDATE teams SET token_sha256 = ? WHERE name = ? AND token_sha256 IS NULL"
            if db.execute(issue, (_hashed(token), name)).rowcount:
                return token
        if (quota, score_quota) == (None, None):
            fix = "For a new token, give --revoke-team too"
            raise InputError(f"the team {name} exists", fix=fix)
        return None

    def revoke_team(self, name: str) -> None:
        """The team stays, so that revoking the last one does not open the server to all."""
        with self.writing() as db:
            revoke = "UPDATE teams SET token_sha256 = NULL WHERE name = ?"
            if not db.execute(revoke, (name,)).rowcount:
                raise InputError(f"there is no team {name}", fix="--status lists them")

    def teams(self) -> list[sqlite3.Row]:
        with self.reading() as db:
            return db.execute("SELECT * FROM teams ORDER BY name").fetchall()

    def team_with(self, token: str) -> str | None:
        given = _hashed(token)
        found = [t for t in self.teams() if hmac.compare_digest(t["token_sha256"] or "", given)]
        return found[0]["name"] if found else None

    def spend_answers(self, team: str, answers: int) -> None:
        with self.writing() as db:
            spend(db, team, "answer", answers)


def spend(db: sqlite3.Connection, team: str, kind: Spent, amount: int) -> None:
    """Within a writing transaction, so that requests at the same moment cannot overdraw."""
    quotas = db.execute("SELECT * FROM teams WHERE name = ?", (team,)).fetchone()
    if quotas is None:
        return
    quota, now = quotas["quota" if kind == "submission" else "score_quota"], time.time()
    db.execute("DELETE FROM spending WHERE time <= ?", (now - _DAY,))
    spent, oldest = db.execute(
        "SELECT total(amount), min(time) FROM spending WHERE team = ? AND kind = ?", (team, kind)
    ).fetchone()
    if spent + amount > quota:
        wait = {"Retry-After": str(math.ceil(oldest + _DAY - now))} if oldest else None
        problem = f"your quota is {count(quota, kind)} in any 24 hours; {spent:,.0f} used"
        raise Refusal(429, problem, headers=wait)
    db.execute("INSERT INTO spending VALUES (?, ?, ?, ?)", (team, kind, now, amount))


def _hashed(token: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
