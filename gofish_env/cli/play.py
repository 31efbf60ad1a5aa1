"""`gofish play`."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option

from gofish_env.cli import options
from gofish_env.cli.seating import rules_seating
from gofish_env.core.checks import MAX_SEED, seed_or_entropy
from gofish_env.core.files import check_writable
from gofish_env.core.rules import describe_rules

_USUAL = "champion, or in Literature the strongest bot"


def play(
    opponents: Annotated[
        list[str] | None,
        Option(help="One policy for all opponents, or one each, as a,b.", show_default=_USUAL),
    ] = None,
    partners: Annotated[
        list[str] | None,
        Option(help="The same, for the first person's partners.", show_default=_USUAL),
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
    """Play at the terminal. The first turn moves one seat to the left each game."""
    from gofish_env.cli.terminal import Quit, Terminal
    from gofish_env.cli.terminal_game import COMMANDS, TerminalGame
    from gofish_env.core.definition import definition
    from gofish_env.core.display.names import checked_names
    from gofish_env.core.display.wording import wording
    from gofish_env.core.display.words import YOU
    from gofish_env.core.policies.loading import checked_for, load_policy
    from gofish_env.core.record import save_record
    from gofish_env.play.score_pad import ScorePad
    from gofish_env.play.seat_names import bot_names
    from gofish_env.play.table import Table

    people = checked_names(options.listed(names) or [YOU])
    mates, rivals = options.listed(partners), options.listed(opponents)
    rules = rules_seating(len(people + mates + rivals), preset, players)
    kind, words, seats = definition(rules), wording(rules), rules.num_players
    if seats < len(people + mates + rivals):
        raise ValueError(f"{seats} seats are too few for {', '.join(people + mates + rivals)}")
    are_partners = [seat % rules.num_teams == 0 for seat in range(len(people), seats)]
    sides = (
        _one_each(rivals, are_partners.count(False), "opponent", words.usual_opponent),
        _one_each(mates, are_partners.count(True), "partner", words.usual_opponent),
    )
    bots = [next(sides[is_partner]) for is_partner in are_partners]
    loaded = {bot: checked_for(load_policy(bot), rules) for bot in dict.fromkeys(bots)}
    called = people + bot_names(people)[: len(bots)]
    policies = [None] * len(people) + [loaded[bot] for bot in bots]
    labels = [f"{n} ({p.name})" if p else n for n, p in zip(called, policies, strict=True)]
    check_writable([scores, save], force=True)
    check_writable([save], force)
    first_seed, pad, terminal = seed_or_entropy(seed), ScorePad(scores, kind.points), Terminal()

    terminal.say(
        f"{kind.title}: {describe_rules(rules)}. At the table: {', '.join(labels)}.", "bold"
    )
    terminal.say([words.how_to_type(called, 0), COMMANDS, ""])
    try:
        for number in count():
            order = [(seat + number) % seats for seat in range(seats)]
            deal = (first_seed + number) % (MAX_SEED + 1)
            game = kind.game(rules, deal)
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


def _one_each(bots: list[str], seats: int, role: str, usual: str) -> Iterator[str]:
    if bots and not seats:
        raise ValueError(f"this table has no seat for the {role} {bots[0]}")
    if len(bots) not in (0, 1, seats):
        raise ValueError(f"give one {role}, or one for each of the {seats} other seats")
    return iter((bots or [usual]) * seats)
