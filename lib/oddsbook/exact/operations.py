"""Operations on laws that are not a sum or a product of their generating functions.

In a random sum, a product or a quotient, one outcome says what to do with another die. The highest of two
laws, and division by a number, work outcome by outcome. Their results have denominators that can be written
down beforehand (Stanley, Enumerative Combinatorics 1, section 4.2), and enough of the weights then fix the
numerator, with nothing cut off.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import accumulate
from operator import mul, sub

from flint import fmpq, fmpq_poly, fmpz

from oddsbook.errors import OddsbookError, OutOfReach
from oddsbook.exact import timings
from oddsbook.exact.cost import bits, check_pairs, check_size, check_tail_degree, check_work
from oddsbook.exact.generating_function import UNIT, Law
from oddsbook.exact.power_series import ONE, Series, growth, inflate, lcm, padded, reverse


def _substitute(poly: fmpq_poly, law: Law) -> Law:
    """Return `poly(law)`."""
    if law.is_finite and law.shift >= 0:
        return Law.reduced(0, poly(law.num.left_shift(law.shift)) if poly.degree() > 0 else poly)
    half = len(poly) // 2
    if not half:
        return UNIT.scaled(poly[0])
    return _substitute(poly.truncate(half), law) + _substitute(poly.right_shift(half), law) * law**half


def random_sum(count: Law, each: Law) -> Law:
    """Return the sum of `each`, as many as `count` says: one generating function inside the other."""
    most = max(count.num.degree(), count.up.degree())
    if most == 0:
        return each**count.shift
    reach = max(each.top, 0) - min(each.shift, 0) + each.tail_degree
    each.check_power(count.shift)
    size = (count.shift + most) * max(map(bits, each.polys)) + bits(count.num)
    check_size(most * reach + count.shift * each.num.degree(), size)
    check_tail_degree(most * each.tail_degree)
    top = each**count.shift * _substitute(count.num, each)
    return top if count.is_finite else top / _substitute(count.up, each)


def product(x: Law, y: Law) -> Law:
    """Return the law of the product of two independent outcomes."""
    if not y.is_finite or (x.is_finite and len(x.num) < len(y.num)):
        x, y = y, x
    if not y.is_finite:
        raise OutOfReach("the product of two dice that both have an endless tail has no exact form here.")
    if len(y.num) == 1:
        return x.stretched(y.shift)
    corners = [a * b for a in x.body for b in y.body]
    check_size(max(corners) - min(corners), bits(x.num) + bits(y.num))
    factors = y.weights()
    if not x.is_finite:
        check_tail_degree(sum(map(abs, factors)) * x.tail_degree)
        return y.replaced(x.stretched)
    outcomes = x.weights()
    check_pairs(len(outcomes), len(factors))
    products: Counter[int] = Counter()
    for k, w in factors.items():
        for outcome, weight in outcomes.items():
            products[outcome * k] += weight * w
    return Law.of(products, x.num.denom() * y.num.denom())


def quotient(x: Law, y: Law) -> Law:
    """Return the law of `x` divided by an independent `y`, rounded down."""
    if y.weight(0):
        raise OddsbookError("this divides by something that can be 0.")
    if not y.is_finite:
        if not x.is_finite:
            raise OutOfReach(
                "the quotient of two dice that both have an endless tail has no exact form here."
            )
        # Every divisor larger than all of x gives the same quotient, so one of them stands for the rest.
        far = max(map(abs, x.body)) + 1
        beyond = {-far: y.mass_below(1 - far), far: y.mass - y.mass_below(far)}
        y = y.part(1 - far, far - 1) + Law.of(beyond)
    divisors = len(y.weights())
    if x.is_finite:
        check_pairs(len(x.weights()), divisors)
    elif divisors > 1:
        check_tail_degree(4 * divisors * x.tail_degree)
    return y.replaced(partial(floor_divided, x))


def _power_sums(den: fmpq_poly, step: int, count: int) -> list[fmpq]:
    """For `den`, a product of factors `1 - r*z`, return the sums of `r**step`, `r**(2*step)` and so on."""
    sums = Series(-den.derivative(), den).head(step * count)
    return [sums[step * k - 1] for k in range(1, count + 1)]


def _with_power_sums(sums: list[fmpq]) -> fmpq_poly:
    """Return the denominator whose ratios have these power sums, by Newton's identities."""
    terms = [fmpq(1)]
    for k in range(1, len(sums) + 1):
        terms.append(-sum(map(mul, sums, reversed(terms))) / k)
    return fmpq_poly(terms)


def _check_identities(degree: int, bits_each: float) -> None:
    check_tail_degree(degree)
    check_work(
        timings.newtons_identities(degree, bits_each), "the endless tail of this answer is too intricate"
    )


def _distinct_factors(den: fmpq_poly) -> Iterator[tuple[fmpq_poly, int, int]]:
    """Yield each squarefree factor, as `packed`, `step` and `power` in `packed(z**step)**power`."""
    for factor, power in den.factor_squarefree()[1]:
        packed, step = factor.deflation()
        yield packed / packed[0], step, power


def product_denominator(a: fmpq_poly, b: fmpq_poly) -> fmpq_poly:
    """Return a denominator for the termwise product of two series with denominators `a` and `b`."""
    result = ONE
    for f, f_step, f_power in _distinct_factors(a):
        for g, g_step, g_power in _distinct_factors(b):
            step = math.lcm(f_step, g_step)
            degree = f.degree() * g.degree()
            _check_identities(degree, bits(f) * g.degree() + bits(g) * f.degree())
            check_size(degree * step * (f_power + g_power), degree * step)
            f_sums = _power_sums(f, step // f_step, degree)
            g_sums = _power_sums(g, step // g_step, degree)
            products = _with_power_sums(list(map(mul, f_sums, g_sums)))
            distinct = products // products.gcd(products.derivative())
            result = lcm(result, inflate(distinct / distinct[0], step) ** (f_power + g_power - 1))
    return result


def _law_from(
    window: Callable[[int, int], fmpq_poly], low: int, high: int, up: fmpq_poly, down: fmpq_poly
) -> Law:
    """Return the law with these denominators, and the weights that `window` gives for any range.

    Below `low` and above `high` they must be pure tail.
    """
    margin = up.degree() + down.degree()
    low -= margin
    high += margin
    num = window(low, high).mul_low(up * reverse(down), high + 1 - low).right_shift(margin)
    return Law.reduced(low + up.degree(), num, up, down)


def window_of_highest(groups: Iterable[tuple[Law, int]], low: int, high: int) -> fmpq_poly:
    """Return the weights from `low` to `high` of the highest of so many of each die.

    No die is above a value with the product of the chances that each is not.
    """
    check_size(high - low)
    products = [1] * (high + 2 - low)  # For `low - 1`, `low`, ..., `high`.
    scale = fmpz(1)
    for die, count in groups:
        terms = die.window(low, high).left_shift(1) + die.mass_below(low)
        scale *= terms.denom() ** count
        check_size(high - low, scale.bit_length())
        at_most = accumulate(padded(terms, len(products)))
        products = [so_far * weight**count for so_far, weight in zip(products, at_most, strict=True)]
    return fmpq_poly(list(map(sub, products[1:], products)), scale)


def higher(x: Law, y: Law) -> Law:
    """Return the law of the higher of two independent outcomes."""
    for a, b in ((x, y), (y, x)):
        if a.ends_below and b.ends_above and a.shift >= b.top:
            return a.scaled(b.mass)
    up = reduce(lcm, (x.up, y.up, product_denominator(x.up, y.up)))
    down = product_denominator(x.down, y.down)
    floors = [law.shift for law in (x, y) if law.ends_below]
    low = max(floors, default=min(x.shift, y.shift) - 1)
    return _law_from(partial(window_of_highest, [(x, 1), (y, 1)]), low, max(x.top, y.top) + 1, up, down)


def _strided_denominator(den: fmpq_poly, divisor: int) -> fmpq_poly:
    """Return a denominator for every `divisor`-th term of a series with denominator `den`."""
    result = ONE
    for f, step, power in _distinct_factors(den):
        shared = math.gcd(step, divisor)
        _check_identities(f.degree(), bits(f))
        powers = _with_power_sums(_power_sums(f, divisor // shared, f.degree()))
        result = lcm(result, inflate(powers, step // shared) ** power)
    return result


def _check_reach(law: Law, divisor: int) -> None:
    """Refuse now if too much of a tail must be expanded: `divisor` weights for each degree of the result."""
    reach = divisor
    for den in (law.up, law.down):
        factors = _distinct_factors(den)
        reach += max((f.degree() * power * math.lcm(step, divisor) for f, step, power in factors), default=0)
    check_size(reach)
    check_size(reach, reach * max(growth(law.up), growth(law.down)))


def floor_divided(law: Law, divisor: int) -> Law:
    """Return the law with every outcome divided by `divisor`, which is not 0, and rounded down."""
    if divisor < 0:
        return floor_divided(law.stretched(-1), -divisor)
    if law.is_finite:
        return law.mapped(lambda outcome: outcome // divisor)
    _check_reach(law, divisor)
    up = _strided_denominator(law.up, divisor)
    down = _strided_denominator(law.down, divisor)

    def window(low: int, high: int) -> fmpq_poly:
        weights, scale = law.numerators(low * divisor, (high + 1) * divisor - 1)
        return fmpq_poly([sum(weights[i : i + divisor]) for i in range(0, len(weights), divisor)], scale)

    return _law_from(window, law.shift // divisor - 1, law.top // divisor + 1, up, down)
