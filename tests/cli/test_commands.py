import json
import shutil
import sys

import pytest
from PIL import Image

from gofish_env import evaluate, load_record, load_results
from gofish_env.cli import options
from tests.support import SAMPLES

RECORD = SAMPLES / "record-v1-quick.json"


def test_eval_prints_what_evaluate_returns(gofish):
    code, out, _ = gofish("eval memory --opponents random,greedy+belief --players 3 --games 300")
    assert code == 0
    for opponents in "random", ["greedy", "belief"]:
        assert f"{evaluate('memory', opponents, 3, games=300).win_share:.1%}" in out


def test_json_can_be_printed_alone_and_a_count_can_be_in_scientific_notation(gofish):
    document = json.loads(gofish("eval memory --opponents random --games 2e1 --json -")[1])
    assert document["results"][0]["games"] == 20
    for text in "2.5", "nan", "inf", "1e999999999", "many":
        code, _, err = gofish(f"eval memory --games {text}")
        assert code == 2 and "not a whole number" in err


def test_the_number_at_the_end_of_an_existing_path_is_no_weight(tmp_path):
    (run := tmp_path / "lr=0.001").mkdir()
    assert options.weighted(f"{run},{run}=2,memory=3") == {str(run): 3, "memory": 3}


def test_eval_compares_summarizes_and_never_overwrites_unasked(gofish, tmp_path):
    for name in "a.npz", "b.npz":
        shutil.copy(SAMPLES / "policy-v1.npz", name)
    line = "eval a.npz b.npz --opponents random --games 20 --json out.json"
    assert "Paired" in gofish(f"{line} --compare")[1]
    assert "already exists" in gofish(f"{line} --summarize")[2]
    assert type(load_results(tmp_path / "out.json")[0]).__name__ == "Comparison"
    assert "each training seed" in gofish(f"{line} --summarize --force --html out.html")[1]


def test_a_module_in_the_working_folder_is_a_policy_and_its_name_stays_text(gofish, tmp_path):
    (tmp_path / "my_bot.py").write_text(
        "import gofish_env\n"
        "bot = gofish_env.load_policy(lambda observation, mask: mask.argmax())\n"
        "bot.name = '[red]x[/blue]\\x1b[2J'\n"
    )
    code, out, _ = gofish("tournament my_bot:bot memory --games 20 --csv table.csv")
    assert code == 0 and "[red]x[/blue]\\x1b[2J" in out and "Rating" in out
    assert not (tmp_path / "runs").exists()


def test_exploit_solves_a_small_deck(gofish):
    code, out, _ = gofish("exploit memory --ranks 2 --hand-size 2")
    assert code == 0 and "Exact, with perfect recall" in out


def test_watch_saves_a_record_that_replays_the_same(gofish, tmp_path):
    watched = gofish("watch memory random --players 3 --seed 1 --save game.json")[1]
    assert load_record(tmp_path / "game.json").players == ("memory", "random", "random")
    assert gofish("replay game.json")[1] == watched and "Move 20" in watched


def test_replay_shows_what_one_seat_knew_and_what_a_policy_would_ask(gofish):
    out = gofish(f"replay {RECORD} --seat 1 --policy belief")[1]
    asks = [event for event in load_record(RECORD).game.history() if event.kind == "ask"]
    assert out.count("belief would ask") == sum(ask.seat == 1 for ask in asks)
    assert out.count("hand:") <= len(asks) + 1 and "Heard of memory" in out
    assert "memory draws a card." in out and "random draws a card." not in out


def test_replay_exports_a_gif(gofish, tmp_path):
    assert gofish(f"replay {RECORD} --gif game.gif")[0] == 0
    with Image.open(tmp_path / "game.gif") as gif:
        events = load_record(RECORD).game.history()
        assert gif.n_frames == sum(event.kind == "ask" for event in events) + 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval memry", "unknown policy 'memry'"),
        ("eval memory --rules stadard", "unknown rules 'stadard'"),
        ("eval memory --rules authors", "no game"),
        ("eval memory --players 9", "from 2 to 6"),
        ("eval memory --rules pairs --rules=give=one", "give --rules once"),
        ("eval memory belief --json --compare", "a file's name is missing before --compare"),
        ("exploit memory --ranks 2 --rules num_ranks=3", "num_ranks is set twice, to 3 and to 2"),
        ("benchmark memory --rules num_players=4 --tracks standard-2", "the track standard-2"),
        ("eval memory --compare", "exactly two"),
        ("eval memory --json . --force", "not a plain file"),
        ("eval memory --json a --csv a", "a file of its own"),
        ("eval memory --ray local", "--workers"),
        ("eval math:sqrt", "policy 'math:sqrt' raised TypeError"),
        ("tournament memory", "two or more"),
        ("train --steps 0", "steps must be"),
        ("train --opponents nobody", "unknown policy"),
        ("train --resume", "give --out"),
        ("train --resume --out nowhere", "no run in nowhere"),
        ("exploit memory --ranks 13", "too large"),
        ("exploit memory --exact --seeds 3", "--seeds is for a trained response"),
        ("exploit memory --ranks 2 --start-from champion", "--start-from is for a trained"),
        ("exploit memory --save same --json same", "a file of its own"),
        ("replay nothing.json", "nothing.json"),
        (f"replay {RECORD} --seat 3", "--seat must be"),
        ("watch memory memory memory --players 2", "cannot share"),
        ("play --names Ann,ann", "name of their own"),
        ("play --names Ann,Raj,Sam --players 2", "cannot share 2 seats"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(gofish, tmp_path, line, message):
    code, _, err = gofish(line)
    err = err.removeprefix("\n")  # Older versions of Rich end even a hidden progress bar's line.
    assert code == 1 and err.startswith("error: ") and message in err and err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_train_without_its_extra_says_what_to_install(gofish, monkeypatch):
    monkeypatch.setitem(sys.modules, "sb3_contrib", None)
    assert 'pip install ".[train]"' in gofish("train")[2]


@pytest.mark.parametrize(
    "line",
    [
        "watch shy:agent memory --delay 0",
        "play --opponents shy:agent --seed 1",
        "replay game.json --policy shy:agent",
    ],
)
def test_a_plain_function_takes_observation_wherever_it_plays(gofish, tmp_path, monkeypatch, line):
    (tmp_path / "shy.py").write_text("def agent(seen, mask):\n    raise KeyError(seen.shape)\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert gofish("watch --delay 0 --save game.json")[0] == 0
    asks = "".join(f"{rank}\n" for rank in range(2, 11)) * 9
    assert "KeyError: (20, 6)" in gofish(f"{line} --observation history:20", typed=asks)[2]


@pytest.mark.parametrize("text", ["random+belief", "random,belief"])
def test_a_folder_is_not_played_in_place_of_the_list_that_its_name_spells(gofish, tmp_path, text):
    shutil.copytree(SAMPLES / "release-0.2.0", tmp_path / text)
    assert "both a list and" in gofish(f"eval greedy --opponents {text} --games 2")[2]
    assert gofish(f"eval greedy --opponents ./{text} --games 2")[0] == 0
