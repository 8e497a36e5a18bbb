"""Judge with any model that litellm can reach."""
