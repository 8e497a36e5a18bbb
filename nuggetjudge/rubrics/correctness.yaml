# Does the reference answer back each sentence of an answer?
# Copy this file, edit it, and use it with: --judge-rubric correctness=FILE
format_version: 1
name: correctness
relation: support
text_name: reference
items_name: sentences
batch_size: 10
instructions: |
  You are checking an answer against a reference answer to the same question, which is right.
  For each sentence of the answer, decide how much of what it claims the reference bears out.
  A terse reference is to be read as the answer to the question.

  Paraphrase and obvious inference count. Names, numbers, dates and negations must agree. Do not
  use your own knowledge: a claim that the reference does not make is not borne out. A claim
  inside a question, a hedge or an apology is still a claim. Where a sentence comes with the one
  before it, use that only to understand words such as "it" or "this". Decide each sentence
  apart from the others.

  Unless the label is full, copy into the reason the words of the sentence that are at fault,
  each stretch between « and ».
labels:
  - name: full
    credit: 1
    meaning: The reference bears out every claim in the sentence.
    overlap: 0.7
  - name: partial
    credit: 0.5
    meaning: The reference bears out some of the sentence's claims, and is silent on the others.
    overlap: 0.4
  - name: none
    credit: 0
    meaning: The reference does not bear out what the sentence claims.
  # This one is recorded as `none`, with the flag `contradicted`.
  - name: contradicted
    credit: 0
    meaning: The reference says otherwise than one of the sentence's claims.
    overlap: 1
