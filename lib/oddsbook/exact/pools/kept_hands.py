"""The different hands that the kept dice of a pool can make, listed without their orders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import comb, prod
from typing import Any

from oddsbook.errors import OutOfReach
from oddsbook.exact import timings
from oddsbook.exact.cost import check_seconds, multisets
from oddsbook.exact.pools.finite_ranks import sweep_steps
from oddsbook.exact.pools.sweep import Budget, Cards, Left, Supply
from oddsbook.limits import MAX_LISTED_DICE, MAX_LISTED_THROWS

Hands = dict[tuple[Any, ...], int]

Throw = tuple[tuple[Any, ...], int]
"""Some arguments for a function of a throw, and their weight."""


def count_hands(dice: Supply) -> int:
    """Return at most how many different hands the kept dice can make, or refuse too many."""
    ((size, low, high, _),) = dice.kept
    if low == high:
        return 1
    by_kind = prod(map(multisets, map(len, dice.kinds), dice.counts))
    number = min(multisets(len(dice.faces), high - low), by_kind)
    if number > MAX_LISTED_THROWS or number * (high - low) > MAX_LISTED_DICE:
        raise OutOfReach(
            f"these dice can fall in too many ways: the limit is {MAX_LISTED_THROWS:,} different throws, "
            f"and {MAX_LISTED_DICE:,} dice in all of them together."
        )
    if len(dice.kinds) > 1 or high - low < size:
        varying = [count for kind, count in zip(dice.kinds, dice.counts, strict=True) if len(kind) > 1]
        steps = sweep_steps(varying, min(high, size - low))
        listing = min(by_kind, number * steps) * timings.LISTING_A_HAND
        check_seconds(listing + steps * len(dice.faces) * timings.listing_step(size))
    return number


def each_throw(supply: Supply) -> Iterable[Throw]:
    """Return what a pool, or the hands of one deal, can keep, in rising order and with its weight."""
    size, low, high, _ = supply.kept[0]
    alone = len(supply.kept) == 1
    if alone and (len(supply.kinds) > 1 or high - low < size):
        found = list_hands(supply)
        places = {face: place for place, face in enumerate(supply.faces)}
        are_numbers = set(map(type, places)) == {int}
        rank: Any = None if are_numbers else lambda hand: [places[face] for face in hand]
        return (((hand,), found[hand]) for hand in sorted(found, key=rank))
    faces = [(face, supply.kinds[0][face]) for face in supply.faces]
    throws = _whole_hands(faces, supply.counts, isinstance(supply, Cards))
    if alone:
        return throws
    kept = [(part.seat, slice(part.low, part.high)) for part in supply.kept]
    return ((tuple([hands[seat][part] for seat, part in kept]), ways) for hands, ways in throws)


def _whole_hands(faces: Sequence[tuple[Any, int]], sizes: Sequence[int], dealt: bool) -> Iterator[Throw]:
    """Yield every way to make hands of these sizes from cards with their copies, or one hand of like dice."""
    size, *later_sizes = sizes
    most = [weight if dealt else size for _, weight in faces]
    room = list(accumulate(reversed(most), initial=0))[::-1]
    begun: list[tuple[Any, int, int]] = [((), 0, 1)]  # A hand, the next face to try, and the ways.
    while begun:
        hand, first, ways = begun.pop()
        if needed := size - len(hand):
            for place in reversed(range(first, len(faces))):
                face, weight = faces[place]
                for n in range(max(needed - room[place + 1], 1), min(most[place], needed) + 1):
                    choices = comb(weight, n) if dealt else comb(needed, n) * weight**n
                    begun.append((hand + (face,) * n, place + 1, ways * choices))
        elif later_sizes:
            rest = [(card, copies - hand.count(card)) for card, copies in faces]
            for others, more in _whole_hands(rest, later_sizes, dealt):
                yield (hand, *others), ways * more
        else:
            yield (hand,), ways


def list_hands(supply: Supply) -> Hands:
    """Return each hand that one pool can keep, lowest die first, with its weight."""
    ((size, low, high, _),) = supply.kept
    if low == high:
        return {(): 1}
    if high < size - low:  # The bottom is the nearer end.
        return {hand[::-1]: ways for hand, ways in list_hands(supply.turned()).items()}
    finished: Hands = {}
    reached: dict[Left, Hands] = {supply.counts: {(): 1}}
    budget = Budget() if isinstance(supply, Cards) else None  # Dice were costed by `count_hands`.
    for face, layer in supply.layers(budget, by_kind=True):
        following: dict[Left, Hands] = defaultdict(dict)
        for left, hands in reached.items():
            for (count,), rest, ways in layer[left]:
                results = following[rest] if any(rest) else finished
                shown = (face,) * count
                for hand, weight in hands.items():
                    longer = shown + hand
                    results[longer] = results.get(longer, 0) + weight * ways
        reached = following
    return finished
