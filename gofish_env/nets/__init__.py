"""The rank-shared network without torch: its inputs, its layers, and the file that holds it."""
