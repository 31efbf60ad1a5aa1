"""`gofish serve --study`: a fixed sequence of tables for each participant, and its results."""
