# Compare a reply with a written gold answer, for `nuggetjudge questions`.
format_version: 1
name: question_agreement
text_name: reply
items_name: gold
instructions: |
  Decide for each part of the gold answer whether the reply gives it. Go by meaning: other words or
  another format for the same thing count, and a vaguer or different thing does not. Then, if the
  question asks for one thing or for a list, list whatever else the reply offers as that thing or as
  a member of that list. Details and explanations are not extra, so for a question that asks for an
  explanation, list nothing.
labels:
  - name: given
    credit: 1
    meaning: The reply gives this part.
  - name: lacking
    credit: 0
    meaning: The reply omits or contradicts this part.
  - name: extra
    credit: 0
    meaning: Another answer or member that the reply offers and the gold does not have.
