"""Literature's words and picture, as the rest of the package sees them."""

from collections.abc import Sequence
from typing import Any

from gofish_env.literature.game import Game
from gofish_env.literature.scene import Scene
from gofish_env.literature.text import narration
from gofish_env.literature.text.how_to_play import explain
from gofish_env.literature.text.move_parser import NOT_ALLOWED, how_to_type, parse_move, refusal
from gofish_env.literature.text.prompt import LiteratureSituation
from gofish_env.policies.loading import load_policy
from gofish_env.policies.single_move import choose
from gofish_env.text.typed import UnclearMoveError
from gofish_env.text.wording import Wording


def _typed_move(line: str, game: Game, names: Sequence[str], so_far: Any) -> list[Any]:
    view = game.view(game.current)
    move = parse_move(line, names, view, so_far)
    if reason := refusal(move, names, view):
        raise UnclearMoveError(reason)
    if move[0] == "ask" and tuple(move[1:]) not in game.legal_asks():
        raise UnclearMoveError(NOT_ALLOWED)
    return move


def _question(game: Game) -> str:
    if game.current != game.turn:
        return "Claim out of turn, or pass: "
    return "Hand over to whom? " if game.legal_hand_overs() else "Your move: "


def hinted_move(game: Game) -> Any:
    return choose(load_policy("champion", argmax=True), game, seed=0)


def _hint(game: Game, names: Sequence[str]) -> str:
    return f"The champion would {narration.move_words(hinted_move(game), names)}."


WORDING = Wording(
    situation=LiteratureSituation,
    scene=Scene,
    narrate=narration.narrate,
    seat_lines=narration.seat_lines,
    status=narration.status,
    notes=narration.notes,
    move_words=narration.move_words,
    explain=explain,
    how_to_type=how_to_type,
    question=_question,
    typed_move=_typed_move,
    hint=_hint,
)
