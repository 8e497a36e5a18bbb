# Does an answer meet a criterion of a weighted rubric?
# Copy this file, edit it, and use it with: --judge-rubric criteria=FILE
format_version: 1
name: criteria
text_name: answer
items_name: criteria
batch_size: 10
instructions: |
  You are checking an answer to a question against a list of criteria. For each criterion, decide
  whether what it describes is true of the answer.

  Some criteria describe a merit and some a fault. Treat both alike: say only whether the
  description fits, never whether that is good. A criterion such as "The answer gives a wrong date"
  is met in full when the answer does give one. Examples in a criterion show what would count, and
  are not all required unless it says so. Go by what the answer does, not by what it says about
  itself. Decide each criterion apart from the others.
labels:
  - name: full
    credit: 1
    meaning: The description fits the answer in every respect.
  - name: partial
    credit: 0.5
    meaning: A substantial part of the description fits, and another part does not.
  - name: none
    credit: 0
    meaning: The description does not fit the answer.
