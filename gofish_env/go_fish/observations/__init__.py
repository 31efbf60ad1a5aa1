"""What a network is given: one file for each encoding."""
