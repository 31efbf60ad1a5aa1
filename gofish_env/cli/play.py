"""`gofish play`."""

from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gofish_env.checks import MAX_SEED, seed_or_entropy
from gofish_env.cli import options
from gofish_env.engine.rules import describe_rules
from gofish_env.errors import PolicyError
from gofish_env.storage.files import check_writable

USUAL_BOT = "champion"  # Each game has its own.


def play(
    opponents: Annotated[
        list[str] | None,
        Option(help="One policy for all opponents, or one each, as a,b.", show_default=USUAL_BOT),
    ] = None,
    partners: Annotated[
        list[str] | None,
        Option(help="The same, for the first person's partners.", show_default=USUAL_BOT),
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    names: Annotated[
        list[str] | None,
        Option(help="The people at this terminal, as Ann,Raj.", show_default="You"),
    ] = None,
    seed: options.FreshSeed = None,
    observation: options.Observation = "tracked",
    scores: Annotated[Path | None, Option(metavar="FILE", help="Keep the score pad here.")] = None,
    save: Annotated[
        Path | None,
        Option(metavar="FILE", help="Save each game's record: FILE, then FILE-2 and so on."),
    ] = None,
    force: options.Force = False,
) -> None:
    """Play at the terminal. The first turn moves one seat to the left each game."""
    from gofish_env.cli.terminal import Quit, Terminal
    from gofish_env.cli.terminal_game import COMMANDS, TerminalGame
    from gofish_env.engine.definition import playable
    from gofish_env.engine.record import save_record
    from gofish_env.play.score_pad import ScorePad
    from gofish_env.play.table import Table
    from gofish_env.policies.fitting import load_opponents, load_seated
    from gofish_env.text.names import checked_names
    from gofish_env.text.wording import wording
    from gofish_env.text.words import YOU, bot_names

    people = checked_names(options.listed(names) or [YOU])
    partner_bots, opponent_bots = load_seated(
        options.listed(partners), options.listed(opponents), observation=observation
    )
    rules = rules_seating(people, partner_bots + opponent_bots, preset, players)
    definition, seats = playable(rules), rules.num_players
    has_bot_partner = any(seat % rules.num_teams == 0 for seat in range(len(people), seats))
    bots = load_opponents(
        _one_or_all(opponent_bots) or USUAL_BOT,
        rules,
        _one_or_all(partner_bots) or (USUAL_BOT if has_bot_partner else None),
        people=len(people),
    )
    # These three go by seat, and rotate together after each game.
    policies = deque([None] * len(people) + bots)
    seat_names = deque(people + bot_names(people)[: len(bots)])
    labels = deque(f"{n} ({p.name})" if p else n for n, p in zip(seat_names, policies, strict=True))
    check_writable([scores, save], force=True)  # A score pad is meant to be there already.
    check_writable([save], force)
    first_seed = seed_or_entropy(seed)
    score_pad = ScorePad(scores, definition.points)

    terminal = Terminal()
    heading = f"{definition.title}: {describe_rules(rules)}. At the table: {', '.join(labels)}."
    terminal.say(heading, "bold")
    terminal.say([wording(rules).how_to_type(seat_names, 0), COMMANDS, ""])
    try:
        for number in count():
            game_seed = (first_seed + number) % (MAX_SEED + 1)
            game = definition.game(rules, game_seed)
            table = Table(game, list(policies), game_seed)
            try:
                TerminalGame(table, list(seat_names), terminal, score_pad).play()
            finally:
                if game.over:
                    score_pad.add(game, list(labels))
                if save:
                    save_record(game, _next_free(save) if number else save, list(labels))
            terminal.say([*score_pad.lines(), ""])
            if terminal.read("Play again? [y/N] ").casefold() not in ("y", "yes"):
                break
            for by_seat in policies, seat_names, labels:
                by_seat.rotate(-1)
    except BaseException as stop:
        if len(people) > 1:  # Somebody's hand may be on the screen.
            terminal.clear()
        if not isinstance(stop, Quit | KeyboardInterrupt):
            raise
        terminal.say()
    terminal.say("Thanks for playing.")


def rules_seating(
    people: list[str], policies: list[Any], preset: str | None, players: int | None
) -> Any:
    """The rules for --players, or else for the game's usual table, enlarged to seat these."""
    from gofish_env.policies.fitting import rules_for

    names = people + [policy.name for policy in policies]
    if preset is None and players is None:
        for policy in (each for each in policies if each.training_rules):
            try:
                usual = rules_for([], None, None, None, [policy])
                policy.for_rules(usual).check_rules(usual)
            except PolicyError:  # It plays only its own rules, as a package does.
                preset = describe_rules(policy.training_rules)
    if players is None and len(names) > 2:
        with suppress(ValueError):  # Some rules make no game at the usual table.
            usual = rules_for([], preset, None, None, policies)
            if usual.num_players >= len(names):
                return usual
        players = len(names)
    rules = rules_for([], preset, players, None, policies)
    if rules.num_players < len(names):
        raise ValueError(f"{', '.join(names)} cannot share {rules.num_players} seats")
    return rules


def _next_free(first: Path) -> Path:
    """As "game-2.json" after "game.json". Even --force is for the first name alone."""
    numbered = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
    return next(path for path in numbered if not path.exists())


def _one_or_all(policies: list[Any]) -> Any:
    return policies[0] if len(policies) == 1 else policies
