# Check each written nugget against its source, and weigh it, for `nuggetjudge extract`.
format_version: 1
name: nugget_importance
text_name: excerpts
items_name: nuggets
batch_size: 10
instructions: |
  Each nugget is a fact that was drawn from the excerpt that stands under it. First check that its
  own excerpt really states it: names, numbers and negations must agree, and your own knowledge
  does not count. If so, decide how much an answer to the question needs it.
labels:
  - name: vital
    credit: 1
    meaning: Its excerpt states it, and an answer without it would be plainly incomplete.
  - name: okay
    credit: 0.5
    meaning: Its excerpt states it, and an answer could do without it.
  - name: unsupported
    credit: 0
    meaning: Its excerpt does not state it.
