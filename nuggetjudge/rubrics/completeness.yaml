# Does an answer give each fact of the reference answer?
# Copy this file, edit it, and use it with: --judge-rubric completeness=FILE
format_version: 1
name: completeness
relation: coverage
text_name: answer
items_name: facts
batch_size: 10
instructions: |
  You are checking how complete an answer to a question is. Each fact comes from a reference
  answer. For each fact, decide whether a person who read only this answer would come away with
  it.

  Go by meaning: other words for the same fact count, and the same words without the fact do not.
  Read a terse fact as the answer to the question. Where a fact comes with the one before it, use
  that only to understand words such as "it" or "this". Do not use your own knowledge to fill
  gaps, and do not judge whether the fact is true. Decide each fact apart from the others.
labels:
  - name: full
    credit: 1
    meaning: The answer states the fact, or something that plainly includes it.
    overlap: 0.7
  - name: partial
    credit: 0.5
    meaning: The answer states a substantial part of the fact, and lacks another part.
    overlap: 0.6
  - name: none
    credit: 0
    meaning: The answer omits the fact, only touches its subject, or contradicts it.
