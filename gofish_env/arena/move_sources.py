"""`moves`: every move of a match, or of saved games, as the columns of a table."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from gofish_env.arena.evaluation import arrange, with_match_arguments
from gofish_env.arena.match import GlobalGenerators, Match
from gofish_env.arena.move_table import Columns, columns_of, rows_of
from gofish_env.checks import brief, count_of
from gofish_env.engine.game import store_of
from gofish_env.engine.record import Record, load_record
from gofish_env.engine.rules import BaseRules, RulesLike, describe_rules
from gofish_env.engine.state import Offers
from gofish_env.engine.store import GameStore
from gofish_env.jit.records import Array, concatenated
from gofish_env.policies.fitting import Opponents
from gofish_env.policies.loading import PolicyLike, load_policy
from gofish_env.storage.files import PathLike, user_path

MOST_GAMES = 100_000

Saved: TypeAlias = Record | PathLike


@with_match_arguments
def moves(
    policy: PolicyLike | None = None,
    opponents: Opponents = "random",
    num_players: int | None = None,
    games: int = 1000,
    seed: int = 0,
    *,
    rules: RulesLike | None = None,
    partners: Opponents = None,
    records: Saved | Iterable[Saved] | None = None,
) -> dict[str, Array]:
    """List every move of the match that `evaluate` plays with these arguments, or of saved games.

    Args:
        policy: Anything that `load_policy` takes.
        ...
        records: In place of a match, some `Record`s, their files, or folders of those. They must
            have the same rules.

    Returns:
        The columns by name, with a row for each move, as `pandas.DataFrame` takes them.
        docs/moves.md explains them.

    Raises:
        ValueError: If an argument is out of range, or a record is damaged.
        PolicyError: If a policy cannot be loaded, raises an error, or returns no action.
    """
    match_arguments = policy, opponents, num_players, games, seed, rules, partners
    if records is not None and match_arguments == (None, "random", None, 1000, 0, None, None):
        return _of_records(dict(_loaded(records)))
    if records is not None or policy is None:
        raise ValueError("give either a policy and the options of its match, or only records")
    games = count_of("games", games, 1, MOST_GAMES)
    (match,) = arrange([load_policy(policy)], opponents, num_players, games, seed, rules, partners)
    return _of_match(match)


def _of_match(match: Match) -> Columns:
    """Game `deal * match.seats + seat` is that deal, with the scored policy in that seat."""
    lineup, players = match.lineup, match.rules.num_players
    policies = list({id(each): each for each in lineup}.values())
    by_place = np.array([list(map(id, policies)).index(id(each)) for each in lineup])
    learners = np.arange(match.games) % match.seats
    seated = by_place[(np.arange(players) - learners[:, None]) % players]  # [game, seat]
    names = np.array([each.name for each in policies], object)
    played = [_played(match, first) for first in match.jobs()]
    return columns_of(rows_of(played, policies, seated), match.rules, names[seated])


def _played(match: Match, first: int) -> GameStore:
    """The finished games of one job, deal by deal."""
    deals = match.job_with(first)
    by_seat = [
        match.play_seats(deals, seats, GlobalGenerators(), keep_logs=True).store
        for seats in match.seat_groups()
    ]
    store = _joined(by_seat)
    return store.take(np.arange(len(store)).reshape(match.seats, -1).T.ravel())


def _of_records(records: dict[str, Record]) -> Columns:
    if not records:
        raise ValueError("there is no record to read; a record's name ends in .json")
    first_name, first = next(iter(records.items()))
    rules: BaseRules = first.game.rules
    for name, record in records.items():
        if record.game.rules != rules:
            raise ValueError(
                f"{first_name} is {describe_rules(rules)} and {name} is "
                f"{describe_rules(record.game.rules)}; make a table for each"
            )
    store = _joined([store_of(record.game) for record in records.values()])
    store.games["offers"] = Offers.EVERY_MOVE  # A person may claim whatever the rules allow.
    names = np.array([record.players for record in records.values()], object)
    columns = columns_of(rows_of([store]), rules, names)
    return {"record": np.array(list(records), object)[columns["game"]]} | columns


def _loaded(given: Saved | Iterable[Saved]) -> Iterator[tuple[str, Record]]:
    """Each record, with its file's name or else its number."""
    listed = [given] if isinstance(given, Record | str | os.PathLike) else given
    for number, each in enumerate(listed):
        if isinstance(each, Record):
            yield f"record {number}", each
        elif isinstance(each, str | os.PathLike):
            yield from ((str(file), load_record(file)) for file in _files(user_path(each)))
        else:
            raise ValueError(f"records takes Records and paths, not {brief(each)}")


def _files(path: Path) -> list[Path]:
    return sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]


def _joined(stores: Sequence[GameStore]) -> GameStore:
    """The logs are cut to the longest game, which is a small part of the longest possible."""
    games = concatenated([each.games for each in stores])
    longest = games["public"]["num_events"].max()
    return GameStore(stores[0].rules, games, np.vstack([each.logs[:, :longest] for each in stores]))
