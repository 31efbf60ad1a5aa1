"""Playing every entry against every other. A finished pairing is saved, and not played again."""

import hashlib
import json
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement, permutations
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gofish_env.arena.checkpoints import Pairing
from gofish_env.arena.match import Match
from gofish_env.arena.result_files import from_json, to_json
from gofish_env.arena.workers import Progress, score
from gofish_env.contest.entries import Entry, Log, Seat
from gofish_env.contest.process import Terms
from gofish_env.core.driver.driver import Driver
from gofish_env.core.episode import learners_scores
from gofish_env.core.formats import Format, reading
from gofish_env.core.game import as_game
from gofish_env.core.policies.policy import Policy
from gofish_env.core.record import record_text
from gofish_env.core.rules import rules_key
from gofish_env.core.state import NOBODY

_MOST_PROCESSES = 32  # Unless there are more workers than these keep busy.


class _Saved(msgspec.Struct):
    result: dict[str, Any]
    wins: list[int]
    logs: tuple[Log, Log]


FORMAT = Format("contest-pairing", 1, _Saved)


@dataclass(frozen=True)
class _Match(Match):
    """It gives each side's log a game that it lost, by a forfeit if there was one."""

    logs: Sequence[Log] = ()

    def play_seats(self, *arguments: Any, **_: Any) -> Driver:
        driver = super().play_seats(*arguments, keep_logs=True)  # type: ignore[misc]
        games = driver.store.games
        shares, forfeited = learners_scores(games)[0], games["forfeiter"] != NOBODY
        culprits = (games["forfeiter"] - games["learner"]) % self.rules.num_teams > 0
        for side, log in enumerate(self.logs):
            forfeits = forfeited & (culprits == side)
            lost = forfeits if forfeits.any() or log.lost_game else ~forfeited & (shares == side)
            if lost.any() and not log.lost_by_forfeit:
                row = np.where(lost, games["public"]["num_moves"], np.inf).argmin(0, keepdims=True)
                names = np.roll([each.name for each in self.lineup], games["learner"][row])
                log.lost_game = record_text(as_game(driver.store.take(row)), names.tolist())
                log.lost_by_forfeit = bool(forfeits.any())
        return driver


def play_pairing(one: Entry, many: Entry | Policy, terms: Terms, own_seed: int) -> Pairing:
    """One entry's team at a table of another's. `own_seed` serves if either remembers games."""
    sides, logs, lineup = (one, many), (Log(), Log()), list[Policy]()
    for place in range(terms.rules.num_players):
        side = int(place % terms.rules.num_teams > 0)
        if isinstance(player := sides[side], Entry):
            player.logs[one.name, many.name] = logs[side]
            number = sum(getattr(seat, "entry", None) is player for seat in lineup)
            player = Seat(player, number, logs[side], terms)
        lineup.append(player)
    match = _Match(terms.rules, tuple(lineup), terms.deals, terms.seed, logs=logs)
    logs[0].mirrored = logs[1].mirrored = match.seats == 2 and match.deals_replayed
    (card,) = score([match if match.deals_replayed else replace(match, seed=own_seed)], 1, None)
    for seat in lineup:
        if isinstance(seat, Seat) and seat.number in seat.entry.processes:
            seat.log.printed += seat.entry.processes[seat.number].printed()
    return Pairing(card.result(), card.wins.tolist())


def play_all(
    entries: Sequence[Entry], terms: Terms, folder: Path, workers: int, progress: Progress
) -> list[Pairing]:
    """The pairings of the entries that are not withdrawn."""
    digests, played = {entry: entry.digest() for entry in entries}, {}
    facts = rules_key(terms.rules), terms.deals, terms.seed, terms.observation
    limits = terms.move_seconds, terms.memory_mb

    def key(*pair: Entry) -> str:
        text = json.dumps([facts, limits, [(each.name, digests[each]) for each in pair]])
        return hashlib.sha256(text.encode()).hexdigest()[:24]

    for one, many in permutations(entries, 2):
        if (path := folder / f"{key(one, many)}.json").exists():
            with reading(path, "pairing"):
                saved: Any = FORMAT.read(path)
                played[one, many] = Pairing(from_json(saved.result), saved.wins)  # type: ignore[arg-type]
            one.logs[one.name, many.name], many.logs[one.name, many.name] = saved.logs

    def play(first: Entry, second: Entry) -> None:
        with first.lock, second.lock:
            for one, many in (first, second), (second, first):
                if (one, many) in played or one.is_withdrawn(terms) or many.is_withdrawn(terms):
                    continue
                pairing = play_pairing(one, many, terms, int(key(one, many)[:15], 16))
                for entry in (gone := [each for each in (one, many) if each.is_withdrawn(terms)]):
                    entry.close()
                    causes = ", ".join(entry.forfeits())
                    warnings.warn(f"{entry.name} is withdrawn ({causes})", stacklevel=1)
                if not gone:
                    logs = [each.logs[one.name, many.name] for each in (one, many)]
                    fields = to_json(pairing) | {"logs": msgspec.to_builtins(logs)}
                    FORMAT.write(folder / f"{key(one, many)}.json", fields)
                    played[one, many] = pairing

    seats = terms.rules.num_players - terms.rules.num_players // terms.rules.num_teams
    threads, done = ThreadPoolExecutor(workers), 0
    try:
        for pairs in _rounds(entries, max(_MOST_PROCESSES // (2 * seats), workers)):
            for entry in set(entries).difference(*pairs):
                entry.close()
            for job in as_completed([threads.submit(play, *pair) for pair in pairs]):
                job.result()
                progress(done := done + 2, len(entries) * (len(entries) - 1))
    finally:
        terms.stopped.set()
        threads.shutdown(cancel_futures=True)
        for entry in entries:
            entry.close()
    staying = [entry for entry in entries if not entry.is_withdrawn(terms)]
    return [played[pair] for pair in permutations(staying, 2)]


def _rounds(entries: Sequence[Entry], size: int) -> Iterator[list[tuple[Entry, Entry]]]:
    """Every pair once. A round has two groups of entries, so that few processes run at a time.

    Within a round, pairs that are near each other have no entry in common.
    """
    pairs = sorted(combinations(range(len(entries)), 2), key=lambda pair: sum(pair) % size)
    for groups in combinations_with_replacement(range(-(-len(entries) // size)), 2):
        yield [(entries[a], entries[b]) for a, b in pairs if (a // size, b // size) == groups]
