"""One seat's turn as a page of text."""

from dataclasses import dataclass

from gofish_env.checks import one_of, true_or_false
from gofish_env.text.situation import Reading, Situation

PROMPTS = ("history", "notes", "recent")
DEFAULT_PROMPT = "history"


@dataclass(frozen=True)
class Prompter:
    kind: str
    list_asks: bool

    def __post_init__(self) -> None:
        one_of("prompt", self.kind, PROMPTS)
        true_or_false("list_asks", self.list_asks)

    @property
    def is_chat(self) -> bool:
        """Whether each prompt builds on the seat's earlier ones."""
        return self.kind == "recent"

    def write(self, at: Situation, told: int | None = None, refused: Reading | None = None) -> str:
        """The prompt for a turn, or the last words of a game that is over.

        Args:
            at: What the seat knows.
            told: How many events its last prompt covered. None if this is its first.
            refused: What its last reply came to, if that was not played.
        """
        goes_on = self.is_chat and told is not None
        parts = [] if goes_on else [at.opening()]
        if not (goes_on and refused):
            news = at.notes() if self.kind == "notes" else _story(at, told if goes_on else None)
            parts += [news, at.table()]
        if refused:
            fault = "was not legal" if refused.move else "could not be read"
            parts.append([f"Your last reply {fault}. {refused.reason}"])
        parts.append(["The game is over."] if at.over else at.question(self.list_asks))
        return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _story(at: Situation, told: int | None) -> list[str]:
    lead = "So far:" if told is None else "Since the last message:"
    return [lead, *(at.story(told or 0) or ["Nothing has happened yet."])]
