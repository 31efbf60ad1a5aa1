"""On the wire, a device gets only what its seat may know, and can act only for that seat."""

import pytest

from gofish_env import Rules
from gofish_env.go_fish.rules import PRESETS
from gofish_env.web import services
from gofish_env.web.guard import device_of
from tests.support import played


def heard_in(site, monkeypatch, game, seat):
    """Every byte sent up to this position: to the seat, a spectator, and then the others."""
    monkeypatch.setattr(services, "new_game", lambda rules, seed: type(game)(rules, deck=game.deck))
    (preset,) = (name for name in PRESETS if Rules.preset(name, 3) == game.rules)
    options = {"hints": True, "notes": True}
    devices = site.table("Ann", "Raj", "Kim", preset=preset, options=options, deal=False)
    spectator = site.visit(devices[0].code)
    devices[0].do("deal", turn=0)
    asks = [event for event in game.history() if event.kind == "ask"]
    for turn, ask in enumerate(asks, start=1):
        for kind in "hint", "gather":
            devices[seat].send(kind)
        devices[seat].answers()
        devices[ask.seat].do("move", turn=turn, move=[ask.target, ask.rank])
    for rank in range(13):  # A refusal must say nothing either.
        devices[seat].refusal("move", turn=len(asks) + 1, move=[seat, rank])
    listeners = [devices.pop(seat), *(each.caught_up() for each in (spectator, *devices))]
    return ["\n".join(each.heard).replace(spectator.code, "CODE") for each in listeners]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seat", [0, 2])
def test_twin_decks_look_the_same_to_a_seat_and_a_spectator(site, monkeypatch, preset, seat):
    game = played(Rules.preset(preset, 3), seed=3, asks=8)
    twin = game.resample(seat, seed=1)
    assert not game.over and (twin.hands != game.hands).any()
    ours, theirs = (heard_in(site, monkeypatch, each, seat) for each in (game, twin))
    assert ours[:2] == theirs[:2]
    assert ours[2:] != theirs[2:], "the other seats can tell them apart"


def test_a_spectator_sees_no_hand_and_nobody_is_sent_a_token(site):
    ann, raj = site.table("Ann", "Raj")
    spectator = site.visit(ann.code)
    assert (spectator.game["hands"], spectator.game["legal"]) == ([None, None], [])
    assert ann.game["hands"][1] is None and raj.game["hands"][0] is None
    sent = "".join(ann.heard + raj.heard + spectator.heard)
    assert not any(key in sent for d in (ann, raj) for key in (d.token, device_of(d.token)))


def test_a_seats_key_goes_only_to_that_seat_and_works_once(site):
    ann, raj = site.table("Ann", "Raj")
    stranger = site.visit(ann.code).do("claim", face=1)
    key = raj.caught_up().table["key"]
    assert key not in "".join(ann.caught_up().heard + stranger.heard)
    assert "not the key" in stranger.refusal("claim", face=0, key=key)
    assert "no seat" in ann.refusal("claim", face=1, key=key)
    assert stranger.do("claim", face=1, key=key).game["hands"] == raj.game["hands"]
    assert raj.caught_up().game["hands"] == [None, None]
    assert "not the key" in raj.refusal("claim", face=1, key=key)


def test_a_game_in_play_has_no_record(site):
    ann, _ = site.table("Ann", "Raj")
    assert ann.table["record"] is None
    path = f"/api/games/{site.live[ann.code].state.game_id}"
    assert site.request(path)[0] == site.request(f"{path}/review")[0] == 404


def test_only_a_seats_holder_can_move_for_it(site):
    ann, raj = site.table("Ann", "Raj")
    for other in raj, site.visit(ann.code):
        assert "not your turn" in other.refusal("move", **ann.some_move())
    assert ann.caught_up().table["turn"] == 1


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("deal", {"turn": 0}),
        ("arrange", {"setup": {"players": 3}}),
        ("allow", {"options": {"hints": True}}),
        ("assign", {"face": 0, "bot": "memory"}),
        ("assign", {"face": 0, "bot": None}),
        ("assign", {"face": 1, "bot": "champion-v1"}),
        ("vacate", {"face": 0}),
        ("swap", {"face": 0, "other": 1}),
        ("gather", {}),
        ("close", {}),
    ],
)
def test_only_the_host_can_start_or_change_the_table(site, kind, fields):
    ann, raj = site.table("Ann", "Raj", deal=False)
    before = site.live[ann.code].state
    for other in raj, site.visit(ann.code):
        assert other.refusal(kind, **fields).startswith("Only the")
    assert site.live[ann.code].state is before


@pytest.mark.parametrize("policy", ["random", "tests.support:some_legal", "policy.npz"])
def test_a_browser_can_name_only_a_listed_policy(site, policy):
    ann = site.open()
    assert "offers no opponent" in ann.refusal("assign", face=1, bot=policy)
    assert site.request("/api/tables", {"name": "Ann", "against": policy}, ann.token)[0] == 400
    assert "unknown policy" in site.request(f"/api/review?policy={policy}", "{}")[1]
