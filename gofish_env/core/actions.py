"""Checking the actions that a caller or a policy hands in."""

import numpy as np

from gofish_env.core.checks import brief, whole_number
from gofish_env.jit.records import Array


def checked_action(action: object, num_actions: int) -> int:
    if type(action) is int and 0 <= action < num_actions:
        return action
    return whole_number("an action", action, 0, num_actions - 1)


def checked_actions(actions: object, count: int, num_actions: int) -> Array:
    """`count` actions as int64, or a ValueError that names the first bad row."""
    try:
        array = np.asarray(actions)
    except ValueError:
        array = np.array(actions, dtype=object)
    if array.shape != (count,):
        found = f"shape {array.shape}" if array.ndim else brief(actions)
        raise ValueError(f"expected {count} actions, in shape ({count},), not {found}")
    if array.dtype.kind in "iu":
        unsigned = array.astype(np.uint64)  # so that one test catches negative actions too
        if unsigned.item(unsigned.argmax()) < num_actions:
            return unsigned.view(np.int64)
    for row, action in enumerate(actions if isinstance(actions, list | tuple) else array):
        whole_number(f"the action in row {row}", action, 0, num_actions - 1)
    return array.astype(np.int64)
