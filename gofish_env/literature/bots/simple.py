"""`random` and `memory`. Both claim each set that they can prove, and break ties at random."""

from gofish_env.engine.state import left_of
from gofish_env.engine.streams import any_one, below
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.records import Array
from gofish_env.literature.actions import card_to_name, decline_action, first_actions
from gofish_env.literature.cards import cards_of, first_set, has
from gofish_env.literature.knowledge import located, open_to, proven_sets
from gofish_env.literature.play import (
    can_ask,
    cards_to_ask_for,
    first_proven_set,
    has_cards,
    is_offered,
    legal_cards,
    may_take_over,
    must_hand_over,
)
from gofish_env.literature.rules import SET_SIZE
from gofish_env.literature.state import NO_SET, GameRecord

UNDECIDED = -1
ALL_CARDS = -1  # Every bit is set.
PATIENCE = 24  # idle asks in a row, after which no partner is likely to tell anything more


@compiled_apart
def random_action(game: GameRecord, rng: Array) -> int:
    """Any legal ask. It claims only what it can prove, or must."""
    action = action_unless_asking(game, rng)
    return action if action != UNDECIDED else random_ask(game, ALL_CARDS, False, rng)


@compiled
def memory_action(game: GameRecord, rng: Array) -> int:
    """A sure hit; else an ask that may hit; else one that tells its partners what it lacks."""
    public, action = game.public, action_unless_asking(game, rng)
    if action != UNDECIDED:
        return action
    wanted = cards_to_ask_for(game.hands[public.current])
    theirs = open_to(game.deduced, 1 - public.current % 2)
    if wanted & theirs:
        return random_ask(game, wanted & theirs & located(game.deduced) or theirs, True, rng)
    if public.idle_streak >= PATIENCE:
        return first_actions(public.rules)[0] + first_set(wanted)
    return random_ask(game, wanted & public.may_hold[public.current] or wanted, False, rng)


@compiled_apart
def action_unless_asking(game: GameRecord, rng: Array) -> int:
    """The action of a mover that has a set to claim, or that cannot ask. Otherwise UNDECIDED."""
    public, choices = game.public, 0
    claims, holders, hand_overs = first_actions(public.rules)
    if game.claiming != NO_SET:
        for place in range(public.rules.team_size):
            teammate = left_of(public, public.current, 2 * place)
            choices |= has(game.deduced[teammate], card_to_name(game)) << place
        return holders + any_one(choices or 1, rng)
    if is_offered(public):
        return answer_offer(game)
    if must_hand_over(public):
        for places in range(1, public.rules.num_players):
            choices |= may_take_over(public, left_of(public, public.current, places)) << places
        return hand_overs + any_one(choices, rng) - 1
    if proven_sets(game):
        return claims + first_proven_set(game)
    if not has_cards(public, 1 - public.current % 2):
        return claims + first_set(public.in_play)
    if not can_ask(game):
        return claims + _surest_own_set(game)
    return UNDECIDED


@compiled
def answer_offer(game: GameRecord) -> int:
    """Out of turn, a bot claims only what it can prove."""
    if proven_sets(game):
        return first_actions(game.public.rules)[0] + first_proven_set(game)
    return decline_action(game.public)


@compiled
def _surest_own_set(game: GameRecord) -> int:
    """With no legal ask, the team has each set that the mover holds. This has the fewest doubts."""
    public, best, fewest = game.public, NO_SET, 0
    for set_ in range(public.rules.num_sets):
        if not game.hands[public.current] & cards_of(set_):
            continue
        ways = 1
        for card in range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE):
            holders = 0
            for seat in range(public.current % 2, public.rules.num_players, 2):
                holders += has(game.deduced[seat], card)
            ways *= holders
        if best == NO_SET or ways < fewest:
            best, fewest = set_, ways
    return best


@compiled_apart
def random_ask(game: GameRecord, cards: int, must_be_possible: bool, rng: Array) -> int:
    """One of the legal asks for these cards, or if there is none, any legal ask."""
    public, count = game.public, _count_asks(game, cards, must_be_possible)
    if not count:
        cards, must_be_possible = ALL_CARDS, False
        count = _count_asks(game, cards, must_be_possible)
    pick, place = below(rng, 0, count), 0
    asks = _asks_of(game, place, cards, must_be_possible)
    while pick >= count_bits(asks):
        pick, place = pick - count_bits(asks), place + 1
        asks = _asks_of(game, place, cards, must_be_possible)
    action: int = place * public.rules.num_cards + any_one(asks, rng)
    return action


@compiled
def _count_asks(game: GameRecord, cards: int, must_be_possible: bool) -> int:
    count = 0
    for place in range(game.public.rules.team_size):
        count += count_bits(_asks_of(game, place, cards, must_be_possible))
    return count


@compiled
def _asks_of(game: GameRecord, place: int, cards: int, must_be_possible: bool) -> int:
    public = game.public
    target = left_of(public, public.current, 2 * place + 1)
    cards &= game.deduced[target] if must_be_possible else ALL_CARDS
    return cards & legal_cards(game, target)
