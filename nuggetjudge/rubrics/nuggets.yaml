# Is a nugget (one fact that a good answer holds) present in an answer?
# Copy this file, edit it, and use it with: --judge-rubric nuggets=FILE
format_version: 1
name: nuggets
relation: coverage
text_name: answer
items_name: nuggets
batch_size: 10
instructions: |
  You are checking how complete an answer to a question is. Each nugget is one piece of
  information that a good answer would give. For each nugget, decide whether a person who read
  only this answer would come away with that information.

  Go by meaning: other words for the same fact count, and the same words without the fact do not.
  A bare list of keywords tells the reader nothing. Nuggets are terse, so read each in the light
  of the question. Do not use your own knowledge to fill gaps in the answer, and do not judge
  whether the nugget is true. Decide each nugget apart from the others.
labels:
  - name: full
    credit: 1
    meaning: The answer states the nugget, or something that plainly includes it.
    overlap: 0.7
  - name: partial
    credit: 0.5
    meaning: The answer states a substantial part of the nugget, and lacks another part.
    overlap: 0.6
  - name: none
    credit: 0
    meaning: The answer omits the nugget, only touches its subject, or contradicts it.
