"""The environments' options. Each is declared once, as `Annotated[type, default, meaning]`."""

import inspect
import math
from collections.abc import Mapping, Sequence
from functools import wraps
from numbers import Real
from typing import Annotated, Any, TypeAlias, TypedDict, cast, get_args

from gofish_env.checks import brief, nearest, one_of
from gofish_env.docstrings import Function, sharing
from gofish_env.engine.rules import RulesLike, rule_names
from gofish_env.policies.fitting import Opponents
from gofish_env.text.prompt import DEFAULT_PROMPT

Reward: TypeAlias = str | Mapping[str, float]


class ScoringOptions(TypedDict, total=False):
    reward: Annotated[
        Reward,
        "win",
        '"win", "books" ("sets" in Literature), or weights such as {"win": 0.5, "books": 0.1}.',
    ]
    on_illegal: Annotated[
        str,
        "refuse",
        'What an illegal action does. "refuse" asks the seat again, and the 100th in a row '
        'forfeits; "random" plays a random legal ask instead; "forfeit" loses the game; '
        '"raise" raises `IllegalAskError`.',
    ]


class PlayOptions(ScoringOptions, total=False):
    observation: Annotated[
        str, "tracked", 'The encoding, such as "tracked", "sorted", "history" or "summary".'
    ]


class RegisteredOptions(TypedDict, total=False):
    render_mode: Annotated[str | None, None, '"ansi", "human", "rgb_array" or None.']
    viewer: Annotated[
        int | str | None,
        None,
        'The seat whose hand is rendered, "spectator" for all, or None for the agent.',
    ]
    game: Annotated[
        str | None, None, '"go_fish" or "literature" refuses the other\'s rules. Each ID sets it.'
    ]
    version: Annotated[
        int | None, None, "0 plays Literature with no limit on idle asks. Each of its IDs sets it."
    ]


class OpponentOptions(TypedDict, total=False):
    opponents: Annotated[
        Opponents, "memory", "One policy for all opponents, or a list from the learner's left."
    ]
    partners: Annotated[
        Opponents, None, 'The same for its teammates, in Literature. None is "memory".'
    ]
    seat: Annotated[int | None, None, "The learner's seat. None draws one for each game."]


class GameBatchOptions(PlayOptions, total=False):
    threads: Annotated[int, 1, "Threads to step on. Results are the same for any number."]
    reuse_buffers: Annotated[
        bool, False, "Whether each step may overwrite the arrays of the step before."
    ]
    keep_games: Annotated[
        bool, False, "Whether to log every event, so that games can be read and saved."
    ]


class AECOptions(PlayOptions, RegisteredOptions, total=False):
    max_cycles: Annotated[
        int | None,
        None,
        "Cut each game off after this many steps in the parallel form, or this many for each "
        "seat in the turn-based form. None leaves that to `max_asks`.",
    ]


class SingleOptions(OpponentOptions, PlayOptions, RegisteredOptions, total=False):
    pass


class TextOptions(OpponentOptions, ScoringOptions, RegisteredOptions, total=False):
    prompt: Annotated[
        str,
        DEFAULT_PROMPT,
        'What the model is told: "history", "notes" or "recent" (only what has happened since '
        "its last turn).",
    ]
    list_asks: Annotated[bool, True, "Whether the prompt lists the legal asks."]


class VectorOptions(SingleOptions, GameBatchOptions, total=False):
    num_players: Annotated[
        int | None, None, "Seats at the table. None takes the rules' own number."
    ]
    rules: Annotated[
        RulesLike, "standard", 'A `Rules`, or a preset such as "literature" or "standard,give=one".'
    ]


_HINTS = VectorOptions.__annotations__ | AECOptions.__annotations__ | TextOptions.__annotations__
DEFAULTS: dict[str, Any] = {name: get_args(hint)[1] for name, hint in _HINTS.items()}
_with_meanings = sharing({name: get_args(hint)[2] for name, hint in _HINTS.items()})


def with_options(function: Function) -> Function:
    """For a function that ends in `**options: Unpack[SomeOptions]`.

    It spells the options out in the signature and the docstring, and refuses any other by name.
    """
    signature = inspect.signature(function)
    *named, options_parameter = signature.parameters.values()
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=DEFAULTS[name])
        for name in get_args(options_parameter.annotation)[0].__annotations__
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*named, *keywords])
    names = [each.name for each in (*named, *keywords) if each.name != "self"]

    @wraps(_with_meanings(function))
    def checked(*args: Any, **options: Any) -> Any:
        for name in options:
            if name not in names:
                raise TypeError(f"{_unknown_option(name, names)}.")  # gym.make adds to it.
        return function(*args, **options)

    return cast(Function, checked)


def _unknown_option(name: str, names: Sequence[str]) -> str:
    if name in rule_names():
        return f"{name!r} is an option of the rules: pass rules=Rules({name}=...) of your game"
    if name == "seed":
        return "this environment takes its seed in reset(seed=...)"
    if name in DEFAULTS:
        return f"this environment has no option {name!r}; choose from {', '.join(names)}"
    return f"unknown option {name!r}{nearest(name, names)}; choose from {', '.join(names)}"


def reward_weights(reward: Reward, points: str) -> tuple[float, float]:
    """The reward for a win, and for one of the game's `points`, such as "books"."""
    if not isinstance(reward, Mapping):
        if isinstance(reward, str) and "=" in reward:
            raise ValueError(f"give weights as a dict, as in {{'win': 0.5}}, not {brief(reward)}")
        reward = {one_of("reward", reward, ("win", points)): 1.0}
    for name, weight in reward.items():
        one_of("reward", name, ("win", points))
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise ValueError(f"the weight of {name!r} must be a finite number, not {brief(weight)}")
    return reward.get("win", 0.0), reward.get(points, 0.0)
