"""Outcomes that came up though they are far too rare for the number of throws. Pooling hides those.

Say that an outcome came up k times. Its risk is the chance that any outcome as rare or rarer does so, by the
union bound, times k(k + 1). Since 1/2 + 1/6 + 1/12 + … is 1, fair throws give some outcome a risk below α at
most with chance α, whatever the dice and the number of throws.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from oddsbook.errors import OddsbookError
from oddsbook.exact import Distribution
from oddsbook.goodness_of_fit.cells import FAINTEST, Cell
from oddsbook.goodness_of_fit.observed import Observed

#: Fair throws have an outcome named in at most this share of tests.
RARE_ALARM = 0.001


class Rare(NamedTuple):
    """An outcome that came up more `times` than its `chance` can explain."""

    outcome: Any
    times: int
    chance: float
    risk: float


def _furthest(tail: Cell, seen: dict[int, int], exact: Distribution) -> Cell:
    """Narrow an endless tail to begin at the furthest throw in it."""
    is_upper = math.isinf(tail.high)
    end = max(seen) if is_upper else min(seen)
    if not tail.low <= end <= tail.high:
        return tail
    try:
        chance = max(float(exact.at_least(end) if is_upper else exact.cdf(end)), FAINTEST)
    except OddsbookError:  # Too far out to work out.
        chance = FAINTEST
    return Cell(end, math.inf, chance, seen[end]) if is_upper else Cell(-math.inf, end, chance, seen[end])


def rare_outcomes(
    observed: Observed, exact: Distribution, cells: list[Cell], names: list[Any]
) -> Iterator[Rare]:
    """Yield each of the `outcome_cells` that was expected less than once, with a risk below `RARE_ALARM`."""
    from scipy.special import betainc  # The chance that a binomial count is so large or larger.

    seen: dict[Any, int] = {outcome: int(count) for outcome, count in observed.counts.items() if count >= 1}
    if not seen or observed.step > 1:  # Rounded shares do not tell how often a rare outcome came.
        return
    throws = observed.trials
    chances = np.array([cell.chance for cell in cells])
    is_tail = np.array([cell.low != cell.high for cell in cells])

    @cache
    def risk(times: int, chance: float) -> float:
        rivals = np.minimum(chances[is_tail | (chances <= chance)], chance)  # A tail has a part as rare.
        return times * (times + 1) * float(betainc(times, max(throws - times, 0) + 1, rivals).sum())

    for cell in cells:
        if cell.low == cell.high:
            times = seen.get(cell.low, 0)
        else:
            cell = _furthest(cell, seen, exact)
            times = int(cell.count)
        if times and cell.chance * throws < 1 and risk(times, cell.chance) < RARE_ALARM:
            yield Rare(cell.label(names), times, cell.chance, risk(times, cell.chance))
