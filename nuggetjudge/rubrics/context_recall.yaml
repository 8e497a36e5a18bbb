# Does the retrieved text give each fact of the reference answer?
# Copy this file, edit it, and use it with: --judge-rubric context_recall=FILE
format_version: 1
name: context_recall
relation: coverage
text_name: retrieved
items_name: facts
batch_size: 10
instructions: |
  You are checking what a search retrieved for a question. Each fact comes from a reference
  answer. For each fact, decide whether a writer who had only the retrieved text could state it.
  A fact may rest on several passages together.

  Go by meaning: other words for the same fact count, and the same words without the fact do not.
  Read a terse fact as the answer to the question. Where a fact comes with the one before it, use
  that only to understand words such as "it" or "this". Do not use your own knowledge to fill
  gaps, and do not judge whether the fact is true. Decide each fact apart from the others.
labels:
  - name: full
    credit: 1
    meaning: The retrieved text states the fact, or something that plainly includes it.
    overlap: 0.7
  - name: partial
    credit: 0.5
    meaning: The retrieved text states a substantial part of the fact, and lacks another part.
    overlap: 0.6
  - name: none
    credit: 0
    meaning: The retrieved text omits the fact, only touches its subject, or contradicts it.
