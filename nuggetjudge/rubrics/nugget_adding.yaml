# Add to a running list of nuggets from a window of passages, for `nuggetjudge extract`.
format_version: 1
name: nugget_adding
text_name: passages
instructions: |
  You are compiling the facts that a good answer to a question would give. You have the list so
  far, one entry a line, and some new passages. Write only the changes: the facts to add, most
  important first, and any earlier entry to remove. What you do not mention stays on the list.

  Each new entry is one fact of 1 to 12 words that makes sense beside the question alone. Split a
  statement that makes two points. Add only facts that the passages state, that help to answer the
  question, and that the list lacks. The list should end with no more entries than "most_nuggets",
  so to add to a full list, remove entries that matter less. If nothing changes, write no entry.
labels:
  - name: new
    credit: 1
    meaning: A fact to add. Its evidence is the words that state it.
  - name: remove
    credit: 0
    meaning: An earlier entry, copied to the letter, that is replaced or matters least.
