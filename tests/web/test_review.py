"""Stepping through a record, with a policy's probabilities."""

import threading

import numpy as np
import pytest

from gofish_env import Policy, Pool, Rules, load_policy, load_record
from gofish_env.engine.record import positions, record_text
from gofish_env.go_fish.actions import to_action
from gofish_env.play.review import steps
from gofish_env.policies.single_move import turn_in
from tests.support import SAMPLES, played, some_legal
from tests.web.policies import Restless, RestlessWithOwnDice, SortedRestless, played_by
from tests.web.support import play, running

GAME = played(Rules(3), seed=1)
RECORD = record_text(GAME, ["Ann", "Raj", "Ann"])


class Cycling(Policy):
    """On its nth turn, it is sure of its nth legal ask."""

    memory_size = 1

    def probabilities(self, turns):
        legal = np.flatnonzero(turns.action_mask[0])
        return np.eye(turns.rules.num_actions)[None, legal[int(turns.memory.item()) % len(legal)]]

    def act(self, turns):
        actions = self.probabilities(turns).argmax(1)
        turns.memory += 1
        return actions


def test_a_review_gives_the_policys_own_probability_for_each_legal_ask(site):
    _, review = site.request("/api/review?policy=champion-v1", RECORD)
    assert review["names"] == ["Ann 0", "Raj", "Ann 2"]
    champion, (*games, _) = load_policy("champion-v1"), positions(GAME)
    for game, step in zip(games, review["steps"][:-1], strict=True):
        (stated,) = champion.probabilities(turn_in(game, champion, 0))
        actions = {ask: to_action(game.rules, game.current, *ask) for ask in game.legal_asks()}
        assert step["opinion"]["probabilities"] == [[*ask, stated[a]] for ask, a in actions.items()]
        assert [len(hand) for hand in step["hands"]] == game.hands.sum(axis=1).tolist()


def test_a_seats_view_has_only_its_own_hand_and_its_own_turns(site):
    _, review = site.request("/api/review?seat=1&policy=memory", RECORD)
    for step in review["steps"]:
        assert [hand is not None for hand in step["hands"]] == [False, True, False]
        assert (step["opinion"] is not None) == (step["mover"] == 1)


def test_a_policy_has_its_memory_of_that_seats_earlier_turns():
    turns = [0, 0, 0]
    for game, _, opinion in list(steps(GAME, None, Cycling()))[:-1]:
        legal = game.legal_asks()
        assert opinion.probabilities[legal[turns[game.current] % len(legal)]] == 1
        turns[game.current] += 1


@pytest.mark.parametrize("kind", [Restless, RestlessWithOwnDice])
def test_a_policy_that_remembers_its_ask_is_given_the_probabilities_it_really_had(kind):
    game, had = played_by(kind())
    opinions = [opinion for _, _, opinion in steps(game, None, kind())][:-1]
    for opinion, probabilities in zip(opinions, had, strict=True):
        assert sorted(opinion.probabilities.values()) == pytest.approx(probabilities)
    assert not any(each.has_diverged for each in opinions)


class Habitual(Policy):
    """It keeps in the object how often it has made each ask, and avoids those."""

    def __init__(self):
        self.counts, self.had = 0, None

    def probabilities(self, turns):
        weights = turns.action_mask / (1.0 + self.counts) ** 3
        return weights / weights.sum()

    def act(self, turns):
        probabilities = self.probabilities(turns)
        HAD.append(sorted(probabilities[probabilities > 0].tolist()))
        actions = turns.sample(probabilities)
        self.counts = self.counts + np.eye(turns.rules.num_actions)[actions]
        return actions


HAD = []


def test_a_policy_that_keeps_state_in_its_object_is_given_the_probabilities_it_really_had():
    HAD.clear()
    game, _ = played_by(load_policy(Habitual))
    had, opinions = HAD.copy(), [step.opinion for step in steps(game, None, load_policy(Habitual))]
    for opinion, probabilities in zip(opinions[:-1], had, strict=True):
        assert sorted(opinion.probabilities.values()) == pytest.approx(probabilities)
        assert not opinion.has_diverged


def test_a_pool_is_reviewed_as_the_member_that_played():
    pool = Pool([Cycling(), Restless(), "greedy"])
    for member in pool.members:
        member.had = []
        game, _ = played_by(member)
        *opinions, _ = (step.opinion for step in steps(game, None, pool))
        assert not any(each.has_diverged for each in opinions)
    game, _ = played_by(pool.members[0])
    *_, last, _ = steps(game, None, pool)
    assert max(last.opinion.probabilities.values()) > 0.99


def test_no_table_and_no_review_uses_the_instance_of_another(tmp_path):
    games = {}

    class Watched(Habitual):
        def act(self, turns):
            games.setdefault(self, []).append(bool(turns.first[0]))
            return super().act(turns)

    with running(tmp_path, {"mine": Watched}) as site:
        for _ in range(2):
            (ann,) = play(site.table("Ann", "mine", house_rules={"num_ranks": 6}))
        at_tables = {policy: firsts.copy() for policy, firsts in games.items()}
        site.request(f"/api/games/{ann.table['record']}/review?policy=mine")
    assert [sum(firsts) for firsts in at_tables.values()] == [1, 1]
    assert all(games[policy] == firsts for policy, firsts in at_tables.items())


def test_the_played_ask_is_renumbered_for_a_policy_that_sees_sorted_ranks():
    opinions = [opinion for _, _, opinion in steps(GAME, None, SortedRestless())][:-1]
    assert not any(each.has_diverged for each in opinions)


def test_a_review_says_when_a_policy_would_never_have_made_an_earlier_ask():
    opinions = [opinion for _, _, opinion in steps(GAME, 0, Cycling()) if opinion]
    assert not opinions[0].has_diverged and opinions[-1].has_diverged


def test_a_policy_that_states_no_probabilities_is_given_none():
    game, _, opinion = next(steps(GAME, None, load_policy(some_legal)))
    assert opinion.probabilities is None and opinion.choice in game.legal_asks()


def test_records_from_the_last_release_open(site):
    samples = list(SAMPLES.rglob("*record*.json"))
    assert samples
    for path in samples:
        _, review = site.request("/api/review", path.read_bytes())
        assert review["steps"][-1]["winners"] == list(load_record(path).game.winners)


@pytest.mark.parametrize(
    ("query", "body", "cause"),
    [
        ("", "hello", "not valid JSON"),
        ("", RECORD.replace('"asks": [', '"asks": [[0, 0], '), "move 1, [0, 0], is impossible"),
        ("?seat=3", RECORD, "choose from 0, 1, 2"),
    ],
    ids=["junk", "impossible", "seat"],
)
def test_a_bad_upload_is_refused_with_its_cause(site, query, body, cause):
    status, text = site.request(f"/api/review{query}", body)
    assert status == 400 and cause in text


def test_long_games_and_stalled_or_wrong_policies_are_refused(tmp_path):
    class Wrong(Cycling):
        def probabilities(self, turns):
            return turns.action_mask * 2.0

    release, short = threading.Event(), record_text(played(Rules(), asks=1))
    stalled = {"stalled": lambda observation, mask: release.wait() and int(mask.argmax())}
    with running(tmp_path, {"wrong": Wrong()}, asks=1) as site:
        assert "up to 1 asks" in site.request("/api/review", RECORD)[1]
        assert "policy failed" in site.request("/api/review?policy=wrong", short)[1]
    with running(tmp_path, stalled, review_seconds=0) as site:
        statuses = [site.request("/api/review?policy=stalled", short)[0] for _ in range(5)]
        release.set()
    assert statuses == [504] * 4 + [429]
