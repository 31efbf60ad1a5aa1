"""`"summary"` and more: `"inferred"` adds the learned belief, and `"clues"` adds its inputs."""

from gofish_env.engine.encoding import Field
from gofish_env.engine.state import left_of
from gofish_env.jit.compiling import compiled
from gofish_env.jit.pointers import local_record
from gofish_env.jit.records import Array
from gofish_env.literature.bots.probabilities import ESTIMATE
from gofish_env.literature.clues import (
    EVEN_SEATS,
    NUM_CARD_CLASSES,
    NUM_CLUES,
    NUM_HABITS,
    TALLY,
    card_class,
    tally_asks,
    write_clues,
    write_habits,
)
from gofish_env.literature.knowledge import SEATS
from gofish_env.literature.learned_belief import infer
from gofish_env.literature.observations import summary
from gofish_env.literature.rules import Rules
from gofish_env.literature.state import GameRecord


def _inferred_layout(rules: Rules) -> tuple[Field, ...]:
    return (
        *summary.layout(rules),
        Field("beliefs", (rules.num_players, rules.num_cards), 1),
        Field("habits", (2, NUM_HABITS), 1),
    )


@compiled
def _write_inferred(game: GameRecord, log: Array, viewer: int, out: Array) -> None:
    possible, held = local_record(SEATS).cards, local_record(ESTIMATE).held
    at = summary.write_fields(game, log, viewer, possible, held, out)
    tally = local_record(TALLY)
    tally_asks(game.public, log, tally)
    infer(game, tally, viewer, possible, held)
    at = summary.write_probabilities(game.public, viewer, held, out, at)
    write_habits(tally, EVEN_SEATS << viewer % 2, out[at:])
    write_habits(tally, EVEN_SEATS << 1 - viewer % 2, out[at + NUM_HABITS :])


def _clues_layout(rules: Rules) -> tuple[Field, ...]:
    return (
        *summary.layout(rules),
        Field("clues", (rules.num_players, rules.num_sets, NUM_CLUES), 1),
        Field("card_classes", (rules.num_players, rules.num_cards), NUM_CARD_CLASSES - 1),
    )


@compiled
def _write_clues(game: GameRecord, log: Array, viewer: int, out: Array) -> None:
    public, rules, tally = game.public, game.public.rules, local_record(TALLY)
    possible, held = local_record(SEATS).cards, local_record(ESTIMATE).held
    at = summary.write_fields(game, log, viewer, possible, held, out)
    tally_asks(public, log, tally)
    for places in range(rules.num_players):
        for set_ in range(rules.num_sets):
            write_clues(game, viewer, left_of(public, viewer, places), set_, tally, held, out[at:])
            at += NUM_CLUES
    for places in range(rules.num_players):
        for card in range(rules.num_cards):
            out[at + card] = card_class(public, left_of(public, viewer, places), card)
        at += rules.num_cards


INFERRED = summary.FromLog("literature", "inferred", _inferred_layout, _write_inferred)
CLUES = summary.FromLog("literature", "clues", _clues_layout, _write_clues)
