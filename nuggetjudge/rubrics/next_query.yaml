# Write the search that would check a claim, for `nuggetjudge.reflect`.
format_version: 1
name: next_query
text_name: claim
instructions: |
  A draft answer to a question makes a claim that the evidence so far does not support. Write one
  short search query that would find a source to confirm or refute it. Name its subject in full, use
  no pronouns, and leave out the detail that is in doubt where the query works without it.
labels:
  - name: query
    credit: 1
    meaning: A search that would settle the claim.
  - name: unsearchable
    credit: 0
    meaning: The claim is no matter of fact.
