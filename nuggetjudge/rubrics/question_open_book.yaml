# Answer a question from passages, without its gold answer, for `nuggetjudge questions`.
format_version: 1
name: question_open_book
text_name: passages
instructions: |
  Answer the question from the passages alone, in the form that is given. Read all of them: some
  are beside the point, and an answer may need two together. For a list, give every member that any
  passage shows to belong. Use no knowledge of your own.
labels:
  - name: answer
    credit: 1
    meaning: The answer, or one part of it, in as few words as will do.
  - name: unknown
    credit: 0
    meaning: The passages do not answer the question. Make this the only entry.
  - name: ambiguous
    credit: 0
    meaning: The passages give conflicting answers, or the question fits several subjects. Say which.
