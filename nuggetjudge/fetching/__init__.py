"""Fetch cited pages. Their addresses come from answers, so nothing about them is trusted."""

from nuggetjudge.fetching.api import fetch_pages

__all__ = ["fetch_pages"]
