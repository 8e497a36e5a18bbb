# Has a query been asked before? Its words decide, and no model is asked.
format_version: 1
name: process
text_name: history
items_name: queries
instructions: |
  A query repeats an earlier one if it is the same but for case and spacing, or has its words in
  another order or form.
labels:
  - name: exact
    credit: 0
    meaning: An earlier query is the same.
  - name: reworded
    credit: 0
    meaning: An earlier query has the same words.
  - name: new
    credit: 1
    meaning: No earlier query has the same words.
