"""Keeping and dropping dice: which ranks are left, and the cheapest exact way to their sum."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from flint import fmpq

from oddsbook.errors import OutOfReach
from oddsbook.exact import timings
from oddsbook.exact.cost import check_seconds
from oddsbook.exact.generating_function import NOTHING, UNIT, Law, certain, total
from oddsbook.exact.pools.endless_ranks import plan_endless
from oddsbook.exact.pools.exploding_ranks import plan_by_marks
from oddsbook.exact.pools.finite_ranks import NO_DICE, OUT_OF_REACH, Plan, Score, mirrored
from oddsbook.exact.pools.hands import (
    Either,
    Groups,
    Hand,
    Together,
    cases,
    each,
    hand_of,
    kinds,
    size_of,
    sizes,
)
from oddsbook.limits import MAX_POOL_SECONDS

Cut = tuple[int, bool, bool]
"""A number of dice, whether they are the highest, and whether they are dropped instead of kept."""

_QUICK = 0.01  # Seconds below which it does not pay to look for a better way.
# Past these, the method for any size is too slow even to cost.
_MOST_VALUES = 100_000
_MOST_LISTED = 500


class Worth(NamedTuple):
    """What a kept die is worth, given its value. Below `low` and above `high` that must either stay the
    same, or be the value itself."""

    of: Callable[[int], Law]
    low: int
    high: int


def after_cut(ranks: range, cut: Cut) -> range:
    """Return what one cut leaves of these ranks."""
    number, highest, drop = cut
    edge = number if highest else max(ranks.stop - ranks.start - number, 0)
    return ranks[edge:] if highest == drop else ranks[:edge]


def ranks_left(cuts: Sequence[Cut], size: int) -> range:
    """Return the ranks, from 0 for the highest, that the cuts leave of so many dice.

    >>> ranks_left([(4, True, False), (1, True, True)], 6)
    range(1, 4)
    """
    return reduce(after_cut, cuts, range(size))


def plan_kept(hand: Hand, cuts: Sequence[Cut], worth: Worth | None = None) -> Plan:
    """Plan the sum of what the cuts leave of a hand."""
    hand, score = (hand, None) if worth is None else _scored(hand, worth)
    pools: list[tuple[fmpq, Groups]] | None
    match hand:
        case Together([Law() as die], times) if times == certain(times.top):
            pools = [(fmpq(1), [(die, times.top)])]
        case _:
            pools = cases(hand, sizes(hand)[1])
    best = OUT_OF_REACH if pools is None else _plan_cases(pools, cuts, score)
    if best.seconds < _QUICK:
        return best
    if all(die.is_finite for die in kinds(hand)):
        return min(best, _plan_any_size(hand, cuts, score), key=lambda plan: plan.seconds)
    if sizes(hand)[1] == inf:
        raise OutOfReach("keeping from endlessly many dice that have endless tails has no exact form here.")
    return best


def _plan_cases(pools: list[tuple[fmpq, Groups]], cuts: Sequence[Cut], score: Score) -> Plan:
    plans = []
    seconds = len(pools) * timings.PLANNING_A_POOL
    for chance, groups in pools:
        if seconds > MAX_POOL_SECONDS:
            break
        plan = plan_endless(groups, ranks_left(cuts, size_of(groups)), score)
        plans.append((chance, plan))
        seconds += plan.seconds
    return Plan(seconds, lambda: total(plan.run().scaled(chance) for chance, plan in plans))


def _plan_any_size(hand: Hand, cuts: Sequence[Cut], score: Score) -> Plan:
    """From some size on, the cuts leave the same places, counted from the ends. Smaller throws are listed."""
    enough = sum(n for n, _, drop in cuts if drop) + max((n for n, _, drop in cuts if not drop), default=0)
    ranks = ranks_left(cuts, enough)
    next_ranks = ranks_left(cuts, enough + 1)
    if ranks.start != next_ranks.start:
        opposite = [(n, not highest, drop) for n, highest, drop in cuts]
        turned = each(hand, lambda die: die.stretched(-1))
        return _plan_any_size(turned, opposite, mirrored(score)).negated()

    fewest, most = sizes(hand)
    keep = ranks.stop == next_ranks.stop
    skip = ranks.start
    if keep and most == fewest and not ranks_left(cuts, fewest):
        return NO_DICE
    depth = ranks.stop if keep else enough - ranks.stop
    if keep and depth == skip:
        skip = depth = 0
    if keep and fewest == most and fewest - depth < depth:  # It is less work to drop the others.
        return _plan_any_size(hand, [(skip, True, True), (fewest - depth, False, True)], score)
    if sum(len(die.num) for die in kinds(hand)) > _MOST_VALUES:
        return OUT_OF_REACH
    small = cases(hand, enough - 1) if fewest < enough <= _MOST_LISTED else []
    if small is None or enough > max(fewest, _MOST_LISTED):
        return OUT_OF_REACH
    if keep and not depth:
        rest = Plan(0, lambda: UNIT.scaled(1 - sum(chance for chance, _ in small)))
    else:
        hands = [hand]
        chances = [fmpq(1)]
        for chance, groups in small:
            if size_of(groups) >= max(skip, depth):  # The marks would count this throw a second time.
                hands.append(hand_of(groups))
                chances.append(-chance)
        rest = plan_by_marks(Either(hands, chances), skip, depth, keep, score)
    listed = _plan_cases(small, cuts, score)
    return Plan(rest.seconds + listed.seconds, lambda: rest.run() + listed.run())


def _scored(hand: Hand, worth: Worth) -> tuple[Hand, Score]:
    """Return the hand and the worth of its values, with neighbours that are worth the same made one value."""
    dice = kinds(hand)
    if not dice:
        return hand_of([]), None
    low = min(die.shift for die in dice)
    high = max(die.top for die in dice)
    far_below = min(low, worth.low - 1)
    far_above = max(high, worth.high + 1)
    if not all(die.ends_below for die in dice):
        low = far_below
    if not all(die.ends_above for die in dice):
        high = far_above
    has_floor = worth.of(far_below) == worth.of(far_below - 1)
    has_ceiling = worth.of(far_above) == worth.of(far_above + 1)
    if has_floor:
        low = min(max(low, worth.low - 1), high)
    if has_ceiling:
        high = max(min(high, worth.high + 1), low)
    check_seconds((high - low) * timings.SCORING_A_FACE * len(dice))
    score = {next(run): law for law, run in groupby(range(low, high + 1), worth.of)}

    def merged(die: Law) -> Hand:
        """Move the chance of each run of values to its first. A floor or a ceiling takes all beyond it."""
        below = NOTHING if has_floor else die.part(None, low - 1)
        above = NOTHING if has_ceiling else die.part(high + 1)
        edges = [below.mass, *map(die.mass_below, list(score)[1:]), 1 - above.mass]
        weights = {first: end - start for first, (start, end) in zip(score, pairwise(edges), strict=True)}
        return below + Law.of(weights) + above

    return each(hand, merged), score
