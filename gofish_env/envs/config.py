"""The environments' options. Each is declared once here, with its default and its meaning."""

import inspect
import math
from collections.abc import Mapping, Sequence
from functools import wraps
from numbers import Real
from typing import Annotated, Any, NamedTuple, TypeAlias, TypedDict, cast, get_args

from gofish_env.core.checks import brief, one_of
from gofish_env.core.docstrings import Function, filled_in
from gofish_env.core.keywords import suggesting, unknown_keyword
from gofish_env.core.policies.loading import Opponents
from gofish_env.core.rules import RulesLike, rule_names
from gofish_env.core.text.prompt import DEFAULT_PROMPT

Reward: TypeAlias = str | Mapping[str, float]


class Option(NamedTuple):
    default: object
    meaning: str


class RuleOptions(TypedDict, total=False):
    num_players: Annotated[
        int | None, Option(None, "Seats at the table. None takes the rules' own number.")
    ]
    rules: Annotated[
        RulesLike,
        Option("standard", 'A `Rules`, or a preset such as "literature" or "standard,give=one".'),
    ]


class ScoringOptions(TypedDict, total=False):
    reward: Annotated[
        Reward,
        Option(
            "win",
            '"win", "books" ("sets" in Literature), or weights such as {"win": 0.5, "books": 0.1}.',
        ),
    ]
    on_illegal: Annotated[
        str,
        Option(
            "refuse",
            'What an illegal action does. "refuse" asks the seat again, and the 100th in a row '
            'forfeits; "random" plays a random legal ask instead; "forfeit" loses the game; '
            '"raise" raises `IllegalAskError`.',
        ),
    ]


class PlayOptions(ScoringOptions, total=False):
    observation: Annotated[
        str,
        Option("tracked", 'The encoding: "tracked", "recent", "sorted", "history" or "summary".'),
    ]


class RenderOptions(TypedDict, total=False):
    render_mode: Annotated[str | None, Option(None, '"ansi", "human", "rgb_array" or None.')]
    viewer: Annotated[
        int | str | None,
        Option(
            None, 'The seat whose hand is rendered, "spectator" for all, or None for the agent.'
        ),
    ]


class OpponentOptions(TypedDict, total=False):
    opponents: Annotated[
        Opponents,
        Option("memory", "One policy for all opponents, or a list from the learner's left."),
    ]
    partners: Annotated[
        Opponents, Option(None, 'The same for its teammates, in Literature. None is "memory".')
    ]
    seat: Annotated[int | None, Option(None, "The learner's seat. None draws one for each game.")]


class BatchOptions(TypedDict, total=False):
    threads: Annotated[int, Option(1, "Threads to step on. Results are the same for any number.")]
    reuse_buffers: Annotated[
        bool, Option(False, "Whether each step may overwrite the arrays of the step before.")
    ]
    keep_games: Annotated[
        bool, Option(False, "Whether to log every event, so that games can be read and saved.")
    ]


class AECOptions(PlayOptions, RenderOptions, total=False):
    max_cycles: Annotated[
        int | None,
        Option(
            None,
            "Cut each game off after this many steps in the parallel form, or this many for each "
            "seat in the turn-based form. None leaves that to `max_asks`.",
        ),
    ]


class SingleOptions(OpponentOptions, PlayOptions, RenderOptions, total=False):
    pass


class TextOptions(OpponentOptions, ScoringOptions, RenderOptions, total=False):
    prompt: Annotated[
        str,
        Option(
            DEFAULT_PROMPT,
            'What the model is told: "history", "notes" or "recent" (only what has happened since '
            "its last turn).",
        ),
    ]
    list_asks: Annotated[bool, Option(True, "Whether the prompt lists the legal asks.")]


class VectorOptions(RuleOptions, SingleOptions, BatchOptions, total=False):
    pass


class GameBatchOptions(PlayOptions, BatchOptions, total=False):
    pass


def _declared(options: type) -> dict[str, Option]:
    return {name: get_args(hint)[1] for name, hint in options.__annotations__.items()}


OPTIONS = _declared(VectorOptions) | _declared(AECOptions) | _declared(TextOptions)
DEFAULTS: dict[str, Any] = {name: option.default for name, option in OPTIONS.items()}
_MEANINGS = {name: option.meaning for name, option in OPTIONS.items()}


def with_options(function: Function) -> Function:
    """For a function that ends in `**options: Unpack[SomeOptions]`.

    It refuses any other option by name. It also spells the options out in the function's
    signature, and in its docstring in place of the line `...`.
    """
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    declared = _declared(get_args(rest.annotation)[0])
    names = [*(each.name for each in own if each.name != "self"), *declared]

    @wraps(function)
    def spelt_out(*args: Any, **options: Any) -> Any:
        return function(*args, **options)

    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
        for name, option in declared.items()
    ]
    vars(spelt_out)["__signature__"] = signature.replace(parameters=[*own, *keywords])
    spelt_out.__doc__ = filled_in(function, names, _MEANINGS)
    return cast(Function, suggesting(spelt_out, explain=_unknown_option))


def _unknown_option(name: str, names: Sequence[str]) -> str:
    if name in rule_names():
        return f"{name!r} is an option of the rules: pass rules=Rules({name}=...) of your game"
    if name == "seed":
        return "this environment takes its seed in reset(seed=...)"
    if name in OPTIONS:
        return f"this environment has no option {name!r}; choose from {', '.join(names)}"
    return unknown_keyword(name, names)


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
