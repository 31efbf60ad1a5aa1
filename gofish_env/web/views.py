"""What a browser is told of a game. Every card in it comes from the viewer's own `Scene`."""

import threading
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, TypeAlias

from msgspec import to_builtins

from gofish_env.engine.record import Record
from gofish_env.engine.rules import describe_rules
from gofish_env.go_fish.events import Event
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.text.how_to_play import explain, has_pond, why_it_ended
from gofish_env.go_fish.text.narration import narrate, notes, status
from gofish_env.play.opinions import Opinion
from gofish_env.play.review import steps
from gofish_env.policies.policy import Policy
from gofish_env.text.scene import cards_in
from gofish_env.text.words import YOU, distinct_names
from gofish_env.web.table_state import SECONDS_AN_ASK, TableState

Json: TypeAlias = dict[str, Any]


def table_view(state: TableState, host: str, here: set[str]) -> Json:
    """The part that is the same for everyone. `here` has the devices that are connected."""
    game = state.game
    rules = game.rules if game else state.rules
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
    return {
        "type": "table",
        "seats": seats,
        "seconds_an_ask": SECONDS_AN_ASK[state.options.pace],
        "code": state.code,
        "turn": state.turn,
        "setup": state.setup,
        "options": state.options,
        "rules": rules,
        "how_to_play": explain(rules),
        "has_pond": has_pond(rules),
        "scores": state.scores,
        "waiting": list(state.waiting.values()),
        "opener_stands": state.holder_of(None) is not None,
        "deck_is_short": state.deck_is_short,
        "notes": _notes(game, state.names) if game and state.options.notes else None,
        "record": state.game_id if game and game.over else None,
    }


def table_summary(state: TableState, device: str) -> Json:
    """A table as a row on a device's home page."""
    names = [YOU if seat.device == device else seat.name for seat in state.seats]
    game = state.game
    for number, seat in enumerate(state.seats):
        if game and game.over and seat.device and seat.played_by:
            names[number] = seat.credited_name(by_label=True)
    return {
        "code": state.code,
        "players": [{"face": seat.face, "name": seat.name} for seat in state.seats if seat.name],
        "status": status(Scene(game, None), names) if game else "Waiting to deal.",
    }


def game_view(game: Game, viewer: int | None, names: Sequence[str], told: int) -> Json:
    """The game for one seat, or for a spectator, with the events after the first `told`."""
    names = [YOU if seat == viewer else name for seat, name in enumerate(names)]
    return _position(game, Scene(game, viewer, names)) | {
        "legal": game.legal_asks() if viewer == game.current else [],
        "told": told,
        "events": _events(game.history(viewer)[told:], names),
    }


def review_view(
    record: Record, viewer: int | None, policy: Policy | None, stop: threading.Event
) -> Json:
    """Each position of a record. With no viewer, every hand is shown: the sender has the deck."""
    names, rules = distinct_names(record.players), record.game.rules
    trained_on = policy and policy.training_rules
    wanted = takewhile(lambda _: not stop.is_set(), steps(record.game, viewer, policy))
    return {
        "rules": describe_rules(rules),
        "has_pond": has_pond(rules),
        "trained_on": describe_rules(trained_on) if trained_on and trained_on != rules else None,
        "names": names,
        "steps": [
            _position(game, Scene(game, viewer, names, face_up=viewer is None))
            | {
                "events": _events(events, names),
                "notes": _notes(game, names),
                "opinion": opinion and _opinion(opinion, game),
            }
            for game, events, opinion in wanted
        ],
    }


def _position(game: Game, scene: Scene) -> Json:
    return {
        "hands": scene.hands,
        "hand_sizes": scene.hand_sizes,
        "books": scene.books,
        "pond": scene.pond_size,
        "mover": scene.mover,
        "winners": scene.winners,
        "status": status(scene, scene.names),
        "why_it_ended": why_it_ended(game, scene.names) if game.over else None,
    }


def _events(events: Iterable[Event], names: Sequence[str]) -> list[Json]:
    return [to_builtins(event) | {"text": narrate(event, names)} for event in events]


def _notes(game: Game, names: Sequence[str]) -> Json:
    view = game.view(0)  # Seat 0's rows are in seat order. Only its public fields are read.
    return {"known": [cards_in(row) for row in view.known.tolist()], "lines": notes(view, names)}


def _opinion(opinion: Opinion, game: Game) -> Json:
    shares = opinion.probabilities
    return {
        "probabilities": shares and [[*ask, share] for ask, share in shares.items()],
        "choice": opinion.choice,
        "has_diverged": opinion.has_diverged,
        "legal": game.legal_asks(),
    }
