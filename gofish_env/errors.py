"""The errors and warnings that the package raises on its own account."""


class IllegalAskError(ValueError):
    """An ask that the rules do not allow. The game is as it was."""


class PolicyError(ValueError):
    """A policy could not be loaded, raised an error, or answered with something that is no ask."""


class MissingExtraError(ImportError):
    """A feature needs an optional dependency that is not installed."""


class IllegalAskWarning(UserWarning):
    """An agent keeps choosing masked-out actions. An environment gives it once, after 128."""
