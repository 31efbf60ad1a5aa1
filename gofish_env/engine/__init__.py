"""What a game must provide, its state and encodings, and the driver that plays it."""
