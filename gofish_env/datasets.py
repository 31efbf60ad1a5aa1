"""A policy's games as a Minari data set, for offline RL and behaviour cloning."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from gofish_env.checks import brief, require_extra, seed_or_entropy, whole_number
from gofish_env.engine.advance import ILLEGAL
from gofish_env.engine.encoding import Encoding, find_encoding
from gofish_env.engine.rules import BaseRules, RulesLike, describe_rules, version_of
from gofish_env.engine.store import GameStore
from gofish_env.envs.common import EnvCore
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.bots import bot_named
from gofish_env.policies.calling import needs_logs
from gofish_env.policies.fitting import checked_for, load_seated, rules_for
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.player import Player
from gofish_env.policies.policy import Policy
from gofish_env.policies.seats import seated_apart
from gofish_env.policies.turns import Turns, games_seen
from gofish_env.storage.files import PathLike, draft_folder, user_path
from gofish_env.version import __version__

_ID = re.compile(r"([\w-]{2,}/)*[\w-]+-v\d+")
_MOST_GAMES_AT_ONCE, _FLOATS_AT_ONCE = 512, 2**17  # A step shows no more floats than this.


def write_dataset(
    policy: PolicyLike,
    dataset_id: str,
    opponents: PathLike | Sequence[PathLike] = "memory",
    num_players: int | None = None,
    games: int = 10_000,
    seed: int = 0,
    *,
    rules: RulesLike | None = None,
    partners: PathLike | Sequence[PathLike] | None = None,
    observation: str = "tracked",
    reward: str | Mapping[str, float] = "win",
    force: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Any:
    """Play a policy in one seat of each game, and save each game as an episode for Minari.

    Args:
        policy: Anything that `load_policy` takes.
        dataset_id: Its name in Minari's folder of data sets, such as "gofish/memory-v0".
        opponents: One for all, or a list from the left. Each is a bot's name, a path or
            "module:attribute", so that `recover_environment` can seat it again.
        num_players: Seats at the table. None takes the rules' own number.
        games: How many episodes.
        seed: The same seed gives the same episodes.
        rules: A `Rules` or a preset. None takes a trained policy's own, or "standard".
        partners: As `opponents`, for the rest of the team in Literature. None is "memory".
        observation: The encoding that is saved. It need not be the one that the policy reads.
        reward: As in the environments.
        force: Whether to replace a data set of that name.
        progress: A function to call now and then with (games played, games in all).

    Returns:
        The `MinariDataset`.

    Raises:
        ValueError: If an argument is not valid, or the data set exists. Nothing is written.
        PolicyError: If a policy cannot be loaded or fails, or this one makes an illegal move.
        ImportError: Without the `minari` extra.
    """
    require_extra("minari", "a data set", "minari", "h5py")
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.storage import get_dataset_path

    if not _ID.fullmatch(str(dataset_id)):
        raise ValueError(
            "a data set's id looks like gofish/memory-v0, with two characters or more before any "
            f"slash, not {brief(dataset_id)}"
        )
    games = whole_number("games", games, 1, 10**9)
    seed = seed_or_entropy(seed)
    folder = get_dataset_path(dataset_id).absolute()  # Minari cannot write to a relative path.
    if folder.exists() and not force:
        raise ValueError(f"{folder} already exists; choose another id, or add --force")
    recorded = load_policy(policy, observation=observation)
    loaded_opponents, loaded_partners = load_seated(opponents, partners, observation=observation)
    table = rules_for([recorded], rules, num_players, loaded_opponents, loaded_partners)
    recorded = checked_for(recorded, table)
    options: dict[str, Any] = {
        "opponents": _saved_names(opponents, table),
        "partners": partners and _saved_names(partners, table),
        "rules": describe_rules(table),
        "observation": observation,
        "reward": reward,
    }
    floats = prod(find_encoding(observation, table).shape(table))
    batch_size = min(max(_FLOATS_AT_ONCE // floats, 1), _MOST_GAMES_AT_ONCE, games)
    loaded = options | {"opponents": loaded_opponents, "partners": loaded_partners}
    core = EnvCore(batch_size, loaded, self_play=False, keep_logs=needs_logs(recorded))
    # If the same object also plays another seat, the recorded seat needs an instance of its own.
    recorded = seated_apart([*core.players(loaded_opponents, loaded_partners), recorded], table)[-1]

    metadata = {
        "dataset_id": dataset_id,
        "minari_version": minari.__version__,
        "algorithm_name": recorded.name,
        "description": f"Made by gofish_env {__version__}, with seed {seed}.",
    }
    rng = np.random.default_rng(seed)
    with _new_storage(folder, core, _env_spec(core, options), force) as storage:
        storage.update_metadata(metadata)
        for done in range(0, games, batch_size):
            episodes = _episodes(recorded, core, min(batch_size, games - done), rng)
            storage.update_episodes(EpisodeBuffer(**each) for each in episodes)
            if progress:
                progress(storage.total_episodes, games)
    _register_namespace(dataset_id.rpartition("/")[0])
    return minari.load_dataset(dataset_id)


@contextmanager
def _new_storage(folder: Path, core: EnvCore, spec: EnvSpec, force: bool) -> Iterator[Any]:
    """A `MinariStorage` that appears in the folder only if the block ends well."""
    from minari.dataset.minari_storage import MinariStorage

    spaces = core.observation_space(), gymnasium.spaces.Discrete(core.num_actions)
    with draft_folder(folder.parent) as draft:
        yield MinariStorage.new(draft / "data", *spaces, spec)
        if force and (folder / "data").exists():
            shutil.move(folder / "data", draft / "replaced")
        folder.mkdir(exist_ok=True)
        (draft / "data").rename(folder / "data")


def _register_namespace(namespace: str) -> None:
    """Minari uploads no data set without this."""
    from minari.namespace import create_namespace, list_local_namespaces

    if namespace and namespace not in list_local_namespaces():
        create_namespace(namespace)


def _env_spec(core: EnvCore, options: dict[str, Any]) -> EnvSpec:
    """What `recover_environment` makes. Minari drops a spec that is not plain JSON."""
    if isinstance(reward := options["reward"], Mapping):
        options = options | {"reward": {name: float(weight) for name, weight in reward.items()}}
    spec = gymnasium.spec(f"{core.definition.title.replace(' ', '')}-v{version_of(core.rules)}")
    return replace(spec, kwargs=spec.kwargs | options)


def _saved_names(seated: Any, rules: BaseRules) -> Any:
    """Names that mean the same policies from any working folder, and in any later release."""
    if isinstance(seated, list | tuple):
        return [_saved_names(each, rules) for each in seated]
    if not isinstance(seated, str | os.PathLike):
        raise ValueError(
            "a data set saves its opponents and partners by name, so give a bot's name, a path or "
            f"module:attribute, not {brief(seated)}"
        )
    if isinstance(seated, str) and (bot := bot_named(seated, rules)):
        return bot.name
    path = user_path(seated)
    return str(path.resolve() if path.is_file() or any(path.glob("policy.*")) else seated)


def _episodes(
    policy: Policy, core: EnvCore, count: int, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """One game in each of the first rows, as the fields of an `EpisodeBuffer`."""
    seeds = rng.integers(2**63, size=core.count)
    outcome = core.reset(seeds, None)
    player = Player(policy, core.rules, count)
    rows = np.arange(count)  # the games that the last step played
    steps = []
    while True:
        terminated, truncated, _ = outcome.flags[:, rows]
        over = terminated | truncated
        step = {
            "row": rows,
            "observations": outcome.observations[rows],
            "action_mask": outcome.masks[rows] | over[:, None],  # as the environment shows an end
            "hidden_hands": core.hidden_hands()[rows].astype(np.int8),
            "rewards": outcome.rewards[rows, 0],
            "terminations": terminated,
            "truncations": truncated,
            "actions": np.zeros(len(rows), np.int64),
            "probabilities": np.zeros((len(rows), core.num_actions), np.float32),
        }
        steps.append(step)
        if over.all():
            break
        rows = rows[~over]
        # The policy draws on streams of its own, so that the seed and the actions replay a game.
        turns = player.turns_in_copy(core.store, rows, rng.integers(2**63, size=len(rows)))
        store = core.store.take(rows)
        actions, probabilities = _decide(player, turns, rows, store, core.encoding)
        step["actions"][~over], step["probabilities"][~over] = actions, probabilities
        outcome = core.driver.step(core.encoding.true_actions(store, actions), rows)
        if outcome.flags[ILLEGAL].any():
            raise PolicyError(f"policy {policy.name!r} chose an action that was masked out")

    columns = {name: np.concatenate([each.pop(name) for each in steps]) for name in list(step)}
    for row, seed in enumerate(seeds[:count].tolist()):
        in_game = np.flatnonzero(columns["row"] == row)
        episode = {name: column[in_game] for name, column in columns.items()}
        infos = {name: episode[name] for name in ("action_mask", "hidden_hands")}
        if not np.isnan(episode["probabilities"]).any():
            infos["probabilities"] = episode["probabilities"]
        yield {
            "seed": seed,
            "observations": episode["observations"],
            "actions": episode["actions"][:-1],  # None follows the last observation.
            **{name: episode[name][1:] for name in ("rewards", "terminations", "truncations")},
            "infos": infos,
        }


def _decide(
    player: Player, turns: Turns, rows: Array, store: GameStore, encoding: Encoding
) -> tuple[Array, Any]:
    """The actions, and their probabilities or else NaN, numbered as the data set numbers them."""
    probabilities = player.probabilities(turns)
    # A policy that reads the same encoding gets back its own numbers, even where ranks tie.
    same_encoding = player.policy.encoding == encoding.name
    games = games_seen(turns) if same_encoding else store
    actions = encoding.shown_actions(games, player.act(turns, rows))
    if probabilities is None or same_encoding:
        return actions, np.nan if probabilities is None else probabilities
    # Otherwise they go from the policy's numbers to the engine's, and on to the data set's.
    policy_encoding = find_encoding(player.policy.encoding, turns.rules)
    by_true_action = policy_encoding.true_probabilities(games_seen(turns), probabilities)
    game, action = np.nonzero(by_true_action)
    renumbered = np.zeros_like(by_true_action)
    shown_action = encoding.shown_actions(store.take(game), action)
    renumbered[game, shown_action] = by_true_action[game, action]
    return actions, renumbered
