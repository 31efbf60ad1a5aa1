"""Whether the bridge to other hosts is exact, what the example bot wins, and a package's speed.

python evaluation/bridge.py bridge | example | speed
"""

import argparse
import json
import os
import subprocess
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from figures import REPORTING_SEED, ROOT, markdown, publish

import gofish_env
from gofish_env.literature.moves import actions_of, play_move
from gofish_env.policies.turns import games_seen, some_turns, streams_of

LOG_FOLDER = "WITNESS_LOGS"  # the environment variable that says where a witness writes


class Witness(gofish_env.Policy):
    """It keeps a running hash of all that its seat is shown, and logs that at each action.

    It plays as `gambler`, with the hash as its dice. So one differing number changes the log.
    """

    reads_history = remembers_games = True
    memory_size = 8  # the hash, a byte in each

    def __init__(self) -> None:
        self.bot = gofish_env.load_policy("gambler", rules="club")

    def act(self, turns: gofish_env.Turns) -> Any:
        rows = np.arange(len(turns))
        games_seen(turns).games["policy_rng"] = 0  # "sorted" breaks its ties by this.
        shown = [turns.memory.copy(), turns.first, turns.action_mask]
        for encoding in "tracked", "summary", "sorted", "history":
            shown.append(some_turns(turns, rows, encoding, turns.memory).observation)
        hashes = [
            sha256(b"".join(each[row].tobytes() for each in shown)).digest()[:8] for row in rows
        ]
        turns.memory[:] = [list(each) for each in hashes]
        streams_of(turns)[:] = np.frombuffer(b"".join(hashes), np.uint64)
        with Path(os.environ[LOG_FOLDER], str(os.getpid())).open("a") as log:
            log.writelines(f"{each.hex()}\n" for each in hashes)
        actions = self.bot.act(turns)
        for row, view in enumerate(turns.views):
            # The protocol does not ask which opponent gets the turn from a team with no cards.
            if view.to_move == 0 and view.claiming is None and not view.hand_sizes[0::2].any():
                first_opponent = view.seat + int(np.flatnonzero(view.hand_sizes)[0])
                (actions[row],) = actions_of(view, ("hand_over", first_opponent))
        return actions


class Play(NamedTuple):
    result: gofish_env.Result
    hashes: list[str]


def direct_and_bridged(folder: Path, games: int, seed: int) -> tuple[Play, Play]:
    """The same match twice: with the witness itself, and with it as a package."""
    manifest = {
        "format": "fishlab-bot/1",
        "name": "Witness",
        "run": ["python3", "-m", "gofish_env", "bot", "bridge:Witness"],
        "env": {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "evaluation")])},
        "timeout_ms": 120_000,
    }
    (folder / "fishbot.json").write_text(json.dumps(manifest))

    def play(policy: object, logs: Path) -> Play:
        logs.mkdir()
        os.environ[LOG_FOLDER] = str(logs)
        result = gofish_env.evaluate(policy, "gambler", games=games, seed=seed, rules="club")
        hashes = [line for log in logs.iterdir() for line in log.read_text().split()]
        return Play(replace(result, policy="Witness"), sorted(hashes))

    return play(Witness, folder / "direct"), play(folder, folder / "bridged")


def bridge(folder: Path) -> None:
    direct, bridged = direct_and_bridged(folder, args.games, REPORTING_SEED)
    same = len(set(direct.hashes) & set(bridged.hashes))
    wrong_claims = direct.result.per_game["wrong_claims"].mean * direct.result.games
    counts = direct.result.games, round(wrong_claims), len(direct.hashes), len(bridged.hashes), same
    header = ["Games", "Its wrong claims", "Observations, directly", "As a package", "The same"]
    row = [*(f"{count:,}" for count in counts), "yes" if direct.result == bridged.result else "no"]
    publish("results/accuracy.md", "bridge", markdown([*header, "Results equal"], [row]))


def example(folder: Path) -> None:
    rows = []
    for opponent in "random", "memory":
        result = gofish_env.evaluate(
            ROOT / "docs/example-bot", opponent, games=100, seed=REPORTING_SEED
        )
        share = "{:.1%} ({:.1%} to {:.1%})".format(result.win_share, *result.interval)
        rows.append([f"`{opponent}`", share, str(result.cut_off)])
    publish("other-bots.md", "example", markdown(["Against", "Win share", "Games cut off"], rows))


def speed(folder: Path) -> None:
    """The champion's package, just unpacked, is sent one seat's requests from 20 games."""
    from gofish_env.fishlab.deck import USUAL_DECK
    from gofish_env.fishlab.export import write_package
    from gofish_env.fishlab.messages import Hello, PollRequest
    from gofish_env.fishlab.states import state_of
    from gofish_env.policies.package import PROTOCOL, Package

    write_package("champion", folder / "champion.zip", argmax=False, force=False)
    package = Package(folder / "champion.zip")
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    started = perf_counter()
    with subprocess.Popen(package.command, cwd=package.folder, **pipes) as bot:

        def ask(request: object) -> tuple[Any, float]:
            """The reply, and the seconds that it took."""
            assert bot.stdin and bot.stdout
            line, sent = msgspec.json.encode(request) + b"\n", perf_counter()
            bot.stdin.write(line)
            bot.stdin.flush()
            reply = json.loads(bot.stdout.readline())
            assert "error" not in reply, reply
            return reply, perf_counter() - sent

        ask(Hello(protocol=PROTOCOL, cards=USUAL_DECK.codes))
        hello, turns, polls = perf_counter() - started, list[float](), list[float]()
        for seed in range(REPORTING_SEED, REPORTING_SEED + 20):
            game = gofish_env.literature.Game("club", seed)
            while not game.over:
                reply, seconds = ask(PollRequest(state_of(game.view(0), game.history())))
                (polls if game.turn else turns).append(seconds)
                if reply["action"] == "declare":
                    holders = USUAL_DECK.our_holders(reply["set"], reply["owner"])
                    game.claim(USUAL_DECK.our_set(reply["set"]), holders, seat=0)
                else:
                    play_move(game, gofish_env.choose("champion", game, seed))
    quantiles = (1000 * np.quantile(each, [0.5, 0.99]) for each in (turns, polls))
    cells = ["{:.2f} ({:.2f})".format(*each) for each in quantiles]
    header = ["Cold `hello`, s", "Own turn, median ms (99th percentile)", "Poll out of turn"]
    publish("results/speed.md", "package", markdown(header, [[f"{hello:.0f}", *cells]]))


if __name__ == "__main__":
    parts = {each.__name__: each for each in (bridge, example, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--games", type=int, default=1000, help="for bridge")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        parts[args.part](Path(scratch))
