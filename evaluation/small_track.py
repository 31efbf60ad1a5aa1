"""How often a small track of Literature tells the bots apart, and whether its interval holds.

python evaluation/small_track.py
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from figures import REPORTING_SEED, WORKERS, markdown, publish

from gofish_env import Estimate, evaluate
from gofish_env.arena.statistics import between_methods, t_estimate
from gofish_env.jit.records import Array
from gofish_env.literature.scoring import SUITE

SMALL = SUITE.tracks["small"]
BOTS = "belief", "adept", SUITE.beside[-1]
# One seat has the first suite's games. A team of `belief` makes about 4,700 moves in the others.
ONE_SEAT_GAMES, GAMES_AGAINST_BELIEF, GAMES = 240, 96, SMALL.games["small"]
POOL, TRIALS = 4800, 4000  # games of each bot, and tracks drawn from those


def pool(bot: str, opponents: str, partners: str | None = None) -> Array:
    """[win share | share of the sets, deal, seat]"""
    result = evaluate(
        *(bot, opponents, None, POOL, REPORTING_SEED),
        rules=SMALL.rules,
        partners=partners,
        workers=WORKERS,
        keep_outcomes=True,
    )
    _, _, wins, margins = np.array(result.outcomes).T
    sets = 0.5 + margins / (2 * result.rules.num_sets)
    return np.stack([wins, sets]).reshape(2, -1, len(result.by_seat))


def trials(scores: Array, games: int, rng: np.random.Generator) -> list[Estimate]:
    """Tracks of this many games. Each game has a deal of its own, as a language model's has."""
    deals, seats = scores.shape
    drawn = scores[rng.integers(deals, size=(TRIALS, games // seats, seats)), np.arange(seats)]
    return [t_estimate(x.mean(), x.var(ddof=1), len(x), 0, 1) for x in drawn.mean(axis=2)]


def row(design: str, pools: Sequence[Array], games: int) -> list[object]:
    rng = np.random.default_rng(REPORTING_SEED)
    found = [trials(scores, games, rng) for scores in pools]
    told_apart = [
        np.mean([between_methods([a], [b]).low > 0 for a, b in zip(stronger, weaker, strict=True)])
        for weaker, stronger in pairwise(found)
    ]
    covered = [
        low <= truth <= high
        for truth, estimates in zip(map(np.mean, pools), found, strict=True)
        for _, low, high in estimates
    ]
    truths = ", ".join(f"{100 * scores.mean():.1f}" for scores in pools)
    return [design, games, truths, *(f"{x:.0%}" for x in told_apart), f"{np.mean(covered):.1%}"]


def main() -> None:
    ((strong, _),) = SMALL.lineups
    seat_wins, seat_sets = zip(*(pool(bot, "belief", "belief") for bot in BOTS), strict=True)
    _, sets_against_belief = zip(*(pool(bot, "belief") for bot in BOTS), strict=True)
    wins, sets = zip(*(pool(bot, strong) for bot in BOTS), strict=True)
    rows = [
        row("Wins of one seat among `belief`", seat_wins, ONE_SEAT_GAMES),
        row("Sets of one seat among `belief`", seat_sets, ONE_SEAT_GAMES),
        row("Sets of a team against `belief`", sets_against_belief, GAMES_AGAINST_BELIEF),
        row(f"Wins of a team against `{strong}`", wins, GAMES),
        row(f"**Sets of a team against `{strong}`**", sets, GAMES),
    ]
    pairs = [f"`{stronger}` over `{weaker}`" for weaker, stronger in pairwise(BOTS)]
    header = ["Design", "Games", "The three bots' means", *pairs, "Intervals that cover the mean"]
    publish("results/accuracy.md", "designs", markdown(header, rows))


if __name__ == "__main__":
    main()
