"""The compiled step for environments whose caller plays every seat."""

from gofish_env.envs.store import MAX_DEALS
from gofish_env.game.actions import write_mask
from gofish_env.game.compiling import compiled, kernel
from gofish_env.game.episode import attempt, pay, start_game
from gofish_env.game.log import turn_page
from gofish_env.game.observation import write_observation
from gofish_env.game.state import Array, GameRecord

TERMINATED, TRUNCATED, ILLEGAL = range(3)  # rows of a step's flags
NEVER_STARTS = -1


@compiled
def deal_until_playable(game: GameRecord) -> bool:
    for _ in range(MAX_DEALS):
        start_game(game)
        if not game.public.over:
            game.stacked = False
            return True
    return False


@compiled
def play_and_pay(
    game: GameRecord, log: Array, action: int, terms: Array, rewards: Array, flags: Array
) -> None:
    public, term = game.public, terms[0]
    flags[ILLEGAL] = not public.over and not attempt(game, action, term.patience, log)
    flags[TERMINATED] = public.over and not public.truncated
    flags[TRUNCATED] = public.truncated
    payday = public.over or term.per_book != 0
    for seat in range(public.rules.num_players):
        rewards[seat] = pay(game, seat, term.per_win, term.per_book) if payday else 0.0


@kernel
def deal_all(games: Array) -> bool:
    row = 0
    while row < len(games) and deal_until_playable(games[row]):
        row += 1
    return row == len(games)


@kernel
def step_one(
    games: Array, logs: Array, action: int, terms: Array, rewards: Array, flags: Array
) -> int:
    """Returns the seat to move."""
    play_and_pay(games[0], logs[0], action, terms, rewards, flags)
    return int(games[0].public.current)


@kernel
def step_rows(
    games: Array,
    logs: Array,
    actions: Array,
    terms: Array,
    outputs: tuple[Array, Array, Array, Array, Array],
    start: int,
    stop: int,
) -> int:
    """Play one action in each game, or none if there are no actions, and show each its mover."""
    observations, masks, seats, rewards, flags = outputs
    illegal = 0
    for row in range(start, stop):
        game = games[row]
        public = game.public
        if len(actions):
            play_and_pay(game, logs[row], actions[row], terms, rewards[row], flags[:, row])
            illegal += flags[ILLEGAL, row]
        if public.over:
            turn_page(logs[row], game)
            if not deal_until_playable(game):
                return NEVER_STARTS
        seats[row] = mover = public.current
        write_observation(public, game.hands[mover], mover, terms[0].recent, observations[row])
        write_mask(public, game.hands[mover], mover, masks[row])
    return illegal
