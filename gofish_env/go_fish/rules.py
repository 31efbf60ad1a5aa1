"""The options of the game, and its presets."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from numbers import Integral
from typing import Any, Self

import msgspec

from gofish_env.core.checks import brief, one_of, true_or_false, whole_number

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


def _preset_hand_size(name: str, num_players: object) -> int:
    players = whole_number("num_players", num_players, 2, MAX_PLAYERS)
    return PRESETS[name][0][min(players, 4) - 2]


@dataclass(frozen=True, init=False)
class Rules:
    """One way to play Go Fish. It cannot be changed once it is made.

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

    # A field added later needs a default here too, which older files and pickles then take.
    num_players: int
    num_ranks: int
    hand_size: int
    book_size: int
    pond: bool
    give: str
    lucky_draw: bool
    refill: str
    end: str
    max_asks: int

    def __init__(
        self,
        num_players: int = 2,
        *,
        num_ranks: int = MAX_RANKS,
        hand_size: int | None = None,
        book_size: int = 4,
        pond: bool = True,
        give: str = "all",
        lucky_draw: bool = True,
        refill: str = "immediate",
        end: str = "all_books",
        max_asks: int = 1000,
    ) -> None:
        if hand_size is None:
            hand_size = _preset_hand_size("standard", num_players)
        vars(self).update(
            num_players=num_players,
            num_ranks=num_ranks,
            hand_size=hand_size,
            book_size=book_size,
            pond=pond,
            give=give,
            lucky_draw=lucky_draw,
            refill=refill,
            end=end,
            max_asks=max_asks,
        )
        self.__post_init__()

    def __post_init__(self) -> None:
        """The checks, which msgspec also runs on rules that it reads from a file."""
        if not isinstance(self.book_size, Integral) or self.book_size not in (2, 4):
            raise ValueError(f"book_size must be 4 or 2, not {brief(self.book_size)}")
        vars(self).update(
            num_players=whole_number("num_players", self.num_players, 2, MAX_PLAYERS),
            num_ranks=whole_number("num_ranks", self.num_ranks, 2, MAX_RANKS),
            hand_size=whole_number("hand_size", self.hand_size, 1, FULL_DECK),
            book_size=int(self.book_size),
            pond=true_or_false("pond", self.pond),
            give=one_of("give", self.give, ("all", "one")),
            lucky_draw=true_or_false("lucky_draw", self.lucky_draw),
            refill=one_of("refill", self.refill, ("immediate", "on_turn")),
            end=one_of("end", self.end, ("all_books", "first_out")),
            max_asks=whole_number("max_asks", self.max_asks, 1, LONGEST_GAME),
        )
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
    def preset(cls, name: str, num_players: int = 2, **overrides: Any) -> Self:
        """Make one of the named sets of rules.

        Args:
            name: "standard", "quick", "play_to_end", "pairs" or "authors".
            num_players: Seats at the table, 2 to 6.
            **overrides: Any other argument of `Rules`, to use in place of the preset's.

        Returns:
            The rules.

        Raises:
            ValueError: If the name or an override is unknown, or the options make no game.
        """
        options = PRESETS[one_of("rules", name, PRESETS)][1]
        deal = {"num_players": num_players, "hand_size": _preset_hand_size(name, num_players)}
        return cls(**_known_options(deal | options | overrides))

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


RULE_NAMES = tuple(field.name for field in fields(Rules))


def _known_options(options: Mapping[str, Any]) -> Mapping[str, Any]:
    for name in options:
        one_of("rules option", name, RULE_NAMES)
    return options


def rules_from_json(options: Mapping[str, Any]) -> Rules:
    return msgspec.convert(_known_options(options), Rules)


def rules_key(rules: Rules) -> dict[str, Any]:
    """The fields that name these rules in a hash. Later ones count only if they are changed."""
    defaults = {field.name: field.default for field in fields(Rules)}
    return {name: value for name, value in asdict(rules).items() if value != defaults[name]}


def resolve_rules(rules: Rules | str | Mapping[str, Any], num_players: int | None = None) -> Rules:
    """What the `rules` and `num_players` arguments of an environment or a match mean together."""
    if isinstance(rules, Mapping):  # as a `Rules` comes back from the JSON of a Gymnasium spec
        rules = Rules(**_known_options({"num_players": num_players or 2, **rules}))
    if not isinstance(rules, Rules):
        return Rules.preset(rules, 2 if num_players is None else num_players)
    if num_players not in (None, rules.num_players):
        raise ValueError(
            f"num_players={brief(num_players)} contradicts rules for {rules.num_players} players; "
            "give only one of them"
        )
    return rules


def describe_rules(rules: Rules) -> str:
    """For example "pairs, 4 players", or "standard, 2 players, give=one"."""

    def differences(name: str) -> list[str]:
        base = vars(Rules()) | {"num_players": rules.num_players} | PRESETS[name][1]
        base["hand_size"] = _preset_hand_size(name, rules.num_players)
        return [f"{key}={value}" for key, value in asdict(rules).items() if value != base[key]]

    nearest = min(PRESETS, key=lambda name: len(differences(name)))
    return ", ".join([nearest, f"{rules.num_players} players", *differences(nearest)])
