"""Moves as numbers. Seats are counted from the mover, to its left. In order, the actions are:

- ask: `k * num_cards + card` asks the opponent `2k + 1` seats on;
- claim: one for each set. A claim goes on with a holder for each card that the claimer lacks;
- name a holder: the teammate `2k` seats on, where 0 is the claimer;
- hand over: to the seat `k + 1` on. To decline an offered claim, hand back to the mover.
"""

from typing import Any

from gofish_env.engine.state import NOBODY, left_of, places_to
from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.records import Array
from gofish_env.literature.cards import has, write_cards, write_sets
from gofish_env.literature.play import (
    ask,
    call_next_seat,
    claim,
    claimable_cards,
    hand_over,
    is_offered,
    legal_cards,
    may_decline,
    may_take_over,
    must_hand_over,
    settle,
)
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.literature.state import NO_SET, GameRecord, PublicRecord


def action_starts(rules: Rules) -> tuple[int, int, int]:
    """The first action that claims, that names a holder, and that hands over."""
    claims = rules.team_size * rules.num_cards
    return claims, claims + rules.num_sets, claims + rules.num_sets + rules.team_size


first_actions = compiled(action_starts)


def meaning(rules: Rules, mover: int, action: int) -> tuple[Any, ...]:
    """("ask", seat, card), ("claim", set), ("name", seat) or ("hand_over", seat)."""
    (claims, holders, hand_overs), players = action_starts(rules), rules.num_players
    if action < claims:
        opponent, card = divmod(action, rules.num_cards)
        return "ask", (mover + 2 * opponent + 1) % players, card
    if action < holders:
        return "claim", action - claims
    if action < hand_overs:
        return "name", (mover + 2 * (action - holders)) % players
    return "hand_over", (mover + action - hand_overs + 1) % players


def to_action(rules: Rules, mover: int, kind: str, number: int, card: int = 0) -> int:
    """The reverse of `meaning`. The number is a set in a claim, and otherwise a seat."""
    claims, holders, hand_overs = action_starts(rules)
    places = (number - mover) % rules.num_players
    return {
        "ask": places // 2 * rules.num_cards + card,
        "claim": claims + number,
        "name": holders + places // 2,
        "hand_over": hand_overs + places - 1,
    }[kind]


@compiled
def split_ask(public: PublicRecord, action: int) -> tuple[int, int]:
    """The target and the card."""
    cards = public.rules.num_cards
    opponent = (action >= cards) + (action >= 2 * cards) + (action >= 3 * cards)
    return left_of(public, public.current, 2 * opponent + 1), action - opponent * cards


@compiled
def named_by(public: PublicRecord, action: int) -> int:
    """The holder that the action names."""
    return left_of(public, public.current, 2 * (action - first_actions(public.rules)[1]))


@compiled
def card_to_name(game: GameRecord) -> int:
    """The lowest card of a claim that has no holder yet, or the card after the set."""
    place = 0
    while place < SET_SIZE and game.named[place] != NOBODY:
        place += 1
    return game.claiming * SET_SIZE + place


@compiled
def is_legal(game: GameRecord, action: int) -> bool:
    public = game.public
    claims, holders, hand_overs = first_actions(public.rules)
    if game.claiming != NO_SET:
        return holders <= action < hand_overs
    if action >= hand_overs:
        return _may_hand_over_to(game, left_of(public, public.current, action - hand_overs + 1))
    if action >= claims:
        return action < holders and has(claimable_cards(game), (action - claims) * SET_SIZE)
    target, card = split_ask(public, action)
    return not is_offered(public) and has(legal_cards(game, target), card)


@compiled
def _may_hand_over_to(game: GameRecord, seat: int) -> bool:
    public = game.public
    if is_offered(public):
        return seat == public.turn and may_decline(game)
    return must_hand_over(public) and may_take_over(public, seat)


@compiled
def decline_action(public: PublicRecord) -> int:
    return first_actions(public.rules)[2] + places_to(public, public.turn) - 1


@compiled_apart
def play(game: GameRecord, action: int, log: Array) -> None:
    """Play a legal action. Until a claim is complete, only the claimer knows of it."""
    public, mover = game.public, game.public.current
    claims, holders, hand_overs = first_actions(public.rules)
    if action >= hand_overs and is_offered(public):  # It leaves no trace, not even in a count.
        call_next_seat(game)
        return
    public.num_moves += 1
    if action < claims:
        target, card = split_ask(public, action)
        ask(game, target, card, log)
    elif action >= hand_overs:
        hand_over(game, left_of(public, mover, action - hand_overs + 1), log)
    else:
        if action < holders:
            game.claiming = action - claims
            for place in range(SET_SIZE):
                held = has(game.hands[mover], game.claiming * SET_SIZE + place)
                game.named[place] = mover if held else NOBODY
        else:
            game.named[card_to_name(game) % SET_SIZE] = named_by(public, action)
        if card_to_name(game) < (game.claiming + 1) * SET_SIZE:
            return
        claim(game, game.claiming, log)
    settle(game, log)


@compiled
def write_mask(game: GameRecord, seat: int, mask: Array) -> None:
    public, rules = game.public, game.public.rules
    claims, holders, hand_overs = first_actions(public.rules)
    to_move = seat == public.current and not public.over
    naming, choosing = to_move and game.claiming != NO_SET, to_move and game.claiming == NO_SET
    asking = choosing and not is_offered(public)
    handing_over = choosing and (is_offered(public) or must_hand_over(public))
    for place in range(rules.team_size):
        cards = legal_cards(game, left_of(public, seat, 2 * place + 1))
        write_cards(mask, place * rules.num_cards, cards if asking else 0, rules.num_cards)
        mask[holders + place] = naming
    write_sets(mask, claims, claimable_cards(game) if choosing else 0, rules.num_sets)
    for places in range(1, rules.num_players):
        other = left_of(public, seat, places)
        mask[hand_overs + places - 1] = handing_over and _may_hand_over_to(game, other)
