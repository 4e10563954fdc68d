"""Outcomes that can be added up: whole numbers, fractions, and tuples of whole numbers."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from oddsbook.errors import OddsbookError, quoted
from oddsbook.model.faces import as_outcome, tuple_like

Vector = tuple[int, ...]


class Vectors:
    """Writes each of some outcomes as whole numbers that add up place by place, or says why it cannot.

    A number has one place, in which fractions are counted over their common denominator.

    >>> vectors = Vectors([Fraction(1, 2), Fraction(2, 3)])
    >>> vectors.of[Fraction(1, 2)], vectors.outcome((7,))
    ((3,), Fraction(7, 6))
    """

    def __init__(self, outcomes: Iterable[Any]) -> None:
        listed = list(outcomes)
        self._first = listed[0]
        if set(map(type, listed)) <= {int, Fraction}:
            self._over = math.lcm(*(number.denominator for number in listed))
            self.of: dict[Any, Vector] = {number: (int(number * self._over),) for number in listed}
        else:
            self.of = {outcome: self._checked(outcome) for outcome in listed}
        self.zero = (0,) * len(self.of[self._first])

    def _checked(self, outcome: Any) -> Vector:
        parts = outcome if isinstance(outcome, tuple) else (outcome,)
        if set(map(type, parts)) != {int}:
            raise OddsbookError(
                f"only whole numbers and tuples of them add up, not {quoted(outcome)}. Score the outcomes "
                "with map, or count them in a pool."
            )
        if _length(outcome) != _length(self._first):
            raise OddsbookError(
                "tuples add place by place, so they must have the same length, unlike "
                f"{quoted(self._first)} and {quoted(outcome)}. Fill the missing places with 0."
            )
        return parts

    def outcome(self, parts: Iterable[int]) -> Any:
        """Return a sum of these vectors as the same kind of outcome: a number, a tuple or a named tuple."""
        if isinstance(self._first, tuple):
            return tuple_like(self._first, parts)
        (number,) = parts
        return number if self._over == 1 else as_outcome(Fraction(number, self._over))


def _length(outcome: Any) -> int | None:
    return len(outcome) if isinstance(outcome, tuple) else None
