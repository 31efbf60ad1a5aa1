"""Finished matches, saved one to a file, so that a long command that is stopped goes on."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from gofish_env.arena.match import UNITS, Match
from gofish_env.arena.result_files import from_json, to_json
from gofish_env.arena.results import Result
from gofish_env.arena.scorecard import players_of
from gofish_env.arena.statistics import BLOCKS
from gofish_env.arena.workers import Progress, score
from gofish_env.engine.rules import rules_key
from gofish_env.policies.policy import Policy, trusted_fingerprint
from gofish_env.storage.files import PathLike, check_writable
from gofish_env.storage.formats import Count, Format, reading
from gofish_env.storage.migrations import FORMER_BOT_NAMES
from gofish_env.storage.work import Fingerprint, find_saved, work_key


class _Saved(msgspec.Struct):
    result: dict[str, Any]
    wins: Annotated[list[Count], msgspec.Meta(min_length=BLOCKS, max_length=BLOCKS)]


FORMAT = Format("pairing", 4, _Saved)


class Pairing(NamedTuple):
    result: Result
    wins: list[int]  # in each block of deals, in UNITS


def play_or_load(
    matches: Sequence[Match], workers: int, progress: Progress | None, folder: PathLike | None
) -> Iterator[Pairing]:
    """Each match, read from the folder if it is there, and otherwise played and saved there."""
    paths = [_path(folder, match) for match in matches]
    loaded = [_load(folder, match) for match in matches]
    to_write = [path for path, pairing in zip(paths, loaded, strict=True) if not pairing]
    check_writable(list(filter(None, to_write))[:1], force=True)
    unplayed = [match for match, pairing in zip(matches, loaded, strict=True) if not pairing]
    cards = score(unplayed, workers, progress)
    for path, pairing in zip(paths, loaded, strict=True):
        if not pairing:
            card = next(cards)
            pairing = Pairing(card.result(), card.wins.tolist())
            if path:
                FORMAT.write(path, to_json(pairing))
        yield pairing


def unidentified(policies: Sequence[Policy]) -> str:
    """The names of those whose pairings cannot be saved."""
    names = (policy.name for policy in policies if trusted_fingerprint(policy) is None)
    return ", ".join(dict.fromkeys(names))


def warn_of_unsaved(policies: Sequence[Policy], folder: PathLike | None) -> None:
    if folder is not None and (names := unidentified(policies)):
        warnings.warn(
            f"pairings with {names} are not saved, and are played again on every run, "
            "because nothing proves that the policy is unchanged; to reuse them, give a Policy "
            "that defines fingerprint()",
            stacklevel=3,
        )


def _load(folder: PathLike | None, match: Match) -> Pairing | None:
    paths = _path(folder, match), _path(folder, match, by_former_names=True)
    files = [file for path in paths if path and (file := find_saved(path))]
    if not files:
        return None
    with reading(files[0], "pairing"):
        saved = FORMAT.read(files[0])
        result: Result = from_json(saved.result)  # type: ignore[assignment]
        if sum(saved.wins) != round(result.win_share * result.games * UNITS):
            raise ValueError("field 'wins' does not add up to field 'win_share'")
    if result.own_forfeits is None:  # It may have given a forfeiter's copies a share of the win.
        return None
    return Pairing(replace(result, **players_of(match)), saved.wins)


def _path(folder: PathLike | None, match: Match, by_former_names: bool = False) -> Path | None:
    """Named by the table, the deals, and what the policies are. None if it is not to be saved."""
    if folder is None:
        return None
    has_teams = match.rules.num_teams < match.rules.num_players
    policies = match.lineup if has_teams else match.lineup[:2]
    players = []
    for each in policies:
        name = FORMER_BOT_NAMES.get(each.name, each.name) if by_former_names else each.name
        players.append([name, each.action_selection, Fingerprint(trusted_fingerprint(each))])
    inputs: list[object] = [rules_key(match.rules), match.deals, match.seed, players]
    # These are added only where they apply, so that a pairing from before them keeps its name.
    if not match.deals_replayed:
        inputs.append("each seat has its own deals")
    if match.on_illegal == "random":
        inputs.append("illegal asks are replaced")
    if match.has_partners:
        inputs.append("it has partners")
    inputs += [[each.name, dict(each.settings)] for each in policies if each.settings]
    key = work_key(*inputs)
    return Path(folder, f"pairing-{key}.json") if key else None
