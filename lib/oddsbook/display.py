"""Exact numbers as a reader wants them: a percentage, and a fraction short enough to read."""

import math
from collections.abc import Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from numbers import Rational, Real

from oddsbook.errors import OddsbookError, quoted, whole

__all__ = ["chance", "fraction", "full_fraction", "number", "percent"]

_READABLE_DIGITS = 20


def _exact(value: object) -> Fraction:
    if isinstance(value, Fraction):  # Rebuilding a long one would cost a gcd.
        return value
    if not isinstance(value, Rational):
        raise OddsbookError(f"this takes a Fraction or a whole number, not {quoted(value)}.")
    return Fraction(int(value.numerator), int(value.denominator))


def _real(value: object) -> Fraction:
    if isinstance(value, Rational):
        return _exact(value)
    if not isinstance(value, Real | Decimal) or not math.isfinite(value):
        raise OddsbookError(f"a percentage needs a finite number, not {quoted(value)}.")
    return Fraction(value if isinstance(value, Decimal) else float(value))


def _digits(value: int) -> str:
    """Shorten a long integer to its ends and its length, without ever printing it whole."""
    size = abs(value)
    if size < 10**_READABLE_DIGITS:
        return str(value)
    cut = int(math.log10(size)) - 6
    head = str(size // 10**cut)
    return f"{'-' if value < 0 else ''}{head[:4]}…{size % 1000:03d} ({len(head) + cut:,} digits)"


def fraction(value: Fraction | int) -> str:
    """Return a fraction as text, with the middle of a long numerator or denominator left out.

    >>> fraction(Fraction(1, 33)), fraction(Fraction(1, 6**30))
    ('1/33', '1/2210…776 (24 digits)')
    """
    value = _exact(value)
    top = _digits(value.numerator)
    return top if value.denominator == 1 else f"{top}/{_digits(value.denominator)}"


def is_readable(value: Fraction | int) -> bool:
    """Say whether a fraction is short enough to show whole. Beside a percentage, a longer one is left out."""
    value = _exact(value)
    return max(abs(value.numerator), value.denominator) < 10**_READABLE_DIGITS


def full_fraction(value: Fraction | int) -> str:
    """Return every digit of a fraction, even past the length at which `str` refuses."""
    value = _exact(value)
    top = str(Decimal(value.numerator))
    return top if value.denominator == 1 else f"{top}/{Decimal(value.denominator)}"


def _scientific(value: Fraction, digits: int) -> str:
    """Write a non-zero value with an exponent, also where a float would underflow."""
    exponent = math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator))
    with localcontext(Emin=-4 * 10**8, Emax=4 * 10**8):
        return f"{Decimal(float(value / Fraction(10) ** exponent)).scaleb(exponent):.{digits - 1}e}"


def percent(value: Fraction | float, places: int = 2) -> str:
    """Return a chance as a percentage. What is merely rare never shows as 0%, nor merely likely as 100%.

    >>> percent(Fraction(1, 33)), percent(0.00004), percent(Fraction(1, 10**400)), percent(0.9999999)
    ('3.03%', '0.0040%', '1.0e-398%', '>99.99%')
    """
    share = _real(value) * 100
    places = whole(places, "the number of places", 0, 300)
    size = abs(share)
    step = Fraction(1, 10**places)
    if 0 < size < Fraction(1, 10**4) or size > 10**300:
        return _scientific(share, 2) + "%"
    if 0 < size < 10 * step:
        return f"{float(share):.{max(places, 1 - math.floor(math.log10(size)))}f}%"
    if 100 - step / 2 <= share < 100:
        return f">{float(100 - step):.{places}f}%"
    return f"{float(share):.{places}f}%"


def chance(value: Fraction) -> str:
    """Return an exact chance in both forms, or as a percentage alone if the fraction is too long to read.

    >>> chance(Fraction(1, 33)), chance(Fraction(5, 6) ** 30)
    ('1/33 (3.03%)', '0.42%')
    """
    return f"{fraction(value)} ({percent(value)})" if is_readable(value) else percent(value)


def number(value: Fraction | int) -> str:
    """Return an exact quantity with its decimal value.

    >>> number(Fraction(21, 5)), number(Fraction(67, 12)), number(7)
    ('21/5 = 4.2', '67/12 ≈ 5.58333', '7')
    """
    value = _exact(value)
    if value.denominator == 1:
        return fraction(value)
    decimal = f"{float(value):.6g}" if 1e-300 < abs(value) < 1e300 else _scientific(value, 6)
    if not is_readable(value):
        return f"≈ {decimal}"
    return f"{fraction(value)} {'=' if Fraction(decimal) == value else '≈'} {decimal}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the lines of a table, with each column set to the right.

    >>> aligned([("6", "1/6"), ("12", "0")])
    [' 6  1/6', '12    0']
    """
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]
