"""A cited page as it was fetched."""

from typing import Literal

from nuggetjudge.records.base import Record

FORMAT_VERSION = 1
Health = Literal["ok", "dead", "blocked", "failed"]


class Page(Record):
    format_version: int = FORMAT_VERSION
    url: str
    health: Health
    fetched: str
    """When, in ISO 8601."""
    final_url: str = ""
    title: str = ""
    text: str = ""
    problem: str | None = None
    """Why there is no text."""
