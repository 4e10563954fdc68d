"""What was recorded: a run, a log, a table of counts, or shares and their number of throws."""

import math
import sys
from collections import Counter
from collections.abc import Set
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from oddsbook.errors import OddsbookError, is_iterable, quoted, warn_reading, whole
from oddsbook.exact import Chances, Distribution
from oddsbook.exact.constructors import is_column
from oddsbook.limits import MAX_LOGGED_THROWS, MAX_TRIALS
from oddsbook.model.faces import as_outcome, label
from oddsbook.montecarlo import Run
from oddsbook.montecarlo.parallel import checked_trials

_SLOPPY_SUM = 0.02  # Published shares may miss a sum of 1 by this much, through misprints.
_FEWEST_PLACES = 2
_MOST_PLACES = 9


class Observed(NamedTuple):
    """`counts` for the outcomes listed, out of `trials`. A `partial` table may leave out what came up.

    Counts from shares are in doubt by up to half a `step` each, if the shares were rounded where they end.
    """

    counts: dict[int, float]
    trials: int
    partial: bool
    step: float = 0

    @property
    def blur(self) -> float:
        """The variance that such rounding adds to each count. Steps of a throw or less add none."""
        return self.step**2 / 12 if self.step > 1 else 0

    def remainder(self, chance_left_out: float) -> float:
        """Return how many throws fell on the outcomes that a partial table leaves out."""
        missing = self.trials - math.fsum(self.counts.values())
        slack = self.step * len(self.counts) / 2 if self.step > 1 else 1e-6
        if missing <= slack:  # Rounding can explain it, so it is no evidence of an excess there.
            return max(0, min(missing, self.trials * chance_left_out))
        if chance_left_out:
            return missing
        if self.step and missing <= _SLOPPY_SUM * self.trials:
            return 0
        raise OddsbookError(
            f"the table lists every possible outcome, but accounts for only {self.trials - missing:,.0f} of "
            f"the {self.trials:,} throws. Check the table, and the number of trials."
        )


def _counted(log: Any, distribution: Distribution | Chances) -> Counter[Any]:
    throws = log.tolist() if isinstance(log, np.ndarray) else list(islice(log, MAX_LOGGED_THROWS + 1))
    if len(throws) > MAX_LOGGED_THROWS:
        raise OddsbookError(f"this log passes the limit of {MAX_LOGGED_THROWS:,} throws. Pass their counts.")
    try:
        counts = Counter(throws)
    except TypeError:
        raise OddsbookError(
            "a log is one flat list of throws. Flatten it, or test one row at a time."
        ) from None
    has_an_entry_a_face = distribution.is_finite and len(throws) == len(distribution.weights())
    if has_an_entry_a_face and all(isinstance(each, Real) for each in throws):
        warn_reading(
            f"this list is read as {len(throws):,} throws, but it has one entry for each face, as counts "
            "would. For counts pass dict(zip(faces, counts)), and for throws collections.Counter(throws)."
        )
    return counts


def tallied(observed: Any, distribution: Distribution | Chances) -> Any:
    """Return whatever was recorded as a table from each outcome to its count or share."""
    if isinstance(observed, Run):
        return observed.counts
    if is_column(observed):
        warn_reading(
            "this Series is read as counts, with its index as the outcomes, but it looks like a column of "
            "throws. For throws pass list(series), and for counts series.to_dict()."
        )
    if hasattr(observed, "items"):
        return observed
    if not is_iterable(observed) or isinstance(observed, str | bytes | Set):
        raise OddsbookError(
            "fit needs a list of throws, a Run, or a dict or Series from each outcome to its count, not "
            f"{quoted(observed)}. read_table reads a file."
        )
    return _counted(observed, distribution)


def _values(table: Any, places: dict[Any, int]) -> dict[int, Any]:
    """Return the count or share of each outcome.

    If there are `places`, a name stands for its place, and unknown names are added. A file holds labels.
    """
    labelled = {label(name): name for name in places}
    values = {}
    for key, value in table.items():
        key = int(key) if isinstance(key, float) and key.is_integer() else key
        if not places:
            outcome = whole(key, "an outcome")
        else:
            key = key if key in places else as_outcome(key, "an outcome")  # A tag or state may be None.
            outcome = places.setdefault(key if key in places else labelled.get(label(key), key), len(places))
        if abs(outcome) > sys.float_info.max:
            raise OddsbookError(f"the outcome {quoted(outcome)} is too large to test. Check the table.")
        if not isinstance(value, Real | Decimal) or value != value or not 0 <= value <= MAX_TRIALS:  # type: ignore[operator]
            raise OddsbookError(
                f"outcome {label(key)} has {quoted(value)}, which is neither a count nor a share."
            )
        if outcome in values:
            raise OddsbookError(f"the table lists outcome {label(key)} twice. Add the two rows up.")
        values[outcome] = value
    return values


def _from_shares(shares: dict[int, float], trials: int) -> Observed:
    places = _FEWEST_PLACES
    while places < _MOST_PLACES and any(abs(round(x, places) - x) > 1e-13 for x in shares.values()):
        places += 1
    step = 10.0**-places
    if (total := math.fsum(shares.values())) > 1 + max(_SLOPPY_SUM, step * len(shares) / 2):
        raise OddsbookError(f"the shares add up to {total:.4g}, which is more than 1. Check the table.")
    counts = {outcome: share * trials for outcome, share in shares.items()}
    if all(abs(round(count) - count) <= step * trials * 0.500001 for count in counts.values()):
        # Each share is some whole count's share, rounded. If the steps are fine enough, it is this count's.
        counts = {outcome: round(count) if step * trials <= 1 else count for outcome, count in counts.items()}
    return Observed(counts, trials, partial=True, step=step * trials)


def read_observed(table: object, trials: int | None, places: dict[Any, int]) -> Observed:
    """Return the counts in `table`. Whole numbers are counts, and anything else is shares of `trials`."""
    values = _values(table, places)
    trials = None if trials is None else checked_trials(trials)
    if not any(values.values()) and not (values and trials):
        raise OddsbookError("the table holds no throws, so there is nothing to test.")
    largest = max(values.values())
    all_on_one = trials and isinstance(largest, float) and sum(values.values()) == 1
    if all(value == int(value) for value in values.values()) and not all_on_one:
        counts: dict[int, Any] = {outcome: int(value) for outcome, value in values.items()}
        total = sum(counts.values())
        checked_trials(total or trials)
        if trials and trials < total:
            raise OddsbookError(
                f"the counts add up to {total:,}, more than the {trials:,} trials. Leave trials out."
            )
        return Observed(counts, trials or total, partial=(trials or total) > total)
    if largest > 1:
        raise OddsbookError(
            "the table holds neither whole counts nor shares from 0 to 1: its largest value is "
            f"{float(largest):g}. Divide percentages by 100."
        )
    if trials is None:
        raise OddsbookError(
            "the table holds shares, and the same shares can be luck in 100 throws and proof in a million. "
            "Say how many throws they came from, with trials=."
        )
    return _from_shares({outcome: float(value) for outcome, value in values.items()}, trials)
