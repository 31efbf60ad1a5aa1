import json

import gymnasium as gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofish_env import Rules, load_record, save_record
from gofish_env.engine.record import MAX_BYTES
from gofish_env.go_fish.rules import PRESETS
from tests.support import SAMPLES, any_rules, illegal, played, seeds, some_legal

GOLDEN = SAMPLES / "record-v1-standard.json"
FINAL_BOOKS = {
    "standard": [3, 3, 7],
    "quick": [3, 2, 6],
    "play_to_end": [3, 2, 8],
    "pairs": [13, 4, 9],
    "authors": [3, 2, 8],
}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "game.json"


@pytest.mark.parametrize("preset", PRESETS)
def test_each_golden_record_replays_and_saves_back_unchanged(preset, scratch):
    path = SAMPLES / f"record-v1-{preset}.json"
    record = load_record(path)
    assert record.game.rules == Rules.preset(preset, 3)
    assert record.game.over and record.game.books.tolist() == FINAL_BOOKS[preset]
    save_record(record, scratch)
    assert scratch.read_text() == path.read_text()


@given(rules=any_rules(), seed=seeds, asks=st.integers(0, 200))
def test_any_game_replays_exactly(scratch, rules, seed, asks):
    game = played(rules, seed, asks)
    save_record(game, scratch)
    again = load_record(scratch).game
    assert (again.deck, again.history(0), again.view(1)) == (
        game.deck,
        game.history(0),
        game.view(1),
    )


def test_an_environments_game_is_saved_with_its_opponents_asks_and_a_forfeit(scratch):
    env = gym.make("GoFish-v0", num_players=3, seat=1, on_illegal="forfeit")
    observation, info = env.reset(seed=0)
    for player in [some_legal] * 5 + [illegal]:
        observation, *_, info = env.step(player(observation, info["action_mask"]))
    save_record(env.unwrapped.game, scratch, ["a", "b", "c"])
    game, players = load_record(scratch)
    assert (game.winners, players) == ((0, 2), ("a", "b", "c"))
    assert game.history() == env.unwrapped.game.history()


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: json.dumps(json.loads(text), sort_keys=True, indent="\t").encode(),
    ],
)
def test_a_bom_crlf_or_reordered_keys_read_the_same(rewrite, scratch):
    scratch.write_bytes(rewrite(GOLDEN.read_text()))
    assert load_record(scratch).game.history(0) == load_record(GOLDEN).game.history(0)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda r: r.update(version=2), "field 'version' is 2"),
        (lambda r: r.update(format="gofish-results"), "field 'format'"),
        (lambda r: r.pop("deck"), "field 'deck' is missing"),
        (lambda r: r.update(deck=None), "'deck' must be a list"),
        (lambda r: r["rules"].pop("give"), "field 'give' is missing"),
        (lambda r: r["rules"].update(num_players=9), "num_players"),
        (lambda r: r.update(players=["only"]), "'players' must be"),
        (lambda r: r["asks"].insert(0, [0, 0]), r"move 1, \[0, 0\], is impossible"),
        (lambda r: r["asks"].insert(4, "7s"), r"move 5, .* must be \[target, rank\]"),
        (lambda r: r["asks"].append([1, 1]), "the game is over"),
        (lambda r: r.update(forfeit=1), "field 'forfeit'"),
        (lambda r: r.update(padding=" " * MAX_BYTES), "larger than the limit"),
    ],
)
def test_a_damaged_record_names_the_move_or_field_at_fault(damage, message, scratch):
    record = json.loads(GOLDEN.read_text())
    damage(record)
    scratch.write_text(json.dumps(record))
    with pytest.raises(ValueError, match=message):
        load_record(scratch)


def loads_or_is_refused(path):
    try:
        game = load_record(path).game
    except ValueError as error:
        assert str(error).startswith(f"cannot read the record {path}: ")
    else:
        assert game.hands.sum() + game.pond_size <= game.rules.deck_size


@settings(max_examples=300)
@given(
    place=st.integers(0, 900),
    cut=st.integers(0, 9),
    junk=st.binary(max_size=4) | st.just(b"[" * 10**5),
)
def test_fuzzed_bytes_load_or_are_refused(scratch, place, cut, junk):
    text = GOLDEN.read_bytes()
    scratch.write_bytes(text[:place] + junk + text[place + cut :])
    loads_or_is_refused(scratch)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@settings(max_examples=300)
@given(data=st.data(), value=json_values)
def test_fuzzed_fields_load_or_are_refused(scratch, data, value):
    record = json.loads(GOLDEN.read_text())
    parts = [record, record["rules"], record["deck"], record["asks"], record["asks"][3]]
    part = data.draw(st.sampled_from(parts))
    part[data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))] = (
        value
    )
    scratch.write_text(json.dumps(record))
    loads_or_is_refused(scratch)
