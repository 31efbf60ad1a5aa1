"""The encodings by name. Everything else finds them here."""

from typing import Any

from gofish_env.core.checks import one_of
from gofish_env.core.encoding import Encoding, size_of, split_fields
from gofish_env.go_fish.observations import critic, history, recent, sorted, summary, tracked
from gofish_env.go_fish.rules import Rules, describe_rules

ENCODINGS = {
    "tracked": tracked.ENCODING,
    "recent": recent.ENCODING,
    "sorted": sorted.ENCODING,
    "history": history.ENCODING,
    "summary": summary.ENCODING,
}


def find_encoding(name: object, argument: str = "observation") -> Encoding:
    if isinstance(name, str) and ":" in name:
        plain, _, setting = name.partition(":")
        return find_encoding(plain, argument).with_setting(setting)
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
        encoding: That environment's `observation` option, or "state" for what `state()` gave.

    Returns:
        Each field by name, in order, as a view of the observation.

    Raises:
        ValueError: If the observation's shape does not fit the rules and the encoding.
    """
    given = tuple(getattr(observation, "shape", ()))
    if encoding == "state":
        layout = critic.layout(rules)
        shape: tuple[int, ...] = (size_of(layout),)
    else:
        found = find_encoding(encoding)
        layout, shape = found.layout(rules), found.shape(rules)
    # Any rows of a history can be read, as when its padding has been cut off.
    if given[-1:] != shape[-1:]:
        size = " by ".join(map(str, shape))
        raise ValueError(
            f"a {encoding} observation for {describe_rules(rules)} is an array of {size} numbers, "
            f"not {getattr(observation, 'shape', type(observation).__name__)}; check "
            "`rules` and `encoding`"
        )
    return split_fields(observation, layout)
