"""`gofish play`."""

from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option

from gofish_env.cli import options
from gofish_env.core.checks import MAX_SEED, seed_or_entropy
from gofish_env.core.files import check_writable
from gofish_env.core.rules import describe_rules, resolve_rules


def play(
    opponents: Annotated[
        list[str] | None,
        Option(
            help="One policy for all other seats, or one each, as a,b.", show_default="champion"
        ),
    ] = None,
    players: options.Players = None,
    preset: options.Preset = None,
    names: Annotated[
        list[str] | None,
        Option(help="The people at this terminal, as Ann,Raj.", show_default="You"),
    ] = None,
    seed: options.FreshSeed = None,
    scores: Annotated[Path | None, Option(metavar="FILE", help="Keep the score pad here.")] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save the last game's record.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Play at the terminal. The first ask moves one seat to the left each game."""
    from gofish_env.cli.terminal import Quit, Terminal
    from gofish_env.cli.terminal_game import COMMANDS, TerminalGame
    from gofish_env.core.display.names import checked_names
    from gofish_env.core.policies.loading import checked_for, load_policy
    from gofish_env.core.record import save_record
    from gofish_env.go_fish.game import Game
    from gofish_env.go_fish.text.narration import YOU
    from gofish_env.play.score_pad import ScorePad
    from gofish_env.play.seat_names import bot_names
    from gofish_env.play.table import Table

    people, bots = checked_names(options.listed(names) or [YOU]), options.listed(opponents)
    seats = max(2, len(people) + len(bots)) if players is None else players
    rules = resolve_rules(preset or "standard", seats)
    spare = seats - len(people)
    if spare < len(bots):
        raise ValueError(f"{seats} seats are too few for {', '.join(people + bots)}")
    if len(bots) < 2:
        bots = (bots or ["champion"]) * spare
    if len(bots) != spare:
        raise ValueError(f"give one opponent, or one for each of the {spare} other seats")
    loaded = {bot: checked_for(load_policy(bot), rules) for bot in dict.fromkeys(bots)}
    called = people + bot_names(people)[:spare]
    policies = [None] * len(people) + [loaded[bot] for bot in bots]
    labels = [f"{n} ({p.name})" if p else n for n, p in zip(called, policies, strict=True)]
    check_writable([scores, save], force=True)
    check_writable([save], force)
    first_seed, pad, terminal = seed_or_entropy(seed), ScorePad(scores), Terminal()

    terminal.say(f"Go Fish: {describe_rules(rules)}. At the table: {', '.join(labels)}.", "bold")
    terminal.say(['Ask as in "7", "sevens" or "Bob, any jacks?".', COMMANDS, ""])
    try:
        for number in count():
            order = [(seat + number) % seats for seat in range(seats)]
            deal = (first_seed + number) % (MAX_SEED + 1)
            game = Game(rules, deal)
            table = Table(game, [policies[place] for place in order], deal)
            seated = [labels[place] for place in order]
            try:
                TerminalGame(table, [called[place] for place in order], terminal, pad).play()
            finally:
                if game.over:
                    pad.add(game, seated)
                if save and (game.over or number == 0):
                    save_record(game, save, seated)
            terminal.say([*pad.lines(), ""])
            if terminal.read("Play again? [y/N] ").casefold() not in ("y", "yes"):
                break
    except BaseException as stop:
        if len(people) > 1:
            terminal.clear()
        if not isinstance(stop, Quit | KeyboardInterrupt):
            raise
        terminal.say()
    terminal.say("Thanks for playing.")
