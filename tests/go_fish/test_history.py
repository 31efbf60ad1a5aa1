import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gofish_env
from gofish_env import GameBatch, read_observation
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import store_of
from tests.support import FIVE, K, any_rules, played, position, seeds

KINDS = [None, "ask", "catch", "draw", "refill", "book", "pass", "dealt", "held"]
ASK, CATCH, DRAW, REFILL, BOOK, PASS, DEALT, HELD = range(1, 9)


def rows_for(game, seat, name="history"):
    (rows,), _ = find_encoding(name, None).observations(store_of(game), np.array([seat]))
    assert (rows <= find_encoding(name, None).upper_bounds(game.rules)).all()
    used = np.count_nonzero(rows[:, 0])
    assert not rows[used:].any()
    return rows[:used].astype(int).tolist()


def test_a_seat_sees_its_deal_its_own_draws_and_what_is_new_since_its_last_turn():
    game = position("5 5 A", "K 2 2", pond="9 8")
    assert rows_for(game, 0) == [[DEALT, 1, 1, 0, 1, 1], [DEALT, 1, 5, 0, 2, 1]]
    game.ask(1, FIVE)
    game.ask(0, K)
    assert rows_for(game, 1) == [
        [DEALT, 1, 2, 0, 2, 0],
        [DEALT, 1, 13, 0, 1, 0],
        [ASK, 2, 5, 1, 0, 0],
        [DRAW, 2, 0, 0, 1, 0],
        [ASK, 1, 13, 2, 0, 1],
        [DRAW, 1, 8, 0, 1, 1],
    ]
    assert [row[-1] for row in rows_for(game, 0)] == [0, 0, 1, 1, 1, 1]


@given(any_rules(), seeds, st.integers(0, 60), st.sampled_from([16, 40, 2000]))
def test_the_rows_are_the_newest_events_and_add_up_to_the_hand(rules, seed, asks, size):
    game = played(rules, seed, asks)
    for seat in range(rules.num_players):
        rows, history = rows_for(game, seat, f"history:{size}"), game.history(seat)
        opening = [row for row in rows if row[0] >= DEALT]
        events = rows[len(opening) :]
        dealt = game.deck[seat : rules.cards_dealt : rules.num_players]
        if len(set(dealt)) + len(history) <= size:
            assert len(events) == len(history)
            assert opening == [
                [DEALT, 1, rank + 1, 0, dealt.count(rank), opening[0][5]]
                for rank in sorted(set(dealt))
            ]
        else:
            assert len(events) == size - rules.num_ranks and all(row[0] == HELD for row in opening)

        def place(other, seat=seat):
            return 0 if other is None else 1 + (other - seat) % rules.num_players

        assert [row[:5] for row in events] == [
            [
                KINDS.index(e.kind),
                place(e.seat),
                0 if e.rank is None else e.rank + 1,
                place(e.target),
                e.count,
            ]
            for e in history[len(history) - len(events) :]
        ]
        hand = np.zeros(rules.num_ranks + 1, int)
        for kind, mover, rank, target, count, _ in rows:
            hand[rank] += count * ((mover == 1) * (-1 if kind == BOOK else 1) - (target == 1))
        assert hand[1:].tolist() == game.hands[seat].tolist()


def test_its_columns_are_read_by_name():
    batch = GameBatch(num_games=3, seed=0, observation="history:32")
    fields = read_observation(batch.reset().observation, batch.rules, "history:32")
    assert list(fields) == ["kind", "seat", "rank", "target", "count", "new"]
    assert fields["count"].shape == (3, 32) and (fields["count"].sum(1) == 7).all()


@pytest.mark.parametrize("name", ["history:15", "history:x", "history:", "history:99999999"])
def test_a_size_out_of_range_is_refused(name):
    with pytest.raises(ValueError, match="rows of a history must be a whole number from 16"):
        gofish_env.env(observation=name)
