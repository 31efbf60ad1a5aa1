import numpy as np
import pytest

from gofish_env import Policy, PolicyError, Pool, choose, evaluate
from gofish_env.engine.driver import Driver
from gofish_env.engine.episode import learners_scores
from gofish_env.engine.game import as_game, store_of
from gofish_env.engine.record import positions
from gofish_env.literature import Rules
from gofish_env.literature.bots.registry import named_bot
from gofish_env.literature.habits import HABITS
from gofish_env.policies.lineup import Lineup
from tests.literature.support import EVERY_KIND, NO_LIMIT, dealt, playing


def played(rules, ours, theirs, games, **options):
    teams = [named_bot(each) if isinstance(each, str) else each for each in (ours, theirs)]
    driver = Driver(
        Lineup(rules, games, teams * rules.team_size),
        seat=None,
        **options,
    )
    driver.reset(np.arange(games))
    return driver


@pytest.mark.parametrize("rules", EVERY_KIND, ids=str)
@pytest.mark.parametrize("pair", [("memory", "random"), ("belief", "memory")], ids=" v ".join)
def test_each_team_beats_the_one_before_it_by_legal_moves(rules, pair):
    driver = played(rules, *pair, 200)
    games = driver.store.games
    assert learners_scores(games)[0].mean() > 0.65
    assert not driver.illegal_asks and not games["public"]["truncated"].any()


class Staller(Policy):
    """It asks whenever it can, always in the same way, which tells nothing and locks seats out."""

    def act(self, turns):
        return turns.action_mask.argmax(axis=1)


@pytest.mark.parametrize("bot", ["memory", "belief", "gambler", "miser"])
def test_an_opponent_cannot_stall_the_game_to_its_cap(bot):
    assert not played(NO_LIMIT, bot, Staller(), 200).store.games["public"]["truncated"].any()


def test_random_claims_only_what_it_can_prove_or_must():
    claims = 0
    for game in playing(NO_LIMIT, 0, "random", blunders=0):
        view = game.view(game.current)
        if view.claiming is not None and view.hand_sizes[1::2].any():
            assert view.known[::2].reshape(3, 8, 6)[:, view.claiming].sum() == 6
            claims += 1
    assert claims > 5


@pytest.mark.parametrize("bot", ["memory", "belief"])
def test_it_takes_a_card_that_it_saw_change_hands(bot):
    game = dealt("011235", "000000")
    game.ask(3, 4)  # Seat 0 takes the 6 of clubs,
    game.ask(1, 5)  # and then misses.
    assert {choose(bot, game, seed) for seed in range(10)} == {("ask", 0, 4)}


def knows_that_an_opponent_holds_one(view, set_):
    may_be_ours = view.possible[::2].any(axis=0).reshape(-1, 6)[set_]
    return bool(not may_be_ours.all() or view.holds_one[1::2, set_].any())


def test_the_habits_count_the_learners_team():
    class Sloppy(Policy):
        def act(self, turns):
            return turns.sample(turns.action_mask)

    driver = played(Rules(), Sloppy(), "memory", 20, count_habits=True, keep_logs=True)
    for row, counts in enumerate(driver.habits.tolist()):
        game = as_game(driver.store.rows(row, row + 1))
        events, team = game.history(), driver.store.games["learner"][row] % 2
        given_up = [
            knows_that_an_opponent_holds_one(before.view(event.seat), event.set)
            for before, event in zip(positions(game), events, strict=False)
            if (event.kind, event.hit, event.seat % 2) == ("claim", False, team)
        ]
        ours = [(event.kind, event.hit) for event in events if event.seat % 2 == team]
        assert (
            dict(zip(HABITS, counts, strict=True)).items()
            >= {
                "asks": ours.count(("ask", True)) + ours.count(("ask", False)),
                "hits": ours.count(("ask", True)),
                "wrong_claims": ours.count(("claim", False)),
                "mistakes": given_up.count(False),
                "sets_given_up": given_up.count(True),
                "table_asks": sum(event.kind == "ask" for event in events),
            }.items()
        )
    assert driver.habits[:, -3:].any(axis=0).all()


@pytest.mark.parametrize(("wanted", "is_asked"), [(15, False), (24, True)])
def test_belief_avoids_a_miss_at_a_player_who_can_take_shown_cards(wanted, is_asked):
    game = dealt("000012", "000034", "213345", "344111", "222555")
    game.ask(3, 5)
    game.ask(2, 19)
    game.ask(1, 13)  # Seat 2 takes two low diamonds, for all to see.
    game.ask(3, 14)
    game.ask(5, 16)
    game.ask(0, wanted)  # Seat 5 shows that it has a low diamond too, or else a low heart.
    assert (5 in {choose("belief", game, seed)[1] for seed in range(30)}) == is_asked


def two_sets_left():
    """Team 0 has the low clubs and team 1 the high ones, and seat 0 knows it."""
    game = dealt("000024", "000213", max_idle_asks=None)
    for set_ in range(2, 8):
        game.claim(set_, [0] * 6)
    for seat, card in (3, 4), (0, 10), (1, 4), (0, 6), (0, 7), (0, 8), (2, 9), (0, 11):
        game.ask(seat, card)
    assert game.current == 0 and not game.view(0).possible[1::2, :6].any()
    return game


@pytest.mark.parametrize("bot", ["memory", "belief"])
def test_when_no_ask_can_hit_it_tells_its_partners_of_another_card_that_it_lacks(bot):
    assert {choose(bot, two_sets_left(), seed)[::2] for seed in range(10)} == {("ask", 5)}


@pytest.mark.parametrize(("bot", "patience"), [("memory", 24), ("belief", 19)])
def test_it_claims_on_a_guess_once_the_asks_tell_nothing_new(bot, patience):
    game = two_sets_left()
    for _ in range(20):
        if (move := choose(bot, game, 0))[0] == "ask":
            game.ask(*move[1:])
            game.ask(0, 11 if game.current == 1 else 10)
    assert move[:2] == ("claim", 0)
    assert patience <= store_of(game).games["public"]["idle_streak"] <= patience + 1


def test_where_belief_tells_its_partners_the_miser_keeps_quiet_and_the_gambler_claims():
    game = two_sets_left()
    assert {choose("miser", game, seed)[::2] for seed in range(10)} == {("ask", 4)}
    assert choose("gambler", game, 0)[0] == "ask"  # Its best guess is right one time in four.
    bold, careful = (
        evaluate(bot, "memory", games=200, rules=NO_LIMIT) for bot in ("gambler", "miser")
    )
    assert min(bold.win_share, careful.win_share) > 0.65
    assert bold.per_game["wrong_claims"].low > 2 * careful.per_game["wrong_claims"].mean


def test_the_miser_stays_in_a_set_that_it_has_shown_and_the_gambler_opens_another():
    game = dealt("000123", "000345")
    game.ask(1, 3)
    for bot, set_ in ("miser", 0), ("gambler", 1):
        assert {choose(bot, game, seed)[2] // 6 for seed in range(10)} == {set_}


def test_a_bot_of_one_game_alone_plays_wherever_a_policy_is_named_and_is_refused_in_the_other():
    seated = {"opponents": Pool(["miser-v0", "memory"]), "partners": "gambler"}
    assert evaluate("miser", **seated, games=6, rules="literature").partners == ("gambler",) * 2
    with pytest.raises(PolicyError, match="Go Fish has no bot 'miser', which plays Literature"):
        evaluate("memory", "miser", rules="standard")
    with pytest.raises(PolicyError, match="Literature has no bot 'greedy', which plays Go Fish"):
        evaluate("greedy", rules="literature")
    with pytest.raises(PolicyError, match="did you mean 'gambler'"):
        evaluate("gamber")
