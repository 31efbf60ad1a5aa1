"""One learner a game, against policies. The Gymnasium and SB3 environments all run on this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gofish_env.bots.workspace import blank_workspaces
from gofish_env.checks import true_or_false, whole_number
from gofish_env.envs.lineup import NO_ACTION, Seating, play_on
from gofish_env.envs.self_play import ILLEGAL, NEVER_STARTS, TERMINATED, TRUNCATED
from gofish_env.envs.store import MAX_DEALS, Reward, Seeds, Tables, never_starts
from gofish_env.envs.threads import Runner
from gofish_env.game.actions import write_mask
from gofish_env.game.compiling import compiled, kernel
from gofish_env.game.episode import MAX_REFUSALS, pay, start_game
from gofish_env.game.log import turn_page
from gofish_env.game.observation import write_observation
from gofish_env.game.rules import Rules, resolve_rules
from gofish_env.game.state import NOBODY, Array, GameRecord, clone
from gofish_env.policies.loading import Opponents, load_opponents


class Outcome(NamedTuple):
    observations: Array
    masks: Array
    rewards: Array
    flags: Array  # [terminated | truncated | illegal, game]
    final_observations: Array  # written only for games that ended and were dealt again at once


class Versus:
    """With `same_step`, a game that ends is dealt again at once; without, by the next step."""

    def __init__(
        self,
        count: int,
        same_step: bool,
        *,
        num_players: int | None = None,
        rules: Rules | str = "standard",
        opponents: Opponents = "memory",
        seat: int | None = None,
        reward: Reward = "win",
        on_illegal: str = "refuse",
        observation: str = "tracked",
        threads: int = 1,
        reuse_buffers: bool = False,
        keep_games: bool = False,
    ) -> None:
        self.rules = rules = resolve_rules(rules, num_players)
        self.same_step = same_step
        self.seat = NOBODY if seat is None else whole_number("seat", seat, 0, rules.num_players - 1)
        lineup = [None, *load_opponents(opponents, rules, observation=observation)]
        self.seating = Seating(rules, lineup, count)
        keep_games = true_or_false("keep_games", keep_games) or self.seating.needs_logs
        self.tables = Tables(rules, count, reward, on_illegal, observation, keep_games)
        self.runner = Runner(threads, reuse_buffers)
        self.rows = np.arange(count)
        self.masks = np.zeros((count, rules.num_actions), bool)

    @property
    def seats(self) -> Array:
        return self.tables.games["learner"].astype(np.int64)

    def action_masks(self) -> Array:
        self.tables.require_reset()
        return self.masks.copy()

    def reset(self, seed: Seeds, options: Mapping[str, Any] | None) -> Outcome:
        games, logs = self.tables.undealt(seed, options)
        games["public"]["over"], games["deals"] = True, 1
        outcome = self._play(games, logs, np.zeros_like(self.rows))
        self.tables.games, self.tables.logs = games, logs
        return outcome

    def step(self, actions: Array) -> Outcome:
        """`actions` must be in range. If an opponent fails, every game is put back as it was."""
        tables = self.tables
        tables.require_reset()
        tables.vet(actions)
        return self._play(tables.games, tables.logs, actions)

    def _play(self, games: Array, logs: Array, actions: Array) -> Outcome:
        tables, buffer, count = self.tables, self.runner.buffer, len(games)
        outcome = Outcome(
            buffer("observation", (count, tables.size), np.float32),
            buffer("mask", (count, tables.num_actions), np.int8),
            np.zeros(count),
            np.zeros((3, count), bool),
            buffer("final", (count * self.same_step, tables.size), np.float32),
        )
        if self.seating.callers:
            illegal = self._play_rounds(games, logs, actions, outcome)
        else:
            illegal = self._play_round(games, logs, self.rows, actions, outcome)
        self.masks = outcome.masks.astype(bool)
        tables.count_illegal(illegal)
        return outcome

    def _play_rounds(self, games: Array, logs: Array, actions: Array, outcome: Outcome) -> int:
        live = [games, logs, *self.seating.memories]
        backups = [clone(games), *(array.copy() for array in live[1:])]
        rows, illegal = self.rows, 0
        try:
            while len(rows):
                illegal += self._play_round(games, logs, rows, actions, outcome)
                rows, actions = self.seating.answer(games, logs)
        except BaseException:
            for array, backup in zip(live, backups, strict=True):
                array[...] = backup
            raise
        return illegal

    def _play_round(
        self, games: Array, logs: Array, rows: Array, actions: Array, outcome: Outcome
    ) -> int:
        setting = (self.tables.terms, self.seating.scripts, self.seat, self.same_step)

        def work(start: int, stop: int) -> int:
            some_rows, their_actions = rows[start:stop], actions[start:stop]
            workspace, outputs = blank_workspaces(), tuple(outcome)
            return _advance(games, logs, some_rows, their_actions, *setting, workspace, outputs)

        illegal = self.runner.run(work, len(rows))
        if NEVER_STARTS in illegal:
            raise never_starts(games)
        return sum(illegal)


@kernel
def _advance(
    games: Array,
    logs: Array,
    rows: Array,
    actions: Array,
    terms: Array,
    scripts: Array,
    seat: int,
    same_step: bool,
    workspace: Array,
    outcome: tuple[Array, ...],
) -> int:
    """Play each row's action, then on to the learner's turn or an opponent that Python must call.

    Returns the number of illegal asks, or NEVER_STARTS.
    """
    observations, masks, rewards, flags, final_observations = outcome
    term, illegal = terms[0], 0
    for place in range(len(rows)):
        row = rows[place]
        game, log = games[row], logs[row]
        public = game.public
        dealing, learners_move = public.over, public.current == game.learner
        patience = term.patience if learners_move else MAX_REFUSALS
        action = NO_ACTION if dealing else actions[place]
        while True:
            if dealing and not _deal_again(game, log, seat):
                return NEVER_STARTS
            if not play_on(game, action, patience, scripts, log, workspace[0]):
                illegal += 1
                flags[ILLEGAL, row] |= learners_move
            action = NO_ACTION
            if not public.over and public.current != game.learner:
                break
            if game.deals and public.over:  # The learner never got to move.
                dealing = True
                continue
            if not game.deals and (public.over or not flags[ILLEGAL, row]):
                rewards[row] = pay(game, game.learner, term.per_win, term.per_book)
                flags[TERMINATED, row] = public.over and not public.truncated
                flags[TRUNCATED, row] = public.truncated
            game.deals, game.stacked = 0, False
            dealing = public.over and same_step
            out = final_observations[row] if dealing else observations[row]
            write_observation(public, game.hands[game.learner], game.learner, term.recent, out)
            if not dealing:
                _write_learners_mask(game, masks[row])
                break
    return illegal


@compiled
def _deal_again(game: GameRecord, log: Array, seat: int) -> bool:
    if not game.deals:
        turn_page(log, game)
    if game.deals > MAX_DEALS:
        game.deals = 1
        return False
    game.deals += 1
    start_game(game)
    if seat != NOBODY:
        game.learner = seat
    return True


@compiled
def _write_learners_mask(game: GameRecord, mask: Array) -> None:
    write_mask(game.public, game.hands[game.learner], game.learner, mask)
    # Under next-step autoreset an agent still acts in an ended game, and needs a choice to make.
    if game.public.over:
        for action in range(len(mask)):
            mask[action] = 1
