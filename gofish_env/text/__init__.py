"""Games in words and pictures: prompts, replies, transcripts and rendering."""
