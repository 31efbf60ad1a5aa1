"""A study's file: the researcher's texts, and the design."""

import tomllib
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar, get_args

import msgspec
from msgspec import Meta
from msgspec.structs import fields, replace

from gofish_env.checks import brief, nearest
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

_Text = Annotated[str, Meta(min_length=1, description="a text in quotes")]
_Seed = Annotated[int, Meta(ge=0, le=2**63 - 1)]
_Flag = Annotated[bool, Meta(description="true or false, with no quotes")]
_Scale = Annotated[
    tuple[str, ...],
    Meta(min_length=2, max_length=11, description='2 to 11 answers, as in ["Badly", "Well"]'),
]
_Deals = Annotated[
    tuple[_Seed, ...], Meta(min_length=1, description="a list of seeds, as in [80417, 25963]")
]
_Conditions = Annotated[
    tuple[dict[str, Any], ...], Meta(min_length=1, description="written as [[conditions]]")
]
_Pace = Annotated[Pace, Meta(description=" or ".join(f'"{pace}"' for pace in get_args(Pace)))]
_Minutes = Annotated[float, Meta(ge=0, le=1440, description="a number from 0 to 1440")]
Fields = TypeVar("Fields", bound=msgspec.Struct)


class StudyFile(msgspec.Struct, frozen=True, kw_only=True):
    """Each field's description says what it must be."""

    title: _Text
    opening: _Text
    question: _Text
    scale: _Scale
    closing: _Text = "Thank you for taking part."
    rules: _Text = "literature"
    deals: _Deals
    pace: _Pace = "steady"
    log: _Flag = True
    notes: _Flag = False
    wait_minutes: _Minutes = 5
    conditions: _Conditions


FORMAT = Format("study", 1, dict[str, Any])


class Study(NamedTuple):
    file: StudyFile
    design: Design
    opponents: Opponents


def load_study(path: Path, observation: str = "tracked") -> Study:
    """Every policy has played a move by the time that this returns."""
    with reading(path, "study"):
        document = FORMAT.convert(FORMAT.stamped(_toml(path)))
        del document["format"], document["version"]
        file = _read_fields(StudyFile, document)
        listed = [_read_condition(each, number) for number, each in enumerate(file.conditions, 1)]
        with _field("rules"):
            rules = resolve_rules(file.rules)
            browser_game(game_of(rules))
            if rules.max_asks > (most := Limits().asks):
                raise ValueError(f"a game in the browser has up to {most:,} asks")
        _check_balance(listed, file.deals)
        bots = _Bots(rules, observation)
        with chdir(path.parent):
            conditions = tuple(map(bots.seated, listed))
    options = Options(notes=file.notes, log=file.log, pace=file.pace)
    design = Design(describe_rules(rules), file.deals, conditions, options, len(file.scale))
    offered = {name: Opponent(name, "", None, policy) for name, policy in bots.policies.items()}
    return Study(file, design, {game_of(rules): offered})


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("save it as plain text, in UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(
            f'{error}. Put a text in straight quotes, as in "runs/a", and begin each condition '
            "with [[conditions]]"
        ) from None


def _read_condition(given: dict[str, Any], number: int) -> Condition:
    of_it = f" of condition {brief(given.get('name', number))}"
    if misplaced := [name for name in given if name in StudyFile.__struct_fields__]:
        raise ValueError(
            f"field {misplaced[0]!r} is for the whole study, so put it above the first "
            "[[conditions]]"
        )
    return _read_fields(Condition, given, of_it)


def _read_fields(schema: type[Fields], given: dict[str, Any], of_what: str = "") -> Fields:
    """One at a time, so that an error has the researcher's words for a field and its value."""
    known, values = {field.name: field for field in fields(schema)}, {}
    for name, value in given.items():
        if name not in known:
            raise ValueError(
                f"field {brief(name)}{of_what} is unknown{nearest(name, known)}; "
                f"choose from {', '.join(known)}"
            )
        try:
            values[name] = msgspec.convert(value, known[name].type)
        except msgspec.ValidationError:
            wanted = get_args(known[name].type)[-1].description
            raise ValueError(
                f"field {name!r}{of_what} must be {wanted}, not {brief(value)}"
            ) from None
    for name, field in known.items():
        if field.required and name not in values:
            raise ValueError(f"field {name!r}{of_what} is missing")
    return schema(**values)


def _check_balance(conditions: list[Condition], deals: tuple[int, ...]) -> None:
    names = [condition.name for condition in conditions]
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
