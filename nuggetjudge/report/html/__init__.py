"""`report.html`: one file that works offline. docs/report.md says how to add to it."""
