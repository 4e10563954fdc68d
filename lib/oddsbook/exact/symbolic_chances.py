"""A finite die whose chances are formulas in symbols."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, NoReturn

import sympy

from oddsbook.errors import OddsbookError, needs_numbers, warn_reading
from oddsbook.exact.chances import Answer, Chances, gathered, held
from oddsbook.exact.cost import check_work
from oddsbook.exact.odds import ROWS
from oddsbook.exact.ratios import Condition, Ratio, as_ratio, checked_values
from oddsbook.exact.vectors import Vector
from oddsbook.model.faces import is_die, label, scale_of

if TYPE_CHECKING:
    import pandas as pd


class SymbolicChances(Chances):
    """Chances that depend on symbols. Each answer is factored SymPy, and holds where all weights are above 0.

    `die` returns this when a weight has a symbol. It answers `exactly`, `chance`, `at_least`, `at_most`,
    `mean`, `var`, `given`, `map`, `items` and `table`. It adds, repeats with `@`, and goes into `mix`,
    `apply` and a `Rule`. Plots, quantiles, modes, pools, best play, floats, `fit` and `simulate` need
    numbers, which `subs` gives.

    >>> import oddsbook as ob
    >>> p = sympy.Symbol("p")
    >>> (3 @ ob.die({1: p, 0: 1 - p})).at_least(2)
    -p**2*(2*p - 3)
    """

    has_symbols = True

    def _in_lowest_terms(self, weights: Mapping[Any, Any]) -> dict[Any, Any]:
        total = as_ratio(sum(weights.values()))
        if not total:
            raise OddsbookError("these weights add up to 0, so some of them are below 0 for every value.")
        if total != 1:
            total = total.provided(Condition(Ratio(total.top, total.bottom), must_be_positive=True))
        chances = {outcome: weight / total for outcome, weight in weights.items()}
        if any((chance.number() or 0) < 0 for chance in chances.values()):
            raise OddsbookError("whatever the symbols are, some of these weights are below 0.")
        return chances

    def _share(self, weight: Any) -> sympy.Expr:
        return as_ratio(weight).expression()

    def items(self) -> list[tuple[Any, sympy.Expr]]:
        return [(outcome, self._share(weight)) for outcome, weight in self._weights.items()]

    def std(self) -> sympy.Expr:
        return sympy.sqrt(self.var())

    def subs(self, values: Mapping[sympy.Symbol, Any]) -> Answer:
        """Return the die with a whole number or a `Fraction` in the place of each of these symbols.

        A face whose weight is then 0 is dropped. A polynomial in other symbols may be given too.

        A symbol that the die does not have is passed over, so one mapping can serve several dice. If the die
        has another symbol of the same name, there is a warning.
        """
        ratios = checked_values(values)
        self._point_out_namesakes(ratios)
        conditions = frozenset[Condition]().union(*(weight.conditions for weight in self._weights.values()))
        still_open = [each for condition in conditions for each in _checked(condition, ratios, values)]
        chances = {outcome: weight.subs(ratios) for outcome, weight in self._weights.items()}
        numbers = {outcome: chance.number() for outcome, chance in chances.items() if chance}
        if still_open or None in numbers.values():
            return held({outcome: chances[outcome].provided(*still_open) for outcome in numbers}, self._scale)
        return held(numbers, self._scale)

    def _point_out_namesakes(self, given: Mapping[sympy.Symbol, Ratio]) -> None:
        names = set(map(str, given))
        for symbol in {symbol for weight in self._weights.values() for symbol in weight.symbols()}:
            if symbol not in given and str(symbol) in names:
                warn_reading(
                    f"the {symbol} of this die is not the {symbol} that was given, so it stays. SymPy tells "
                    "symbols apart by their assumptions, such as positive=True."
                )

    def table(self) -> pd.DataFrame:
        """Return a row for each outcome, with its chance as a `fraction` of polynomials."""
        import pandas as pd

        outcomes = pd.Index(list(self._weights), name="outcome", tupleize_cols=False)
        return pd.DataFrame(
            {"fraction": [chance for _, chance in self.items()]}, index=outcomes, dtype=object
        )

    def _refuse(self, *_arguments: Any, **_options: Any) -> NoReturn:
        """Refuse, because this needs numbers. Use `subs` first."""
        raise needs_numbers()

    weights = quantile = mode = sample = plot = _refuse

    def explode(self, on: Any = None) -> NoReturn:
        raise OddsbookError("a die with symbols cannot explode. Write a Rule that throws it again.")

    def _shown(self) -> tuple[str, list[tuple[str, sympy.Expr]]]:
        first = list(self._weights)[:ROWS]
        heading = "1 outcome" if len(first) == 1 else f"{len(self._weights):,} outcomes"
        if len(first) < len(self._weights):
            heading += f", of which these are the first {ROWS}"
        return heading, [(label(outcome), self._share(self._weights[outcome])) for outcome in first]

    def __repr__(self) -> str:
        heading, rows = self._shown()
        width = max(len(name) for name, _ in rows)
        return "\n".join([heading, *(f"{name:>{width}}  {chance}" for name, chance in rows)])

    def _repr_html_(self) -> str:
        heading, rows = self._shown()
        body = "".join(
            f'<tr><td class="tex2jax_ignore mathjax_ignore">{escape(name)}</td>'
            f'<td style="text-align:left">\\({escape(sympy.latex(chance))}\\)</td></tr>'
            for name, chance in rows
        )
        return f'<p>{heading}</p><table style="margin-left:0">{body}</table>'


def _checked(condition: Condition, ratios: Mapping[sympy.Symbol, Ratio], values: Any) -> list[Condition]:
    """Refuse values that break a condition. Return what is left of it, if it still depends on a symbol."""
    weight, must_be_positive = condition
    left = weight.subs(ratios)
    number = left.number()
    if number is None:
        return [Condition(left, must_be_positive)]
    if number < 0:
        raise OddsbookError(
            f"a weight cannot be negative, and {weight.expression()} is {number} for {values}."
        )
    if number == 0 and must_be_positive:
        raise OddsbookError(
            f"these chances hold only where {weight.expression()} is above 0, and it is 0 for {values}. "
            "If they came from a rule, use subs on the rule, and ask again."
        )
    return []


def as_weight(value: sympy.Expr, name: str) -> Ratio:
    """Return a user's weight as a ratio that remembers that it must not be below 0."""
    weight = as_ratio(value, name)
    _checked(Condition(weight), {}, "every value")
    return weight.provided(Condition(weight))


def mixed(results: Mapping[Any, Any], scale: Sequence[Hashable]) -> SymbolicChances:
    """Do the work of `mixture`, where a weight or one of the dice has symbols."""
    chances: Counter[Any] = Counter()
    for result, weight in results.items():
        if not weight:
            continue
        faces = result.formal_weights() if is_die(result) else {result: 1}
        share = as_ratio(weight) / sum(faces.values())
        for face, own in faces.items():
            chances[face] += share * own
    return SymbolicChances(chances, scale or scale_of(filter(is_die, results)))


def sums(dice: Sequence[tuple[Mapping[Vector, Any], int]], zero: Vector) -> Iterable[tuple[Vector, Ratio]]:
    """Return each sum of so many dice with each of these weights, and its weight. Add one die at a time."""
    reached: Any = {zero: as_ratio(1)}
    seconds = 0.0
    for weights, count in dice:
        for done in range(count):
            # Each further die costs at least as much as this one.
            each = len(reached) * len(weights) * max(weight.seconds() for weight in reached.values())
            check_work(
                seconds + each * min(count - done, 10**12), "this sum of dice is too large for symbols"
            )
            seconds += each
            reached = gathered(
                (tuple(map(operator.add, so_far, face)), weight * own)
                for so_far, weight in reached.items()
                for face, own in weights.items()
            )
    return reached.items()
