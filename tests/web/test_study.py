"""A study: its file, its balance, what a participant is told, and its results."""

import csv
import secrets
import shutil
from collections import Counter
from datetime import datetime
from itertools import pairwise, permutations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from gofish_env import literature, load_record
from gofish_env.web.seated_bot import SeatedBot
from gofish_env.web.study.design import balanced_orders
from gofish_env.web.study.file import load_study
from gofish_env.web.study.results import GameRow, condition_rows
from tests.support import ROOT, SAMPLES
from tests.web.support import play, running
from tests.web.test_command import complaint

SAMPLE = SAMPLES / "study-v1.toml"


def study_with(folder, old="", new=""):
    text = SAMPLE.read_text()
    assert old in text
    (path := folder / "study.toml").write_text(text.replace(old, new))
    return path


def serving(path):
    return running(path.with_name("study-data"), study=load_study(path))


class Participant:
    def __init__(self, site):
        self.site, self.token = site, secrets.token_hex(16)
        self.step(begin=True)

    def step(self, **fields):
        status, self.view = self.site.request("/api/study", fields, self.token)
        assert status == 200, self.view
        return self.view

    def sit(self):
        return self.site.visit(self.step()["code"], self.token)

    def rate(self, rating):
        return self.step(position=self.view["position"], rating=rating)


def finish_game(people, rating=2):
    devices = play([each.sit() for each in people])
    for each in people:
        each.rate(rating)
    return devices


def rows(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("count", range(1, 8))
def test_each_condition_is_as_often_in_each_place_and_after_each_other(count):
    orders = balanced_orders(count)
    assert all(sorted(order) == list(range(count)) for order in orders)
    places = Counter(each for order in orders for each in enumerate(order))
    follows = Counter(pair for order in orders for pair in pairwise(order))
    assert len(places) == count**2 and len(set(places.values())) == 1
    assert set(follows) == set(permutations(range(count), 2)) and len(set(follows.values())) <= 1


def test_in_the_example_everyone_meets_each_condition_twice_and_each_deal_meets_each_alike():
    design = load_study(ROOT / "docs" / "example-study.toml").design
    names = [[design.condition(group, game).name for game in range(6)] for group in range(6)]
    for sequence in [*names, *zip(*names, strict=True)]:
        assert Counter(sequence) == {"trained": 2, "scripted": 2, "control": 2}
    assert design.conditions[0].partners[0].startswith("champion-v")


def test_two_participants_play_apart_and_together_on_fixed_deals_through_a_restart(tmp_path):
    with serving(path := study_with(tmp_path)) as site:
        opening = site.request("/api/study", {}, secrets.token_hex(16))[1]
        assert (opening["stage"], opening["text"][:7]) == ("opening", "Welcome")
        first, second = Participant(site), Participant(site)
        hands = literature.Game("literature,4 players", seed=11).hands
        assert first.sit().game["hands"][0] == np.flatnonzero(hands[0]).tolist()
        finish_game([first])
        assert first.view["stage"] == "waiting"
        (before,) = play([second.sit()], asks=2)
    with serving(path) as site:
        first.site = second.site = site
        assert second.sit().events[: len(before.events)] == before.events
        finish_game([second])
        assert first.step()["code"] == second.view["code"]
        assert [each.table["you"] for each in finish_game([first, second])] == [0, 2]
        assert [(each.view["stage"], each.view["number"]) for each in (first, second)] == [
            ("closing", 1),
            ("closing", 2),
        ]
        assert Participant(site).view["stage"] == "waiting", "the next pair begins together"


def test_a_participant_cannot_learn_who_plays_or_change_the_table(tmp_path):
    with serving(study_with(tmp_path)) as site:
        person = Participant(site)
        device = person.sit()
        assert "not allowed" in device.refusal("hint")
        assert "Only the host" in device.refusal("allow", options={"hints": True})
        assert "Only the host" in device.refusal("assign", face=0, bot="belief")
        assert "no table" in site.visit(device.code).first["text"]
        step = {"position": 0, "rating": 1}
        assert site.request("/api/study", step, person.token) == (400, "This game is not over yet.")
        play([device])
        assert "from 1 to 3" in site.request("/api/study", step | {"rating": 4}, person.token)[1]
        game_id = site.live[device.code].state.game_id
        for path in "/api/mine", f"/api/games/{game_id}", f"/api/games/{game_id}/review":
            assert site.request(path, token=person.token)[0] == 404
        told = "".join([*device.heard, str(person.view), str(site.request("/api/server"))])
        assert not [word for word in ("belief", "memory", '"bot"', game_id) if word in told]
        assert [seat["name"] for seat in device.table["seats"]] == [
            "Fish",
            "Turtle",
            "Octopus",
            "Crab",
        ]
        assert person.step(**step)["position"] == person.step(**step)["position"] == 1


def test_a_bot_that_fails_is_not_named_and_a_reload_tries_it_again(tmp_path, monkeypatch):
    with serving(study_with(tmp_path)) as site:
        person = Participant(site)
        with monkeypatch.context() as patch:
            patch.setattr(SeatedBot, "answer", lambda *_: 1 / 0)
            device = person.sit()
            while device.game["legal"]:
                device.do("move", **device.some_move())
            assert device.until(lambda t: t["trouble"]).table["trouble"] == "The game is held up."
        assert play([person.sit()])[0].game["why_it_ended"]


def test_someone_who_is_kept_waiting_may_go_on_and_their_partner_then_does_too(tmp_path):
    with serving(path := study_with(tmp_path)) as site:
        first, second = Participant(site), Participant(site)
        finish_game([first])
        assert not first.view["may_skip"]
        assert site.request("/api/study", {"position": 1}, first.token)[0] == 400
    with serving(study_with(tmp_path, "pace =", "wait_minutes = 0\npace =")) as site:
        first.site = second.site = site
        assert first.step()["may_skip"] and first.rate(None)["stage"] == "closing"
        finish_game([second])
        assert second.view["stage"] == "closing"
    with pytest.raises(ValueError, match="begun this study with other rules, deals"):
        serving(study_with(path.parent, "[11, 12]", "[11, 13]")).__enter__()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(minutes=0)
    monkeypatch.setattr("gofish_env.web.study.participants.monotonic", lambda: 60 * clock.minutes)
    return clock


def test_a_partner_who_is_still_playing_an_earlier_game_cannot_be_skipped(tmp_path, clock):
    with serving(study_with(tmp_path)) as site:
        quick, slow = Participant(site), Participant(site)
        finish_game([quick])
        clock.minutes += 6
        (device,) = play([slow.sit()], asks=1)
        device.until(lambda table: table["game"]["legal"])
        assert not quick.step()["may_skip"]
        clock.minutes += 6
        assert quick.step()["may_skip"]


def test_two_who_come_together_are_paired_though_someone_began_earlier_and_left(tmp_path, clock):
    with serving(study_with(tmp_path)) as site:
        Participant(site)
        clock.minutes += 3
        first, second = Participant(site), Participant(site)
        assert first.step()["code"] == second.step()["code"] is not None


def test_the_export_has_each_game_each_move_with_its_time_and_each_condition(gofish, tmp_path):
    with serving(study_with(tmp_path)) as site:
        pair = [Participant(site), Participant(site)]
        for person, rating in zip(pair, (1, 3), strict=True):
            finish_game([person], rating)
        finish_game(pair, 3)
        Participant(site)
    code, out, _ = gofish(line := "serve --study study.toml --export out")
    assert code == 0 and "Exported 3 games" in out
    games, moves = rows("out/games.csv"), rows("out/moves.csv")
    assert [(g["participant"], g["condition"], g["game"], g["status"]) for g in games] == [
        ("1", "bot", "0", "finished"),
        ("1", "'=people", "2", "finished"),
        ("2", "bot", "1", "finished"),
        ("2", "'=people", "2", "finished"),
        ("3", "'=people", "", "unfinished"),
    ]
    for row in games[:4]:
        game, players = load_record(f"out/records/{row['game']}.json")
        seat, own = int(row["seat"]), [each for each in moves if each["game"] == row["game"]]
        assert players[seat] == f"participant {row['participant']}"
        assert game.deal == literature.Game(game.rules, int(row["deal"])).deal
        assert int(row["points"]) == game.scores[0]
        assert float(row["win_share"]) == (seat in game.winners) * 2 / len(game.winners)
        assert [each["player"] for each in own] == [players[each.seat] for each in game.history()]
        for earlier, later in pairwise(own):
            gap = datetime.fromisoformat(later["time"]) - datetime.fromisoformat(earlier["time"])
            assert 0 <= gap.total_seconds() == pytest.approx(float(later["seconds"]), abs=0.002)
    summary = [(c["participants"], c["games"], c["rating"]) for c in rows("out/conditions.csv")]
    assert summary == [("2", "2", "2.0"), ("2", "1", "3.0")]
    assert [each["left_out"] for each in rows("out/conditions.csv")] == ["0", "1"]
    assert "already exists" in complaint(gofish, line) and gofish(f"{line} --force")[0] == 0


def test_a_study_in_which_nobody_has_moved_is_exported_with_no_figures(gofish, tmp_path):
    line = "serve --study study.toml --export out"
    with serving(study_with(tmp_path)) as site:
        assert "no game of a study has begun" in complaint(gofish, line)
        Participant(site)
        assert gofish(line)[0] == 0
    assert rows("out/moves.csv") == [] and rows("out/conditions.csv")[0]["win_share"] == ""


def test_a_study_of_go_fish_has_only_opponents(tmp_path):
    text = (
        SAMPLE.read_text().partition("[[conditions]]")[0].replace("literature, 4 players", "quick")
    )
    (path := tmp_path / "study.toml").write_text(
        f'{text}conditions = [{{name = "a", opponents = "memory"}}]'
    )
    with serving(path) as site:
        finish_game([person := Participant(site)])
        assert (person.view["position"], person.sit().table["kind"]) == (1, "go_fish")


def test_a_file_from_windows_is_read_and_a_policys_path_starts_at_its_folder(tmp_path):
    shutil.copy(SAMPLES / "literature-policy-v3.npz", tmp_path / "mine.npz")
    text = SAMPLE.read_text().replace('"belief"', '"mine.npz"')
    (path := tmp_path / "study.toml").write_text(text, "utf-8-sig", newline="\r\n")
    with pytest.warns(match="was trained on"):
        study = load_study(path)
    assert study.design.conditions[0].partners == ("mine.npz",)
    assert study.file.opening == load_study(SAMPLE).file.opening


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Partners"', "Partners", "line 2"),
        ("version = 1", "version = 2", "a newer file needs a newer"),
        ('question = "How was your partner?"', "", "field 'question' is missing"),
        (
            "partners =",
            "partner =",
            "'partner' of condition 'bot' is unknown (did you mean 'partners'",
        ),
        ("[[conditions]]", "[[condition]]", "'condition' is unknown (did you mean 'conditions'?)"),
        ("people = 2", "log = false", "'log' is for the whole study, so put it above the first"),
        ("people = 2", "people = 3", "field 'people' of condition '=people' must be 1 or 2, not 3"),
        ('name = "bot"', "", "field 'name' of condition 1 is missing"),
        ("[11, 12]", "2", "field 'deals' must be a list of seeds, as in [80417, 25963], not 2"),
        ('"belief"', "belief", "line 16, column 12). Put a text in straight quotes"),
        ('"instant"', '"quick"', "field 'pace' must be \"slow\" or"),
        ("4 players", "5 players", "field 'rules': num_players must be 4 or 6 or 8"),
        ("4 players", "max_asks=5000", "field 'rules': a game in the browser has up to 2,000"),
        ("[11, 12]", "[11, 12, 13]", "field 'deals': 2 conditions cannot share 3 deals"),
        ("[11, 12]", "[11, 11]", "field 'deals': 11 is there twice"),
        ('"=people"', '"bot"', "field 'conditions': two are called 'bot'"),
        ('"belief"', '"beleif"', "field 'partners' of condition 'bot': unknown policy 'beleif'"),
        ('partners = "belief"', "", "field 'partners' of condition 'bot': give one policy"),
        ("people = 2", 'people = 2\npartners = "belief"', "no seat is left for a bot"),
        (', "random"]', "]", "field 'opponents' of condition '=people': give one policy, or a"),
        ('"random"', '"greedy"', "Literature has no bot 'greedy'"),
    ],
)
def test_a_bad_file_names_its_line_or_field(gofish, tmp_path, old, new, cause):
    study_with(tmp_path, old, new)
    assert cause in complaint(gofish, "serve --port 0 --study study.toml")
    assert not (tmp_path / "study-data").exists()


@pytest.mark.parametrize("participants", [8, 30])
@pytest.mark.parametrize("usual_chance", [0.5, 0.9])
@pytest.mark.parametrize("games_each", [1, 4])
def test_an_interval_covers_the_truth_though_people_differ_and_partners_share_a_result(
    participants, usual_chance, games_each
):
    design, random = load_study(SAMPLE).design, np.random.default_rng(participants)
    truths = {"win_share": usual_chance, "points": 8 * usual_chance, "rating": 1 + 2 * usual_chance}
    covered, widths, trials = Counter(), [], 300
    for _ in range(trials):
        played = []
        for condition in design.conditions:
            skills = random.beta(3 * usual_chance, 3 * (1 - usual_chance), participants)
            results = random.binomial(
                [1, 8, 2], skills[:, None, None], (participants, games_each, 3)
            )
            for person in range(participants):
                start = person, person // 2, 1, condition.name, 0, "finished"
                for won, points, rating in results[person // condition.people].tolist():
                    played.append(GameRow(*start, 1 + rating, win_share=won, points=points))
        for row in condition_rows(design, played):
            widths.append(row["win_share_high"] - row["win_share_low"])
            for name, truth in truths.items():
                covered[row["condition"], name] += (
                    row[f"{name}_low"] <= truth <= row[f"{name}_high"]
                )
    assert min(covered.values()) / trials > 0.91
    assert np.mean(widths) < 2.8 / participants**0.5
