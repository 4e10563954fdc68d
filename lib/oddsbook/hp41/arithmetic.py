"""The calculator's numbers: ten decimal digits, and the functions that are computed on them.

Every function here returns a result rounded to ten digits, of any size. The processor decides what to do
about overflow. Nothing reads the thread's own decimal context, which a notebook may have changed.
"""

import cmath
import math
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

#: What a register holds: a number, or up to six characters of Alpha data.
Value = Decimal | str

TEN = Context(prec=10, rounding=ROUND_HALF_UP)
#: Wide enough to add or multiply any two values exactly.
EXACT = Context(prec=420, rounding=ROUND_HALF_UP)
#: For intermediate results, which are rounded to ten digits once, at the end.
GUARD = Context(prec=30)

_CUT = Context(prec=10, rounding=ROUND_DOWN)
_ten = TEN.create_decimal_from_float

ZERO = Decimal(0)
ONE = Decimal(1)
PI = Decimal("3.141592654")
LARGEST = Decimal("9.999999999E99")
_TOO_LARGE = Decimal("1E100")

DATA_ERROR = "DATA ERROR"
ALPHA_DATA = "ALPHA DATA"
OUT_OF_RANGE = "OUT OF RANGE"
NONEXISTENT = "NONEXISTENT"


class HPFault(Exception):
    """An error that the calculator shows in its display. It never reaches the caller."""


def numeric(value: Value) -> Decimal:
    """Return `value`, unless it is Alpha data."""
    if isinstance(value, str):
        raise HPFault(ALPHA_DATA)
    return value


def tidy(value: Value) -> Value:
    """Return the same value as Python should print it: 100, not 1E+2 or 100.00."""
    if isinstance(value, str):
        return value
    return Decimal(int(value)) if value.adjusted() < 10 and not fraction(value) else TEN.normalize(value)


def require(condition: bool, fault: str = DATA_ERROR) -> None:
    if not condition:
        raise HPFault(fault)


def integer(x: Decimal) -> Decimal:
    return x.to_integral_value(ROUND_DOWN, TEN)


def fraction(x: Decimal) -> Decimal:
    return TEN.subtract(x, x.to_integral_value(ROUND_DOWN, TEN))


def divide(y: Decimal, x: Decimal) -> Decimal:
    require(x != 0)
    return TEN.divide(y, x)


def modulo(y: Decimal, x: Decimal) -> Decimal:
    if not x:
        return y
    rest = EXACT.remainder(y, x)
    return TEN.add(rest, x) if rest and (rest < 0) != (x < 0) else TEN.plus(rest)


def percent(y: Decimal, x: Decimal) -> Decimal:
    return TEN.scaleb(TEN.multiply(y, x), -2)


def percent_change(y: Decimal, x: Decimal) -> Decimal:
    return TEN.scaleb(divide(EXACT.subtract(x, y), y), 2)


def square_root(x: Decimal) -> Decimal:
    require(x >= 0)
    return TEN.sqrt(x)


def factorial(x: Decimal) -> Decimal:
    require(x >= 0 and not fraction(x))
    return TEN.create_decimal(math.factorial(int(x))) if x < 70 else _TOO_LARGE


def _ln(x: Decimal) -> float:
    """Take the logarithm in floating point, without losing the digits of a value near 1."""
    require(x > 0)
    return math.log1p(EXACT.subtract(x, 1)) if 0.5 < float(x) < 2 else math.log(x)


def ln(x: Decimal) -> Decimal:
    return _ten(_ln(x))


def ln_one_plus(x: Decimal) -> Decimal:
    return ln(EXACT.add(x, 1))


def log(x: Decimal) -> Decimal:
    return _ten(_ln(x) / math.log(10))


def exp(x: Decimal | float) -> Decimal:
    return _ten(math.exp(x)) if x < 231 else _TOO_LARGE


def exp_minus_one(x: Decimal) -> Decimal:
    return _ten(math.expm1(x)) if x < 231 else _TOO_LARGE


def power(y: Decimal, x: Decimal) -> Decimal:
    if not y:
        require(x > 0)
        return ZERO
    whole = not fraction(x)
    require(y > 0 or whole)
    if whole and -400 < x < 400:
        return TEN.plus(GUARD.power(y, x))
    size = exp(float(x) * _ln(y.copy_abs()))
    return size.copy_negate() if y < 0 and int(x) % 2 else size


def _seconds(hms: Decimal) -> Decimal:
    """Read H.MMSSs as a number of seconds."""
    minutes = EXACT.multiply(fraction(hms), 100)
    whole_minutes = EXACT.fma(integer(hms), 60, integer(minutes))
    return EXACT.fma(whole_minutes, 60, EXACT.multiply(fraction(minutes), 100))


def _hms(seconds: Decimal) -> Decimal:
    """Write a number of seconds as H.MMSSs."""
    minutes, rest = EXACT.divmod(seconds, 60)
    hours, minutes = EXACT.divmod(minutes, 60)
    return TEN.add(hours, EXACT.scaleb(EXACT.fma(minutes, 100, rest), -4))


def to_hms(hours: Decimal) -> Decimal:
    return _hms(EXACT.multiply(hours, 3600))


def to_hours(hms: Decimal) -> Decimal:
    return TEN.divide(_seconds(hms), 3600)


def hms_add(y: Decimal, x: Decimal) -> Decimal:
    return _hms(EXACT.add(_seconds(y), _seconds(x)))


def hms_subtract(y: Decimal, x: Decimal) -> Decimal:
    return hms_add(y, x.copy_negate())


def to_octal(x: Decimal) -> Decimal:
    require(not fraction(x) and x.copy_abs() < 8**10)
    return Decimal(f"{int(x):o}")


def from_octal(x: Decimal) -> Decimal:
    digits = str(int(x))
    require(not fraction(x) and x.adjusted() < 10 and not set(digits) & set("89"))
    return Decimal(int(digits, 8))


def count(x: Decimal, direction: int) -> tuple[Decimal, int]:
    """Step a loop control number, iiiii.fffcc. Return it, and its counter less its limit.

    A counter that gains a digit pushes one off the fraction's end. The firmware does not round there.
    """
    tail = fraction(x).copy_abs()
    limit, step = divmod(int(TEN.scaleb(tail, 5)), 100)
    counter = int(x) + direction * (step or 1)
    return _CUT.add(counter, tail.copy_sign(counter)), counter - limit


def deviation(total: Decimal, squares: Decimal, n: Decimal) -> Decimal:
    """Return the sample standard deviation from a sum, a sum of squares and a count."""
    spread = EXACT.subtract(EXACT.multiply(n, squares), EXACT.multiply(total, total))
    pairs = EXACT.multiply(n, EXACT.subtract(n, 1))
    require(pairs != 0)
    return square_root(GUARD.divide(spread, pairs))


# Trigonometry. `right` is a right angle in the current mode. An angle is reduced exactly in decimal before
# floating point sees it, so the sine of 180 degrees is 0.

DEGREES = Decimal(90)
GRADS = Decimal(100)
RADIANS = Decimal("1.57079632679489661923132169163975144209858469968755")


def _direction(angle: Decimal, right: Decimal) -> complex:
    """Return the point of the unit circle at that angle: the cosine, plus i times the sine."""
    rest = EXACT.remainder_near(angle, right)
    quarters = int(EXACT.divide_int(EXACT.subtract(angle, rest), right)) % 4
    return cmath.rect(1, float(rest) / float(right) * math.pi / 2) * 1j**quarters


def _angle(y: Decimal, x: Decimal, right: Decimal) -> Decimal:
    return _ten(math.atan2(y, x) / (math.pi / 2) * float(right))


def _other_side(x: Decimal) -> Decimal:
    require(x.copy_abs() <= 1)
    return GUARD.sqrt(EXACT.subtract(1, EXACT.multiply(x, x)))


def sin(x: Decimal, right: Decimal) -> Decimal:
    return _ten(_direction(x, right).imag)


def cos(x: Decimal, right: Decimal) -> Decimal:
    return _ten(_direction(x, right).real)


def tan(x: Decimal, right: Decimal) -> Decimal:
    point = _direction(x, right)
    return _ten(point.imag / point.real) if point.real else LARGEST


def asin(x: Decimal, right: Decimal) -> Decimal:
    return _angle(x, _other_side(x), right)


def acos(x: Decimal, right: Decimal) -> Decimal:
    return _angle(_other_side(x), x, right)


def atan(x: Decimal, right: Decimal) -> Decimal:
    return _angle(x, ONE, right)


def to_rectangular(angle: Decimal, radius: Decimal, right: Decimal) -> tuple[Decimal, Decimal]:
    """Return y, then x."""
    point = _direction(angle, right)
    sine, cosine = map(Decimal.from_float, (point.imag, point.real))
    return TEN.multiply(radius, sine), TEN.multiply(radius, cosine)


def to_polar(y: Decimal, x: Decimal, right: Decimal) -> tuple[Decimal, Decimal]:
    """Return the angle, then the radius."""
    return _angle(y, x, right), TEN.sqrt(GUARD.fma(x, x, GUARD.multiply(y, y)))


def to_radians(x: Decimal) -> Decimal:
    return TEN.divide(EXACT.multiply(x, RADIANS), DEGREES)


def to_degrees(x: Decimal) -> Decimal:
    return TEN.divide(EXACT.multiply(x, DEGREES), RADIANS)
