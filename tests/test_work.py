"""Saved work is resumed only if all that decides it is known, and is the same."""

from pathlib import Path

import numpy as np

from gofish_env.storage.work import Fingerprint, find_saved, unfinished_folder, work_key


def test_a_key_follows_every_input_and_not_the_order_of_a_dict():
    key = work_key({"seed": 0, "games": 8}, Fingerprint(np.arange(3)))
    assert key == work_key({"games": 8, "seed": 0}, Fingerprint(np.arange(3)))
    assert key != work_key({"seed": 1, "games": 8}, Fingerprint(np.arange(3)))
    assert key != work_key({"seed": 0, "games": 8}, Fingerprint(np.arange(1, 4)))


def test_work_with_an_unidentified_input_has_no_key():
    assert work_key("rules", [{"player": Fingerprint(None)}]) is None
    assert work_key("rules", [{"partners": None}], Fingerprint(0))


def test_only_unfinished_commands_share_their_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved = unfinished_folder("tournament", "a") / "key.json"
    saved.parent.mkdir(parents=True)
    saved.touch()
    assert find_saved(unfinished_folder("tournament", "b") / "key.json") == saved
    assert find_saved(unfinished_folder("tournament", "b") / "other.json") is None
    assert find_saved(Path("runs", "mine", "key.json")) is None
