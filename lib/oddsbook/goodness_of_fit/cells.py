"""The cells of the test.

Which outcomes share one depends on the chances and the number of throws, never on what came up.
"""

import math
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from oddsbook.errors import OddsbookError
from oddsbook.exact import Distribution
from oddsbook.goodness_of_fit.observed import Observed
from oddsbook.model.faces import label

THIN = 5  # An expected count below this is pooled.
_MOST_THIN_CELLS = 200
_FAR_OUTCOMES_CHECKED = 20
FAINTEST = 1e-200  # Stands in for any smaller chance, so that no possible outcome underflows to 0.


@dataclass(slots=True)
class Cell:
    """The outcomes from `low` to `high`, infinite on an endless side, and perhaps all those left out."""

    low: float
    high: float
    chance: float
    count: float = 0
    rows: int = 0
    left_out: bool = False

    def label(self, names: list[Any]) -> Any:
        """Return the outcome itself, or words for several. With `names`, the ends are places among them."""
        if math.isnan(self.low):
            return "not listed"
        if self.low == self.high and not self.left_out:
            return names[int(self.low)] if names else int(self.low)
        if names:
            held = [label(name) for name in names[int(self.low) : int(self.high) + 1]]
            words = ", ".join(held if len(held) <= 3 else [held[0], "...", held[-1]])
        elif self.low == self.high:
            words = f"{self.low}"
        elif math.isinf(self.low):
            words = "any" if math.isinf(self.high) else f"{self.high} or less"
        else:
            words = f"{self.low} or more" if math.isinf(self.high) else f"{self.low} to {self.high}"
        return f"{words}, or not listed" if self.left_out else words


def outcome_cells(exact: Distribution, trials: int) -> list[Cell]:
    """Return a cell for each possible outcome of a range and for each endless tail beyond it."""
    if exact.is_finite:
        weights = exact.weights()
        total = sum(weights.values())
        return [Cell(k, k, max(weight / total, FAINTEST)) for k, weight in weights.items()]
    low, high = exact.span(min(1e-4, 0.1 / trials))
    cells = [Cell(k, k, chance) for k, chance in enumerate(exact.floats(low, high), low) if chance]
    if exact.min() is None:
        cells.insert(0, Cell(-math.inf, low - 1, max(float(exact.cdf(low - 1)), FAINTEST)))
    if exact.max() is None:
        cells.append(Cell(high + 1, math.inf, max(float(exact.at_least(high + 1)), FAINTEST)))
    return cells


def _stray_chances(exact: Distribution, outcomes: list[int]) -> dict[int, float]:
    """Return the chance of outcomes that no cell lists by itself. It is 0 only if they cannot happen."""
    chances = dict.fromkeys(sorted(outcomes, key=abs), 0.0)
    if exact.is_finite:
        return chances
    low = exact.min()
    high = exact.max()
    in_range = [k for k in chances if (low is None or low <= k) and (high is None or k <= high)]
    chances |= dict.fromkeys(in_range, FAINTEST)
    with suppress(OddsbookError):  # Too far out to work out: the rest count as part of the tail.
        for k in in_range[:_FAR_OUTCOMES_CHECKED]:
            chance = exact.pmf(k)
            chances[k] = max(float(chance), FAINTEST) if chance else 0
    return chances


def _pool_ends(chances: list[float], least: float) -> list[int]:
    """Gather chances in turn until they reach `least`. Return how many have been taken as each pool fills."""
    ends = []
    gathered = 0.0
    for taken, chance in enumerate(chances, 1):
        gathered += chance
        if gathered >= least:
            ends.append(taken)
            gathered = 0
    return ends


def _pooled(cells: list[Cell], least: float) -> list[Cell]:
    """Pool from both ends towards the likeliest outcome."""
    chances = [cell.chance for cell in cells]
    peak = chances.index(max(chances))
    lower = [0, *_pool_ends(chances[:peak], least)]
    upper = [len(cells) - taken for taken in (0, *_pool_ends(chances[:peak:-1], least))]
    if len(lower) == len(upper) == 1:  # A single cell would test nothing.
        lower += [peak, peak + 1]
    elif math.fsum(chances[lower[-1] : upper[-1]]) < least:  # The middle joins a neighbour.
        (lower if lower[1:] else upper).pop()
    edges = pairwise(sorted({*lower, *upper}))
    return [
        Cell(cells[start].low, cells[end - 1].high, math.fsum(chances[start:end])) for start, end in edges
    ]


def cells_of(observed: Observed, exact: Distribution, cells: list[Cell]) -> tuple[list[Cell], list[Cell]]:
    """Pool and fill the `outcome_cells`. Also return a cell for each outcome that came up but cannot."""
    listed = {cell.low for cell in cells if cell.low == cell.high}
    strays = _stray_chances(exact, [k for k in observed.counts if k not in listed])
    impossible = [
        Cell(k, k, 0, observed.counts[k]) for k in sorted(strays) if not strays[k] and observed.counts[k]
    ]
    counts = {k: count for k, count in observed.counts.items() if k in listed or strays[k]}

    # With few throws every cell is thin. Pooling them all would hide a loaded face, so pool only the tails.
    fair_share = max(max(cell.chance for cell in cells) / 2, 1 / _MOST_THIN_CELLS)
    least = min(THIN / observed.trials, fair_share) * (1 - 1e-12)
    rest = None
    if observed.partial:
        far = [Cell(k, k, chance) for k, chance in strays.items() if chance]
        others = math.fsum(c.chance for c in cells if c.low != c.high or c.low not in counts)
        others = max(others - math.fsum(cell.chance for cell in far), 0)
        cells = sorted([c for c in cells if c.low == c.high and c.low in counts] + far, key=lambda c: c.low)
        rest = Cell(math.nan, math.nan, others, observed.remainder(others), len(counts), left_out=True)

    if cells:
        cells = _pooled(cells, least)
        ends = [cell.high for cell in cells[:-1]]
        for outcome, count in counts.items():
            cell = cells[bisect_left(ends, outcome)]
            cell.count += count
            cell.rows += 1
    if rest and rest.chance and (rest.chance >= least or len(cells) < 2):
        cells.append(rest)
    elif rest and rest.chance:
        end = min(cells[0], cells[-1], key=lambda cell: cell.chance)
        end.chance += rest.chance
        end.count += rest.count
        end.left_out = True
        end.rows = rest.rows - end.rows  # The rounding of its own rows cancels in the remainder.
    return cells, impossible
