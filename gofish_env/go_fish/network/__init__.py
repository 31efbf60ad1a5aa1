"""The rank-shared network's design and inputs, and the champions' weights."""
