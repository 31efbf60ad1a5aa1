"""Saved files can gain fields, and older files still open."""

import json
import pickle
from dataclasses import dataclass, field, replace
from typing import get_type_hints

import gymnasium
import pytest
from gymnasium.envs.registration import EnvSpec

from gofish_env import Rules, load_record
from gofish_env.engine.rules import rules_key
from gofish_env.go_fish import rules
from gofish_env.nets import machine, passes, program
from gofish_env.storage.run_folder import SETTINGS_FORMAT
from tests.support import SAMPLES

SETTINGS = SAMPLES / "run-v1" / "settings.json"


@dataclass(frozen=True)
class LaterRules(Rules):
    jokers: bool = False


@dataclass(frozen=True)
class LaterSettings:
    rules: LaterRules
    steps: int
    notes: list[str] = field(default_factory=list)


def test_a_later_version_reads_this_ones_files_and_fills_in_its_new_fields():
    later = replace(SETTINGS_FORMAT, version=SETTINGS_FORMAT.version + 1, schema=LaterSettings)
    read = later.read(SETTINGS)
    assert (read.steps, read.rules.hand_size, read.rules.jokers, read.notes) == (64, 7, False, [])


def test_a_new_rule_leaves_old_pickles_whole_and_stored_pairings_their_names(monkeypatch):
    pickled, key = pickle.dumps(Rules(3)), rules_key(Rules(3))
    monkeypatch.setattr(rules, "Rules", LaterRules)
    assert pickle.loads(pickled).jokers == 0
    assert rules_key(pickle.loads(pickled)) == key


@pytest.mark.parametrize(
    ("version", "message"),
    [(99, "a newer file needs a newer gofish_env"), (0, "from 1"), ("1", "from 1")],
)
def test_a_version_that_this_release_does_not_know_is_refused(version, message):
    with pytest.raises(ValueError, match=message):
        SETTINGS_FORMAT.convert(json.loads(SETTINGS.read_text()) | {"version": version})


@pytest.mark.parametrize(
    ("protocol", "dtype"),
    [
        (machine.Instruction, machine.INSTRUCTION),
        (program.Layout, program.LAYOUT),
        (passes.MoveSettings, passes.MOVE_SETTINGS),
    ],
)
def test_each_compiled_record_has_the_fields_that_mypy_is_told_of(protocol, dtype):
    hints = get_type_hints(protocol)
    assert set(hints) == set(dtype.names)
    for name, hint in hints.items():
        assert dtype[name].kind.replace("u", "i") == {int: "i", bool: "b", float: "f"}.get(
            hint, "V"
        ), name


def test_a_stored_record_of_literature_replays():
    game = load_record(SAMPLES / "literature-record-v1.json").game
    assert game.over and list(game.scores) == [3, 5]


def test_the_spec_of_a_released_data_set_keeps_its_rules_and_its_champion():
    spec = EnvSpec.from_json((SAMPLES / "dataset-spec-v1.json").read_text())
    assert gymnasium.make(spec).unwrapped.rules.max_idle_asks is None
    go_fish = spec.kwargs | {"rules": "standard, 2 players"}
    saved = gymnasium.make(replace(spec, id="GoFish-v0", kwargs=go_fish)).unwrapped
    named = gymnasium.make("GoFish-v0", opponents="champion-v0", observation="sorted").unwrapped
    for env in saved, named:
        _, info = env.reset(seed=0)
        while not env.game.over:
            *_, info = env.step(info["action_mask"].argmax())
    assert saved.game.history() == named.game.history()
