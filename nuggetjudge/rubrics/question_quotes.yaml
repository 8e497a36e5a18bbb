# Check each part of a written answer against its quote, for `nuggetjudge questions`.
format_version: 1
name: question_quotes
text_name: excerpts
items_name: claims
instructions: |
  A test question was written from documents. Each claim is its answer, a part of its answer, or a
  step towards it. Check each strictly against the excerpts. Names, numbers, units, dates and
  negations must agree, the claim must answer what is asked, and your own knowledge does not count.
labels:
  - name: supported
    credit: 1
    meaning: The excerpts show that the claim is right for this question.
  - name: unsupported
    credit: 0
    meaning: The excerpts do not show it, or it does not answer what is asked.
