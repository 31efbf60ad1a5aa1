"""Who sits at the learner's tables: itself, its snapshots, and fixed policies."""

from gofish_env.learn.config import PAST, SELF, Config, TableConfig
from gofish_env.learn.inputs import policy_names, policy_source
from gofish_env.learn.settings import Objects
from gofish_env.policies.fitting import checked_for
from gofish_env.policies.lineup import Occupant
from gofish_env.policies.loading import load_policy
from gofish_env.policies.policy import Policy
from gofish_env.storage.run_folder import RunFolder

SNAPSHOTS = 24  # in a run, at equal intervals


class Opponents:
    """The `fixed` policies by name, and the learner's `snapshots`, oldest first."""

    def __init__(self, config: Config, objects: Objects, folder: RunFolder | None) -> None:
        self._config, self.snapshots = config, list[Policy]()
        self.fixed: dict[str, Policy] = {}
        for name in policy_names(config):
            if name not in objects and name.startswith("<"):
                raise ValueError(f"this run's policy {name} was a Python object: give it again")
            source = objects[name] if name in objects else policy_source(name, config, folder)
            self.fixed[name] = load_policy(source, observation=config.observation)
        mixes = [(table, mix) for table in config.tables for mix in self._mixes(table)]
        for rules, name in dict.fromkeys(
            (table.rules, name) for table, mix in mixes for name in mix
        ):
            if name in self.fixed:
                self.fixed[name] = checked_for(self.fixed[name], rules)
        self.has_past = any(mix.get(PAST) for _, mix in mixes)

    def learning_places(self, table: TableConfig) -> int:
        """How many places the learner may play: all, or only its own."""
        return table.rules.num_players if any(mix.get(SELF) for mix in self._mixes(table)) else 1

    def players(self, table: TableConfig, snapshots: int) -> list[Occupant]:
        """The learner, and then the mix for each other seat, with this many of the snapshots."""
        past, players = self.snapshots[:snapshots], list[Occupant]([None])
        for names in self._mixes(table):
            mix: list[tuple[Policy | None, float]] = []
            for name, weight in names.items():
                if name == PAST:  # Half the time the latest snapshot, and otherwise any.
                    mix += [(each, weight / 2 / snapshots) for each in past]
                    mix += [(each, weight / 2) for each in past[-1:]]
                else:
                    mix.append((self.fixed.get(name), weight))
            players.append(mix)
        return players

    def _mixes(self, table: TableConfig) -> list[dict[str, float]]:
        opponents, teams = table.opponents or self._config.opponents, table.rules.num_teams
        partners, places = table.partners or self._config.partners, table.rules.num_players
        return [opponents if place % teams else partners for place in range(1, places)]
