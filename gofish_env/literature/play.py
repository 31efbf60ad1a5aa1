"""The rules of Literature. Every environment, match and rollout runs these functions."""

from gofish_env.engine.state import Offers, left_of
from gofish_env.engine.streams import below
from gofish_env.jit.bits import count_bits
from gofish_env.jit.compiling import compiled, compiled_apart
from gofish_env.jit.records import Array
from gofish_env.literature.cards import cards_of, first_set, has, whole_sets
from gofish_env.literature.knowledge import (
    deduce,
    doubted_sets,
    hear_ask,
    hear_claim,
    hear_hit,
    hear_miss,
    open_to,
    proven_sets,
)
from gofish_env.literature.log import ASK, CLAIM, HAND_OVER, SHOW, announce
from gofish_env.literature.rules import MAX_PLAYERS, SET_SIZE
from gofish_env.literature.state import CANCELLED, NO_SET, GameRecord, PublicRecord


@compiled
def cards_to_ask_for(hand: int) -> int:
    """A player must lack the card, and hold another of its set."""
    return whole_sets(hand) & ~hand


@compiled
def may_be_asked(public: PublicRecord, target: int) -> bool:
    """Only an opponent who has cards."""
    return bool((target % 2 != public.current % 2) & (public.hand_sizes[target] > 0))


@compiled
def idle_cards(public: PublicRecord, target: int) -> int:
    """An ask is idle if everyone knows that neither player has the card."""
    return int(~(public.may_hold[public.current] | public.may_hold[target]))


@compiled
def legal_cards(game: GameRecord, target: int) -> int:
    """What the mover may ask this seat for. At the limit, no ask may be idle."""
    public = game.public
    cards = cards_to_ask_for(game.hands[public.current]) if may_be_asked(public, target) else 0
    at_limit = public.idle_asks >= public.rules.max_idle_asks
    return cards & ~idle_cards(public, target) if at_limit else cards


@compiled
def can_ask(game: GameRecord) -> bool:
    """A mover who cannot, and need not hand over, must claim."""
    for target in range(1 - game.public.current % 2, game.public.rules.num_players, 2):
        if legal_cards(game, target):
            return True
    return False


@compiled
def count_idle_asks(public: PublicRecord, target: int, card: int) -> None:
    """Only an ask that tells something resets the count. Taking a shown card tells nothing."""
    if has(idle_cards(public, target), card):
        public.idle_asks += 1
        public.idle_streak += 1
    else:
        public.idle_streak = 0
        if not has(public.shown, card):
            public.idle_asks = 0


@compiled
def ask(game: GameRecord, target: int, card: int, log: Array) -> None:
    """A hit hands the card over, and the mover goes on. A miss gives the target the turn."""
    public = game.public
    asker, hit = public.current, has(game.hands[target], card)
    announce(public, log, ASK, asker, target, card, hit)
    public.num_asks += 1
    count_idle_asks(public, target, card)
    hear_ask(public, asker, card)
    if hit:
        set_hand(game, target, game.hands[target] & ~(1 << card))
        set_hand(game, asker, game.hands[asker] | 1 << card)
        hear_hit(public, asker, target, card)
    else:
        hear_miss(public, target, card)
        public.turn = target


@compiled_apart
def claim(game: GameRecord, set_: int, log: Array) -> None:
    """The claimer has `named` a seat of its team for each card. The cards leave the game."""
    public, cards, first = game.public, cards_of(set_), set_ * SET_SIZE
    team, right, opponents_had_any = public.current % 2, True, False
    for place in range(SET_SIZE):
        holder = holder_of(game.hands, first + place)
        right &= holder == game.named[place]
        opponents_had_any |= holder % 2 != team
    if right:
        scorer = team
    elif opponents_had_any or public.rules.wrong_claim_opponents:
        scorer = 1 - team
    else:
        scorer = CANCELLED
    public.scores[scorer] += 1
    announce(public, log, CLAIM, public.current, scorer, first, right)
    if right or public.rules.show_wrong_claims:
        _show_holders(game, first, log)
    else:
        _show_hand_sizes(game, first, log)
        public.concealed |= cards & ~public.shown
    for seat in range(MAX_PLAYERS):
        set_hand(game, seat, game.hands[seat] & ~cards)
    public.in_play &= ~cards
    public.idle_streak, game.claiming = 0, NO_SET
    hear_claim(public, cards)


@compiled
def _show_holders(game: GameRecord, first: int, log: Array) -> None:
    for place in range(SET_SIZE):
        holder, named = holder_of(game.hands, first + place), game.named[place]
        announce(game.public, log, SHOW, holder, named, first + place, holder == named)


@compiled
def _show_hand_sizes(game: GameRecord, first: int, log: Array) -> None:
    place = 0
    for seat in range(MAX_PLAYERS):
        for _ in range(count_bits(game.hands[seat] & cards_of(first // SET_SIZE))):
            announce(game.public, log, SHOW, seat, game.named[place], first + place, False)
            place += 1


@compiled
def claimable_cards(game: GameRecord) -> int:
    """Those of the sets that the seat to act may claim."""
    public = game.public
    if public.rules.claim_when_any_time:
        return game.offer if is_offered(public) else public.in_play
    if is_offered(public):  # This is a copy for a policy that keeps to "own_turn" by itself.
        return proven_sets(game)
    return 0 if must_hand_over(public) else public.in_play


@compiled
def may_decline(game: GameRecord) -> bool:
    """A policy that keeps to "own_turn" has never chosen, so it claims whatever it can prove."""
    return bool(game.public.rules.claim_when_any_time or not proven_sets(game))


@compiled
def is_offered(public: PublicRecord) -> bool:
    """Whether the seat to act is out of turn, and may only claim or decline."""
    return public.current != public.turn


@compiled
def must_hand_over(public: PublicRecord) -> bool:
    """A claim has left the mover no cards, while the other team has some."""
    return not public.hand_sizes[public.turn] and has_cards(public, 1 - public.turn % 2)


@compiled
def may_take_over(public: PublicRecord, seat: int) -> bool:
    """A teammate who has cards; if none has, an opponent who has."""
    team = public.current % 2
    return public.hand_sizes[seat] > 0 and (seat % 2 == team or not has_cards(public, team))


@compiled
def hand_over(game: GameRecord, seat: int, log: Array) -> None:
    announce(game.public, log, HAND_OVER, game.public.current, seat, 0, False)
    game.public.turn = seat


@compiled_apart
def settle(game: GameRecord, log: Array) -> None:
    """After each move: any automatic claims are made, the game may end, and offers begin."""
    public = game.public
    public.current = public.turn
    while public.rules.auto_claim and not must_hand_over(public):
        deduce(game, public.current, game.deduced)
        if not proven_sets(game):
            break
        set_ = first_proven_set(game)
        for place in range(SET_SIZE):
            game.named[place] = holder_of(game.deduced, set_ * SET_SIZE + place)
        claim(game, set_, log)
    asking_goes_on = has_cards(public, 0) and has_cards(public, 1)
    public.truncated = asking_goes_on and public.num_asks >= public.rules.max_asks
    public.over = public.truncated or not public.in_play
    call_next_seat(game)


@compiled_apart
def call_next_seat(game: GameRecord) -> None:
    """Go on round the table to the next seat that is offered a claim, or else back to the mover."""
    public = game.public
    if public.rules.claim_when_any_time and not public.over:
        while True:
            public.current = left_of(public, public.current, 1)
            if not is_offered(public):
                break
            if _make_offer(game):
                return
    game.offer = 0
    deduce(game, public.current, game.deduced)


@compiled
def _make_offer(game: GameRecord) -> bool:
    """Whether the seat is stopped for. That depends only on what it knows."""
    public, seat = game.public, game.public.current
    wish = game.offers[seat]
    if wish == Offers.NEVER:
        return False
    if wish == Offers.WHEN_USEFUL and not public.in_play & ~doubted_sets(game, seat):
        return False
    deduce(game, seat, game.deduced)
    game.offer = public.in_play
    if wish != Offers.EVERY_MOVE:
        game.offer &= ~whole_sets(open_to(game.deduced, 1 - seat % 2))
    return bool(game.offer or wish != Offers.WHEN_USEFUL)


@compiled
def first_proven_set(game: GameRecord) -> int:
    """Sets of which the mover holds nothing go first, as an empty hand ends its turn."""
    proven = proven_sets(game)
    return first_set(proven & ~whole_sets(game.hands[game.public.current]) or proven)


@compiled
def holder_of(hands: Array, card: int) -> int:
    """The seat that has the card, if just one has."""
    holder = 0
    for seat in range(MAX_PLAYERS):
        holder += seat * has(hands[seat], card)
    return holder


@compiled
def has_cards(public: PublicRecord, team: int) -> bool:
    count = 0
    for place in range(MAX_PLAYERS // 2):
        count += public.hand_sizes[2 * place + team]
    return count > 0


@compiled
def set_hand(game: GameRecord, seat: int, cards: int) -> None:
    game.hands[seat], game.public.hand_sizes[seat] = cards, count_bits(cards)


@compiled_apart
def deal(game: GameRecord, log: Array) -> None:
    """Deal all the cards, after a shuffle unless the deal is given. Seat 0 moves first."""
    public, rules = game.public, game.public.rules
    for card in range(0 if game.stacked else rules.num_cards):
        place = below(game.deal_rng, 0, card + 1)
        game.dealt_to[card] = game.dealt_to[place]
        game.dealt_to[place] = card % rules.num_players
    public.num_moves = public.num_events = public.num_asks = 0
    public.idle_asks = public.idle_streak = 0
    public.scores[0] = public.scores[1] = public.scores[CANCELLED] = 0
    public.in_play, public.shown, public.concealed = (1 << rules.num_cards) - 1, 0, 0
    public.turn, game.claiming = 0, NO_SET
    for seat in range(MAX_PLAYERS):
        public.may_hold[seat] = public.in_play if seat < rules.num_players else 0
        public.holds_one[seat] = game.hands[seat] = public.hand_sizes[seat] = 0
    for card in range(rules.num_cards):
        set_hand(game, game.dealt_to[card], game.hands[game.dealt_to[card]] | 1 << card)
    settle(game, log)
