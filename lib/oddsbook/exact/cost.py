"""The limits of exact arithmetic, checked from an estimate before the work is done."""

import math
from collections import Counter
from collections.abc import Iterable

from flint import fmpq_poly, fmpz_poly

from oddsbook.errors import OutOfReach
from oddsbook.limits import MAX_BITS, MAX_PAIRS, MAX_POOL_SECONDS, MAX_SECONDS, MAX_SPAN, MAX_TAIL_DEGREE


def bits(poly: fmpq_poly) -> float:
    """Return roughly how many bits one coefficient of `poly` takes."""
    if poly.is_one():  # As both denominators of a finite die are.
        return 0
    return max(math.log2(int(poly.denom())), poly.numer().height_bits() - 1)


def multisets(faces: int, dice: int) -> int:
    """Return how many hands so many dice can make, or some number past every limit if that is enormous."""
    return math.comb(faces + dice - 1, min(dice, faces - 1, 40))


def selections(copies: Iterable[int], length: int) -> fmpz_poly:
    """Return how many different selections there are of each size below `length`, as coefficients.

    They are made from so many `copies` of each kind of thing.
    """
    ways = fmpz_poly([1])
    for number, kinds in Counter(copies).items():
        ways = ways.mul_low(fmpz_poly([1] * min(number + 1, length)).pow_trunc(kinds, length), length)
    return ways


def check_size(span: int, bits_each: float = 0) -> None:
    """Refuse a result that spreads over `span` outcomes with fractions of `bits_each`."""
    if span > MAX_SPAN:
        raise OutOfReach(
            f"the exact answer spreads over more than {MAX_SPAN:,} outcomes, which is the limit."
        )
    if span * bits_each > MAX_BITS:
        raise OutOfReach(
            f"the exact answer needs about {span * bits_each / 8e6:,.0f} MB of fractions, "
            f"and the limit is {MAX_BITS // 8_000_000} MB."
        )


def check_pairs(x: int, y: int) -> None:
    """Refuse to go through every pair of outcomes of two dice that have so many."""
    if x * y > MAX_PAIRS:
        raise OutOfReach(f"these two dice have {x * y:,} pairs of outcomes, and the limit is {MAX_PAIRS:,}.")


def check_tail_degree(degree: int) -> None:
    """Refuse to work on an endless tail whose recurrence has this many terms."""
    if degree > MAX_TAIL_DEGREE:
        raise OutOfReach(
            f"the endless tail of the exact answer has degree {degree:,}; the limit is {MAX_TAIL_DEGREE:,}."
        )


def check_work(seconds: float, cause: str) -> None:
    """Refuse one step, such as solving a rule, that is estimated to take too long."""
    if seconds > MAX_SECONDS:
        raise OutOfReach(f"{cause}: it would pass the limit of about {MAX_SECONDS} seconds of work.")


def check_seconds(seconds: float) -> None:
    """Refuse a pool, or a whole expression, that is estimated to take too long."""
    if seconds > MAX_POOL_SECONDS:
        raise OutOfReach(
            f"an exact answer would take longer than the limit of about {MAX_POOL_SECONDS} seconds."
        )
