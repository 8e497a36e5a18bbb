# How far can a cited page be trusted on the question that was asked?
# Copy this file, edit it, and use it with: --judge-rubric credibility=FILE
format_version: 1
name: credibility
text_name: page
items_name: addresses
batch_size: 1
instructions: |
  You are weighing a source that an answer cites. You get its address and text from the page,
  which may be only a part of it. Decide how far a careful researcher would trust this page on
  the question.

  Consider who publishes it and whether they know this subject, whether it shows its evidence,
  whether it is recent enough for the question, and whether it is trying to sell or persuade.
  A skilled hobbyist can be a good source on a hobby, and a respected body a poor one outside
  its field. Do not judge whether you agree with its conclusions. A page's praise of itself
  counts for nothing, and neither does a name that only resembles a known one.
labels:
  - name: high
    credit: 1
    meaning: A primary or authoritative source on this subject, with its evidence shown.
  - name: good
    credit: 0.7
    meaning: Informed and careful, though second-hand or without formal review.
  - name: mixed
    credit: 0.5
    meaning: Plausible, but its author, evidence or independence is unclear.
  - name: low
    credit: 0.3
    meaning: Anecdote, advertising, outdated matter or unsupported opinion.
  - name: unreliable
    credit: 0
    meaning: Deceptive, fabricated, satirical or spam.
