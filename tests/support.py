"""Positions, strategies and players that several test modules use."""

import os
import random
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from gofish_env import Game, Rules, load_policy
from gofish_env.go_fish.cards import SYMBOLS
from gofish_env.go_fish.rules import PRESETS
from gofish_env.policies.player import Player

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "tests" / "samples"
TABLES = [(name, n) for name in PRESETS for n in range(2, 7) if (name, n) != ("authors", 2)]
A, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, J, Q, K = range(13)

seeds = st.integers(0, 2**32)


@st.composite
def any_rules(draw):
    players, ranks = draw(st.integers(2, 6)), draw(st.integers(2, 13))
    options = {
        "num_ranks": ranks,
        "hand_size": draw(st.integers(1, 4 * ranks // players)),
        "book_size": draw(st.sampled_from([4, 2])),
        "pond": draw(st.sampled_from([True, True, True, False])),
        "give": draw(st.sampled_from(["all", "one"])),
        "lucky_draw": draw(st.booleans()),
        "refill": draw(st.sampled_from(["immediate", "on_turn"])),
        "end": draw(st.sampled_from(["all_books", "first_out"])),
        "max_asks": draw(st.sampled_from([200, 200, 7])),
    }
    try:
        return Rules(players, **options)
    except ValueError:
        reject()


def ranks(text):
    return [SYMBOLS.index(card) for card in text.split()]


def position(*hands, pond="", **options):
    """A game dealt these hands, with these cards on top of the pond and the rest in order."""
    dealt = [card for cards in zip(*map(ranks, hands), strict=True) for card in cards]
    rules = Rules(len(hands), hand_size=len(dealt) // len(hands), **options)
    top = dealt + ranks(pond)
    rest = [rank for rank in range(rules.num_ranks) for _ in range(4 - top.count(rank))]
    return Game(rules, deck=top + rest)


def hand(game, seat):
    return " ".join(SYMBOLS[rank] for rank, n in enumerate(game.hands[seat]) for _ in range(n))


def random_play(game, seed=0):
    """Yields the game at every state, the first and the last included."""
    chooser = random.Random(seed)
    yield game
    while not game.over:
        game.ask(*chooser.choice(game.legal_asks()))
        yield game


def played(rules, seed=0, asks=None):
    *_, game = islice(random_play(Game(rules, seed=seed), seed), None if asks is None else asks + 1)
    return game


def some_legal(observation, mask):
    """A legal action that depends on the observation alone, for one row or a batch."""
    flat = np.reshape(observation, (*np.shape(mask)[:-1], -1))
    turn = (flat @ np.arange(flat.shape[-1])).astype(int)
    count = np.cumsum(mask, axis=-1)
    return (count <= (turn % count[..., -1])[..., None]).sum(-1)


def as_seeds(*bots):
    """A method that has these bots for its runs."""
    return list(map(load_policy, bots))


def illegal(observation, mask):
    return int(np.argmin(mask))


def python(*arguments, cwd=ROOT, timeout=900, executable=sys.executable, **environment):
    """Run a fresh interpreter, and return what it printed."""
    done = subprocess.run(
        [executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def turns_in(batch, policy):
    """Every mover's turn in a GameBatch, as the policy would be given it."""
    return Player(policy, batch.rules, batch.num_games).turns(
        batch._core.store, np.arange(batch.num_games)
    )


def check_golden(name, lines):
    """After a change that is meant, run the test with REWRITE_GOLDEN=1, and read the diff."""
    path, text = ROOT / "tests" / "golden" / f"{name}.txt", "\n".join(lines) + "\n"
    if os.environ.get("REWRITE_GOLDEN"):
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")
