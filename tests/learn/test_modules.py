"""A user's torch module in the trainer, and as `policy.onnx`."""

import json
import pickle
from functools import partial

import numpy as np
import onnx
import onnx.parser
import pytest
import torch
from torch import nn

from gofish_env import GameBatch, PolicyError, Rules, evaluate, load_policy
from gofish_env.learn import sweep, train
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.settings import resolve_config
from tests.learn.test_runs import stopped_at
from tests.support import SAMPLES, python, some_legal, turns_in

TINY = {"opponents": "memory", "steps": 512, "num_games": 16, "horizon": 8, "quiet": True}
TINY["minibatches"] = 2
pytestmark = pytest.mark.usefixtures("short_curves")


class Linear(nn.Module):
    """`change` takes the module and its outputs, and returns others."""

    def __init__(self, observation_space, action_space, change=None):
        super().__init__()
        self.layer, self.change = nn.LazyLinear(int(action_space.n) + 1), change

    def forward(self, observation, action_mask):
        out = self.layer(observation.flatten(1) / 8)
        outputs = out[:, 1:], out[:, 0]
        return self.change(self, *outputs) if self.change else outputs


class Lstm(nn.Module):
    """It has a state in two parts, which it learns the start of. It may drop some inputs."""

    def __init__(self, observation_space, action_space, dropout=0.0):
        super().__init__()
        self.first, self.dropout = nn.Parameter(torch.randn(8)), nn.Dropout(dropout)
        self.cell = nn.LSTMCell(observation_space.shape[0], 8)
        self.head = nn.Linear(8, action_space.n + 1)

    def initial_state(self, batch):
        return self.first.expand(batch, -1), torch.zeros(batch, 8)

    def forward(self, observation, action_mask, state):
        state = self.cell(self.dropout(observation / 8), state)
        out = self.head(state[0])
        return out[:, 1:].masked_fill(~action_mask, -torch.inf), out[:, 0], state


def assert_alike(exported, trained):
    """Over several turns, so that a recurrent state is passed on."""
    batch = GameBatch(trained.training_rules, 9, 1, observation=trained.encoding, keep_games=True)
    step, memories = batch.reset(), np.zeros((2, 9, trained.memory_size), np.float32)
    for _ in range(4):
        found = []
        for policy, memory in zip((exported, trained), memories, strict=True):
            turns = turns_in(batch, policy)
            turns.memory = memory.copy()
            found.append(policy.probabilities(turns))
            memory[:] = turns.memory
        np.testing.assert_allclose(*found, atol=1e-5)
        step = batch.step(some_legal(*step[:2]))


def test_the_example_mlp_learns():
    table = {"opponents": "random", "num_players": 4, "num_games": 64}
    policy = train(network="mlp", **table, steps=30_000, quiet=True)
    assert evaluate(policy, "random", games=600).interval[0] > 0.5


@pytest.mark.slow
def test_a_recurrent_run_resumes_exactly_and_leaves_a_policy_that_plays_as_torch_does(
    tmp_path, monkeypatch
):
    network = partial(Lstm, dropout=0.2)
    settings = TINY | {"network": network, "opponents": ["self", "past"], "num_players": 3}
    whole = train(**settings)
    with monkeypatch.context() as patch:  # The trial before training is tested below.
        patch.setattr(type(whole), "exported", lambda policy: None)
        stopped_at(256, monkeypatch, out=tmp_path, **settings)
    with pytest.raises(ValueError, match="cannot be imported: give it again"):
        train(out=tmp_path, resume=True)
    train(out=tmp_path, resume=True, network=network, quiet=True)
    weights = torch.load(tmp_path / "weights.pt")
    torch.testing.assert_close(weights, whole.module.state_dict(), rtol=0, atol=0)
    assert_alike(load_policy(tmp_path), whole)
    assert b"test_modules.py" not in (tmp_path / "policy.onnx").read_bytes()
    again = train(**settings | {"start_from": tmp_path, "learning_rate": 0, "seed": 1})
    torch.testing.assert_close(again.module.state_dict(), weights)


@pytest.mark.parametrize("opponents", ["memory", ["self", "memory"]])
def test_an_update_gives_each_seat_the_state_that_it_had_in_play(opponents):
    rules = Rules(3, num_ranks=4, hand_size=2, max_asks=9)
    settings = {"network": Lstm, "opponents": opponents, "rules": rules, "learning_rate": 0}
    trainer = Trainer(*resolve_config(None, settings | {"num_games": 16, "horizon": 5}))
    for _ in range(4):
        assert trainer.update()["train/approx_kl"] < 1e-10


@pytest.mark.parametrize("rules", ["standard", "literature"])
@pytest.mark.parametrize("network", ["mlp", "gru", "transformer"])
def test_each_example_trains_on_each_game(network, rules):
    settings = TINY | {"network": network, "rules": rules, "steps": 128, "curve_games": 1}
    policy = train(**settings)
    assert evaluate(policy, "memory", games=1).illegal_asks == 0


@pytest.mark.slow
@pytest.mark.parametrize("network", ["mlp", "gru", "transformer"])
def test_each_example_is_exported(network, tmp_path):
    policy = train(out=tmp_path, network=network, **TINY)
    assert_alike(load_policy(tmp_path / "policy.onnx"), policy)


@pytest.mark.parametrize(("partners", "learning"), [("self", {0, 2, 4}), ("belief", {0})])
def test_a_learner_plays_its_whole_team_unless_it_is_given_partners(partners, learning):
    settings = {"network": Linear, "rules": "literature", "partners": partners, "num_games": 8}
    ((_, rollout),) = Trainer(*resolve_config(None, settings | {"opponents": "memory"})).play()
    assert set(rollout.places[rollout.real].tolist()) == learning


def nan_in_play(module, logits, value):
    return logits, value * (torch.nan if len(value) == TINY["num_games"] else 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _, x, v: (x, v[:, None]), r"value must have the shape \[batch\].*not \[23, 1\]"),
        (lambda _, x, v: (x[:, 1:], v), r"logits must have the shape \[batch, actions\]"),
        (lambda _, x, v: x, r"must return \(logits, value\)"),
        (lambda _, x, v: (x * torch.nan, v), "the network .* fails: its term 'total' is nan"),
        (lambda _, x, v: (x.detach(), v.detach()), "has no gradient"),
        (nan_in_play, "after step 0: there is a NaN .* in the network's value"),
        (lambda _, x, v: (x, (v - v).sqrt()), "after step 0: .* gradient of layer.weight"),
    ],
)
def test_a_wrong_shape_or_a_nan_is_named_where_it_first_shows(change, message):
    with pytest.raises(ValueError, match=message):
        train(network=partial(Linear, change=change), **TINY)


@pytest.mark.slow
def test_a_module_that_cannot_be_exported_is_told_so_first_and_keeps_its_weights(tmp_path):
    network = partial(Linear, change=lambda _, x, v: (x if v.sum() > 0 else -x, v))
    with pytest.warns(match="cannot be exported") as caught:
        done = sweep(seeds=[0, 1], out=tmp_path, network=network, games=1, **TINY | {"steps": 64})
    assert len(caught) == len(done.policies) == 2
    assert "layer.weight" in torch.load(tmp_path / "seed-0" / "weights.pt")
    with pytest.raises(PolicyError, match=r"no policy\.onnx"):
        load_policy(tmp_path / "seed-0")


@pytest.mark.slow
def test_an_export_that_would_remember_otherwise_is_refused(tmp_path):
    class Forgetful(Lstm):
        def forward(self, *inputs):
            logits, value, (hidden, cell) = super().forward(*inputs)
            return logits, value, (hidden, cell * (not torch.compiler.is_exporting()))

    with pytest.warns(match="other logits or state"):
        train(network=Forgetful, out=tmp_path, **TINY | {"steps": 64})
    assert not (tmp_path / "policy.onnx").exists()


@pytest.mark.slow
def test_a_module_named_in_a_command_trains_on_workers_and_responds_in_exploit(gofish, tmp_path):
    flags = "--network tests.learn.test_modules:Linear --observation sorted --steps 64 --games 4"
    assert gofish(f"train --out s --seeds 0,1 --workers 2 --opponents self {flags}")[0] == 0
    assert gofish(f"exploit s/seed-0 --seeds 1 --save r.onnx {flags}")[0] == 0
    assert load_policy(tmp_path / "r.onnx").encoding == "sorted"


class Normalised(Linear):
    """It has dropout, a batch norm that learns, and another that is frozen."""

    def __init__(self, observation_space, action_space):
        super().__init__(observation_space, action_space)
        self.frozen = nn.LazyBatchNorm1d(affine=False).eval()
        self.body = nn.Sequential(self.frozen, nn.LazyBatchNorm1d(), nn.Dropout(0.5))

    def forward(self, observation, action_mask):
        return super().forward(8 * self.body(observation), action_mask)


def test_dropout_and_batch_norm_clip_no_move_and_a_frozen_part_stays_so():
    updates = []
    policy = train(network=Normalised, learning_rate=0, callback=updates.append, **TINY)
    assert updates[0].figures["train/approx_kl"] < 1e-10
    assert max(each.figures["train/clip_fraction"] for each in updates) < 0.1
    frozen, learning, _ = policy.module.body
    assert not frozen.running_mean.any() and learning.running_mean.any()


def test_batch_norm_in_a_recurrent_module_is_never_handed_one_row():
    class Recurrent(Lstm):
        def __init__(self, *spaces):
            super().__init__(*spaces)
            self.dropout = nn.LazyBatchNorm1d()

    policy = train(network=Recurrent, **TINY | {"num_games": 3, "minibatches": 8, "steps": 64})
    assert policy.module.dropout.running_mean.any()


class Centred(Linear):
    """It learns the mean observation, and keeps it in one of several ways."""

    def __init__(self, observation_space, action_space, kept):
        super().__init__(observation_space, action_space)
        if kept in ("buffer", "passing buffer"):
            self.register_buffer("centre", torch.zeros(()), persistent=kept == "buffer")
        else:
            self.centre = torch.zeros(()) if kept == "tensor" else 0.0

    def forward(self, observation, action_mask):
        if self.training:
            self.centre += observation.mean().item()
        return super().forward(observation - self.centre, action_mask)


class CentredWithExtraState(Centred):
    def get_extra_state(self):
        return {"centre": self.centre}

    def set_extra_state(self, state):
        self.centre = state["centre"]


@pytest.mark.parametrize("kept", ["passing buffer", "tensor", "number"])
def test_a_module_that_learns_something_outside_its_state_dict_is_refused_at_once(kept):
    updates, network = [], partial(Centred, kept=kept)
    with pytest.raises(ValueError, match="keep it in a persistent buffer"):
        train(network=network, callback=updates.append, **TINY | {"steps": 10**6})
    assert not updates


class Halved(Linear):
    def __init__(self, observation_space, action_space):
        super().__init__(observation_space, action_space)
        self.layer = nn.Linear(observation_space.shape[0], action_space.n + 1, dtype=torch.bfloat16)

    def forward(self, observation, action_mask):
        return super().forward(observation.bfloat16(), action_mask)


class Sparse(Linear):
    def __init__(self, observation_space, action_space):
        super().__init__(observation_space, action_space)
        self.counts = nn.Embedding(5, 2, sparse=True)

    def forward(self, observation, action_mask):
        return super().forward(self.counts(observation[:, :13].long()), action_mask)


@pytest.mark.usefixtures("no_export")
@pytest.mark.parametrize(
    "network",
    [
        partial(Centred, kept="buffer"),
        partial(CentredWithExtraState, kept="number"),
        partial(Lstm, dropout=0.2),
        Halved,
        Sparse,
    ],
)
def test_a_module_of_any_kind_trains_and_resumes_exactly(network, tmp_path, monkeypatch):
    settings = TINY | {"network": network, "opponents": ["self", "past"], "steps": 384}
    whole = train(**settings).module.state_dict()
    stopped_at(256, monkeypatch, out=tmp_path, **settings)
    resumed = train(out=tmp_path, resume=True, network=network, quiet=True).module.state_dict()
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
    assert whole.get("centre", 1) and whole.get("_extra_state", {"centre": 1})["centre"]


def test_extra_state_that_needs_pickle_is_refused():
    class Pickled(Linear):
        def get_extra_state(self):
            return Rules()

    with pytest.raises(ValueError, match="get_extra_state must return tensors and plain values"):
        train(network=Pickled, **TINY)


def squeezed(module, logits, value):
    return logits, value[:, None].squeeze()


def test_a_value_that_is_squeezed_serves_a_batch_of_one():
    policy = train(network=partial(Linear, change=squeezed), **TINY | {"num_games": 1, "steps": 64})
    assert evaluate(policy, games=2).illegal_asks == 0


@pytest.mark.slow
def test_a_squeezed_value_is_exported_and_a_missing_operator_is_named(tmp_path):
    policy = train(network=partial(Linear, change=squeezed), **TINY)
    policy.save(tmp_path / "a.onnx")
    assert_alike(load_policy(tmp_path / "a.onnx"), policy)
    doubles = partial(Linear, change=lambda _, x, v: (nn.functional.elu(x.double()), v))
    with pytest.raises(ValueError, match="implementation for Elu"):
        train(network=doubles, **TINY).save(tmp_path / "b.onnx")


def test_the_transformer_reads_a_history_that_holds_a_whole_game():
    policy = train(network="transformer", **TINY | {"steps": 64})
    batch = GameBatch(num_games=100, seed=0, observation=policy.encoding)
    step = batch.reset()
    for _ in range(60):
        step = batch.step(some_legal(*step[:2]))
        assert not step.observation[:, -1].any()  # The last row is still padding.


def hand_made(path, about=None, batch="batch", inputs="", width=13):
    """A model that prefers the ranks that it holds most of."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["": 18]>
        hand (float[{batch}, 85] observation{inputs}) => (float[{batch}, {width}] logits)
        <int64[1] start = {{0}}, int64[1] end = {{{width}}}, int64[1] axis = {{1}}>
        {{ logits = Slice(observation, start, end, axis) }}
    """)
    declared = {
        "format": "gofish-onnx",
        "version": 1,
        "rules": "standard",
        "observation": "tracked",
    }
    if about is not False:
        onnx.helper.set_model_props(model, {"gofish_env": json.dumps(declared | (about or {}))})
    onnx.save(model, path)
    return path


def test_any_model_that_keeps_the_contract_plays(tmp_path):
    policy = pickle.loads(pickle.dumps(load_policy(hand_made(tmp_path / "a.onnx"))))
    batch = GameBatch(num_games=5, seed=0)
    step = batch.reset()
    weights = np.exp(step.observation[:, :13]) * step.action_mask
    right = weights / weights.sum(1, keepdims=True)
    np.testing.assert_allclose(policy.probabilities(turns_in(batch, policy)), right, atol=1e-6)
    with pytest.raises(PolicyError, match="made for standard, 2 players"):
        evaluate(policy, num_players=3)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"about": False}, "metadata has no 'gofish_env'"),
        ({"about": {"version": 99}}, "newer"),
        ({"about": {"actionselection": "argmax"}}, "did you mean 'action_selection'"),
        ({"about": {"observation": "sorted"}}, "does not run"),
        ({"batch": 1}, "batch of 3"),
        ({"inputs": ", float[batch] x"}, "may be only observation"),
        ({"width": 12}, r"logits has shape \(1, 12\)"),
    ],
)
def test_a_model_that_breaks_the_contract_is_refused(fault, message, tmp_path):
    with pytest.raises(PolicyError, match=message):
        load_policy(hand_made(tmp_path / "a.onnx", **fault))


def test_a_damaged_model_is_refused(tmp_path):
    (tmp_path / "a.onnx").write_text("hello")
    with pytest.raises(PolicyError, match="onnxruntime cannot load it"):
        load_policy(tmp_path / "a.onnx")


@pytest.mark.slow
def test_the_stored_recurrent_model_plays_with_no_torch():
    code = f"""
import sys, gofish_env
result = gofish_env.evaluate({str(SAMPLES / "policy-v1.onnx")!r}, "memory", games=4)
print(result.rules.num_players, result.illegal_asks, "torch" in sys.modules)
"""
    assert python("-c", code) == "3 0 False\n"


@pytest.mark.usefixtures("no_export")
def test_a_resume_keeps_a_finished_runs_files_and_refuses_an_edited_module(tmp_path, monkeypatch):
    sweep(seeds=[0, 1], out=tmp_path, network=Linear, games=1, **TINY | {"steps": 128})

    def files():
        return {p: p.stat().st_mtime_ns for p in tmp_path.glob("seed-*/**/[!.]*") if p.is_file()}

    before = files()
    assert train(out=tmp_path / "seed-0", resume=True).name == str(tmp_path / "seed-0")
    forward = Linear.forward
    monkeypatch.setattr(Linear, "forward", lambda self, x, mask: forward(self, x.tanh(), mask))
    with pytest.raises(ValueError, match="no longer computes what it did"):
        train(out=tmp_path / "seed-0", resume=True, steps=256)
    with pytest.raises(ValueError, match="no longer computes what it did"):
        sweep(seeds=[2], out=tmp_path, resume=True)
    assert files() == before
