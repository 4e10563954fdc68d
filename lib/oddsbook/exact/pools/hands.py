"""A handful of dice whose number may itself be random, as it is once they explode into new dice."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from math import inf
from typing import Any, NamedTuple

import flint
from flint import fmpq

from oddsbook.exact.cost import bits
from oddsbook.exact.generating_function import UNIT, Law, added_up, total
from oddsbook.exact.operations import random_sum
from oddsbook.limits import MAX_HAND_CASES

Groups = Sequence[tuple[Law, int]]
"""A fixed pool: so many independent dice of each kind."""


class One(NamedTuple):
    die: Law


class Many(NamedTuple):
    """As many independent copies of a hand as `number` says. The hand is never empty."""

    number: Law
    hand: "Hand"


class Both(NamedTuple):
    """Independent hands, thrown together."""

    hands: "tuple[Hand, ...]"


class Either(NamedTuple):
    """One of several hands, each with its chance."""

    choices: "tuple[tuple[fmpq, Hand], ...]"


Hand = One | Many | Both | Either


def given(part: Law) -> Law:
    """Return a part of a law, scaled up to mass 1."""
    return part.scaled(1 / part.mass)


def size_of(groups: Groups) -> int:
    return sum(count for _, count in groups)


def hand_of(groups: Groups) -> Hand:
    return Both(tuple(Many(UNIT.shifted(count), One(die)) for die, count in groups))


def each(hand: Hand, change: Callable[[Law], Hand]) -> Hand:
    """Return the hand with every die replaced by what `change` makes of it."""
    match hand:
        case One():
            return change(hand.die)
        case Many():
            return Many(hand.number, each(hand.hand, change))
        case Both():
            return Both(tuple([each(part, change) for part in hand.hands]))
        case Either():
            return Either(tuple([(chance, each(part, change)) for chance, part in hand.choices]))


def parts(hand: Hand) -> Iterator[Hand]:
    """Yield the hand and everything inside it."""
    waiting = [hand]
    while waiting:
        yield (hand := waiting.pop())
        match hand:
            case Many():
                waiting.append(hand.hand)
            case Both():
                waiting += hand.hands
            case Either():
                waiting += [part for _, part in hand.choices]


def kinds(hand: Hand) -> list[Law]:
    """Return the different dice that the hand can hold."""
    return list(dict.fromkeys(part.die for part in parts(hand) if isinstance(part, One)))


def sum_of(hand: Hand) -> Law:
    """Return the law of the sum of all the dice."""
    match hand:
        case One():
            return hand.die
        case Many():
            return random_sum(hand.number, sum_of(hand.hand))
        case Both():
            return reduce(lambda so_far, part: sum_of(part) * so_far, hand.hands, UNIT)
        case Either():
            return total([sum_of(part).scaled(chance) for chance, part in hand.choices])


def bulk(hand: Hand) -> tuple[float, float]:
    """Return about how many terms `sum_of(hand)` has, and how many bits each takes."""
    match hand:
        case One():
            die = hand.die
            return max(len(die.num), len(die.up), len(die.down)) - 1, bits(die.num)
        case Many():
            number, (terms, size) = hand.number, bulk(hand.hand)
            copies = min(max(number.top, number.up.degree()), 10**30)
            return copies * max(terms, len(number.num) > 1), copies * size + bits(number.num)
        case Both():
            sizes = [(0.0, 0.0), *map(bulk, hand.hands)]
            return sum(terms for terms, _ in sizes), sum(size for _, size in sizes)
        case Either():
            sizes = [bulk(part) for _, part in hand.choices]
            return max(terms for terms, _ in sizes), max(size for _, size in sizes)


def sizes(hand: Hand) -> tuple[int, float]:
    """Return the fewest and the most dice that the hand can hold."""
    match hand:
        case One():
            return 1, 1
        case Many():
            number, (fewest, most) = hand.number, sizes(hand.hand)
            return number.shift * fewest, (number.top and number.top * most) if number.is_finite else inf
        case Both():
            ends = list(map(sizes, hand.hands))
            return sum(fewest for fewest, _ in ends), sum(most for _, most in ends)
        case Either():
            ends = [sizes(part) for _, part in hand.choices]
            return min(fewest for fewest, _ in ends), max(most for _, most in ends)


class _TooMany(Exception):
    pass


def cases(hand: Hand, most: int) -> list[tuple[fmpq, Groups]] | None:
    """Return each fixed pool of up to `most` dice that the hand can be, and its chance; None if too many.

    They are the terms of a polynomial with a variable for each kind of die, and one that counts all the dice.
    """
    if most > MAX_HAND_CASES:
        return None
    dice = kinds(hand)
    ring = flint.fmpq_mpoly_ctx.get(("x", len(dice) + 1))
    any_die, *variables = ring.gens()
    variable_of = dict(zip(dice, variables, strict=True))
    no_dice, too_large = ring.constant(1), any_die ** (most + 1)
    tried = 0

    def together(left: Any, right: Any) -> Any:
        nonlocal tried
        tried += len(left) * len(right) - 1  # Without a choice of pools there is next to no work.
        if tried > MAX_HAND_CASES:
            raise _TooMany
        return left * right % too_large

    def pools(part: Hand) -> Any:
        match part:
            case One():
                return any_die * variable_of[part.die] % too_large
            case Both():
                return reduce(together, map(pools, part.hands), no_dice)
            case Either():
                return added_up([chance * pools(choice) for chance, choice in part.choices])
            case Many():
                number = part.number
                last = min(most, number.top) if number.is_finite else most
                copies = accumulate([pools(part.hand)] * last, together, initial=no_dice)
                return added_up([number.weight(count) * each for count, each in enumerate(copies)])

    try:
        terms = pools(hand).terms()
    except _TooMany:
        return None
    return [(chance, _groups(dice, counts)) for (_, *counts), chance in terms]


def _groups(dice: list[Law], counts: list[Any]) -> Groups:
    return [(die, int(count)) for die, count in zip(dice, counts, strict=True) if count]
