"""The database of each release opens whole. Its devices' tokens are 32 of one letter."""

import shutil
import sqlite3
from contextlib import closing

from gofish_env.web.database import FILE_NAME
from gofish_env.web.study.file import load_study
from tests.support import SAMPLES
from tests.web.support import play, running
from tests.web.test_playing import names

ANN, RAJ, KIM = (letter * 32 for letter in "abc")


def copied(version, folder):
    """Its tables were last changed long ago."""
    path = shutil.copy(SAMPLES / f"tables-v{version}.sqlite3", folder / FILE_NAME)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE tables SET changed = 0")


def test_version_1_keeps_its_tables_scores_and_games(tmp_path):
    copied(1, tmp_path)
    with running(tmp_path) as site:
        site.open()
    with running(tmp_path) as site:
        lobby, finished = site.visit("KGDQR", ANN), site.visit("VDBJK", KIM)
        assert names(lobby) == ["Ann", "Raj", "Bob", ""] and lobby.table["is_host"]
        assert (lobby.table["rules"]["give"], lobby.table["options"]["pace"]) == ("one", "slow")
        assert finished.table["scores"] == {
            "Ann": {"games": 2, "wins": 0, "books": 0},
            "Kim": {"games": 2, "wins": 1, "books": 6},
            "Bob (any bot)": {"games": 2, "wins": 1, "books": 6},
        }
        _, mine = site.request("/api/mine", token=ANN)
        assert (len(mine["tables"]), len(mine["results"])) == (3, 2)
        for result in mine["results"]:
            last = site.request(f"/api/games/{result['id']}/review")[1]["steps"][-1]
            assert list(map(len, last["books"])) == [each["books"] for each in result["players"]]
        playing = [site.visit("XXMNT", token) for token in (ANN, RAJ)]
        assert sum(event["kind"] == "ask" for event in playing[0].events) == 10
        assert list(play(playing)[0].table["scores"]) == ["Raj", "Bob (Minnow)", "Ann"]


def test_version_2_keeps_its_scores_and_who_waits_for_the_next_game(tmp_path):
    copied(2, tmp_path)
    with running(tmp_path) as site:
        (table,) = site.request("/api/mine", token=ANN)[1]["tables"]
        ann = site.visit(table["code"], ANN)
        assert list(ann.table["scores"]) == ["Ann", "Bob (Pike)"]
        assert names(ann.do("gather")) == ["Bob", "Ann", "Kim"]


def test_version_3_keeps_a_game_of_literature_and_a_study(gofish, tmp_path):
    copied(3, tmp_path)
    with running(tmp_path) as site:
        _, mine = site.request("/api/mine", token=ANN)
        assert [each["kind"] for each in mine["tables"] + mine["results"]] == ["literature"] * 2
        playing = [site.visit(mine["tables"][0]["code"], token) for token in (ANN, RAJ)]
        assert playing[1].table["key"] and not playing[0].table["options"]["log"]
        assert play(playing)[0].table["scores"]["Ann"]["games"] == 2
    with running(tmp_path, study=load_study(SAMPLES / "study-v1.toml")) as site:
        view = site.request("/api/study", {}, KIM)[1]
        assert (view["stage"], view["position"]) == ("waiting", 1)
    code, out, _ = gofish("serve --study study.toml --data . --export out")
    assert code == 0 and "Exported 1 game" in out
