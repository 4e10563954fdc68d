"""Arrays of floats that each know how wrong they may be, and sparse equations solved in them.

This is midpoint-radius arithmetic, with a solve that is verified afterward by its residual: see Rump,
"Verification methods: rigorous results using floating-point arithmetic", Acta Numerica 19 (2010). The floats
are the platform's longest. Where those are no longer than usual, the bounds hold but are wider.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from flint import arb
from scipy.sparse import csr_matrix, identity, triu
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import bicgstab, splu

from oddsbook.errors import OutOfReach
from oddsbook.limits import MAX_FLOAT_FACTORING

Array = np.ndarray[Any, Any]

LONG = np.longdouble
EPSILON = np.finfo(LONG).eps
TINY = 1e-290  # More than underflow can lose.

_QUICK_FACTORING = 10**9  # Multiplications that take about a second.
_FEW_CLOSING_ROWS = 30
_ITERATIONS = 1000
_CORRECTIONS = 2


class Balls:
    """An array of numbers, each of which lies within its `radius` of its `middle`."""

    def __init__(self, middle: Array, radius: Array | None = None) -> None:
        self.middle = middle
        self.radius = np.zeros_like(middle) if radius is None else radius

    @classmethod
    def rounded(cls, middle: Array, radius: Any = 0, roundings: Any = 1) -> "Balls":
        """Return the balls for a `middle` that has been rounded so many times."""
        return cls(middle, radius * (1 + 4 * EPSILON) + roundings * EPSILON * abs(middle))

    def __getitem__(self, places: Any) -> "Balls":
        return Balls(self.middle[places], self.radius[places])

    def __setitem__(self, places: Any, other: "Balls") -> None:
        self.middle[places] = other.middle
        self.radius[places] = other.radius

    def __add__(self, other: "Balls") -> "Balls":
        return Balls.rounded(self.middle + other.middle, self.radius + other.radius)

    def __mul__(self, other: "Balls") -> "Balls":
        radius = abs(self.middle) * other.radius + self.radius * (abs(other.middle) + other.radius)
        return Balls.rounded(self.middle * other.middle, radius)

    def summed(self, places: Array, size: int) -> "Balls":
        """Return `size` sums. Each ball goes into the one at its place."""
        terms = np.bincount(places, minlength=size)
        sums = Balls(np.zeros(size, LONG))
        np.add.at(sums.middle, places, self.middle)
        np.add.at(
            sums.radius,
            places,
            self.radius + (terms[places] + 1) * EPSILON * (abs(self.middle) + self.radius),
        )
        return sums

    def ball(self, place: int) -> arb:
        """Return one of them as FLINT's, which keeps the bound through any further arithmetic."""
        middle = float(self.middle[place])
        return arb(middle, 1.01 * float(self.radius[place] + abs(self.middle[place] - middle)) + TINY)


class Equations:
    """The equations `x = given + Q x`, where Q holds the chances of staying among some rows."""

    def __init__(self, chances: Array, rows: Array, columns: Array, size: int) -> None:
        """Each of `chances` stands in Q at its row and its column. Those in one place add up."""
        self._staying = csr_matrix((chances, (rows, columns)), shape=(size, size))
        self._roundings = np.bincount(rows, minlength=size) + 8

    @cached_property
    def roughly(self) -> Callable[[Array], Array]:
        """A function from `given` to `x`, in ordinary floats and with no promise of accuracy."""
        staying = self._staying.astype(float)
        size = staying.shape[0]
        system = identity(size, format="csr") - staying
        _, components = connected_components(staying, connection="strong")
        largest = int(np.bincount(components).max())
        # The rows stand in the order for solving them, so the matrix is triangular but for those that close
        # a loop. If each loop has few of those, no other order is quicker.
        closing = np.unique(triu(staying, 1).col)
        is_in_order = np.bincount(components[closing], minlength=1).max() <= _FEW_CLOSING_ROWS
        if largest**3 > _QUICK_FACTORING:
            work = _factoring_work(system)
            # Equations that are too tangled to factor are mostly those in which play mixes fast.
            if work > _QUICK_FACTORING and _converges(system):
                return partial(_iterated, system)
            if work > MAX_FLOAT_FACTORING:
                raise OutOfReach(
                    f"this rule has a loop of {largest:,} states, too tangled to solve in floats."
                )
        order = "NATURAL" if is_in_order else "COLAMD"
        try:
            return splu(system.tocsc(), permc_spec=order, diag_pivot_thresh=0, panel_size=1).solve
        except RuntimeError:  # The chance of leaving a loop was rounded to 0.
            return lambda given: np.full(size, np.nan)

    def _rest(self, given: Array, x: Array) -> tuple[Array, Array]:
        """Return what the equations lack at `x`, and how much of that may be rounding."""
        sizes = abs(given) + self._staying @ abs(x) + abs(x)
        return given + self._staying @ x - x, self._roundings * EPSILON * sizes

    def solve(self, given: Balls) -> Balls:
        """Return the solution. Its radius is infinite if floats cannot bound it.

        If the equations lack at most `off` at x, then x is wrong by at most the solution for `off`. And since
        no chance is negative, any positive `bound` with `bound >= off + Q bound` is at least that.
        """
        x = self.roughly(given.middle.astype(float)).astype(LONG)
        for _ in range(_CORRECTIONS):
            x += self.roughly((given.middle + self._staying @ x - x).astype(float))
        rest, rounding = self._rest(given.middle, x)
        off = abs(rest) + rounding + given.radius + TINY
        roomy = off * 1.001 + off.max() * 1e-6  # The room is for the roughness of the next solve.
        bound = self.roughly(roomy.astype(float)).astype(LONG)
        rest, rounding = self._rest(off, bound)
        is_proved = (bound > 0).all() and (rest + rounding <= 0).all()
        return Balls(x, bound if is_proved else np.full_like(x, np.inf))


def _converges(system: csr_matrix) -> bool:
    _, failure = bicgstab(system, np.ones(system.shape[0]), maxiter=_ITERATIONS // 3)
    return not failure


def _iterated(system: csr_matrix, given: Array) -> Array:
    size = abs(given).max() + TINY  # The method's own tests for a breakdown are not relative.
    return bicgstab(system, given / size, rtol=1e-12, maxiter=_ITERATIONS)[0] * size


def _factoring_work(system: csr_matrix) -> float:
    """Estimate the multiplications to factor a matrix, from the width of the band that it can be put in."""
    size = system.shape[0]
    linked = (abs(system) + abs(system.T) + identity(size)).tocsr()
    place = np.argsort(reverse_cuthill_mckee(linked, symmetric_mode=True))
    first_linked = np.minimum.reduceat(place[linked.indices], linked.indptr[:-1])
    widths = np.cumsum(np.bincount(first_linked, minlength=size) - 1.0)
    return float(widths @ widths)
