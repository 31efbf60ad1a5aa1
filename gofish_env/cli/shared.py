"""The options that `eval`, `benchmark`, `tournament` and `crossplay` all take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from inspect import Signature, signature
from typing import TYPE_CHECKING, Any

from gofish_env.cli import options
from gofish_env.cli.stopping import unwinding_on_sigterm

if TYPE_CHECKING:
    from gofish_env.arena.methods import Method
    from gofish_env.cli.output import Reports


@dataclass(frozen=True)
class Shared:
    preset: options.Preset = None
    argmax: options.Argmax = False
    observation: options.Observation = "tracked"
    on_illegal: options.OnIllegal = "refuse"
    workers: options.Workers = 1
    ray: options.Ray = None
    json: options.Json = None
    csv: options.Csv = None
    markdown: options.Markdown = None
    latex: options.Latex = None
    html: options.Html = None
    force: options.Force = False

    @property
    def keywords(self) -> dict[str, Any]:
        """For the arena's function."""
        return {"rules": self.preset, "on_illegal": self.on_illegal, "workers": self.workers}

    @property
    def terms(self) -> tuple[object, ...]:
        """Those that decide a result."""
        return self.preset, self.argmax, self.observation, self.on_illegal

    def reports(self) -> "Reports":
        from gofish_env.cli.output import Reports

        files = {"json": self.json, "csv": self.csv, "md": self.markdown, "tex": self.latex}
        return Reports(self.force, **files, html=self.html)

    def methods(self, given: Iterable[Any], with_bots: bool = False) -> "list[Method]":
        from gofish_env.arena.methods import load_method

        how = {"argmax": self.argmax, "observation": self.observation}
        return [load_method(each, with_bots, **how) for each in given]


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with an option for each field of `Shared` in place of its first argument."""
    _, *own = signature(command).parameters.values()
    shared = signature(Shared).parameters

    @wraps(command)
    def expanded(**arguments: Any) -> None:
        given = Shared(**{name: arguments.pop(name) for name in shared})
        with unwinding_on_sigterm():
            command(given, **arguments)

    parameters = [*own, *shared.values()]
    vars(expanded)["__signature__"] = Signature(parameters)
    expanded.__annotations__ = {each.name: each.annotation for each in parameters}
    return expanded
