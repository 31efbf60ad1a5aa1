"""A study's file: the researcher's texts, and the design."""

import tomllib
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from gofish_env.engine.rules import BaseRules, describe_rules, game_of, resolve_rules
from gofish_env.play.browser_game import browser_game
from gofish_env.play.opponents import Opponent, Opponents
from gofish_env.policies.bots import is_bot_name
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.loading import load_policy
from gofish_env.policies.policy import Policy
from gofish_env.policies.single_move import choose
from gofish_env.storage.formats import Format, reading
from gofish_env.web.limits import Limits
from gofish_env.web.services import new_game
from gofish_env.web.study.design import Condition, Design
from gofish_env.web.table_state import Options, Pace

_Text = Annotated[str, Meta(min_length=1)]
_Seed = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class StudyFile(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: str
    version: int
    title: _Text
    opening: _Text
    question: _Text
    scale: Annotated[tuple[str, ...], Meta(min_length=2, max_length=11)]
    closing: _Text = "Thank you for taking part."
    rules: str = "literature"
    deals: Annotated[tuple[_Seed, ...], Meta(min_length=1)]
    pace: Pace = "steady"
    log: bool = True
    notes: bool = False
    wait_minutes: Annotated[float, Meta(ge=0, le=1440)] = 5
    conditions: Annotated[tuple[Condition, ...], Meta(min_length=1)]


FORMAT = Format("study", 1, StudyFile)


class Study(NamedTuple):
    file: StudyFile
    design: Design
    opponents: Opponents


def load_study(path: Path, observation: str = "tracked") -> Study:
    """Every policy has played a move by the time that this returns."""
    with reading(path, "study"):
        document = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
        file = FORMAT.convert(FORMAT.stamped(document))
        with _field("rules"):
            rules = resolve_rules(file.rules)
            browser_game(game_of(rules))
            if rules.max_asks > (most := Limits().asks):
                raise ValueError(f"a game in the browser has up to {most:,} asks")
        _check_balance(file)
        bots = _Bots(rules, observation)
        with chdir(path.parent):
            conditions = tuple(map(bots.seated, file.conditions))
    options = Options(notes=file.notes, log=file.log, pace=file.pace)
    design = Design(describe_rules(rules), file.deals, conditions, options, len(file.scale))
    offered = {name: Opponent(name, "", None, policy) for name, policy in bots.policies.items()}
    return Study(file, design, {game_of(rules): offered})


def _check_balance(file: StudyFile) -> None:
    names, deals = [condition.name for condition in file.conditions], file.deals
    with _field("conditions"):
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two are called {repeated[0]!r}")
    with _field("deals"):
        if len(deals) % len(names):
            raise ValueError(
                f"{len(names)} conditions cannot share {len(deals)} deals evenly; "
                f"list a multiple of {len(names)}"
            )
        if repeated_deals := [seed for seed in deals if deals.count(seed) > 1]:
            raise ValueError(f"{repeated_deals[0]} is there twice, so its cards would be known")


class _Bots:
    """The policies of a study, by the names that its results give them."""

    def __init__(self, rules: BaseRules, observation: str) -> None:
        self.policies: dict[str, Policy] = {}
        self._rules, self._observation = rules, observation

    def seated(self, condition: Condition) -> Condition:
        players, of_it = self._rules.num_players, f" of condition {condition.name!r}"
        team = players // self._rules.num_teams
        with _field("people", of_it):
            if condition.people > team:
                raise ValueError("this game has no partners")
        with _field("partners", of_it):
            partners = self._names(condition.partners, team - condition.people)
        with _field("opponents", of_it):
            opponents = self._names(condition.opponents, players - team)
        return replace(condition, partners=partners, opponents=opponents)

    def _names(self, given: str | tuple[str, ...], seats: int) -> tuple[str, ...]:
        if given and not seats:
            raise ValueError("no seat is left for a bot, so leave the field out")
        specs = [given] * seats if isinstance(given, str) else given
        if len(specs) != seats:
            raise ValueError(f"give one policy, or a list of {seats}")
        return tuple(map(self._name, specs))

    def _name(self, spec: str) -> str:
        """A bot's has its version, so a new release cannot change who `champion` is unnoticed."""
        if spec in self.policies:
            return spec
        policy = load_policy(spec, observation=self._observation)
        name = checked_for(policy, self._rules).name if is_bot_name(spec) else spec
        choose(policy, new_game(self._rules, 0), seed=0)
        self.policies[name] = policy
        return name


@contextmanager
def _field(name: str, of_what: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"field {name!r}{of_what}: {error}") from None
