"""What a browser is told of a game. Every card in it comes from the viewer's own `Scene`."""

import threading
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from msgspec import to_builtins

from gofish_env.engine.game import AnyGame
from gofish_env.engine.record import Record
from gofish_env.engine.rules import describe_rules, game_of
from gofish_env.play.browser_game import AnyBrowserGame, Json, browser_game
from gofish_env.play.opinions import Opinion
from gofish_env.play.review import steps
from gofish_env.policies.policy import Policy
from gofish_env.text.wording import wording
from gofish_env.text.words import YOU, distinct_names
from gofish_env.web.table_state import SECONDS_AN_ASK, TableState


def table_view(state: TableState, host: str | None, here: set[str]) -> Json:
    """The part that is the same for everyone. `here` has the devices that are connected."""
    rules = state.rules
    view = state.part.explain(rules) | {
        "type": "table",
        "kind": state.kind,
        "seconds_an_ask": SECONDS_AN_ASK[state.options.pace],
        "turn": state.turn,
        "options": state.options,
        "rules": rules,
    }
    if state.is_in_study:  # Nothing may tell which bot plays a seat, or that any does.
        return view | {"seats": [{"face": seat.face, "name": seat.name} for seat in state.seats]}
    seats = [
        {
            "face": seat.face,
            "name": seat.name,
            "bot": seat.bot,
            "is_person": seat.device is not None,
            "is_away": seat.device is not None and seat.device not in here,
            "is_host": seat.device == host,
            "is_opener": seat.device == state.opener,
        }
        for seat in state.seats
    ]
    return view | {
        "seats": seats,
        "code": state.code,
        "setup": state.setup,
        "scores": state.scores,
        "waiting": list(state.waiting.values()),
        "opener_stands": state.holder_of(None) is not None,
        "why_no_room": state.why_no_room,
        "record": state.game_id if state.game and state.game.over else None,
    }


def table_summary(state: TableState, device: str) -> Json:
    """A table as a row on a device's home page."""
    names = [YOU if seat.device == device else seat.name for seat in state.seats]
    game, credited = state.game, state.credited_names(by_label=True)
    for number, seat in enumerate(state.seats):
        if game and game.over and seat.device and seat.played_by:
            names[number] = credited[number]
    return {
        "code": state.code,
        "kind": state.kind,
        "players": [{"face": seat.face, "name": seat.name} for seat in state.seats if seat.name],
        "status": _position(game, None, names)["status"] if game else "Waiting to deal.",
    }


def game_view(state: TableState, viewer: int | None, told: int) -> Json:
    """The game for one seat, or for a spectator, with the events after the first `told`.

    While the log is closed, no event from before the last ask is sent.
    """
    game, part = state.game, state.part
    assert game
    names = [YOU if seat == viewer else name for seat, name in enumerate(state.names)]
    history = game.history(viewer)
    if not state.options.log:
        told = max([told, *(n for n, event in enumerate(history) if event.kind == "ask")])
    return _position(game, viewer, names) | {
        "legal": [] if viewer is None else part.legal(game, viewer),
        "told": told,
        "events": _events(part, history[told:], told, state.remarks, names),
    }


def review_view(
    record: Record, viewer: int | None, policy: Policy | None, stop: threading.Event
) -> Json:
    """Each position of a record. With no viewer, every hand is shown: the sender has the deck."""
    players, rules = distinct_names(record.players), record.game.rules
    names = _without_credits(players)
    part, trained_on = browser_game(game_of(rules)), policy and policy.training_rules
    shown: list[Json] = []
    before: AnyGame | None = None
    told = 0
    for game, events, opinion in takewhile(
        lambda _: not stop.is_set(), steps(record.game, viewer, policy)
    ):
        remarks = part.remarks(before, game) if before else {}
        thinker = game.current if viewer is None else viewer
        shown.append(
            _position(game, viewer, names, face_up=viewer is None)
            | {
                "events": _events(part, events, told, remarks, names),
                "thinker": thinker,
                "notes": part.notes(game, thinker, names),
                "beliefs": None if game.over else part.beliefs(game, thinker),
                "opinion": opinion and _opinion(opinion, part.legal(game, game.current)),
            }
        )
        before, told = game, told + len(events)
    return part.explain(rules) | {
        "kind": game_of(rules),
        "rules": describe_rules(rules),
        "trained_on": describe_rules(trained_on) if trained_on and trained_on != rules else None,
        "names": names,
        "players": players,
        "steps": shown,
    }


def _without_credits(players: list[str]) -> list[str]:
    """A phone has room for "Bob", but not for "Bob (champion-v1)'s team"."""
    names = [player.partition(" (")[0] for player in players]
    return names if all(names) and len(set(names)) == len(names) else players


def _position(
    game: AnyGame, viewer: int | None, names: Sequence[str], face_up: bool = False
) -> Json:
    scene = wording(game.rules).scene(game, viewer, names, face_up=face_up)
    return browser_game(game_of(game.rules)).position(game, scene) | {
        "hands": scene.hands,
        "hand_sizes": scene.hand_sizes,
        "mover": scene.mover,
        "winners": scene.winners,
    }


def _events(
    part: AnyBrowserGame,
    events: Sequence[Any],
    first: int,
    remarks: Mapping[int, str],
    names: Sequence[str],
) -> list[Json]:
    return [
        to_builtins(event) | {"text": part.narrate(event, names), "remark": remarks.get(number)}
        for number, event in enumerate(events, first)
    ]


def _opinion(opinion: Opinion, legal: Sequence[Any]) -> Json:
    shares = opinion.probabilities
    return {
        "probabilities": shares and [[*move, share] for move, share in shares.items()],
        "choice": opinion.choice,
        "has_diverged": opinion.has_diverged,
        "legal": legal,
    }
