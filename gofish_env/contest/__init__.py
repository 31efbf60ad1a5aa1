"""Other people's agents, each in a process of its own, played against each other."""
