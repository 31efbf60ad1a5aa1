"""Counting how the learner asks. Each verdict uses only its own hand and public knowledge."""

from gofish_env.game.actions import split_action
from gofish_env.game.compiling import compiled, compiled_apart
from gofish_env.game.play import may_ask
from gofish_env.game.rules import SUITS
from gofish_env.game.state import Array, GameRecord, PublicRecord, row_width

# The places in a game's `habits`. The last two are 0 or 1.
HAD_SURE_HIT, PASSED_IT_OVER, KNOWN_TO_FAIL, GAVE_RANK_AWAY, POND_RAN_DRY, MOVED_THEN = range(6)


@compiled_apart
def count_habits(game: GameRecord, action: int) -> None:
    """Call it before the action is played. An illegal one counts for nothing."""
    public, habits = game.public, game.habits
    mover, hand = public.current, game.hands[public.current]
    target, rank = split_action(public, action)
    if not may_ask(public, hand, target, rank):
        return
    had_a_pond = public.rules.cards_dealt < public.rules.deck_size
    if had_a_pond and not public.pond_size and not habits[POND_RAN_DRY]:
        habits[POND_RAN_DRY], habits[MOVED_THEN] = 1, mover == game.learner
    if mover == game.learner:
        took_one = _is_sure_to_hit(public, hand, target, rank)
        passed_over = not took_one and _has_sure_hit(public, hand)
        habits[HAD_SURE_HIT] += took_one | passed_over
        habits[PASSED_IT_OVER] += passed_over
        habits[KNOWN_TO_FAIL] += _is_sure_to_fail(public, hand, target, rank)
        habits[GAVE_RANK_AWAY] += not public.known[mover, rank]


@compiled
def _has_sure_hit(public: PublicRecord, hand: Array) -> bool:
    found = False
    for target in range(public.rules.num_players):
        if target == public.current:
            continue
        for rank in range(row_width(public)):
            found |= (hand[rank] > 0) & (public.known[target, rank] > 0)
        # A larger pond could hold every unseen card of a rank.
        for rank in range(public.rules.num_ranks if public.pond_size < SUITS - 1 else 0):
            if not found and hand[rank]:
                found = _is_sure_to_hit(public, hand, target, rank)
    return found


@compiled
def _is_sure_to_hit(public: PublicRecord, hand: Array, target: int, rank: int) -> bool:
    """The target is known to hold the rank, or the unseen cards do not all fit anywhere else."""
    room = public.pond_size + 0
    for seat in range(public.rules.num_players):
        room += public.possible[seat, rank] * (seat != target and seat != public.current)
    return bool(public.known[target, rank] or _unseen(public, hand, rank) > room)


@compiled
def _is_sure_to_fail(public: PublicRecord, hand: Array, target: int, rank: int) -> bool:
    could_have_one = public.possible[target, rank] and _unseen(public, hand, rank)
    return not (public.known[target, rank] or could_have_one)


@compiled
def _unseen(public: PublicRecord, hand: Array, rank: int) -> int:
    """The cards of the rank that the mover cannot place."""
    count: int = public.in_play[rank] - hand[rank]
    for seat in range(public.rules.num_players):
        count -= public.known[seat, rank] * (seat != public.current)
    return count
