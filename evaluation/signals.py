"""Whether the partners of Literature's champion signal to each other, and what that wins them.

python evaluation/signals.py
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from figures import CHAMPIONS_SEED, DOCS, markdown, publish
from matplotlib.figure import Figure

from gofish_env import Estimate, Policy, Result, Turns, evaluate, load_policy, moves
from gofish_env.arena.results import share_of
from gofish_env.arena.statistics import Ratio
from gofish_env.arena.tables import give_or_take
from gofish_env.jit.records import Array
from gofish_env.literature import Rules
from gofish_env.literature.actions import action_starts
from gofish_env.literature.cards import as_flags
from gofish_env.literature.rules import SET_SIZE
from gofish_env.policies.turns import games_seen
from gofish_env.storage.files import replacing

RULES = Rules()
CHAMPION, BELIEF = (load_policy(name).for_rules(RULES) for name in ("champion", "belief"))
GAMES_READ, GAMES_CHANGED = 2000, 4000
ASKS, FIRST_HOLDER, _ = action_starts(RULES)
OPPONENT_OF_ASK, CARD_OF_ASK = np.divmod(np.arange(ASKS), RULES.num_cards)
SET_OF_ASK = CARD_OF_ASK // SET_SIZE
PLOTTED = (
    "Claims proven, after a signal",
    "Claims proven, with none",
    "Guesses right, after a signal",
    "Guesses right, with none",
)


def read_games(policy: Policy) -> dict[str, Estimate]:
    """What the table of moves shows of a team that plays itself. Each deal is one sample."""
    columns = moves(policy, policy, rules=RULES, games=GAMES_READ, seed=CHAMPIONS_SEED)
    is_ours = columns["seat"] % 2 == columns["game"] % 2
    table = {name: column[is_ours] for name, column in columns.items()}
    game, seat, set_, is_right = (table[name] for name in ("game", "seat", "set", "success"))

    def of_its_set(name: str) -> Array:
        """[row, card of the row's set]"""
        cards = np.stack([table[f"{name}_{card}"] for card in range(RULES.num_cards)], axis=1)
        return np.asarray(cards.reshape(len(game), -1, SET_SIZE)[np.arange(len(game)), set_])

    def ratio(part: Array, whole: Array | None = None) -> Estimate:
        """A share of the rows that are in `whole`, or else a count in a game."""
        counts, deal = Ratio(0, RULES.max_asks if whole is None else 1), game // 2
        if whole is None:
            counts.add(np.bincount(deal[part], minlength=GAMES_READ // 2), 2)
        else:
            counts.add(
                *(np.bincount(deal[x], minlength=GAMES_READ // 2) for x in (part & whole, whole))
            )
        return counts.estimate() if counts.whole else Estimate(np.nan, np.nan, np.nan)

    is_signal = (table["kind"] == "ask") & table["known_to_fail"] & ~table["idle"]
    has_signalled = np.zeros((GAMES_READ, RULES.num_sets, RULES.num_players), bool)
    has_signalled[game[is_signal], set_[is_signal], seat[is_signal]] = True
    is_partner = np.arange(RULES.num_players) != seat[:, None]
    was_told = (has_signalled[game, set_] & is_partner).any(axis=1)  # All came before its claim.
    team_holds_it = (of_its_set("holder") % 2 == seat[:, None] % 2).all(axis=1)
    is_claim = (table["kind"] == "claim") & team_holds_it
    is_guess = is_claim & ~table["known_to_succeed"]
    return {
        "Signals a game": ratio(is_signal),
        "Signals in its own sets, a game": ratio(is_signal & table["known_own_set"]),
        "Idle asks a game": ratio(table["idle"]),
        "Claims that came after a signal": ratio(was_told, is_claim),
        PLOTTED[0]: ratio(~is_guess, is_claim & was_told),
        PLOTTED[1]: ratio(~is_guess, is_claim & ~was_told),
        PLOTTED[2]: ratio(is_right, is_guess & was_told),
        PLOTTED[3]: ratio(is_right, is_guess & ~was_told),
    }


class Changed(Policy):
    """The champion, with some of its actions replaced. It draws the others just as it would."""

    answers_at_once = 256

    def __init__(self) -> None:
        self.encoding, self.reads_history = CHAMPION.encoding, CHAMPION.reads_history
        self.changes = 0

    @property
    def restrictions(self) -> Mapping[str, Any]:
        return CHAMPION.restrictions

    def act(self, turns: Turns) -> Array:
        chances = np.asarray(CHAMPION.probabilities(turns), float)
        drawn = turns.sample(chances)
        played = self.replace(turns, drawn, chances)
        self.changes += int((played != drawn).sum())
        return played

    def replace(self, turns: Turns, drawn: Array, chances: Array) -> Array:
        raise NotImplementedError


class Asks(NamedTuple):
    """Each is [row, ask], and has only legal asks."""

    signals: Array
    others: Array
    idle: Array
    in_own_sets: Array


def kinds_of_ask(turns: Turns) -> Asks:
    games, legal = games_seen(turns).games, turns.action_mask[:, :ASKS].astype(bool)
    mover = games["public"]["current"][:, None].astype(int)
    opponents = (mover + np.arange(1, RULES.num_players, 2)) % RULES.num_players

    def flags(cards_by_seat: Array, seats: Array) -> Array:
        return as_flags(np.take_along_axis(cards_by_seat, seats, 1), RULES)

    may_hit, may_hold = flags(games["deduced"], opponents), games["public"]["may_hold"]
    is_idle = ~(flags(may_hold, opponents) | flags(may_hold, mover)).reshape(legal.shape)
    is_signal = ~may_hit.reshape(legal.shape) & ~is_idle
    is_own: Any = ~may_hit.reshape(len(turns), -1, RULES.num_sets, SET_SIZE).any(axis=(1, 3))
    return Asks(*(legal & each for each in (is_signal, ~is_signal, is_idle, is_own[:, SET_OF_ASK])))


def is_among(drawn: Array, asks: Array) -> Array:
    return np.asarray((drawn < ASKS) & asks[np.arange(len(drawn)), drawn % ASKS])


def draw_again(turns: Turns, drawn: Array, chances: Array, rows: Array, asks: Array) -> Array:
    """In these rows, one of these `asks` if there is any, by the champion's own preference."""
    weights = np.zeros_like(chances)
    weights[:, :ASKS] = (chances[:, :ASKS] + 1e-40) * asks
    rows = rows & asks.any(axis=1)
    return np.where(rows, turns.sample(np.where(rows[:, None], weights, chances)), drawn)


class Silent(Changed):
    """In place of a signal, it makes an ask that is none."""

    def replace(self, turns: Turns, drawn: Array, chances: Array) -> Array:
        asks = kinds_of_ask(turns)
        return draw_again(turns, drawn, chances, is_among(drawn, asks.signals), asks.others)


class Secretive(Changed):
    """The same, but only in the sets that it knows its team holds."""

    def replace(self, turns: Turns, drawn: Array, chances: Array) -> Array:
        asks = kinds_of_ask(turns)
        rows = is_among(drawn, asks.signals & asks.in_own_sets)
        return draw_again(turns, drawn, chances, rows, asks.others)


class Passing(Changed):
    """In place of a signal, it gives the turn to the same opponent by an idle ask."""

    def replace(self, turns: Turns, drawn: Array, chances: Array) -> Array:
        asks = kinds_of_ask(turns)
        passes = asks.idle & (OPPONENT_OF_ASK[drawn % ASKS, None] == OPPONENT_OF_ASK)
        return draw_again(turns, drawn, chances, is_among(drawn, asks.signals), passes)


class Scrambled(Changed):
    """In place of a signal, it makes a random one to the same opponent."""

    def replace(self, turns: Turns, drawn: Array, chances: Array) -> Array:
        signals = kinds_of_ask(turns).signals
        alike = signals & (OPPONENT_OF_ASK[drawn % ASKS, None] == OPPONENT_OF_ASK)
        return draw_again(turns, drawn, np.ones_like(chances), is_among(drawn, signals), alike)


class Literal(Changed):
    """`belief` names the holders in its claims, from deduction and counting alone."""

    def replace(self, turns: Turns, drawn: Array, chances: Array) -> Array:
        return np.where(turns.action_mask[:, FIRST_HOLDER], BELIEF.act(turns), drawn)


class Disturbed(Changed):
    """Now and then, it asks in another set in place of an ask that is no signal."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def replace(self, turns: Turns, drawn: Array, chances: Array) -> Array:
        others = kinds_of_ask(turns).others
        rows = is_among(drawn, others) & (turns.random() < self.rate)
        elsewhere = others & (SET_OF_ASK[drawn % ASKS, None] != SET_OF_ASK)
        return draw_again(turns, drawn, chances, rows, elsewhere)


def change_the_team() -> dict[str, tuple[float, Result]]:
    """By its name, how many actions a change replaced in a game, and how the team then did."""

    def play(team: Changed) -> tuple[float, Result]:
        result = evaluate(team, CHAMPION, games=GAMES_CHANGED, seed=CHAMPIONS_SEED, rules=RULES)
        return team.changes / result.games, result

    teams = Silent(), Secretive(), Passing(), Scrambled(), Literal()
    played = {type(team).__name__: play(team) for team in teams}
    changes, silent = played["Silent"]
    return played | {"Disturbed": play(Disturbed(changes * silent.games / silent.asks))}


def gain(result: Result) -> Estimate:
    """The unchanged team wins exactly half against itself, as it plays both sides of each deal."""
    return Estimate(*(each - 0.5 for each in share_of(result)))


def plain(figure: Estimate, sign: str = "-") -> str:
    return f"{figure.mean:{sign}.2f} ± {figure.high - figure.mean:.2f}"


def draw(read: Mapping[str, Mapping[str, Estimate]], gains: Mapping[str, Estimate]) -> None:
    figure = Figure((10, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)

    def plot(axes: Any, figures: list[Estimate], shift: float = 0, **style: Any) -> None:
        means, lows, highs = 100 * np.array(figures).T
        rows = np.arange(len(figures)) + shift
        axes.errorbar(means, rows, xerr=[means - lows, highs - means], fmt="o", **style)

    for shift, (name, figures) in zip((-0.12, 0.12), read.items(), strict=True):
        plot(left, [figures[row] for row in PLOTTED], shift, label=name)
    plot(right, list(gains.values()))
    left.set(title="What the claimer knows", xlabel="% of claims, or of guesses", xlim=(0, 102))
    right.set(title=f"What a change costs {CHAMPION.name}", xlabel="win share, in points from 50%")
    left.legend()
    right.axvline(0, color="grey", linestyle=":")
    for axes, names in (left, PLOTTED), (right, gains):
        axes.set_yticks(range(len(names)), list(names))
        axes.invert_yaxis()
        axes.grid(axis="x", alpha=0.3)
    with replacing(DOCS / "images" / "signals.png", True) as file:
        figure.savefig(file, format="png", dpi=110, metadata={"Software": None})


def main() -> None:
    read = {policy.name: read_games(policy) for policy in (CHAMPION, BELIEF)}
    rows = [
        [row, *((plain if "a game" in row else give_or_take)(team[row]) for team in read.values())]
        for row in read[CHAMPION.name]
    ]
    publish("signals.md", "games", markdown(["", *(f"`{name}`" for name in read)], rows))

    played = change_the_team()
    gains = {name: gain(result) for name, (_, result) in played.items()}
    rows = [
        [name, f"{changes:.2f}", give_or_take(gains[name], "+"), plain(result.book_margin, "+")]
        for name, (changes, result) in played.items()
    ]
    header = ["Team", "Actions changed a game", "Win share, in points from 50%", "Set margin"]
    publish("signals.md", "changes", markdown(header, rows))

    ours, theirs = (plain(team["Signals a game"]) for team in read.values())
    cost = {name: give_or_take(figure, "+") for name, figure in gains.items()}
    answer = (
        f"A team of `{CHAMPION.name}` makes {ours} signals a game, and a team of `belief` makes "
        f"{theirs}.\n\n"
        f"- If the champion avoids signals, its win share changes by {cost['Silent']} points.\n"
        f"- If it avoids only those in its own team's sets, it changes by {cost['Secretive']}.\n"
        f"- If it makes random signals in place of its own, it changes by {cost['Scrambled']}.\n"
        f"- As a control, replacing as many ordinary asks changes it by {cost['Disturbed']}."
    )
    publish("signals.md", "answer", answer)
    draw(read, gains)


if __name__ == "__main__":
    main()
