"""A die that favours one face, and how many throws the χ² test needs to catch it."""

import math
from bisect import bisect_left
from functools import lru_cache
from numbers import Real

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtr, chdtri, chndtr
from scipy.stats import binom

from oddsbook.errors import OddsbookError, whole
from oddsbook.exact import Distribution, die
from oddsbook.limits import MAX_LOADED_SIDES, MAX_LOADED_TESTS
from oddsbook.montecarlo.parallel import checked_seed
from oddsbook.montecarlo.results import Estimate, chance_estimate

__all__ = ["ALARM", "catch_chance", "caught", "loaded_die", "throws_to_catch"]

ALARM = 0.05
"""A die is caught when its p-value falls below this, as a fair one's does once in 20 tests."""

_FEW = 60  # Throws in all.
_MANY = 5000  # Throws for each side.


def loaded_die(sides: int, extra: int) -> Distribution:
    """Return a die whose top face comes `extra` percent more often than each other face.

    >>> loaded_die(6, 25).pmf(6)
    Fraction(1, 5)
    """
    sides = whole(sides, "the number of sides", 2, MAX_LOADED_SIDES)
    top = 100 + whole(extra, "the top face's extra percentage", -99, 10**6)
    return die(dict.fromkeys(range(1, sides), 100) | {sides: top})


@lru_cache(maxsize=32)
def _squares_at_most(faces: int) -> NDArray[np.float64]:
    """Return `table[n, q]`: the chance that the squared counts in `n` fair throws add up to at most `q`.

    Faces are added one at a time, each taking a binomial share of the throws. The table reaches as far as the
    test of a die with one more face can ask.
    """
    top = int(_FEW * (_FEW + chdtri(faces, ALARM)) / (faces + 1))
    table = np.zeros((_FEW + 1, top + 1))
    throws = np.arange(_FEW + 1)
    table[0, 0] = 1
    for face in range(1, faces + 1):
        before = table
        table = np.zeros_like(table)
        for count in range(min(math.isqrt(top), _FEW) + 1):
            chances = binom.pmf(count, throws[count:, None], 1 / face)
            table[count:, count**2 :] += chances * before[: _FEW + 1 - count, : top + 1 - count**2]
    return table.cumsum(axis=1)


def catch_chance(sides: int, extra: int, throws: int) -> float:
    """Return the chance that so many throws catch the die: exact up to 60, and then within about 0.01.

    >>> round(catch_chance(6, 0, 120), 3), round(catch_chance(6, 100, 120), 3)
    (0.05, 0.725)
    """
    chance = float(loaded_die(sides, extra).pmf(sides))
    sides = int(sides)
    throws = whole(throws, "the number of throws", 1, 10**12)
    limit = chdtri(sides - 1, ALARM)
    if throws > _MANY * sides:  # The statistic has all but reached its noncentral χ² limit.
        shift = throws * (chance * sides - 1) ** 2 / (sides - 1)
        return float(1 - chndtr(limit, sides - 1, min(shift, 100 * limit)))
    # Take each count of the top face that could pass. The other throws then fall on the other faces fairly,
    # and the die passes if their squared counts add up to no more than `room`.
    middle = throws / sides
    reach = math.sqrt(limit * throws / sides)
    top = np.arange(max(math.ceil(middle - reach), 0), min(int(middle + reach), throws) + 1)
    rest = throws - top
    room = np.floor(middle * (limit + throws)).astype(np.int64) - top**2
    if sides == 2:
        passing = rest**2 <= room
    elif throws <= _FEW:
        passing = _squares_at_most(sides - 1)[rest, np.maximum(room, 0)] * (room >= 0)
    else:  # The sum is odd or even as `rest` is, so the χ² curve is cut midway between two such sums.
        statistic = (room + 1 - (room - rest) % 2) * (sides - 1) / rest - rest
        passing = chdtr(sides - 2, np.maximum(statistic, 0))
    return max(1 - float(binom.pmf(top, throws, chance) @ passing), 0.0)


def throws_to_catch(sides: int, extra: int, chance: float = 0.8) -> int:
    """Return the fewest throws for which `catch_chance` reaches `chance`.

    Counts are whole numbers, so the chance rises in a zigzag, and a few more throws can fall short again.

    >>> throws_to_catch(6, 25)
    1670
    """
    fair = loaded_die(sides, extra) == loaded_die(sides, 0)
    if fair or not isinstance(chance, Real) or not ALARM < chance < 1:
        raise OddsbookError(f"only a loaded die can be caught, and with a chance between {ALARM} and 1.")

    def enough(throws: int) -> bool:
        return catch_chance(sides, extra, throws) >= chance

    found = bisect_left(range(10**12), True, 1, key=enough)
    zigzag = _FEW if found <= 2 * _FEW else int(3 * math.sqrt(min(found, _MANY * int(sides))) / (sides - 1))
    return next(filter(enough, range(max(found - zigzag, 1), found + 1)))


def caught(sides: int, extra: int, throws: int, tests: int = 2000, *, seed: int) -> Estimate:
    """Test the die `tests` times by play, and return how often it was caught."""
    chances = loaded_die(sides, extra).floats(1, sides)
    throws = whole(throws, "the number of throws", 1, 10**12)
    tests = whole(tests, "tests", 1, MAX_LOADED_TESTS)
    counts = np.random.default_rng(checked_seed(seed)).multinomial(throws, chances, size=tests)
    statistics = ((counts - throws / sides) ** 2).sum(axis=1) / (throws / sides)
    return chance_estimate(int((statistics > chdtri(sides - 1, ALARM)).sum()), tests)
