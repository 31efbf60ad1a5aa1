"""Every policy partnered with every other, against one fixed team."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from gofish_env.arena.checkpoints import play_or_load, warn_of_unsaved
from gofish_env.arena.evaluation import arrange, count_deals, with_match_arguments
from gofish_env.arena.match import UNITS, with_fresh_deals
from gofish_env.arena.methods import check_names_differ, load_entrants
from gofish_env.arena.results import CrossPlay
from gofish_env.arena.statistics import cross_play_means
from gofish_env.arena.tournament import FEWEST_DEALS
from gofish_env.arena.workers import Progress
from gofish_env.checks import seed_or_entropy
from gofish_env.engine.rules import RulesLike
from gofish_env.policies.fitting import Opponents, rules_for
from gofish_env.policies.loading import PolicyLike
from gofish_env.storage.files import PathLike


@with_match_arguments
def crossplay(
    policies: Sequence[PolicyLike] | Mapping[str, PolicyLike] | PathLike,
    against: Opponents = "belief",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: RulesLike | None = None,
    on_illegal: str = "refuse",
    workers: int = 1,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> CrossPlay:
    """Seat each policy beside copies of each one, and measure how much less strangers win.

    The game is Literature, unless `rules` or a trained policy says otherwise.

    Args:
        policies: Two or more with different names, or a dict of names to policies. A sweep's
            folder stands for its runs.
        against: The other team in every match: one policy, or a list with one for each seat.
        ...

    Returns:
        Each match, and the gap between playing with oneself and with a stranger.

    Raises:
        ValueError: If there are fewer than two policies, or an argument is out of range.
        PolicyError: If the game has no partners, or a policy cannot be loaded or fails in play.
    """
    entrants, seed = load_entrants(policies, "cross-play"), seed_or_entropy(seed)
    if rules is None and not any(each.training_rules for each in entrants):
        rules = "literature"
    table = rules_for(entrants, rules, num_players)
    check_names_differ(entrants, table)
    deals = count_deals(games, table, has_partners=True)
    if deals < FEWEST_DEALS:
        raise ValueError(f"cross-play needs at least {FEWEST_DEALS * table.num_players} games")
    # Among its own copies, a policy would play the same game from each seat of a side. So there it
    # has the whole team, and plays as many games on more deals.
    games, matches = deals * table.num_players, []
    for one, other in product(entrants, repeat=2):
        partners = None if other is one else other
        matches += arrange([one], against, None, games, seed, table, partners, on_illegal)
    matches = list(with_fresh_deals(matches))
    warn_of_unsaved(entrants, checkpoint)
    results, wins = zip(*play_or_load(matches, workers, progress, checkpoint), strict=True)
    deals_won = np.array(wins) / [[UNITS * match.seats] for match in matches]
    return CrossPlay(results, *cross_play_means(deals_won, np.array([m.deals for m in matches])))
