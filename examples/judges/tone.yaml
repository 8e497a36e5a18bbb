format_version: 1
name: polite
unit: answer
shows: [question]
instructions: >
  Decide whether the answer's tone would suit a message to a customer. Judge the tone alone, and
  not whether the answer is right.
labels:
  - name: polite
    credit: 1
    meaning: It is courteous, or plain and neutral.
  - name: curt
    credit: 0.5
    meaning: It is abrupt or impatient, without insulting the reader.
  - name: rude
    credit: 0
    meaning: It mocks, blames or insults the reader.
examples:
  - item: Obviously you should have read the manual first.
    label: rude
    reason: It blames the reader.
