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
from gofish_env.checks import seed_or_entropy
from gofish_env.contest.entries import Entry, Log, Seat
from gofish_env.contest.process import Terms
from gofish_env.engine.driver import Driver
from gofish_env.engine.episode import learners_scores
from gofish_env.engine.game import as_game
from gofish_env.engine.record import record_text
from gofish_env.engine.rules import rules_key
from gofish_env.engine.state import NOBODY
from gofish_env.policies.lineup import Lineup
from gofish_env.policies.policy import Policy
from gofish_env.storage.files import write_text
from gofish_env.storage.formats import Format, reading

_MOST_PROCESSES = 32  # Unless there are more workers than these keep busy.
_FINISHED = "finished"  # is beside the pairings once any results have been given out


class _Saved(msgspec.Struct):
    result: dict[str, Any]
    wins: list[int]
    logs: tuple[Log, Log]


FORMAT = Format("contest-pairing", 1, _Saved)


@dataclass(frozen=True)
class _Match(Match):
    """It gives each side's log a game that it lost, by a forfeit if there was one."""

    logs: Sequence[Log] = ()

    def play_seats(self, *arguments: Any, **_: Any) -> Driver[Lineup]:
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


def play_pairing(one: Entry, many: Entry | Policy, terms: Terms) -> Pairing:
    """One entry's team at a table of another's."""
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
    if not match.deals_replayed:  # An entry that remembers games must meet each deal only once.
        match = replace(match, seed=int(_hash(terms.seed, one.name, many.name)[:15], 16))
    (card,) = score([match], 1, None)
    for seat in lineup:
        if isinstance(seat, Seat) and seat.number in seat.entry.processes:
            seat.log.printed += seat.entry.processes[seat.number].printed()
    return Pairing(card.result(), card.wins.tolist())


def play_all(
    entries: Sequence[Entry], terms: Terms, folder: Path, workers: int, progress: Progress
) -> list[Pairing]:
    """The pairings of the entries that are not withdrawn. Those in `folder` are only read."""
    files, played = _files(entries, terms, folder), {}
    for (one, many), file in files.items():
        if file.exists() and files[many, one].exists():
            with reading(file, "pairing"):
                saved: Any = FORMAT.read(file)
                played[one, many] = Pairing(from_json(saved.result), saved.wins)  # type: ignore[arg-type]
            one.logs[one.name, many.name], many.logs[one.name, many.name] = saved.logs
    if (folder / _FINISHED).exists():  # Entrants may have seen the seed, and some of its deals.
        terms = replace(terms, seed=seed_or_entropy(None))

    def play(first: Entry, second: Entry) -> None:
        """Both ways round. They are saved together, so that they have the same deals."""
        both = (first, second), (second, first)
        with first.lock, second.lock:
            if both[0] in played or first.is_withdrawn(terms) or second.is_withdrawn(terms):
                return
            for pair in both:
                played[pair] = play_pairing(*pair, terms)
                if withdrawn := [entry for entry in pair if entry.is_withdrawn(terms)]:
                    for entry in withdrawn:
                        entry.close()
                        causes = ", ".join(entry.forfeits())
                        warnings.warn(f"{entry.name} is withdrawn ({causes})", stacklevel=1)
                    return
            for one, many in both:
                logs = msgspec.to_builtins([each.logs[one.name, many.name] for each in (one, many)])
                FORMAT.write(files[one, many], to_json(played[one, many]) | {"logs": logs})

    seats = terms.rules.num_players - terms.rules.num_players // terms.rules.num_teams
    threads, done = ThreadPoolExecutor(workers), 0
    try:
        for pairs in _stages(entries, max(_MOST_PROCESSES // (2 * seats), workers)):
            for entry in set(entries).difference(*pairs):
                entry.close()
            for job in as_completed([threads.submit(play, *pair) for pair in pairs]):
                job.result()
                progress(done := done + 2, len(files))
    finally:
        terms.stopped.set()
        threads.shutdown(cancel_futures=True)
        for entry in entries:
            entry.close()
    write_text(folder / _FINISHED, "")
    staying = [entry for entry in entries if not entry.is_withdrawn(terms)]
    return [played[pair] for pair in permutations(staying, 2)]


def _files(entries: Sequence[Entry], terms: Terms, folder: Path) -> dict[tuple[Entry, Entry], Path]:
    """Where each pairing is saved. The terms and the two entries' files decide its name."""
    facts = rules_key(terms.rules), terms.deals, terms.seed, terms.observation
    limits = terms.move_seconds, terms.memory_mb
    marks = {entry: (entry.name, entry.digest()) for entry in entries}
    return {
        (one, many): folder / f"{_hash(facts, limits, [marks[one], marks[many]])}.json"
        for one, many in permutations(entries, 2)
    }


def _hash(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:24]


def _stages(entries: Sequence[Entry], size: int) -> Iterator[list[tuple[Entry, Entry]]]:
    """Every pair once. A stage has two groups of entries, so that few processes run at a time.

    Within a stage, pairs that are near each other have no entry in common.
    """
    pairs = sorted(combinations(range(len(entries)), 2), key=lambda pair: sum(pair) % size)
    for groups in combinations_with_replacement(range(-(-len(entries) // size)), 2):
        yield [(entries[a], entries[b]) for a, b in pairs if (a // size, b // size) == groups]
