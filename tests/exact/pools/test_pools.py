"""Pools and `apply`, against listing every ordered throw."""

from collections import Counter
from copy import deepcopy
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import oddsbook as ob
from oddsbook.exact.distribution import law_of
from oddsbook.exact.pools.exploding_ranks import plan_by_marks
from oddsbook.exact.pools.hands import hand_of

d6 = ob.d(6)
POOLS = [
    [(1, 2, 3, 4)] * 5,
    [(1, 2, 3), (1, 2, 3), (1, 2, 3, 4, 5, 6), (-2, 0, 0, 7)],
    [(3,), (3,), (1, 3, 5)],
    [(0, 10, 10, 30)] * 3,
]


def listed(dice, function):
    return ob.die(Counter(int(function(tuple(sorted(throw)))) for throw in product(*dice)))


def windows(dice):
    whole = ob.pool(map(ob.die, dice))
    for low in range(len(dice) + 1):
        for high in range(low, len(dice) + 1):
            yield whole.keep_lowest(high).drop_lowest(low), slice(low, high)


@pytest.mark.parametrize("dice", POOLS)
def test_every_run_of_ranks_sums_counts_and_applies_as_the_listed_throws_do(dice):
    def digits(hand):
        return hash(hand) % 101

    for pool, part in windows(dice):
        assert (pool.kept, len(pool)) == (part, part.stop - part.start)
        hands = [tuple(sorted(throw))[part] for throw in product(*dice)]
        assert pool.sum() == ob.die(map(sum, hands))
        assert pool.count(3) == ob.die(hand.count(3) for hand in hands)
        assert pool.count(at_least=2, at_most=4) == ob.die(sum(2 <= v <= 4 for v in hand) for hand in hands)
        assert pool.count(lambda v: v % 2) == ob.die(sum(v % 2 for v in hand) for hand in hands)
        assert ob.apply(digits, pool) == ob.die(map(digits, hands))


@pytest.mark.parametrize("dice", POOLS)
@pytest.mark.parametrize("skip, depth", [(0, 1), (0, 2), (1, 2), (1, 0), (2, 1)])
def test_the_method_for_large_pools_agrees_on_small_ones(dice, skip, depth):
    hand = hand_of([(law_of(ob.die(faces)), 1) for faces in dice])
    dropped = listed(dice, lambda throw: sum(throw[::-1][skip : len(dice) - depth]))
    assert ob.Distribution(plan_by_marks(hand, skip, depth, False, None).run()) == dropped
    if depth > skip:
        kept = listed(dice, lambda throw: sum(throw[::-1][skip:depth]))
        assert ob.Distribution(plan_by_marks(hand, skip, depth, True, None).run()) == kept


def test_fractions_add_up_in_every_run_of_ranks():
    dice = [(Fraction(1, 2), 1, Fraction(7, 3))] * 2 + [(Fraction(-1, 6), 2)]
    for pool, part in windows(dice):
        assert pool.sum() == ob.die(sum(sorted(throw)[part]) for throw in product(*dice))


def test_whole_hands_of_like_dice_are_listed_in_rising_order():
    faces = (-2, 0, 0, 7)
    expected = Counter(tuple(sorted(throw)) for throw in product(faces, repeat=4))
    assert list(ob.pool(4, ob.die(faces)).weights().items()) == sorted(expected.items())


def test_pools_say_what_notation_says():
    assert (ob.pool(2, d6) + ob.pool([ob.d(8), ob.d(10)])).keep_highest(2).sum().mean() == Fraction(527, 45)
    assert ob.pool(4, d6.explode()).drop_lowest().sum().mean() == Fraction(2783, 185)
    assert ob.pool(3, d6).drop_highest().keep_highest().sum() == ob.dice("3d6dh1dl1")
    assert ob.pool(4, d6.explode()).count(at_least=7) == 4 @ ob.die({0: 5, 1: 1})
    assert ob.pool(2, d6.explode()).keep_lowest().count([1, 13]).mean() == Fraction(11, 36) + Fraction(
        11, 36**3
    )


def test_keeping_from_sums_of_exploding_dice_agrees_with_highest():
    x = 2 @ ob.d(3).explode() - ob.d(2).explode()
    assert ob.pool(2, x).keep_highest().sum() == ob.highest(x, x)


def test_a_pool_is_a_value():
    pool = ob.pool(np.int64(2), d6) + ob.pool(1, ob.d(8))
    assert {pool, ob.pool([ob.d(8), d6, d6]), deepcopy(pool)} == {pool}
    assert pool.keep_highest() != pool
    assert repr(pool.drop_lowest()) == "<Pool of 3 dice, without the 1 lowest>"


def test_apply_gives_the_known_odds_of_risk():
    def wins(attack, defence):
        return sum(a > b for a, b in zip(attack[::-1], defence[::-1], strict=False))

    assert ob.apply(wins, ob.pool(3, d6), ob.pool(2, d6)) == ob.die({0: 2275, 1: 2611, 2: 2890})


def test_apply_calls_once_for_each_multiset():
    calls = []
    result = ob.apply(
        lambda dice, foe, n: calls.append(dice) or np.bool_(dice[-1] > foe + n), ob.pool(5, d6), ob.d(2), 3
    )
    assert len(calls) == 252 * 2
    assert result.pmf(1) == 1 - (Fraction(4, 6) ** 5 + Fraction(5, 6) ** 5) / 2


def test_apply_lists_only_the_kept_dice():
    assert ob.apply(sum, ob.pool(100, ob.d(20)).keep_lowest(3)) == ob.dice("100d20kl3")


@pytest.mark.parametrize(
    "ask, said",
    [
        (lambda: ob.pool(-1, d6), "at least 0"),
        (lambda: ob.pool(2.5, d6), "whole number"),
        (lambda: ob.pool(3, 6), r"pool\(4, d\(6\)\)"),
        (lambda: ob.pool("3d6"), r"pool\(4, d\(6\)\)"),
        (lambda: ob.pool(ob.d(4), d6), "fixed size"),
        (lambda: ob.pool(3, d6).keep_highest(5), "keep 5 out of 3"),
        (lambda: ob.pool(3, d6).count(), "say which"),
        (lambda: ob.pool(3, d6) + 1, "sum"),
        (lambda: ob.pool(3, d6).keep_highest() + ob.pool(1, d6), "before keeping"),
        (lambda: ob.pool(3, d6.explode()).count(lambda face: face % 2), "at_least"),
        (lambda: ob.pool(1000, ob.d(1000)).keep_highest(500).sum(), "simulate"),
        (lambda: ob.apply(sum, ob.pool(30, ob.d(20))), "2,000,000.*simulate"),
        (lambda: ob.apply(sum, ob.pool(10**9, d6)), "simulate"),
        (lambda: ob.apply(max, *[ob.d(100)] * 4), "2,000,000.*simulate"),
        (lambda: ob.apply(abs, d6.explode()), "endless.*simulate"),
        (lambda: ob.apply(lambda face: face / 2, d6), "whole number"),
        (lambda: ob.apply(lambda a, b: a, d6), "one argument for each"),
        (lambda: ob.apply(d6, abs), "function and then"),
        (lambda: ob.apply(abs, "3d6"), "must be a Distribution"),
    ],
)
def test_bad_input_is_refused_by_name(ask, said):
    with pytest.raises(ob.OddsbookError, match=said):
        ask()
