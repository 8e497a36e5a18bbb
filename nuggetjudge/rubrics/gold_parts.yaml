# Split a gold answer into its parts, once, for `nuggetjudge gold split`.
format_version: 1
name: gold_parts
text_name: gold_answer
instructions: |
  Split the gold answer to a question into its parts: the separate things that a complete response
  must give. Copy each in the gold answer's own words. A comma or an "and" inside a name, a date or
  a number does not start a new part, and details that belong to one thing stay with it.
labels:
  - name: part
    credit: 1
    meaning: One thing that a complete response must give.
  - name: remark
    credit: 0
    meaning: Words of the gold answer that a response need not give, such as an introduction.
