"""Gymnasium, PettingZoo, batch and text environments: thin adapters on the driver."""
