"""The game in the words of a family's table, which has no seat numbers and no letters for suits."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gofish_env.engine.game import forfeiter
from gofish_env.jit.records import Array
from gofish_env.literature.cards import CARD_NAMES, SET_NAMES
from gofish_env.literature.events import Event
from gofish_env.literature.game import Game
from gofish_env.literature.rules import SET_SIZE, Rules
from gofish_env.literature.scene import Scene
from gofish_env.literature.view import View
from gofish_env.text.words import YOU, as_object, turn_of


def explain(rules: Rules) -> list[str]:
    ninth = " The eights and the two jokers are a ninth set." * (rules.num_sets == 9)
    when = "At any time" if rules.claim_when == "any_time" else "On your turn"
    wrong = "If not, the other team wins it."
    if rules.wrong_claim == "cancel":
        wrong = "If an opponent had any, their team wins it. After any other mistake, nobody does."
    idle = (
        "An ask is idle if everyone knows that both players lack the card. It only passes the "
        f"turn. After {rules.max_idle_asks} of them, no more are allowed until an ask tells "
        "something new. If you have no ask left, you must claim."
    )
    return [
        "Two teams play. Nobody sees another hand, not even a partner's.",
        f"Each suit has two sets of six cards: low is 2 to 7, and high is 9 to ace.{ninth}",
        "On your turn, ask an opponent for a card. You must hold another card of its set.",
        "If they have it, you take it and go on. If not, it is their turn.",
        f"{when}, you can claim a set: say who in your team holds each of its six cards.",
        f"If all six are right, your team wins the set. {wrong}",
        *["A wrong claim does not show who held each card."] * (not rules.show_wrong_claims),
        *["A set that you can prove on your turn is claimed for you."] * rules.auto_claim,
        *[idle] * (rules.max_idle_asks is not None),
        "A set that one team wholly holds cannot be taken, so its claim can wait. Until then, "
        "that team can ask in it to pass the turn. So a strong player may keep such a set "
        "unclaimed, and may claim the other team's on purpose, to take it out of play.",
        "If a claim leaves you no cards, give your turn to a partner.",
        "Once one team has no cards, the other claims every set that is left.",
        f"The team with more sets wins. Both lose if the game lasts for {rules.max_asks:,} asks.",
    ]


def team_name(team: int, names: Sequence[str]) -> str:
    return "Your team" if YOU in names[team::2] else f"{names[team]}'s team"


def card_list(cards: Iterable[int]) -> str:
    return " ".join(CARD_NAMES[card] for card in cards)


def move_words(move: Sequence[Any], names: Sequence[str]) -> str:
    kind, number, *more = move
    if kind == "claim":
        return f"claim the {SET_NAMES[number]}"
    whom = as_object(names[number])
    return f"ask {whom} for the {CARD_NAMES[more[0]]}" if more else f"give the turn to {whom}"


def narrate(event: Event, names: Sequence[str]) -> str:
    name, s = names[event.seat], "s" * (names[event.seat] != YOU)
    if event.set is not None:
        scorer = "Nobody" if event.scorer is None else team_name(event.scorer, names)
        if event.holders and all((holder - event.seat) % 2 for holder in event.holders):
            return f"{name} give{s} up the {SET_NAMES[event.set]}. {scorer} had all six."
        verdict = "" if event.hit else f", but wrongly{_mistakes(event, names)}"
        return f"{name} claim{s} the {SET_NAMES[event.set]}{verdict}. {scorer} wins the set."
    whom = as_object(names[event.target or 0])
    if event.card is None:
        return f"{name} give{s} the turn to {whom}."
    answer = f"get{s} it" if event.hit else f"miss{s and 'es'}"
    return f"{name} ask{s} {whom} for the {CARD_NAMES[event.card]}, and {answer}."


def _mistakes(claim: Event, names: Sequence[str]) -> str:
    """Who really had the cards that were named wrongly, if that is shown."""
    cards: dict[int, list[int]] = {}
    for place, holder in enumerate(claim.holders):
        if holder != claim.named[place]:
            cards.setdefault(holder, []).append(SET_SIZE * (claim.set or 0) + place)
    had = (f"{as_object(names[seat])} had {card_list(each)}" for seat, each in cards.items())
    return f": {', '.join(had)}" if cards else ""


def remark(event: Event, before: View) -> str:
    """Why anyone would make a move that fails. It reads only what is public in the view."""
    if event.card is not None and event.target is not None:
        return _remark_on_ask(event.target - event.seat, event.card, before)
    if event.set is None or event.hit:
        return ""
    if not before.hand_sizes[1::2].any():
        return "One team had no cards left, so the other had to claim."
    if _held_none(event, before):
        return "The claimer could no longer win it. Now nobody can ask in it to pass the turn."
    ours = before.may_hold[0::2, _cards_of(event.set)].copy()
    if event.holders:
        ours[0] = np.equal(event.holders, event.seat)
    given_up = "That gave the set up: the asks had shown that the opponents held some of it."
    at_limit = "Idle asks were at their limit, so the turn could not simply be passed."
    is_at_limit = before.idle_asks == before.rules.max_idle_asks
    return " ".join([given_up] * _must_fail(event.set, ours, before) + [at_limit] * is_at_limit)


def _held_none(claim: Event, before: View) -> bool:
    """Of the claimer's team. If the holders are not shown, the hand sizes tell."""
    team = claim.seat % 2
    if claim.holders:
        return all(holder % 2 != team for holder in claim.holders)
    return bool(sum(claim.hand_sizes[team::2]) == before.hand_sizes[0::2].sum())


def _remark_on_ask(row: int, card: int, before: View) -> str:
    asker_may, target_may = before.may_hold[[0, row], card]
    if target_may:
        return ""
    miss, limit = "Everyone knew that it would miss", before.rules.max_idle_asks
    if asker_may:
        return f"{miss}. It tells partners which card the asker lacks."
    count = "" if limit is None else f" It is idle ask {before.idle_asks + 1} of {limit}."
    return f"{miss}, so it only passes the turn.{count}"


def hint_reason(move: Sequence[Any], view: View) -> str:
    """What a person must know before following a hint, from the mover's own view."""
    kind, number, *_ = move
    proven = view.known[0::2].any(axis=0).reshape(-1, SET_SIZE).all(axis=1) & view.in_play
    if kind == "ask" and proven.any():
        sets = " and the ".join(SET_NAMES[set_] for set_ in np.flatnonzero(proven))
        return f"You could claim the {sets} now. No opponent can take them, so it waits."
    if kind != "claim" or proven[number]:
        return ""
    ours = view.possible[0::2, _cards_of(number)]
    if not ours.any():
        return "This gives up a set that is lost already, so that they can no longer ask in it."
    if _must_fail(number, ours, view):
        return "This gives the set up: the other team holds some of it."
    return "You cannot prove this claim. The champion guesses, or gives the set up on purpose."


def _cards_of(set_: int) -> slice:
    return slice(SET_SIZE * set_, SET_SIZE * (set_ + 1))


def _must_fail(set_: int, ours: Array, view: View) -> bool:
    """`ours` is [teammate, place]: whether that card of the set may be in that hand."""
    return bool(not ours.any(axis=0).all() or view.holds_one[1::2, set_].any())


def status(scene: Scene) -> str:
    if scene.mover is not None:
        return turn_of(scene.names[scene.mover], "move")
    if not scene.winners:
        return "Both teams lose."
    if len(scene.winners) == len(scene.names):
        return "The teams share the win."
    return f"{team_name(scene.winners[0], scene.names)} wins."


def why_it_ended(game: Game, scene: Scene) -> str:
    if (seat := forfeiter(game)) is not None:
        return f"The bot playing for {as_object(scene.names[seat])} made too many illegal moves."
    if game.truncated:
        return f"The game reached the limit of {game.rules.max_asks:,} asks."
    return f"The sets are {max(scene.scores)} to {min(scene.scores)}."
