"""Each rule, in a position that can be checked by eye. "000224" is who holds a set's cards."""

from collections import Counter

import pytest

from gofish_env import IllegalAskError, choose, load_record, save_record
from gofish_env.engine.game import play_action
from gofish_env.engine.rules import resolve_rules
from gofish_env.literature import CARD_NAMES, SET_NAMES, Event, Game, Rules
from gofish_env.literature.moves import play_move
from tests.literature.support import dealt, playing


def test_the_cards_are_numbered_by_half_suits():
    assert CARD_NAMES[:12:5] == ("2♣", "7♣", "K♣") and CARD_NAMES[47:49] == ("A♠", "8♣")
    assert SET_NAMES[1:3] == ("high clubs", "low diamonds")


@pytest.mark.parametrize(("rules", "size"), [(Rules(4), 12), (Rules(8), 6), ("canadian_fish", 9)])
def test_all_the_cards_are_dealt_evenly(rules, size):
    game = Game(rules, seed=0)
    assert set(Counter(game.owners).values()) == {size} and game.current == 0


def test_a_hit_keeps_the_turn_and_a_miss_gives_it_to_the_player_asked():
    game = dealt("012345")
    assert game.ask(3, 3) == [Event("ask", 0, 3, 3, True)]
    assert (game.owners[3], game.current) == (0, 0)
    game.ask(5, 1)
    assert (game.owners[1], game.current) == (1, 5)


@pytest.mark.parametrize(
    ("holders", "wrong_claim", "scores"),
    [
        ("000224", "cancel", [1, 0]),
        ("000242", "cancel", [0, 0]),
        ("000242", "opponents", [0, 1]),
        ("000221", "cancel", [0, 1]),
        ("200224", "cancel", [0, 0]),
        ("111335", "cancel", [0, 1]),
    ],
)
def test_who_scores_a_claim(holders, wrong_claim, scores):
    game = dealt(holders, wrong_claim=wrong_claim)
    (claim,) = game.claim(0, [0, 0, 0, 2, 2, 4])
    assert (game.scores, game.current, game.owners[:6]) == (scores, 0, [-1] * 6)
    assert "".join(map(str, claim.holders)) == holders


def test_misnaming_ones_own_card_makes_a_claim_wrong():
    assert dealt("000000").claim(0, [2, 0, 0, 0, 0, 0])[0].scorer is None


def test_an_emptied_claimer_hands_over_to_a_teammate_with_cards():
    game = dealt("000000", "222222", players=8)
    game.claim(1, [2] * 6)
    game.claim(0, [0] * 6)
    assert (game.legal_asks(), game.legal_claims(), game.legal_hand_overs()) == ([], [], [4, 6])
    game.hand_over(6)
    assert game.current == 6


def test_with_no_teammate_left_an_opponent_takes_over_and_claims_the_rest():
    game = dealt(*["222222"] * 2, *["000000"] * 2, *["111111"] * 2, players=4)
    for set_ in range(4):
        game.claim(set_, game.owners[6 * set_ :][:6])
    assert game.legal_hand_overs() == [1, 3]
    game.hand_over(1)
    for set_ in range(4, 8):
        assert (game.current, game.legal_asks(), game.legal_hand_overs()) == (1, [], [])
        game.claim(set_, game.owners[6 * set_ :][:6])
    assert game.over and game.scores == [4, 4] and game.winners == (0, 1, 2, 3)


def test_auto_claim_claims_a_set_as_soon_as_the_mover_can_prove_it():
    game = dealt("000001", auto_claim=True)
    assert [event.kind for event in game.ask(1, 5)] == ["ask", "claim"]
    assert game.scores == [1, 0] and dealt("000000", auto_claim=True).scores == [1, 0]


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (("ask", 2, 4), "own team"),
        (("ask", 1, 0), "itself"),
        (("ask", 1, 6), "holds no high clubs"),
        (("ask", 1, 48), "from 0 to 47"),
        (("ask", -1, 4), "from 0 to 5"),
        (("claim", 2, [0] * 6), "claimed already"),
        (("claim", 8, [0] * 6), "from 0 to 7"),
        (("claim", 0, [0] * 5), "each of six cards"),
        (("claim", 0, [0, 0, 0, 0, 0, 1]), "an opponent"),
        (("hand_over", 2), "only after a claim"),
        (("copy",), "a move is"),
    ],
)
def test_an_illegal_move_is_refused_with_its_reason_and_changes_nothing(move, reason):
    game = dealt("000012", "111222", "333444")
    game.claim(2, [4] * 6)
    before = game.view(0)
    with pytest.raises(ValueError, match=reason):
        play_move(game, move)
    assert game.view(0) == before


def test_a_claim_that_was_begun_must_be_finished():
    game = dealt("000024")
    play_action(game, 144)
    with pytest.raises(IllegalAskError, match="finish its claim of set 0"):
        game.claim(1, [0] * 6)
    assert choose("belief", game)[:2] == ("claim", 0)
    assert game.claim(0, [0, 0, 0, 0, 2, 4])[0].hit


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: Rules(5), "4 or 6 or 8"),
        (lambda: Rules(8, num_sets=9), "dealt evenly"),
        (lambda: Rules(wrong_claim="opponent"), "did you mean 'opponents'"),
        (lambda: Game("standard"), "are for Go Fish"),
        (lambda: Game(owners=[0] * 47), "each of the 48 cards"),
        (lambda: Game(owners=[0] * 48), "seat 0 has 48"),
        (lambda: Game(owners=[6] * 48), "the seat of card 0"),
    ],
)
def test_what_makes_no_game_is_refused(make, reason):
    with pytest.raises(ValueError, match=reason):
        make()


def test_the_presets():
    assert resolve_rules("canadian_fish") == Rules(6, num_sets=9, wrong_claim="opponents")
    assert resolve_rules("literature,auto_claim=true", 4) == Rules(4, auto_claim=True)


@pytest.mark.parametrize("auto_claim", [False, True])
def test_a_record_replays_a_game_and_a_resampled_one(tmp_path, auto_claim):
    games = [game.copy() for game in playing(Rules(auto_claim=auto_claim), 8)]
    for game in [games[-1], *(game.resample(1, 0) for game in games[::20])]:
        save_record(game, tmp_path / "game.json")
        again = load_record(tmp_path / "game.json").game
        assert (again.history(), again.owners) == (game.history(), game.owners)
