"""An encoding with a row for each event, whose setting is the number of rows."""

from collections.abc import Callable
from functools import cache
from typing import Any

from gofish_env.checks import whole_number
from gofish_env.engine.encoding import Encoding, Field, Writer
from gofish_env.engine.rules import BaseRules

MOST_ROWS = 4096


class History(Encoding):
    """`write` takes the number of rows from the array that it fills."""

    needs_log = True
    rows: int | None = None  # as given in "history:100"

    def __init__(
        self,
        game: str,
        layout: Callable[[Any], tuple[Field, ...]],
        write: Writer,
        usual_rows: Callable[[Any], int],
        fewest_rows: int,
    ) -> None:
        super().__init__(game, "history", layout, write)
        self._usual_rows, self._fewest_rows = usual_rows, fewest_rows

    def with_setting(self, setting: str) -> Encoding:
        rows = int(setting) if setting.isdecimal() and len(setting) < 10 else setting
        rows = whole_number("the rows of a history", rows, self._fewest_rows, MOST_ROWS)
        return _with_rows(self, rows)

    def with_shape(self, shape: tuple[int, ...]) -> Encoding:
        fits = shape and self._fewest_rows <= shape[0] <= MOST_ROWS
        return _with_rows(self, shape[0]) if fits else self

    def shape(self, rules: BaseRules) -> tuple[int, ...]:
        return self.rows or self._usual_rows(rules), *super().shape(rules)


@cache
def _with_rows(history: History, rows: int) -> Encoding:
    sized = History.__new__(History)
    vars(sized).update(vars(history), name=f"history:{rows}", rows=rows)
    return sized
