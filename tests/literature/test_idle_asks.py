"""The limit on idle asks, and what came before it."""

import json
import pickle
from dataclasses import asdict, replace

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.envs.registration import EnvSpec

from gofish_env import (
    IllegalAskError,
    Policy,
    benchmark,
    choose,
    evaluate,
    learn,
    load_policy,
    load_record,
    read_observation,
    save_record,
)
from gofish_env.engine.game import legal_actions
from gofish_env.engine.rules import describe_rules, resolve_rules, rules_from_json, rules_key
from gofish_env.envs.single import GoFishEnv
from gofish_env.envs.text import GoFishTextEnv
from gofish_env.envs.vector import GoFishVectorEnv
from gofish_env.literature import Game, Rules
from gofish_env.literature.bots.registry import named_bot
from gofish_env.literature.text.move_parser import refusal
from gofish_env.nets.runner import SavedNetwork
from gofish_env.text.words import seat_names
from tests.literature.support import NO_LIMIT, dealt, observe
from tests.support import SAMPLES

outdated = pytest.mark.filterwarnings("ignore:.*is out of date")


def count(game):
    return game.view(0).idle_asks


def at_the_limit(**options):
    """Seats 0 and 1 have each asked the other twice for a card that seat 2 or 3 has."""
    game = dealt("000002", "111113", "013555", **options)
    for _ in range(2):
        game.ask(1, 5), game.ask(0, 11)
    assert count(game) == 2
    return game


def test_an_ask_is_idle_once_both_players_are_known_to_lack_the_card():
    game = dealt("000002", "111113")
    game.ask(1, 5), game.ask(0, 11)
    assert count(game) == 0
    game.ask(1, 5)
    assert count(game) == 1


def test_an_ask_is_idle_if_the_card_went_to_a_third_player():
    game = dealt("001233")
    game.ask(1, 2), game.ask(3, 3)  # Seat 0 takes card 2 from seat 1, and misses.
    game.ask(2, 2)
    assert count(game) == 1


def test_at_the_limit_an_idle_ask_is_illegal_and_the_refusal_says_why():
    game = at_the_limit()
    assert (1, 5) not in game.legal_asks() and 5 not in legal_actions(game)
    assert (3, 5) in game.legal_asks()
    with pytest.raises(IllegalAskError, match=r"the ask is idle.*max_idle_asks=2"):
        game.ask(1, 5)
    assert "That ask is idle" in refusal(["ask", 1, 5], seat_names(6), game.view(0))
    assert (1, 5) in at_the_limit(max_idle_asks=3).legal_asks()


def test_with_no_limit_the_count_goes_on():
    game = at_the_limit(max_idle_asks=None)
    game.ask(1, 5)
    assert count(game) == 3


@pytest.mark.parametrize("ask", [(3, 5), (1, 13)], ids=["a miss", "a hit"])
def test_an_ask_that_tells_something_resets_the_count(ask):
    game = at_the_limit()
    game.ask(*ask)
    assert count(game) == 0


def test_a_claim_does_not_reset_the_count():
    game = at_the_limit()
    game.claim(7, [0] * 6)
    assert count(game) == 2 and (1, 5) not in game.legal_asks()


def test_taking_a_card_that_everyone_saw_leaves_the_count_as_it_is():
    game = dealt("000002", "111113", "011555")
    game.ask(1, 13), game.ask(1, 5), game.ask(0, 11), game.ask(1, 5)
    assert count(game) == 1
    assert game.ask(0, 13)[0].hit and count(game) == 1


def nothing_left_to_learn(**options):
    """Seat 0 has five low clubs and three high ones. All know that its partners have the rest."""
    game = dealt("000002", "000224", "111113", "333331", "555551", **options)
    for card in 5, 9, 10, 11:
        for seat, its_ask in (1, 17), (3, 23), (5, 29):
            game.ask(seat, card), game.ask(0, its_ask)
    assert count(game) == 1
    return game


@pytest.mark.parametrize("auto_claim", [False, True])
@pytest.mark.parametrize("bot", ["random", "memory", "belief", "miser"])
def test_a_mover_with_no_legal_ask_must_claim_and_a_bot_claims_its_surest_set(bot, auto_claim):
    game = nothing_left_to_learn(max_idle_asks=1, auto_claim=auto_claim)
    assert (game.current, game.legal_asks(), game.legal_claims()) == (0, [], list(range(8)))
    for seed in range(5):
        kind, set_, holders = choose(bot, game, seed)
        assert (kind, set_) == ("claim", 0) and holders[5] in (2, 4)


class Staller(Policy):
    """It makes an idle ask if it may, else one that must miss, and claims only when it must."""

    def act(self, turns):
        seen = read_observation(turns.observation, turns.rules, "summary")
        idle = (1 - seen["may_hold"][:, 1::2]) * (1 - seen["may_hold"][:, :1])
        wish = 1 + 2 * idle + (1 - seen["possible"][:, 1::2])
        scores = turns.action_mask.astype(float)
        scores[:, : wish[0].size] *= 1 + wish.reshape(len(turns), -1)
        return scores.argmax(axis=1)

    encoding = "summary"


def test_players_who_always_stall_finish_every_game_only_under_the_limit():
    assert evaluate(Staller(), Staller(), games=20, rules=Rules()).cut_off == 0
    assert evaluate(Staller(), Staller(), games=20, rules=NO_LIMIT).cut_off == 20


def test_the_champion_without_its_penalty_gains_nothing_under_the_limit():
    champion = named_bot("champion-v0")
    patient = SavedNetwork(
        "patient",
        replace(champion.design, idle_penalty=False),
        champion.weights,
        None,
        restrictions={},
    )
    limited = evaluate(patient, champion, games=20, rules=Rules())
    assert (limited.win_share, limited.cut_off) == (0.5, 0)
    assert evaluate(patient, patient, games=4, rules=NO_LIMIT).cut_off > 0
    assert patient.fingerprint() != champion.fingerprint()


def test_the_bots_play_under_the_limit_never_changes():
    bots = "random", "memory", "belief", "gambler", "miser"
    results = [evaluate(bot, "belief", games=40, rules=Rules()) for bot in bots]
    assert [result.table_asks for result in results] == [3429, 3989, 3836, 3710, 3521]


@pytest.mark.parametrize("encoding", ["tracked", "sorted", "summary"])
def test_an_observation_has_the_count_and_one_shape_under_both_rules(encoding):
    limited, free = (observe(at_the_limit(max_idle_asks=n), 3, encoding)[0] for n in (2, None))
    assert limited.shape == free.shape
    assert read_observation(limited, Rules(), encoding)["idle_asks"] == 2
    assert read_observation(free, NO_LIMIT, encoding)["asks_used"] == 0


@pytest.mark.parametrize("limit", [None, 0, 2, 7])
def test_a_limit_is_read_back_from_text_json_and_a_pickle(limit):
    rules = Rules(max_idle_asks=limit)
    assert resolve_rules(f"literature,max_idle_asks={limit}".lower()) == rules
    assert resolve_rules(describe_rules(rules)) == pickle.loads(pickle.dumps(rules)) == rules
    assert rules_from_json(asdict(rules)) == rules_from_json(rules_key(rules)) == rules


@pytest.mark.parametrize("text", ["max_idle_asks=-1", "max_idle_asks=some", "max_asks=none"])
def test_any_other_limit_is_refused(text):
    with pytest.raises(ValueError, match=text.partition("=")[0]):
        resolve_rules(f"literature,{text}")


def test_saved_rules_without_the_field_have_no_limit(tmp_path):
    record = SAMPLES / "literature-record-v1.json"
    saved = json.loads(record.read_text())["rules"]
    assert (
        load_record(record).game.rules == resolve_rules(saved) == replace(NO_LIMIT, num_players=4)
    )
    assert rules_key(resolve_rules(saved)) == saved
    old = Rules()
    del vars(old)["max_idle_asks"]
    assert pickle.loads(pickle.dumps(old)) == NO_LIMIT
    save_record(Game(), tmp_path / "game.json")
    assert load_record(tmp_path / "game.json").game.rules == Rules()


def test_only_a_network_of_an_earlier_version_has_the_penalty(tmp_path):
    assert load_policy(SAMPLES / "literature-policy-v3.npz").design.idle_penalty is False
    named_bot("novice").save(tmp_path / "novice.npz")
    assert load_policy(tmp_path / "novice.npz").design.idle_penalty is True


@pytest.mark.parametrize(("version", "rules"), [(1, NO_LIMIT), (2, Rules())])
def test_a_presets_name_in_an_onnx_file_means_what_it_did_at_that_version(version, rules):
    pytest.importorskip("onnxruntime")
    assert load_policy(SAMPLES / f"literature-policy-v{version}.onnx").training_rules == rules


@outdated
@pytest.mark.parametrize(
    "options", [{}, {"rules": "canadian_fish"}, {"num_players": 4}, {"rules": Rules(8)}], ids=str
)
@pytest.mark.parametrize(("version", "limit"), [("v0", None), ("v1", 2)])
def test_only_version_1_of_each_environment_has_the_limit(options, version, limit):
    envs = [gym.make(f"{name}-{version}", **options) for name in ("Literature", "LiteratureText")]
    envs.append(gym.make_vec(f"Literature-{version}", 2, **options))
    envs.append(table := pettingzoo.make("aec", f"gofish_env/literature-{version}", **options))
    assert {env.unwrapped.rules.max_idle_asks for env in envs} == {limit}
    assert table.metadata["name"] == f"literature_{version}"


@outdated
def test_version_0_refuses_a_limit():
    for rules in "literature,max_idle_asks=2", Rules(max_idle_asks=3):
        with pytest.raises(ValueError, match="use the ID that ends in -v1"):
            gym.make("Literature-v0", rules=rules)


def test_a_spec_that_was_saved_before_the_limit_has_none():
    options = {"rules": "literature, 4 players", "opponents": "random"}
    spec = EnvSpec.from_json(replace(gym.spec("Literature-v0"), kwargs=options).to_json())
    env, envs = gym.make(spec), gym.make_vec(spec, 3)
    assert env.unwrapped.rules == envs.rules == Rules(4, max_idle_asks=None)
    assert env.reset(seed=0)[0] in env.observation_space and env.observation_space.high[-1] == 10
    assert np.shape(envs.reset(seed=0)[0])[0] == 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", [None, "literature", Rules(), NO_LIMIT], ids=str)
def test_the_first_benchmark_takes_the_default_rules_and_plays_with_no_limit(rules):
    policy = load_policy("miser")
    policy.training_rules = Rules()
    first = {"suite": "literature-bench-v1", "size": "small"}
    assert {each.rules for each in benchmark(policy, rules=rules, **first).results} == {NO_LIMIT}
    with pytest.raises(ValueError, match="and no other rules"):
        benchmark(policy, rules="literature,max_idle_asks=2", **first)


def test_an_environment_that_is_made_without_an_id_has_the_limit():
    for kind in GoFishEnv, GoFishTextEnv, GoFishVectorEnv:
        assert kind(rules="literature").rules == Rules()


@pytest.mark.filterwarnings("error")
def test_only_a_stable_baselines_model_of_the_earlier_release_has_the_penalty(tmp_path):
    maskable_ppo = pytest.importorskip("sb3_contrib").MaskablePPO
    old = maskable_ppo.load(SAMPLES / "literature-model-0.3.0.zip")
    old.save(tmp_path / "old.zip")
    envs = learn.make_vec_env(1, rules="literature", observation="summary")
    new = maskable_ppo(learn.RankSharedPolicy, envs, policy_kwargs=old.policy_kwargs)
    new.save(tmp_path / "new.zip")
    for name, rules in ("old", NO_LIMIT), ("new", Rules()):
        policy = load_policy(tmp_path / f"{name}.zip")
        assert policy.training_rules == rules
        assert policy.module.network.design.idle_penalty == (name == "old")


@pytest.mark.parametrize(("rules", "kept"), [(Rules(), {"max_idle_asks": 2}), (NO_LIMIT, {})])
def test_a_model_with_no_rules_on_record_keeps_to_the_limit_of_its_spaces(rules, kept, tmp_path):
    maskable_ppo = pytest.importorskip("sb3_contrib").MaskablePPO
    model = maskable_ppo("MlpPolicy", learn.make_vec_env(1, rules=rules))
    del model.observation_space.gofish_rules
    model.save(tmp_path / "model.zip")
    policy = load_policy(tmp_path / "model.zip")
    assert policy.restrictions == kept
    assert evaluate(policy, "memory", games=2, rules=NO_LIMIT).illegal_asks == 0
