"""A handful of dice whose number may itself be random, as it is once they explode into new dice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from math import inf
from operator import mul
from typing import Any, NamedTuple

import flint
from flint import fmpq

from oddsbook.exact.cost import bits
from oddsbook.exact.generating_function import UNIT, Law, added_up, certain, total
from oddsbook.exact.operations import random_sum
from oddsbook.limits import MAX_HAND_CASES

Groups = Sequence[tuple[Law, int]]
"""A fixed pool: so many independent dice of each kind."""


ONCE = certain(1)


class Together(NamedTuple):
    """Independent hands, all thrown as many `times` as a die says. If they are repeated, they hold a die."""

    hands: "Sequence[Hand]"
    times: Law = ONCE


class Either(NamedTuple):
    """One of several hands, each with its chance."""

    hands: "Sequence[Hand]"
    chances: Sequence[fmpq]


Hand = Law | Together | Either
"""The simplest hand is one die."""


def given(part: Law) -> Law:
    """Return a part of a law, scaled up to mass 1."""
    return part.scaled(1 / part.mass)


def size_of(groups: Groups) -> int:
    return sum(count for _, count in groups)


def groups_of(dice: Iterable[Law], counts: Iterable[int]) -> Groups:
    """Return so many of each die, without those of which there are none."""
    return [(die, int(count)) for die, count in zip(dice, counts, strict=True) if count]


def hand_of(groups: Groups) -> Hand:
    return Together([Together([die], certain(count)) for die, count in groups])


def each(hand: Hand, change: Callable[[Law], Hand]) -> Hand:
    """Return the hand with every die replaced by what `change` makes of it."""
    if isinstance(hand, Law):
        return change(hand)
    return hand._replace(hands=[each(part, change) for part in hand.hands])


def parts(hand: Hand) -> Iterator[Hand]:
    """Yield the hand and everything inside it."""
    waiting = [hand]
    while waiting:
        part = waiting.pop()
        yield part
        if not isinstance(part, Law):
            waiting += part.hands


def kinds(hand: Hand) -> list[Law]:
    """Return the different dice that the hand can hold."""
    return list(dict.fromkeys(part for part in parts(hand) if isinstance(part, Law)))


def sum_of(hand: Hand) -> Law:
    """Return the law of the sum of all the dice."""
    if isinstance(hand, Law):
        return hand
    sums = list(map(sum_of, hand.hands))
    if isinstance(hand, Either):
        return total(map(Law.scaled, sums, hand.chances))
    once = reduce(lambda so_far, law: law * so_far, sums or [UNIT])
    return once if hand.times is ONCE else random_sum(hand.times, once)


def bulk(hand: Hand) -> tuple[float, float]:
    """Return about how many terms `sum_of(hand)` has, and how many bits each takes."""
    if isinstance(hand, Law):
        return max(map(len, hand.polys)) - 1, bits(hand.num)
    if not hand.hands:
        return 0, 0
    terms, lengths = zip(*map(bulk, hand.hands), strict=True)
    if isinstance(hand, Either):
        return max(terms), max(lengths)
    times = hand.times
    copies = min(max(times.top, times.up.degree()), 10**30)
    return copies * max(sum(terms), len(times.num) > 1), copies * sum(lengths) + bits(times.num)


def sizes(hand: Hand) -> tuple[int, float]:
    """Return the fewest and the most dice that the hand can hold."""
    if isinstance(hand, Law):
        return 1, 1
    if not hand.hands:
        return 0, 0
    fewest, most = zip(*map(sizes, hand.hands), strict=True)
    if isinstance(hand, Either):
        return min(fewest), max(most)
    times = hand.times
    return times.shift * sum(fewest), (times.top and times.top * sum(most)) if times.is_finite else inf


class _TooMany(Exception):
    pass


def cases(hand: Hand, most: Any) -> list[tuple[fmpq, Groups]] | None:
    """Return each fixed pool of up to `most` dice that the hand can be, and its chance; None if too many.

    They are the terms of a polynomial with a variable for each kind of die, and one that counts all the dice.
    """
    if most > MAX_HAND_CASES:
        return None
    dice = kinds(hand)
    ring = flint.fmpq_mpoly_ctx.get(("x", len(dice) + 1))
    any_die, *variables = ring.gens()
    variable_of = dict(zip(dice, variables, strict=True))
    no_dice = ring.constant(1)
    too_large = any_die ** (most + 1)
    tried = 0

    def together(left: Any, right: Any) -> Any:
        nonlocal tried
        tried += len(left) * len(right) - 1  # Without a choice of pools there is next to no work.
        if tried > MAX_HAND_CASES:
            raise _TooMany
        return left * right % too_large

    def pools(part: Hand) -> Any:
        if isinstance(part, Law):
            return any_die * variable_of[part] % too_large
        inner = list(map(pools, part.hands))
        if isinstance(part, Either):
            return added_up(list(map(mul, part.chances, inner)))
        once = reduce(together, inner or [no_dice])
        if part.times is ONCE:
            return once
        last = min(most, part.times.top) if part.times.is_finite else most
        copies = accumulate([once] * last, together, initial=no_dice)
        return added_up([part.times.weight(count) * each for count, each in enumerate(copies)])

    try:
        terms = pools(hand).terms()
    except _TooMany:
        return None
    return [(chance, groups_of(dice, counts)) for (_, *counts), chance in terms]
