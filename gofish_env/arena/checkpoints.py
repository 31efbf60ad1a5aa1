"""Finished matches, saved one to a file, so that a long command that is stopped goes on."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from gofish_env.arena.match import UNITS, Match
from gofish_env.arena.result_files import from_json, to_json
from gofish_env.arena.results import Result
from gofish_env.arena.statistics import BLOCKS
from gofish_env.arena.workers import Progress, score
from gofish_env.engine.rules import rules_key
from gofish_env.policies.policy import Policy, proof_of
from gofish_env.storage.files import PathLike, check_writable
from gofish_env.storage.formats import Count, Format, reading
from gofish_env.storage.work import Fingerprint, find_saved, work_key


class _Saved(msgspec.Struct):
    result: dict[str, Any]
    wins: Annotated[list[Count], msgspec.Meta(min_length=BLOCKS, max_length=BLOCKS)]


FORMAT = Format("pairing", 3, _Saved)


class Pairing(NamedTuple):
    result: Result
    wins: list[int]  # in each block of deals, in UNITS


def resumed(
    matches: Sequence[Match], workers: int, progress: Progress | None, folder: PathLike | None
) -> Iterator[Pairing]:
    """Each match, read from the folder if it is there, and otherwise played and saved there."""
    paths = [None if folder is None else _path(folder, match) for match in matches]
    files = [path and find_saved(path) for path in paths]
    found = [_read(file) if file else None for file in files]
    check_writable([path for path in paths if path and not path.exists()][:1], force=True)
    left = [match for match, pairing in zip(matches, found, strict=True) if not pairing]
    cards = score(left, workers, progress)
    for path, pairing in zip(paths, found, strict=True):
        if not pairing:
            pairing = Pairing((card := next(cards)).result(), card.wins.tolist())
            if path:
                FORMAT.write(path, to_json(pairing))
        yield pairing


def unsaved(policies: Sequence[Policy]) -> str:
    return ", ".join({policy.name: 0 for policy in policies if proof_of(policy) is None})


def warn_of_unsaved(policies: Sequence[Policy], folder: PathLike | None) -> None:
    if folder is not None and (names := unsaved(policies)):
        warnings.warn(
            f"pairings with {names} are not saved, and are played again on every run, "
            "because nothing proves that the policy is unchanged; to reuse them, give a Policy "
            "that defines fingerprint()",
            stacklevel=3,
        )


def _read(path: Path) -> Pairing | None:
    with reading(path, "pairing"):
        saved = FORMAT.read(path)
        result: Result = from_json(saved.result)  # type: ignore[assignment]
        if sum(saved.wins) != round(result.win_share * result.games * UNITS):
            raise ValueError("field 'wins' does not add up to field 'win_share'")
    # A file that does not say who forfeited may have given the forfeiter's copies a share.
    return None if result.own_forfeits is None else Pairing(result, saved.wins)


def _path(folder: PathLike, match: Match) -> Path | None:
    """Named by the table, the deals, and what the policies are. None if one cannot prove that."""
    teams = match.rules.num_teams < match.rules.num_players
    policies = match.lineup if teams else match.lineup[:2]
    players = [[each.name, each.action_selection, Fingerprint(proof_of(each))] for each in policies]
    facts = [rules_key(match.rules), match.deals, match.seed, players]
    facts += ["each seat has its own deals"] * (not match.deals_replayed)
    facts += ["illegal asks are replaced"] * (match.on_illegal == "random")
    facts += ["it has partners"] * match.has_partners
    facts += [[each.name, dict(each.settings)] for each in policies if each.settings]
    key = work_key(*facts)
    return Path(folder, f"pairing-{key}.json") if key else None
