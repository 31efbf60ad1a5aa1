"""Literature in words, for people and for language models."""
