"""Claims out of turn, and wrong claims that are not shown."""

from collections import Counter
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import chisquare

import gofish_env
from gofish_env import (
    IllegalAskError,
    Policy,
    choose,
    evaluate,
    load_record,
    save_record,
    text_policy,
)
from gofish_env.engine.record import positions
from gofish_env.engine.rules import describe_rules
from gofish_env.literature import Event, Game, Rules
from gofish_env.literature.bots.registry import named_bot
from gofish_env.nets.runner import SavedNetwork
from tests.literature.referee import deals_that_fit, unseen_cards
from tests.literature.support import CLUB, dealt, observe, playing
from tests.literature.test_secrecy import all_that_is_given

ANY_TIME = {"claim_when": "any_time"}
HIDDEN = {"show_wrong_claims": False}


def test_the_preset():
    own = {"num_sets": 9, "wrong_claim": "opponents", "max_idle_asks": None, "max_asks": 400}
    assert Rules(**own, **ANY_TIME, **HIDDEN) == CLUB and describe_rules(CLUB) == "club, 6 players"


def test_a_claim_out_of_turn_scores_for_the_claimers_team_and_leaves_the_turn():
    game = dealt("111335", **ANY_TIME)
    (claim,) = game.claim(0, [1, 1, 1, 3, 3, 5], seat=3)
    assert (claim.seat, claim.hit, game.scores, game.current) == (3, True, [0, 1], 0)


def test_a_seat_with_no_cards_may_claim_and_an_emptied_mover_hands_over():
    game = dealt("000000", "222222", "111111", players=8, **ANY_TIME)
    game.claim(1, [2] * 6, seat=2)
    game.claim(0, [0] * 6, seat=2)
    assert (game.current, game.legal_asks(), game.legal_hand_overs()) == (0, [], [4, 6])
    assert game.legal_claims() == list(range(2, 8))


@pytest.mark.parametrize(
    ("options", "move", "reason"),
    [
        ({}, lambda game: game.claim(0, [1] * 6, seat=1), 'needs the rule claim_when="any_time"'),
        ({}, lambda game: game.offer(1), "needs the rule"),
        (ANY_TIME, lambda game: game.claim(0, [0] * 6, seat=1), "seat 1 cannot name seat 0"),
        (ANY_TIME, lambda game: game.claim(0, [0] * 6, seat=6), "from 0 to 5"),
        (ANY_TIME, lambda game: game.offer(0), "needs no offer"),
        (ANY_TIME, Game.decline, "only a claim that it is offered"),
    ],
)
def test_what_cannot_be_done_out_of_turn_is_refused(options, move, reason):
    game = dealt("111335", **options)
    with pytest.raises(IllegalAskError, match=reason):
        move(game)
    assert (game.history(), game.current) == ([], 0)


def test_a_seat_that_is_offered_a_claim_may_only_claim_or_decline():
    game = dealt("333333", "122222", **ANY_TIME)
    game.offer(1)
    assert (game.current, game.turn, game.view(1).offer) == (1, 0, tuple(range(8)))
    assert game.legal_asks() == game.legal_hand_overs() == [] and game.view(3).offer is None
    for move in lambda: game.ask(2, 7), lambda: game.hand_over(0):
        with pytest.raises(IllegalAskError, match="seat 1 is offered a claim"):
            move()
    assert choose("belief", game) == ("decline",) and game.decline() == [] and game.current == 0
    game.offer(3)
    for bot in "random", "memory", "belief", "champion-v0":
        assert choose(bot, game) == ("claim", 0, [3] * 6)


def test_a_wrong_claim_that_is_not_shown_tells_only_the_new_hand_sizes():
    (claim,) = dealt("000241", **HIDDEN).claim(0, [0, 0, 0, 2, 2, 4])
    named, sizes = (0, 0, 0, 2, 2, 4), (5, 7, 7, 8, 7, 8)
    assert claim == Event("claim", 0, hit=False, set=0, named=named, scorer=1, hand_sizes=sizes)
    assert dealt("000224", **HIDDEN).claim(0, named)[0].holders == named


@pytest.mark.parametrize("seat", [0, 3, 5])
def test_twins_that_differ_in_who_held_a_hidden_claims_cards_look_the_same(seat):
    twins = [dealt(holders, **HIDDEN, **ANY_TIME) for holders in ("000241", "000124")]
    for game in twins:
        game.claim(0, [0, 0, 0, 2, 2, 4])
        if seat:
            game.offer(seat)
    assert all_that_is_given(twins[0], seat) == all_that_is_given(twins[1], seat)
    assert observe(twins[0], 0, "history")[0][6:12, :2].tolist() == [
        [7, place] for place in (1, 1, 1, 2, 3, 5)
    ]


def late_positions_with_a_hidden_claim(most_unseen):
    for seed in range(40):
        for number, game in enumerate(playing(Rules(4, **HIDDEN, **ANY_TIME), seed, blunders=0.1)):
            unseen = unseen_cards(game, viewer := number % 4)
            are_claimed = {game.owners[card] == -1 for card in unseen}
            if number % 3 == 0 and len(unseen) <= most_unseen and len(are_claimed) == 2:
                yield game, viewer


def test_deduction_after_a_hidden_claim_finds_exactly_the_holders_that_brute_force_does():
    checked = 0
    for game, viewer in late_positions_with_a_hidden_claim(8):
        view, expected = game.view(viewer), game.hands
        cards = np.flatnonzero(~view.shown)
        for deal in deals_that_fit(game, viewer):
            expected[np.array(deal)[cards], cards] = True
        assert np.array_equal(np.roll(view.possible, viewer, axis=0), expected)
        if (checked := checked + 1) == 40:
            break
    assert checked == 40


def test_resample_after_a_hidden_claim_draws_each_deal_that_fits_equally_often():
    checked = 0
    for game, viewer in late_positions_with_a_hidden_claim(7):
        fitting = set(map(tuple, deals_that_fit(game, viewer)))
        drawn = Counter(tuple(game.resample(viewer, n).deal) for n in range(20 * len(fitting)))
        assert set(drawn) == fitting
        assert len(fitting) == 1 or chisquare(list(drawn.values())).pvalue > 1e-4
        if (checked := checked + (len(fitting) > 5)) == 5:
            break
    assert checked == 5


def test_resample_never_deals_a_wrong_claim_the_holders_that_it_named():
    game = dealt("000042", **HIDDEN)
    game.claim(0, [0, 0, 0, 0, 2, 4])
    assert {tuple(game.resample(0, seed).deal[4:6]) for seed in range(20)} == {(4, 2)}


def offered_or_not():
    """Twin deals for seat 0. Only in the first does seat 3 know that its team holds a set."""
    return [dealt(*sets).owners for sets in (("333333", "111115"), ("333331", "311115"))]


@pytest.mark.parametrize("observation", ["tracked", "summary", "sorted", "history"])
def test_no_agent_can_tell_that_another_was_offered_a_claim(observation):
    def seen_by_seat_0(env):
        return [array.tobytes() for array in env.observe("player_0").values()], env.infos

    first, second = (gofish_env.env(rules=Rules(**ANY_TIME), observation=observation) for _ in "ab")
    for env, owners in zip((first, second), offered_or_not(), strict=True):
        env.reset(seed=0, options={"owners": owners})
    assert (first.agent_selection, second.agent_selection) == ("player_3", "player_0")
    assert first.observe("player_3")["action_mask"].sum() == 2  # its own set, or to decline
    assert all_that_is_given(first.game, 2) == all_that_is_given(second.game, 2)
    first.step(157)
    assert seen_by_seat_0(first) == seen_by_seat_0(second)
    assert all_that_is_given(first.game, 0) == all_that_is_given(second.game, 0)


def test_in_the_parallel_form_the_number_of_steps_does_not_show_an_offer():
    def movers(owners):
        env = gofish_env.parallel_env(rules=Rules(**ANY_TIME))
        seen, infos = env.reset(options={"owners": owners})
        for _ in range(6):
            yield from (agent for agent, info in infos.items() if info["to_move"])
            last = {agent: each["action_mask"].nonzero()[0][-1] for agent, each in seen.items()}
            seen, *_, infos = env.step(last)

    in_turn = [f"player_{seat}" for seat in (1, 2, 3, 4, 5, 0)]
    assert [list(movers(owners)) for owners in offered_or_not()] == [in_turn, in_turn]


class Listener(Policy):
    """It plays as `memory` does, and notes each offer."""

    reads_history = True

    def __init__(self, always_offered, offers):
        self.always_offered, self.note = always_offered, lambda offer: offers.append(offer)

    def act(self, turns):
        for view, history in zip(turns.views, turns.histories, strict=True):
            if view.offer is not None and view.claiming is None:
                self.note((len(history), view))
        return named_bot("memory").act(turns)


def test_a_policy_is_offered_just_the_sets_that_it_knows_its_team_holds_unless_it_asks_for_all():
    def offers_in_a_game(always):
        offers = []
        game = gofish_env.arena_game(Listener(always, offers), "memory", games=2, rules=CLUB).game
        return game, offers

    game, offers = offers_in_a_game(always=True)
    turn_and_seats = {}
    for events, view in offers:
        assert view.offer == tuple(view.in_play.nonzero()[0])
        turn_and_seats.setdefault(events, [(view.seat + view.to_move) % 6]).append(view.seat)
    for number, event in enumerate(game.history()):
        if event.kind == "ask":
            assert {*turn_and_seats[number]} >= {0, 2, 4}
    for _, view in offers_in_a_game(always=False)[1]:
        theirs = view.possible[1::2].any(axis=0).reshape(-1, 6).any(axis=1)
        assert view.offer == tuple((view.in_play & ~theirs).nonzero()[0]) != ()


def test_a_record_replays_claims_out_of_turn_and_a_forfeit_by_any_seat(tmp_path):
    *_, game = playing(CLUB, 3)
    save_record(game, tmp_path / "game.json")
    assert load_record(tmp_path / "game.json").game.history() == game.history()
    assert any(event.hand_sizes for event in game.history())
    env = gofish_env.env(rules=Rules(**ANY_TIME), on_illegal="forfeit")
    env.reset(options={"owners": offered_or_not()[0]})
    env.step(0)
    save_record(env.game, tmp_path / "game.json")
    assert load_record(tmp_path / "game.json").game.winners == (0, 2, 4)


@pytest.mark.filterwarnings("ignore:.*was trained on")
@pytest.mark.parametrize("is_called", [False, True])
def test_an_agent_that_was_trained_with_the_limit_keeps_to_it(is_called):
    champion = named_bot("champion-v0")
    design = replace(champion.design, idle_penalty=False)

    def most_idle_asks(trained_on):
        policy = SavedNetwork("patient", design, champion.weights, trained_on)
        if is_called:
            own = {"encoding": "summary", "training_rules": trained_on, "act": policy.act}
            policy = type("Called", (Policy,), own)()
        game = gofish_env.arena_game(policy, policy, games=2, rules=CLUB).game
        return max(position.view(0).idle_asks for position in positions(game))

    assert most_idle_asks(Rules()) == 2 < most_idle_asks(Rules(max_idle_asks=None))


def test_a_network_for_any_table_keeps_its_restrictions_in_its_file(tmp_path):
    novice = named_bot("novice")
    assert novice.restrictions == {"claim_when": "own_turn"}
    for own in {}, {"max_idle_asks": 3}:
        SavedNetwork("n", novice.design, novice.weights, None, "sampled", own).save(
            tmp_path / "n.npz"
        )
        assert gofish_env.load_policy(tmp_path / "n.npz").restrictions == own


def test_the_champion_keeps_its_strength():
    result = evaluate("champion-v0", "belief", games=100, rules="club")
    assert result.interval[0] > 0.7 and not result.illegal_asks + result.cut_off


def test_a_text_player_passes_or_claims_out_of_turn():
    env = gym.make("gofish_env:LiteratureText-v1", rules=Rules(**ANY_TIME), seat=3)
    prompt, info = env.reset(seed=0, options={"owners": offered_or_not()[0]})
    assert "It is Player 0's turn, but you may claim first." in prompt
    assert info["legal_asks"] == ("pass", "claim low clubs (Player 3: 2C 3C 4C 5C 6C 7C)")
    assert "you are offered only: low clubs" in env.step("claim high clubs")[0]
    assert env.step("Player 0, 9C")[-1]["illegal"] and not env.unwrapped.game.history()
    assert not env.step("<answer>pass</answer>")[-1]["illegal"] and env.unwrapped.game.history()
    assert "Player 3 claims low clubs: right" in env.step("claim low clubs")[0]


def test_a_person_is_offered_claims_and_can_take_the_screen_from_another(gofish, tmp_path):
    lines = "help\nlet raj claim\n\n\nclaim low clubs\n" + "raj\n" * 6
    code, out, _ = gofish(
        "play --rules club --seed 0 --names Ann,Raj --opponents random", "\n" + lines
    )
    assert code == 0 and "Or: let raj claim." in out and "Claim out of turn, or pass:" in out
    assert "Raj claims low clubs: wrong" in out and "Not shown." in " ".join(out.split())


def test_a_game_with_claims_out_of_turn_is_replayed_with_advice(gofish):
    assert gofish("watch belief memory --rules club --seed 0 --save game.json")[0] == 0
    code, out, _ = gofish("replay game.json --policy belief")
    assert code == 0 and out.count(" claims ") == 9 and "illegal" not in out


def test_the_trainer_plays_the_club_rules():
    pytest.importorskip("torch")
    policy = gofish_env.learn.train(
        rules="club", steps=2048, num_games=8, curve_games=2, quiet=True
    )
    result = evaluate(policy, "memory", games=4)
    assert (result.rules, result.illegal_asks, policy.restrictions) == (CLUB, 0, {})


def test_every_seat_that_knows_its_team_holds_a_set_is_offered_it_before_each_move():
    def knows_of_a_set(view):
        return (view.in_play & ~view.possible[1::2].reshape(3, -1, 6).any(axis=(0, 2))).any()

    offered, expected = set(), set()
    for seed in range(6):
        for game in playing(CLUB, seed, blunders=0.02):
            when = seed, len(game.history())
            if game.current != game.turn:
                offered.add((when, game.current))
            elif not game.over:
                others = set(range(6)) - {game.turn}
                expected |= {(when, seat) for seat in others if knows_of_a_set(game.view(seat))}
    assert offered >= expected and len(expected) > 20


def test_a_text_policy_plays_a_whole_team():
    prompts = []
    policy = text_policy(lambda p: prompts.append(p) or p.splitlines()[-1], remembers_games=False)
    policy.always_offered = True
    result = evaluate(policy, "memory", games=4, rules=CLUB)
    assert result.unreadable_replies + result.illegal_asks == 0
    assert all(any(words in each for each in prompts) for words in ("claim first", "Not shown"))
