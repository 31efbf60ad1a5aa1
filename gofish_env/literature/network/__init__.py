"""Literature's own network, and the trained bots."""
