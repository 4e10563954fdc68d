"""The shape of an endless tail, read from the poles of the generating function.

A pole at `a` of multiplicity `m` adds to P(k) a polynomial of degree `m - 1` times `a**-k`, so the poles
nearest to 0 rule the tail. One of them is positive and has the highest multiplicity (Pringsheim), and the
others are that one times roots of unity (Berstel). See Flajolet and Sedgewick, "Analytic Combinatorics",
sections IV.5 and V.3.
"""

from __future__ import annotations

import math
from collections import defaultdict
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import acb, arb, ctx, fmpq, fmpq_mat, fmpq_poly

from oddsbook.errors import OddsbookError, quoted
from oddsbook.exact.cost import bits, check_tail_degree
from oddsbook.exact.generating_function import Law, to_sympy
from oddsbook.exact.power_series import ONE

if TYPE_CHECKING:
    import sympy

_Z = fmpq_poly([0, 1])


class Tail:
    """One endless side of a distribution. Far out, P(k) falls like `abs(k)**power * ratio**abs(k)`.

    The factor in front of that repeats every `period` outcomes, and may be 0 for some of them. `formula`
    is exact from the outcome `start` outward.

    `formula` is a SymPy expression in `Symbol("k")`. It is None unless some power of each pole can be written
    with at most a square root.

    >>> from oddsbook import dice
    >>> tail = dice("2O6").tail()
    >>> tail.ratio, tail.power, tail.period, tail.start, tail.formula
    (0.5, 1, 1, 9, 128*(6*k - 43)/(27*2**k))
    """

    def __init__(self, law: Law, side: str) -> None:
        if side not in ("upper", "lower"):
            raise OddsbookError(f"a tail is 'upper' or 'lower', not {quoted(side)}.")
        self._sign = 1 if side == "upper" else -1
        self._law = law = law.stretched(self._sign)
        if law.ends_above:
            raise OddsbookError(
                f"the {side} side of this distribution ends, at {self._sign * law.top:,}, so it has no tail."
            )
        self.start = self._sign * (law.top - law.up.degree() + 1)
        denominator, self._step = law.up.deflation()  # The poles below are those in z**step.
        check_tail_degree(4 * sum(part.degree() for part, _ in denominator.factor_squarefree()[1]))
        self._factors = denominator.factor()[1]
        with ctx.workprec(128 + 2 * int(max(bits(factor) for factor, _ in self._factors))):
            poles = [(pole, times) for factor, times in self._factors for pole, _ in factor.complex_roots()]
            self._sizes = [abs(pole) for pole, _ in poles]
            least = min(self._sizes, key=arb.mid)
            nearest = [(pole, times) for pole, times in poles if abs(pole).overlaps(least)]
            self.ratio = float(least.root(self._step) ** -1)
        self.power: int = max(times for _, times in nearest) - 1
        self.period = self._step * math.lcm(*(_order(pole) for pole, _ in nearest))

    @cached_property
    def formula(self) -> sympy.Expr | None:
        """P(k) in `sympy.Symbol("k")`, or None unless a power of each pole needs a square root at most."""
        import sympy

        if len({float(size) for size in self._sizes}) > 2 * len(self._factors):
            return None
        cycles = [_cycle(factor) for factor, _ in self._factors]
        if not all(cycles):
            return None
        cycle = math.lcm(*cycles)
        check_tail_degree(self._step * cycle // 4)
        # Along every `length`-th outcome, each pole is rational or one of a pair.
        length = self._step * cycle
        powers: dict[tuple[fmpq, ...], int] = defaultdict(int)
        for factor, times in self._factors:
            recurrence = _recurrence(_Z**cycle % factor, factor)
            powers[recurrence] = max(powers[recurrence], times)
        k = sympy.Symbol("k")
        outward = self._sign * k
        first = -(-self._sign * self.start // length)
        laps = range(first, first + sum(len(recurrence) * times for recurrence, times in powers.items()))
        lap = outward if length == 1 else sympy.floor(outward / length)
        parts = [(part, times) for key, times in powers.items() for part in _solutions(key, laps, lap)]
        columns = [
            [j**power * term for j, term in zip(laps, terms, strict=True)]
            for (terms, _), times in parts
            for power in range(times)
        ]
        weights, scale = self._law.numerators(laps.start * length, laps.stop * length - 1)
        known = fmpq_mat(len(laps), length, weights) / scale
        cases = defaultdict(list)
        for rest, row in enumerate(fmpq_mat(columns).transpose().solve(known).transpose().tolist()):
            found = map(to_sympy, row)
            j = sympy.Poly((outward - rest) / length, k)
            sums = [(sympy.Poly([next(found) for _ in range(n)][::-1], k), form) for (_, form), n in parts]
            cases[sympy.Add(*(sympy.factor(p.compose(j).as_expr()) * form for p, form in sums))].append(rest)
        *rarer, commonest = sorted(cases, key=lambda case: len(cases[case]))
        tests = (sympy.Or(*(sympy.Eq(outward % length, rest) for rest in cases[case])) for case in rarer)
        return sympy.Piecewise(*zip(rarer, tests, strict=True), (commonest, True))

    def __repr__(self) -> str:
        side, k = ("Upper", "k") if self._sign > 0 else ("Lower", "|k|")
        factor = {0: "", 1: f"{k} × "}.get(self.power, f"{k}^{self.power} × ")
        pattern = f", in a pattern that repeats every {self.period}" if self.period > 1 else ""
        return f"{side} tail: P(k) falls like {factor}{self.ratio:.10g}^{k}{pattern}"


def _order(pole: acb) -> int:
    """Return the least power that makes this pole positive."""
    return Fraction(float(pole.arg()) / math.tau).limit_denominator(10**5).denominator


def _recurrence(value: fmpq_poly, factor: fmpq_poly) -> tuple[fmpq, ...]:
    """Return `(a,)` if `1/value = a` modulo `factor`, `(a, b)` if `1 = a*value + b*value**2`, or else ()."""
    if value.degree() == 0:
        return (1 / value[0],)
    square = value**2 % factor
    slope = square[value.degree()] / value.leading_coefficient()
    rest = square - slope * value
    return (-slope / rest[0], 1 / rest[0]) if rest.degree() == 0 else ()


def _cycle(factor: fmpq_poly) -> int:
    """Return the least power that makes a factor's roots rational, or failing that quadratic, or else 0."""
    value = ONE
    quadratic = 0
    for power in range(1, 12 * factor.degree() + 1):  # A root of unity of higher order has a higher degree.
        value = value * _Z % factor
        if value.degree() == 0:
            return power
        if not quadratic and _recurrence(value, factor):
            quadratic = power
    return quadratic


def _solutions(recurrence: tuple[fmpq, ...], laps: range, lap: Any) -> list[tuple[list[fmpq], Any]]:
    """Return the sequences that obey a recurrence: the rational terms of each, and its closed form."""
    import sympy

    if len(recurrence) == 1:
        return [([recurrence[0] ** j for j in laps], to_sympy(recurrence[0]) ** lap)]
    a, b = recurrence
    step = fmpq_mat([[a, b], [1, 0]])
    powers = [step**j for j in laps]
    root = sympy.sqrt(to_sympy(a * a + 4 * b))
    high, low = (((to_sympy(a) + sign * root) / 2) ** lap for sign in (1, -1))
    return [
        ([m[0, 0] + m[1, 1] for m in powers], high + low),
        ([m[1, 0] for m in powers], (high - low) / root),
    ]
