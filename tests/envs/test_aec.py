import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import api_test, parallel_api_test

import gofish_env
from gofish_env import IllegalAskError, Rules, read_observation
from tests.support import TABLES, TWO, A, K, illegal, position, some_legal


def at(game, **options):
    env = gofish_env.env(rules=game.rules, **options)
    env.reset(options={"deck": game.deck})
    return env


def next_action(env, player=some_legal):
    seen, _, terminated, truncated, _ = env.last()
    return None if terminated or truncated else player(seen["observation"], seen["action_mask"])


def play_out(env):
    """Returns each agent's summed last() rewards, its summed env.rewards, and the dead steps."""
    from_last = dict.fromkeys(env.agents, 0.0)
    from_rewards, dead = dict(from_last), []
    for agent in env.agent_iter():
        from_last[agent] += env.last()[1]
        assert env.state() in env.state_space
        if (action := next_action(env)) is None:
            dead.append(agent)
        env.step(action)
        for other, reward in env.rewards.items():
            from_rewards[other] += reward
    return list(from_last.values()), list(from_rewards.values()), dead


def test_the_mask_offers_held_ranks_of_players_with_cards_to_the_mover_alone():
    env = at(position("A 2", "A A", "K Q", refill="on_turn"))
    env.step(A)
    assert np.flatnonzero(env.observe("player_0")["action_mask"]).tolist() == [13 + A, 13 + TWO]
    assert not env.observe("player_2")["action_mask"].any()


@pytest.mark.parametrize("reward", ["win", "books"])
@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_each_seat_is_paid_its_own_reward_and_takes_one_dead_step(preset, players, reward):
    env = gofish_env.env(rules=Rules.preset(preset, players, max_asks=150), reward=reward)
    for seed in range(3):
        env.reset(seed=seed)
        from_last, from_rewards, dead = play_out(env)
        game = env.unwrapped.game
        if reward == "books":
            expected = (players * game.books - game.books.sum()) / (players - 1)
        elif game.truncated:
            expected = np.zeros(players)
        else:
            shares = np.isin(range(players), game.winners) / len(game.winners)
            expected = (players * shares - 1) / (players - 1)
        assert from_last == pytest.approx(expected) and from_rewards == pytest.approx(expected)
        assert dead == env.possible_agents


def test_books_are_paid_as_they_are_made():
    env = at(position("A A 2", "A A K", "3 4 5"), reward="books")
    env.step(A)
    assert env.rewards == {"player_0": 1.0, "player_1": -0.5, "player_2": -0.5}


def test_a_reset_among_the_dead_steps_restores_every_seat():
    env, fresh = gofish_env.env(4), gofish_env.env(4)
    env.reset(seed=0)
    while len(env.agents) > 2:
        env.step(next_action(env))
    env.reset(seed=1)
    fresh.reset(seed=1)
    assert env.agents == env.possible_agents
    assert play_out(env) == play_out(fresh)


def test_max_asks_truncates():
    env = at(position("A 2", "K Q", pond="5", max_asks=1))
    env.step(A)
    assert all(env.truncations.values()) and not any(env.terminations.values())


def test_a_refusal_changes_nothing_and_the_hundredth_in_a_row_forfeits():
    env = at(position("A 2", "K Q", "3 4"))
    before = env.observe("player_0")
    for _ in range(99):
        env.step(K)
        np.testing.assert_equal(
            env.last(), (before, 0.0, False, False, {"illegal": True, "win_share": 0})
        )
    env.step(K)
    assert all(env.terminations.values())
    assert list(env.rewards.values()) == [-1.0, 0.5, 0.5]


def test_a_legal_ask_clears_the_count_of_refusals():
    env = at(position("A 2", "A Q"))
    for action in [K] * 60 + [A] + [K] * 60:
        env.step(action)
    assert not any(env.terminations.values())


def test_forfeit_ends_the_game_at_the_first_illegal_ask():
    env = at(position("A 2", "K Q"), on_illegal="forfeit", reward="books")
    env.step(K)
    assert (list(env.rewards.values()), env.unwrapped.game.winners) == ([-1.0, 1.0], (1,))


def test_raise_gives_the_reason_and_leaves_the_game():
    env = at(position("A 2", "K Q"), on_illegal="raise")
    with pytest.raises(IllegalAskError, match="action 12 is masked out: seat 0 holds no kings"):
        env.step(K)
    assert env.unwrapped.game.history() == []


@pytest.mark.parametrize("action", [13, -1, 1.0, None, "7", True, [0], np.array([0, 1]), 2**70])
def test_an_action_outside_the_space_always_raises(action):
    env = at(position("A 2", "K Q"))
    with pytest.raises(ValueError, match="an action must be a whole number from 0 to 12"):
        env.step(action)
    assert env.unwrapped.game.history() == []


def test_a_bad_reset_leaves_the_game_in_play():
    env = at(position("A 2", "K Q"))
    with pytest.raises(ValueError, match="52 cards"):
        env.reset(seed=3, options={"deck": [0]})
    env.step(next_action(env, illegal))
    assert env.unwrapped.game.hands[0, :2].tolist() == [1, 1]


def test_a_game_that_ends_in_the_deal_is_dealt_again_where_it_can_be():
    game = position("A A", "K K", book_size=2, end="first_out")
    with pytest.raises(ValueError, match="this deal ends the game"):
        at(game)
    env = gofish_env.env(rules=game.rules)
    assert any(gofish_env.Game(game.rules, seed=seed).over for seed in range(40))
    for seed in range(40):
        env.reset(seed=seed)
        assert not env.unwrapped.game.over


@pytest.mark.parametrize(
    "call", ["step(0)", "last()", "observe('player_0')", "state()", "agent_iter()"]
)
def test_use_before_reset_says_so(call):
    with pytest.raises(ResetNeeded):
        eval(f"env.{call}", {"env": gofish_env.env()})


def test_recent_shows_the_asks_since_this_seat_last_moved_and_keeps_no_list():
    env = at(position("A 2", "K Q", "K 3", pond="5 6 7 8"), observation="recent")

    def heard():
        fields = read_observation(env.observe("player_0")["observation"], env.rules, "recent")
        assert "known" not in fields
        return {n: np.argwhere(fields[n]).tolist() for n in ("asked", "denied", "gave", "took")}

    for action in A, K, 11, 2:  # 0 misses; 1 takes 2's king, then misses; 2 misses
        env.step(action)
    assert heard() == {
        "asked": [[0, A], [1, 11], [1, K], [2, 2]],
        "denied": [[0, 2], [1, A], [2, 11]],
        "gave": [[2, K]],
        "took": [[1, K]],
    }
    env.step(13 + TWO)
    assert heard() == {"asked": [[0, TWO]], "denied": [[2, TWO]], "gave": [], "took": []}


def test_the_parallel_form_has_the_same_numeric_infos_throughout():
    env = gofish_env.parallel_env(3)
    seen, infos = env.reset(seed=0)
    with pytest.raises(ValueError, match="no action for player_0"):
        env.step({})
    while env.agents:
        (mover,) = [agent for agent, info in infos.items() if info["to_move"]]
        seen, *_, infos = env.step({mover: some_legal(*seen[mover].values())})
        assert [list(info) for info in infos.values()] == [["illegal", "win_share", "to_move"]] * 3


@pytest.mark.parametrize("rules", ["quick", "literature,max_asks=20"])
def test_a_waiting_agent_of_the_parallel_form_has_one_action_and_the_mover_its_own(rules):
    env = gofish_env.parallel_env(rules=rules)
    seen, infos = env.reset(seed=0)
    while True:
        for agent, info in infos.items():
            own = env.unwrapped.observe(agent)["action_mask"].nonzero()[0].tolist()
            assert seen[agent]["action_mask"].nonzero()[0].tolist() == (
                own if info["to_move"] else [0]
            )
        if not env.agents:
            break
        seen, *_, infos = env.step({a: some_legal(*each.values()) for a, each in seen.items()})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": "wins"}, "unknown reward 'wins'; choose from win, books"),
        ({"reward": {"win": float("nan")}}, "finite number"),
        ({"on_illegal": "skip"}, "choose from refuse, random, forfeit, raise"),
        ({"observation": "all"}, "choose from tracked, recent"),
        ({"render_mode": "png"}, "choose from ansi, human, rgb_array"),
        ({"viewer": 2}, "viewer"),
        ({"rules": Rules(3), "num_players": 4}, "contradicts"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        gofish_env.env(**options)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_with_opponents_pettingzoo_accepts_one_team_as_the_agents():
    env = gofish_env.env(rules="literature", opponents="belief")
    assert env.possible_agents == ["player_0", "player_2", "player_4"]
    api_test(env, num_cycles=30)
    parallel_api_test(gofish_env.parallel_env(rules="literature", opponents="belief"), 30)


@pytest.mark.parametrize("rules", ["canadian_fish", "standard,num_players=3"])
def test_with_opponents_each_agent_has_its_own_seats_hand_and_rewards(rules):
    env, first_seats, wins = gofish_env.env(rules=rules, opponents=some_legal), set(), set()
    for seed in range(12):
        env.reset(seed=seed)
        hands = [env.hidden_hands(agent)[0] for agent in env.agents]
        state = read_observation(env.state(), rules, "state")["hands"]
        np.testing.assert_equal(state[:: env.rules.num_teams], hands)
        seen = read_observation(env.last()[0]["observation"], rules)
        np.testing.assert_equal(seen["hand"], env.hidden_hands()[0])
        seat = (env.game.current - int(env.agent_selection[-1])) % env.rules.num_players
        team = {(seat + int(agent[-1])) % env.rules.num_players for agent in env.agents}
        (reward,) = set(play_out(env)[0])
        won = set(env.game.winners) == team
        assert (reward == 1) == won
        first_seats.add(seat % 2), wins.add(won)
    assert first_seats == {0, 1} and wins == {True, False}


def test_with_opponents_the_parallel_form_still_hides_who_knows_of_a_claim():
    env = gofish_env.parallel_env(rules="club", opponents="belief")
    seen, infos = env.reset(seed=0)
    movers = []
    for _ in range(6):
        movers += [agent for agent, info in infos.items() if info["to_move"]]
        actions = {agent: each["action_mask"].argmax() for agent, each in seen.items()}
        seen, *_, infos = env.step(actions)
    assert len(set(movers)) == 3  # Each is stopped for, though none can have a whole set yet.
