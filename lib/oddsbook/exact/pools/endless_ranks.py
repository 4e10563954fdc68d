"""Order statistics of a fixed pool whose dice have endless tails, such as `5d10!!kh3` or `4O6kh3`.

Cut the pool at a value past which every die is pure tail. The dice above the cut take the top ranks and those
below take the rest, so the two parts can be solved apart. Above the cut, a die that explodes on one face has
no memory: one period further on it is the same die again. For other tails the denominator of the answer can
be written down, and enough of its terms then fix the numerator. Nothing is cut off either way.
"""

from collections.abc import Callable, Iterator
from functools import cache, reduce
from itertools import product
from math import comb, inf, lcm, prod
from operator import sub

from flint import fmpq, fmpq_poly

from oddsbook.exact import power_series as series
from oddsbook.exact import timings
from oddsbook.exact.cost import bits, check_seconds, check_size, multisets
from oddsbook.exact.generating_function import UNIT, Law, certain, total
from oddsbook.exact.operations import product_denominator
from oddsbook.exact.pools.finite_ranks import (
    OUT_OF_REACH,
    Plan,
    Score,
    plan_ranks,
    plan_upside_down,
    sum_by_sweep,
    sweep_steps,
)
from oddsbook.exact.pools.hands import Groups, bulk, given, groups_of, hand_of, size_of, sum_of
from oddsbook.limits import MAX_TAIL_SPLITS, MAX_TAIL_TERMS

Counts = tuple[int, ...]
"""How many there are of each kind of die."""


def plan_endless(groups: Groups, ranks: range, score: Score = None) -> Plan:
    """Plan the sum of the dice at `ranks`. Beyond the values that `score` lists, a die is worth its value."""
    groups = [(die, count) for die, count in groups if count]
    size = size_of(groups)
    if not ranks or all(die.is_finite for die, _ in groups):
        return plan_ranks(groups, ranks, score)
    if len(ranks) == size and score is None:
        return Plan(timings.multiplying(*bulk(hand_of(groups))), lambda: sum_of(hand_of(groups)))
    if all(die.ends_above for die, _ in groups):
        return plan_upside_down(plan_endless, groups, ranks, score)

    cut = 1 + max([*(die.top for die, _ in groups), *(score or ())])
    endless = [(die, count) for die, count in groups if not die.ends_above]
    finite = [(die, count) for die, count in groups if die.ends_above]
    counts = tuple(count for _, count in endless)
    if _count_splits(counts) > MAX_TAIL_SPLITS:
        return OUT_OF_REACH
    tails = [given(die.part(cut, None)) for die, _ in endless]
    memoryless = all(tail.up.degree() == series.stride(tail.up) for tail in tails)
    seconds, above = (_memoryless if memoryless else _by_series)(tails, counts, ranks, cut)

    bodies = [given(die.part(None, cut - 1)) for die, _ in endless]
    splits = []
    for chance, high, low in _splits(counts, [1 - die.mass_below(cut) for die, _ in endless]):
        check_seconds(seconds)
        plan = plan_endless([*groups_of(bodies, low), *finite], _after(ranks, sum(high)), score)
        seconds += plan.seconds
        splits.append((chance, high, plan))

    def run() -> Law:
        numerators, denominator = above()
        parts = [numerators[high] * plan.run().scaled(chance) for chance, high, plan in splits]
        return total(parts) * Law.reduced(0, series.ONE, denominator)

    return Plan(seconds, run)


def _splits(counts: Counts, chances: list[fmpq]) -> Iterator[tuple[fmpq, Counts, Counts]]:
    """Yield each way to send some dice up, every one with the chance of its kind, and leave the others."""
    for high in _within(counts):
        low = tuple(map(sub, counts, high))
        ways = zip(chances, high, low, strict=True)
        if chance := prod(comb(up + down, up) * p**up * (1 - p) ** down for p, up, down in ways):
            yield chance, high, low


def _count_splits(counts: Counts) -> int:
    """Return how many `_splits` there are of all the counts within these."""
    return prod(comb(count + 2, 2) for count in counts)


def _within(counts: Counts) -> Iterator[Counts]:
    return product(*(range(count + 1) for count in counts))


def _after(ranks: range, taken: int) -> range:
    """Return the ranks that are left to the other dice, once `taken` dice are above them."""
    return range(max(ranks.start - taken, 0), max(ranks.stop - taken, 0))


def _among(ranks: range, size: int) -> range:
    return range(size)[ranks.start : ranks.stop]


Tops = tuple[float, Callable[[], tuple[dict[Counts, Law], fmpq_poly]]]
"""Seconds, and the work: for any dice above the cut, the sum of those kept, over one shared denominator."""


def _memoryless(tails: list[Law], counts: Counts, ranks: range, cut: int) -> Tops:
    """Each die either stops within one period, or is itself again, a period higher."""
    period = lcm(*(tail.up.degree() for tail in tails))
    check_size(period * len(ranks))
    blocks = [tail.part(cut, cut + period - 1) for tail in tails]
    onward = [1 - block.mass for block in blocks]
    blocks = list(map(given, blocks))

    def repeat(dice: Counts) -> tuple[fmpq, int]:
        """The chance that all these dice go on, and what the kept ones gain by it."""
        return prod(map(pow, onward, dice)), period * len(_among(ranks, sum(dice)))

    @cache
    def stopping(dice: Counts, higher: int) -> Plan:
        return plan_ranks(groups_of(blocks, dice), _among(_after(ranks, higher), sum(dice)))

    repeats = {(sum(dice), *repeat(dice)) for dice in _within(counts) if any(dice)}
    terms = sum(gain for _, _, gain in repeats)
    length = sum(counts) * max(bits(block.num) for block in blocks)
    length += sum(chance.height_bits() for _, chance, _ in repeats)
    check_size(terms * prod(count + 1 for count in counts) // 4, length)
    seconds = timings.memoryless_tails(_count_splits(counts), terms, length)
    check_seconds(seconds)
    for dice in _within(counts):
        for higher in range(min(sum(counts) - sum(dice) + 1, ranks.stop)):
            seconds += stopping(dice, higher).seconds

    def run() -> tuple[dict[Counts, Law], fmpq_poly]:
        denominator = prod((1 - fmpq_poly([p]).left_shift(gain) for _, p, gain in repeats), start=series.ONE)
        tops = {(0,) * len(counts): Law(0, denominator)}
        stopped = cache(lambda *key: stopping(*key).run())
        for dice in filter(any, _within(counts)):
            rest = total(
                tops[high].shifted(repeat(high)[1]) * stopped(low, sum(high)).scaled(chance)
                for chance, high, low in _splits(dice, onward)
                if any(low)
            )
            chance, gain = repeat(dice)
            tops[dice] = Law(rest.shift, rest.num // (1 - fmpq_poly([chance]).left_shift(gain)))
        return tops, denominator

    return seconds, run


def _by_series(tails: list[Law], counts: Counts, ranks: range, cut: int) -> Tops:
    """While m dice are still rising, each step up multiplies by one root of every die, and by z for each of
    them that is kept. So the denominator has a factor for each m, whose roots are those products."""
    degrees = [tail.up.degree() // series.stride(tail.up) for tail in tails]
    period = lcm(*(series.stride(tail.up) for tail in tails))

    def ratios(dice: Counts) -> int:
        """At most how many different products there are, of one root for each of these dice."""
        return prod(map(multisets, degrees, dice))

    terms = 1 + period * sum(len(_among(ranks, sum(dice))) * ratios(dice) for dice in _within(counts))
    if terms > MAX_TAIL_TERMS:
        check_seconds(inf)
    length = terms * sum(n * bits(tail.up) / tail.up.degree() for tail, n in groups_of(tails, counts))
    steps = sweep_steps(counts, min(ranks.stop, sum(counts)))
    seconds = 2 * terms * steps * timings.adding(terms / 4, length * (1 + length / 2000))
    if sum(counts) > 1:
        seconds += timings.finding_roots(ratios(counts) * min(sum(counts), max(degrees)))

    @cache
    def roots(dice: Counts) -> fmpq_poly:
        """Return the factor for these dice, from that for one die fewer."""
        last = max(kind for kind, count in enumerate(dice) if count)
        fewer = (*dice[:last], dice[last] - 1, *dice[last + 1 :])
        return product_denominator(roots(fewer), tails[last].up) if any(fewer) else tails[last].up

    def run() -> tuple[dict[Counts, Law], fmpq_poly]:
        denominators = [series.ONE]
        for size in range(1, sum(counts) + 1):
            level = reduce(series.lcm, (roots(dice) for dice in _within(counts) if sum(dice) == size))
            kept = len(_among(ranks, size))
            denominators.append(denominators[-1] * (series.inflate(level, kept) if kept else 1))

        tops = {}
        for dice in _within(counts):
            own = denominators[sum(dice)]
            kept_ranks = _among(ranks, sum(dice))
            top = UNIT
            end = cut + len(own)
            if kept_ranks:
                # None of the first terms has a kept die as high as `end`, so it stands for all beyond.
                heads = [(tail.part(cut, end - 1), n) for tail, n in groups_of(tails, dice)]
                groups = [(head + certain(end).scaled(1 - head.mass), n) for head, n in heads]
                low = len(kept_ranks) * cut
                head = sum_by_sweep(groups, kept_ranks, None, len(own)).window(low, low + len(own) - 1)
                top = Law.reduced(low, head.mul_low(own, len(own)))
            tops[dice] = top * Law(0, denominators[-1] // own)
        return tops, denominators[-1]

    return seconds, run
