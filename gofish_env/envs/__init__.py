"""One driver that plays games, and thin adapters on it. No rule of the game lives here."""
