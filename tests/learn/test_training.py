"""What the trainer learns, and how it takes its settings."""

import json
import re
from dataclasses import fields

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from gofish_env import (
    IllegalAskWarning,
    PolicyError,
    Pool,
    Rules,
    choose,
    evaluate,
    load_policy,
    load_results,
)
from gofish_env.go_fish.bots.registry import HELD_OUT_BOTS
from gofish_env.go_fish.text.hint import hint_for
from gofish_env.learn import Config, RankSharedNetwork, best_response, make_vec_env, train
from gofish_env.learn.config import with_defaults
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.rollouts import Rollouts
from gofish_env.learn.settings import resolve_config
from gofish_env.nets.runner import SavedNetwork
from gofish_env.policies.single_move import turn_in
from tests.support import illegal, played, some_legal

TINY = {
    "opponents": "memory",
    "steps": 768,
    "num_games": 16,
    "horizon": 8,
    "minibatches": 2,
    "width": 8,
    "quiet": True,
}
pytestmark = pytest.mark.usefixtures("short_curves")


def probabilities(policy):
    policy = load_policy(policy)
    return policy.probabilities(turn_in(played(Rules(), asks=9), policy, 0))


@pytest.mark.slow
def test_train_learns_saves_everything_and_prints_the_table(gofish, tmp_path):
    code, out, err = gofish("train --steps 70000 --players 3 --rules pairs --games 30 --out run")
    run = tmp_path / "run"
    assert code == 0 and "95% interval" in out and "65,536 steps" in out
    trained_against = json.loads((run / "settings.json").read_text())["opponents"]
    assert "champion-v1" in trained_against and not trained_against.keys() & HELD_OUT_BOTS
    assert all(bot in out for bot in trained_against)
    assert not any(bot in out for bot in HELD_OUT_BOTS)
    assert len(load_results(run / "results.json")) == 8
    assert "65,536 of 65,536 steps" in err and "steps/s" in err and "% v memory" in err
    files = {"settings.json", "checkpoint.pt", "curve.csv", "curve.png", "model.zip", "policy.npz"}
    assert files < {path.name for path in run.iterdir()} and list(run.glob("tensorboard/events*"))
    assert evaluate(run, "random", games=1500).interval[0] > 0.4
    assert "already holds files" in gofish("train --out run")[2]
    assert "is a bot's name" in gofish("train --out memory")[2]
    assert "cannot resume with 1" in gofish("train --out run --resume --seed 1")[2]


@pytest.mark.slow
def test_self_play_over_several_tables_learns_them_all():
    tables = {"rules": ["standard", "pairs"], "num_players": [3, 5]}
    policy = train(
        opponents=["self", "past"], steps=80_000, observation="summary", quiet=True, **tables
    )
    assert (policy.training_rules, policy.encoding) == (None, "summary")
    for rules in Rules(3), Rules.preset("pairs", 5):
        assert evaluate(policy, rules=rules, games=1500).interval[0] > 1.15 / rules.num_players


def test_a_seed_repeats_a_run_and_leaves_torch_as_it_was():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    settings = TINY | {"opponents": ["self", "past", "greedy"]}
    a, b, c = (probabilities(train(seed=seed, **settings)) for seed in (1, 1, 2))
    assert (a == b).all() and (a != c).any()
    assert torch.equal(torch.get_rng_state(), state) and torch.get_num_threads() == threads


def test_learning_in_torch_as_on_a_gpu_takes_the_same_step():
    config = with_defaults(
        Config(opponents="memory", steps=512, num_games=32, minibatches=1, width=8)
    )
    compiled, plain = (Trainer(config, {}, device=device) for device in ("cpu", "cpu:0"))
    assert compiled.update() == pytest.approx(plain.update(), abs=1e-5)
    torch.testing.assert_close(compiled.learner.weights, plain.learner.weights, atol=1e-3, rtol=0)
    assert probabilities(train(attention=True, **TINY)).std() > 0


def test_tables_and_opponents_are_met_in_proportion_to_their_weights(monkeypatch):
    met, collect = [], Rollouts.collect

    def spy(rollouts, *given):
        moves, games = collect(rollouts, *given), rollouts.driver.store.games
        met.append((rollouts.rules.num_players, games["controllers"][:, :2] == 0))
        return moves

    monkeypatch.setattr(Rollouts, "collect", spy)
    train(
        num_players={2: 3, 4: 1},
        opponents={"self": 1, "random": 4},
        steps=40_000,
        num_games=64,
        minibatches=1,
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
        np.testing.assert_allclose(probabilities(saved), probabilities(policy), atol=1e-6)
    model = MaskablePPO.load(tmp_path / "model.zip", make_vec_env(4, observation=observation))
    model.learn(128)
    assert (probabilities(model) != probabilities(policy)).any()


def test_a_run_starts_from_a_saved_network_and_may_add_the_history():
    settings = {"start_from": "champion-v0", "steps": 64, "learning_rate": 0, "quiet": True}
    for observation in "tracked", "summary":
        policy = train(observation=observation, **settings)
        np.testing.assert_allclose(probabilities(policy), probabilities("champion-v0"), atol=1e-6)
    assert train(Config(start_from="champion", steps=64), quiet=True).design.depth == 2
    with pytest.raises(ValueError, match="champion-v0 has width 48, so it cannot go on with 16"):
        train(width=16, **settings)


def test_a_network_that_reads_the_history_gives_hints_and_plays_in_a_pool(monkeypatch):
    policy, game = train(observation="summary", **TINY), played(Rules(), asks=9)
    monkeypatch.setattr("gofish_env.go_fish.text.hint._champion", lambda: policy)
    assert hint_for(game)[:2] == choose(policy, game, seed=0)
    assert evaluate(Pool([policy]), games=20).hits == evaluate(policy, games=20).hits


def test_any_policy_may_be_an_opponent_and_is_given_again_to_resume(tmp_path):
    opponents = [some_legal, Pool(["random", "champion"])]
    train(out=tmp_path, **TINY | {"opponents": opponents})
    with pytest.raises(ValueError, match="<some_legal> was a Python object"):
        train(out=tmp_path, resume=True, steps=1024)
    train(out=tmp_path, resume=True, steps=1024, opponents=opponents, quiet=True)
    assert (tmp_path / "curve.csv").read_text().splitlines()[-1].startswith("1024,")


def test_every_setting_is_an_explained_flag_and_is_saved(gofish, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    shown = gofish("train --help")[1]
    assert all(f"--{field.name.replace('_', '-')} " in shown for field in fields(Config)[1:-1])
    assert re.search(r"(?s)--gae-lambda .*lambda of", shown)
    line = "--players 2=3,4 --rules pairs,give=one --opponents self=2,memory --reward books=0.5"
    line += " --no-belief --curve-opponent greedy --curve-games 1e1"
    assert gofish(f"train --out run --steps 64 --games 4 --learning-rate 1e-3 {line}")[0] == 0
    saved = json.loads((tmp_path / "run" / "settings.json").read_text())
    assert saved.keys() >= {field.name for field in fields(Config)}
    assert [(t["rules"]["num_players"], t["weight"]) for t in saved["tables"]] == [(2, 3), (4, 1)]
    assert (saved["opponents"], saved["learning_rate"]) == ({"self": 2, "memory": 1}, 0.001)
    assert (saved["reward"], saved["belief"]) == ({"win": 0, "books": 0.5}, False)
    assert saved["tables"][1]["rules"]["give"] == "one" and saved["curve_games"] == 10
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
        ("--rules standard,players=4", "did you mean 'num_players'"),
        ("--rules pairs=3,stadard", "did you mean 'standard'"),
        ("--observation sorted", "tracked or recent or summary, not 'sorted'"),
        ("--observation history", "tracked or recent or summary, not 'history'; other observ"),
        (
            "--observation sorted --rules literature",
            "reads the observation summary or inferred, not 'sorted'",
        ),
        ("--network mpl", "did you mean 'mlp'"),
        ("--network mlp --start-from champion", "cannot start another kind"),
        ("--network mlp --width 8", "shapes only a built-in network"),
        ("--network mlp --players 2,3", "other observations or actions"),
        ("--network os:getcwd", "the network os:getcwd fails"),
        ("--partners memory", "no partners in Go Fish"),
        ("--rules standard,literature", "all of one game"),
        ("--start-from memory", "no rank-shared network"),
        ("--device nowhere", "cannot train on the device"),
        ("--num-games 60000 --horizon 1000", "at most"),
        ("--seeds 1,1", "different seeds"),
        ("--reward win=0", "not zero"),
        ("--workers 2", "--seeds"),
        ("--discount 2", "discount must be a number from 0 to 1, not 2"),
        ("--epochs 0", "epochs must be a whole number from 1 to 100, not 0"),
        ("--loss mine", "write the loss as module:attribute"),
        ("--loss os:getcwd", "the loss os:getcwd fails"),
        ("--reward os:getcwd", "the reward os:getcwd fails"),
        ("--callback os:sep", "callback must be a function"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(gofish, tmp_path, flags, message):
    code, _, err = gofish(f"train --steps 64 {flags}")
    assert code == 1 and message in err and err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_an_opponent_that_ignores_the_mask_is_reported():
    with pytest.warns(IllegalAskWarning, match="an opponent has made"):
        train(**TINY | {"opponents": illegal})
    assert "games forfeited: 4" in str(evaluate("memory", illegal, games=4))


@pytest.mark.parametrize("rules", ["standard", "literature"])
def test_the_defaults_depend_only_on_the_game_and_on_whether_there_is_a_start(rules):
    def changes(**settings):
        usual, found = (vars(resolve_config(None, {"rules": rules} | x)[0]) for x in ({}, settings))
        return {name for name in usual if usual[name] != found[name]}

    assert changes(opponents="memory") == {"opponents"}
    assert changes(network="mine:Net") == {"network"}
    assert changes(network="mlp") == {"network", "observation"}
    inherited = {"start_from", "width", "depth", "observation"}
    assert changes(start_from="champion") - inherited == {"learning_rate", "entropy"}
    assert Config(steps=1e6).steps == 10**6


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["standard", "literature"])
def test_a_short_run_from_the_champion_keeps_its_skill(rules):
    policy = train(rules=rules, start_from="champion", steps=100_000, quiet=True)
    assert evaluate(policy, "champion", games=1000).interval[0] > 0.44


def test_a_new_run_saves_each_bot_under_its_versioned_name():
    tables = [{"opponents": "champion"}]
    names = {"opponents": ["champion", "champion-v1"], "start_from": "champion"}
    config, _ = resolve_config(None, {"tables": tables, "curve_opponent": "champion", **names})
    assert config.opponents == {"champion-v1": 2} and [*config.tables[0].opponents] == [
        "champion-v1"
    ]
    assert config.start_from == config.curve_opponent == "champion-v1"


def test_a_misspelt_setting_is_named():
    with pytest.raises(
        TypeError, match=r"unknown setting 'learning_rat' .did you mean 'learning_rate'"
    ):
        train(learning_rat=1)


def test_a_saved_response_plays_as_it_was_scored_and_its_training_is_on_record(gofish, tmp_path):
    line = "exploit random --players 4 --steps 2e4 --seeds 1 --games 400 --save a.npz --json a.json"
    code, out, _ = gofish(line)
    assert code == 0 and "may win more" in out and "steps=16384" in out
    (result,) = load_results(tmp_path / "a.json")
    facts = {"steps": 16384, "seed": 0, "chosen_from": 1, "start_from": "champion-v1"}
    assert result.settings["best response"] == facts and result.interval[0] > 0.3
    assert result.networks["best response"] == "argmax"
    assert evaluate(tmp_path / "a.npz", "random", games=400).hits == result.hits
    assert not list(tmp_path.glob("runs/*"))


@pytest.mark.parametrize(
    ("flags", "starts"),
    [
        ("", ["champion-v1", "champion-v1", "champion-v0"]),
        ("--start-from champion-v0", ["champion-v0"] * 3),
    ],
)
def test_each_response_has_a_seed_and_a_style_of_its_own(gofish, monkeypatch, flags, starts):
    configs, start = [], best_response.recorded_run

    def run(folder, config, *more, **options):
        configs.append(config)
        return start(folder, config, *more, **options)

    monkeypatch.setattr(best_response, "recorded_run", run)
    code, out, _ = gofish(f"exploit random --steps 64 --games 20 --seed 5 {flags}")
    assert code == 0 and "chosen_from=3" in out
    assert [each.seed for each in configs] == [5, 6, 7]
    assert [each.start_from for each in configs] == starts
    assert configs[0].entropy > configs[1].entropy


def test_exploit_reports_a_start_that_wins_more_than_the_trained_response(gofish, monkeypatch):
    def spoilt(run, *_):
        network = run.trainer.policy()
        zeros = {name: 0 * layer for name, layer in network.weights.items()}
        return SavedNetwork(network.name, network.design, zeros, network.training_rules)

    monkeypatch.setattr("gofish_env.learn.recorder.RecordedRun.train", spoilt)
    code, _, err = gofish("exploit greedy --seeds 1 --games 1000 --json a.json")
    (result,) = load_results("a.json")
    assert code == 0 and "warning" not in err and result.interval[0] > 0.55
    assert result.settings["best response"]["steps"] == 0


@pytest.mark.slow
def test_with_no_limit_on_idle_asks_exploit_finds_that_waiting_beats_the_champion(gofish):
    flags = "--rules literature,max_idle_asks=none --steps 64 --seeds 1 --games 600 --json a.json"
    assert gofish(f"exploit champion-v0 {flags}")[0] == 0
    assert load_results("a.json")[0].interval[0] > 0.53


def test_a_stopped_exploit_does_not_go_on_against_a_target_or_from_a_start_that_changed(
    gofish, monkeypatch, tmp_path
):
    def folders_after_a_stop(line):
        assert gofish(f"exploit {line} --steps 64 --seeds 1 --games 2")[0] == 130
        return len(list(tmp_path.glob("runs/*")))

    def stop(trainer):
        raise KeyboardInterrupt

    monkeypatch.setattr(Trainer, "update", stop)
    assert folders_after_a_stop("tests.support:some_legal") == 0  # An edit to it would not show.
    network = RankSharedNetwork(observation="summary", width=4)
    for count in 2, 4:
        torch.nn.init.constant_(network.layers.value.bias, count)
        network.save("mine.npz")
        assert folders_after_a_stop("mine.npz") == count - 1
        assert folders_after_a_stop("memory --start-from mine.npz") == count
    assert folders_after_a_stop("mine.npz") == 4


def test_a_stopped_exploit_goes_on_from_what_it_had_finished(gofish, monkeypatch, tmp_path):
    updates, update = [], Trainer.update

    def stop_once(trainer):
        updates.append(trainer.config.seed)
        if updates == [0, 1]:
            raise KeyboardInterrupt
        return update(trainer)

    monkeypatch.setattr(Trainer, "update", stop_once)
    line = "exploit memory --steps 64 --seeds 2 --games 8 --save"
    code, _, err = gofish(f"{line} cut.npz")
    assert code == 130 and "the same command again" in err
    assert gofish(f"{line} cut.npz")[0] == 0 and updates == [0, 1, 1]
    gofish(f"{line} whole.npz")
    np.testing.assert_equal(*(load_policy(tmp_path / f"{x}.npz").weights for x in ("cut", "whole")))


def test_literature_trains_its_own_network_with_no_other_flag(gofish, tmp_path):
    code, out, _ = gofish("train --rules literature --steps 64 --games 2 --out a")
    assert code == 0 and "champion" in out
    saved = load_policy(tmp_path / "a")
    assert (saved.design.game, saved.encoding) == ("literature", "summary")
    as_model = evaluate(tmp_path / "a/model.zip", "memory", games=2, rules="literature")
    assert as_model.hits == evaluate(saved, "memory", games=2).hits


@pytest.mark.slow
def test_a_short_run_of_literature_beats_memory_and_makes_its_own_claims():
    policy = train(rules="literature", steps=400_000, num_games=64, curve_games=1, quiet=True)
    result = evaluate(policy, "memory", games=200)
    assert result.interval[0] > 0.5 and result.per_game["wrong_claims"].mean < 1


def test_a_bots_name_stands_for_the_bot_of_the_game_that_is_trained():
    trainer = Trainer(*resolve_config(None, {"rules": "literature", "start_from": "champion"}))
    champion = load_policy("champion", rules=trainer.config.rules)
    np.testing.assert_equal(trainer.policy().weights, champion.weights)
    with pytest.raises(PolicyError, match="Go Fish has no bot 'adept'"):
        train(start_from="adept")


def test_a_table_may_have_partners_of_its_own():
    tables = [{"rules": "literature"}, {"rules": "literature", "partners": "memory"}]
    settings = {"tables": tables, "opponents": "random", "num_games": 16}
    collected = Trainer(*resolve_config(None, settings)).play()
    assert [set(each.places[each.real].tolist()) for _, each in collected] == [{0, 2, 4}, {0}]
    with pytest.raises(ValueError, match="no partners in Go Fish"):
        Config(tables=[{"partners": "memory"}])


def test_exploit_trains_a_whole_team_of_literature(gofish, tmp_path):
    line = "exploit belief --rules literature --steps 64 --seeds 1 --games 200 --json a.json"
    assert gofish(line)[0] == 0
    (result,) = load_results(tmp_path / "a.json")
    assert result.partners == () and result.interval[0] > 0.5
    assert result.settings["best response"]["start_from"].startswith("champion-v")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --start-from fish.npz", "fish.npz plays Go Fish, and not literature"),
        ("exploit champion --exact", "only Go Fish"),
    ],
)
def test_what_is_only_for_go_fish_is_refused_by_name_in_literature(gofish, line, message):
    load_policy("champion").save("fish.npz")
    code, _, err = gofish(f"{line} --rules literature")
    assert code and message in err


def test_a_run_names_its_partners_and_warns_of_held_out_ones(gofish):
    line = "train --rules literature --partners miser --steps 64 --games 2"
    _, _, err = gofish(line)
    assert "beside miser, against" in err and "the benchmark holds out miser" in err
