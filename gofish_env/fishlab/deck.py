"""A host's names and order of cards, beside ours."""

from collections.abc import Sequence

from gofish_env.checks import brief
from gofish_env.literature.rules import SET_SIZE


def _names(suits: str) -> list[str]:
    low_and_high = [rank + suit for suit in suits for rank in "2345679TJQKA"]
    return [*low_and_high, *(f"8{suit}" for suit in suits), "RJ", "BJ"]


CARD_CODES = _names("CDHS")  # by our number of the card
_NUMBERS = {code: card for card, code in enumerate(CARD_CODES)}


def card_number(code: str) -> int:
    if code not in _NUMBERS:
        raise ValueError(f"{brief(code)} is no card; cards are named as 2S, TH, RJ and BJ")
    return _NUMBERS[code]


class Deck:
    """A host's set `s` is its cards `6 * s` to `6 * s + 5`, and a claim's owners follow those."""

    def __init__(self, codes: Sequence[str]) -> None:
        self.codes, cards = list(codes), list(map(card_number, codes))
        # By the host's number of a set, our numbers of its cards.
        self._sets = [cards[first : first + SET_SIZE] for first in range(0, len(cards), SET_SIZE)]
        self._our_sets = [each[0] // SET_SIZE for each in self._sets]
        if sorted(map(sorted, self._sets)) != [[*range(n, n + 6)] for n in range(0, 54, 6)]:
            raise ValueError("the host's cards are not the nine sets of six of Literature")

    def our_set(self, hosts_set: int) -> int:
        return self._our_sets[hosts_set]

    def hosts_set(self, our_set: int) -> int:
        return self._our_sets.index(our_set)

    def our_holders(self, hosts_set: int, owners: Sequence[int]) -> list[int]:
        return [seat for _, seat in sorted(zip(self._sets[hosts_set], owners, strict=True))]

    def hosts_owners(self, our_set: int, holders: Sequence[int]) -> list[int]:
        return [holders[card % SET_SIZE] for card in self._sets[self.hosts_set(our_set)]]


# FishLab's own order, which some bots take for granted.
USUAL_DECK = Deck(_names("SHDC"))
USUAL_SET_NAMES = [
    *(
        f"{half} {suit}"
        for suit in ("Spades", "Hearts", "Diamonds", "Clubs")
        for half in ("Low", "High")
    ),
    "Eights & Jokers",
]
