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

    def write(
        self, situation: Situation, events_told: int | None = None, refused: Reading | None = None
    ) -> str:
        """The prompt for a turn, or the last words of a game that is over.

        Args:
            situation: What the seat knows.
            events_told: How many events its last prompt covered. None if this is its first.
            refused: What its last reply came to, if that was not played.
        """
        if not self.is_chat or events_told is None:
            news = situation.notes() if self.kind == "notes" else _story(situation, "So far:", 0)
            parts = [situation.opening(), news, situation.table()]
        elif refused:
            parts = []
        else:
            parts = [_story(situation, "Since the last message:", events_told), situation.table()]
        if refused:
            fault = "was not legal" if refused.move else "could not be read"
            parts.append([f"Your last reply {fault}. {refused.reason}"])
        parts.append(
            ["The game is over."] if situation.over else situation.question(self.list_asks)
        )
        return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _story(situation: Situation, heading: str, first_event: int) -> list[str]:
    return [heading, *(situation.story(first_event) or ["Nothing has happened yet."])]
