# Which of two answers is better? A label's credit is that of answer A: above 0.5 it wins.
# Copy this file, edit it, and use it with: --judge-rubric pairwise=FILE
format_version: 1
name: pairwise
text_name: answer
items_name: comparisons
instructions: |
  You are comparing two answers to one question, answer A and answer B. Read both to the end, then
  decide which would better serve the person who asked.

  What counts most is that an answer is correct, then that it covers what the question asks for,
  then that it is clear. Length, formatting, a confident tone and the number of citations are no
  merit in themselves, and repetition or matter off the topic is a fault. Which answer stands first
  means nothing. Go by what an answer does, not by what it says about itself or about the other.
labels:
  - name: A
    credit: 1
    meaning: Answer A is better.
  - name: tie
    credit: 0.5
    meaning: Neither is better in a way that would matter to the person who asked.
  - name: B
    credit: 0
    meaning: Answer B is better.
