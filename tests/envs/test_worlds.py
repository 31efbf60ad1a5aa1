import numpy as np
import pytest

import gofish_env
from gofish_env import Game, IllegalAskError, PolicyError, Worlds, literature, load_policy
from gofish_env.engine.game import legal_actions, play_action
from gofish_env.policies.single_move import turn_in
from tests.literature.support import dealt

GAMES = "standard,num_players=3", "literature", "club"


def position(rules, moves=20):
    game = (Game if rules.startswith("standard") else literature.Game)(rules, seed=1)
    for seed in range(moves):
        for action in game.actions_of(gofish_env.choose("memory", game, seed)):
            assert play_action(game, action)
    return game


@pytest.mark.parametrize("rules", GAMES)
def test_each_world_differs_only_in_what_the_seat_has_not_seen(rules):
    game = position(rules)
    seat = game.current
    worlds = Worlds.sample(game, 40, seed=0)
    assert len({hands.tobytes() for hands in worlds.hands}) == len(worlds) == 40
    for world in worlds:
        assert world.view(seat) == game.view(seat) and world.history(seat) == game.history(seat)
    assert np.array_equal(Worlds.sample(worlds[7], 40, seed=0).hands, worlds.hands)
    assert np.array_equal(worlds[0].hands, game.resample(seat, 0).hands)


@pytest.mark.parametrize("rules", GAMES)
def test_playing_an_action_is_playing_it_in_each_game(rules):
    worlds = Worlds.sample(position(rules), 8, seed=0)
    before, actions = worlds.hands, worlds.action_mask.argmax(axis=1)
    after = worlds.play(actions)
    for row, game in enumerate(worlds):
        assert np.flatnonzero(worlds.action_mask[row]).tolist() == legal_actions(game)
        play_action(game, actions[row])
        assert after[row].history() == game.history() and after.current[row] == game.current
    assert np.array_equal(worlds.hands, before)


@pytest.mark.parametrize("rules", GAMES)
def test_a_rollout_stops_at_the_seat_or_at_the_end(rules):
    worlds = Worlds.sample(position(rules), 30, seed=0)
    seat = (worlds.current[0] + 1) % 3
    stopped = worlds.play_out("memory", until=seat)
    assert ((stopped.current == seat) | stopped.over).all() and not stopped.over.all()
    assert len(stopped[0].history()) > len(worlds[0].history())
    ends = worlds.play_out("memory", seed=3)
    assert ends.over.all() and not ends.action_mask.any()
    assert np.array_equal(ends.scores, gofish_env.play_out(list(worlds), "memory", 3))
    assert not ends.probabilities("champion").any() and not ends.values("champion").any()


def test_a_tuple_is_a_whole_move():
    worlds = Worlds.sample(dealt("000224"), 2, seed=0)
    for move in ("claim", 0, [0, 0, 0, 2, 2, 4]), ("ask", 3, 4):
        by_hand = worlds[1]
        getattr(by_hand, move[0])(*move[1:])
        assert worlds.play(move)[1].history() == by_hand.history()
    asked = Worlds.sample(game := Game(seed=1), 2, seed=0).play(game.legal_asks()[0])
    assert {each.history()[0].rank for each in asked} == {game.legal_asks()[0][1]}


@pytest.mark.parametrize("policy", ["champion", ["memory"] * 6])
def test_a_rollout_finishes_a_claim_that_the_seat_has_begun(policy):
    begun = Worlds.sample(dealt("000224"), 5, seed=0).play(144)
    for end in begun.play_out(policy, until=0):
        assert [event.kind for event in end.history()] == ["claim"] and end.current == 0


def test_the_actions_of_a_begun_claim_are_those_that_are_left():
    (game,) = Worlds([dealt("000224")]).play(144).play(153)
    assert game.actions_of(("claim", 0, [0, 0, 0, 2, 2, 4])) == [153, 154]


def test_observations_are_those_of_the_seat_to_act():
    worlds = Worlds.sample(position("literature"), 4, seed=0).play_out("memory", until=3)
    seen = gofish_env.read_observation(worlds.observations(), "literature")
    assert np.array_equal(seen["hand"], worlds.hands[:, 3])


def test_rewards_are_those_of_an_environment():
    ends = Worlds.sample(position("literature"), 30, seed=0).play_out("memory")
    lead = ends.scores[:, 1] - ends.scores[:, 0]
    assert np.array_equal(ends.rewards(3), np.sign(lead))
    assert ends.rewards(3, {"win": 0.5, "sets": 0.1}) == pytest.approx(
        np.sign(lead) / 2 + lead / 10
    )


@pytest.mark.parametrize("rules", GAMES)
def test_probabilities_are_those_that_the_policy_plays_by(rules):
    worlds = Worlds.sample(position(rules), 9, seed=0).play_out("memory", until=1)
    champion = load_policy("champion", rules=rules)
    expected = [champion.probabilities(turn_in(game, champion, 0))[0] for game in worlds]
    np.testing.assert_allclose(worlds.probabilities("champion"), expected, atol=1e-5)


def test_values_are_those_of_the_network_in_torch():
    torch = pytest.importorskip("torch")
    worlds = Worlds([position("literature", moves) for moves in range(0, 40, 5)])
    champion = load_policy("champion", rules="literature")
    network = gofish_env.learn.RankSharedNetwork.load("champion", rules="literature")
    seen = np.concatenate([turn_in(game, champion, 0).observation for game in worlds])
    expected = network(torch.tensor(seen))[1].detach().numpy()
    assert expected.std() > 0.05
    np.testing.assert_allclose(worlds.values("champion"), expected, atol=1e-4)


def test_a_claim_is_an_action_for_the_set_and_one_for_each_card_that_the_claimer_lacks():
    game = dealt("000224")
    assert game.actions_of(("claim", 0, [0, 0, 0, 2, 2, 4])) == [144, 153, 153, 154]
    assert game.actions_of(("ask", 3, 4)) == [52]
    with pytest.raises(IllegalAskError, match="claimer's own card"):
        game.actions_of(("claim", 0, [2, 0, 0, 2, 2, 4]))
    with pytest.raises(IllegalAskError, match="own team"):
        game.actions_of(("ask", 2, 4))


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda worlds: worlds.play(0), IllegalAskError, "world 0: seat 0 holds card 0"),
        (lambda worlds: worlds.play([3]), ValueError, "expected 2 actions"),
        (lambda worlds: worlds.play_out("memory", until=6), ValueError, "until"),
        (lambda worlds: worlds.values("memory"), PolicyError, "no values"),
        (lambda worlds: worlds.probabilities(lambda *seen: 0), PolicyError, "does not state"),
        (lambda worlds: worlds[2:], IndexError, "one or more"),
        (lambda worlds: Worlds.sample(worlds[0], 0), ValueError, "count"),
        (lambda worlds: Worlds.sample(worlds[0], 1, "lerned"), ValueError, "learned"),
        (lambda worlds: Worlds.sample(worlds[0], 1, np.ones(3)), ValueError, r"\(6, 48\)"),
        (lambda worlds: Worlds.sample(worlds[0], 1, np.zeros((6, 48))), ValueError, "add up to 1"),
        (lambda worlds: Worlds.sample(worlds[0], 1, worlds.hands[0, ::-1]), ValueError, "np.roll"),
        (lambda worlds: worlds.observations("sorted"), ValueError, "its own way"),
        (lambda worlds: Worlds.sample(Game(), 1, "learned"), ValueError, "only the"),
    ],
)
def test_misuse_is_refused_with_its_cause(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(Worlds.sample(dealt("000224"), 2, seed=0))


@pytest.mark.parametrize("rules", GAMES)
def test_worlds_from_one_call_are_as_good_as_separate_draws(rules):
    game = position(rules, 12)
    together = Worlds.sample(game, 1500, seed=0).hands
    apart = np.array([game.resample(game.current, seed).hands for seed in range(1500)], int)
    assert abs(together.mean(axis=0) - apart.mean(axis=0)).max() < 0.11
    changes = [np.mean(each[1:] != each[:-1]) for each in (together, apart)]
    assert changes[0] > 0.85 * changes[1]
