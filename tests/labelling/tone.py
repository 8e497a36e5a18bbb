"""A user's judge, as a rubric file."""

TONE = """format_version: 1
name: tone
unit: sentence
instructions: Is the sentence polite?
labels:
  - {name: full, credit: 1, meaning: It is polite.}
  - {name: partial, credit: 0.5, meaning: It is curt.}
  - {name: none, credit: 0, meaning: It is rude.}
"""
