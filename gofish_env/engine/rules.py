"""What the rules of every game have in common, and rules from a name or from JSON.

The rules pick the game. This file and each game's `rules.py` import no compiled code, so they load
at once.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from numbers import Integral
from types import NoneType
from typing import Annotated, Any, ClassVar, Self, TypeAlias, get_args, get_origin

import msgspec

from gofish_env.checks import brief, count_of, one_of, true_or_false
from gofish_env.registry import DEFAULT_GAME, GAMES, require_part

MOST_PLAYERS = 8


@dataclass(frozen=True)
class BaseRules:
    """A field is a `bool`, a `Literal` of its choices, or `Annotated[int, range(...)]`.

    That is all that its check, its spelling in a command and its compiled form need. A limit that
    can be lifted is `Annotated[int | None, range(...)]`. The rules of any game but the default one
    also have a field `game`, with `init=False`, to name it in JSON.
    """

    num_players: int = 2

    # How many fields the game was first released with. A later one may be missing from a file, and
    # enters a hash or a record only if it is changed. So a new rule leaves all saved files valid.
    _num_original_fields: ClassVar[int] = 0
    # How the game was played before a later field, where that is not the field's default.
    _values_before_added: ClassVar[dict[str, Any]] = {}

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.init:
                vars(self)[field.name] = _checked(field.name, getattr(self, field.name), field.type)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(self._values_before_added | state)

    @classmethod
    def preset(cls, name: str, num_players: int | None = None, **overrides: Any) -> Self:
        """Make one of the named sets of rules.

        Args:
            name: The preset's name.
            num_players: Seats at the table. None takes the game's usual number.
            **overrides: Any other argument of `Rules`, to use in place of the preset's.

        Returns:
            The rules.

        Raises:
            ValueError: If the name or an override is unknown, or the options make no game.
        """
        players = cls().num_players if num_players is None else num_players
        presets = cls._presets(players)
        options = {"num_players": players} | presets[one_of("rules", name, presets)] | overrides
        return cls(**_known(cls, options))

    @classmethod
    def _presets(cls, num_players: int) -> dict[str, dict[str, Any]]:
        """By name, where each preset differs from the defaults at a table of this size."""
        return {game_of(cls()): {}}

    def restrictions(self) -> dict[str, Any]:
        """List the fields that a player can keep to by itself, at a table with looser rules.

        Returns:
            The value of each, if it forbids anything.
        """
        return {}

    def restricted(self, restrictions: Mapping[str, Any]) -> Self:
        """Add the `restrictions` of other rules of the same game.

        Args:
            restrictions: The value of each, by its field's name.

        Returns:
            The rules that a player plays by if it keeps to both.
        """
        return self

    @property
    def num_teams(self) -> int:
        """Seat `s` is on team `s % num_teams`. In a game with no partners, each seat is a team."""
        return self.num_players

    @property
    def num_actions(self) -> int:
        """The size of the action space."""
        raise NotImplementedError


RulesLike: TypeAlias = BaseRules | str | Mapping[str, Any]


def game_of(rules: BaseRules | None) -> str:
    return getattr(rules, "game", DEFAULT_GAME)


def rule_names() -> list[str]:
    """The options of every game."""
    return [name for game in GAMES for name in _types(_rules_class(game))]


def games_by_preset() -> dict[str, str]:
    """The first preset is the default."""
    usual = {game: _rules_class(game)() for game in GAMES}
    return {name: game for game, each in usual.items() for name in each._presets(each.num_players)}


def resolve_rules(rules: RulesLike, num_players: int | None = None) -> Any:
    """What the arguments `rules` and `num_players` mean together. It is some game's `Rules`."""
    if isinstance(rules, Mapping):  # as rules come back from the JSON of a Gymnasium spec
        rules = _made(({"num_players": num_players} if num_players else {}) | dict(rules))
    if not isinstance(rules, BaseRules):
        kind, preset, changes = parse_rules(rules)
        rules = kind.preset(preset, **{"num_players": num_players} | changes)
    if num_players not in (None, rules.num_players):
        raise ValueError(
            f"num_players={brief(num_players)} contradicts rules for {rules.num_players} players; "
            "give only one of them"
        )
    return rules


def version_of(rules: BaseRules) -> int:
    """The number in the ID of the environment that plays these rules."""
    return int(
        any(getattr(rules, name) != value for name, value in rules._values_before_added.items())
    )


def first_version(rules: RulesLike, num_players: int | None = None) -> Any:
    """As `resolve_rules`, but a field left at its default means what it did in version 0."""
    resolved = resolve_rules(rules, num_players)
    spelt_out = parse_rules(rules)[2] if isinstance(rules, str) else {}
    original_values = {
        name: value
        for name, value in resolved._values_before_added.items()
        if name not in spelt_out and getattr(resolved, name) == getattr(type(resolved), name)
    }
    return replace(resolved, **original_values)


def rules_from_json(options: Mapping[str, Any]) -> Any:
    """The reverse of `dataclasses.asdict`."""
    rules = _made(options)
    for field in fields(rules)[: rules._num_original_fields]:
        if field.name not in options:
            raise ValueError(f"field {field.name!r} is missing")
    return rules


def _made(options: Mapping[str, Any]) -> BaseRules:
    given = dict(options)
    kind = _rules_class(one_of("game", given.pop("game", DEFAULT_GAME), GAMES))
    # Saved rules name every original field. Any later field that they lack did not yet exist.
    was_saved = all(field.name in given for field in fields(kind)[: kind._num_original_fields])
    return kind(**_known(kind, kind._values_before_added | given if was_saved else given))


def rules_key(rules: BaseRules) -> dict[str, Any]:
    """The fields that name these rules in a hash or a record."""
    return {
        field.name: getattr(rules, field.name)
        for place, field in enumerate(fields(rules))
        if place < rules._num_original_fields
        or not field.init
        or getattr(rules, field.name) != rules._values_before_added.get(field.name, field.default)
    }


def describe_rules(rules: BaseRules) -> str:
    """For example "standard, 2 players, give=one", which `resolve_rules` reads back."""
    defaults = asdict(type(rules)()) | {"num_players": rules.num_players}
    changes = {
        name: [f"{k}={v}" for k, v in asdict(rules).items() if v != (defaults | preset)[k]]
        for name, preset in rules._presets(rules.num_players).items()
    }
    name = min(changes, key=lambda name: len(changes[name]))
    return ", ".join([name, f"{rules.num_players} players", *changes[name]])


def parse_rules(text: object) -> tuple[type[BaseRules], str, dict[str, Any]]:
    """The game's `Rules`, the preset and the changes that "standard,give=one" spells."""
    name, *changes = re.split(r"\s*,\s*", text.strip(" ,")) if isinstance(text, str) else [text]
    games = games_by_preset()
    if isinstance(name, str) and "=" in name:
        name, changes = next(iter(games)), [name, *changes]
    kind, options = _rules_class(games[one_of("rules", name, games)]), dict[str, Any]()
    for change in changes:
        setting = re.sub(r"^(\d+) players$", r"num_players=\1", str(change))
        key, equals, value = setting.partition("=")
        key = key.strip().replace("-", "_")
        if key in (*games, *rule_names()) and key not in _types(kind):
            raise ValueError(
                f"{key!r} is no option of the rules {name!r}; start with one preset, and then "
                "change that game's options, as in pairs,give=one or literature,auto_claim=true"
            )
        one_of("rules option", key, _types(kind))
        if not equals:
            raise ValueError(f"set {key!r} to a value, as in {key}={getattr(kind(), key)}")
        if key in options:
            raise ValueError(f"{key} is set twice, to {options[key]} and to {value.strip()}")
        options[key] = _typed(value.strip(), type(getattr(kind(), key)))
    return kind, str(name), options


def _typed(text: str, kind: type) -> object:
    if text.lower() == "none":
        return None
    try:
        return msgspec.convert(text, kind, strict=False)
    except msgspec.ValidationError:
        return text  # The field's own check says what is allowed.


def _checked(name: str, value: object, kind: Any) -> object:
    if kind is bool:
        return true_or_false(name, value)
    if get_origin(kind) is Annotated:
        number, allowed = get_args(kind)
        if value is None and NoneType in get_args(number):
            return None
        return count_of(name, value, allowed[0], allowed[-1])
    choices = get_args(kind)
    if isinstance(choices[0], str):
        return one_of(name, value, choices)
    if not isinstance(value, Integral) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(str, choices))}, not {brief(value)}")
    return int(value)


def _types(kind: type[BaseRules]) -> dict[str, Any]:
    return {field.name: field.type for field in fields(kind) if field.init}


def _known(kind: type[BaseRules], options: Mapping[str, Any]) -> Mapping[str, Any]:
    for name in options:
        one_of("rules option", name, _types(kind))
    return options


def _rules_class(game: str) -> type[BaseRules]:
    kind: type[BaseRules] = require_part(game, "rules")
    return kind
