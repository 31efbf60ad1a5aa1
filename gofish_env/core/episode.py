"""What surrounds the rules when programs play: shuffles, illegal asks, forfeits and rewards."""

from typing import Any

import numpy as np

from gofish_env.core.streams import below, offspring
from gofish_env.go_fish.actions import split_action
from gofish_env.go_fish.log import write_events
from gofish_env.go_fish.play import ask, deal, may_ask, seats_with_cards
from gofish_env.go_fish.rules import MAX_PLAYERS, SUITS
from gofish_env.go_fish.state import NOBODY, GameRecord, Games, PublicRecord, left_of
from gofish_env.jit.compiling import compiled, compiled_apart, kernel
from gofish_env.jit.records import Array
from gofish_env.jit.rows import count_held, nth_held

MAX_REFUSALS = 100
NO_ASK = -2  # An action that is always illegal, for a reply that names no ask.


@compiled_apart
def start_game(game: GameRecord, log: Array) -> None:
    """Shuffle and deal."""
    start_episode(game)
    game.forfeiter = NOBODY
    if not game.stacked:
        for card in range(game.public.rules.deck_size):
            place = below(game.deal_rng, 0, card + 1)
            game.deck[card] = game.deck[place]
            game.deck[place] = card // SUITS
    deal(game)
    write_events(log, game.public, 0)


@compiled
def start_episode(game: GameRecord) -> None:
    """Give each seat a fresh random stream, draw the learner's seat, and clear the counts."""
    for seat in range(MAX_PLAYERS):
        game.policy_rng[seat] = offspring(game.deal_rng, 0)
        game.paid[seat] = 0.0
    game.learner = below(game.deal_rng, 0, game.public.rules.num_players)
    if game.learners_seat != NOBODY:
        game.learner = game.learners_seat
    game.called = game.refusals = game.learner_asks = game.learner_hits = 0


@compiled
def is_legal(game: GameRecord, action: int) -> bool:
    target, rank = split_action(game.public, action)
    return action != NO_ASK and may_ask(game.public, game.hands[game.public.current], target, rank)


@compiled
def random_action(public: PublicRecord, hand: Array, rng: Array) -> int:
    """A uniform legal ask: a rank that the mover holds, of another seat that has cards."""
    rank: int = nth_held(hand, below(rng, 0, count_held(hand)))
    others = seats_with_cards(public) - 1
    others_skipped = pick = below(rng, 0, others)
    if others < public.rules.num_players - 1:
        seen = others_skipped = 0
        for places in range(1, public.rules.num_players):
            seen += public.hand_sizes[left_of(public, public.current, places)] > 0
            others_skipped += seen <= pick
    return others_skipped * public.rules.num_ranks + rank


@compiled
def attempt(game: GameRecord, action: int, patience: int, log: Array) -> bool:
    """Play the action if it is legal. The `patience`-th illegal one in a row forfeits."""
    public = game.public
    mover = public.current
    target, rank = split_action(public, action)
    if action == NO_ASK or not may_ask(public, game.hands[mover], target, rank):
        game.refusals += 1
        if game.refusals >= patience:
            game.forfeiter = mover
            public.over = True
        return False
    game.refusals = 0
    hit = ask(game, target, rank) > 0
    write_events(log, public, public.moved_at[mover])
    game.learner_asks += mover == game.learner
    game.learner_hits += hit & (mover == game.learner)
    return True


@compiled
def win_share(game: GameRecord, seat: int) -> float:
    """The seat's part of the win, were the game scored now."""
    public = game.public
    if game.forfeiter != NOBODY:
        return (seat != game.forfeiter) / (public.rules.num_players - 1)
    leaders = 0
    for other in range(public.rules.num_players):
        if public.books[other] > public.books[seat]:
            return 0.0
        leaders += public.books[other] == public.books[seat]
    return 1 / leaders


@compiled
def win_reward(game: GameRecord, seat: int) -> float:
    """1 for a sole win, and scaled so that the table's rewards sum to zero."""
    players = game.public.rules.num_players
    return (players * win_share(game, seat) - 1) / (players - 1)


@compiled
def book_lead(public: PublicRecord, seat: int) -> float:
    """The seat's books less the mean of the others'."""
    players = public.rules.num_players
    total = 0
    for other in range(players):
        total += public.books[other]
    return float((players * public.books[seat] - total) / (players - 1))


@compiled
def pay(game: GameRecord, seat: int, per_win: float, per_book: float) -> float:
    """What the seat has earned since it was last paid."""
    public = game.public
    players = public.rules.num_players
    earned = 0.0
    # No reward can come with a reset, so books in the deal are paid with the first ask.
    if per_book and public.num_moves:
        earned += per_book * book_lead(public, seat)
    if game.forfeiter != NOBODY:
        earned += -1.0 if seat == game.forfeiter else 1 / (players - 1)
    elif public.over and not public.truncated:
        earned += per_win * win_reward(game, seat)
    due: float = earned - game.paid[seat]
    game.paid[seat] = earned
    return due


def learners_scores(games: Any) -> Array:
    """[win share | book lead, game]: how each game stands for its learner."""
    scores = np.empty((2, len(games)))
    _write_scores(games, scores)
    return scores


@kernel
def _write_scores(games: Games, scores: Array) -> None:
    for row in range(len(games)):
        game = games[row]
        scores[0, row] = win_share(game, game.learner)
        scores[1, row] = book_lead(game.public, game.learner)


def win_shares(games: Any, players: int) -> Array:
    """[game, seat]: each seat's part of the win, were the game scored now."""
    shares = np.empty((len(games), players))
    _write_shares(games, shares)
    return shares


@kernel
def _write_shares(games: Games, shares: Array) -> None:
    for row in range(len(games)):
        for seat in range(shares.shape[1]):
            shares[row, seat] = win_share(games[row], seat)
