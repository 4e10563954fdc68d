"""What the two kinds of exact answer share: one vocabulary, and one way to be shown."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from html import escape
from itertools import accumulate, pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any, NoReturn, Self

from flint import fmpq

from oddsbook import display
from oddsbook.errors import OddsbookError, OutOfReach, quoted, warn_reading, whole
from oddsbook.exact.generating_function import to_fraction
from oddsbook.limits import MAX_SAMPLE
from oddsbook.model.faces import band_of, check_arguments, checked_result
from oddsbook.model.one_deal import follows_hands, seats_of
from oddsbook.model.throwable import Throwable
from oddsbook.model.watching import watching_for_random

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

    from oddsbook.exact.chances import Answer

ROWS = 21
"""The most rows that an answer shows of itself."""

_LONGEST_BAR = 24
_LARGEST_FLOAT = 10**308


class Odds(Throwable):
    """A `Distribution` or a `Chances`. Either can turn into the other, as its outcomes require."""

    __slots__ = ("_seats",)  # Set only on an answer about a hand of cards.
    __array_ufunc__ = None  # Makes a NumPy integer on the left hand the operator over.

    # Each kind has its own.
    at_most: Callable[..., Fraction]
    mean: Callable[..., Fraction]
    var: Callable[..., Fraction]
    _rows: Callable[..., list[tuple[str, Fraction]]]

    def std(self) -> float:
        """Return the standard deviation, a float because it is seldom a fraction."""
        variance = self.var()
        if variance > _LARGEST_FLOAT**2:
            raise OutOfReach(
                "this standard deviation is too large for a float.", "Ask for var(), which is exact."
            )
        return math.sqrt(variance) if variance < _LARGEST_FLOAT else float(math.isqrt(int(variance)))

    def items(self) -> list[tuple[Any, Fraction]]:
        """Return each possible outcome of a finite die, in order, with its chance."""
        weights = self.weights()
        scale = fmpq(1, sum(weights.values()))
        return [(outcome, to_fraction(weight * scale)) for outcome, weight in weights.items()]

    @follows_hands
    def map(self, function: Callable[[Any], Any]) -> Answer:
        """Return the chances of `function(outcome)`, for a finite die.

        The function returns a whole number (True and False are 1 and 0), a name, a tuple, or a die, which is
        then thrown. Whole numbers make a `Distribution`, and anything else a `Chances`.

        To map an endless die, first name its ranges with `bands`, or cap it, as in `lowest(x, 20)`.

        >>> from oddsbook import d
        >>> d(20).map(lambda attack: d(8) + 3 if attack >= 11 else 0).mean()
        Fraction(15, 4)
        """
        from oddsbook.exact.chances import gathered, mixture  # They need both kinds, which need this class.

        if not callable(function):
            raise OddsbookError(f"map takes a function of one outcome, not {quoted(function)}.")
        check_arguments(function, 1, "one argument, the whole outcome")

        def results() -> dict[Any, Any]:
            weights = self.formal_weights().items()
            return gathered((checked_result(function(face), (face,)), weight) for face, weight in weights)

        found = watching_for_random(results, "this function")
        for result in found if seats_of([self]) else ():
            seats_of([self, result])
        return mixture(found)

    @follows_hands
    def bands(self, tops: Mapping[Hashable, int | None]) -> Answer:
        """Return the chances of named ranges of numbers. The die may be endless.

        `tops` gives the highest outcome of each band, lowest band first. The last may be None, for the rest.

        >>> from oddsbook import d
        >>> (2 @ d(6)).bands({"miss": 6, "partial": 9, "hit": None}).at_least("partial")
        Fraction(7, 12)
        """
        from oddsbook.exact.chances import mixture

        band = band_of(tops)
        edges = [top for top in tops.values() if top is not None]
        below = [Fraction(0), *map(self.at_most, edges), Fraction(1)]  # This refuses names and tuples.
        if self.has_symbols:
            return mixture(self.map(band).formal_weights(), list(tops))
        ends = zip([*edges, max(edges, default=0) + 1], pairwise(below), strict=True)
        return mixture({band(top): b - a for top, (a, b) in ends if b > a}, list(tops))

    # Operators

    def __pos__(self) -> Self:
        return self

    def __truediv__(self, other: object) -> NoReturn:
        raise OddsbookError("outcomes are whole numbers, so divide with //, which rounds down.")

    __rtruediv__ = __truediv__

    def _unordered(self, other: object) -> NoReturn:
        raise OddsbookError(
            f"a {type(self).__name__} is not above or below anything. For a chance use at_least or at_most; "
            "for one throw against another, contest."
        )

    __lt__ = __le__ = __gt__ = __ge__ = _unordered

    def __bool__(self) -> bool:
        warn_reading(
            f"a {type(self).__name__} is not one throw, and counts as true whatever its chances. For the "
            "chance of a success use exactly(1); to see whether there is a die at all, `is not None`."
        )
        return True

    # Other forms

    def plot(self: Any, **options: Any) -> Figure:
        """Return a bar chart, or a grid for pairs. The options are those of `oddsbook.plots.distribution`."""
        from oddsbook import plots

        return plots.distribution(self, **options)

    def _heading(self) -> str:
        spread = f", standard deviation {self.std():.4g}" if self.var() < 1e300 else ""
        return f"Mean {display.number(self.mean())}{spread}"

    def _summary(self) -> tuple[str, list[tuple[str, str, str, float]]]:
        """Return a heading, and rows of outcome, fraction, percentage and bar length. It never raises."""
        heading = ""
        try:
            heading = self._heading()
            rows = self._rows()
        except OutOfReach as error:
            return f"{heading or 'A distribution'}. No table: {error}", []
        most = max(chance for _, chance in rows)
        return heading, [
            (name, str(p) if display.is_readable(p) else "", display.percent(p), float(p / most))
            for name, p in rows
        ]

    def __repr__(self) -> str:
        heading, rows = self._summary()
        a, b, c = (max((len(str(row[i])) for row in rows), default=0) for i in range(3))
        lines = (
            f"{label:>{a}}  {exact:>{b}}  {share:>{c}}  {'#' * round(bar * _LONGEST_BAR)}"
            for label, exact, share, bar in rows
        )
        return "\n".join([heading, *(line.rstrip() for line in lines)])

    def _repr_html_(self) -> str:
        heading, rows = self._summary()
        cell = '<td style="padding:1px 8px">'
        body = "".join(
            f"<tr>{cell}{escape(label)}</td>{cell}{exact}</td>{cell}{escape(share)}</td>"
            f'{cell}<div style="background:#0072b2;height:0.8em;width:{10 * bar:.1f}em"></div></td></tr>'
            for label, exact, share, bar in rows
        )
        head = '<thead><tr><th>Outcome</th><th colspan="2">Chance</th><th></th></tr></thead>'
        return f"<p>{escape(heading)}</p>" + (
            f'<table style="margin-left:0">{head}<tbody>{body}</tbody></table>' if rows else ""
        )


def is_yes_or_no(x: Odds) -> bool:
    """Say whether whole-number outcomes are only 0 and 1, so that their mean is a chance.

    No other whole numbers have this variance, which a rule knows without its whole distribution.
    """
    return 0 <= x.mean() <= 1 and x.var() == x.mean() * (1 - x.mean())


def random_shares(size: int, seed: int | None) -> np.ndarray:
    """Return the random numbers from 0 to 1 that a sample is drawn with."""
    import numpy as np

    generator = np.random.default_rng(None if seed is None else whole(seed, "the seed", low=0))
    return generator.random(whole(size, "the size of a sample", 0, MAX_SAMPLE))


def check_once(once: Any) -> None:
    """Catch a second face that was passed to `reroll` in the place of `once`."""
    if isinstance(once, Real | Iterable) and not isinstance(once, bool):
        slip = f"reroll reads {quoted(once)} as once=. Write reroll([1, 2]) for several faces, or once=True."
        if isinstance(once, Iterable) or float(once) not in (0, 1):
            raise OddsbookError(slip)
        warn_reading(slip)


def table_of(outcomes: Iterable[Any], ways: list[int], scale: int, before: int | None) -> pd.DataFrame:
    """Return a table of chances, each `ways / scale`. With the ways that come `before`, also running totals.

    Whole numbers over one denominator add and divide far faster than fractions do.
    """
    import pandas as pd

    share = fmpq(1, scale)
    columns = {
        "fraction": pd.array([to_fraction(way * share) for way in ways], dtype=object),
        "exactly": [way / scale for way in ways],
    }
    if before is not None:
        below = list(accumulate(ways, initial=before))
        columns["at least"] = [(scale - way) / scale for way in below[:-1]]
        columns["at most"] = [way / scale for way in below[1:]]
    return pd.DataFrame(columns, index=pd.Index(list(outcomes), name="outcome", tupleize_cols=False))
