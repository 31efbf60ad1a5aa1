"""People and policies at one game, whatever screen it is shown on."""
