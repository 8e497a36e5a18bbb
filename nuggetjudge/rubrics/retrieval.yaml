# People's grades come with --qrels, and no model is asked. For a model's grades, see relevance.
format_version: 1
name: retrieval
text_name: document
items_name: queries
instructions: |
  A document is relevant if the qrels grade it 1 or higher, or as high as a measure's `rel` says.
labels:
  - name: relevant
    credit: 1
    meaning: The qrels grade it as relevant.
  - name: not_relevant
    credit: 0
    meaning: The qrels grade it lower, or not at all.
