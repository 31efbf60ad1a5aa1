"""Text players, such as language models."""
