"""What surrounds the rules when programs play: shuffles, illegal asks, forfeits and rewards."""

import numpy as np

from gofish_env.game.actions import split_action
from gofish_env.game.compiling import compiled, compiled_apart
from gofish_env.game.log import write_action
from gofish_env.game.play import ask, deal, may_ask
from gofish_env.game.rules import MAX_PLAYERS, SUITS
from gofish_env.game.state import NOBODY, Array, GameRecord, PublicRecord
from gofish_env.game.streams import below, offspring

MAX_REFUSALS = 100


@compiled_apart
def start_game(game: GameRecord) -> None:
    """Shuffle and deal, and give each seat a fresh stream of luck."""
    for seat in range(MAX_PLAYERS):
        game.policy_rng[seat] = offspring(game.deal_rng, 0)
        game.paid[seat] = 0.0
        game.called[seat] = False
    game.learner = below(game.deal_rng, 0, game.public.rules.num_players)
    game.refusals = game.learner_asks = game.learner_hits = 0
    game.forfeiter = NOBODY
    if not game.stacked:
        for card in range(game.public.rules.deck_size):
            place = below(game.deal_rng, 0, card + 1)
            game.deck[card] = game.deck[place]
            game.deck[place] = card // SUITS
    deal(game)


def seed_games(games: Array, seeds: Array) -> None:
    # Multiplying by an odd number keeps the streams of neighbouring seeds far apart.
    games["deal_rng"][:, 0] = seeds.astype(np.uint64) * np.uint64(0xD1342543DE82EF95)


@compiled
def is_legal(game: GameRecord, action: int) -> bool:
    target, rank = split_action(game.public, action)
    return may_ask(game.public, game.hands[game.public.current], target, rank)


@compiled
def attempt(game: GameRecord, action: int, patience: int, log: Array) -> bool:
    """Play the action if it is legal. The `patience`-th illegal one in a row forfeits."""
    public = game.public
    mover = public.current
    target, rank = split_action(public, action)
    if not may_ask(public, game.hands[mover], target, rank):
        game.refusals += 1
        if game.refusals >= patience:
            game.forfeiter = mover
            public.over = True
        return False
    game.refusals = 0
    write_action(log, game, action)
    hit = ask(game, target, rank) > 0
    game.learner_asks += mover == game.learner
    game.learner_hits += hit & (mover == game.learner)
    return True


@compiled
def win_share(game: GameRecord, seat: int) -> float:
    """The seat's part of the win, were the game scored now."""
    public = game.public
    if game.forfeiter != NOBODY:
        return float((seat != game.forfeiter) / (public.rules.num_players - 1))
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
    return float((players * win_share(game, seat) - 1) / (players - 1))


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
    if per_book and public.num_asks:
        earned += per_book * book_lead(public, seat)
    if game.forfeiter != NOBODY:
        earned += -1.0 if seat == game.forfeiter else 1 / (players - 1)
    elif public.over and not public.truncated:
        earned += per_win * win_reward(game, seat)
    due: float = earned - game.paid[seat]
    game.paid[seat] = earned
    return due
