import numpy as np
import pytest

from gofish_env import read_observation
from gofish_env.engine.critic import full_state, hidden_hands
from gofish_env.engine.definition import definition
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.game import legal_actions, play_action, store_of
from gofish_env.literature import Game, Rules
from gofish_env.literature.actions import meaning
from gofish_env.literature.moves import actions_of, move_of, play_move
from gofish_env.literature.observations.summary import BY_SET
from tests.literature.support import NO_LIMIT, TABLES, dealt, observe, playing


def fields(game, seat, name):
    return read_observation(observe(game, seat, name)[0], game.rules, name)


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_tracked_holds_what_the_view_does(rules):
    for number, game in enumerate(playing(rules, 3)):
        seat = game.current if number % 2 else number // 2 % rules.num_players
        view, seen = game.view(seat), fields(game, seat, "tracked")
        for name in "hand", "shown", "holds_one", "in_play", "hand_sizes", "scores", "idle_asks":
            assert np.array_equal(seen[name], getattr(view, name)), name
        assert np.array_equal(seen["possible"][1:], view.possible[1:])
        assert (seen["possible"][0] >= view.hand).all()
        assert np.array_equal(seen["located"], view.known.any(axis=0))
        assert seen["mover"].argmax() == (game.current - seat) % rules.num_players
        assert seen["claiming"].tolist() == [s == view.claiming for s in range(rules.num_sets)]
        named = {(row // 2, place) for place, row in enumerate(view.named) if row is not None}
        assert set(zip(*seen["named"].nonzero(), strict=True)) == named


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_sorted_is_tracked_in_the_order_of_its_actions_and_labels(rules):
    encoding, every = find_encoding("sorted", rules), np.arange(rules.num_actions)
    for game in playing(rules, 4):
        store, mover = store_of(game), game.current
        true = encoding.true_actions(store.take(0 * every), every)
        assert encoding.shown_actions(store, true[7:8]) == 7
        assert sorted(true[observe(game, mover, "sorted")[1] > 0]) == legal_actions(game)
        cards, plain = true[: rules.num_cards], fields(game, mover, "tracked")
        seen, sets = fields(game, mover, "sorted"), cards[::6] // 6
        for name in "hand", "possible", "located", "shown":
            assert np.array_equal(seen[name], plain[name][..., cards])
        for name in "holds_one", "in_play", "claiming":
            assert np.array_equal(seen[name], plain[name][..., sets])
        assert np.array_equal(seen["named"], plain["named"][:, cards[:6] % 6])
        assert np.allclose(seen["totals"][:, 0] * 6, seen["hand"].reshape(-1, 6).sum(axis=1))
        labels = hidden_hands(store, np.array([mover]), encoding)[0]
        assert np.array_equal(labels, np.roll(game.hands, -mover, axis=0)[:, cards])


def test_sorted_does_not_depend_on_what_the_sets_and_cards_are_called():
    *_, game = playing(Rules(), 5)
    rng = np.random.default_rng(0)
    renamed = np.array([6 * set_ + rng.permutation(6) for set_ in rng.permutation(8)]).ravel()
    first, second = Game(owners=game.deal), Game(owners=np.array(game.deal)[renamed.argsort()])
    for kind, *move in map(move_of, game.history()):
        for seat in range(6):
            assert np.array_equal(*(observe(each, seat, "sorted")[0] for each in (first, second)))
        play_move(first, [kind, *move])
        if kind == "ask":
            move[1] = renamed[move[1]]
        elif kind == "claim":
            cards = renamed[6 * move[0] :][:6]
            move = [cards[0] // 6, np.array(move[1])[cards.argsort()]]
        play_move(second, [kind, *move])


def test_history_has_the_hand_the_events_and_a_half_made_claim():
    game = dealt("000012", "000024")
    game.ask(1, 4)
    game.claim(0, [0, 0, 0, 0, 0, 4])
    for action in actions_of(game.view(0), ("claim", 1, [0, 0, 0, 0, 2, 4]))[:2]:
        play_action(game, action)
    held = [[5, 1, 0, card, 0] for card in (7, 8, 9, 10)]
    ask, claim = [1, 1, 2, 5, 1], [2, 1, 0, 1, 0]
    shown = [*([3, 1, 1, card, 1] for card in range(1, 6)), [3, 3, 5, 6, 0]]
    named = [[6, 1, seat, card, 0] for card, seat in enumerate([1, 1, 1, 1, 3, 0], start=7)]
    rows = observe(game, 0, "history")[0]
    assert rows[:18].tolist() == [*held, ask, claim, *shown, *named] and not rows[18:].any()


def test_a_short_history_keeps_the_hand_and_the_latest_events():
    game = next(game for game in playing(Rules(), 6) if len(game.history()) > 80)
    whole, short = observe(game, 2, "history")[0], observe(game, 2, "history:64")[0]
    whole, held = whole[whole[:, 0] > 0], game.hands[2].sum()
    assert np.array_equal(short, np.vstack([whole[:held], whole[held - 64 :]]))


def test_the_state_shows_every_hand():
    game = Game(seed=0)
    state = read_observation(full_state(store_of(game))[0], game.rules, "state")
    assert np.array_equal(state["hands"], game.hands)


def test_each_table_and_encoding_has_a_space_of_its_own():
    spaces = {
        (encoding.shape(rules), encoding.upper_bounds(rules).tobytes())
        for rules in (*TABLES, NO_LIMIT)
        for encoding in definition(rules).encodings.values()
    }
    assert len(spaces) == 6 * len(TABLES) + 5  # A history is the same with no limit.


def test_the_actions_at_six_players():
    firsts = {0: ("ask", 0, 0), 143: ("ask", 4, 47), 144: ("claim", 0), 152: ("name", 5)}
    lasts = {154: ("name", 3), 155: ("hand_over", 0), 159: ("hand_over", 4)}
    assert {action: meaning(Rules(), 5, action) for action in firsts | lasts} == firsts | lasts
    assert Rules().num_actions == 160


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_summary_is_tracked_with_chances_that_fit_it_and_counts_of_the_asks(rules):
    for number, game in enumerate(playing(rules, 3)):
        seat = game.current if number % 2 else number // 2 % rules.num_players
        plain, seen = fields(game, seat, "tracked"), fields(game, seat, "summary")
        assert all(np.array_equal(seen[name], plain[name]) for name in plain)
        assert np.array_equal(seen["may_hold"][0], seen["possible"][0])
        assert (seen["may_hold"] >= np.roll(game.hands, -seat, axis=0)).all()
        if not seen["claiming"].any():
            assert np.array_equal(seen["chances"] > 0, [seen["hand"], *seen["possible"][1:]])
            assert np.allclose(seen["chances"].sum(axis=0), seen["in_play"].repeat(6), atol=1e-4)
        counts, taken = np.zeros((4, rules.num_players, rules.num_sets)), {}
        for ask in (event for event in game.history() if event.kind == "ask"):
            row, set_ = (ask.seat - seat) % rules.num_players, ask.card // 6
            if ask.hit:
                taken[ask.card] = ask.seat % 2
            else:
                counts[1, row, [card // 6 for card in taken if taken[card] != ask.seat % 2]] += 1
                counts[2:, row] += 1
            counts[0, row, set_] += 1
            counts[1:3, row, set_] = counts[3, :, set_] = 0
        assert np.array_equal([seen[name] for name in BY_SET], counts.clip(max=32))
