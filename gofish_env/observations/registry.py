"""The encodings by name. Everything else finds them here."""

from typing import Any

from gofish_env.checks import one_of
from gofish_env.game.rules import Rules, describe_rules
from gofish_env.observations import recent, tracked
from gofish_env.observations.encoding import Encoding, split_fields

ENCODINGS = {
    "tracked": tracked.ENCODING,
    "recent": recent.ENCODING,
}


def find_encoding(name: object, argument: str = "observation") -> Encoding:
    return ENCODINGS[one_of(argument, name, ENCODINGS)]


def encoding_of(shape: tuple[int, ...] | None, rules: Rules) -> str:
    """The encoding whose observations have this shape."""
    for name, encoding in ENCODINGS.items():
        if shape == encoding.shape(rules):
            return name
    raise ValueError(f"observations of shape {shape} do not fit {describe_rules(rules)}")


def read_observation(observation: Any, rules: Rules, encoding: str = "tracked") -> dict[str, Any]:
    """Split an observation, or a batch of them, into named fields.

    Args:
        observation: A NumPy array or a torch tensor. Any leading axes are kept.
        rules: The rules of the environment that it came from.
        encoding: That environment's `observation` option.

    Returns:
        Each field by name, in order, as a view of the observation.

    Raises:
        ValueError: If the observation's shape does not fit the rules and the encoding.
    """
    found = find_encoding(encoding)
    (size,) = found.shape(rules)
    if tuple(getattr(observation, "shape", ()))[-1:] != (size,):
        raise ValueError(
            f"a {encoding} observation for {describe_rules(rules)} is an array of {size} numbers, "
            f"not {getattr(observation, 'shape', type(observation).__name__)}"
        )
    return split_fields(observation, found.layout(rules))
