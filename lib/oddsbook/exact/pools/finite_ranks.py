"""Order statistics of a fixed pool of finite dice: the sum of the dice at some ranks, with no throw listed.

Rank 0 is the highest die. A `score` gives what each kept value is worth, as a law of its own, since a kept
die may go on to be rerolled or counted. Without one, a die is worth its value.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from math import comb, inf, lcm, log2, prod
from typing import NamedTuple

from flint import fmpq_poly, fmpz, fmpz_poly

from oddsbook.exact import power_series as series
from oddsbook.exact import timings
from oddsbook.exact.cost import bits, check_seconds, selections
from oddsbook.exact.generating_function import NOTHING, UNIT, Law
from oddsbook.exact.operations import window_of_highest
from oddsbook.exact.pools.hands import Groups, size_of
from oddsbook.exact.pools.sweep import Dice, Kept, Left
from oddsbook.limits import MAX_BITS, MAX_SPAN

Score = Mapping[int, Law] | None


class Plan(NamedTuple):
    """Work that has been costed but not yet begun, so that too much of it is refused at once."""

    seconds: float
    run: Callable[[], Law]

    def checked(self) -> Law:
        """Do the work, unless it is past the limit."""
        check_seconds(self.seconds)
        return self.run()

    def negated(self) -> "Plan":
        return Plan(self.seconds, lambda: self.run().stretched(-1))


NO_DICE = Plan(0, lambda: UNIT)
OUT_OF_REACH = Plan(inf, lambda: NOTHING)


def scored(die: Law, score: Score) -> Law:
    """Return what a die, or a part of one, is worth."""
    return die if score is None else die.replaced(score.__getitem__)


def extent(score: Mapping[int, Law]) -> tuple[int, float]:
    """Return how far apart the worths of a score lie, and the bits of the longest."""
    worths = score.values()
    span = max(worth.top + worth.tail_degree for worth in worths) - min(worth.shift for worth in worths)
    return span, max(bits(worth.num) for worth in worths)


def mirrored(score: Score) -> Score:
    """Return the score for dice that have changed sign, with its own sign changed."""
    return score and {-value: worth.stretched(-1) for value, worth in score.items()}


def plan_upside_down(planner: Callable[..., Plan], groups: Groups, ranks: range, score: Score) -> Plan:
    """Plan the same sum with every sign changed, so that the lowest dice are the highest."""
    size = size_of(groups)
    opposite = [(die.stretched(-1), count) for die, count in groups]
    return planner(opposite, range(size - ranks.stop, size - ranks.start), mirrored(score)).negated()


def plan_ranks(groups: Groups, ranks: range, score: Score = None) -> Plan:
    """Plan the sum of the dice at `ranks`."""
    size = size_of(groups)
    if not ranks:
        return NO_DICE
    values = max(die.top for die, _ in groups) - min(die.shift for die, _ in groups) + 1
    if values == 1:
        return Plan(0, lambda: scored(groups[0][0], score) ** len(ranks))
    length = sum(count * bits(die.num) for die, count in groups)
    span = values - 1
    if score is not None:
        spread, longest = extent(score)
        values = len(score)
        span = spread + 2
        length += len(ranks) * longest
    terms = len(ranks) * span + 1
    if terms > MAX_SPAN or terms * length > MAX_BITS:
        return OUT_OF_REACH
    if len(ranks) == size:
        powers = (scored(die, score) ** count for die, count in groups)
        return Plan(len(groups) * timings.multiplying(terms, length), lambda: prod(powers, start=UNIT))

    if ranks.stop > size - ranks.start:  # The bottom is the nearer end.
        return plan_upside_down(plan_ranks, groups, ranks, score)
    if ranks.stop == 1:
        seconds = values * len(groups) * timings.highest_die(length)
        return Plan(seconds, lambda: scored(_highest(groups), score))
    values = min(values, sum(die.num.degree() // series.stride(die.num) + 1 for die, _ in groups))
    if ranks.start == 0 and len(groups) == 1 and score is None:
        seconds = values * timings.highest_alike(terms, len(ranks), length)
        return Plan(seconds, lambda: highest_alike(*groups[0], len(ranks)))
    step = (
        timings.adding(terms / 3, length * 0.7)
        if score is None
        else timings.multiplying(terms / 3, length / 2)
    )
    varying = [count for die, count in groups if len(die.num) > 1]  # The others are all placed at once.
    seconds = values * max(sweep_steps(varying, ranks.stop), 1) * (step + timings.sweep_step(length))
    return Plan(seconds, lambda: sum_by_sweep(groups, ranks, score))


def _highest(groups: Groups) -> Law:
    low = max(die.shift for die, _ in groups)
    high = max(die.top for die, _ in groups)
    return Law.reduced(low, window_of_highest(groups, low, high))


def highest_alike(die: Law, count: int, kept: int) -> Law:
    """Return the sum of the `kept` highest of `count` like dice, with no check on its cost.

    The lowest kept die shows v when fewer than `kept` dice are above v, but not fewer than `kept` are at
    least v. The sum is then `kept * v`, plus what those dice exceed v by.
    """
    faces = die.num.numer()
    choices = [comb(count, above) for above in range(kept)]  # The ways to pick fewer than `kept` dice.
    result = fmpz_poly()
    below = fmpz(0)
    lower = fmpz_poly()
    for place, weight in enumerate(faces.coeffs()):
        if weight:
            below += weight
            # The variable marks each die that is above this face.
            upper = fmpz_poly([ways * below ** (count - above) for above, ways in enumerate(choices)])
            excess = faces.right_shift(place + 1).left_shift(1)
            result += (upper - lower(fmpz_poly([weight, 1])))(excess).left_shift(kept * place)
            lower = upper
    return Law(kept * die.shift, fmpq_poly(result, below**count))


def sweep_steps(counts: Sequence[int], depth: int) -> float:
    """Return at most how many moves the sweep makes for each value, to place the `depth` highest dice."""
    if depth > 10_000:
        return inf
    number = int(selections(counts, depth)(1))
    onward = sum(min(count, depth) / 2 + 0.5 for count in counts)
    return number * min(onward, depth / 2 + len(counts)) if log2(number) < 100 else inf


def dice_of(groups: Groups, ranks: range) -> Dice:
    """Return finite dice as a supply for the sweep."""
    kinds = [die.weights() for die, _ in groups]
    counts = tuple(count for _, count in groups)
    kept = Kept(sum(counts), ranks.start, ranks.stop).turned()
    return Dice(sorted(set().union(*kinds)), kinds, counts, [kept])


def sum_by_sweep(groups: Groups, ranks: range, score: Score, terms: int = MAX_SPAN + 1) -> Law:
    """Return the sum of the dice at `ranks`; or just so many `terms` of it, from the lowest possible on."""
    up = down = series.ONE
    scale = 1
    low = min(die.shift for die, _ in groups)
    if score is not None:
        # The number of kept dice is fixed, so what all the scores have in common can be taken out first.
        up = reduce(series.lcm, (worth.up for worth in score.values()))
        down = reduce(series.lcm, (worth.down for worth in score.values()))
        finite = {value: worth.over(up, down) for value, worth in score.items()}
        low = min(worth.shift for worth in finite.values())
        scale = lcm(*(int(worth.num.denom()) for worth in finite.values()))
        polys = {
            value: (worth.num * scale).numer().left_shift(worth.shift - low)
            for value, worth in finite.items()
        }

    def raised(sums: fmpz_poly, value: int, kept: int) -> fmpz_poly:
        """Return the sums with so many more kept dice that show this value."""
        if score is not None:
            return sums * polys[value] ** kept
        shift = min(kept * (value - low), terms)
        return sums.truncate(terms - shift).left_shift(shift)

    dice = dice_of(groups, ranks)
    reached = {dice.counts: fmpz_poly([1])}
    for value, layer in dice.layers(by_kind=True):
        following: dict[Left, fmpz_poly] = {}
        for left, sums in reached.items():
            for (kept,), rest, ways in layer[left]:
                more = sums if ways == 1 else sums * ways
                if kept:
                    more = raised(more, value, kept)
                following[rest] = following[rest] + more if rest in following else more
        reached = following
    (sums,) = reached.values()
    kept = len(ranks)
    throws = prod(die.num.denom() ** count for die, count in groups)
    return Law.reduced(kept * low, fmpq_poly(sums, throws * scale**kept), up**kept, down**kept)
