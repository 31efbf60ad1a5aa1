"""Policies: the protocol, the ladder of bots, and networks run in NumPy."""
