"""Ratios of polynomials in symbols. FLINT does the arithmetic. SymPy only reads and prints them."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import prod
from numbers import Rational
from typing import Any, NamedTuple

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from oddsbook.errors import OddsbookError, quoted
from oddsbook.exact import timings
from oddsbook.exact.distribution import as_fraction
from oddsbook.exact.generating_function import to_fmpq, to_fraction, to_sympy
from oddsbook.limits import MAX_SYMBOL_POWER

_symbols: list[sympy.Symbol] = []
"""Every symbol that has been met. Variable number i of a polynomial stands for the i-th."""


class Condition(NamedTuple):
    """A weight that must not be below 0."""

    weight: "Ratio"
    must_be_positive: bool = False


def _ring() -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", len(_symbols)))


def _operator(combine: Callable[["Ratio", "Ratio"], tuple[fmpq_mpoly, fmpq_mpoly]]) -> Any:
    """Return the method that takes a number or a ratio, and keeps the conditions of both sides."""

    def method(first: "Ratio", other: Any) -> Any:
        if not isinstance(other, Ratio | int | Fraction | fmpq):
            return NotImplemented
        second = as_ratio(other)
        conditions = first.conditions
        if second.conditions and second.conditions is not conditions:
            conditions |= second.conditions
        if first.top.context() is not second.top.context():
            first = first._in_the_latest_ring()
            second = second._in_the_latest_ring()
        return Ratio(*combine(first, second), conditions)

    return method


def _sum(a: "Ratio", b: "Ratio") -> tuple[fmpq_mpoly, fmpq_mpoly]:
    if a.bottom == b.bottom:
        return a.top + b.top, a.bottom
    return a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom


class Ratio:
    """A ratio of polynomials, in lowest terms.

    It remembers the `conditions` on the weights that it was made from. So a value that makes one of those
    negative is refused, even when that weight has since cancelled.
    """

    __slots__ = ("bottom", "conditions", "top")

    def __init__(
        self, top: fmpq_mpoly, bottom: fmpq_mpoly, conditions: frozenset[Condition] = frozenset()
    ) -> None:
        if bottom.is_zero():
            raise OddsbookError("a weight has no value here, because it divides by 0.")
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top = top / common
            bottom = bottom / common
        self.top = top
        self.bottom = bottom
        self.conditions = conditions

    __add__ = __radd__ = _operator(_sum)
    __mul__ = __rmul__ = _operator(lambda a, b: (a.top * b.top, a.bottom * b.bottom))
    __truediv__ = _operator(lambda a, b: (a.top * b.bottom, a.bottom * b.top))
    __rtruediv__ = _operator(lambda a, b: (b.top * a.bottom, b.bottom * a.top))

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return self * -1 + other

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio | int) and not self - other

    def __hash__(self) -> int:
        return hash((*map(str, self.top.coeffs()[:8]), self.top.total_degree(), self.bottom.total_degree()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.expression(), self.conditions)

    def _in_the_latest_ring(self) -> "Ratio":
        ring = _ring()
        return Ratio(self.top.project_to_context(ring), self.bottom.project_to_context(ring), self.conditions)

    def provided(self, *conditions: Condition) -> "Ratio":
        """Return the same ratio, under more conditions."""
        return Ratio(self.top, self.bottom, self.conditions.union(conditions))

    def number(self) -> Fraction | None:
        """Return the value, if it does not depend on any symbol."""
        if self.top.is_constant() and self.bottom.is_one():
            return to_fraction(self.top.leading_coefficient())
        return None

    def symbols(self) -> set[sympy.Symbol]:
        """Return the symbols that the value depends on."""
        degrees = zip(_symbols, self.top.degrees(), self.bottom.degrees(), strict=False)
        return {symbol for symbol, above, below in degrees if above > 0 or below > 0}

    def seconds(self) -> float:
        """Estimate the time for one sum or product of ratios like this one."""
        terms = len(self.top) + len(self.bottom)
        bits = self.top.coefficient(len(self.top) // 2).height_bits() if self else 0
        return timings.combining_ratios(terms, bits, has_bottom=len(self.bottom) > 1)

    def subs(self, values: Mapping[sympy.Symbol, "Ratio"]) -> "Ratio":
        """Return the ratio with polynomials in the place of some symbols."""
        own = self._in_the_latest_ring()
        images = [as_ratio(values.get(symbol, symbol))._in_the_latest_ring().top for symbol in _symbols]
        return Ratio(own.top.compose(*images), own.bottom.compose(*images))

    def expression(self) -> sympy.Expr:
        """Return the ratio in SymPy, factored."""
        coefficient = fmpq(1)
        factors = []
        for polynomial, sign in ((self.top, 1), (self.bottom, -1)):
            content, parts = polynomial.factor()
            coefficient *= content**sign
            factors += [_written(part) ** (sign * int(power)) for part, power in parts]
        product = sympy.Mul(*factors)
        if product.is_Add and abs(coefficient) != 1:  # SymPy would multiply it out.
            return sympy.Mul(to_sympy(coefficient), product, evaluate=False)
        return to_sympy(coefficient) * product


def _written(polynomial: fmpq_mpoly) -> sympy.Expr:
    terms = (
        sympy.Mul(to_sympy(coefficient), *map(pow, _symbols, map(int, powers)))
        for powers, coefficient in polynomial.terms()
    )
    return sympy.Add(*terms)


def _restored(expression: sympy.Expr, conditions: frozenset[Condition]) -> Ratio:
    return as_ratio(expression).provided(*conditions)


def as_ratio(value: Any, name: str = "a weight") -> Ratio:
    """Return a number or a SymPy expression as a ratio, or say why it cannot serve as `name`."""
    if isinstance(value, Ratio):
        return value
    if isinstance(value, int | fmpq):
        return Ratio(_ring().constant(value), _ring().constant(1))
    if isinstance(value, Rational | float | sympy.Float):
        return as_ratio(to_fmpq(as_fraction(float(value) if isinstance(value, sympy.Float) else value, name)))
    if isinstance(value, sympy.Symbol):
        if value not in _symbols:
            _symbols.append(value)
        return Ratio(_ring().gen(_symbols.index(value)), _ring().constant(1))
    if isinstance(value, sympy.Add | sympy.Mul):
        parts = [as_ratio(part, name) for part in value.args]
        return as_ratio(sum(parts) if value.is_Add else prod(parts))
    if isinstance(value, sympy.Pow) and value.exp.is_Integer and abs(value.exp) <= MAX_SYMBOL_POWER:
        base = as_ratio(value.base, name) if value.exp > 0 else 1 / as_ratio(value.base, name)
        return Ratio(base.top ** abs(int(value.exp)), base.bottom ** abs(int(value.exp)))
    raise OddsbookError(
        f"{name} must be a polynomial in symbols, or a ratio of polynomials, with powers up to "
        f"{MAX_SYMBOL_POWER:,}. It holds {quoted(value)}: give that a symbol of its own."
    )


def checked_values(values: Any) -> dict[sympy.Symbol, Ratio]:
    """Return what `subs` was given, having checked that each symbol gets a fraction or a polynomial."""
    if not isinstance(values, Mapping) or not all(isinstance(symbol, sympy.Symbol) for symbol in values):
        raise OddsbookError(
            f"subs takes symbols with their values, as in {{p: Fraction(1, 3)}}, not {quoted(values)}."
        )
    ratios = {}
    for symbol, value in values.items():
        if isinstance(value, float | sympy.Float):
            raise OddsbookError(
                f"the value of {symbol} is the float {value}. Write a Fraction, such as Fraction(1, 3)."
            )
        ratios[symbol] = as_ratio(value, f"the value of {symbol}")
        if not ratios[symbol].bottom.is_one():
            raise OddsbookError(f"the value of {symbol} must be a fraction or a polynomial, not {value}.")
    return ratios
