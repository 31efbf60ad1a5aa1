"""A position from one seat's hand and the public events, as a player at a real table has them."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

import numpy as np

from gofish_env.checks import brief, whole_number
from gofish_env.engine.game import know_only, store_of
from gofish_env.jit.compiling import compiled, kernel
from gofish_env.jit.records import Array
from gofish_env.literature.cards import CARD_NAMES, has
from gofish_env.literature.events import Event
from gofish_env.literature.evidence import Evidence
from gofish_env.literature.game import Game
from gofish_env.literature.log import ASK, CLAIM, HAND_OVER, SHOW, pack, read_entry
from gofish_env.literature.moves import move_of, play_move
from gofish_env.literature.play import legal_cards, may_take_over, must_hand_over
from gofish_env.literature.resample import play_entry
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.literature.state import GameRecord, Games


def rebuild(rules: Rules | str, seat: int, hand: Collection[int], events: Iterable[Event]) -> Game:
    """Make a game in which one seat has this hand, after these events.

    The other hands are those of some deal that fits. So that seat's view, its observations and any
    policy's `choose` for it are those of the true game. `resample` draws other deals.

    Args:
        rules: A `literature.Rules`, or the name of a preset, without `auto_claim`.
        seat: The seat whose hand is known.
        hand: The cards that it holds now.
        events: All that has happened since the deal, as `Game.history` gives it. Seat 0 moves
            first. A claim needs no `scorer`, and a right one needs no `holders`.

    Returns:
        The game after the last event.

    Raises:
        ValueError: If no game could have gone this way. It names the first impossible event.
    """
    table = Game(rules, 0).rules
    if table.auto_claim:
        raise ValueError("give rules without auto_claim, since the events list every claim")
    seat, events = whole_number("seat", seat, 0, table.num_players - 1), list(events)
    held = {whole_number("a card of the hand", card, 0, table.num_cards - 1) for card in hand}
    for number, event in enumerate(events):
        if not isinstance(event, Event):
            raise ValueError(f"event {number} must be a literature.Event, not {brief(event)}")
    moved = {event.card for event in events if event.kind == "ask" and event.hit}
    claimed = {event.set for event in events if event.kind == "claim"}
    unmoved = {card for card in range(table.num_cards) if card // SET_SIZE not in claimed} - moved

    def at_the_deal() -> Evidence:
        return Evidence(table, seat, held & unmoved, unmoved - held)

    deal, count, reason = _fitting_deal(at_the_deal, events)
    game = _replayed(Game(table, 0, deal), events[:count])
    if reason:
        raise _impossible(events, count, reason)
    _check_hand(game, seat, held, unmoved)
    know_only(game, seat)
    return game


def _fitting_deal(
    at_the_deal: Callable[[], Evidence], events: list[Event]
) -> tuple[list[int], int, str]:
    """A deal, how many of the events fit it, and why no deal fits the next, if there is one."""
    with suppress(ValueError):
        evidence = at_the_deal()
        for event in events:
            evidence.add(event)
        return evidence.some_deal(), len(events), ""
    evidence = at_the_deal()  # Only a faulty history pays for a search after each event.
    deal = evidence.some_deal()
    for number, event in enumerate(events):
        try:
            evidence.add(event)
            deal = evidence.some_deal()
        except ValueError as error:
            return deal, number, str(error)
    return deal, len(events), ""


def _replayed(game: Game, events: list[Event]) -> Game:
    """The events fit the game's deal, so only a rule that all can check may refuse one."""
    store, entries = store_of(game), [entry for event in events for entry in _entries(event)]
    played = _replay(store.games, store.logs[0], np.array(entries, np.uint16))
    if played == len(events):
        return game
    if events[played].seat != game.turn and not game.over:
        advice = "" if played else "; number the seats from the one that moves first"
        raise _impossible(events, played, f"it is seat {game.turn}'s turn{advice}")
    try:
        play_move(game, move_of(events[played]))
    except ValueError as error:
        raise _impossible(events, played, str(error)) from None
    raise AssertionError("the rules refused a legal move")


def _entries(event: Event) -> list[int]:
    """The move, as a log has it. What came of it is left out."""
    if event.kind != "claim":
        kind = ASK if event.kind == "ask" else HAND_OVER
        return [pack(kind, int(event.seat), int(event.target or 0), int(event.card or 0))]
    claim = pack(CLAIM, int(event.seat), 0, SET_SIZE * int(event.set or 0))
    return [claim, *(pack(SHOW, 0, int(seat)) for seat in event.named)]


def _check_hand(game: Game, seat: int, held: set[int], unmoved: set[int]) -> None:
    found = set(np.flatnonzero(game.hands[seat]).tolist())
    if differing := (held ^ found) - unmoved:
        card = min(differing)
        fault = f"{'lacks' if card in held else 'holds'} card {card} ({CARD_NAMES[card]})"
    elif len(held) != len(found):
        fault = f"has {len(found)} cards, not {len(held)}"
    else:
        return
    raise ValueError(f"after these events, seat {seat} {fault}; give the hand as it is now")


def _impossible(events: list[Event], number: int, reason: str) -> ValueError:
    event = events[number]
    return ValueError(
        f"event {number} (from 0), the {event.kind} of seat {event.seat}, is impossible: {reason}"
    )


@kernel
def _replay(games: Games, log: Array, entries: Array) -> int:
    """Play the moves, up to any that is illegal. Returns how many were played."""
    game, played = games[0], 0
    while game.public.num_events < len(entries) and _is_legal(
        game, entries[game.public.num_events]
    ):
        game.public.num_moves += 1
        play_entry(game, log, entries[game.public.num_events :])
        played += 1
    return played


@compiled
def _is_legal(game: GameRecord, entry: int) -> bool:
    public, (kind, seat, target, card, _) = game.public, read_entry(entry)
    if public.over:
        return False
    if kind == CLAIM and public.rules.claim_when_any_time:
        return True
    if seat != public.turn or must_hand_over(public) != (kind == HAND_OVER):
        return False
    if kind == HAND_OVER:
        return may_take_over(public, target)
    return kind == CLAIM or has(legal_cards(game, target), card)
