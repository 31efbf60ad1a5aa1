"""A `model.zip` is a pickle, and may name the rules by this path."""

from gofish_env.go_fish.rules import Rules

__all__ = ["Rules"]
