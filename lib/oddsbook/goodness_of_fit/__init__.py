"""Could these counts have come from that distribution?

The test is Pearson's (1900). What was recorded is read as counts, the outcomes are pooled into cells that are
each likely enough to test (Cochran, 1954), and the p-value is found by the method that suits so many throws.
"""

import math
from typing import Any

import numpy as np

from oddsbook._support.garbage import collector_paused
from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.exact import Chances, Distribution, die
from oddsbook.goodness_of_fit.cells import Cell, cells_of, outcome_cells
from oddsbook.goodness_of_fit.observed import Observed, read_observed, tallied
from oddsbook.goodness_of_fit.p_values import SIMULATED_TABLES, p_value
from oddsbook.goodness_of_fit.rare import rare_outcomes
from oddsbook.goodness_of_fit.results import Fit, Fits
from oddsbook.montecarlo.parallel import checked_seed

__all__ = ["Fit", "Fits", "fit"]


def _notes(observed: Observed, cells: list[Cell], throws: float, rounded: bool) -> list[str]:
    notes = []
    if abs(throws - observed.trials) > observed.step * len(observed.counts) / 2 + 1e-4 * throws:
        notes.append(f"The shares add up to {throws / observed.trials:.4f}, and were rescaled to 1.")
    blur = sum(observed.blur * cell.rows / (throws * cell.chance) for cell in cells)
    if not rounded and blur > math.sqrt(2 * len(cells)) / 4:
        places = round(math.log10(observed.trials / observed.step))
        notes.append(
            f"The shares were taken as exact. If they are rounded, allow for it with decimals={places}."
        )
    return notes


def _fit_each(frame: Any, distribution: Distribution | Chances, options: dict[str, Any]) -> Fits:
    """Test each column of a DataFrame of counts. An empty cell is a count of 0."""
    if frame.index.name is None and list(frame.index) == list(range(len(frame))):
        raise OddsbookError(
            "fit takes a DataFrame of counts, with the outcomes down its side, but these rows are merely "
            "numbered from 0. For a column of throws to each die, read the file with by='columns', or test "
            "one column as list(frame[name]). If the rows are outcomes, pass frame.rename_axis('outcome')."
        )
    if not frame.columns.is_unique or frame.columns.empty:
        raise OddsbookError("the DataFrame needs a column for each die, and each needs a name of its own.")
    fits = {}
    for name, counts in frame.rename_axis("outcome").items():
        try:
            fits[name] = fit(counts.dropna(), distribution, **options)
        except OddsbookError as error:
            raise OddsbookError(f"for {quoted(name)}, {error}") from None
    return Fits(fits)


def fit(
    observed: object,
    distribution: Distribution | Chances,
    *,
    trials: int | None = None,
    decimals: int | None = None,
    seed: int = 0,
) -> Any:
    """Test recorded throws against a distribution that was chosen before they were seen.

    `observed` is a list or an array of throws, a `Run`, or a dict or Series from outcome to count. The result
    is a `Fit`, or `Fits` for a DataFrame with a column of counts for each die, as `read_table` gives.

    An outcome that a table does not list came up 0 times. With `trials`, it may hold shares instead, and may
    be partial: the throws that it does not account for fell on the outcomes that it leaves out, which are
    pooled. `decimals` says that shares were rounded to so many places, and allows for that.

    Thin tails are pooled. With few throws the p-value is exact, or else simulated from `seed`.

    A partial table of counts also needs `trials`. A complete table of shares whose sum misses 1 by up to 0.02
    is rescaled, with a note. An outcome that the dice cannot give makes the p-value 0.

    Two inputs draw a `ReadingWarning`. A list with just one entry for each face is read as throws, although
    SciPy and R would take it for counts. A column of a DataFrame is read as counts by row number, so pass
    `list(frame["Result"])` if it holds throws.

    >>> from oddsbook import d
    >>> fit({1: 2, 2: 1, 3: 3, 4: 2, 5: 1, 6: 11}, d(6))
    p = 0.000759. The counts do not fit: fair throws stray this far less than once in a thousand tests.
    20 throws in 6 cells; statistic 22.00 on 5 degrees of freedom; exact p-value.
    Furthest off: 6, seen 11 times against 3.3 expected (residual +4.20).
    """
    import pandas as pd

    if isinstance(observed, Distribution | Chances) or not isinstance(distribution, Distribution | Chances):
        raise OddsbookError(
            f"fit tests counts against a Distribution or Chances, such as dice('3d6'), and the counts "
            f"come first. It was given {quoted(observed)} and {quoted(distribution)}."
        )
    if hasattr(observed, "columns"):
        return _fit_each(observed, distribution, {"trials": trials, "decimals": decimals, "seed": seed})
    observed = tallied(observed, distribution)
    places = {}
    if isinstance(distribution, Chances):
        places = {name: place for place, name in enumerate(distribution.weights())}
        distribution = die(dict(enumerate(distribution.weights().values())))
    seen = read_observed(observed, trials, places)
    seed = checked_seed(seed)
    names = list(places)
    rounding = 0.0
    if decimals is not None:
        if not seen.step:
            raise OddsbookError(
                "decimals= is for rounded shares, and this table holds whole counts. Leave it out."
            )
        decimals = whole(decimals, "the number of decimals", low=1, high=15)
        seen = seen._replace(step=seen.trials / 10**decimals)
        rounding = seen.blur
    with collector_paused():
        unpooled = outcome_cells(distribution, seen.trials)
        cells, impossible = cells_of(seen, distribution, unpooled)
    throws = math.fsum(cell.count for cell in cells + impossible)
    if throws < 0.5:
        raise OddsbookError("the table holds no throws, so there is nothing to test.")
    notes = _notes(seen, cells, throws, rounded=decimals is not None)
    possible = len(cells)
    cells += impossible

    counts = np.array([cell.count for cell in cells])
    expected = throws * np.array([cell.chance for cell in cells])
    with np.errstate(divide="ignore", over="ignore"):
        residuals = (counts - expected) / np.sqrt(
            expected + rounding * np.array([cell.rows for cell in cells])
        )
        statistic = float(residuals @ residuals)
    p, method = (0.0, "exact") if impossible else p_value(statistic, expected, round(throws), seed)
    if method == "simulated" and p * SIMULATED_TABLES < 1:
        notes.append(
            f"None of {SIMULATED_TABLES:,} simulated tables strayed as far, so p may be smaller still."
        )

    ends = {"low": [float(cell.low) for cell in cells], "high": [float(cell.high) for cell in cells]}
    labels = [cell.label(names) for cell in cells]
    table = pd.DataFrame(
        {**ends, "observed": counts, "expected": expected, "residual": residuals},
        pd.Index(labels, name="outcome", tupleize_cols=False),
    )
    dof = max(possible - 1, 0)
    rare = () if impossible else tuple(rare_outcomes(seen, distribution, unpooled, names))
    return Fit(p, statistic, dof, method, seen.trials, table, tuple(labels[possible:]), tuple(notes), rare)
