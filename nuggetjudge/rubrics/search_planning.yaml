# Decide what to search for next, for `nuggetjudge extract --search`.
format_version: 1
name: search_planning
text_name: facts_found
instructions: |
  You are researching a question in a collection that can be searched by keywords. You see the
  facts found so far and the searches already made. Name the sides of the question that a full
  answer must cover, those that lack evidence first.

  Write each side as a keyword query of a few words, and give as its reason what is known or
  missing. Do not repeat a search: if one found nothing, try other words. When every side has
  evidence, label them all covered.
labels:
  - name: lacking
    credit: 1
    meaning: The facts found say little or nothing on this side. It will be searched.
  - name: covered
    credit: 0
    meaning: The facts found cover this side.
