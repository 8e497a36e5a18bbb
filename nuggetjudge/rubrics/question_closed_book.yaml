# Answer a question with no documents, for `nuggetjudge questions`.
format_version: 1
name: question_closed_book
text_name: test_question
instructions: |
  Answer the test question from your own knowledge, in the form that is given. Give an answer if you
  know it, or if the question's wording or common sense makes it likely. Do not guess at random.
  There is nothing to quote, so leave the evidence empty.

  The question is meant for someone who can search an organisation's documents, so it may speak of
  that organisation without naming it. It is unclear only if even that person could not tell what
  it asks about.
labels:
  - name: answer
    credit: 1
    meaning: Your answer, or one part of it.
  - name: unknown
    credit: 0
    meaning: You do not know. Make this the only entry.
  - name: unclear
    credit: 0
    meaning: The question leans on a text or a subject that it does not identify. Say on what.
