"""What is known of a cited source before its page is read."""

from nuggetjudge.data.credibility.rating import Cited, rate_sources

__all__ = ["Cited", "rate_sources"]
