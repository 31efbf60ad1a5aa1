"""A style of play: from a score for each legal ask to the compiled bot that plays a best one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gofish_env.engine.state import left_of
from gofish_env.engine.streams import below, uniform
from gofish_env.go_fish.bots.belief import WORKSPACE, Workspace, write_hit_chances
from gofish_env.go_fish.play import may_ask
from gofish_env.go_fish.state import GameRecord, Games, PublicRecord
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import array_at, local_record
from gofish_env.jit.records import Array, Records

ILLEGAL = -np.inf
TIE = 1e-6  # Scores this close are equal, whatever order their sums were taken in.


class Ask(NamedTuple):
    """What a style is told of the ask that it rates. There is no hidden card in it."""

    public: PublicRecord
    target: int
    rank: int
    held: int  # the mover's cards of that rank
    chance: float  # that it succeeds, for a style that `uses_chance`
    remembered: bool  # whether the bot recalls what is known of it; only `forgetful` may not


class Style:
    """Estimating the chances takes far longer than the rest of a turn, so not every style does."""

    def __init__(self, rate: Callable[[Ask], float], uses_chance: bool) -> None:
        name, score = rate.__name__, compiled(rate)
        prepare = write_hit_chances if uses_chance else _estimate_nothing

        @compiled
        def write_scores(
            recall: float, public: PublicRecord, hand: Array, rng: Array, workspace: Workspace
        ) -> None:
            prepare(public, hand, workspace)
            ranks = public.rules.num_ranks
            for places in range(1, public.rules.num_players):
                target = left_of(public, public.current, places)
                row = workspace.scores[(places - 1) * ranks :]
                for rank in range(ranks):
                    legal = may_ask(public, hand, target, rank)
                    remembered = recall == 1 or (legal and uniform(rng, 0) < recall)
                    worth = score(Ask(public, target, rank, hand[rank], row[rank], remembered))
                    row[rank] = worth if legal else ILLEGAL

        @compiled
        def choose(recall: float, game: GameRecord) -> int:
            public, workspace = game.public, local_record(WORKSPACE)
            hand, rng = game.hands[public.current], game.policy_rng[public.current :]
            write_scores(recall, public, hand, rng, workspace)
            return pick_best(workspace.scores[: public.rules.num_actions], rng)

        def move(game: GameRecord, log: Array, settings: int) -> int:
            return choose(array_at(settings, 1, np.float64)[0], game)

        def score_asks(
            recall: float, games: Games, streams: Array, workspaces: Records[Workspace]
        ) -> None:
            for row in range(len(games)):
                public = games[row].public
                hand = games[row].hands[public.current]
                write_scores(recall, public, hand, streams[row:], workspaces[row])

        self.write_scores, self.choose = write_scores, choose
        self.move, self.score_asks = kernel(move, f"_{name}"), kernel(score_asks, f"_{name}")


@compiled
def _estimate_nothing(public: PublicRecord, hand: Array, workspace: Workspace) -> None:
    pass


@compiled
def pick_best(scores: Array, rng: Array) -> int:
    best = ILLEGAL
    for action in range(len(scores)):
        best = scores[action] if scores[action] > best else best
    ties = 0
    for action in range(len(scores)):
        ties += scores[action] > best - TIE
    # Count the actions before the chosen tie. A loop with no branch is faster than a search.
    pick = below(rng, 0, ties)
    ties_so_far = choice = 0
    for action in range(len(scores)):
        ties_so_far += scores[action] > best - TIE
        choice += ties_so_far <= pick
    return choice
