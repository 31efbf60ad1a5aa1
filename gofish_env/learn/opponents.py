"""Who the learner plays against: itself, its snapshots, and fixed policies."""

from collections.abc import Mapping

from gofish_env.core.driver.lineup import Player
from gofish_env.core.policies.loading import checked_for, load_policy
from gofish_env.core.policies.policy import Policy
from gofish_env.learn.config import PAST, SELF, Config, TableConfig
from gofish_env.nets.runner import SavedNetwork

SNAPSHOTS = 24  # in a run, at equal intervals


class Opponents:
    """`given` has the policies that cannot be loaded by name."""

    def __init__(self, config: Config, given: Mapping[str, Policy]) -> None:
        self._config, self._fixed = config, dict(given)
        self.snapshots: list[SavedNetwork] = []
        self.has_past = any(self._mix(table).get(PAST) for table in config.tables)
        for table in config.tables:
            for name in self._mix(table):
                if name not in (SELF, PAST):
                    checked_for(self._load(name), table.rules)

    def learning_places(self, table: TableConfig) -> int:
        return table.rules.num_players if self._mix(table).get(SELF) else 1

    def players(self, table: TableConfig) -> list[Player]:
        """The learner, and then the mix for each other seat."""
        mix: list[tuple[Policy | None, float]] = []
        for name, weight in self._mix(table).items():
            if name == PAST:  # Half the time the latest snapshot, and otherwise any.
                mix += [(each, weight / 2 / len(self.snapshots)) for each in self.snapshots]
                mix += [(each, weight / 2) for each in self.snapshots[-1:]]
            else:
                mix.append((None if name == SELF else self._fixed[name], weight))
        return [None, *[mix] * (table.rules.num_players - 1)]

    def _mix(self, table: TableConfig) -> dict[str, float]:
        return table.opponents or self._config.opponents

    def _load(self, name: str) -> Policy:
        if name not in self._fixed:
            if name.startswith("<") and name.endswith(">"):
                raise ValueError(f"this run's opponent {name} was a Python object: give it again")
            self._fixed[name] = load_policy(name, observation=self._config.observation)
        return self._fixed[name]
