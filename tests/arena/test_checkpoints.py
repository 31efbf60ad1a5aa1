"""A saved pairing is reused only for a policy that is provably the same."""

from functools import partial

import numpy as np
import pytest

from gofish_env import Policy, PolicyError, evaluate, load_policy, tournament
from gofish_env.arena.match import Match


def by_count(observation, mask, sign):
    return np.where(mask, sign * observation[..., :13], -99).argmax(-1)


class Signed(Policy):
    def __init__(self, sign):
        self.sign = sign

    def act(self, turns):
        return by_count(turns.observation, turns.action_mask, self.sign)


class Fingerprinted(Signed):
    def fingerprint(self):
        return np.array(self.sign)


def closure(sign):
    return lambda observation, mask: by_count(observation, mask, sign)


def share(policy, folder):
    outcome = tournament({"mine": policy, "random": "random"}, games=40, checkpoint=folder)
    return outcome.result("mine", "random").win_share


@pytest.mark.parametrize("make", [Signed, closure, lambda sign: partial(by_count, sign=sign)])
def test_a_policy_without_a_fingerprint_is_played_again_with_a_warning(tmp_path, make):
    expected = [evaluate(make(sign), games=40).win_share for sign in (1, -1)]
    with pytest.warns(UserWarning, match="pairings with mine are not saved"):
        assert [share(make(sign), tmp_path) for sign in (1, -1)] == expected
    assert expected[0] != expected[1] and not list(tmp_path.iterdir())


def test_a_fingerprint_earns_reuse_until_it_changes(tmp_path, monkeypatch):
    first = share(Fingerprinted(1), tmp_path)
    assert share(Fingerprinted(-1), tmp_path) == evaluate(Signed(-1), games=40).win_share != first
    monkeypatch.delattr(Match, "play")
    assert share(Fingerprinted(1), tmp_path) == first


def test_a_fingerprint_of_objects_is_refused(tmp_path):
    with pytest.raises(PolicyError, match="fingerprint\\(\\) must return JSON values"):
        share(Fingerprinted(object()), tmp_path)


def test_the_other_entrants_pairings_are_still_kept(tmp_path):
    entrants = ["random", "champion", load_policy(Signed(1))]
    with pytest.warns(UserWarning, match="pairings with Signed are not saved"):
        tournament(entrants, games=10, checkpoint=tmp_path)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_checkpoint_that_cannot_be_written_is_refused_before_play(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.delattr(Match, "play")
    with pytest.raises(ValueError, match="not a writable folder"):
        tournament(["random", "memory"], games=10, checkpoint=tmp_path / "file")
