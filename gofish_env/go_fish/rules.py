"""The options of the game, and its presets."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar, Literal, cast

from gofish_env.checks import whole_number
from gofish_env.engine.rules import BaseRules

SUITS = 4
MAX_RANKS = 13
MAX_PLAYERS = 6
FULL_DECK = SUITS * MAX_RANKS
LONGEST_GAME = 100_000

# name: (hand size at two players, at three, at more; other options)
PRESETS: dict[str, tuple[tuple[int, int, int], dict[str, Any]]] = {
    "standard": ((7, 7, 5), {}),
    "quick": ((7, 5, 5), {"end": "first_out"}),
    "play_to_end": ((7, 5, 5), {}),
    "pairs": ((7, 7, 7), {"book_size": 2}),
    "authors": ((7, 7, 5), {"pond": False}),
}


@dataclass(frozen=True)
class Rules(BaseRules):
    """One way to play Go Fish. It cannot be changed once it is made.

    The presets are "standard", "quick", "play_to_end", "pairs" and "authors".

    Args:
        num_players: Seats at the table, 2 to 6.
        num_ranks: Ranks in the deck, 2 to 13. Each has four cards.
        hand_size: Cards dealt to each seat. None deals 7, or 5 from four players up.
        book_size: Cards of a rank that make a book: 4 or 2.
        pond: Whether cards are left to draw. Without, the whole deck is dealt.
        give: Whether a player who is asked hands over "all" of that rank, or "one" card.
        lucky_draw: Whether drawing the rank asked for is shown, and earns another turn.
        refill: Whether an empty hand draws its one card at once ("immediate") or "on_turn".
        end: Whether the game ends when "all_books" are down, or at the "first_out": the first
            empty hand, or the end of the pond.
        max_asks: A game that is still going after this many asks is cut off. Up to 100,000.

    Raises:
        ValueError: If a value is out of range, or the options together make no game.
    """

    num_players: Annotated[int, range(2, MAX_PLAYERS + 1)] = 2
    _: KW_ONLY
    num_ranks: Annotated[int, range(2, MAX_RANKS + 1)] = MAX_RANKS
    hand_size: Annotated[int, range(1, FULL_DECK + 1)] = cast(int, None)
    book_size: Literal[4, 2] = 4
    pond: bool = True
    give: Literal["all", "one"] = "all"
    lucky_draw: bool = True
    refill: Literal["immediate", "on_turn"] = "immediate"
    end: Literal["all_books", "first_out"] = "all_books"
    max_asks: Annotated[int, range(1, LONGEST_GAME + 1)] = 1000

    _num_original_fields: ClassVar[int] = 10

    def __post_init__(self) -> None:
        if self.hand_size is None:
            vars(self).update(self._presets(self.num_players)["standard"])
        super().__post_init__()
        if self.cards_dealt > self.deck_size:
            raise ValueError(
                f"a deck of {self.deck_size} cards cannot cover {self.num_players} hands of "
                f"{self.hand_size}; lower hand_size or raise num_ranks"
            )
        if self.num_players == 2 and self.cards_dealt == self.deck_size:
            raise ValueError(
                "two players without a pond is no game: every ask succeeds and seat 0 always "
                "wins; play with three or more, or leave cards in the pond"
            )

    @classmethod
    def _presets(cls, num_players: int) -> dict[str, dict[str, Any]]:
        table = min(whole_number("num_players", num_players, 2, MAX_PLAYERS), 4) - 2
        return {name: {"hand_size": deal[table]} | rest for name, (deal, rest) in PRESETS.items()}

    @property
    def deck_size(self) -> int:
        """Cards in the whole deck."""
        return SUITS * self.num_ranks

    @property
    def cards_dealt(self) -> int:
        """Cards dealt to all seats together."""
        return self.num_players * self.hand_size if self.pond else self.deck_size

    @property
    def num_actions(self) -> int:
        """The size of the action space: one action for each other seat and each rank."""
        return (self.num_players - 1) * self.num_ranks
