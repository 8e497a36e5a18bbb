# Check each written nugget against its source, and weigh it, for `nuggetjudge extract`.
format_version: 1
name: nugget_checking
text_name: excerpts
items_name: nuggets
batch_size: 10
instructions: |
  Each nugget is a terse fact that was drawn from one of the excerpts. Read it in the light of the
  question. First check that an excerpt states it, in these or other words: names, numbers and
  negations must agree, and your own knowledge does not count. If so, decide how much an answer to
  the question needs it.
labels:
  - name: vital
    credit: 1
    meaning: An excerpt states it, and an answer without it would be plainly incomplete.
  - name: okay
    credit: 0.5
    meaning: An excerpt states it, and it adds to an answer, which could do without it.
  - name: irrelevant
    credit: 0
    meaning: An excerpt states it, but it does not help to answer the question.
  - name: unsupported
    credit: 0
    meaning: No excerpt states it.
