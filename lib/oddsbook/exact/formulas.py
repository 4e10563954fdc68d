"""The ratio of polynomials behind a series of exact answers.

This is Cauchy interpolation by the extended Euclidean algorithm: von zur Gathen and Gerhard, "Modern Computer
Algebra", section 5.8.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from numbers import Rational
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpq_poly

from oddsbook.errors import OddsbookError, OutOfReach, is_iterable, quoted
from oddsbook.exact.distribution import as_fraction
from oddsbook.exact.generating_function import to_fmpq, written
from oddsbook.exact.power_series import ONE, ZERO
from oddsbook.limits import MAX_FORMULA_UNKNOWNS, MAX_FORMULA_VALUES
from oddsbook.model.faces import check_arguments

if TYPE_CHECKING:
    import sympy

_FEWEST_CONFIRMING = 3


@dataclass(frozen=True)
class Formula:
    """A formula in SymPy, and how many values bore it out beyond those that it was fitted to.

    The formula is `expr`, and the number of further values is `confirmed`.
    """

    expr: sympy.Expr
    confirmed: int

    def __repr__(self) -> str:
        return f"{self.expr}\nConfirmed on {self.confirmed:,} further values. That is evidence, not proof."


def formula(function: Callable[[Any], Any], values: Iterable[Any]) -> Formula:
    """Return a ratio of polynomials that gives `function(value)` exactly for every one of `values`.

    `function` returns fractions. The formula is fitted to as few values as it has unknowns, and all the rest,
    at least three, must confirm it. A float among the values is passed as the fraction that it stands for.

    >>> from oddsbook import d
    >>> formula(lambda n: d(n).var(), range(1, 11))
    (n - 1)*(n + 1)/12
    Confirmed on 7 further values. That is evidence, not proof.
    """
    import sympy

    if not callable(function) or not is_iterable(values):
        raise OddsbookError("formula takes a function and its values, as in formula(f, range(2, 20)).")
    check_arguments(function, 1, "one argument, the value that the formula is in")
    listed = [as_fraction(value, "each value") for value in islice(values, MAX_FORMULA_VALUES + 1)]
    if len(listed) > MAX_FORMULA_VALUES:
        raise OutOfReach(f"that is more than the limit of {MAX_FORMULA_VALUES:,} values.", "Give fewer.")
    points = []
    for value in dict.fromkeys(listed):
        answer = function(int(value) if value.denominator == 1 else value)
        if not isinstance(answer, Rational):
            raise OddsbookError(
                f"a formula needs exact answers, but for {value} the function returned {quoted(answer)}. "
                "Return a fraction, such as a chance, mean() or var()."
            )
        points.append((to_fmpq(value), to_fmpq(as_fraction(answer, "an answer"))))
    room = min(len(points) - _FEWEST_CONFIRMING, MAX_FORMULA_UNKNOWNS)
    for count in range(1, room + 1):
        for above, below in _through(points[:count]) if count == room or count.bit_count() == 1 else ():
            if all(below(x) and above(x) == y * below(x) for x, y in points):
                name = sympy.Symbol(_parameter(function))
                ratio = written(above, name) / written(below, name)
                unknowns = max(above.degree(), 0) + below.degree() + 1
                return Formula(sympy.factor(ratio), len(points) - unknowns)
    raise OddsbookError(
        f"no ratio of polynomials with up to {max(room, 0)} unknowns fits these {len(points):,} values, with "
        f"{_FEWEST_CONFIRMING} left to confirm it. Try odd and even values apart, leave out the smallest, or "
        "give more. An answer that holds a power such as 2**n has no such formula."
    )


def _parameter(function: Callable[[Any], Any]) -> str:
    try:
        return next(iter(inspect.signature(function).parameters))
    except ValueError:  # Some built-in functions do not tell.
        return "x"


def _through(points: list[tuple[fmpq, fmpq]]) -> Iterator[tuple[fmpq_poly, fmpq_poly]]:
    """Yield each numerator and denominator that meet the points with no more unknowns than points."""
    vanishing = ONE
    curve = ZERO
    for x, y in points:
        curve += vanishing * ((y - curve(x)) / vanishing(x))
        vanishing *= fmpq_poly([-x, 1])
    before = (vanishing, ZERO)
    now = (curve, ONE)
    yield now
    while now[0].degree() > 0:
        quotient, rest = divmod(before[0], now[0])
        scale = rest.leading_coefficient() or 1
        before, now = now, (rest / scale, (before[1] - quotient * now[1]) / scale)
        yield now
