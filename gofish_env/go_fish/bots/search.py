"""`search`: try the likeliest asks in worlds sampled from the view, and play them out.

Every candidate meets the same worlds and the same luck, so the noise that they share cancels.
After each round the worse half is dropped. `memory`'s own choice gets a head start, because the
noise that is left exceeds most real differences.
Simulated players see only the public record and their own hand.
"""

import numpy as np

from gofish_env.engine.episode import lead
from gofish_env.engine.state import left_of
from gofish_env.engine.streams import below, offspring, uniform
from gofish_env.go_fish.actions import split_action
from gofish_env.go_fish.bots.belief import (
    WORKSPACE,
    Workspace,
    count_unknown,
    count_unseen,
    fit_weights,
)
from gofish_env.go_fish.bots.style import ILLEGAL, pick_best
from gofish_env.go_fish.bots.styles import STYLES
from gofish_env.go_fish.play import ask
from gofish_env.go_fish.state import GAME, RANK_SLOTS, GameRecord, Games, PublicRecord
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.pointers import copy_record, local_record
from gofish_env.jit.records import Array, record_dtype
from gofish_env.policies.policy import Policy
from gofish_env.policies.turns import Turns, games_seen, streams_of

DEFAULT_BUDGET = 1000
MAX_BUDGET = 1_000_000
CANDIDATES = 4
HEAD_START = 0.3  # books a rollout
HORIZON = 200  # A rollout that circles is scored by its books so far.
SAMPLING_TRIES = 50
_CANDIDATES = record_dtype(("actions", "i8", (CANDIDATES,)), ("leads", "f8", (CANDIDATES,)))
# Compiled code can call a global function, but not an attribute.
_memory_choose = STYLES["memory"].choose
_memory_scores = STYLES["memory"].write_scores
_discreet_scores = STYLES["discreet"].write_scores


class SearchBot(Policy):
    """`budget` is the number of rollouts for one decision."""

    def __init__(self, name: str, budget: int) -> None:
        self.name, self.budget = name, budget

    def fingerprint(self) -> object:
        return self.budget

    def act(self, turns: Turns) -> Array:
        games, streams = games_seen(turns).games, streams_of(turns)
        # One call a row, so that Ctrl-C is heard between decisions.
        actions = [_search(games[row:], streams[row:], self.budget) for row in range(len(turns))]
        return np.array(actions)


@kernel
def _search(games: Games, rng: Array, budget: int) -> int:
    public = games[0].public
    hand = games[0].hands[public.current]
    belief, candidates = local_record(WORKSPACE), local_record(_CANDIDATES)
    world, rollout = local_record(GAME), local_record(GAME)
    actions, leads = candidates.actions, candidates.leads
    count = _shortlist(public, hand, rng, belief, actions)
    fit_weights(public, hand, belief)
    for candidate in range(count):
        leads[candidate] = 0.0
    favourite = actions[0]
    rounds = 1 if count <= 2 else 2
    while count > 1:
        for _ in range(max(1, budget // (rounds * count))):
            if not _sample_world(public, hand, rng, belief, world):
                continue
            for candidate in range(count):
                copy_record(rollout, world)
                leads[candidate] += HEAD_START * (actions[candidate] == favourite)
                leads[candidate] += _roll_out(rollout, actions[candidate])
        _sort_by_lead(actions, leads, count)
        count = (count + 1) // 2
    return int(actions[0])


@compiled
def _shortlist(
    public: PublicRecord, hand: Array, rng: Array, workspace: Workspace, actions: Array
) -> int:
    """Fill `actions` with `memory`'s ask, then `discreet`'s best. Returns how many there are."""
    scores = workspace.scores[: public.rules.num_actions]
    _memory_scores(1.0, public, hand, rng, workspace)
    favourite = pick_best(scores, rng)
    _discreet_scores(1.0, public, hand, rng, workspace)
    legal = 0
    for action in range(len(scores)):
        legal += scores[action] > ILLEGAL
    for candidate in range(min(legal, CANDIDATES)):
        best = pick_best(scores, rng) if candidate else favourite
        actions[candidate], scores[best] = best, ILLEGAL
    return min(legal, CANDIDATES)


@compiled
def _sort_by_lead(actions: Array, leads: Array, count: int) -> None:
    for end in range(count - 1, 0, -1):
        for place in range(end):
            if leads[place + 1] > leads[place]:
                leads[place], leads[place + 1] = leads[place + 1], leads[place]
                actions[place], actions[place + 1] = actions[place + 1], actions[place]


@compiled
def _roll_out(world: GameRecord, action: int) -> float:
    public = world.public
    searcher = public.current
    for _ in range(HORIZON):
        target, rank = split_action(public, action)
        ask(world, target, rank)
        if public.over:
            break
        action = _memory_choose(1.0, world)
    return lead(world, searcher)


@compiled
def _sample_world(
    public: PublicRecord, hand: Array, rng: Array, belief: Workspace, world: GameRecord
) -> bool:
    """Deal the unseen cards in a way that fits public knowledge. False if no try did."""
    copy_record(world.public, public)
    undealt = belief.placed  # by rank. The fitting is done, so its scratch arrays are free.
    for _ in range(SAMPLING_TRIES):
        for rank in range(public.rules.num_ranks):
            undealt[rank] = count_unseen(public, hand, rank)
        fits = True
        for places in range(1, public.rules.num_players):
            seat = left_of(public, public.current, places)
            fits = fits and _sample_hand(public, seat, rng, belief, world.hands[seat])
        if fits:
            break
    else:
        return False
    for rank in range(RANK_SLOTS):
        world.hands[public.current, rank] = hand[rank]
    for seat in range(public.rules.num_players):
        world.policy_rng[seat] = offspring(rng, 0)
    # The cards that are left are the pond, which is shuffled as it is laid (Fisher-Yates).
    top, size = public.rules.deck_size - public.pond_size, 0
    for rank in range(public.rules.num_ranks):
        for _ in range(int(undealt[rank])):
            place = top + below(rng, 0, size + 1)
            world.deck[top + size] = world.deck[place]
            world.deck[place] = rank
            size += 1
    return True


@compiled
def _sample_hand(
    public: PublicRecord, seat: int, rng: Array, belief: Workspace, hand: Array
) -> bool:
    """Oldest card first, since it has the fewest ranks open to it."""
    undealt, running_total = belief.placed, belief.by_age  # by rank, as in `_sample_world`
    for rank in range(RANK_SLOTS):
        hand[rank] = public.known[seat, rank]
    for age in range(count_unknown(public, seat), 0, -1):
        total = 0.0
        for rank in range(public.rules.num_ranks):
            most = public.known[seat, rank] + public.possible[seat, rank]
            has_room = hand[rank] < min(most, public.rules.book_size - 1)
            if has_room and public.window[seat, rank] >= age and undealt[rank]:
                total += belief.weights[rank] * undealt[rank] / belief.unseen[rank]
            running_total[rank] = total
        if not total > 0:
            return False
        pick, rank = uniform(rng, 0) * total, 0
        for candidate in range(public.rules.num_ranks - 1):
            rank += running_total[candidate] <= pick
        hand[rank] += 1
        undealt[rank] -= 1
    return True
