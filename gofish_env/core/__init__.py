"""What every game shares: the interface that a game provides, the driver, and policies."""
