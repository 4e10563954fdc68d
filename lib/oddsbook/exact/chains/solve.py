"""The one exact solver, for equations that make each row's value a weighted mean of other rows' values.

Rows are solved one strongly connected component at a time, after those that they depend on. In a component
only a few rows are true unknowns: those that close its loops. Every other row follows from them by
substitution, so a ring of any length is one equation. The numbers may be those of any `Field`.
"""

from collections.abc import Callable, Container, Iterator, Mapping, MutableMapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat

from oddsbook.errors import OutOfReach
from oddsbook.exact import timings
from oddsbook.exact.generating_function import to_fmpq, to_fraction
from oddsbook.limits import MAX_LOOP_STATES, MAX_SECONDS
from oddsbook.model.graph import batched

_ROWS_BETWEEN_COUNTS = 100

Equation = tuple[Any, dict[int, Any], Any]
"""A constant, a weight for each of some rows, and a scale: `value = (constant + weighted values) / scale`."""

Values = MutableMapping[int, Any]


def for_flint(value: Any) -> Any:
    """Return an amount or a weight as something that any field's numbers add to. A `Fraction` is not."""
    return to_fmpq(value) if isinstance(value, Fraction) else value


class Field:
    """The numbers to solve in. These are the fractions; a subclass may bring others."""

    zero: Any = fmpq(0)

    way_round = "Use floats, with exact=False, or simulate the rule or its cut(n)."
    """The advice that goes with a refusal for size."""

    def answer(self, value: Any) -> Any:
        """Return a number as the user gets it."""
        return to_fraction(self.zero + value)

    def weight(self, value: Any) -> Any:
        """Return a chance as the weight of an outcome, among others that add up to 1."""
        return self.answer(value)

    def seconds_to_add(self, value: Any) -> float:
        """Estimate the time to add a multiple of a number, or of a form, to another like it."""
        if isinstance(value, fmpq_poly):
            bits = value.denom().bit_length()
            return timings.summing(bits) + timings.adding(len(value), bits)
        return timings.summing(value.height_bits())

    def unknown(self, place: int) -> Any:
        """Return one unknown as a form: something that can be added to others, and scaled.

        A polynomial serves, with the multiple of unknown number k as its coefficient of x**k.
        """
        return fmpq_poly([1]).left_shift(place)

    def solve(self, forms: Sequence[Any], constants: Sequence[Any], work: "Work") -> Sequence[Any]:
        """Return the values of the unknowns for which each form equals its constant."""
        size = len(forms)
        work.spend(timings.solving(size, sum(form.numer().height_bits() for form in forms)))
        matrix = fmpz_mat(size, size)
        for i, form in enumerate(forms):
            for j, coefficient in enumerate(form.numer().coeffs()):
                if coefficient:
                    matrix[i, j] = coefficient
        column = [constant * form.denom() for form, constant in zip(forms, constants, strict=True)]
        return fmpq_mat(matrix).solve(fmpq_mat(size, 1, column)).entries()


FRACTIONS = Field()


class Work:
    """Keeps count of the estimated seconds of a solve, whose numbers show their length only on the way."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self._seconds = 0.0

    def spend(self, seconds: float, times_more: float = 0) -> None:
        """Count one step. Give up if it, and so many more like it, would pass the limit."""
        self._seconds += seconds
        if self._seconds + seconds * times_more > MAX_SECONDS:
            raise self.refusal(f"its numbers grow too long for the limit of about {MAX_SECONDS} seconds")

    def refusal(self, reason: str) -> OutOfReach:
        """Return the error for a rule that is too large."""
        return OutOfReach(f"this rule is too large to solve exactly: {reason}.", self.field.way_round)


def metered(loops: list[list[int]], values: Values, sums: float, work: Work) -> Iterator[list[int]]:
    """Yield the components for the caller to solve into `values`, and count the work that this takes.

    Each row is taken to cost so many `sums` of numbers as long as the latest value.
    """
    to_come = sum(map(len, loops))
    for batch in batched(loops, _ROWS_BETWEEN_COUNTS):
        yield from batch
        rows = sum(map(len, batch))
        to_come -= rows
        work.spend(rows * sums * work.field.seconds_to_add(values[batch[-1][0]]), to_come / rows)


def solve(rows: Sequence[int], equation: Callable[[int], Equation], values: Values, work: Work) -> None:
    """Add the `rows` of one component to `values`, which has all else that they depend on.

    A row should stand after those that it depends on, except where a loop closes.
    """
    inside = set(rows)
    equations = {row: _reduced(row, equation(row), inside, values, work.field) for row in rows}
    unknown = _closing_rows(equations) if len(rows) > 1 else []
    found = _solve_closing(equations, unknown, work) if unknown else {}
    for row, (constant, weights, scale) in equations.items():
        if row not in found:
            found[row] = _weighted(constant, weights, found) / scale
    values.update(found)


def _weighted(constant: Any, weights: Mapping[int, Any], values: Mapping[int, Any]) -> Any:
    for row, weight in weights.items():
        constant = constant + weight * values[row]
    return constant


def _reduced(row: int, equation: Equation, inside: Container[int], values: Values, field: Field) -> Equation:
    """Return a row's equation with what is known put into its constant, and the row itself divided out."""
    constant, weights, scale = equation
    constant = field.zero + constant
    inner = {}
    for other, weight in weights.items():
        if other == row:
            scale = scale - weight
        elif other in inside:
            inner[other] = weight
        else:
            constant = constant + weight * values[other]
    return constant, inner, scale


def _closing_rows(equations: Mapping[int, Equation]) -> list[int]:
    """Return rows that every loop passes through.

    Each loop has a row that depends on a later one. So either all such rows serve, or all the later ones.
    """
    place = {row: i for i, row in enumerate(equations)}
    early = set()
    late = set()
    for row, (_, weights, _) in equations.items():
        for other in weights:
            if place[other] > place[row]:
                early.add(row)
                late.add(other)
    return sorted(late if len(late) <= len(early) else early, key=place.__getitem__)


def _solve_closing(equations: Mapping[int, Equation], unknown: list[int], work: Work) -> dict[int, Any]:
    """Return the values of the closing rows. Each row is first written in terms of those."""
    if len(unknown) > MAX_LOOP_STATES:
        raise work.refusal(
            f"one loop comes back to {len(unknown):,} states, and the limit is {MAX_LOOP_STATES:,}"
        )
    field = work.field
    no_form = field.unknown(0) * 0
    forms = {row: field.unknown(place) for place, row in enumerate(unknown)}
    constants = dict.fromkeys(unknown, field.zero)

    def written_out(row: int) -> tuple[Any, Any]:
        constant, weights, scale = equations[row]
        return _weighted(no_form, weights, forms) / scale, _weighted(constant, weights, constants) / scale

    for done, (row, (_, weights, _)) in enumerate(equations.items(), 1):
        if row not in forms:
            forms[row], constants[row] = written_out(row)
            seconds = field.seconds_to_add(forms[row]) + field.seconds_to_add(constants[row])
            work.spend(len(weights) * seconds, len(equations) - done)
    right_sides = [written_out(row) for row in unknown]
    left = [forms[row] - form for row, (form, _) in zip(unknown, right_sides, strict=True)]
    solution = field.solve(left, [constant for _, constant in right_sides], work)
    return dict(zip(unknown, solution, strict=True))
