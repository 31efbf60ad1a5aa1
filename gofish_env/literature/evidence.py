"""What a list of events says of the deal, and a search for a deal that fits.

It keeps the facts of `knowledge.py`. That file starts from a true deal, and this one has none.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

from gofish_env.checks import brief, one_of, true_or_false, whole_number
from gofish_env.engine.state import NOBODY
from gofish_env.literature.cards import CARD_NAMES, SET_NAMES
from gofish_env.literature.events import Event
from gofish_env.literature.rules import SET_SIZE, Rules

_NO_DEAL = "no deal of the cards fits it, the events before it and the hand"


class Evidence:
    """Each method raises a ValueError with the reason, if no deal can fit. Cards are bits."""

    def __init__(
        self, rules: Rules, seat: int, dealt: Collection[int], not_dealt: Collection[int]
    ) -> None:
        """The seat is known to have been `dealt` some cards, and `not_dealt` some others."""
        self.rules, self.seats = rules, range(rules.num_players)
        self.in_play, self.shown = (1 << rules.num_cards) - 1, 0
        self.hand_sizes = [rules.hand_size for _ in self.seats]
        self.may_hold = [self.in_play for _ in self.seats]
        self.holds_one: list[set[int]] = [set() for _ in self.seats]
        self.dealt_to = [NOBODY] * rules.num_cards
        # No seat is dealt any other number of cards. The events then show what is amiss.
        if len(dealt) <= rules.hand_size <= rules.num_cards - len(not_dealt):
            self.may_hold[seat] &= ~sum(1 << card for card in not_dealt)
            for card in dealt:
                self._place(card, seat)

    def add(self, event: Event) -> None:
        kind, seat = event.kind, self._seat("its seat", event.seat)
        if kind == "ask":
            card = whole_number("its card", event.card, 0, self.rules.num_cards - 1)
            target = self._seat("its target", event.target)
            self._add_ask(seat, target, card, true_or_false("its hit", event.hit))
        elif kind == "claim":
            self._add_claim(seat, event)
        else:
            one_of("kind", kind, ("ask", "claim", "hand_over"))
            self._seat("its target", event.target)

    def some_deal(self) -> list[int]:
        """The seat that each card was dealt to."""
        found = self._fill(self.in_play, self.hand_sizes, self.may_hold)
        return [found.get(card, seat) for card, seat in enumerate(self.dealt_to)]

    def _add_ask(self, asker: int, target: int, card: int, hit: bool) -> None:
        set_, bit = card // SET_SIZE, 1 << card
        self._check_in_play(set_)
        if asker % 2 == target % 2:
            raise ValueError(f"seat {asker} can ask only an opponent, and not seat {target}")
        self._rule_out(card, asker)
        if not self.may_hold[asker] & _cards_of(set_):
            raise ValueError(f"seat {asker} holds no {SET_NAMES[set_]} to ask with")
        if not self.may_hold[asker] & _cards_of(set_) & self.shown:
            self.holds_one[asker].add(set_)
        if not hit:
            self._rule_out(card, target)
            return
        self._place(card, target)
        if not self.shown & bit:
            self.dealt_to[card] = target
            self.holds_one[target].discard(set_)
        self.shown |= bit
        self.may_hold[target] &= ~bit
        self.may_hold[asker] |= bit
        self.hand_sizes[target] -= 1
        self.hand_sizes[asker] += 1

    def _add_claim(self, claimer: int, claim: Event) -> None:
        set_ = whole_number("its set", claim.set, 0, self.rules.num_sets - 1)
        self._check_in_play(set_)
        named, is_right = self._six_seats("named", claim.named), true_or_false("its hit", claim.hit)
        if any(seat % 2 != claimer % 2 for seat in named):
            raise ValueError(f"seat {claimer} cannot name an opponent")
        cards = range(set_ * SET_SIZE, (set_ + 1) * SET_SIZE)
        if is_right or self.rules.show_wrong_claims:
            holders = self._six_seats("holders", claim.holders or named * is_right)
            if (holders == named) != is_right:
                raise ValueError(f"with those holders, its hit must be {not is_right}")
            for card, holder in zip(cards, holders, strict=True):
                self._place(card, holder)
            losses = [holders.count(seat) for seat in self.seats]
            found = self._fill(_cards_of(set_), losses, self.may_hold)
        else:
            losses = self._losses(claim.hand_sizes)
            found = self._fill_wrongly(set_, losses, named)
        self.hand_sizes = [size - lost for size, lost in zip(self.hand_sizes, losses, strict=True)]
        if claim.hand_sizes and list(claim.hand_sizes) != self.hand_sizes:
            raise ValueError(f"it leaves hands of {self.hand_sizes} cards")
        team = claimer % 2
        is_lost = any(losses[1 - team :: 2]) or self.rules.wrong_claim == "opponents"
        if claim.scorer not in (None, team if is_right else 1 - team if is_lost else None):
            raise ValueError(f"team {claim.scorer} does not score it")
        for card, seat in found.items():
            self.dealt_to[card] = seat
        self.in_play &= ~_cards_of(set_)
        for sets in self.holds_one:
            sets.discard(set_)

    def _losses(self, hand_sizes: Sequence[int]) -> list[int]:
        if len(hand_sizes) != len(self.seats):
            raise ValueError("a wrong claim that is not shown needs the hand_sizes after it")
        losses = [
            before - whole_number(f"the size of seat {seat}'s hand", after, 0, before)
            for seat, (before, after) in enumerate(zip(self.hand_sizes, hand_sizes, strict=True))
        ]
        if sum(losses) != SET_SIZE:
            raise ValueError(f"it takes {sum(losses)} cards from the hands, and not six")
        return losses

    def _fill_wrongly(self, set_: int, losses: list[int], named: list[int]) -> dict[int, int]:
        """As `_fill` for one set, with some card away from the seat that was named for it."""
        for card, seat in enumerate(named, set_ * SET_SIZE):
            may_hold = self.may_hold.copy()
            may_hold[seat] &= ~(1 << card)
            if self.shown >> card & 1 and may_hold != self.may_hold:
                continue
            with suppress(ValueError):
                return self._fill(_cards_of(set_), losses, may_hold)
        raise ValueError(_NO_DEAL)

    def _fill(self, cards: int, counts: list[int], may_hold: list[int]) -> dict[int, int]:
        """A holder for each of these cards that is not shown, if each seat has so many in all."""
        seats, slots = [], []  # A slot is room for one card, and has the cards that may go there.
        for seat in self.seats:
            unseen = may_hold[seat] & cards & ~self.shown
            needs = [_cards_of(set_) for set_ in sorted(self.holds_one[seat])]
            own = [unseen & need for need in needs if need & cards]
            room = counts[seat] - (may_hold[seat] & cards & self.shown).bit_count() - len(own)
            if room < 0:
                raise ValueError(_NO_DEAL)
            slots += own + [unseen] * room
            seats += [seat] * (len(own) + room)
        return {card: seats[slot] for card, slot in _matching(slots).items()}

    def _place(self, card: int, holder: int) -> None:
        if not self.may_hold[holder] >> card & 1:
            raise ValueError(f"seat {holder} cannot hold card {card} ({CARD_NAMES[card]})")
        others = ~(1 << card)
        self.may_hold = [cards & others for cards in self.may_hold]
        self.may_hold[holder] |= 1 << card

    def _rule_out(self, card: int, seat: int) -> None:
        self.may_hold[seat] &= ~(1 << card)
        for cards in self.may_hold:
            if cards >> card & 1:
                return
        raise ValueError(f"seat {seat} must hold card {card} ({CARD_NAMES[card]})")

    def _check_in_play(self, set_: int) -> None:
        if not self.in_play & _cards_of(set_):
            raise ValueError(f"set {set_} ({SET_NAMES[set_]}) has been claimed already")

    def _seat(self, name: str, seat: object) -> int:
        return whole_number(name, seat, 0, len(self.seats) - 1)

    def _six_seats(self, name: str, seats: object) -> list[int]:
        if not isinstance(seats, list | tuple) or len(seats) != SET_SIZE:
            raise ValueError(f"its {name} must be six seats, not {brief(seats)}")
        return [self._seat(f"a seat among its {name}", seat) for seat in seats]


def _cards_of(set_: int) -> int:
    return (1 << SET_SIZE) - 1 << SET_SIZE * set_


def _matching(slots: list[int]) -> dict[int, int]:
    """By card, a slot that it may go in, such that every slot is filled (Kuhn's algorithm)."""
    slot_of: dict[int, int] = {}
    placed = tried = 0

    def fill(slot: int) -> bool:
        """With a free card, or else with one from a slot that can be filled again."""
        nonlocal placed, tried
        while cards := slots[slot] & ~placed or slots[slot] & ~tried:
            card = cards.bit_length() - 1
            tried |= 1 << card
            if card not in slot_of or fill(slot_of[card]):
                slot_of[card] = slot
                placed |= 1 << card
                return True
        return False

    for slot in range(len(slots)):
        tried = 0
        if not fill(slot):
            raise ValueError(_NO_DEAL)
    return slot_of
