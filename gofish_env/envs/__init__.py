"""PettingZoo, Gymnasium and batched adapters. No rule of the game lives here."""
