"""Matches between policies, their statistics, and reports."""
