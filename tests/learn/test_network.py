import numpy as np
import pytest
import torch

from gofish_env import GameBatch, Rules, load_policy, read_observation
from gofish_env.learn import RankSharedNetwork
from tests.support import some_legal, turns_in

DESIGNS = [{}, {"observation": "recent"}, {"depth": 2, "attention": True, "belief": False}]


def scrambled(rules, **design):
    torch.manual_seed(0)
    network = RankSharedNetwork(rules, width=16, **design)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.2)
    return network


def mid_game(rules, observation="tracked"):
    batch = GameBatch(rules, 400, seed=0, observation=observation)
    step = batch.reset()
    for _ in range(25):
        step = batch.step(some_legal(*step[:2]))
    return batch, step


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("rules", [Rules(2), Rules.preset("pairs", 5)])
def test_the_saved_policy_gives_the_same_probabilities_in_numpy(rules, design, tmp_path):
    network = scrambled(rules, **design)
    network.save(tmp_path / "policy.npz")
    policy = load_policy(tmp_path / "policy.npz")
    batch, step = mid_game(rules, policy.encoding)
    logits, _ = network(torch.tensor(step.observation))
    expected = logits.masked_fill(torch.tensor(step.action_mask) == 0, -np.inf).softmax(-1)
    turns = turns_in(batch, policy)
    np.testing.assert_allclose(policy.probabilities(turns), expected.detach(), atol=1e-5)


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
