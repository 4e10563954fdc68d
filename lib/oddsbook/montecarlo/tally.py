"""How often each outcome came up with each tag: what a chunk returns, and what chunks are merged into."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oddsbook.errors import OddsbookError, quoted
from oddsbook.limits import MAX_RUN_OUTCOMES, MAX_TOTAL

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_FEW_ROWS = 2048


def too_large(what: str) -> OddsbookError:
    """Return the error for a total that does not fit the engine's integers."""
    return OddsbookError(
        f"{what}, past the limit of {MAX_TOTAL:.0e} either way for a simulated total. Count in larger units."
    )


def _check_size(outcomes: int) -> None:
    if outcomes > MAX_RUN_OUTCOMES:
        raise OddsbookError(
            f"this run has met more than {MAX_RUN_OUTCOMES:,} different outcomes, the limit for its table of "
            "counts. Use fewer trials, or group the outcomes, for instance by dividing them."
        )


def _numbered(column: Ints) -> tuple[Ints, Ints]:
    """Return a rising list that has all the values of a column, and the place of each in that list."""
    low = int(column.min())
    high = int(column.max())
    if high - low < len(column):  # Many rows of few values need no sorting.
        return np.arange(low, high + 1), column - low
    return np.unique(column, return_inverse=True)


class Tally(NamedTuple):
    """Parallel arrays. A tag is given by its index. Rows may repeat, until `of` adds them up."""

    outcomes: Ints
    tags: Ints
    counts: Ints

    @classmethod
    def of(cls, outcomes: ArrayLike, tags: ArrayLike = 0, counts: ArrayLike = 1) -> Self:
        """Add up the rows that repeat, leave out those that count 0, and sort by outcome and then by tag.

        >>> Tally.of([5, 3, 5]).counts.tolist()
        [1, 2]
        """
        columns = (np.asarray(column, np.int64) for column in (outcomes, tags, counts))
        outcomes, tags, counts = np.broadcast_arrays(*columns)
        kinds = tags.max() + 1
        values, cells = _numbered(outcomes)
        cells *= kinds
        cells += tags
        pairs, cells = _numbered(cells)
        sums = np.zeros_like(pairs)
        np.add.at(sums, cells, counts)
        met = np.flatnonzero(sums)
        _check_size(len(met))
        return cls(values[pairs[met] // kinds], pairs[met] % kinds, sums[met])

    def where(self, chosen: NDArray[np.bool_]) -> "Tally":
        """Return the chosen rows."""
        return Tally(*(column[chosen] for column in self))


def tally_of(pairs: Counter[tuple[Any, Hashable]], places: Mapping[Hashable, int], parts: int = 1) -> Tally:
    """Return the tally of counted pairs of an outcome and a tag.

    `places` gives the index of each tag, and the outcomes are counted in so many `parts` of 1.
    """
    outcomes = [int(outcome * parts) for outcome, _ in pairs]
    largest = max(outcomes, key=abs)
    if abs(largest) > MAX_TOTAL:
        raise too_large(f"a trial came to {quoted(largest)}")
    return Tally.of(outcomes, [places[tag] for _, tag in pairs], list(pairs.values()))


def merge_tallies(a: tuple[Tally, ...], b: tuple[Tally, ...]) -> tuple[Tally, ...]:
    """Add up what two chunks returned: a tally of totals and, for a rule, one of throws.

    Few rows are only put end to end: sorting them would keep other threads waiting for Python's lock.
    """
    joined = (Tally(*map(np.concatenate, zip(x, y, strict=True))) for x, y in zip(a, b, strict=True))
    return tuple(Tally.of(*rows) if len(rows.counts) > _FEW_ROWS else rows for rows in joined)


def merge_counters(a: Counter[Any], b: Counter[Any]) -> Counter[Any]:
    """Add up what two chunks of a function returned, whose outcomes can be anything hashable."""
    a.update(b)
    _check_size(len(a))
    return a
