"""A seat for anything that reads text and writes text, such as a language model."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from gofish_env.checks import true_or_false, whole_number
from gofish_env.engine.actions import made_legal
from gofish_env.engine.episode import NO_ASK
from gofish_env.errors import PolicyError
from gofish_env.jit.records import Array
from gofish_env.policies.calling import TurnError
from gofish_env.policies.policy import ONE_FOR_EACH_SEAT, Policy
from gofish_env.policies.turns import Turns, counts_of, game_names, games_seen
from gofish_env.storage.files import PathLike, user_path
from gofish_env.text.function import CallFailedError, TextContext, TextFunction
from gofish_env.text.prompt import DEFAULT_PROMPT, Prompter
from gofish_env.text.situation import Reading, Situation
from gofish_env.text.transcript import Call, Transcript
from gofish_env.text.wording import wording

# A policy is not told when a game ends. A chat that is dropped too soon starts again in full.
_CHATS_KEPT = 8192
_COUNTED_AS = {"unreadable": "unreadable_replies", "illegal": "illegal_asks"}
_BLANK_REPLY = "(no reply)"  # Many servers refuse a chat that has a blank message.


@dataclass
class _Turn:
    """One seat's turn, from its first prompt to a legal move or its last try."""

    row: int
    game: str
    situation: Situation
    events_told: int | None = None  # how many events the messages cover
    messages: list[dict[str, str]] = field(default_factory=list)
    last_reading: Reading | None = None
    attempts: int = 0
    counts: list[str] = field(default_factory=list)  # each adds 1 to that field of a `Result`

    @property
    def actions(self) -> tuple[int, ...]:
        return self.last_reading.actions if self.last_reading else ()

    def next_call(self, prompter: Prompter) -> Call:
        history = self.situation.history
        prompt = prompter.write(self.situation, self.events_told, self.last_reading)
        earlier = self.messages if prompter.is_chat else []
        self.messages = [*earlier, {"role": "user", "content": prompt}]
        self.events_told = len(history)
        self.attempts += 1
        asks = sum(event.kind == "ask" for event in history)
        return Call(self.game, self.situation.seat, asks, self.attempts, prompt)

    def add_reply(self, reply: str, is_replayed: bool) -> Reading:
        content = reply if reply.strip() else _BLANK_REPLY
        self.messages.append({"role": "assistant", "content": content})
        self.last_reading = reading = self.situation.read(reply)
        self.counts.append("replayed_calls" if is_replayed else "calls")
        if reading.verdict != "legal":
            self.counts.append(_COUNTED_AS[reading.verdict])
        return reading


class TextPolicy(Policy):
    reads_history = names_games = True
    # One reply may be several actions, as a claim is. The memory holds those that are left to play,
    # each plus one, so that a blank memory holds none.
    memory_size = 6

    def __init__(
        self,
        model: TextFunction,
        name: str,
        tries: int,
        prompter: Prompter,
        transcript: Transcript | None,
    ) -> None:
        self.model, self.name, self.tries = model, name, tries
        self.prompter, self.transcript = prompter, transcript
        self.answers_at_once = model.at_once
        self.settings = {"prompt": prompter.kind, "list_asks": prompter.list_asks, "tries": tries}
        # By game and seat: the events told so far, and the messages.
        self._chats = OrderedDict[tuple[str, int], tuple[list[Any], list[dict[str, str]]]]()

    def act(self, turns: Turns) -> Array:
        store = games_seen(turns)
        new_turns = []
        for row, seat in enumerate(store.games["public"]["current"].tolist()):
            situation = wording(turns.rules).situation(store, row, seat)
            if not situation.is_mid_move:
                new_turns.append(self._start_turn(turns, row, situation))
        if self.transcript:
            self.transcript.refresh()
        self.model.for_each_batch(self._get_moves, new_turns)
        queues = np.zeros((len(turns), 1 + self.memory_size), np.int64)  # for now, and for later
        queues[:, :-1] = turns.memory
        for turn in new_turns:
            queues[turn.row] = 0
            queues[turn.row, : len(turn.actions)] = np.add(turn.actions, 1)
            if not turn.actions:
                turn.counts.append("random_fallbacks")
            counts_of(turns).extend((name, turn.row) for name in turn.counts)
            if self.prompter.is_chat:
                self._chats[turn.game, turn.situation.seat] = turn.situation.history, turn.messages
        while len(self._chats) > _CHATS_KEPT:
            self._chats.popitem(last=False)
        turns.memory[:] = queues[:, 1:]
        actions = np.where(queues[:, 0], queues[:, 0] - 1, NO_ASK)
        return made_legal(store, actions)[0]  # A random move takes the place of each NO_ASK.

    def copy_for_seat(self) -> NoReturn:
        raise PolicyError(
            f"policy {self.name!r} would see the hands of several seats. If it keeps nothing "
            f"between calls, say so with remembers_games=False. Otherwise {ONE_FOR_EACH_SEAT}"
        )

    def _start_turn(self, turns: Turns, row: int, situation: Situation) -> _Turn:
        """It goes on with the seat's chat, if that was about this very game."""
        game = game_names(turns)[row]
        events, messages = self._chats.pop((game, situation.seat), ([], []))
        # The history must start with the chat's events, and have at least one more.
        if messages and not turns.first[row] and situation.history[:-1][: len(events)] == events:
            return _Turn(row, game, situation, len(events), messages)
        return _Turn(row, game, situation)

    def _get_moves(self, batch: Sequence[_Turn], stop: threading.Event) -> None:
        for _ in range(self.tries):
            unanswered = []
            for turn in batch:
                if turn.actions:
                    continue
                call = turn.next_call(self.prompter)
                reply = self.transcript.reply_to(call) if self.transcript else None
                if reply is None:
                    unanswered.append((turn, call))
                else:
                    turn.add_reply(reply, is_replayed=True)
            if unanswered:
                self._call_model(unanswered, stop)

    def _call_model(self, unanswered: list[tuple[_Turn, Call]], stop: threading.Event) -> None:
        def on_reply(place: int, reply: str, failures: int) -> None:
            turn, call = unanswered[place]
            verdict, move, *_ = turn.add_reply(reply, is_replayed=False)
            if self.transcript:
                self.transcript.add(call, reply, read_as=move, verdict=verdict, retries=failures)

        contexts = [TextContext(call.game, call.seat, turn.messages) for turn, call in unanswered]
        try:
            self.model.call(contexts, on_reply, stop)
        except CallFailedError as error:
            row = unanswered[0][0].row if len(unanswered) == 1 else None
            note = f"; any finished calls are in {self.transcript.path}" if self.transcript else ""
            raise TurnError(f"policy {self.name!r} {error}{note}", row) from error.__cause__


def text_policy(
    function: Callable[..., Any],
    name: str | None = None,
    tries: int = 2,
    *,
    prompt: str = DEFAULT_PROMPT,
    list_asks: bool = True,
    concurrency: int = 1,
    batch_size: int | None = None,
    with_context: bool = False,
    retries: int = 8,
    timeout: float | None = 600,
    transcript: PathLike | None = None,
    remembers_games: bool = True,
) -> Policy:
    """Seat a function from text to text, such as a language model.

    The reply must end with its move in a tag, as in "<answer>Player 1, kings</answer>", or be
    nothing but the move. Nothing in a <think> block is read. A reply that is unreadable or
    illegal is counted, and the function is told why and called again.

    Args:
        function: Takes the prompt, and returns the reply. It may be `async`. None and "" are
            unreadable replies.
        name: What results call the policy. None takes the function's name.
        tries: How many replies one turn may take. After that, a random legal move is played, and
            counted in the result's `random_fallbacks`.
        prompt: What the model is told: "history", "notes" or "recent". "recent" is one part of a
            chat, so it needs `with_context`.
        list_asks: Whether the prompt lists the legal asks.
        concurrency: How many calls may be under way at once, up to 1,024. A plain function is
            then called from that many threads.
        batch_size: If it is given, the function takes a list of up to this many prompts, and
            returns a list of replies.
        with_context: Whether the function takes a `TextContext` after the prompt, or a list of
            them after the prompts. It has the game, the seat and the chat so far.
        retries: How often a call that raises an error is made again, up to 100. The wait starts
            at a quarter of a second and doubles, up to a minute, so 8 retries take 64 seconds. If
            the last one fails too, play stops with a `PolicyError`.
        timeout: The seconds that one call may take. An `async` call is then cancelled, and made
            again as after an error. A plain function runs in a thread of its own, which cannot be
            stopped, so play stops with a `PolicyError`. None sets no limit, and needs no thread.
        transcript: A JSON Lines file to which each prompt and reply is added at once. A call that
            is already in it is not made again, so a stopped evaluation resumes. A result counts
            it in `replayed_calls`.
        remembers_games: Whether the function may keep anything from one call to the next. If so,
            it cannot hold two seats of a table, and the arena plays no deal twice.

    Returns:
        The policy.

    Raises:
        ValueError: If `function` cannot be called, an argument is out of range, or the
            transcript is damaged or is another policy's.
    """
    model = TextFunction(function, concurrency, batch_size, with_context, retries, timeout)
    prompter = Prompter(prompt, list_asks)
    tries = whole_number("tries", tries, 1, 100)
    if prompter.is_chat and not with_context:
        raise ValueError(
            'prompt="recent" needs with_context=True, because many games are played side by side; '
            "send the model context.messages"
        )
    name = str(name or getattr(function, "__name__", type(function).__name__))
    log = None if transcript is None else Transcript(user_path(transcript), name)
    policy = TextPolicy(model, name, tries, prompter, log)
    policy.remembers_games = true_or_false("remembers_games", remembers_games)
    return policy
