"""Order statistics of a hand of any size, such as `4d6!kh3` or `10d6!dl2`, from its generating function.

Give every die above some value a mark, t. The hand's generating function in t then says how many are above,
and only its first few terms matter: the k-th highest die shows v just when fewer than k are above v, but not
fewer than k are at least v. Dropping the highest dice as well takes a second mark, for the last one dropped.
"""

from functools import cache, reduce
from itertools import pairwise, product
from math import inf
from operator import sub

from flint import fmpq, fmpq_poly

from oddsbook.exact import timings
from oddsbook.exact.generating_function import NOTHING, UNIT, Law, certain, total
from oddsbook.exact.pools.finite_ranks import Plan, Score, extent, scored
from oddsbook.exact.pools.hands import ONCE, Either, Hand, Together, bulk, kinds, parts
from oddsbook.limits import MAX_BITS

Marked = dict[tuple[int, int], Law]
"""A power series in the two marks, by their powers. Its coefficients are laws."""


def _constant(weight: fmpq | int) -> Marked:
    return {(0, 0): UNIT.scaled(weight)}


class _Truncated:
    """Arithmetic that forgets all powers of the marks from `upper` and `lower` on."""

    def __init__(self, upper: int, lower: int) -> None:
        self.upper = upper
        self.lower = lower

    def add(self, a: Marked, b: Marked) -> Marked:
        return {key: a.get(key, NOTHING) + b.get(key, NOTHING) for key in a | b}

    def multiply(self, a: Marked, b: Marked) -> Marked:
        result: Marked = {}
        for ((i, j), x), ((k, m), y) in product(a.items(), b.items()):
            if i + k < self.upper and j + m < self.lower and x and y:
                result[i + k, j + m] = result.get((i + k, j + m), NOTHING) + x * y
        return result

    def divide(self, a: Marked, b: Marked) -> Marked:
        result: Marked = {}
        inverse = UNIT / b[0, 0]
        for i, j in product(range(self.upper), range(self.lower)):
            known = (y * result[i - k, j - m] for (k, m), y in b.items() if (i - k, j - m) in result)
            result[i, j] = (a.get((i, j), NOTHING) - total(known)) * inverse
        return result

    def power(self, a: Marked, count: int) -> Marked:
        if list(a) == [(0, 0)]:
            return {(0, 0): a[0, 0] ** count}
        result = a if count else _constant(1)
        for bit in f"{count:b}"[1:]:
            result = self.multiply(result, result)
            result = self.multiply(result, a) if bit == "1" else result
        return result

    def substitute(self, poly: fmpq_poly, a: Marked) -> Marked:
        result: Marked = {}
        for coefficient in reversed(poly.coeffs()):
            result = self.add(self.multiply(result, a), _constant(coefficient))
        return result

    def of(self, hand: Hand, dice: dict[Law, Marked]) -> Marked:
        """Return the hand's generating function, given that of each kind of die."""
        if isinstance(hand, Law):
            return dice[hand]
        inner = [self.of(part, dice) for part in hand.hands]
        if isinstance(hand, Either):
            return reduce(self.add, map(self.multiply, inner, map(_constant, hand.chances)))
        once = reduce(self.multiply, inner or [_constant(1)])
        times = hand.times
        if times is ONCE:
            return once
        top = self.multiply(self.power(once, times.shift), self.substitute(times.num, once))
        return top if times.is_finite else self.divide(top, self.substitute(times.up, once))


def plan_by_marks(hand: Hand, skip: int, depth: int, keep: bool, score: Score) -> Plan:
    """Plan the sum of a hand of finite dice without its `skip` highest: of those among the `depth` highest if
    `keep`, and otherwise without its `depth` lowest. A throw with fewer than `skip` or `depth` dice is left
    out, and the caller must take out those with fewer than both together when dropping from both ends."""
    dice = kinds(hand)
    values = sorted({value for die in dice for value in die.weights()})
    series = _Truncated(max(skip, 1), max(depth, 1))

    def worth(value: int) -> Law:
        return certain(value) if score is None else score[value]

    def marked(die: Law, ceiling: int, top: int, cut: int) -> Marked:
        """From `top` up a die gets the upper mark and counts as `ceiling`. `cut` places the lower."""
        result: Marked = {}
        below = die.part(None, top - 1)
        above = certain(ceiling).scaled(1 - die.mass_below(top))
        for i, part in enumerate((below, above)[: series.upper]):
            result[i, int(keep)] = scored(part.part(cut, None), score)
            result[i, int(not keep)] = UNIT.scaled(part.mass_below(cut))
        return {key: x for key, x in result.items() if x and key[1] < series.lower}

    def capped(ceiling: int, top: int) -> Law:
        """The sum, dropped high dice included, over throws with fewer than `skip` from `top` up."""

        @cache
        def by_lower_mark(cut: int) -> list[Law]:
            whole = series.of(hand, {die: marked(die, ceiling, top, cut) for die in dice})
            return [total(x for (_, j), x in whole.items() if j == power) for power in range(series.lower)]

        if not depth:
            return by_lower_mark(values[0])[0]
        terms = []
        for value, following in pairwise([*values, values[-1] + 1]):
            if value <= ceiling:
                term = NOTHING
                each = worth(value)
                changes = list(map(sub, by_lower_mark(following), by_lower_mark(value)))
                for change in changes if keep else reversed(changes):
                    term = term * each + change
                terms.append(term * each if keep else term.scaled(-1) / each**depth)
        return total(terms)

    def run() -> Law:
        if not skip:
            return capped(values[-1], values[-1] + 1)
        return total(
            (capped(value, value + 1) - capped(value, value)) / worth(value) ** skip for value in values
        )

    return Plan(_seconds(hand, values, skip, depth, keep, score), run)


def _seconds(hand: Hand, values: list[int], skip: int, depth: int, keep: bool, score: Score) -> float:
    terms, length = bulk(hand)
    span = values[-1] - values[0]
    endless = False
    if score is not None:
        new_span, longest = extent(score)
        terms = terms * (new_span + 1) / (span + 1)
        span = new_span
        length += depth * longest
        endless = not all(worth.is_finite for worth in score.values())
    terms = depth * span if keep else terms + (skip + depth) * span
    length += 4 * depth
    products = 0.0
    for part in parts(hand):
        products += 0.2
        if isinstance(part, Together) and part.times is not ONCE:
            number = part.times
            products += 1.3 * number.shift.bit_length() + 0.4 * (len(number.num) + len(number.up) - 2)
            endless |= not (keep or number.is_finite)
    if terms * length * (depth + 1) * (skip + 1) > 4 * MAX_BITS:
        return inf
    cuts = (len(values) if depth else 1) * (len(values) + 1 if skip else 1)
    pairs = max((skip + 1) * skip / 2, 1) * max((depth + 1) * depth / 2, 1)
    each = timings.marked_product(terms, length, endless)
    marking = len(kinds(hand)) * timings.marking(len(values), span, bool(score))
    return cuts * (marking + products * pairs * each * (2 if endless else 1) + 2 * depth * each)
