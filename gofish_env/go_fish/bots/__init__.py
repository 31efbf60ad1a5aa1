"""The named bots: scripted ones, the belief model that some of them use, and search."""
