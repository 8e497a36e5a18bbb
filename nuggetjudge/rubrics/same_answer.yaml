# Does a piece of a response give a gold part in other words? Set answers that are graded without
# an LLM put this to the local judge.
format_version: 1
name: same_answer
relation: support
text_name: response
items_name: answers
instructions: |
  For each of the answers, decide whether the response gives that answer to the question, in
  whatever words.
labels:
  - name: full
    credit: 1
    meaning: The response gives this answer.
  - name: partial
    credit: 0.5
    meaning: The response gives a part of it.
  - name: none
    credit: 0
    meaning: The response gives another answer, or none.
