"""Rules from the text of a command, and from JSON."""

from dataclasses import asdict, dataclass

import numpy as np
import pytest
from hypothesis import given

from gofish_env import Rules, read_observation
from gofish_env.engine.rules import describe_rules, resolve_rules, rules_from_json, rules_key
from gofish_env.engine.state import compiled_rules, rules_dtype
from tests.support import any_rules


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("standard,give=one", Rules(give="one")),
        ("give=one", Rules(give="one")),
        (" pairs, num-players = 4, lucky_draw=False,", Rules.preset("pairs", 4, lucky_draw=False)),
        ("quick,3 players,max_asks=1e4", Rules.preset("quick", 3, max_asks=10_000)),
    ],
)
def test_a_preset_takes_changes_after_commas(text, rules):
    assert resolve_rules(text) == rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("standard,giv=one", "did you mean 'give'"),
        ("standard,give=two", "choose from all, one"),
        ("give=one,pairs", "'pairs' is no option of the rules 'standard'; start with one preset"),
        ("auto_claim=true", "as in pairs,give=one or literature,auto_claim=true"),
        ("standard,give", "set 'give' to a value, as in give=all"),
        ("standard,pond=true,pond=false", "pond is set twice"),
        ("standard,pond=maybe", "pond must be True or False, not 'maybe'"),
        ("standard,num_players=4", "num_players=3 contradicts"),
    ],
)
def test_a_wrong_change_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        resolve_rules(text, 3)


@given(any_rules())
def test_any_rules_are_read_back_from_their_description_and_their_json(rules):
    assert resolve_rules(describe_rules(rules)) == rules_from_json(asdict(rules)) == rules


def test_a_new_rule_needs_only_its_field_and_leaves_saved_hashes_true():
    @dataclass(frozen=True)
    class Later(Rules):
        jokers: bool = False

    assert rules_key(Later()) == rules_key(Rules()) != rules_key(Later(jokers=True))
    compiled = dict(zip(rules_dtype(Later).names, compiled_rules(Later(jokers=True)), strict=True))
    assert compiled["jokers"] and compiled["give_all"] and compiled["deck_size"] == 52
    with pytest.raises(ValueError, match="jokers must be True or False"):
        Later(jokers="yes")


def test_an_observation_is_read_with_rules_as_text():
    assert read_observation(np.zeros(529), "literature")["possible"].shape == (6, 48)
