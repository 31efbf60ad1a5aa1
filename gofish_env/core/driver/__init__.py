"""The one driver of games, behind every environment, the arena and play between people."""
