# The scale of a judge that scores in Python. A number gets the label that is nearest to it.
format_version: 1
name: score
text_name: answer
instructions: Rate the answer as a whole.
labels:
  - name: full
    credit: 1
    meaning: The answer has the quality in full.
  - name: partial
    credit: 0.5
    meaning: The answer has it in part.
  - name: none
    credit: 0
    meaning: The answer lacks it.
