# How well does a search result serve its query? The grades are the credits times three.
# Copy this file, edit it, and use it with: --judge-rubric relevance=FILE
format_version: 1
name: relevance
relation: relevance
text_name: document
items_name: queries
batch_size: 1
instructions: |
  Someone typed this query into a search engine and was shown this document. Work out what they
  wanted to learn, and grade how much of it they would get from reading the document alone.

  Sharing words with the query earns nothing, and neither does repeating it or promising an
  answer. The document must be about the same person, place, time and sense of a word as the
  query. Do not fill its gaps with what you know. Between two grades, give the lower.
labels:
  - name: "3"
    credit: 1
    meaning: It is about just what was asked, and answers it so well that the search could end.
  - name: "2"
    credit: 0.67
    meaning: It gives an answer, but only in part, vaguely, or buried among other matters.
  - name: "1"
    credit: 0.33
    meaning: It is on the query's subject, and gives no answer.
  - name: "0"
    credit: 0
    meaning: It is about something else.
