from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from gofish_env import load_record
from gofish_env.engine.record import positions
from gofish_env.literature import CARD_NAMES, Rules
from tests.literature.referee import deals_that_fit, unseen_cards
from tests.literature.support import EVERY_KIND, TABLES, dealt, playing
from tests.support import ROOT


def holders(game, viewer, card):
    rows = np.flatnonzero(game.view(viewer).possible[:, card])
    return sorted((rows + viewer) % game.rules.num_players)


def test_a_miss_rules_out_both_players():
    game = dealt("012345")
    game.ask(1, 2)
    assert holders(game, 4, 2) == [2, 3, 5]


def test_an_asker_holds_the_last_card_of_the_set_that_it_could():
    game = dealt("222203")
    game.ask(1, 5)
    assert holders(game, 2, 4) == [0]
    assert holders(game, 4, 4) == [0, 1, 2, 3, 5]


def test_a_card_taken_from_an_asker_may_be_the_one_that_it_asked_with():
    game = dealt("012345")
    game.ask(1, 2)
    assert game.view(2).holds_one[4, 0]
    game.ask(0, 0)
    assert not game.view(2).holds_one[4, 0]


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_deduction_finds_exactly_the_holders_that_brute_force_does(rules):
    positions = beyond_hearing = 0
    for seed in range(6):
        for number, game in enumerate(playing(rules, seed, blunders=0.3)):
            viewer = number % rules.num_players
            if not 2 <= len(unseen_cards(game, viewer)) <= 7:
                continue
            view, expected = game.view(viewer), game.hands
            cards = np.flatnonzero(~view.shown)
            for deal in deals_that_fit(game, viewer):
                expected[np.array(deal)[cards], cards] = True
            assert np.array_equal(np.roll(view.possible, viewer, axis=0), expected)
            heard = np.repeat([view.hand_sizes > 0], rules.num_cards, axis=0).T & ~view.hand
            for event in game.history():
                if event.kind == "ask":
                    heard[[event.seat - viewer, event.target - viewer], event.card] = False
            positions += 1
            beyond_hearing += (heard & ~view.possible)[1:, cards].any()
    assert positions > 40 and beyond_hearing > 20


@pytest.mark.parametrize("rules", EVERY_KIND, ids=str)
def test_deduction_never_rules_out_the_true_holder(rules):
    for number, game in enumerate(playing(rules, 2)):
        viewer = number % rules.num_players
        assert (np.roll(game.view(viewer).possible, viewer, axis=0) >= game.hands).all()


@pytest.mark.parametrize("seed", range(3))
def test_resample_draws_each_deal_that_fits_equally_often(seed):
    game = next(game for game in playing(Rules(), seed) if len(unseen_cards(game, 0)) <= 8)
    fitting = set(map(tuple, deals_that_fit(game, 0)))
    drawn = Counter(tuple(game.resample(0, each).deal) for each in range(25 * len(fitting)))
    assert len(fitting) > 1 and set(drawn) == fitting
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_a_partners_ask_decides_the_claim_in_the_manuals_game():
    game = load_record(ROOT / "docs" / "literature-game.json").game
    after, queen = list(positions(game)), CARD_NAMES.index("Q♥")
    seats = [holders(after[move], 4, queen) for move in (73, 74, 87, 89, 90)]
    assert seats == [[0, 1, 2, 3, 5], [0, 2, 3, 5], [2, 3, 5], [2, 3, 5], [2]]
    assert game.history()[91].named == game.history()[91].holders == (4, 4, 4, 2, 4, 4)
