"""Weights on all the integers, kept as one rational function: the arithmetic behind `Distribution`."""

import math
import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from flint import ctx, fmpq, fmpq_poly, fmpz

from oddsbook.errors import OutOfReach
from oddsbook.exact import power_series as series
from oddsbook.exact import timings
from oddsbook.exact.cost import bits, check_size, check_tail_degree, check_work
from oddsbook.exact.power_series import ONE, ZERO, Series, every, inflate, long_division, reverse

if TYPE_CHECKING:
    import sympy

_PRECISIONS = (256, 2048, 16384)  # In bits.

Term = TypeVar("Term")


class Law:
    """The Laurent series of `z**shift * num(z) / (up(z) * down(1/z))` on the unit circle.

    The coefficient of `z**k` is the weight of outcome `k`. `up` makes the endless upper tail and `down` the
    lower; each starts with 1 and has no root in the unit disc, and both are 1 for a finite die. The weights
    need not add up to 1, so laws can be added, multiplied and scaled like the functions they are. Every law
    is in lowest terms with `num(0) != 0`, so equal laws have equal parts.

    The constructor trusts its arguments; `Law.reduced` tidies them. `Distribution(law)` wraps a law whose
    weights add up to 1, and `law_of(distribution)` unwraps it.

    >>> exploding_d2 = Law.reduced(1, fmpq_poly([1], 2), up=fmpq_poly([2, 0, -1]) / 2)
    >>> exploding_d2.mass, exploding_d2.weight(5)
    (1, 1/8)
    """

    def __init__(self, shift: int, num: fmpq_poly, up: fmpq_poly = ONE, down: fmpq_poly = ONE) -> None:
        self.shift = shift
        self.num = num
        self.up = up
        self.down = down
        self.ends_above: bool = up.is_one()
        self.ends_below: bool = down.is_one()
        self.is_finite = self.ends_above and self.ends_below

    @classmethod
    def reduced(cls, shift: int, num: fmpq_poly, up: fmpq_poly = ONE, down: fmpq_poly = ONE) -> "Law":
        """Return the law with these parts in lowest terms. `up` and `down` may start with any but 0."""
        if num.is_zero():
            return NOTHING
        if not num[0]:
            zeros = next(i for i, c in enumerate(num.numer().coeffs()) if c)
            shift += zeros
            num = num.right_shift(zeros)
        if not up.is_one():
            common = series.gcd(num, up)
            num = num // common
            up = up // common
            num = num / up[0]
            up = up / up[0]
        if not down.is_one():
            common = series.gcd(num, reverse(down))
            shift += common.degree()
            num = num // common
            down = down // reverse(common)
            num = num / down[0]
            down = down / down[0]
        return cls(shift, num, up, down)

    @classmethod
    def of(cls, weights: Mapping[int, Any], over: int | fmpz = 1) -> "Law":
        """Return the finite law with these weights, integers or `fmpq`, each divided by `over`."""
        if not weights:
            return NOTHING
        low = min(weights)
        check_size(max(weights) - low)
        terms = [0] * (max(weights) - low + 1)
        for outcome, weight in weights.items():
            terms[outcome - low] = weight
        return cls.reduced(low, fmpq_poly(terms) / over)

    # What it is

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Law) and self.shift == other.shift and self.polys == other.polys

    def __hash__(self) -> int:
        ends = (self.num[0], self.num[len(self.num) // 2], self.num[len(self.num) - 1])
        return hash((self.shift, len(self.num), len(self.up), len(self.down), *((c.p, c.q) for c in ends)))

    def __bool__(self) -> bool:
        return not self.num.is_zero()

    def __reduce__(self) -> tuple[Any, ...]:
        polys = [(list(map(int, poly.numer().coeffs())), int(poly.denom())) for poly in self.polys]
        return _restore, (self.shift, *polys)

    @property
    def polys(self) -> tuple[fmpq_poly, fmpq_poly, fmpq_poly]:
        """The numerator, and the two denominators."""
        return self.num, self.up, self.down

    @property
    def tail_degree(self) -> int:
        """The degree of the two denominators together."""
        return self.up.degree() + self.down.degree()

    @property
    def top(self) -> int:
        """The highest power in the numerator: the highest outcome, unless the upper tail is endless."""
        return self.shift + self.num.degree()

    @property
    def body(self) -> tuple[int, int]:
        """The outcomes beyond which each side is pure tail: zero, or ruled by its denominator alone."""
        return self.shift, self.top

    @cached_property
    def mass(self) -> fmpq:
        """The sum of all the weights."""
        return self.num(1) / (self.up(1) * self.down(1))

    @cached_property
    def mean_and_variance(self) -> tuple[fmpq, fmpq]:
        """Both, for the law scaled to mass 1. They add over the factors, as for independent dice."""
        mean = fmpq(self.shift)
        variance = fmpq(0)
        for poly, direction, power in ((self.num, 1, 1), (self.up, 1, -1), (self.down, -1, -1)):
            slope = poly.derivative()
            first = slope(1) / poly(1)
            second = slope.derivative()(1) / poly(1)
            mean += direction * power * first
            variance += power * (second + first - first * first)
        return mean, variance

    # Arithmetic

    def scaled(self, factor: fmpq | int) -> "Law":
        """Return the law with every weight multiplied by `factor`."""
        return Law(self.shift, self.num * factor, self.up, self.down) if factor else NOTHING

    def shifted(self, amount: int) -> "Law":
        """Return the law with `amount` added to every outcome."""
        return Law(self.shift + amount, self.num, self.up, self.down) if self else self

    def stretched(self, factor: int) -> "Law":
        """Return the law with every outcome multiplied by `factor`, which may be zero or negative."""
        if factor == 0 or not self:
            return UNIT.scaled(self.mass)
        if factor < 0:
            return Law(-self.top, reverse(self.num), self.down, self.up).stretched(-factor)
        check_size(factor * max(poly.degree() for poly in self.polys))
        return Law(self.shift * factor, *(inflate(poly, factor) for poly in self.polys))

    def mapped(self, function: Callable[[int], int]) -> "Law":
        """Return the finite law with `function` applied to every outcome."""
        results: Counter[int] = Counter()
        for outcome, weight in self.weights().items():
            results[function(outcome)] += weight
        return Law.of(results, self.num.denom())

    def replaced(self, die_for: Callable[[int], "Law"]) -> "Law":
        """Return the finite law with a die thrown in the place of each outcome."""
        over = self.num.denom()
        return total(die_for(outcome).scaled(fmpq(ways, over)) for outcome, ways in self.weights().items())

    def over(self, up: fmpq_poly, down: fmpq_poly) -> "Law":
        """Return the finite law that this one becomes when multiplied by multiples of its denominators."""
        lower = down // self.down
        return Law(self.shift - lower.degree(), self.num * (up // self.up) * reverse(lower)) if self else self

    def __add__(self, other: "Law") -> "Law":
        if not (self and other):
            return self or other
        a = self
        b = other
        up = ONE
        down = ONE
        if not (a.is_finite and b.is_finite):
            up = series.lcm(a.up, b.up)
            down = series.lcm(a.down, b.down)
            check_size(len(up) + len(down), bits(up) + bits(down) + bits(a.num) + bits(b.num))
            a = a.over(up, down)
            b = b.over(up, down)
        low = min(a.shift, b.shift)
        check_size(max(a.top, b.top) - low)
        return Law.reduced(low, a.num.left_shift(a.shift - low) + b.num.left_shift(b.shift - low), up, down)

    def __sub__(self, other: "Law") -> "Law":
        return self + other.scaled(-1)

    def __mul__(self, other: "Law") -> "Law":
        if not (self and other):
            return NOTHING
        if other.is_finite and len(other.num) == 1:
            return Law(self.shift + other.shift, self.num * other.num, self.up, self.down)
        check_size(self.num.degree() + other.num.degree(), bits(self.num) + bits(other.num))
        if self.is_finite and other.is_finite:
            return Law(self.shift + other.shift, self.num * other.num)
        for mine, theirs in ((self.up, other.up), (self.down, other.down)):
            check_size(mine.degree() + theirs.degree(), bits(mine) + bits(theirs))
        return Law.reduced(self.shift + other.shift, *map(mul, self.polys, other.polys))

    def check_power(self, count: int) -> None:
        """Refuse now if the sum of `count` of these would be past the limits."""
        for poly in self.polys:
            check_size(count * poly.degree(), min(count, 10**18) * bits(poly))

    def __pow__(self, count: int) -> "Law":
        if count == 1:
            return self
        self.check_power(count)
        return Law(self.shift * count, *(p if p.is_one() else p**count for p in self.polys))

    def __truediv__(self, other: "Law") -> "Law":
        """Divide by a law that does not wind round 0 on the unit circle, as `1 - q` with `q.mass < 1`."""
        top = self * Law(-other.down.degree(), other.up * reverse(other.down))
        shift = top.shift - other.shift
        # Such a divisor has no root inside the circle if it starts at z**0, and none outside if it ends so.
        if other.ends_below and other.shift == 0:
            return Law.reduced(shift, top.num, top.up * other.num, top.down)
        if other.ends_above and other.top == 0:
            return Law.reduced(top.shift, top.num, top.up, top.down * reverse(other.num))
        common = series.gcd(top.num, other.num)
        up, down = _split_roots(other.num // common)
        return Law.reduced(shift - down.degree(), top.num // common, top.up * up, top.down * down)

    # Single weights

    @cached_property
    def _sides(self) -> tuple[int, Series, Series]:
        """An origin, the weights from it upward, and the weights below it going down."""
        if self.ends_below:
            return self.shift, Series(self.num, self.up), Series(ZERO, ONE)
        if self.ends_above:
            return self.top + 1, Series(ZERO, ONE), Series(reverse(self.num), self.down)
        inner = reverse(self.down)
        degree = self.down.degree()
        step = math.gcd(series.stride(self.up), series.stride(inner))
        a = every(self.up, step)
        b = every(inner, step)
        # The Bezout coefficients are as long as the resultant, and finding them is quadratic in that length.
        length = a.degree() * bits(b) + b.degree() * bits(a)
        check_tail_degree(len(a) + len(b))
        check_work(
            timings.parting_tails(len(a) + len(b), length), "the two endless tails are too intricate to part"
        )
        check_size(len(self.num), length + bits(self.num) + len(self.num) * series.growth(self.down))
        whole, rest = long_division(self.num, inner)
        below = long_division(rest * inflate(a.xgcd(b)[1], step), inner)[1]
        above = whole + long_division(rest - below * self.up, inner)[0]
        falling = reverse(below).left_shift(degree - len(below))
        return self.shift + degree, Series(above, self.up), Series(falling, self.down)

    def weight(self, outcome: int) -> fmpq:
        """Return the weight of one outcome."""
        origin, above, below = self._sides
        return above.term(outcome - origin) if outcome >= origin else below.term(origin - 1 - outcome)

    def mass_below(self, outcome: int) -> fmpq:
        """Return the weight of everything below `outcome`."""
        origin, above, below = self._sides
        return below.total - below.sum_below(origin - outcome) + above.sum_below(outcome - origin)

    def has_below(self, outcome: int, weight: fmpq) -> bool:
        """Say whether at least `weight` lies below `outcome`. Far out, only a near tie needs the fraction."""
        origin, above, below = self._sides
        if above.is_far(outcome - origin) or below.is_far(origin - outcome):
            for precision in _PRECISIONS:
                with ctx.workprec(precision):
                    mass = below.ball_from(origin - outcome) + above.total - above.ball_from(outcome - origin)
                    if mass > weight or mass < weight:  # Neither holds while the ball is too wide to tell.
                        return bool(mass > weight)
        return bool(self.mass_below(outcome) >= weight)

    def window(self, low: int, high: int) -> fmpq_poly:
        """Return the weights from `low` to `high` as the coefficients of a polynomial."""
        check_size(high - low)
        origin, above, below = self._sides
        falling = below.window(origin - 1 - high, origin - low)
        rising = above.window(low - origin, high + 1 - origin)
        return rising + reverse(falling).left_shift(high + 1 - low - len(falling)) if falling else rising

    def numerators(self, low: int, high: int) -> tuple[list[fmpz], fmpz]:
        """Return the weights from `low` to `high` as integers, and the denominator that they share."""
        poly = self.window(low, high)
        return series.padded(poly, high + 1 - low), poly.denom()

    def weights(self) -> dict[int, int]:
        """Return each outcome of a finite law with its weight times `num.denom()`."""
        packed, step = self.num.numer().deflation() if len(self.num) > 1000 else (self.num.numer(), 1)
        return {self.shift + i * step: int(c) for i, c in enumerate(packed.coeffs()) if c}

    def part(self, low: int | None = None, high: int | None = None) -> "Law":
        """Return the law with only its outcomes from `low` to `high`. None leaves that end open."""
        if self.ends_below and (low is None or low < self.shift):
            low = self.shift
        if self.ends_above and (high is None or high > self.top):
            high = self.top
        if low is None:
            return self if high is None else self.stretched(-1).part(-high, None).stretched(-1)
        if high is not None:
            return Law.reduced(low, self.window(low, high)) if low <= high else NOTHING
        length = max(low, self.top) + len(self.up) - low
        return Law.reduced(low, self.window(low, low + length - 1).mul_low(self.up, length), self.up)


NOTHING = Law(0, ZERO)
UNIT = Law(0, ONE)


def certain(outcome: int) -> Law:
    """Return the law of a die that always shows `outcome`."""
    return Law(outcome, ONE)


def added_up(terms: Sequence[Term]) -> Term:
    """Add half to half, which keeps the two sides of each addition alike in size."""
    half = len(terms) // 2
    return added_up(terms[:half]) + added_up(terms[half:]) if half else terms[0]  # type: ignore[operator]


def total(laws: Iterable[Law]) -> Law:
    """Return the sum of any number of laws."""
    return added_up(list(laws) or [NOTHING])


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    """`Fraction` copies a Rational as it stands, which saves a gcd that takes quadratic time."""

    numerator: int
    denominator: int


def to_fraction(value: fmpq) -> Fraction:
    """Return a FLINT rational as a `Fraction`."""
    return Fraction(_LowestTerms(int(value.p), int(value.q)))  # type: ignore[call-overload]


def to_fmpq(value: Fraction | int) -> fmpq:
    """Return a `Fraction` as a FLINT rational."""
    return fmpq(value.numerator, value.denominator)


def to_sympy(value: fmpq) -> "sympy.Rational":
    """Return a FLINT rational as SymPy's."""
    import sympy

    return sympy.Rational(int(value.numerator), int(value.denominator))


def written(poly: fmpq_poly, variable: Any, shift: int = 0) -> "sympy.Expr":
    """Return `variable**shift * poly(variable)` in SymPy."""
    import sympy

    return sympy.Add(*(to_sympy(c) * variable**power for power, c in enumerate(poly.coeffs(), shift) if c))


def _restore(shift: int, *polys: tuple[list[int], int]) -> Law:
    return Law(shift, *(fmpq_poly(*poly) for poly in polys))


def _roots_all_outside(poly: fmpq_poly) -> bool:
    """The Schur-Cohn test (Cohn, 1922)."""
    while poly.degree() > 0:
        ratio = poly.leading_coefficient() / poly[0]
        if abs(ratio) >= 1:
            return False
        poly = poly - reverse(poly) * ratio
        poly = poly / poly[0]
    return True


def _split_roots(poly: fmpq_poly) -> tuple[fmpq_poly, fmpq_poly]:
    """Return `up` and `down` with `poly == up * reverse(down)`, neither with a root in the unit disc."""
    check_tail_degree(4 * poly.degree())
    content, factors = poly.factor()
    up = ONE * content
    down = ONE
    for factor, power in factors:
        if _roots_all_outside(factor):
            up *= factor**power
        elif _roots_all_outside(reverse(factor)):
            down *= reverse(factor) ** power
        else:
            raise OutOfReach(
                "this total can move both up and down without end, and the chances of its outcomes are "
                "irrational, so no fraction gives them."
            )
    return up, down
