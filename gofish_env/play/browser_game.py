"""What a game gives the browser's table. All else there is the same for every game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from gofish_env.engine.game import AnyGame
from gofish_env.engine.state import Offers
from gofish_env.registry import GAMES, require_part
from gofish_env.text.scene import BaseScene

Json: TypeAlias = dict[str, Any]
Move: TypeAlias = list[Any]  # as a record has it
Game = TypeVar("Game", bound=AnyGame)
Scene = TypeVar("Scene", bound=BaseScene)


class Rung(NamedTuple):
    """A bot, in words for a family."""

    label: str
    about: str


class Advice(NamedTuple):
    """A hint, as a page is sent it."""

    move: Sequence[Any]
    text: str
    reason: str = ""  # for a move that would surprise the player


class BrowserGame(ABC, Generic[Game, Scene]):
    """A game's part `browser`. Its part of the page is in `web/static/js/GAME/`.

    What it returns goes to a device, so it may use only what that viewer knows.
    """

    sizes: Sequence[int]  # of a table, in rising order
    ladder: Mapping[str, Rung]  # by the bot's name, from the easiest to the hardest
    for_review: Sequence[str]  # more bots, which are offered only there

    @abstractmethod
    def rules(self, preset: str, players: int, house_rules: Json) -> Any:
        """The rules that a host has chosen. A `ValueError` says in plain words what is wrong."""

    @abstractmethod
    def explain(self, rules: Any) -> Json:
        """The lines of `how_to_play`, and whatever else the page must know of these rules."""

    @abstractmethod
    def position(self, game: Game, scene: Scene) -> Json:
        """`status`, `why_it_ended`, and what lies on the table."""

    @abstractmethod
    def narrate(self, event: Any, names: Sequence[str]) -> str:
        """An event in words."""

    @abstractmethod
    def notes(self, game: Game, viewer: int | None, names: Sequence[str]) -> Json | None:
        """What a perfect memory would know: `lines` of words, and the `known` cards by seat."""

    @abstractmethod
    def legal(self, game: Game, seat: int) -> Sequence[Any]:
        """The `meaning` of each action with which the seat may begin a move now."""

    @abstractmethod
    def play(self, game: Game, seat: int, move: Move) -> None:
        """Play what was sent for a seat that `may_move`, or raise a `ValueError`."""

    @abstractmethod
    def hint(self, game: Game, names: Sequence[str]) -> Advice:
        """A good move for the mover."""

    @abstractmethod
    def compile(self) -> None:
        """Run the compiled code that a table needs, so that none waits for the compiler."""

    def remarks(self, before: Game, after: Game) -> dict[int, str]:
        """What would puzzle a person about one move, explained, by the number of its event."""
        return {}

    def outlasts_turn(self, game: Game, seat: int, move: Move) -> bool:
        """Whether a move is still meant, though others have moved since it was chosen."""
        return False

    def offer(self, game: Game, seat: int, offers: Offers) -> bool:
        """Make a bot's seat `current` out of turn, if it has a choice to make."""
        return False

    def beliefs(self, game: Game, seat: int) -> list[list[int]] | None:
        """For a review: [seat, card], the champion's chances in percent, from this seat's view."""
        return None


AnyBrowserGame: TypeAlias = BrowserGame[Any, Any]


def browser_game(name: str) -> AnyBrowserGame:
    part: AnyBrowserGame = require_part(name, "browser")
    return part


def browser_games() -> list[str]:
    return [name for name, parts in GAMES.items() if "browser" in parts]
