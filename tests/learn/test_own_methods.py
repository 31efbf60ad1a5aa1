"""A researcher's own loss, critic, reward and callback."""

import random
from dataclasses import replace
from functools import partial

import numpy as np
import onnx
import pytest
import torch
from torch import nn
from torch.nn.functional import mse_loss

from gofish_env import (
    Game,
    PolicyError,
    Rules,
    Worlds,
    choose,
    evaluate,
    load_policy,
    read_observation,
)
from gofish_env.learn import RankSharedNetwork, ppo_loss, sweep, train
from gofish_env.learn.ppo import Trainer
from gofish_env.learn.settings import resolve_config
from gofish_env.nets.runner import SavedNetwork
from tests.learn.test_modules import TINY, Linear, Lstm
from tests.learn.test_runs import curve_of, logged, stopped_at

pytestmark = pytest.mark.usefixtures("short_curves")


def trainer_of(**settings):
    usual = {name: value for name, value in TINY.items() if name != "quiet"}
    return Trainer(*resolve_config(None, usual | settings))


def plain_loss(network, batch):
    return ppo_loss(*network(batch.observation, batch.action_mask), batch)


def belief_loss(network, batch, weight=0.3):
    belief = mse_loss(network.guess(batch.observation), batch.hidden_hands.flatten(1))
    batch.log["moves"] = len(batch.action)
    return {"ppo": plain_loss(network, batch), "belief": weight * belief}


def hit_bonus(transitions, bonus=0.1):
    rewards = transitions.rewards.copy()
    for game, events in enumerate(transitions.events):
        for event in events:
            rewards[game, event.seat] += bonus * (event.kind == "ask" and event.count > 0)
    return rewards


class Heads:
    """A centralised critic and a belief head, for two players of Go Fish."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.judge, self.hands = nn.LazyLinear(1), nn.LazyLinear(26)

    def critic(self, state):
        return self.judge(state / 8)[:, 0]

    def guess(self, observation):
        return self.hands(observation / 8)


class LinearWithHeads(Heads, Linear):
    pass


class LstmWithHeads(Heads, Lstm):
    pass


class BuiltInWithHeads(Heads, RankSharedNetwork):
    pass


class BuiltInWithCritic(BuiltInWithHeads):
    def __init__(self, rules, **design):
        super().__init__(rules, **design)
        del self.hands


@pytest.mark.parametrize("network", [None, BuiltInWithCritic, Linear, Lstm])
def test_ppo_loss_given_as_an_argument_trains_as_the_default_does(network):
    default, given = (
        trainer_of(network=network, loss=loss, value_weight=0.3) for loss in (None, plain_loss)
    )
    figures = given.update()
    assert figures.pop("loss/total") and default.update() == pytest.approx(figures, abs=1e-5)
    torch.testing.assert_close(given.learner.weights, default.learner.weights, atol=1e-3, rtol=0)


@pytest.mark.parametrize("rules", ["standard,num_players=3", "literature"])
def test_a_batch_has_every_hand_and_the_state_from_the_movers_seat(rules):
    batches = []

    def spy(network, batch):
        batches.append(batch)
        return plain_loss(network, batch)

    trainer = trainer_of(
        network=Linear, loss=spy, rules=rules, opponents="self", observation="tracked"
    )
    trainer.update(), trainer.update()  # The second has moves that were carried over.
    for batch in batches:
        seen = read_observation(batch.observation, rules)
        state = read_observation(batch.state, rules, "state")
        assert torch.equal(state.pop("hands"), batch.hidden_hands)
        assert torch.equal(batch.hidden_hands[:, 0], seen.pop("hand"))
        assert torch.equal(batch.hidden_hands.sum(2), seen["hand_sizes"])
        torch.testing.assert_close(state, seen)
        assert batch.action_mask.gather(1, batch.action[:, None]).all()


def test_a_loss_can_put_a_head_on_a_recurrent_modules_state():
    def loss(network, batch):
        logits, _, (hidden, _) = network(batch.observation, batch.action_mask, batch.memory)
        torch.testing.assert_close(logits, network(batch.observation, batch.action_mask)[0])
        torch.testing.assert_close(logits, network(batch.observation + 0, batch.action_mask)[0])
        belief = mse_loss(network.guess(8 * hidden), batch.hidden_hands.flatten(1))
        return belief + mse_loss(network.critic(batch.state), batch.returns)

    trainer = trainer_of(network=LstmWithHeads, loss=loss)
    before = trainer.learner.state()
    trainer.update()
    moved = {name for name, now in trainer.learner.state().items() if (now != before[name]).any()}
    assert {name.partition(".")[0] for name in moved} == {"first", "cell", "hands", "judge"}


@pytest.mark.parametrize("network", [LinearWithHeads, LstmWithHeads, BuiltInWithHeads])
def test_the_critic_gives_the_values_for_advantages_and_for_the_loss(network):
    trainer = trainer_of(network=network, loss=belief_loss, learning_rate=0, opponents="self")
    collected = trainer.play()
    rollout = collected[0][1]
    moves = rollout.rows(np.flatnonzero(rollout.usable))
    values = trainer.learner.module.critic(torch.tensor(moves["state"])).detach().numpy()
    np.testing.assert_allclose(moves["returns"] - moves["advantage"], values, atol=1e-5)
    value_loss = trainer.learn(collected)["train/value_loss"]
    assert value_loss == pytest.approx(np.mean((values - moves["returns"]) ** 2), 1e-3)


@pytest.mark.parametrize("network", [LinearWithHeads, BuiltInWithHeads])
def test_values_that_were_left_to_a_critic_are_refused_in_a_search(network):
    policy = train(network=network, loss=belief_loss, **TINY)
    with pytest.raises(PolicyError, match="has learned no values"):
        Worlds([Game(seed=0)]).values(policy)


def test_a_game_that_is_cut_off_is_worth_the_critics_value():
    class Constant(LinearWithHeads):
        def critic(self, state):
            return 0 * super().critic(state) + 0.5

    rules = Rules(max_asks=3)
    ((_, rollout),) = trainer_of(
        network=Constant, loss=belief_loss, rules=rules, reward="win"
    ).play()
    assert rollout.ended.any() and (rollout.moves["returns"][rollout.usable] == 0.5).all()


@pytest.mark.parametrize("in_forward", [True, False])
def test_a_layer_or_method_called_critic_is_a_centralised_one_unless_forward_uses_it(in_forward):
    class Net(Linear):
        def __init__(self, observations, actions, state_space):
            super().__init__(observations, actions)
            size = (observations if in_forward else state_space).shape[0]
            self.critic = nn.Sequential(nn.Linear(size, 1), nn.Flatten(0))

        def forward(self, observation, action_mask):
            logits, value = super().forward(observation, action_mask)
            return logits, self.critic(observation) if in_forward else value

    class WithMethod(Net):
        def __init__(self, *spaces, state_space):
            super().__init__(*spaces, state_space)
            self.layers = self._modules.pop("critic")

        def critic(self, rows):
            return self.layers(rows)

    for network in Net, WithMethod:
        assert trainer_of(network=network).learner.has_critic != in_forward


def assert_blind(policy):
    """Seat 0's first ask is the same in twin deals, which differ in every card that it lacks."""
    deck = Game(Rules(), seed=3).deck
    twin, hidden = list(deck), [n for n in range(52) if n % 2 or n >= 14]
    for place, other in zip(hidden, reversed(hidden), strict=True):
        twin[place] = deck[other]
    games = [Game(Rules(), deck=each) for each in (deck, twin)]
    assert (games[0].hands[1] != games[1].hands[1]).any() and games[0].current == 0
    asks = [[choose(policy, game, seed) for seed in range(30)] for game in games]
    assert asks[0] == asks[1] and len(set(asks[0])) > 1


@pytest.mark.parametrize("network", [LinearWithHeads, LstmWithHeads, BuiltInWithHeads])
def test_no_hidden_card_reaches_the_policy_or_a_snapshot(network):
    trainer = trainer_of(network=network, loss=belief_loss, opponents="past")
    trainer.update(), trainer.update()
    for policy in trainer.policy(), trainer.opponents.snapshots[-1]:
        assert_blind(policy)


@pytest.mark.slow
def test_the_export_has_no_head_and_sees_no_hidden_card(tmp_path):
    train(network=LinearWithHeads, loss=belief_loss, out=tmp_path, **TINY)
    graph = onnx.load(tmp_path / "policy.onnx").graph
    assert [each.name for each in graph.input] == ["observation", "action_mask"]
    assert not [x.name for x in graph.initializer if "judge" in x.name or "hands" in x.name]
    assert_blind(load_policy(tmp_path))


@pytest.mark.usefixtures("no_export")
@pytest.mark.parametrize("network", [LinearWithHeads, LstmWithHeads, BuiltInWithHeads])
def test_a_whole_method_resumes_exactly_and_logs_its_terms(network, tmp_path, monkeypatch):
    method = {"network": network, "loss": belief_loss, "reward": hit_bonus}
    settings = TINY | method | {"opponents": ["self", "past"], "steps": 384, "discount": 0.9}
    train(out=tmp_path / "whole", **settings)
    stopped_at(256, monkeypatch, out=tmp_path / "cut", **settings)
    train(out=tmp_path / "cut", resume=True, quiet=True)  # All three are imported by name.
    weights = [torch.load(tmp_path / name / "weights.pt") for name in ("whole", "cut")]
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    for tag in "loss/ppo", "loss/belief", "train/moves", "train/entropy":
        assert logged(tmp_path / "cut", tag) == [128, 256, 384]


def test_a_resume_refuses_an_edited_loss_critic_or_reward(tmp_path, monkeypatch):
    def method(weight=0.3, bonus=0.1, detach=False, late_weight=0.3):
        def loss(network, batch):
            terms = belief_loss(network, batch, weight if batch.progress < 0.6 else late_weight)
            terms["belief"] = halfway(terms["belief"]) if detach else terms["belief"]
            return terms

        return {"loss": loss, "reward": lambda transitions: hit_bonus(transitions, bonus)}

    def halfway(term):
        """The same number, with half the gradient."""
        return (term + term.detach()) / 2

    def resume(**edit):
        train(out=tmp_path, resume=True, steps=256, quiet=True, **method(**edit))

    train(out=tmp_path, network=BuiltInWithHeads, **method(), **TINY | {"steps": 128})
    for part, edit in (
        ("loss", {"weight": 0.31}),
        ("loss", {"detach": True}),
        ("loss", {"late_weight": 9}),
        ("reward", {"bonus": 0.2}),
    ):
        with pytest.raises(ValueError, match=f"the {part} no longer computes what it did"):
            resume(**edit)
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="the critic no longer"):
        patch.setattr(Heads, "critic", lambda self, state: self.judge(state)[:, 0])
        resume()
    with pytest.raises(ValueError, match="loss <loss> cannot be imported: give it again"):
        train(out=tmp_path, resume=True)
    with pytest.raises(ValueError, match="has loss <loss>, and cannot resume with"):
        train(out=tmp_path, resume=True, loss=plain_loss)
    resume()


def test_a_subclass_of_the_built_in_network_starts_from_a_bot_and_is_saved_as_one(tmp_path):
    method = TINY | {"network": BuiltInWithHeads, "loss": belief_loss, "steps": 128}
    policy = train(start_from="champion", learning_rate=0, out=tmp_path / "a", **method)
    champion = load_policy("champion", rules="standard")
    assert isinstance(policy, SavedNetwork)
    without_values = champion.weights | {"value.weight": 0}  # The subclass has a critic.
    np.testing.assert_equal(load_policy(tmp_path / "a").weights, without_values)
    again = trainer_of(start_from=tmp_path / "a", loss=belief_loss, seed=1).learner.state()
    torch.testing.assert_close(again, torch.load(tmp_path / "a" / "weights.pt"))


def test_a_subclass_comes_back_with_its_trained_heads(tmp_path):
    policy = train(network=BuiltInWithHeads, loss=belief_loss, out=tmp_path, **TINY)
    trained = torch.load(tmp_path / "weights.pt")
    torch.testing.assert_close(policy.module.state_dict(), trained)
    for source in policy, tmp_path, tmp_path / "policy.npz":
        torch.testing.assert_close(BuiltInWithHeads.load(source).state_dict(), trained)
    assert not hasattr(RankSharedNetwork.load(tmp_path), "hands")


def test_code_that_draws_from_any_global_generator_resumes_exactly(tmp_path):
    def noisy(transitions):
        noise = np.random.normal() + random.random() + torch.rand(()).item()  # noqa: NPY002
        return transitions.rewards + noise * transitions.action[:, None]

    whole = train(reward=noisy, **TINY)
    train(reward=noisy, out=tmp_path, callback=lambda update: update.stop(), **TINY)
    resumed = train(reward=noisy, out=tmp_path, resume=True, quiet=True)
    np.testing.assert_equal(resumed.weights, whole.weights)


def test_a_term_may_start_late():
    def loss(network, batch):
        late = belief_loss(network, batch)["belief"] if batch.progress > 0.6 else torch.tensor(0.0)
        return {"ppo": plain_loss(network, batch), "late": late}

    updates = []
    train(network=LinearWithHeads, loss=loss, callback=updates.append, **TINY)
    assert updates[0].figures["loss/late"] == 0 < updates[-1].figures["loss/late"]


def test_a_callbacks_error_is_one_line_in_a_command(gofish):
    code, _, err = gofish("train --steps 64 --curve-games 2 --callback math:sqrt")
    assert code == 1 and "error: the callback math:sqrt fails: TypeError" in err


def test_a_loss_trains_the_built_in_network_at_several_tables():
    met = set()

    def loss(network, batch):
        met.add((batch.rules.num_players, batch.hidden_hands.shape[1]))
        return plain_loss(network, batch)

    assert train(loss=loss, num_players=[2, 4], **TINY).training_rules is None
    assert met == {(2, 2), (4, 4)}
    assert train(network=RankSharedNetwork, num_players=[2, 4], **TINY).training_rules is None


def test_a_method_trains_where_claims_come_out_of_turn():
    def reward(transitions):
        claims = [[each.kind == "claim" for each in events] for events in transitions.events]
        return transitions.rewards + np.array(list(map(sum, claims)))[:, None]

    method = {"network": BuiltInWithCritic, "loss": plain_loss, "reward": reward}
    assert trainer_of(rules="club", learning_rate=0, **method).update()["train/approx_kl"] < 1e-8


def test_a_sweep_and_exploit_take_a_method(gofish, tmp_path):
    seen = []
    method = {"network": BuiltInWithHeads, "loss": belief_loss, "reward": hit_bonus, "steps": 128}
    done = sweep(seeds=[0, 1], out="s", games=1, callback=seen.append, **TINY | method)
    assert len(done.policies) == len(seen) == 2 and "loss/belief" in seen[0].figures
    flags = f"--network {__name__}:BuiltInWithHeads --loss {__name__}:belief_loss --steps 64"
    code, out, _ = gofish(f"exploit s/seed-0 --seeds 1 --games 2 --save r.npz {flags}")
    assert code == 0 and "belief_loss" in out and load_policy(tmp_path / "r.npz").design.width == 32


@pytest.mark.parametrize("rules", ["standard,num_ranks=5,hand_size=3", "literature,num_players=4"])
def test_a_reward_gets_each_event_once_and_what_it_pays_reaches_that_seat(rules):
    seen = []

    def reward(transitions):
        seen.append(transitions)
        return (
            np.eye(transitions.rewards.shape[1])[transitions.seat] * (1 + transitions.seat)[:, None]
        )

    settings = {"opponents": "self", "num_games": 2, "horizon": 150, "discount": 0}
    trainer = trainer_of(rules=rules, reward=reward, **settings)
    seen.clear()
    ((_, rollout),) = trainer.play()
    own = slice(-len(seen), None)
    seats = np.array([each.seat for each in seen])
    usable = rollout.usable[own]
    np.testing.assert_allclose(rollout.moves["returns"][own][usable], 1 + seats[usable], atol=1e-5)
    np.testing.assert_equal([each.observation for each in seen], rollout.moves["observation"][own])

    driver = trainer._rollouts[0].driver
    ends = [step + 1 for step, each in enumerate(seen) if each.ended[0]]
    last_game = [event for each in seen[[0, *ends][-2] : ends[-1]] for event in each.events[0]]
    history = driver.ended.history(0, None)
    assert last_game == history[-len(last_game) :] and last_game[0].kind != "book"
    assert all(event.kind in ("book", "refill") for event in history[: -len(last_game)])


def test_a_reward_that_returns_what_it_is_given_changes_nothing():
    settings = TINY | {"num_players": 3, "opponents": ["self", "memory"]}
    usual, own = train(**settings), train(reward=lambda each: each.rewards, **settings)
    np.testing.assert_equal(own.weights, usual.weights)


def test_the_learner_follows_its_own_reward():
    settings = TINY | {"steps": 8_000, "num_games": 64, "observation": "tracked", "width": 8}
    hits = [
        evaluate(train(reward=partial(hit_bonus, bonus=bonus), **settings), "memory", games=100)
        for bonus in (3, -3)
    ]
    assert hits[0].hits / hits[0].asks > hits[1].hits / hits[1].asks + 0.05


def test_a_callback_logs_and_stops_and_the_run_then_resumes_exactly(tmp_path):
    def callback(update):
        torch.rand(1)
        update.log("mine", evaluate(update.policy(), "random", games=2).win_share)
        if update.steps == 256:
            update.stop()

    train(out=tmp_path, callback=callback, **TINY)
    assert logged(tmp_path, "mine") == [128, 256] and curve_of(tmp_path)[-1].steps == 256
    assert isinstance(load_policy(tmp_path), SavedNetwork)
    np.testing.assert_equal(train(out=tmp_path, resume=True).weights, train(**TINY).weights)


def test_the_gradient_is_clipped_to_its_setting():
    trainer = trainer_of(optimizer="adam", max_grad_norm=1e-3)
    trainer.update()
    assert trainer.learner.weights.grad.norm().item() == pytest.approx(1e-3, 1e-3)


class WideCritic(LinearWithHeads):
    def critic(self, state):
        return self.judge(state)


class DetachedCritic(LinearWithHeads):
    def critic(self, state):
        return super().critic(state).detach()


def without_the_critic(network, batch):
    return belief_loss(network, replace(batch, critic=None))


def logging_a_vector(network, batch):
    batch.log["returns"] = batch.returns
    return plain_loss(network, batch)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"loss": lambda n, b: n(b.observation, None)[1]}, r"scalar .* has the shape \[23\]"),
        ({"loss": lambda n, b: None}, "must be a scalar tensor.* is None"),
        ({"loss": lambda n, b: plain_loss(n, b).detach()}, "has no gradient"),
        ({"loss": lambda n, b: {"a": plain_loss(n, b), "b": b.returns.mean()}}, "its term 'b'"),
        ({"loss": lambda n, b: {"kl": plain_loss(n, b) * torch.nan}}, "its term 'kl' is nan"),
        ({"loss": belief_loss}, "the loss .*belief_loss fails: AttributeError: .* 'guess'"),
        ({"loss": belief_loss}, r"test_own_methods.py, line \d+: belief = mse_loss\("),
        ({"network": LinearWithHeads}, "nothing calls the lazy layer of hands.weight"),
        ({"network": WideCritic}, r"critic\(state\) must have the shape \[batch\].*\[23, 1\]"),
        ({"network": DetachedCritic, "loss": belief_loss}, "does not train the critic"),
        ({"network": LinearWithHeads, "loss": without_the_critic}, "does not train the critic"),
        ({"loss": logging_a_vector}, r"batch.log\['returns'\] must be one number"),
        ({"callback": lambda: None}, "callback must be a function of an Update"),
        ({"reward": lambda t: t.rewards[:, 0]}, r"shape \[game, seat\], here \[5, 2\], not \[5\]"),
        ({"reward": lambda t: t.rewards * np.nan}, "the reward <lambda> fails: there is a NaN"),
    ],
)
def test_a_fault_in_a_method_is_named_before_a_folder_is_made(fault, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(out=tmp_path / "run", **TINY | {"network": Linear} | fault)
    assert not (tmp_path / "run").exists()


def test_a_term_that_averages_over_masked_logits_is_pointed_out():
    def smoothed(network, batch):
        logits, _ = network(batch.observation, batch.action_mask)
        return {"ppo": plain_loss(network, batch), "smooth": -0.05 * logits.log_softmax(1).mean()}

    with pytest.warns(UserWarning, match=r"'smooth' .* logits\[batch.action_mask\]"):
        train(**TINY | {"loss": smoothed})
