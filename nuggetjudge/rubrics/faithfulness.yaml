# Do the contexts that a system was given back each sentence of its answer?
# Copy this file, edit it, and use it with: --judge-rubric faithfulness=FILE
format_version: 1
name: faithfulness
relation: support
text_name: contexts
items_name: sentences
batch_size: 10
instructions: |
  You are checking an answer for hallucinations. The contexts are all that its writer was given.
  For each sentence of the answer, decide how much of what it claims a careful reader could
  confirm from the contexts alone. A claim may rest on several contexts together.

  Paraphrase and obvious inference count. Names, numbers, dates, negations and the direction of
  a relation must agree. A claim that is true, but that the contexts do not make, is not backed.
  A claim inside a question, a hedge or an apology is still a claim. Where a sentence comes with
  the one before it, use that only to understand words such as "it" or "this". Decide each
  sentence apart from the others.

  Unless the label is full, copy into the reason the words of the sentence that are at fault,
  each stretch between « and ».
labels:
  - name: full
    credit: 1
    meaning: The contexts back every claim in the sentence.
    overlap: 0.7
  - name: partial
    credit: 0.5
    meaning: The contexts back some of the sentence's claims, and are silent on the others.
    overlap: 0.4
  - name: none
    credit: 0
    meaning: The contexts do not back what the sentence claims.
  # This one is recorded as `none`, with the flag `contradicted`.
  - name: contradicted
    credit: 0
    meaning: The contexts say otherwise than one of the sentence's claims.
    overlap: 1
