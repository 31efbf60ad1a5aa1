"""`search`: try the likeliest asks in worlds sampled from the view, and play them out.

Every candidate meets the same worlds and the same luck, so the noise that they share cancels.
After each round the worse half is dropped. `memory`'s own choice gets a head start, because the
noise that is left exceeds most real differences.
Simulated players see only the table and their own hand.
"""

import numpy as np

from gofish_env.bots.belief import count_unknown, count_unseen, fit_weights
from gofish_env.bots.policy import Policy, Turns
from gofish_env.bots.scratch import ScratchRecord, blank_scratch
from gofish_env.bots.scripted import ILLEGAL, Style, pick_best, scripted_action, write_scores
from gofish_env.game.actions import count_actions, split_action
from gofish_env.game.compiling import compiled, kernel
from gofish_env.game.episode import book_lead
from gofish_env.game.play import ask
from gofish_env.game.state import GAME, RANK_SLOTS, Array, GameRecord, TableRecord, left_of
from gofish_env.game.streams import below, offspring, uniform

DEFAULT_BUDGET = 1000
MAX_BUDGET = 1_000_000
CANDIDATES = 4
HEAD_START = 0.3  # books a rollout
HORIZON = 200  # A rollout that circles is scored by its books so far.
SAMPLING_TRIES = 50


class SearchBot(Policy):
    """`budget` is the number of rollouts for one decision."""

    def __init__(self, name: str, budget: int) -> None:
        self.name, self.budget = name, budget

    def _contents(self) -> object:
        return self.budget

    def act(self, turns: Turns) -> Array:
        worlds, scratch = np.zeros(2, GAME), blank_scratch(3)
        tally = np.empty((2, CANDIDATES))
        # One call a row, so that Ctrl-C is heard between decisions.
        return np.array(
            [
                _search(
                    turns._tables[row:],
                    hand,
                    turns._streams[row:],
                    self.budget,
                    worlds,
                    scratch,
                    tally,
                )
                for row, hand in enumerate(turns._hands)
            ]
        )


@kernel
def _search(
    tables: Array,
    hand: Array,
    luck: Array,
    budget: int,
    worlds: Array,
    scratch: Array,
    tally: Array,
) -> int:
    table, (actions, leads) = tables[0], (tally[0], tally[1])
    count = _shortlist(table, hand, luck, scratch[0], actions)
    fit_weights(table, hand, scratch[1])
    for candidate in range(count):
        leads[candidate] = 0.0
    favourite = actions[0]
    rounds = 1 if count <= 2 else 2
    while count > 1:
        for _ in range(max(1, budget // (rounds * count))):
            if not _sample_world(table, hand, luck, scratch[1], worlds[0]):
                continue
            for candidate in range(count):
                worlds[1] = worlds[0]
                leads[candidate] += HEAD_START * (actions[candidate] == favourite)
                leads[candidate] += _roll_out(worlds[1], int(actions[candidate]), scratch[2])
        _sort_by_lead(actions, leads, count)
        count = (count + 1) // 2
    return int(actions[0])


@compiled
def _shortlist(
    table: TableRecord, hand: Array, luck: Array, scratch: ScratchRecord, actions: Array
) -> int:
    """Fill `actions` with `memory`'s ask, then `discreet`'s best. Returns how many there are."""
    favourite = scripted_action(Style.MEMORY, 1.0, table, hand, luck, scratch)
    write_scores(Style.DISCREET, 1.0, table, hand, luck, scratch)
    scores = scratch.scores[: count_actions(table)]
    legal = 0
    for action in range(len(scores)):
        legal += scores[action] > ILLEGAL
    for candidate in range(min(legal, CANDIDATES)):
        best = pick_best(scores, luck) if candidate else favourite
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
def _roll_out(world: GameRecord, action: int, scratch: ScratchRecord) -> float:
    table = world.table
    searcher = table.current
    for _ in range(HORIZON):
        target, rank = split_action(table, action)
        ask(world, target, rank)
        if table.over:
            break
        hand, luck = world.hands[table.current], world.luck[table.current :]
        action = scripted_action(Style.MEMORY, 1.0, table, hand, luck, scratch)
    return book_lead(table, searcher)


@compiled
def _sample_world(
    table: TableRecord, hand: Array, luck: Array, belief: ScratchRecord, world: GameRecord
) -> bool:
    """Deal the unseen cards in a way that fits the table's list. False if no try did."""
    world.table = table
    spare = belief.placed
    for _ in range(SAMPLING_TRIES):
        for rank in range(table.rules.num_ranks):
            spare[rank] = count_unseen(table, hand, rank)
        fits = True
        for places in range(1, table.rules.num_players):
            seat = left_of(table, table.current, places)
            fits = fits and _sample_hand(table, seat, luck, belief, world.hands[seat])
        if fits:
            break
    else:
        return False
    for rank in range(RANK_SLOTS):
        world.hands[table.current, rank] = hand[rank]
    for seat in range(table.rules.num_players):
        world.luck[seat] = offspring(luck, 0)
    top, size = table.rules.deck_size - table.pond_size, 0
    for rank in range(table.rules.num_ranks):
        for _ in range(int(spare[rank])):
            place = top + below(luck, 0, size + 1)
            world.deck[top + size] = world.deck[place]
            world.deck[place] = rank
            size += 1
    return True


@compiled
def _sample_hand(
    table: TableRecord, seat: int, luck: Array, belief: ScratchRecord, hand: Array
) -> bool:
    """Oldest card first, since it has the fewest ranks open to it."""
    spare, odds = belief.placed, belief.by_age
    for rank in range(RANK_SLOTS):
        hand[rank] = table.known[seat, rank]
    for age in range(count_unknown(table, seat), 0, -1):
        total = 0.0
        for rank in range(table.rules.num_ranks):
            most = table.known[seat, rank] + table.possible[seat, rank]
            room = hand[rank] < min(most, table.rules.book_size - 1)
            if room and table.window[seat, rank] >= age and spare[rank]:
                total += belief.weights[rank] * spare[rank] / belief.unseen[rank]
            odds[rank] = total
        if not total > 0:
            return False
        pick, rank = uniform(luck, 0) * total, 0
        for candidate in range(table.rules.num_ranks - 1):
            rank += odds[candidate] <= pick
        hand[rank] += 1
        spare[rank] -= 1
    return True
