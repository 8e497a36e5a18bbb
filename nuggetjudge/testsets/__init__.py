"""Write a verified test set from documents: questions, gold answers, nuggets and qrels."""
