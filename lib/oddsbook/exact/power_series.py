"""The terms of one rational power series, near its start or far out."""

import math
from functools import cached_property
from itertools import accumulate
from operator import mul

import flint
from flint import fmpq, fmpq_poly, fmpz, fmpz_poly, nmod_poly

from oddsbook.errors import OutOfReach
from oddsbook.exact.cost import bits, check_size
from oddsbook.limits import MAX_BITS, MAX_FRACTION_BITS

ONE = fmpq_poly([1])
ZERO = fmpq_poly([])

_FAR_BITS = 20_000
_PRIME = 2**31 - 1  # It must fit a machine word, which in a web page has 32 bits.


def reverse(poly: fmpq_poly) -> fmpq_poly:
    """Return `z**degree * poly(1/z)`."""
    return fmpq_poly(poly.numer().coeffs()[::-1], poly.denom())


def inflate(poly: fmpq_poly, step: int) -> fmpq_poly:
    """Return `poly(z**step)`."""
    return poly if step == 1 or len(poly) == 1 else fmpq_poly(poly.numer().inflate(step), poly.denom())


def every(poly: fmpq_poly, step: int, first: int = 0) -> fmpq_poly:
    """Return the polynomial made of every `step`-th coefficient of `poly`."""
    return fmpq_poly(poly.numer().coeffs()[first::step], poly.denom())


def padded(poly: fmpq_poly, length: int) -> list[fmpz]:
    """Return the coefficients of the numerator, followed by zeros up to this length."""
    return poly.numer().coeffs() + [fmpz(0)] * max(length - len(poly), 0)


def stride(poly: fmpq_poly) -> int:
    """Return the largest `step` for which `poly` is a polynomial in `z**step`."""
    return poly.deflation()[1]


def gcd(a: fmpq_poly, b: fmpq_poly) -> fmpq_poly:
    """Return the monic greatest common divisor.

    It is usually 1, which one prime can prove. FLINT's own first guess can cost gigabytes if `a` is long.
    """
    image = nmod_poly(b.numer(), _PRIME)
    if len(image) == len(b) and nmod_poly(a.numer(), _PRIME).gcd(image).degree() == 0:
        return ONE
    return a.gcd(b)


def lcm(a: fmpq_poly, b: fmpq_poly) -> fmpq_poly:
    """Return the least common multiple of two denominators, with constant term 1."""
    if a == b or b.is_one():
        return a
    both = a * (b // gcd(a, b))
    return both / both[0]


def _divide_by_power(num: fmpq_poly, ratio: fmpq, step: int, power: int, terms: int) -> fmpq_poly:
    """Return the first terms of `num / (1 - ratio * z**step)**power`, as for a sum of exploding dice."""
    binomials = accumulate(range(1, -(-terms // step)), lambda c, k: c * (power + k - 1) // k, initial=1)
    inverse = fmpq_poly(fmpz_poly(list(binomials)))
    scale = fmpq_poly([0, ratio])
    if step == 1:  # The product is quicker while the long powers of the ratio are left out of it.
        return num.truncate(terms)(fmpq_poly([0, 1 / ratio])).mul_low(inverse, terms)(scale)
    return num.mul_low(inflate(inverse(scale), step), terms)


def growth(den: fmpq_poly) -> float:
    """Return about how many bits each term of a series with this denominator gains over the one before."""
    return max((math.log2(int(c.q)) / i for i, c in enumerate(den.coeffs()) if i and c), default=0)


def divide(num: fmpq_poly, den: fmpq_poly, terms: int) -> fmpq_poly:
    """Return the first `terms` terms of `num / den`, by Newton's iteration. `den` starts with 1."""
    if den.is_one():
        return num.truncate(terms)
    den, step = den.deflation()
    wanted = -(-terms // step)
    power = den.degree()
    ratio = -den[1] / power
    if den[power] == (-ratio) ** power and den == fmpq_poly([1, -ratio]) ** power:
        return _divide_by_power(num, ratio, step, power, terms)
    inverse = ONE
    known = 1
    for halvings in reversed(range((wanted - 1).bit_length())):
        length = -(-wanted >> halvings)
        error = den.mul_low(inverse, length).right_shift(known)
        inverse -= inverse.mul_low(error, length - known).left_shift(known)
        known = length
    return num.mul_low(inflate(inverse, step), terms)


def long_division(num: fmpq_poly, monic: fmpq_poly) -> tuple[fmpq_poly, fmpq_poly]:
    """Return the quotient and the remainder. FLINT's `divmod` takes cubic time when `num` is long."""
    terms = len(num) - monic.degree()
    if terms <= 0:
        return ZERO, num
    backwards = divide(reverse(num), reverse(monic), terms)
    quotient = reverse(backwards).left_shift(terms - len(backwards))
    return quotient, num - quotient * monic


def _far_term(num: fmpq_poly, den: fmpq_poly, index: int) -> fmpq:
    """Return one term of `num / den` without those before it: the halving of Bostan and Mori (2021)."""
    while index:
        mirror = fmpq_poly([-c if i % 2 else c for i, c in enumerate(den.numer().coeffs())], den.denom())
        num = every(num.mul_low(mirror, index + 1), 2, index % 2)
        den = every(den.mul_low(mirror, index + 1), 2)
        index //= 2
    return num[0]


class Series:
    """The power series `num / den`, where `den` starts with 1 and has no root in the unit disc.

    Terms already expanded are kept, so asking for one outcome after another is cheap.
    """

    def __init__(self, num: fmpq_poly, den: fmpq_poly) -> None:
        self.num = num
        self.den = den
        self._finite = den.is_one()
        self._expanded: tuple[int, fmpq_poly] = (len(num), num) if self._finite else (0, ZERO)
        self._sums: tuple[list[fmpz], fmpz] = ([], fmpz(1))

    @cached_property
    def total(self) -> fmpq:
        """The sum of all the terms."""
        return self.num(1) / self.den(1)

    @cached_property
    def _growth(self) -> float:
        return growth(self.den)

    def _bits_at(self, index: int) -> float:
        return bits(self.num) + min(index, 10**18) * self._growth

    def head(self, terms: int) -> fmpq_poly:
        """Return a polynomial that holds at least the first `terms` terms."""
        known, poly = self._expanded
        if terms > known and not self._finite:
            check_size(terms, self._bits_at(terms))
            roomy = max(terms, known * 3 // 2, 32)
            terms = roomy if roomy * self._bits_at(roomy) < MAX_BITS / 8 else terms
            poly = divide(self.num, self.den, terms)
            self._expanded = terms, poly
        return poly

    def _is_near(self, index: int) -> bool:
        """Say whether to expand up to `index`, or else to jump there; refuse if neither can be done."""
        if index < self._expanded[0]:
            return True
        size = self._bits_at(index)
        if index <= 256 + 8 * (len(self.num) + len(self.den)) and index * size <= MAX_BITS:
            return True
        if size > MAX_FRACTION_BITS:
            raise OutOfReach(
                f"an outcome so far into the tail has a chance of more than {MAX_FRACTION_BITS * 3 // 10:,} "
                "digits, which is the limit."
            )
        check_size(4 * len(self.den), size)
        return False

    def term(self, index: int) -> fmpq:
        """Return the coefficient of `z**index`."""
        if index < 0 or (self._finite and index >= len(self.num)):
            return fmpq(0)
        if self._is_near(index):
            return self.head(index + 1)[index]
        return _far_term(self.num, self.den, index)

    def sum_below(self, index: int) -> fmpq:
        """Return the sum of the terms before `z**index`."""
        if index <= 0:
            return fmpq(0)
        if self._finite and index >= len(self.num):
            return self.total
        if not self._is_near(index - 1):
            return _far_term(self.num, self.den * fmpq_poly([1, -1]), index - 1)
        sums, scale = self._sums
        if index > len(sums):
            poly = self.head(index)
            sums, scale = self._sums = list(accumulate(poly.numer().coeffs())), poly.denom()
        return fmpq(sums[min(index, len(sums)) - 1], scale) if sums else fmpq(0)

    def is_far(self, index: int) -> bool:
        """Say whether the fractions at `index` are so long that balls are much quicker."""
        is_in_the_tail = not self._finite and index > 2 * (len(self.num) + len(self.den))
        return is_in_the_tail and self._bits_at(index) > _FAR_BITS

    def ball_from(self, index: int) -> "flint.arb":
        """Return a ball that holds the sum of the terms from `z**index` on, at the working precision.

        Past the numerator these sums obey the recurrence of the terms. So one far out is a combination of a
        few near ones, by a power of x modulo the recurrence's polynomial (Fiduccia, 1985).
        """
        if not self.is_far(index):
            return flint.arb(self.total - self.sum_below(index))
        first = len(self.num)
        modulus = flint.arb_poly(reverse(self.den))
        power = flint.arb_poly([1])
        for bit in f"{index - first:b}":
            power = (power * power).left_shift(int(bit)) % modulus
        near = (self.total - self.sum_below(first + place) for place in range(len(power)))
        return sum(map(mul, power.coeffs(), near), flint.arb(0))

    def window(self, start: int, stop: int) -> fmpq_poly:
        """Return the terms in `range(start, stop)`, as a polynomial whose constant is the one at `start`."""
        if self._finite:
            stop = min(stop, len(self.num))
        if stop <= max(start, 0):
            return ZERO
        poly = self.head(stop).truncate(stop)
        return poly.right_shift(start) if start >= 0 else poly.left_shift(-start)
