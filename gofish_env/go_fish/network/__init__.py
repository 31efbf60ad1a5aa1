"""The rank-shared network: its inputs, its layers, the champions, and how it is trained."""
