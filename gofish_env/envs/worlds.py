"""A batch of games to search in."""

from collections.abc import Iterator, Sequence
from typing import Any, Self, overload

import numpy as np

from gofish_env.checks import brief, count_of, seed_or_entropy, whole_number
from gofish_env.engine.actions import checked_actions
from gofish_env.engine.definition import playable
from gofish_env.engine.encoding import find_encoding
from gofish_env.engine.episode import may_play, pay, team_scores
from gofish_env.engine.game import AnyGame, as_game, check_mover_is_known, store_of
from gofish_env.engine.interface import play, write_mask
from gofish_env.engine.state import AnyGames
from gofish_env.engine.store import GameStore, check_log_size
from gofish_env.engine.streams import scattered_seeds
from gofish_env.envs.common import MAX_GAMES
from gofish_env.envs.config import Reward, reward_weights
from gofish_env.envs.play_out import checked_games, play_on
from gofish_env.errors import IllegalAskError, PolicyError
from gofish_env.jit.compiling import kernel
from gofish_env.jit.records import Array, clone
from gofish_env.nets.runner import Network
from gofish_env.policies.fitting import Opponents, checked_for
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.policies.player import Player
from gofish_env.policies.turns import Turns


class Worlds:
    """Games that a search plays on side by side. No method changes them: each gives new worlds.

    `worlds[3]` is a copy of one as a `Game`. A slice, or an array of rows, gives `Worlds`.

    Args:
        games: A list of games with the same rules, which are copied.

    Raises:
        ValueError: If these are not games, or their rules differ.
    """

    def __init__(self, games: Sequence[AnyGame]) -> None:
        self._store = GameStore.joined(checked_games(games))

    @classmethod
    def sample(
        cls,
        game: AnyGame,
        count: int,
        belief: Any = "uniform",
        *,
        seat: int | None = None,
        seed: int | None = None,
    ) -> Self:
        """Deal the cards that one seat has not seen, many times over.

        Args:
            game: The game, or any that this seat cannot tell from it, as `turns.resample` gives.
            count: How many worlds, up to 1,000,000.
            belief: With "uniform", every deal that fits is equally likely. Literature also takes
                "learned", or probabilities of your own, as `literature.beliefs` gives them.
            seat: The seat whose knowledge is kept. None is the seat to act.
            seed: The seed of the deals. None takes a fresh one.

        Returns:
            Worlds with the same history and view for that seat. They owe nothing to the true
            hidden cards.

        Raises:
            ValueError: If there is no such seat or belief, or the count is out of range.
        """
        store, count = store_of(game), count_of("count", count, 1, MAX_GAMES)
        if seat is None:
            check_mover_is_known(game)
        seat = whole_number("seat", game.current if seat is None else seat, 0, _last_seat(store))
        check_log_size(store.rules, count)
        return cls._of(store.resampled(0, seat, seed_or_entropy(seed), count, belief))

    @property
    def current(self) -> Array:
        """[world] The seat to act."""
        return np.array(self._store.games["public"]["current"], np.int64)

    @property
    def over(self) -> Array:
        """[world] Whether the game has ended, or was cut off."""
        return np.array(self._store.games["public"]["over"])

    @property
    def hands(self) -> Array:
        """[world, seat, rank or card] How many the seat holds."""
        return np.array(self._store.definition.hands(self._store), np.int64)

    @property
    def scores(self) -> Array:
        """[world, team] The books of each seat, or in Literature the sets of each team."""
        return team_scores(self._store.games, self._store.rules.num_teams)

    @property
    def action_mask(self) -> Array:
        """[world, action] 1 for each legal action."""
        masks = np.empty((len(self), self._store.rules.num_actions), np.int8)
        _write_masks(self._store.games, masks)
        return masks

    def observations(self, encoding: str = "tracked") -> Array:
        """Show each world to its seat to act, for a network of your own.

        Args:
            encoding: As the `observation` option of an environment. It may not be "sorted", whose
                actions are numbered in another way.

        Returns:
            [world, ...] observations.

        Raises:
            ValueError: If there is no such encoding.
        """
        if (found := find_encoding(encoding, self._store.rules, "encoding")).reorders:
            raise ValueError(f"{encoding} numbers the actions in its own way; choose another")
        return found.observations(self._store, self.current)[0]

    def play(self, actions: Any) -> Self:
        """Play an action, or a whole move, in each world that is not over.

        Args:
            actions: One action for all of the worlds, or a list or an array with one for each.
                A tuple is a move, as `choose` gives it.

        Returns:
            The worlds after it.

        Raises:
            ValueError: If an action is outside the action space, or a move is given for worlds
                that differ in their seat to act or in its hand.
            IllegalAskError: If it is not legal.
        """
        store = self._store.copy()
        if isinstance(actions, tuple):
            seats, own = self.current, self.hands[np.arange(len(self)), self.current]
            if (seats != seats[0]).any() or (own != own[0]).any():
                raise ValueError("a move needs the same seat to act, with one hand, in every world")
        for each in self[0].actions_of(actions) if isinstance(actions, tuple) else [actions]:
            _play_checked(store, each if np.ndim(each) else np.full(len(self), each))
        return self._of(store)

    def play_out(self, policy: Opponents, until: int | None = None, seed: int | None = 0) -> Self:
        """Let a policy play each world on. Each seat sees only its own view.

        Args:
            policy: Anything that `load_policy` takes, or a list of one for each seat.
            until: Stop each world as soon as this seat is to choose a move, which may be at once.
                The policy first finishes a claim that the seat has begun. None plays to the end.
            seed: The seed of the policies' random choices. With the same seed, the worlds in the
                same row get the same random numbers. None takes a fresh seed.

        Returns:
            The worlds after that.

        Raises:
            ValueError: If there is no such seat.
            PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
        """
        if until is None:
            return self._of(play_on([self._store], policy, seed, keep_logs=True))
        until, seed = (
            whole_number("until", until, 0, _last_seat(self._store)),
            seed_or_entropy(seed),
        )
        store = play_on([self._store], policy, seed, until, keep_logs=True)
        if not playable(store.rules).is_mid_move(store).any():
            return self._of(store)
        player = self._player(policy[until] if isinstance(policy, list | tuple) else policy)
        while len(rows := np.flatnonzero(playable(store.rules).is_mid_move(store))):
            actions, begun = player.act(player.turns(store, rows), rows), store.take(rows)
            _play_checked(begun, actions)
            store.games[rows], store.logs[rows] = begun.games, begun.logs
        return self._of(play_on([store], policy, seed, until, keep_logs=True))

    def probabilities(self, policy: PolicyLike) -> Array:
        """Ask a policy how likely it is to play each action, for the seat to act.

        Args:
            policy: A network, or another policy that states its probabilities.

        Returns:
            [world, action] probabilities. They are 0 in a world that is over.

        Raises:
            PolicyError: If the policy cannot be loaded, or does not state them.
        """
        player, rows = self._player(policy), np.flatnonzero(~self.over)
        found = np.zeros((len(self), self._store.rules.num_actions))
        if len(rows):
            if (stated := player.true_probabilities(self._turns(player, rows))) is None:
                raise PolicyError(f"{player.policy.name} does not state its probabilities")
            found[rows] = stated
        return found

    def values(self, network: PolicyLike) -> Array:
        """Ask a network how much more reward the seat to act can expect.

        Args:
            network: A built-in network, or a module that `train` returned.

        Returns:
            [world] values, in the reward that it was trained on, or 0 if the game is over.

        Raises:
            PolicyError: If the policy cannot be loaded, or has no values, as after it was trained
                with a `critic`.
        """
        player, rows = self._player(network), np.flatnonzero(~self.over)
        if not isinstance(player.policy, Network):
            raise PolicyError(f"{player.policy.name} is no network, so it has no values")
        found = np.zeros(len(self))
        if len(rows):
            found[rows] = player.policy.values(self._turns(player, rows))
        return found

    def rewards(self, seat: int, reward: Reward = "win") -> Array:
        """Add up what an environment would have paid one seat since the deal.

        Args:
            seat: The seat.
            reward: As in an environment: "win", the game's points, or a weight for each.

        Returns:
            [world] rewards.

        Raises:
            ValueError: If there is no such seat or reward.
        """
        games, earned = clone(self._store.games), np.empty(len(self))
        per_win, per_point = map(float, reward_weights(reward, self._store.definition.points))
        seat = whole_number("seat", seat, 0, _last_seat(self._store))
        _write_rewards(games, seat, per_win, per_point, earned)
        return earned

    def __len__(self) -> int:
        return len(self._store)

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, rows: int) -> Any: ...
    @overload
    def __getitem__(self, rows: slice | Sequence[int] | Array) -> Self: ...
    def __getitem__(self, rows: Any) -> Any:
        chosen = np.arange(len(self))[rows]
        if chosen.ndim > 1 or not chosen.size:
            raise IndexError(f"choose one world, or a list of one or more, not {brief(rows)}")
        store = self._store.take(chosen.reshape(-1))
        return self._of(store) if chosen.ndim else as_game(store)

    def __repr__(self) -> str:
        return f"<Worlds: {len(self):,} games of {self._store.definition.title}>"

    @classmethod
    def _of(cls, store: GameStore) -> Self:
        worlds = cls.__new__(cls)
        worlds._store = store
        return worlds

    def _player(self, policy: PolicyLike) -> Player:
        rules = self._store.rules
        return Player(checked_for(load_policy(policy), rules), rules, len(self))

    def _turns(self, player: Player, rows: Array) -> Turns:
        return player.turns_in_copy(self._store, rows, scattered_seeds(0, 0, len(rows)))


def _play_checked(store: GameStore, actions: Any) -> None:
    actions = checked_actions(actions, len(store), store.rules.num_actions)
    if (row := _play(store.games, store.logs, actions)) < len(store):
        game = as_game(store.rows(row, row + 1))
        reason = playable(store.rules).objection(game, int(actions[row]))
        raise IllegalAskError(f"action {actions[row]} is not legal in world {row}: {reason}")


def _last_seat(store: GameStore) -> int:
    return int(store.rules.num_players - 1)


@kernel
def _write_masks(games: AnyGames, masks: Array) -> None:
    for row in range(len(games)):
        write_mask(games[row], games[row].public.current, masks[row])


@kernel
def _play(games: AnyGames, logs: Array, actions: Array) -> int:
    """Returns the row of the first illegal action, or else the number of rows."""
    for row in range(len(games)):
        if not games[row].public.over:
            if not may_play(games[row], actions[row]):
                return row
            play(games[row], actions[row], logs[row])
    return len(games)


@kernel
def _write_rewards(
    games: AnyGames, seat: int, per_win: float, per_point: float, out: Array
) -> None:
    for row in range(len(games)):
        games[row].paid[seat] = 0.0
        out[row] = pay(games[row], seat, per_win, per_point)
