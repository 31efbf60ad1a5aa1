"""Go Fish in words: narration, prompts, and reading an ask."""
