# Does a cited passage back the sentence that cites it?
# Copy this file, edit it, and use it with: --judge-rubric support=FILE
format_version: 1
name: support
relation: support
text_name: passage
items_name: sentences
batch_size: 10
instructions: |
  You are checking citations. Each sentence comes from an answer that cites this passage as its
  source. For each sentence, decide how much of what it claims a careful reader could confirm
  from the passage alone.

  Paraphrase and obvious inference count. Names, numbers, dates, negations and the direction of
  a relation must agree. A claim that is true, but that the passage does not make, is not
  supported. Where a sentence comes with the one before it, use that only to understand words
  such as "it" or "this". Decide each sentence apart from the others.
labels:
  - name: full
    credit: 1
    meaning: The passage backs every claim in the sentence.
    overlap: 0.7
  - name: partial
    credit: 0.5
    meaning: The passage backs some of the sentence's claims, and not the others.
    overlap: 0.4
  - name: none
    credit: 0
    meaning: The passage backs none of the sentence's claims, or contradicts its main one.
