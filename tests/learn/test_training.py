"""What the trainer learns, and how it takes its settings."""

import inspect
import json
import re
from dataclasses import fields

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from gofish_env import IllegalAskWarning, Pool, Rules, choose, evaluate, load_policy
from gofish_env.cli import train as command
from gofish_env.core.policies.single_move import turn_in
from gofish_env.go_fish.text.hint import hint_for
from gofish_env.learn import Config, best_response, make_vec_env, train
from gofish_env.learn.backends import InTorch
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.rollouts import Rollouts
from tests.support import illegal, played, some_legal

TINY = {"steps": 768, "num_games": 16, "horizon": 8, "minibatches": 2, "width": 8, "quiet": True}
pytestmark = pytest.mark.usefixtures("short_curves")


def chances(policy):
    policy = load_policy(policy)
    return policy.probabilities(turn_in(played(Rules(), asks=9), policy, 0))


def test_train_learns_saves_everything_and_prints_the_table(gofish, tmp_path):
    code, out, err = gofish("train --steps 70000 --players 3 --rules pairs --games 30 --out run")
    run = tmp_path / "run"
    assert code == 0 and "95% interval" in out and "discreet" in out and "65,536 steps" in out
    assert "65,536 of 65,536 steps" in err and "steps/s" in err and "% v memory" in err
    files = {"settings.json", "checkpoint.pt", "curve.csv", "curve.png", "model.zip", "policy.npz"}
    assert files < {path.name for path in run.iterdir()} and list(run.glob("tensorboard/events*"))
    assert evaluate(run, "random", games=1500).interval[0] > 0.4
    assert "in use" in gofish("train --out run")[2]
    assert "cannot resume with 1" in gofish("train --out run --resume --seed 1")[2]


def test_self_play_over_several_tables_learns_them_all():
    tables = {"rules": ["standard", "pairs"], "num_players": [3, 5]}
    policy = train(
        opponents=["self", "past"], steps=80_000, observation="history", quiet=True, **tables
    )
    assert (policy.training_rules, policy.encoding) == (None, "summary")
    for rules in Rules(3), Rules.preset("pairs", 5):
        assert evaluate(policy, rules=rules, games=1500).interval[0] > 1.15 / rules.num_players


def test_a_seed_repeats_a_run_on_any_threads_and_leaves_torch_as_it_was():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    settings = TINY | {"opponents": ["self", "past", "greedy"], "num_games": 600, "steps": 9600}
    a, b, c = (chances(train(seed=s, threads=n, **settings)) for s, n in [(1, 1), (1, 2), (2, 1)])
    assert (a == b).all() and (a != c).any()
    assert torch.equal(torch.get_rng_state(), state) and torch.get_num_threads() == threads


def test_learning_in_torch_as_on_a_gpu_takes_the_same_step():
    config = Config(steps=512, num_games=32, minibatches=1, width=8)
    compiled, plain = Trainer(config, {}), Trainer(config, {})
    plain.backend = InTorch(plain.design, plain.weights)
    assert compiled.update() == pytest.approx(plain.update(), abs=1e-5)
    torch.testing.assert_close(compiled.weights, plain.weights, atol=1e-3, rtol=0)
    assert chances(train(attention=True, **TINY)).std() > 0


def test_tables_and_opponents_are_met_in_proportion_to_their_weights(monkeypatch):
    met, collect = [], Rollouts.collect

    def spy(rollouts, judge):
        moves, games = collect(rollouts, judge), rollouts.driver.store.games
        met.append((rollouts.rules.num_players, games["controllers"][:, :2] == 0))
        return moves

    monkeypatch.setattr(Rollouts, "collect", spy)
    train(
        num_players={2: 3, 4: 1},
        opponents={"self": 1, "random": 4},
        steps=80_000,
        width=2,
        quiet=True,
    )
    duels = [seats for players, seats in met if players == 2]
    assert len(duels) / len(met) == pytest.approx(0.75, abs=0.15)
    # One game in five is self-play, and it holds its row for twice as many of the learner's asks.
    assert np.mean([seats.all(1) for seats in duels]) == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize("observation", ["recent", "summary"])
def test_the_model_zip_plays_alike_and_trains_on(observation, tmp_path):
    policy = train(out=tmp_path, observation=observation, **TINY)
    for saved in tmp_path, tmp_path / "model.zip":
        np.testing.assert_allclose(chances(saved), chances(policy), atol=1e-6)
    model = MaskablePPO.load(tmp_path / "model.zip", make_vec_env(4, observation=observation))
    model.learn(128)
    assert (chances(model) != chances(policy)).any()


def test_a_run_starts_from_a_saved_network_and_may_add_the_history():
    settings = {"start_from": "champion", "steps": 64, "learning_rate": 0, "quiet": True}
    for observation in "tracked", "summary":
        policy = train(observation=observation, **settings)
        np.testing.assert_allclose(chances(policy), chances("champion"), atol=1e-6)
    assert train(Config(start_from="champion", steps=64), quiet=True).design.depth == 2
    with pytest.raises(ValueError, match="champion has width 48, so it cannot go on with 16"):
        train(width=16, **settings)


def test_a_network_that_reads_the_history_gives_hints_and_plays_in_a_pool(monkeypatch):
    policy, game = train(observation="history", **TINY), played(Rules(), asks=9)
    monkeypatch.setattr("gofish_env.go_fish.text.hint._champion", lambda: policy)
    assert hint_for(game)[:2] == choose(policy, game, seed=0)
    assert evaluate(Pool([policy]), games=20).hits == evaluate(policy, games=20).hits


def test_any_policy_may_be_an_opponent_and_is_given_again_to_resume(tmp_path):
    opponents = [some_legal, Pool(["random", "champion"])]
    train(out=tmp_path, opponents=opponents, **TINY)
    with pytest.raises(ValueError, match="<some_legal> was a Python object"):
        train(out=tmp_path, resume=True, steps=1024)
    train(out=tmp_path, resume=True, steps=1024, opponents=opponents, quiet=True)
    assert (tmp_path / "curve.csv").read_text().splitlines()[-1].startswith("1024,")


def test_every_setting_is_a_flag_with_the_same_default_and_is_saved(gofish, tmp_path):
    flags = inspect.signature(command.train).parameters
    for field in fields(Config):
        if isinstance(field.default, int | float | str) and not isinstance(field.default, bool):
            shown = flags[field.name].annotation.__metadata__[0].show_default
            assert type(field.default)(shown.replace(",", "")) == field.default, field.name
        assert field.name in flags or field.name == "tables"
    line = "--players 2=3,4 --rules pairs --opponents self=2,memory --reward books=0.5 --no-belief"
    assert gofish(f"train --out run --steps 64 --games 4 --learning-rate 1e-3 {line}")[0] == 0
    saved = json.loads((tmp_path / "run" / "settings.json").read_text())
    assert saved.keys() >= {field.name for field in fields(Config)}
    assert [(t["rules"]["num_players"], t["weight"]) for t in saved["tables"]] == [(2, 3), (4, 1)]
    assert (saved["opponents"], saved["learning_rate"]) == ({"self": 2, "memory": 1}, 0.001)
    assert (saved["reward"], saved["belief"]) == ({"win": 0, "books": 0.5}, False)
    assert gofish(f"train --out run --resume --games 4 {line}")[0] == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--learning-rate nan", "learning_rate must be a number from 0 to 1"),
        ("--opponents memory=-1", "the weight of 'memory'"),
        ("--opponents nobody", "unknown policy"),
        ("--opponents nobody --seeds 0,1", "unknown policy"),
        ("--players two", "num_players must be a whole number"),
        ("--rules authors", "no game"),
        ("--observation sorted", "choose from tracked, recent, summary"),
        ("--start-from memory", "no rank-shared network"),
        ("--device nowhere", "cannot train on the device"),
        ("--num-games 60000 --horizon 1000", "at most"),
        ("--seeds 1,1", "different seeds"),
        ("--reward win=0", "not zero"),
        ("--workers 2", "--seeds"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(gofish, tmp_path, flags, message):
    code, _, err = gofish(f"train --steps 64 {flags}")
    assert code == 1 and message in err and err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_an_opponent_that_ignores_the_mask_is_reported():
    with pytest.warns(IllegalAskWarning, match="an opponent has made"):
        train(opponents=illegal, **TINY)
    assert "games forfeited: 4" in str(evaluate("memory", illegal, games=4))


def test_a_misspelt_setting_is_named():
    with pytest.raises(
        TypeError, match=r"unknown setting 'learning_rat' .did you mean 'learning_rate'"
    ):
        train(learning_rat=1)


def test_exploit_trains_a_response_and_calls_it_a_lower_bound(gofish, tmp_path):
    code, out, _ = gofish("exploit random --players 4 --steps 50000 --games 400 --save best.npz")
    assert code == 0 and "lower bound" in out and "best response" in out
    assert evaluate(tmp_path / "best.npz", "random", games=1000).interval[0] > 0.3


@pytest.mark.parametrize(
    ("flags", "starts"),
    [("", ["champion-v1", "champion-v1", "champion"]), ("--start-from champion", ["champion"] * 3)],
)
def test_each_response_has_a_seed_and_a_style_of_its_own(gofish, monkeypatch, flags, starts):
    configs, start = [], best_response.Run

    def run(config, *args, **options):
        configs.append(config)
        return start(config, *args, **options)

    monkeypatch.setattr(best_response, "Run", run)
    code, out, _ = gofish(f"exploit random --steps 64 --games 20 --seed 5 {flags}")
    assert code == 0 and any(f"from {start}, and was chosen from 3" in out for start in starts)
    assert [each.seed for each in configs] == [5, 6, 7]
    assert [each.start_from for each in configs] == starts
    assert configs[0].entropy > configs[1].entropy


@pytest.mark.parametrize(
    ("target", "spoilt", "better"),
    [
        ("greedy", False, []),
        ("greedy", True, ["champion-v1", "champion"]),
        ("stubborn", False, ["champion"]),
    ],
)
def test_exploit_warns_when_a_champion_wins_more_than_the_response(
    gofish, monkeypatch, target, spoilt, better
):
    def finish(run, watch):
        network = load_policy("champion-v1")
        for weights in network.weights.values():
            weights *= not spoilt
        return network

    monkeypatch.setattr(best_response.Run, "train", finish)
    code, out, err = gofish(f"exploit {target} --seeds 1 --games 2000")
    assert code == 0 and "The response started from champion-v1.\n" in out
    assert re.findall(rf"warning: (\S+) wins .* so {target} is more exploitable", err) == better


def test_a_stopped_exploit_says_that_it_saved_nothing(gofish, monkeypatch, tmp_path):
    def stop(run, watch):
        raise KeyboardInterrupt

    monkeypatch.setattr(best_response.Run, "train", stop)
    code, _, err = gofish("exploit memory --save best.npz")
    assert code == 130 and "Nothing was saved" in err and not list(tmp_path.iterdir())
