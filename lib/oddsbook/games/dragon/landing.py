"""The exact chance that the running total lands on a target, and the target where that is best."""

import math
from collections.abc import Callable
from fractions import Fraction

from flint import arb, ctx, fmpq, fmpq_poly, fmpz

from oddsbook.errors import OddsbookError, OutOfReach, quoted, whole
from oddsbook.exact import Distribution
from oddsbook.exact.cost import bits, check_size
from oddsbook.exact.generating_function import to_fraction
from oddsbook.exact.power_series import ONE, Series
from oddsbook.games.dragon.rules import binds, checked_cap, checked_die, one_roll
from oddsbook.limits import MAX_DRAGON_CAPPED_BITS, MAX_DRAGON_SIDES, MAX_DRAGON_TARGET, MAX_FRACTION_BITS


def _uncapped(roll: fmpq_poly) -> Series:
    """Return the landing chances 1/(1 − F), where F is a roll that moves: with no cap a 0 is harmless."""
    return Series(ONE, (1 - roll) / (1 - roll[0]))


def _capped(roll: fmpq_poly, cap: int, terms: int) -> fmpq_poly:
    """Return the landing chances: fewer than `cap` rolls, and then one that moves."""
    if terms * min(cap, MAX_DRAGON_CAPPED_BITS) * bits(roll) > MAX_DRAGON_CAPPED_BITS:
        raise OutOfReach(
            f"with so high a target and so many rolls, the fractions pass the limit of "
            f"{MAX_DRAGON_CAPPED_BITS / 8e6:g} MB. Leave out the cap if the rolls would hardly ever run out."
        )
    check_size(terms)
    before, power = ONE, roll  # 1 + F + ... + F**(k − 1), and F**k, as k doubles its way up to the cap
    for digit in bin(cap)[3:]:
        before = before + before.mul_low(power, terms)
        power = power.mul_low(power, terms)
        if digit == "1":
            before = before + power
            power = power.mul_low(roll, terms)
    return 1 + before.mul_low(roll - roll[0], terms)


def _fair_sum(sides: int, total: int) -> fmpz:
    """Return `sides**total` times the sum of the landing chances to `total`, by inclusion and exclusion."""
    if total < 0:
        return fmpz(0)
    n = fmpz(sides)
    result = fmpz(1)
    laps, rest = divmod(total, sides + 1)
    for j in range(1, laps + 1):
        term = (-1) ** j * math.comb(total - j * sides, j) * n ** (j * sides)
        result = result * (n + 1) ** (sides + 1) + term
    return result * (n + 1) ** rest


def hit(die: int | Distribution, target: int, max_rolls: int | None = None) -> Fraction:
    """Return the chance that the running total lands exactly on `target`, within `max_rolls` if given.

    The total starts at 0, so a target of 0 is certain. A roll of 0 counts against the cap.

    >>> from oddsbook import d
    >>> hit(6, 6), hit(20, 35, max_rolls=3), hit(d(6).explode(), 6)
    (Fraction(16807, 46656), Fraction(51, 1000), Fraction(9031, 46656))
    """
    die = checked_die(die)
    cap = checked_cap(max_rolls)
    target = whole(target, "the target", 0, MAX_DRAGON_TARGET)
    if cap is not None and binds(cap, die, target):
        top = die if isinstance(die, int) else die.max()
        if top is not None and target > cap * top:
            return Fraction(0)
        return to_fraction(_capped(one_roll(die, target), cap, target + 1)[target])
    if isinstance(die, int) and target <= 50 * die:
        if target * math.log2(die) > MAX_FRACTION_BITS:
            raise OutOfReach(f"this chance has more than {MAX_FRACTION_BITS * 3 // 10:,} digits, the limit.")
        ways = _fair_sum(die, target) - die * _fair_sum(die, target - 1)
        return to_fraction(fmpq(ways, fmpz(die) ** target))
    return to_fraction(_uncapped(one_roll(die, target)).term(target))


def curve(die: int | Distribution, up_to: int, max_rolls: int | None = None) -> list[Fraction]:
    """Return `hit` for every target from 0 to `up_to`, so that a target is its own index.

    >>> [str(chance) for chance in curve(2, 4)]
    ['1', '1/2', '3/4', '5/8', '11/16']
    """
    die = checked_die(die)
    cap = checked_cap(max_rolls)
    up_to = whole(up_to, "the highest target", 0, MAX_DRAGON_TARGET)
    if cap is not None and binds(cap, die, up_to):
        series = _capped(one_roll(die, up_to), cap, up_to + 1)
    elif isinstance(die, int):
        return [to_fraction(chance) for chance in _fair_curve(die, up_to)]
    else:
        series = _uncapped(one_roll(die, up_to)).head(up_to + 1)
    return [to_fraction(series[target]) for target in range(up_to + 1)]


def _fair_curve(sides: int, up_to: int) -> list[fmpq]:
    """Each chance is the mean of the `sides` before it, so one enters that mean and one leaves."""
    check_size(up_to, up_to * math.log2(sides))
    chances = [fmpq(1), fmpq(1, sides)]
    growth = fmpq(sides + 1, sides)
    for target in range(2, up_to + 1):
        grown = chances[-1] * growth
        chances.append(grown - chances[target - sides - 1] / sides if target > sides else grown)
    return chances[: up_to + 1]


# Good to 47 places, so that even the largest die is rounded rightly.
_E = sum(Fraction(1, math.factorial(k)) for k in range(41))
_PHI = (1 + Fraction(math.isqrt(5 * 10**96), 10**48)) / 2

HEURISTICS: dict[str, Callable[[int], int]] = {
    "(e−1)N, floored": lambda n: math.floor((_E - 1) * n),
    "(e−1)N, rounded": lambda n: round((_E - 1) * n),
    "φN, floored": lambda n: math.floor(_PHI * n),
    "φN, rounded": lambda n: round(_PHI * n),
    "mean of three rolls": lambda n: 3 * (n + 1) // 2,
    "mean + σ of three rolls": lambda n: (3 * n + 4 + math.isqrt(n * n - 1)) // 2,
    "always 42": lambda n: 42,
    "(e−1)N + e/2, floored": lambda n: math.floor((_E - 1) * n + _E / 2),
}
"""Rules of thumb for the sweet number of N sides. All but the last are from "Dragon Counting Game V5"."""


def sweet_number(die: int | Distribution, max_rolls: int | None = None) -> int:
    """Return the likeliest target above the die's top face; the lowest, if several tie.

    With a fair die the top face itself is likelier still, which is why the puzzle rules it out.

    >>> from oddsbook import d
    >>> sweet_number(20), sweet_number(10**6), sweet_number(2 @ d(6))
    (35, 1718283, 16)
    """
    die = checked_die(die)
    if isinstance(die, int) and max_rolls is None:
        return _fair_peak(die)
    top = die if isinstance(die, int) else die.max()
    if top is None:
        raise OddsbookError("this die has no top face for a target to lie above. Look at its curve instead.")
    # Each later chance is at most an average of the `top` before it, so none can beat the best of these.
    return max(range(top + 1, 2 * top + 1), key=curve(die, 2 * top, max_rolls).__getitem__)


def _fair_peak(sides: int) -> int:
    """Return ⌈(N + 1)((1 + 1/N)^N − 1)⌉, with error bounds that prove the rounding."""
    with ctx.workprec(512):  # The largest die loses 80 of these bits.
        peak = (sides + 1) * ((1 + 1 / arb(sides)) ** sides - 1)
        return int(peak.ceil().unique_fmpz())


def guess(heuristic: str, sides: int) -> int:
    """Return the target that one of the `HEURISTICS` picks.

    >>> guess("(e−1)N, floored", 20)
    34
    """
    if not isinstance(heuristic, str) or heuristic not in HEURISTICS:
        raise OddsbookError(f"there is no heuristic {quoted(heuristic)}; choose from {list(HEURISTICS)}.")
    return HEURISTICS[heuristic](whole(sides, "the number of sides", 1, MAX_DRAGON_SIDES))
