"""A tally of the O6's rolls, which holds only those that follow from one seed."""

import re
from collections import Counter
from typing import NamedTuple

from oddsbook.hp41.arithmetic import Value, fraction
from oddsbook.hp41.calculator import Calculator

_ROLL = re.compile(r"(-?[0-9]+)(?: (CRITICAL|FUMBLE))?")
_WHOLE_SEED = (
    " The seed was {}, and all whole numbers give these same rolls. Key one between 0 and 1, then R/S."
)


class Moment(NamedTuple):
    """Where a program stands, and the two registers that may hold its seed."""

    line: int
    x: Value
    y: Value

    @classmethod
    def of(cls, calc: Calculator) -> "Moment":
        return cls(calc.line, calc.x, calc.y)


def _is_whole(value: Value) -> bool:
    return not isinstance(value, str) and not fraction(value)


class Rolls:
    """The `totals` and `marks` since the last new seed, any `warning` about it, and all the rolls `made`."""

    def __init__(self) -> None:
        self.totals: Counter[int] = Counter()
        self.marks: Counter[str] = Counter()
        self.made = 0
        self.warning = ""
        self._last = Moment(0, "", "")

    def follow(self, start: Moment, calc: Calculator) -> None:
        """Take note that the calculator has run some lines, from `start`."""
        if start != self._last:
            self._check_seed(start, calc.program.name in ("O6", "O6S"))
        self._last = Moment.of(calc)
        roll = _ROLL.fullmatch(calc.message or "")
        if roll and calc.status == "stopped":
            self.made += 1
            self.totals[int(roll[1])] += 1
            self.marks[(roll[2] or "").lower()] += 1

    def _check_seed(self, start: Moment, is_shipped: bool) -> None:
        """Start afresh if what the reader did since the last line has broken the sequence.

        O6 stops with its next seed in Y. Run on from there it takes that, unless X has a fraction; run from
        anywhere else it takes X. Of a reader's own program, all that is known is that a fraction is a seed.
        """
        runs_on = start.line == self._last.line and _is_whole(start.x)
        seed = start.y if runs_on else start.x
        is_new = seed != self._last.y if is_shipped else not _is_whole(start.x)
        if is_new:
            self.totals.clear()
            self.marks.clear()
            self.warning = _WHOLE_SEED.format(start.x) if is_shipped and _is_whole(seed) else ""
