"""What a network is given: one file for each encoding, and a registry of them."""
