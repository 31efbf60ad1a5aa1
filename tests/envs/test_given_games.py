"""`play_out`, and a GameBatch that starts from given games."""

import numpy as np
import pytest

from gofish_env import Game, GameBatch, IllegalAskWarning, Policy, Rules, evaluate, play_out
from tests.support import illegal, played, some_legal


def test_play_out_looks_a_bots_code_up_only_once(monkeypatch):
    books = play_out([Game(seed=0)], "memory")
    monkeypatch.delattr("gofish_env.policies.compiled.address_of")
    np.testing.assert_equal(play_out([Game(seed=0)], "memory"), books)


def test_play_out_finishes_copies_and_repeats_with_its_seed():
    games = [played(Rules(3), seed, asks=10) for seed in range(40)] + [played(Rules(3))]
    before = [game.history() for game in games]
    books = play_out(games, "memory", seed=1)
    assert books.shape == (41, 3) and (books.sum(1) == 13).all()
    assert (books >= [game.books for game in games]).all()
    assert [game.history() for game in games] == before
    np.testing.assert_equal(play_out(games, "memory", seed=1), books)
    assert (play_out(games, "memory", seed=2) != books).any()


def test_play_out_plays_what_asking_by_hand_does():
    def lowest(observation, mask):
        return mask.argmax()

    game = played(Rules(3), asks=6)
    (books,) = play_out([game], lowest)
    while not game.over:
        game.ask(*game.legal_asks()[0])
    np.testing.assert_equal(books, game.books)


def test_a_list_of_policies_is_by_seat_and_agrees_with_the_arena():
    games = [Game(Rules(3), seed) for seed in range(2000)]
    books = play_out(games, ["random", "memory", "random"])
    margin = evaluate("memory", "random", 3, games=9000).book_margin.mean
    assert (books[:, 1] - books[:, [0, 2]].mean(1)).mean() == pytest.approx(margin, abs=0.3)


def test_neighbouring_seeds_share_no_rollouts():
    first, second = (play_out([Game(seed=0)] * 200, "random", seed)[:, 0] for seed in (0, 1))
    assert (first[1:] != second[:-1]).mean() > 0.5


@pytest.mark.parametrize(
    ("games", "message"),
    [
        ([], "list of 1 to"),
        ([Game(), "x"], "expected a Game"),
        ([Game(), Game("pairs")], "same rules"),
    ],
)
def test_what_is_no_list_of_like_games_is_refused(games, message):
    with pytest.raises(ValueError, match=message):
        play_out(games)


def test_a_batch_goes_on_from_given_games_and_pays_only_for_new_books():
    games = [played(Rules(), seed, asks=30) for seed in range(6)]
    batch = GameBatch(num_games=6, seed=0, reward="books", keep_games=True)
    step = batch.reset(options={"games": games})
    assert step.seat.tolist() == [game.current for game in games] and not step.rewards.any()
    assert [batch.game(row).history(0) for row in range(6)] == [game.history(0) for game in games]
    earned = 0
    while not step.terminated[0]:
        step = batch.step(some_legal(*step[:2]))
        earned += step.rewards[0, 0]
    new_books = batch.game(0, previous=True).books - games[0].books
    assert games[0].books.any() and earned == new_books[0] - new_books[1]
    assert not games[0].over and batch.game(0).deck != games[0].deck


@pytest.mark.parametrize(
    ("games", "message"),
    [([Game()], "needs 2 games"), ([Game(), played(Rules())], "game 1 is over")],
)
def test_a_batch_refuses_games_that_do_not_fit(games, message):
    with pytest.raises(ValueError, match=message):
        GameBatch(num_games=2).reset(options={"games": games})


def test_a_policy_is_given_each_rows_history_and_worlds_that_fit_it():
    class Searcher(Policy):
        reads_history = True

        def act(self, turns):
            self.seen = (
                turns.histories,
                turns.resample(1, seed=5),
                turns.resample(1),
                turns.resample(1),
            )
            return turns.action_mask.argmax(1)

    games, policy = [played(Rules(3), seed, asks=12) for seed in range(2)], Searcher()
    batch = GameBatch(Rules(3), 2, seed=0, keep_games=True)
    batch.reset(options={"games": games})
    batch.choose(policy)
    histories, seeded, *drawn = policy.seen
    assert histories == [game.history(game.current) for game in games]
    seat = games[1].current
    assert seeded.deck == games[1].resample(seat, 5).deck and drawn[0].deck != drawn[1].deck
    assert all(world.view(seat) == games[1].view(seat) for world in drawn)
    policy.reads_history = False
    with pytest.raises(ValueError, match="reads_history = True"):
        batch.choose(policy)


def test_play_out_warns_of_games_that_were_forfeited():
    with pytest.warns(IllegalAskWarning, match="3 games were forfeited"):
        play_out([Game(seed=0)] * 3, illegal)
