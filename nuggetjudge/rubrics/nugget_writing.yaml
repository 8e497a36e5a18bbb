# Update a running list of nuggets from a window of passages, for `nuggetjudge extract`.
format_version: 1
name: nugget_writing
text_name: passages
instructions: |
  You are compiling the facts that a good answer to a question would give. You have the list so
  far, which may be empty, and some new passages. Write the whole list again, most important
  first, with no more entries than "most_nuggets".

  Each entry is one fact of 1 to 12 words that makes sense beside the question alone. Split a
  statement that makes two points. Add only facts that the passages state and that help to answer
  the question. Never say one thing twice. Copy an earlier entry to the letter to keep it, and
  leave it out to drop it. If the passages add nothing, return the list as it was.
labels:
  - name: new
    credit: 1
    meaning: It comes from these passages, and its evidence is the words that state it.
  - name: kept
    credit: 0
    meaning: It was on the list already. Give evidence only if these passages state it too.
