"""Showing a game to people: names, render modes and animations."""
