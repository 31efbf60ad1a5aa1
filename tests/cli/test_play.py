import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import pytest
from rich.console import Console

from gofish_env import Game, Rules, load_record
from gofish_env.cli.terminal import Quit, Terminal
from gofish_env.cli.terminal_game import TerminalGame
from gofish_env.go_fish.cards import PLURALS, SYMBOLS
from gofish_env.play.score_pad import ScorePad
from gofish_env.play.table import Table
from gofish_env.policies.loading import load_policy
from tests.support import SAMPLES, hand, played

GAME = Game(Rules(3), seed=0)
HELD, NOT_HELD = GAME.hands[0].argmax(), GAME.hands[0].argmin()
PLAY = "play --players 3 --seed 0 --opponents memory"


def test_an_ask_for_a_rank_not_held_is_refused_and_costs_nothing(gofish, tmp_path):
    code, out, _ = gofish(f"{PLAY} --save game.json", f"bob {PLURALS[NOT_HELD]}\n")
    assert code == 0 and f"You hold no {PLURALS[NOT_HELD]}" in out
    assert load_record(tmp_path / "game.json").game.history() == []


def test_a_rank_alone_gets_a_question_and_a_name_answers_it(gofish):
    out = gofish(PLAY, f"{PLURALS[HELD]}\nCAROL\nquit\n")[1]
    assert "Ask whom" in out and f"You ask Carol for {PLURALS[HELD]}" in out


def test_hint_notes_and_junk_leave_the_turn_with_the_player(gofish):
    code, out, _ = gofish(PLAY, b"hint\nnotes\nrules\nhelp\n\xff\xfe\x1b[H\n\n")
    assert code == 0 and "The champion would ask" in out and "Bob: nothing heard" in out
    assert "\x1b" not in out and "You ask" not in out


def test_a_run_of_games_adds_to_the_stored_score_pad_within_80_columns(gofish, tmp_path):
    pad = shutil.copy(SAMPLES / "scores-v1.json", tmp_path / "pad.json")
    every_ask = "".join(f"{name} {rank}\n" for name in ("bob", "carol") for rank in SYMBOLS)
    code, out, _ = gofish(f"{PLAY} --scores pad.json --save last.json", every_ask * 60)
    game, scores = load_record(tmp_path / "last.json").game, json.loads(pad.read_text())["players"]
    assert code == 0 and game.over and max(map(len, out.splitlines())) <= 80
    assert scores["You"] == {
        "games": 3,
        "wins": 1 + (0 in game.winners),
        "books": 13 + game.books[0],
    }
    assert "Bob draws a card." in out and "You draw a card." not in out
    assert out.count("hand:") == out.count("> 0 You")


def test_every_game_is_saved_and_no_other_file_is_replaced(gofish, tmp_path, monkeypatch):
    monkeypatch.setattr(TerminalGame, "play", lambda self: None)
    (tmp_path / "game-3.json").write_text("mine")
    assert gofish(f"{PLAY} --save game.json --force", "y\ny\nn\n")[0] == 0
    decks = [load_record(name).game.deck for name in ("game.json", "game-2.json", "game-4.json")]
    assert [list(deck) for deck in decks] == [list(Game(Rules(3), seed).deck) for seed in range(3)]
    assert (tmp_path / "game-3.json").read_text() == "mine"


def test_a_damaged_score_pad_is_left_alone(gofish, tmp_path):
    (tmp_path / "pad.json").write_text("[1, 2")
    assert "cannot read the score pad" in gofish("play --scores pad.json")[2]
    assert (tmp_path / "pad.json").read_text() == "[1, 2"


class Screens(Terminal):
    """Plays each person's first legal ask, and keeps what was shown between clearings."""

    def __init__(self, game):
        self.game, self.screens = game, [[]]

    def say(self, lines="", style=None):
        self.screens[-1] += [lines] if isinstance(lines, str) else lines

    def clear(self):
        self.screens.append([])

    def read(self, prompt):
        self.say(prompt)
        if "ask" not in prompt:
            return ""
        assert f"      hand: {hand(self.game, self.game.current)}" in self.screens[-1]
        target, rank = self.game.legal_asks()[0]
        return f"player {target} {PLURALS[rank]}"


def test_people_who_share_a_terminal_never_share_a_screen():
    game = Game(Rules.preset("quick", 3), seed=0)
    terminal, table = Screens(game), Table(game, [None, None, load_policy("memory")], 0)
    TerminalGame(table, ["Ann", "Raj", "Bob"], terminal, ScorePad(None)).play()
    *private, last = terminal.screens
    assert len(private) > 10 and not any("hand:" in line for line in last)
    for prompt, *lines in private:
        owner = prompt.partition(", press Enter")[0]
        assert {line.split()[2] for line in lines if line.startswith(">")} == {owner}
        secret = [line for line in lines if " draws a" in line and "a card" not in line]
        assert all(line.startswith(owner) or "catch" in line for line in secret)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, Quit])
def test_ctrl_c_and_the_end_of_input_leave_cleanly(gofish, monkeypatch, stop):
    def read(terminal, prompt):
        raise stop

    monkeypatch.setattr(Terminal, "read", read)
    code, out, err = gofish("play")
    assert (code, err) == (0, "") and "Bob (champion-v1)" in out and "Thanks for playing" in out


def test_another_files_end_is_not_taken_for_the_end_of_input(gofish, monkeypatch):
    def move(table):
        raise EOFError("Ran out of input")

    monkeypatch.setattr(Table, "move", move)
    code, out, err = gofish("play --seed 0", "".join(f"{rank}\n" for rank in SYMBOLS) * 5)
    assert (code, err) == (1, "error: a file ended too soon: Ran out of input\n")
    assert "Thanks for playing" not in out


@pytest.mark.parametrize(("legacy", "erasure"), [(False, "\x1b[2J\x1b[H\x1b[3J"), (True, "cls\n")])
def test_clearing_erases_all_that_was_shown(capsys, monkeypatch, legacy, erasure):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("os.system", print)
    terminal = Terminal()
    terminal.console = Console(force_terminal=True, legacy_windows=legacy, width=80)
    terminal.clear()
    assert capsys.readouterr().out == erasure


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        ("राज", "राज"),
        ("Jose\N{COMBINING ACUTE ACCENT}", "JOSÉ"),
        ("José", "jose\N{COMBINING ACUTE ACCENT}"),
        ("ශ්\N{ZERO WIDTH JOINER}රී", "ශ්\N{ZERO WIDTH JOINER}රී"),
        ("太郎", "太郎"),
    ],
)
def test_a_name_in_any_script_can_be_seated_and_asked(gofish, given, typed):
    out = gofish(f"{PLAY} --names Ann,{given}", f"\n{typed}, {PLURALS[HELD]}\n\n")[1]
    assert f"Ann asks {normalize('NFC', given)} for {PLURALS[HELD]}" in out


@pytest.mark.parametrize(
    "names",
    ["José,Jose\u0301", "\u0301a", "\u3164", "A\u3164", "7", "Mr.T,mrt", "a" + "\u0301" * 99, "''"],
)
def test_what_is_no_name_of_its_own_is_refused(gofish, names):
    code, _, err = gofish(f"play --names {names}")
    assert code == 1 and "a name" in err


def test_a_score_pad_has_one_line_a_person_and_straight_columns():
    pad, game = ScorePad(None), played(Rules())
    for name in "José", "Jose\N{COMBINING ACUTE ACCENT}":
        pad.add(game, [name, "太郎"])
    assert [line[: line.index("2")] for line in pad.lines()[1:]] == ["José       ", "太郎       "]


def test_a_policy_that_insists_on_an_illegal_ask_forfeits_as_it_does_anywhere(gofish, tmp_path):
    asks = "".join(f"{rank}\n" for rank in SYMBOLS) * 5
    code, out, _ = gofish("play --seed 0 --opponents tests.support:illegal --save game.json", asks)
    assert code == 0 and "Bob made too many illegal asks, and forfeits." in out
    assert load_record(tmp_path / "game.json").game.winners == (0,)
    advised = gofish("replay game.json --policy tests.support:illegal")[1]
    assert ", which is illegal." in " ".join(advised.split())


def test_tables_that_share_a_score_pad_lose_no_game(tmp_path):
    game, path = played(Rules()), tmp_path / "new" / "pad.json"
    with ThreadPoolExecutor(4) as tables:
        list(tables.map(lambda _: ScorePad(path).add(game, ["Ann", "Raj"]), range(20)))
    assert [score.games for score in ScorePad(path).scores.values()] == [20, 20]


@pytest.mark.parametrize(
    ("sample", "own", "other"),
    [("scores-v1.json", "standard", "literature"), ("scores-v2.json", "literature", "standard")],
)
def test_a_score_pad_counts_one_game_only(gofish, sample, own, other):
    shutil.copy(SAMPLES / sample, "pad.json")
    assert "You" in gofish(f"play --rules {own} --scores pad.json", "score\n")[1].split("Score")[1]
    assert "give each game its own file" in gofish(f"play --rules {other} --scores pad.json")[2]
