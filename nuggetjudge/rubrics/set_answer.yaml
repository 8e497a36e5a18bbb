# Which parts of the gold answer does a response give, and what does it give besides?
# Copy this file, edit it, and use it with: --judge-rubric set_answer=FILE
# The three labels and their order are fixed.
format_version: 1
name: set_answer
text_name: response
items_name: gold_parts
instructions: |
  You are grading a response against a gold answer, which is correct by definition. Do not solve
  the question yourself.

  The gold answer has one or more parts: the separate things that a complete response must give.
  A "Single Answer" is usually one part, and a "Set Answer" has one for each member. A comma
  inside a name, a date or a number does not start a new part. Unless the parts are given to you,
  list every one of them, in the gold answer's own words, as found or missing. Then list as extra
  each further answer that the response gives and the gold answer does not contain.

  Wording need not match: another spelling, an abbreviation or a synonym is the same answer, and a
  different thing with a similar name is not. Order matters only if the question asks for one.
  Count a repeated answer once. Alternatives that the response offers as guesses are extras.
  Explanations, supporting facts, and candidates that it considers and rejects are neither found
  nor extra. If the gold answer is that nothing qualifies, it is found only when the response says
  so; a refusal or "I could not find out" does not.
labels:
  - name: found
    credit: 1
    meaning: A part of the gold answer that the response gives as its answer.
  - name: missing
    credit: 0
    meaning: A part of the gold answer that the response omits, rejects or gets wrong.
  - name: extra
    credit: 0
    meaning: An answer in the response that is no part of the gold answer.
