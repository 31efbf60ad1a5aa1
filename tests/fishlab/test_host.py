"""A package is a policy wherever one is taken, and no move is ever made for it."""

import json
import pickle
import shutil
from zipfile import ZipFile

import gymnasium
import pytest

from gofish_env import PolicyError, evaluate, load_policy
from tests.support import ROOT

EXAMPLE = ROOT / "docs" / "example-bot"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="the example bot needs Node")
MANIFEST = {"format": "fishlab-bot/1", "name": "Test", "run": ["python3", "bot.py"]}
BOT = """
import json, os, sys, time
for line in sys.stdin:
    request = json.loads(line)
    op, state, reply = request["op"], request.get("state"), {{"ok": True}}
    print(os.getpid(), line, end="", file=open(".requests", "a"))
    if op == "hello":
        deck = request["cards"]
    elif op == "declare_poll":
        reply = {{"action": "none"}}
    elif op == "ask":
        cards = [card for held in state["hand"] for card in deck[deck.index(held) // 6 * 6 :][:6]]
        card = next(card for card in cards if card not in state["hand"])
        reply = {{"action": "ask", "card": card, "target": (state["seat"] + 1) % 6}}
    {}
    print(json.dumps(reply))
"""


@pytest.fixture
def package(tmp_path):
    def write(fault="pass", at="bot", **fields):
        (folder := tmp_path / at).mkdir(parents=True)
        (folder / "fishbot.json").write_text(json.dumps(MANIFEST | fields))
        (folder / "bot.py").write_text(BOT.format(fault))
        return folder

    return write


def play(path, **options):
    return evaluate(path, "memory", games=4, rules="club,max_asks=12", **options)


def requests_of(folder):
    """By process, what it was sent."""
    sent = {}
    for line in (folder / ".requests").read_text().splitlines():
        process, request = line.split(" ", 1)
        sent.setdefault(process, []).append(json.loads(request))
    return list(sent.values())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format": "other/1"}, r"\$.format"),
        ({"name": "x" * 41}, r"\$.name"),
        ({"run": []}, r"\$.run"),
        ({"run": ["/bin/play"]}, "outside the package"),
        ({"run": ["../play"]}, "outside the package"),
        ({"protocol": "kv-json-v1"}, "only fishlab-json-v1"),
    ],
)
def test_a_bad_manifest_is_refused(fields, message, package):
    with pytest.raises(PolicyError, match=f"fishbot.json.*{message}"):
        load_policy(package(**fields))


@pytest.mark.parametrize("inside", ["", "bot/"])
def test_a_zip_has_its_manifest_at_its_root_or_one_folder_down(inside, tmp_path):
    with ZipFile(tmp_path / "bot.zip", "w") as archive:
        archive.writestr(f"{inside}fishbot.json", json.dumps(MANIFEST | {"timeout_ms": 1}))
        archive.writestr("__MACOSX/bot/._fishbot.json", "")
    policy = pickle.loads(pickle.dumps(load_policy(tmp_path / "bot.zip")))
    assert policy.package.manifest.timeout_ms == 500


@pytest.mark.parametrize(
    ("names", "message"),
    [(["a/b/fishbot.json"], "one folder down"), (["fishbot.json", "../x"], "reaches outside")],
)
def test_any_other_zip_with_a_manifest_is_refused(names, message, tmp_path):
    with ZipFile(tmp_path / "bot.zip", "w") as archive:
        for name in names:
            archive.writestr(name, json.dumps(MANIFEST))
    with pytest.raises(PolicyError, match=message):
        load_policy(tmp_path / "bot.zip")


def test_a_package_is_loaded_only_by_its_own_path_and_loading_runs_nothing(
    package, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    folder = package(at="champion")
    with pytest.raises(PolicyError, match=r"both a bot and a package.*\./champion"):
        load_policy("champion")
    with pytest.raises(PolicyError, match="no policy file"):
        load_policy(tmp_path)
    assert load_policy("./champion").name == "./champion" and not (folder / ".requests").exists()


@pytest.mark.parametrize("rules", ["standard", "literature", "club,show_wrong_claims=true"])
def test_rules_that_the_protocol_cannot_express_are_refused(rules, package):
    with pytest.raises(PolicyError, match="--rules club"):
        evaluate(package(), "random", games=2, rules=rules)


@pytest.mark.slow
@pytest.mark.parametrize("polls", [True, False])
def test_each_seat_has_a_process_that_is_told_of_each_game_with_its_dealt_hand(polls, package):
    play(folder := package(poll_off_turn=polls))
    processes, off_turn = requests_of(folder), 0
    assert len(processes) == 3
    for hello, *requests in processes:
        assert hello["op"] == "hello" and requests[0]["op"] == "new_game"
        for request in requests:
            if request["op"] == "new_game":
                seat, dealt = request["seat"], set(request["hand"])
                continue
            state, hand = request["state"], set(dealt)
            for event in state["history"]:
                if (
                    event["t"] == "ask"
                    and event["success"]
                    and seat in (event["actor"], event["target"])
                ):
                    hand ^= {event["card"]}
            in_play = [c for n, c in enumerate(hello["cards"]) if state["set_active"][n // 6]]
            assert state["seat"] == seat and set(state["hand"]) == hand.intersection(in_play)
            off_turn += state["turn"] != seat
    assert bool(off_turn) == polls


DECLARES = "if op == 'declare_poll': reply = dict(action='declare', set=deck.index(state['hand'][0]) // 6, owner=[(state['seat'] + {}) % 6] * 6)"  # noqa: E501
FAULTS = {
    "crash": ("if op == 'ask': 1 / 0", '(?s)exit code 1.*"op":"ask".*Reply: none.*ZeroDivision'),
    "hang": ("if op == 'ask': time.sleep(60)", '(?s)no reply within 2 s.*"op":"ask"'),
    "no JSON": ("if op == 'ask': print('thinking')", '(?s)malformed.*"op":"ask".*Reply: thinking'),
    "error": ("if op == 'ask': reply = {'error': 'I give up'}", "Reply: .*I give up"),
    "no ask": ("if op == 'ask': reply = {'action': 'none'}", "(?s)not what the protocol.*none"),
    "no card": ("if op == 'ask': reply['card'] = '10H'", r"(?s)\$.card.*Reply: .*10H"),
    "own card": ("if op == 'ask': reply['card'] = state['hand'][0]", "holds card .* itself"),
    "teammate": ("if op == 'ask': reply['target'] = (state['seat'] + 2) % 6", "its own team"),
    "other team": (DECLARES.format(1), "named a seat of the other team"),
    "misplaced": (DECLARES.format(2), "a card in its own hand"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_stops_the_match_with_the_request_and_the_reply(fault, package):
    source, report = FAULTS[fault]
    with pytest.raises(PolicyError, match=report):
        play(package(source, timeout_ms=2000), on_illegal="random")


@pytest.mark.slow
@needs_node
@pytest.mark.parametrize(
    ("op", "reply", "report"),
    [
        ("pass", '{action: "pass", to: state.seat}', "not among the candidates"),
        ("forced", '{action: "none"}', '(?s)must declare.*"last_resort":true'),
    ],
)
def test_a_bad_pass_or_a_refused_last_resort_is_a_fault(op, reply, report, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "bot")
    with (tmp_path / "bot/bot.js").open("a") as source:
        source.write(f"handlers.{op} = ({{ state }}) => ({reply});")
    with pytest.raises(PolicyError, match=report):
        evaluate(tmp_path / "bot", "gambler", games=12)


@pytest.mark.slow
def test_what_a_package_requires_is_named_and_not_installed(package):
    folder = package("import no_such_module", python={"requirements": "needs.txt"})
    with pytest.raises(PolicyError, match=r"(?s)needs.txt.*never installed.*no_such_module"):
        play(folder)


@pytest.mark.slow
@needs_node
@pytest.mark.parametrize(
    "line",
    [
        "eval {} --opponents memory --games 4 --workers 2",
        "tournament {} random --rules club,max_asks=12 --games 10",
        "crossplay {} memory --against random --rules club,max_asks=12 --games 30",
        "watch {} memory --delay 0",
        "play --opponents {} --rules club",
        "train --rules club,max_asks=12 --opponents {} --steps 1000",
    ],
)
def test_a_bot_in_javascript_plays_in_each_command(line, gofish):
    code, out, err = gofish(line.format(EXAMPLE))
    assert code == 0 and "warning" not in err, out + err


@pytest.mark.slow
@needs_node
def test_a_package_is_an_environments_opponent():
    env = gymnasium.make("Literature-v1", rules="club", opponents=EXAMPLE)
    (_, info), terminated, truncated = env.reset(seed=0), False, False
    while not (terminated or truncated):
        _, _, terminated, truncated, info = env.step(info["action_mask"].argmax())
    assert any(event.seat % 2 for event in env.unwrapped.game.history())


@pytest.mark.slow
@needs_node
def test_a_package_enters_a_contest_and_forfeits_only_the_game_of_a_fault(
    package, gofish, tmp_path
):
    once = "os.path.exists('.failed') or open('.failed', 'w').close()"
    package(f"if op == 'ask' and not ({once}): reply['card'] = state['hand'][0]", "class/slip")
    shutil.make_archive(tmp_path / "class/node", "zip", EXAMPLE.parent, EXAMPLE.name)
    (tmp_path / "class/net.py").write_text("agent = 'novice'")
    code, out, _ = gofish("contest class --rules club,max_asks=12 --games 10 --json - --seed 0")
    standings = {each["name"]: each for each in json.loads(out)["standings"]}
    assert code == 0 and all(each["rating"] for each in standings.values())
    forfeits = {name: each["forfeits"] for name, each in standings.items()}
    assert forfeits == {"slip": {"illegal move": 1}, "node": {}, "net": {}}
    assert "Request: " in (tmp_path / "runs/contest-class/reports/slip/report.txt").read_text()
    code, out, _ = gofish("contest --check class/node.zip")
    assert code == 1 and "--rules club" in out
