"""Bradley-Terry ratings, with bootstrap intervals."""

import choix
import numpy as np
from scipy.stats import bootstrap

from gofish_env.arena.statistics import CONFIDENCE, Estimate
from gofish_env.jit.records import Array

BLOCKS = 200  # Deal d is in block d % BLOCKS, so a tournament's memory does not grow with it.
FEWEST_DEALS = 5
_RESAMPLES = 1000
_ELO = 400 / np.log(10)
_PRIOR_WINS = 0.5  # Given to each side of each pairing, so that a clean sweep rates finitely.


def rate(wins: Array, deals: int, players: int, seed: int) -> list[Estimate]:
    """`wins[block, a, b]` is what a won alone at a table of b.

    With strengths a and b, its share should be a / (a + (players - 1) b), so its wins stand to
    one opponent's wins as a to b. Pairings may share their deals, so a resample takes the same
    blocks from each.
    """
    games = players * np.bincount(np.arange(deals % BLOCKS), minlength=BLOCKS)
    games += players * (deals // BLOCKS)
    others = 1 - np.eye(wins.shape[1])

    def ratings(blocks: Array) -> Array:
        alone = wins[blocks].sum(axis=0)
        each_opponent = (games[blocks].sum() - alone) / (players - 1)
        beat = (alone + each_opponent.T + _PRIOR_WINS) * others
        return np.asarray(_ELO * choix.ilsr_pairwise_dense(beat, max_iter=10_000, tol=1e-6))

    blocks = np.flatnonzero(games)
    interval = bootstrap(
        (blocks,),
        ratings,
        n_resamples=_RESAMPLES,
        vectorized=False,
        confidence_level=CONFIDENCE,
        method="percentile",
        rng=np.random.default_rng(seed),
    ).confidence_interval
    return [Estimate(*row) for row in np.stack([ratings(blocks), *interval], axis=1).tolist()]
