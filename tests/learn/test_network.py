from itertools import product

import numpy as np
import pytest
import torch

import gofish_env
from gofish_env import (
    GameBatch,
    Policy,
    PolicyError,
    Rules,
    evaluate,
    literature,
    load_policy,
    read_observation,
)
from gofish_env.go_fish.network.design import RankShared
from gofish_env.learn import Config, RankSharedNetwork
from gofish_env.learn.built_in import BuiltInLearner
from gofish_env.learn.config import with_defaults
from gofish_env.learn.learner import Learner
from gofish_env.learn.objective import Minibatch
from gofish_env.learn.rollouts import Rollout
from tests.support import SAMPLES, some_legal, turns_in

DESIGNS = [
    {},
    {"observation": "recent", "width": 7},
    {"observation": "summary", "depth": 3, "width": 40},
    {"depth": 2, "attention": True, "belief": False},
]


def scrambled(rules, **design):
    torch.manual_seed(0)
    network = RankSharedNetwork(rules, **{"width": 16} | design)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.6 / weights.shape[-1] ** 0.5)
    return network


def mid_game(rules, observation="tracked"):
    batch = GameBatch(rules, 400, seed=0, observation=observation)
    step = batch.reset()
    for _ in range(25):
        step = batch.step(some_legal(*step[:2]))
    return batch, step


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    "rules",
    [Rules(2), Rules.preset("pairs", 5), Rules(3, num_ranks=6, hand_size=3, end="first_out")],
)
def test_the_saved_policy_gives_the_same_probabilities_without_torch(rules, design, tmp_path):
    network = scrambled(rules, **design)
    network.save(tmp_path / "policy.npz")
    policy = load_policy(tmp_path / "policy.npz")
    batch, step = mid_game(rules, policy.encoding)
    logits, _ = network(torch.tensor(step.observation))
    expected = logits.masked_fill(torch.tensor(step.action_mask) == 0, -np.inf).softmax(-1)
    turns = turns_in(batch, policy)
    np.testing.assert_allclose(policy.probabilities(turns), expected.detach(), atol=1e-4)


@pytest.mark.parametrize("design", DESIGNS)
def test_renaming_the_ranks_renames_the_logits_and_keeps_the_value(design):
    rules, encoding = Rules(4), design.get("observation", "tracked")
    network, order = scrambled(rules, **design), torch.randperm(13)
    observation = torch.tensor(mid_game(rules, encoding)[1].observation)
    fields = read_observation(observation, rules, encoding).values()
    parts = [(f[..., order] if f.shape[-1] == 13 else f).reshape(400, -1) for f in fields]
    (logits, value), (renamed, same_value) = network(observation), network(torch.cat(parts, 1))
    torch.testing.assert_close(renamed.view(400, 3, 13), logits.view(400, 3, 13)[..., order])
    torch.testing.assert_close(same_value, value)
    assert logits.std(dim=1).min() > 0.01


@pytest.mark.parametrize(
    ("rules", "design"),
    [
        *product([Rules(2), Rules(4, num_ranks=9)], DESIGNS[:3]),
        (literature.Rules(), {"observation": "summary", "depth": 2, "width": 20}),
    ],
)
def test_the_compiled_gradient_is_that_of_ppo_loss_and_both_follow_the_textbook(rules, design):
    network = scrambled(rules, **design)
    step, random = mid_game(rules, network.design.encoding)[1], np.random.default_rng(0)
    seen, masks = (np.tile(each, (2, 1))[:677] for each in step[:2])
    before, advantages, returns = random.normal(size=(3, 677)).astype(np.float32)
    before = before / 3 - np.log(masks.sum(1), dtype=np.float32)  # Some ratios will be clipped.
    moves = {"observation": seen, "action_mask": masks, "action": some_legal(seen, masks)}
    moves |= {"log_prob": before, "advantage": advantages, "returns": returns}

    logits, values = network(torch.tensor(seen), torch.tensor(masks))
    asks = torch.distributions.Categorical(logits=logits)
    actions, before, advantages, returns = map(torch.tensor, list(moves.values())[2:])
    ratio = (asks.log_prob(actions) - before).exp()
    parts = {
        "train/policy_gain": torch.min(ratio * advantages, ratio.clamp(0.8, 1.2) * advantages),
        "train/value_loss": (values - returns) ** 2,
        "train/entropy": asks.entropy(),
        "train/approx_kl": ratio - 1 - ratio.log(),
        "train/clip_fraction": abs(ratio - 1) > 0.2,
    }
    gain, value_loss, entropy, *_ = parts.values()
    (0.7 * value_loss - gain - 0.3 * entropy).sum().backward()
    right = torch.cat([each.grad.flatten() for each in network.parameters()])

    config = with_defaults(Config(tables=[rules], observation=network.design.encoding))
    learner = BuiltInLearner(network, config, None, "cpu")
    rollout = Rollout({name: column[None] for name, column in moves.items()}, *[None] * 5)
    settings = {"rules": rules, "clip": 0.2, "entropy_weight": 0.3, "value_weight": 0.7}
    minibatch = Minibatch(rollout, np.arange(677), settings)
    for found in learner.gradient(minibatch), Learner.gradient(learner, minibatch):
        np.testing.assert_allclose(found.flat, right, rtol=1e-3, atol=1e-5 * abs(right).max())
        assert found.figures == pytest.approx({k: v.sum().item() for k, v in parts.items()}, 1e-3)
    played_logits, played_values, _ = learner.actor(rules).forward(seen, masks, None)
    np.testing.assert_allclose(played_logits[masks > 0], logits.detach()[masks > 0], atol=1e-4)
    np.testing.assert_allclose(played_values, values.detach(), atol=1e-4)


@pytest.mark.parametrize(("bot", "rules"), [("champion", "pairs"), ("adept", "literature")])
def test_a_trained_bot_of_either_game_is_a_module_with_its_probabilities(bot, rules):
    network, policy = RankSharedNetwork.load(bot, rules), load_policy(bot, rules=rules)
    batch = GameBatch(rules, 9, seed=0, observation="summary")
    seen, masks = map(torch.tensor, batch.reset()[:2])
    logits, values, activations = network.with_activations(seen, masks)
    right = policy.probabilities(turns_in(batch, policy))
    np.testing.assert_allclose(logits.softmax(1).detach(), right, atol=1e-4)
    assert activations.keys() == network.layers.keys() and values.shape == (9,)
    assert not network.design.idle_penalty
    with pytest.raises(ValueError, match="give the rules as rules="):
        network(seen, batch.rules)


def test_the_network_can_be_mapped_over_a_batch_as_torchrl_does():
    network, seen = (
        scrambled(Rules()),
        torch.tensor(mid_game(Rules())[1].observation).view(4, 100, -1),
    )
    torch.testing.assert_close(torch.vmap(network)(seen), network(seen))


@pytest.mark.parametrize("argmax", [False, True])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_network_plays_the_same_inside_the_step_as_when_it_is_called(design, argmax):
    inside = load_policy(scrambled(Rules(3), **design), argmax=argmax)

    class Called(Policy):
        encoding, act = inside.encoding, staticmethod(inside.act)

    first, second = (evaluate(each, "memory", 3, games=60) for each in (inside, Called()))
    assert (first.asks, first.hits, first.book_margin) == (
        second.asks,
        second.hits,
        second.book_margin,
    )


@pytest.mark.parametrize(("weight", "message"), [(np.nan, "weights that"), (1e30, "logits that")])
def test_a_network_that_has_diverged_is_refused(weight, message):
    network = scrambled(Rules())
    for layer in network.parameters():
        torch.nn.init.constant_(layer, weight)
    with pytest.raises(PolicyError, match=f"{message} are not finite"):
        evaluate(network.as_policy(), games=4)


@pytest.mark.parametrize(
    "saved", ["champion-v0", SAMPLES / "policy-v1.npz", SAMPLES / "run-v1/model.zip"]
)
def test_a_saved_network_is_loaded_to_train_further(saved):
    network = RankSharedNetwork.load(saved)
    game = gofish_env.Game(network.rules or Rules(), seed=0)
    choices = [
        [gofish_env.choose(each, game, seed) for seed in range(20)] for each in (network, saved)
    ]
    assert choices[0] == choices[1] and all(each.requires_grad for each in network.parameters())
    with pytest.raises(PolicyError, match="memory is no rank-shared network"):
        RankSharedNetwork.load("memory")


def test_the_layers_keep_the_order_that_saved_optimizers_depend_on():
    network = RankSharedNetwork(depth=2)
    assert list(network.layers.state_dict()) == list(RankShared(depth=2).shapes())
    assert list(network.layers)[:3] == ["ask", "ask_from_opponent", "rank"]


def test_a_network_that_computes_more_than_its_weights_say_is_not_scored_by_them():
    class Contrary(RankSharedNetwork):
        def forward(self, *inputs):
            logits, values = super().forward(*inputs)
            return -logits, values

    hooked = RankSharedNetwork()
    hooked.register_forward_hook(lambda module, given, outputs: outputs)
    for network in Contrary(), hooked:
        with pytest.raises(PolicyError, match="its own forward"):
            evaluate(network, games=2)


def test_the_stored_network_of_version_2_keeps_its_way_of_choosing():
    assert load_policy(SAMPLES / "policy-v2.npz").action_selection == "argmax"
    with pytest.raises(PolicyError, match="Go Fish"):
        evaluate(SAMPLES / "policy-v2.npz", rules="literature")
