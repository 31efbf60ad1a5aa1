"""Go Fish's words and picture, as the rest of the package sees them."""

from collections.abc import Sequence

from gofish_env.go_fish.cards import PLURALS
from gofish_env.go_fish.game import Game
from gofish_env.go_fish.scene import Scene
from gofish_env.go_fish.text import narration
from gofish_env.go_fish.text.ask_parser import parse_ask, parse_seat
from gofish_env.go_fish.text.hint import hint_for
from gofish_env.go_fish.text.how_to_play import explain
from gofish_env.go_fish.text.prompt import GoFishSituation
from gofish_env.text.typed import UnclearMoveError
from gofish_env.text.wording import Wording


def _how_to_type(names: Sequence[str], seat: int) -> str:
    return f'Ask as in "7", "sevens" or "{names[(seat + 1) % len(names)]}, any jacks?".'


def _typed_ask(line: str, game: Game, names: Sequence[str], rank: int | None) -> list[int]:
    legal, seat = game.legal_asks(), game.current
    if rank is None or (target := parse_seat(line, names)) is None:
        target, rank = parse_ask(line, names, seat, {target for target, _ in legal})
    if (target, rank) in legal:
        return [target, rank]
    if not game.view(seat).hand[rank]:
        reason = f"You hold no {PLURALS[rank]}, and may ask only for a rank that you hold."
    else:
        reason = "You cannot ask yourself." if target == seat else f"{names[target]} has no cards."
    raise UnclearMoveError(reason)


WORDING = Wording(
    situation=GoFishSituation,
    scene=Scene,
    narrate=narration.narrate,
    seat_lines=narration.seat_lines,
    status=narration.status,
    notes=narration.notes,
    move_words=narration.move_words,
    explain=explain,
    how_to_type=_how_to_type,
    question=lambda game: "Your ask: ",
    typed_move=_typed_ask,
    hint=lambda game, names: hint_for(game).words(names),
)
