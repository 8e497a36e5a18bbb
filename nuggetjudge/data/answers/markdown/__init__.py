"""Read a Markdown report as sentences, each with the sources that it cites."""

from nuggetjudge.data.answers.markdown.listed import label_and_id
from nuggetjudge.data.answers.markdown.markers import possible_ids
from nuggetjudge.data.answers.markdown.report import Report, read_report

__all__ = ["Report", "label_and_id", "possible_ids", "read_report"]
