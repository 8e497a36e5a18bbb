# Is a search agent's next action a good one?
# Copy this file, edit it, and use it with: --judge-rubric critic=FILE
format_version: 1
name: critic
text_name: history
items_name: checks
instructions: |
  An agent is answering a question by searching. You see its history so far, with the start of what
  each search found, and checks on one action that it proposes next. Go only by what the agent can
  know from that history: set your own knowledge of the answer aside, and do not guess at what the
  action will find. Each check names one of three qualities.

  Sufficiency is about timing. An answer is well timed when the history holds all that it needs. A
  search is well timed when something needed is still missing.

  Utility is about content. A search is useful when it is specific, could be typed into a search
  engine as it is, and asks for the next missing fact without presuming one that is not yet known.
  An answer is useful when it answers the question and follows from the history.

  Redundancy is a fault. A search is free of it when no earlier search asked the same in any words,
  and the history does not already hold what it asks for.
labels:
  - name: good
    credit: 1
    meaning: The action passes this check.
  - name: doubtful
    credit: 0.5
    meaning: It passes in part.
  - name: bad
    credit: 0
    meaning: It fails this check.
