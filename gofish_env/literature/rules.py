"""The options of the game, and its presets."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Annotated, Any, ClassVar, Final, Literal, Self

from gofish_env.engine.rules import BaseRules

SET_SIZE = 6
MAX_SETS = 9
MAX_CARDS = SET_SIZE * MAX_SETS
MAX_PLAYERS: Final = 8
LONGEST_GAME = 100_000

PRESETS: dict[str, dict[str, Any]] = {
    "literature": {},
    "canadian_fish": {"num_sets": 9, "wrong_claim": "opponents"},
    "club": {"num_sets": 9, "wrong_claim": "opponents", "max_asks": 400, "max_idle_asks": None}
    | {"claim_when": "any_time", "show_wrong_claims": False},
}


@dataclass(frozen=True)
class Rules(BaseRules):
    """One way to play Literature. It cannot be changed once it is made.

    The presets are "literature", "canadian_fish" and "club".

    Args:
        num_players: Seats at the table: 4, 6 or 8. Even seats are team 0, and odd seats team 1.
        num_sets: 8, or 9 with the eights and two jokers as a set. Nine sets need six players.
        wrong_claim: Who scores a set that was all on the claimer's team, but wrongly named:
            nobody ("cancel"), or the "opponents".
        auto_claim: Whether each set that the mover can prove is claimed for it.
        max_asks: A game that is still going after this many asks is cut off, and both teams
            lose it. Up to 100,000.
        max_idle_asks: An ask is idle if earlier asks have shown everyone that neither player has
            the card. Once this many have been made with no ask between them that told anything,
            another is illegal. None is no limit.
        claim_when: Whether a seat may claim only on its "own_turn", or at "any_time" between moves.
        show_wrong_claims: Whether a wrong claim shows who held each card. If not, it shows only
            the new hand sizes.

    Raises:
        ValueError: If a value is out of range, or the cards cannot be dealt evenly.
    """

    num_players: Literal[4, 6, 8] = 6
    _: KW_ONLY
    num_sets: Literal[8, 9] = 8
    wrong_claim: Literal["cancel", "opponents"] = "cancel"
    auto_claim: bool = False
    max_asks: Annotated[int, range(1, LONGEST_GAME + 1)] = 1000
    max_idle_asks: Annotated[int | None, range(LONGEST_GAME + 1)] = 2
    claim_when: Literal["own_turn", "any_time"] = "own_turn"
    show_wrong_claims: bool = True
    game: str = field(default_factory=lambda: "literature", init=False, repr=False)

    _num_original_fields: ClassVar[int] = 5
    _values_before_added: ClassVar[dict[str, Any]] = {"max_idle_asks": None}

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.num_cards % self.num_players:
            raise ValueError(
                f"{self.num_cards} cards cannot be dealt evenly to {self.num_players} players; "
                "play with num_players=6 or num_sets=8"
            )

    @classmethod
    def _presets(cls, num_players: int) -> dict[str, dict[str, Any]]:
        return PRESETS

    def restrictions(self) -> dict[str, Any]:
        own = {"max_idle_asks": self.max_idle_asks, "claim_when": self.claim_when}
        return {name: value for name, value in own.items() if value not in (None, "any_time")}

    def restricted(self, restrictions: Mapping[str, Any]) -> Self:
        limits = {self.max_idle_asks, restrictions.get("max_idle_asks")}
        limit = min((each for each in limits if each is not None), default=None)
        when = "own_turn" if restrictions.get("claim_when") == "own_turn" else self.claim_when
        if (limit, when) == (self.max_idle_asks, self.claim_when):
            return self
        return replace(self, max_idle_asks=limit, claim_when=when)

    @property
    def num_teams(self) -> int:
        """Always 2. Seat `s` is on team `s % 2`."""
        return 2

    @property
    def team_size(self) -> int:
        """Seats on each team."""
        return self.num_players // 2

    @property
    def num_cards(self) -> int:
        """Cards in the deck. Card `6 * set + place` is in that set."""
        return SET_SIZE * self.num_sets

    @property
    def hand_size(self) -> int:
        """Cards dealt to each seat."""
        return self.num_cards // self.num_players

    @property
    def num_actions(self) -> int:
        """The size of the action space: the asks, claims, holders to name, and hand-overs."""
        return self.team_size * (self.num_cards + 1) + self.num_sets + self.num_players - 1
