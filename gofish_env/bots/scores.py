"""The compiled core of the scripted bots: score every legal ask in a style, and pick a best."""

from collections.abc import Callable

import numpy as np

from gofish_env.bots.belief import write_hit_chances
from gofish_env.bots.styles import STYLES
from gofish_env.bots.styles.ask import Ask
from gofish_env.bots.workspace import Workspace
from gofish_env.game.actions import count_actions
from gofish_env.game.compiling import compiled, compiled_apart, kernel
from gofish_env.game.episode import random_action
from gofish_env.game.play import may_ask
from gofish_env.game.state import Array, Games, PublicRecord, Records, left_of
from gofish_env.game.streams import below, uniform

ILLEGAL = -np.inf
TIE = 1e-6  # Scores this close are equal, whatever order their sums were taken in.

# Compiled code picks a style by number, because a function as an argument defeats Numba's cache.
STYLE_NUMBERS = {name: number for number, name in enumerate(STYLES)}
_RANDOM = STYLE_NUMBERS["random"]
_USES_CHANCE = tuple(style.uses_chance for style in STYLES.values())


def _scorer(number: int) -> Callable[[int, Ask], float]:
    """A compiled choice among the styles from this number on. Each runs for its own number only."""
    own = list(STYLES.values())[number].score
    if number == len(STYLES) - 1:
        return compiled(lambda style, ask: own(ask) if style == number else np.nan)
    later = _scorer(number + 1)
    return compiled(lambda style, ask: own(ask) if style == number else later(style, ask))


_score = _scorer(0)


@compiled
def scripted_action(
    style: int, recall: float, public: PublicRecord, hand: Array, rng: Array, workspace: Workspace
) -> int:
    """The bot's ask. `rng` is the mover's stream."""
    if style == _RANDOM:
        return random_action(public, hand, rng)
    write_scores(style, recall, public, hand, rng, workspace)
    return pick_best(workspace.scores[: count_actions(public)], rng)


@compiled_apart
def write_scores(
    style: int, recall: float, public: PublicRecord, hand: Array, rng: Array, workspace: Workspace
) -> None:
    ranks = public.rules.num_ranks
    if _USES_CHANCE[style]:
        write_hit_chances(public, hand, workspace)
    for places in range(1, public.rules.num_players):
        target = left_of(public, public.current, places)
        row = workspace.scores[(places - 1) * ranks :]
        for rank in range(ranks):
            if may_ask(public, hand, target, rank):
                remembered = recall == 1 or uniform(rng, 0) < recall
                ask = Ask(public, target, rank, hand[rank], row[rank], remembered)
                row[rank] = _score(style, ask)
            else:
                row[rank] = ILLEGAL


@compiled
def pick_best(scores: Array, rng: Array) -> int:
    best = ILLEGAL
    for action in range(len(scores)):
        best = scores[action] if scores[action] > best else best
    ties = 0
    for action in range(len(scores)):
        ties += scores[action] > best - TIE
    pick, seen, choice = below(rng, 0, ties), 0, 0
    for action in range(len(scores)):
        seen += scores[action] > best - TIE
        choice += seen <= pick
    return choice


@kernel
def score_asks(
    style: int, recall: float, games: Games, streams: Array, workspaces: Records[Workspace]
) -> None:
    for row in range(len(games)):
        public = games[row].public
        hand = games[row].hands[public.current]
        write_scores(style, recall, public, hand, streams[row:], workspaces[row])


@kernel
def estimate_hits(games: Games, workspaces: Records[Workspace]) -> None:
    for row in range(len(games)):
        public = games[row].public
        write_hit_chances(public, games[row].hands[public.current], workspaces[row])
