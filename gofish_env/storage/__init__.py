"""Saved files: their formats and migrations, and which unfinished work may be resumed."""
