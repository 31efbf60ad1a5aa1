"""Reading a move in words: "Bob, 9 of spades?", "claim low spades: Carol 2 3, Erin 7", "Carol"."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, TypeAlias

from gofish_env.checks import brief
from gofish_env.literature.cards import SET_NAMES
from gofish_env.literature.rules import SET_SIZE
from gofish_env.literature.text.narration import LETTERS, SYMBOLS
from gofish_env.literature.view import View
from gofish_env.text.typed import UnclearMoveError, name_pattern, plain

_RANKS = "two three four five six seven eight nine ten jack queen king ace"
_RANK_OF = dict(zip(_RANKS.split(), [*map(str, range(2, 11)), *"JQKA"], strict=True))
_SUIT = "clubs?|diamonds?|hearts?|spades?"
_RANK = rf"10|[2-9jqka]|{_RANKS.replace(' ', '|')}"
CARD_WORDS = rf"(?:{_RANK})[cdhs]|{_SUIT}|jokers?|{_RANKS.replace(' ', '|')}"
_FILLER = "an|and|any|asks?|do|for|from|got|has|have|holds?|of|over|please|the|to|turn|with"

_DECLINES = "pass", "no", "decline"
_CLAIM_OR_PASS = 'It is not your turn. Claim a set, or say "pass".'

NOT_ALLOWED = "The rules do not allow that ask now."  # where `refusal` has no better reason

_Token: TypeAlias = tuple[str, Any]  # a kind, and its value
_ARTICLE = "rank", "A"  # Outside a claim, "a" is no ace.


def how_to_type(names: Sequence[str], seat: int) -> str:
    other, partner = (names[(seat + places) % len(names)] for places in (1, 2))
    return (
        f'Ask as in "{other} 9S" or "{other}, queen of hearts?". Claim as in "claim low spades", '
        f'or with the holders, as in "claim low spades: {partner} 2 3 7".'
    )


def parse_move(line: str, names: Sequence[str], view: View, so_far: str | None = None) -> list[Any]:
    """The move that a line means, legal or not. A player's name alone completes `so_far`."""
    if view.offer is not None and plain(line).strip(" .!") in _DECLINES:
        return ["decline"]
    tokens, usage = list(_tokens(line, names)), how_to_type(names, view.seat)
    if so_far and len(tokens) == 1 and (seats := _seats(tokens, view.seat)):
        if so_far.startswith("claim") and (seats[0] % 2 != view.seat % 2 or seats[0] >= len(names)):
            raise UnclearMoveError(f"Who on your team has {so_far.split()[-1]}?", so_far)
        return parse_move(f"{so_far} seat {seats[0]}", names, view)
    kinds = [kind for kind, _ in tokens]
    if "unknown" in kinds:
        raise UnclearMoveError(f"What is {brief(tokens[kinds.index('unknown')][1])}? {usage}")
    if "claim" in kinds:
        return _claim(tokens[kinds.index("claim") + 1 :], view, usage)
    if view.offer is not None:
        raise UnclearMoveError(_CLAIM_OR_PASS)
    tokens = [each for each in tokens if each[0] not in ("me", "hand") and each != _ARTICLE]
    seats, cards = _seats(tokens, view.seat), [card for kind, card in tokens if kind == "card"]
    if len(seats) == len(tokens) == 1 and ("hand" in kinds or must_hand_over(view)):
        return ["hand_over", seats[0]]
    if len(cards) != 1 or len(seats) > 1 or len(seats) + 1 < len(tokens):
        raise UnclearMoveError("Name who takes the turn." if must_hand_over(view) else usage)
    seats = seats or [seat for seat in _with_cards(view) if (seat - view.seat) % 2]
    if len(seats) > 1:
        whom = " or ".join(names[seat] for seat in seats)
        raise UnclearMoveError(f"Ask whom for {SYMBOLS[cards[0]]}: {whom}?", SYMBOLS[cards[0]])
    return ["ask", seats[0] if seats else (view.seat + 1) % len(names), cards[0]]


def refusal(move: Sequence[Any], names: Sequence[str], view: View) -> str:
    """Why the seat may not make the move. It is empty if it may."""
    if view.offer is not None and move[0] != "claim":
        return "" if move[0] == "decline" else _CLAIM_OR_PASS
    kind, number, *more = move
    team, hand = range(view.seat % 2, len(names), 2), view.hand.tolist()
    if must_hand_over(view) and (kind != "claim" or _claims_only_on_turn(view)):
        seats = [seat for seat in _with_cards(view) if seat in team] or _with_cards(view)
        whom = " or ".join(names[seat] for seat in seats)
        is_legal = kind == "hand_over" and number in seats
        return "" if is_legal else f"You have no cards. Hand over to {whom}."
    if kind == "hand_over":
        return "You hand over only after a claim that leaves you no cards."
    set_ = number if kind == "claim" else more[0] // SET_SIZE
    if set_ >= len(view.in_play) or not view.in_play[set_]:
        return f"The {SET_NAMES[set_]} are not in play."
    if view.offer is not None and set_ not in view.offer:
        offered = ", ".join(SET_NAMES[each] for each in view.offer)
        return f"Out of turn, you are offered only: {offered}."
    if kind == "claim":
        for card, holder in enumerate(more[0], SET_SIZE * set_):
            if holder not in team:
                return "A claim names only players of your own team."
            if hand[card] and holder != view.seat:
                return f"You hold {SYMBOLS[card]} yourself."
        return ""
    if number in team or number not in _with_cards(view):
        return "You may ask only an opponent who has cards."
    if hand[more[0]]:
        return f"You hold {SYMBOLS[more[0]]} yourself."
    if not any(hand[SET_SIZE * set_ :][:SET_SIZE]):
        return f"You hold no {SET_NAMES[set_]}."
    is_idle = not view.may_hold[[0, number - view.seat], more[0]].any()
    if is_idle and view.idle_asks == view.rules.max_idle_asks:
        return (
            f"That ask is idle: everyone knows that you and {names[number]} both lack "
            f"{SYMBOLS[more[0]]}. Idle asks are at their limit, so make another ask, or claim."
        )
    return ""


def must_hand_over(view: View) -> bool:
    return view.to_move == 0 and not view.hand_sizes[0] and bool(view.hand_sizes[1::2].any())


def _claims_only_on_turn(view: View) -> bool:
    return view.rules.claim_when == "own_turn"


def _claim(tokens: list[_Token], view: View, usage: str) -> list[Any]:
    sets = {n if kind == "set" else n // SET_SIZE for kind, n in tokens if kind in ("set", "card")}
    if len(sets) != 1:
        raise UnclearMoveError(f"Name one set, and only its cards. {usage}")
    set_ = sets.pop()
    cards = range(SET_SIZE * set_, SET_SIZE * (set_ + 1))
    allowed = view.in_play.nonzero()[0] if view.offer is None else view.offer
    if set_ not in allowed or (must_hand_over(view) and _claims_only_on_turn(view)):
        return ["claim", set_, []]  # It is refused before any holder is asked for.
    said = [token for token in tokens if token[0] != "set"]
    runs = [list(run) for _, run in groupby(said, lambda token: token[0] in ("seat", "me"))]
    if len(runs) % 2:
        raise UnclearMoveError(f"Give each card beside its holder. {usage}")
    named: dict[int, int] = {}
    for first, second in zip(runs[::2], runs[1::2], strict=True):
        seats, held = (first, second) if first[0][0] in ("seat", "me") else (second, first)
        holder = _seats(seats, view.seat)[0]
        for _, value in held:
            meant = [card for card in cards if value in (card, SYMBOLS[card][:-1])]
            if len(seats) != 1 or len(meant) != 1 or named.setdefault(meant[0], holder) != holder:
                raise UnclearMoveError(f"Give each card of the set one holder. {usage}")
    for card in cards:
        if card not in named and not view.hand[card]:
            told = " ".join(f"{SYMBOLS[each]} seat {seat}" for each, seat in named.items())
            raise UnclearMoveError(f"Who has {SYMBOLS[card]}?", f"claim {told} {SYMBOLS[card]}")
    return ["claim", set_, [named.get(card, view.seat) for card in cards]]


def _tokens(line: str, names: Sequence[str]) -> Iterator[_Token]:
    """A word that could be two things is the earlier one here, so Jack can be asked for a jack."""
    longest_first = sorted(range(len(names)), key=lambda seat: -len(names[seat]))
    patterns = {
        "seat": r"(?:player|seat|p) ?(?P<number>\d)",
        "card": rf"(?P<face>{_RANK})(?P<suit>(?<![a-z][a-z])[cdhs]|(?: of | )?(?:{_SUIT}))",
        "joker": "(?:red|black)[ -]joker",
        "set": rf"(?P<half>low|high)(?:er)? ?(?P<of>{_SUIT}|[cdhs])|eights|jokers",
        "me": "me|i|you|myself",
        **{f"_{seat}": name_pattern(names[seat]) for seat in longest_first},
        "rank": rf"\d|{_RANK}",
        "claim": "claims?|declare",
        "hand": "hand|handover|pass",
        "filler": _FILLER,
        "unknown": r"\w+",
    }
    words = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())
    text = " ".join(plain(line.translate(LETTERS)).split())
    for found in re.finditer(rf"(?<!\w)(?:{words})(?!\w)", text):
        kind, word = str(found.lastgroup), found[0]
        if kind == "seat" or kind.startswith("_"):
            yield "seat", int(found["number"] or kind[1:])
        elif kind == "card":
            rank, suit = _RANK_OF.get(found["face"], found["face"]), found["suit"].split()[-1][0]
            yield "card", SYMBOLS.index(f"{rank}{suit}".upper())
        elif kind == "joker":
            yield "card", SYMBOLS.index(word.replace(" ", "-"))
        elif kind == "set":
            half = found["half"]
            yield kind, 2 * "cdhs".index(found["of"][0]) + (half == "high") if half else 8
        elif kind != "filler":
            yield kind, _RANK_OF.get(word, word.upper()) if kind == "rank" else word


def _seats(tokens: Sequence[_Token], mover: int) -> list[int]:
    """Outside a claim, a digit with no suit is a seat."""
    return [
        mover if kind == "me" else int(value)
        for kind, value in tokens
        if kind in ("me", "seat") or (kind == "rank" and value.isdecimal())
    ]


def _with_cards(view: View) -> list[int]:
    players = view.rules.num_players
    return [seat for seat in range(players) if view.hand_sizes[(seat - view.seat) % players]]
