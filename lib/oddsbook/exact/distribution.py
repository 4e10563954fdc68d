"""The exact distribution of a whole-number outcome."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from flint import fmpq

from oddsbook.errors import OddsbookError, OutOfReach, quoted, warn_reading, whole
from oddsbook.exact import operations
from oddsbook.exact.generating_function import NOTHING, UNIT, Law, certain, to_fmpq, to_fraction, written
from oddsbook.exact.odds import ROWS, Odds, check_once, is_yes_or_no, random_shares, table_of
from oddsbook.exact.power_series import reverse
from oddsbook.exact.rows import screenful
from oddsbook.exact.tails import Tail
from oddsbook.model.faces import label
from oddsbook.model.one_deal import follows_hands
from oddsbook.model.picking import EQUALS, as_list, picked

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import sympy

Faces = int | Iterable[int] | Callable[[int], object]
"""Some faces of a die: one of them, several, or a test that picks them out."""

Moment = Callable[[], Fraction]

_SHORT = 200  # A die that spans no more outcomes than this is known, and hashed, by its weights.


class Distribution(Odds):
    """The exact chance of every whole-number outcome. Either tail may be endless, and is never cut.

    Make one with `d`, `die`, `dice` or a `Rule`. It is immutable and hashable, and `==` compares every
    chance. Each operand of an operator is a separate throw: `x + x` is two dice, the same as `2 @ x`, while
    `2 * x` doubles one die.

    The operators are `+`, `-`, `*`, `//`, `abs` and `@`. `n @ x` is the sum of `n` throws of `x`, and `n` may
    itself be a die. Where a method takes `faces`, that is one number, several numbers, or a function that
    tests an outcome. A test needs a finite die.

    >>> from oddsbook import d
    >>> (2 @ d(6)).pmf(7), d(6).explode().mean()
    (Fraction(1, 6), Fraction(21, 5))
    """

    __slots__ = ("_hash", "_law", "_moments", "_weights")

    def __init__(self, law: Law | Callable[[], Law], moments: tuple[Moment, Moment] | None = None) -> None:
        """Wrap a law of mass 1, or a function that builds it when more than mean and variance is wanted."""
        if not (isinstance(law, Law) or callable(law)):
            raise OddsbookError("make a Distribution with d, die, dice or a Rule.")
        self._law = law
        self._moments = moments and (cache(moments[0]), cache(moments[1]))
        self._weights: dict[int, int] | None = None
        self._hash: int | None = None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return False
        if self._weights and other._weights:
            return self._weights == other._weights
        return self is other or law_of(self) == law_of(other)

    def __hash__(self) -> int:
        if self._hash is None:
            if not self._weights and self.is_finite and len(law_of(self).num) <= _SHORT:
                self._weights = self.weights()
            self._hash = hash(tuple(self._weights.items()) if self._weights else law_of(self))
        return self._hash

    def __reduce__(self) -> tuple[type[Distribution], tuple[Law]]:
        return Distribution, (law_of(self),)

    # Chances

    def exactly(self, outcome: int) -> Fraction:
        """Return the chance of exactly `outcome`."""
        return to_fraction(law_of(self).weight(self._outcome(outcome)))

    def at_most(self, outcome: int) -> Fraction:
        """Return the chance of `outcome` or less."""
        return to_fraction(law_of(self).mass_below(self._outcome(outcome) + 1))

    def at_least(self, outcome: int) -> Fraction:
        """Return the chance of `outcome` or more."""
        return to_fraction(1 - law_of(self).mass_below(self._outcome(outcome)))

    pmf = exactly
    cdf = at_most

    def chance(self, faces: Faces) -> Fraction:
        """Return the chance of an outcome that is among `faces`, or passes that test."""
        return to_fraction(self._on(faces).mass)

    def _outcome(self, outcome: int) -> int:
        if isinstance(outcome, bool) and not is_yes_or_no(self):
            warn_reading(f"{outcome} is read as the outcome {outcome:d}. {EQUALS}")
        return whole(outcome, "an outcome")

    def pmfs(self, low: int, high: int) -> list[Fraction]:
        """Return the chance of each outcome from `low` to `high`, both included."""
        weights, scale = law_of(self).numerators(whole(low, "an outcome"), whole(high, "an outcome"))
        return [to_fraction(fmpq(weight, scale)) for weight in weights]

    def floats(self, low: int, high: int) -> list[float]:
        """Return `pmfs(low, high)` rounded to floats, which is quicker, for drawing."""
        weights, scale = law_of(self).numerators(whole(low, "an outcome"), whole(high, "an outcome"))
        divisor = int(scale)
        return [int(weight) / divisor for weight in weights]

    def weights(self) -> dict[int, int]:
        """Return each outcome of a finite distribution, lowest first, with its whole-number weight."""
        if self._weights:
            return dict(self._weights)
        if not self.is_finite:
            raise OutOfReach(
                "there is no way to go through every outcome of a die with an endless tail. Name its ranges "
                "with bands, or cap it first: lowest(x, 20) counts all above 20 as 20, and highest(x, 0) all "
                "below 0 as 0."
            )
        return law_of(self).weights()

    # Summaries

    def mean(self) -> Fraction:
        """Return the mean."""
        return self._moments[0]() if self._moments else to_fraction(law_of(self).mean_and_variance[0])

    def var(self) -> Fraction:
        """Return the variance."""
        return self._moments[1]() if self._moments else to_fraction(law_of(self).mean_and_variance[1])

    def min(self) -> int | None:
        """Return the lowest outcome, or None if the lower tail is endless."""
        law = law_of(self)
        return law.shift if law.ends_below else None

    def max(self) -> int | None:
        """Return the highest outcome, or None if the upper tail is endless."""
        law = law_of(self)
        return law.top if law.ends_above else None

    @property
    def is_finite(self) -> bool:
        """Whether there is both a lowest and a highest outcome."""
        return self._weights is not None or law_of(self).is_finite

    def quantile(self, share: float | Fraction) -> int:
        """Return the lowest outcome with at least `share` of the chance at or below it; 0.5 is the median."""
        wanted = as_share(share)
        if wanted in (0, 1):
            end = self.max() if wanted else self.min()
            if end is None:
                raise OddsbookError(f"there is no quantile at {wanted}, because that tail is endless.")
            return end
        law = law_of(self)
        target = to_fmpq(wanted)
        low = high = math.floor(self.mean())
        step = 1 + math.isqrt(int(self.var())) // 2
        while law.has_below(low, target):
            high = low
            low -= step
            step += step // 2 + 1
        while not law.has_below(high + 1, target):
            low = high
            high += step
            step += step // 2 + 1
        while low < high:  # The module bisect stops at 2**63.
            middle = (low + high) // 2
            low, high = (low, middle) if law.has_below(middle + 1, target) else (middle + 1, high)
        return low

    def span(self, tail: float | Fraction = 1e-4) -> tuple[int, int]:
        """Return the lowest and highest outcomes; on an endless side, one with at most `tail` beyond it."""
        low = self.min()
        high = self.max()
        share = as_fraction(tail, "a tail's share")
        return (
            self.quantile(share) if low is None else low,
            self.quantile(1 - share) if high is None else high,
        )

    def mode(self) -> int:
        """Return the likeliest outcome, the lowest of them if several tie."""
        law = law_of(self)
        tail = Fraction(1, 8)
        while True:
            low, high = self.span(tail)
            weights, scale = law.numerators(low, high)
            best = to_fraction(fmpq(max(weights), scale))
            if law.is_finite or best > tail:  # Nothing left out can then be as likely.
                return low + weights.index(max(weights))
            tail = best / 2

    def tail(self, side: str = "upper") -> Tail:
        """Return the shape of the endless upper or lower tail: its ratio, power, period and formula.

        A side that ends is refused.
        """
        return Tail(law_of(self), side)

    # Arithmetic

    @follows_hands
    def __add__(self, other: Distribution | int) -> Distribution:
        if _is_table(other):
            return NotImplemented
        y = _operand(other)
        return _derive(
            (self, y),
            lambda: law_of(self) * law_of(y),
            lambda: self.mean() + y.mean(),
            lambda: self.var() + y.var(),
        )

    __radd__ = __add__

    @follows_hands
    def __neg__(self) -> Distribution:
        return _derive((self,), lambda: law_of(self).stretched(-1), lambda: -self.mean(), self.var)

    def __sub__(self, other: Distribution | int) -> Distribution:
        return NotImplemented if _is_table(other) else self + -_operand(other)

    def __rsub__(self, other: int) -> Distribution:
        return (-self).__add__(other)

    @follows_hands
    def __mul__(self, other: Distribution | int) -> Distribution:
        if _is_table(other):
            return NotImplemented
        y = _operand(other)
        return _derive(
            (self, y),
            lambda: operations.product(law_of(self), law_of(y)),
            lambda: self.mean() * y.mean(),
            lambda: self.var() * (y.var() + y.mean() ** 2) + y.var() * self.mean() ** 2,
        )

    __rmul__ = __mul__

    @follows_hands
    def __floordiv__(self, other: Distribution | int) -> Distribution:
        return Distribution(operations.quotient(law_of(self), law_of(_operand(other))))

    def __rfloordiv__(self, other: int) -> Distribution:
        return _operand(other) // self

    @follows_hands
    def __abs__(self) -> Distribution:
        law = law_of(self)
        return Distribution(law.part(0, None) + law.part(None, -1).stretched(-1))

    @follows_hands
    def __matmul__(self, other: Distribution | int) -> Distribution:
        fewest = self.min()
        if fewest is None or fewest < 0:
            raise OddsbookError("the number of dice to add up cannot be negative, and here it can be.")
        if _is_table(other):
            return NotImplemented
        each = _operand(other)
        # An endless count of dice with faces of both signs has exact moments, but seldom exact chances.
        two_way = not self.is_finite and each.cdf(-1) > 0 and each.at_least(1) > 0
        return _derive(
            (each,),
            lambda: operations.random_sum(law_of(self), law_of(each)),
            lambda: self.mean() * each.mean(),
            lambda: self.mean() * each.var() + self.var() * each.mean() ** 2,
            defer=two_way,
        )

    def __rmatmul__(self, other: int) -> Distribution:
        return _operand(other) @ self

    # New dice from old

    @follows_hands
    def explode(self, on: Faces | None = None) -> Distribution:
        """Return the die that is thrown again and added, without limit, on its top face or those `on`."""
        if on is None and (on := self.max()) is None:
            raise OddsbookError("this die has no top face to explode on, because its upper tail is endless.")
        law = law_of(self)
        again = self._on(on)
        if again.mass == 1:
            raise OddsbookError("this explosion never stops, because every face of the die explodes.")
        return Distribution((law - again) / (UNIT - again))

    @follows_hands
    def reroll(self, faces: Faces, once: bool = False) -> Distribution:
        """Return the die that is thrown afresh on `faces`: until it shows another face, or just `once`."""
        check_once(once)
        law = law_of(self)
        again = self._on(faces)
        if once:
            return Distribution(law - again + law.scaled(again.mass))
        return _rescaled(law - again, "this reroll never stops, because every face of the die is rerolled.")

    @follows_hands
    def given(self, faces: Faces) -> Distribution:
        """Return the distribution once it is known that the outcome is among `faces`, or passes that test."""
        return _rescaled(self._on(faces), "nothing can be given that, because it never happens.")

    @follows_hands
    def between(self, low: int | None = None, high: int | None = None) -> Distribution:
        """Return the distribution given an outcome from `low` to `high`. An end left as None stays open.

        The other throws are discarded. To cap a die, use `lowest` or `highest` with a number.
        """
        low, high = (end if end is None else whole(end, "an outcome") for end in (low, high))
        return _rescaled(law_of(self).part(low, high), "no outcome lies in that range.")

    def _on(self, faces: Faces) -> Law:
        """Return the part of the law that lies on `faces`."""
        law = law_of(self)
        if isinstance(faces, range) and faces.step == 1:
            return law.part(faces.start, faces.stop - 1) if faces else NOTHING
        return Law.of({face: weight for face in listed_faces(self, faces) if (weight := law.weight(face))})

    # Other forms

    def table(self, low: int | None = None, high: int | None = None) -> pd.DataFrame:
        """Return a row for each outcome: its `fraction`, and as floats `exactly`, `at least` and `at most`.

        An endless tail is listed as far as `span()` unless `low` or `high` says otherwise. The two cumulative
        columns always count the whole tail.
        """
        low = self.span()[0] if low is None else whole(low, "the lowest outcome of a table")
        high = self.span()[1] if high is None else whole(high, "the highest outcome of a table")
        law = law_of(self)
        part = law.part(low, high)
        before = law.mass_below(low)
        scale = math.lcm(int(part.num.denom()), int(before.q))
        factor = scale // int(part.num.denom())
        weights = part.weights()
        return table_of(weights, [w * factor for w in weights.values()], scale, int(before * scale))

    def generating_function(self, z: sympy.Symbol | None = None) -> sympy.Expr:
        """Return the sum of `pmf(k) * z**k` over all outcomes, in closed form, in `sympy.Symbol("z")`."""
        import sympy

        z = sympy.Symbol("z") if z is None else z
        if not isinstance(z, sympy.Expr | int | float | complex | Fraction):
            raise OddsbookError(f"the variable must be a SymPy symbol, such as Symbol('t'), not {quoted(z)}.")

        law = law_of(self)
        if law.is_finite:
            return written(law.num, z, law.shift)
        inner = reverse(law.down)
        num = law.num * law.up.denom() * inner.denom()
        below = written(law.up.numer(), z) * written(inner.numer(), z)
        return z ** (law.shift + inner.degree()) * written(num.numer(), z) / below / int(num.denom())

    def to_scipy(self) -> Any:
        """Return the same distribution as a frozen `scipy.stats` one, endless tails included."""
        import numpy as np
        from scipy.stats import rv_discrete

        def each(function: Any) -> Any:
            return staticmethod(np.vectorize(lambda value: float(function(value)), otypes=[float]))

        class Exact(rv_discrete):
            _pmf = each(lambda k: self.pmf(int(k)))
            _cdf = each(lambda k: self.cdf(math.floor(k)))
            _sf = each(lambda k: self.at_least(math.floor(k) + 1))
            _ppf = each(self.quantile)

            def _stats(_) -> tuple[float, float, None, None]:
                return float(self.mean()), float(self.var()), None, None

            def _rvs(_, size: Any = None, random_state: Any = None) -> np.ndarray:
                return self._invert(np.asarray(random_state.random(size)))

        low = self.min()
        high = self.max()
        ends = {"a": -np.inf if low is None else low, "b": np.inf if high is None else high}
        return Exact(name="oddsbook", shapes="", **ends)()

    def sample(self, size: int, seed: int | None = None) -> np.ndarray:
        """Return `size` outcomes drawn from the exact chances. To check those by play, use `simulate`."""
        return self._invert(random_shares(size, seed))

    def _invert(self, shares: np.ndarray) -> np.ndarray:
        """Return the quantile at each share. The few far into an endless tail are found one by one."""
        import numpy as np

        low, high = self.span()
        for end in (low, high):
            whole(end, "an outcome in a NumPy array", -(2**62), 2**62)
        edges = float(self.cdf(low - 1)) + np.cumsum([0, *self.floats(low, high)])
        flat = shares.ravel()
        outcomes = low - 1 + np.searchsorted(edges, flat, side="right")
        for i in np.flatnonzero((outcomes < low) | (outcomes > high)):
            outcomes[i] = self.quantile(Fraction(max(flat[i], 2.0**-54)))
        return outcomes.reshape(shares.shape)

    def _rows(self) -> list[tuple[str, Fraction]]:
        """Return a screenful of labelled chances that add up to 1, grouping outcomes if there are more."""
        starts, step = screenful([self], ROWS, Fraction(1, 500))
        if step > 1:  # Rather than group outcomes, leave out more of the tails.
            starts, step = screenful([self], ROWS, Fraction(1, 100))
        lowest = self.min()
        highest = self.max()
        rows = [(f"{label(starts[0] - 1)} or less", self.at_most(starts[0] - 1))]
        for start in starts:
            first = start if lowest is None else max(start, lowest)
            last = start + step - 1 if highest is None else min(start + step - 1, highest)
            name = label(first) if first == last else f"{label(first)} to {label(last)}"
            rows.append((name, self.at_most(last) - self.at_most(first - 1)))
        rows.append((f"{label(starts[-1] + step)} or more", self.at_least(starts[-1] + step)))
        return [(name, chance) for name, chance in rows if chance]


def distribution_of(weights: dict[int, int]) -> Distribution:
    """Return the die with these positive weights.

    A short one puts off building its law, since a rule with a die for each state only lists the faces.
    """
    outcomes = sorted(weights)
    if outcomes[-1] - outcomes[0] >= _SHORT:
        return Distribution(_finite_law(weights))
    common = math.gcd(*weights.values())
    lowest_terms = {outcome: weights[outcome] // common for outcome in outcomes}
    x = Distribution(partial(_finite_law, lowest_terms))
    x._weights = lowest_terms
    return x


def _finite_law(weights: dict[int, int]) -> Law:
    return Law.of(weights, sum(weights.values()))


def law_of(x: Distribution) -> Law:
    """Return the law behind a distribution, building it now if that was put off."""
    if not isinstance(x._law, Law):
        x._law = x._law()
        x._moments = None
    return x._law


def as_distribution(value: object, name: str = "a die") -> Distribution:
    """Return a Distribution as it is, and a whole number as the distribution that always gives it."""
    if isinstance(value, Distribution):
        return value
    if isinstance(value, numbers.Number):
        return Distribution(certain(whole(value, "a number used with dice")))
    if _is_table(value):
        raise OddsbookError(
            f"{name} must be a Distribution here, not a Chances. Turn its outcomes into numbers with map or "
            "marginal, or use apply."
        )
    raise OddsbookError(f"{name} must be a Distribution, such as d(6) or dice('3d6'), not {quoted(value)}.")


def listed_faces(x: Distribution, faces: Faces) -> set[int]:
    """Return the numbers that `faces` stands for. A test is tried on the faces of `x`."""
    if callable(faces):
        if not x.is_finite:
            raise OutOfReach(
                "a test cannot be tried on every face of an endless die. Give the faces, or use bounds, as "
                "at_least does, or bands."
            )
        return picked(x.weights(), faces)
    ends = [2 if end is None else end for end in (x.min(), x.max())]  # They show whether True can be a face.
    return {whole(face, "a face") for face in as_list(ends, faces)}


def _is_table(value: object) -> bool:
    """Say whether `value` is a `Chances`, whose own operators then do the work."""
    return isinstance(value, Odds) and not isinstance(value, Distribution)


def as_fraction(value: Any, name: str) -> Fraction:
    """Return a weight or a chance as a fraction. A float stands for the simple fraction that rounds to it.

    >>> as_fraction(0.1, "a weight"), as_fraction(5 / 6, "a weight")
    (Fraction(1, 10), Fraction(5, 6))
    """
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not isinstance(value, numbers.Real | Decimal) or not math.isfinite(value):
        raise OddsbookError(f"{name} must be a finite number, not {quoted(value)}.")
    written = Fraction(str(value))
    simple = written.limit_denominator(10**6)
    return simple if float(simple) == float(written) else written


def as_share(share: Any) -> Fraction:
    """Return the share that a quantile asks for."""
    if not 0 <= (wanted := as_fraction(share, "a quantile's share")) <= 1:
        raise OddsbookError(f"a quantile's share must be from 0 to 1, not {quoted(share)}.")
    return wanted


def _operand(value: object) -> Distribution:
    if isinstance(value, bool):
        warn_reading(f"{value} is read as {value:d}. {EQUALS} For a flag of your own, write int(flag).")
    return as_distribution(value, "an operand that is not a whole number")


def _derive(
    parts: tuple[Distribution, ...], build: Callable[[], Law], mean: Moment, var: Moment, defer: bool = False
) -> Distribution:
    """Build a result now, unless one of its parts is still known only by its mean and variance."""
    if defer or any(part._moments for part in parts):
        return Distribution(build, (mean, var))
    return Distribution(build())


def _rescaled(law: Law, complaint: str) -> Distribution:
    if not law:
        raise OddsbookError(complaint)
    return Distribution(law.scaled(1 / law.mass))
