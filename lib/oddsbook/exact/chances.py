"""A finite table of chances, for outcomes that are names, tuples, or numbers far apart."""

from __future__ import annotations

import math
import operator
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, Flag
from fractions import Fraction
from functools import cached_property, partial
from heapq import nlargest
from itertools import accumulate
from numbers import Rational
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from flint import fmpq, fmpz_mpoly_ctx

from oddsbook.errors import OddsbookError, OutOfReach, quoted, whole
from oddsbook.exact import timings
from oddsbook.exact.cost import bits, check_pairs, check_size, check_work, multisets
from oddsbook.exact.distribution import Distribution, as_distribution, as_share, distribution_of, law_of
from oddsbook.exact.generating_function import Law, total
from oddsbook.exact.odds import ROWS, Odds, check_once, random_shares, table_of
from oddsbook.exact.vectors import Vector, Vectors
from oddsbook.limits import MAX_CHANCES, MAX_LISTED_FACES, MAX_SPAN
from oddsbook.model.faces import as_outcome, in_any_order, is_die, label, scale_of
from oddsbook.model.moves import amount
from oddsbook.model.one_deal import follows_hands
from oddsbook.model.picking import picked

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


class Chances(Odds):
    """The exact chance of each of finitely many outcomes: names, tuples, or anything else that is hashable.

    Make one with `die`, `mix`, `map`, `apply`, `bands` or `fold`. It is immutable and hashable, and `==`
    compares every chance. Tuples of whole numbers add place by place, and each operand is a separate throw.

    `mean`, `var`, `std`, `min`, `max`, `quantile` and `bands` need outcomes that are numbers, which
    `is_numeric` tells. `at_least` and `at_most` need an order: that of numbers, of bands, or of an `Enum` as
    it is written. Other names are listed in the order in which they first came. A name that never comes up
    has chance 0, but one that is not among the bands, or not in the `Enum`, is refused.

    >>> from oddsbook import die
    >>> die(["hit", "miss", "miss"]).exactly("hit")
    Fraction(1, 3)
    >>> (3 @ die([(0, 0), (1, 0), (1, 1)])).cov(0, 1)
    Fraction(1, 3)
    """

    def __init__(self, weights: Mapping[Any, int], scale: Sequence[Hashable] | None = None) -> None:
        """Wrap positive weights. `scale` lists the names from lowest to highest, or is empty."""
        if scale is None:
            raise OddsbookError("make a Chances with die, as in die({'hit': 1, 'miss': 2}).")
        check_outcomes(len(weights))
        kinds = set(map(type, weights))
        self.is_numeric = kinds <= {int, Fraction}
        kind = kinds.pop()
        if not scale and not kinds and issubclass(kind, Enum) and not issubclass(kind, Flag):
            scale = list(kind)
        self._scale = tuple(scale) if not self.is_numeric and weights.keys() <= set(scale) else ()
        order = in_any_order(weights, as_met=True, scale=self._scale)
        self._weights = self._in_lowest_terms({outcome: weights[outcome] for outcome in order})
        self._total = 1 if self.has_symbols else sum(self._weights.values())

    def _in_lowest_terms(self, weights: Mapping[Any, int]) -> dict[Any, Any]:
        common = math.gcd(*weights.values())
        return {outcome: weight // common for outcome, weight in weights.items()}

    def _share(self, weight: int | Fraction) -> Fraction:
        """Return a weight as a chance, or a weighted sum as a mean."""
        return Fraction(weight, self._total)

    def _weighted_sum(self, function: Callable[[Any], Any]) -> Any:
        return sum(function(outcome) * weight for outcome, weight in self._weights.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Chances) and self._weights == other._weights

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self._weights.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._weights, self._scale)  # Not the hash: that of text differs in each process.

    # Chances

    def weights(self) -> dict[Any, int]:
        """Return each outcome with its whole-number weight. Names stand as they first came."""
        return dict(self._weights)

    def formal_weights(self) -> dict[Any, Any]:
        return dict(self._weights)

    def exactly(self, outcome: Hashable) -> Fraction:
        """Return the chance of exactly `outcome`."""
        return self.chance([outcome])

    def chance(self, faces: Any) -> Fraction:
        """Return the chance of an outcome that passes a test, or is the one given, or is in a list."""
        return self._share(sum(self._weights[face] for face in picked(self._weights, faces, self._scale)))

    @follows_hands
    def given(self, faces: Any) -> Answer:
        """Return the chances once it is known that the outcome passes a test, or is among `faces`."""
        if not (left := picked(self._weights, faces, self._scale)):
            raise OddsbookError("nothing can be given that, because it never happens.")
        return held({outcome: w for outcome, w in self._weights.items() if outcome in left}, self._scale)

    @follows_hands
    def reroll(self, faces: Any, once: bool = False) -> Answer:
        """Return the die that is thrown afresh on `faces`: until it shows another face, or just `once`."""
        check_once(once)
        again = picked(self._weights, faces, self._scale)
        kept = {face: weight for face, weight in self._weights.items() if face not in again}
        if once:
            afresh = self._total - sum(kept.values())
            kept = {face: kept.get(face, 0) * self._total + afresh * w for face, w in self._weights.items()}
        if not kept:
            raise OddsbookError("this reroll never stops, because every face of the die is rerolled.")
        return held(kept, self._scale)

    def explode(self, on: Any = None) -> Answer:
        """Refuse, with the way round: only a `Distribution` can have an endless tail."""
        raise OddsbookError(
            "only a die of whole numbers that lie near together can explode. Score the outcomes with map, or "
            "write a Rule that throws this die again."
        )

    def tail(self, side: str = "upper") -> NoReturn:
        """Refuse, as for any finite die."""
        raise OddsbookError("these chances are finite, so they have no tail.")

    def at_least(self, outcome: Any) -> Fraction:
        """Return the chance of `outcome` or more, among numbers, bands, or the members of an `Enum`."""
        return self._beyond(operator.ge, outcome)

    def at_most(self, outcome: Any) -> Fraction:
        """Return the chance of `outcome` or less, among numbers, bands, or the members of an `Enum`."""
        return self._beyond(operator.le, outcome)

    pmf = exactly
    cdf = at_most

    def _beyond(self, side: Callable[[Any, Any], bool], end: Any) -> Fraction:
        if not self._scale:
            self._numbers("order")
            end = end if isinstance(end, Fraction) else whole(end, "an outcome")
            return self.chance(lambda outcome: side(outcome, end))
        picked(self._weights, [end], self._scale)
        return self.chance([name for i, name in enumerate(self._scale) if side(i, self._scale.index(end))])

    # Summaries

    def _numbers(self, what: str) -> dict[Any, int]:
        if not self.is_numeric:
            sample = next(outcome for outcome in self._weights if not isinstance(outcome, int | Fraction))
            advice = "Take one place with marginal" if isinstance(sample, tuple) else "Score them with map"
            raise OddsbookError(
                f"outcomes such as {quoted(sample)} are not numbers, so they have no {what}. {advice}, or "
                "ask for chance(test)."
            )
        return self._weights

    def mean(self) -> Fraction:
        """Return the mean, if the outcomes are numbers."""
        self._numbers("mean")
        return self._share(self._weighted_sum(operator.pos))

    def var(self) -> Fraction:
        """Return the variance, if the outcomes are numbers."""
        self._numbers("variance")
        return self._covariance(operator.pos, operator.pos)

    def _covariance(self, first: Callable[[Any], Any], second: Callable[[Any], Any]) -> Fraction:
        products = self._weighted_sum(lambda outcome: first(outcome) * second(outcome))
        sums = self._weighted_sum(first) * self._weighted_sum(second)
        return self._share(products - sums * Fraction(1, self._total))

    def min(self) -> Any:
        """Return the lowest outcome, if they are numbers."""
        return min(self._numbers("lowest"))

    def max(self) -> Any:
        """Return the highest outcome, if they are numbers."""
        return max(self._numbers("highest"))

    def quantile(self, share: float | Fraction) -> Any:
        """Return the lowest number with at least `share` of the chance at or below it; 0.5 is the median."""
        wanted = as_share(share) * self._total
        weights = self._numbers("quantile")
        return list(weights)[bisect_left(list(accumulate(weights.values())), wanted)]

    def mode(self) -> Any:
        """Return the likeliest outcome, the first of them if several tie."""
        return max(self._weights, key=self._weights.__getitem__)

    # Tuples

    @follows_hands
    def marginal(self, place: int) -> Answer:
        """Return the chances of one place of the tuples, counted from 0."""
        if not (width := min(len(parts) if isinstance(parts, tuple) else 0 for parts in self._weights)):
            raise OddsbookError("only tuples have places, and not every outcome here is a tuple.")
        place = whole(place, f"a place in a tuple of {width}", -width, width - 1)
        return mixture(gathered((parts[place], weight) for parts, weight in self._weights.items()))

    def cov(self, first: int, second: int) -> Fraction:
        """Return the covariance of two places of the tuples."""
        for place in (first, second):
            self.marginal(place).mean()  # It refuses a place that holds no numbers.
        return self._covariance(operator.itemgetter(first), operator.itemgetter(second))

    # Arithmetic

    @follows_hands
    def __add__(self, other: Any) -> Answer:
        if isinstance(other, int) and other == 0:  # As Python's sum starts.
            return self
        return added([(self._weights, 1), (_operand(other).formal_weights(), 1)])

    __radd__ = __add__

    def __neg__(self) -> Answer:
        return self * -1

    def __sub__(self, other: Any) -> Answer:
        return self + -_operand(other)

    def __rsub__(self, other: Any) -> Answer:
        return -self + other

    @follows_hands
    def __mul__(self, other: Any) -> Answer:
        if isinstance(other, Odds):
            check_pairs(len(self._weights), len(other.formal_weights()))
            return other.map(self.__mul__)
        if self.is_numeric:
            return self.map(partial(operator.mul, amount(other, "a factor")))
        factor = whole(other, "a factor")
        vectors = Vectors(self._weights)
        return self.map(lambda outcome: vectors.outcome(factor * part for part in outcome))

    __rmul__ = __mul__

    def __floordiv__(self, other: int) -> Answer:
        divisor = whole(other, "the divisor of a Chances", low=1)
        self._numbers("quotient")
        return self.map(lambda outcome: outcome // divisor)

    def __matmul__(self, other: Any) -> Answer:
        return as_distribution(self, "the number of dice, which stands before @,")

    @follows_hands
    def __rmatmul__(self, other: Distribution | int) -> Answer:
        counts = as_distribution(other, "a count that is not a whole number").weights()
        most = added([(self._weights, whole(max(counts), "the number of dice to add up", low=0))])
        if len(counts) == 1:
            return most
        check_pairs(len(counts), len(most.formal_weights()))
        return as_distribution(other).map(lambda count: added([(self._weights, count)]))

    # Other forms

    def table(self) -> pd.DataFrame:
        """Return a row for each outcome: its `fraction`, and as a float `exactly`.

        Outcomes that have an order also get `at least` and `at most`.
        """
        before = 0 if self.is_numeric or self._scale else None
        return table_of(self._weights, list(self._weights.values()), self._total, before)

    def sample(self, size: int, seed: int | None = None) -> np.ndarray:
        """Return `size` outcomes drawn from the exact chances. To check those by play, use `simulate`."""
        import numpy as np

        edges = [below / self._total for below in accumulate(self._weights.values())]
        places = np.searchsorted(edges, random_shares(size, seed), side="right")
        return np.fromiter(self._weights, object)[places]

    def _heading(self) -> str:
        count = len(self._weights)
        return super()._heading() if self.is_numeric else f"{count:,} outcome{'s' if count > 1 else ''}"

    def _rows(self) -> list[tuple[str, Fraction]]:
        """Past a screenful, only the likeliest outcomes have rows of their own."""
        weights = self._weights
        room = ROWS if len(weights) <= ROWS else ROWS - 1
        shown = set(nlargest(room, weights, key=weights.__getitem__))
        rows = [(label(k), Fraction(weight, self._total)) for k, weight in weights.items() if k in shown]
        rest = 1 - sum(chance for _, chance in rows)
        return [*rows, (f"{len(weights) - len(rows):,} others", Fraction(rest))] if rest else rows


Answer: TypeAlias = Distribution | Chances
"""An exact answer. Whole numbers make a `Distribution`, and anything else a `Chances`."""


def check_outcomes(number: int) -> None:
    """Refuse a table of so many outcomes."""
    if number > MAX_CHANCES:
        raise OutOfReach(f"the exact answer can have more than {MAX_CHANCES:,} outcomes, which is the limit.")


def mixture(results: Mapping[Any, Any], scale: Sequence[Hashable] = ()) -> Answer:
    """Return the chances of picking one of `results` by its weight, and throwing it if it is a die."""
    dice = list(filter(is_die, results))
    if not dice:
        return held(results, scale)
    if _are_symbolic(results) or any(die.has_symbols for die in dice):
        return _with_symbols().mixed(results, scale)
    weights = _whole_weights(results)
    if set(map(type, weights)) <= {int, Distribution}:
        over = sum(weights.values())
        laws = [law_of(as_distribution(x)).scaled(fmpq(weight, over)) for x, weight in weights.items()]
        ends = [end for law in laws for end in law.body]
        tails = {Law(0, side) for law in laws if not law.is_finite for side in (law.up, law.down)}
        terms = sum(len(tail.num) for tail in tails)
        length = sum(bits(tail.num) for tail in tails)
        check_work(timings.mixing_tails(terms, length), "these dice have too many different endless tails")
        if tails or max(ends) - min(ends) <= MAX_SPAN:
            return Distribution(total(laws))
    tables = [result.weights() if is_die(result) else {result: 1} for result in weights]
    over = math.lcm(*(sum(table.values()) for table in tables))
    thrown: Counter[Any] = Counter()
    for table, weight in zip(tables, weights.values(), strict=True):
        factor = weight * over // sum(table.values())
        thrown.update({outcome: ways * factor for outcome, ways in table.items()})
        check_outcomes(len(thrown))
    return mixture(thrown, scale_of(filter(is_die, weights)))


def held(chances: Mapping[Any, Any], scale: Sequence[Hashable] = ()) -> Answer:
    """Return the answer whose outcomes are these keys, untouched. A die among them is not thrown.

    This is where the kind of answer is settled: a `Distribution` if one can hold it, and else a `Chances`.
    """
    if _are_symbolic(chances):
        possible = {outcome: weight for outcome, weight in chances.items() if weight}
        return _with_symbols().SymbolicChances(possible, scale)
    weights = _whole_weights(chances)
    if set(map(type, weights)) == {int} and max(weights) - min(weights) <= MAX_SPAN:
        return distribution_of(weights)
    return Chances(weights, scale)


def gathered(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """Return the whole weight of each outcome or die, refusing as soon as there are too many to hold."""
    weights: dict[Any, Any] = {}
    faces = 0
    for result, weight in pairs:
        faces += 1
        if result in weights:
            weights[result] += weight
        else:
            weights[result] = weight
            if isinstance(result, Distribution):
                faces += len(law_of(result).num)
            elif len(weights) > MAX_SPAN + 1:
                check_outcomes(len(weights))
        if faces > MAX_LISTED_FACES:
            raise OutOfReach(
                f"these dice have more than {MAX_LISTED_FACES:,} faces in all, which is the limit."
            )
    return weights


def _are_symbolic(weights: Mapping[Any, Any]) -> bool:
    return not all(issubclass(kind, Rational) for kind in set(map(type, weights.values())))


def _with_symbols() -> Any:
    """Return the module for chances in symbols, which loads SymPy. Plain dice do without both."""
    from oddsbook.exact import symbolic_chances

    return symbolic_chances


def _whole_weights(weights: Mapping[Any, Any]) -> dict[Any, int]:
    """Return whole numbers in the same proportions, without the keys whose weight is 0."""
    over = math.lcm(*{weight.denominator for weight in weights.values()})
    return {key: w.numerator * (over // w.denominator) for key, w in weights.items() if w}


def _operand(value: Any) -> Answer:
    return (
        value if isinstance(value, Distribution | Chances) else mixture({as_outcome(value, "an operand"): 1})
    )


def added(groups: Sequence[tuple[Mapping[Any, int], int]]) -> Answer:
    """Return the sum of so many dice with each of these weights."""
    vectors = Vectors(outcome for weights, _ in groups for outcome in weights)
    dice = [({vectors.of[k]: weight for k, weight in weights.items()}, count) for weights, count in groups]
    sums = _with_symbols().sums if any(_are_symbolic(weights) for weights, _ in groups) else _sums
    return mixture({vectors.outcome(parts): weight for parts, weight in sums(dice, vectors.zero)})


def _sums(dice: Sequence[tuple[Mapping[Vector, int], int]], zero: Vector) -> Iterator[tuple[list[int], int]]:
    """Yield each sum with its weight, from a product of polynomials.

    Each place has a variable of its own, whose power counts up from that place's lowest value.
    """
    ring = fmpz_mpoly_ctx.get(("z", len(zero)))
    lows = list(zero)
    spans = list(zero)
    steps = list(zero)
    factors = []
    hands = 1
    size = 0
    for weights, count in dice:
        columns = list(zip(*weights, strict=True))
        least = list(map(min, columns))
        for i, column in enumerate(columns):
            lows[i] += count * least[i]
            spans[i] += count * (max(column) - least[i])
            steps[i] = math.gcd(steps[i], *(part - least[i] for part in column))
        powers = {tuple(map(operator.sub, vector, least)): weight for vector, weight in weights.items()}
        factors.append((ring.from_dict(powers), count))
        hands *= multisets(len(weights), count)
        size += count * (sum(weights.values()) - 1).bit_length()

    # The sums cannot outnumber the hands, nor the places in their box, of which they seldom fill a quarter.
    box = math.prod(span // (step or 1) + 1 for span, step in zip(spans, steps, strict=True))
    check_outcomes(min(hands, box // 4))
    check_size(min(hands, box), size)
    product: Any = math.prod(poly**count for poly, count in factors)
    check_outcomes(len(product))
    for above, weight in zip(product.monoms(), product.coeffs(), strict=True):
        yield list(map(operator.add, lows, map(int, above))), int(weight)
