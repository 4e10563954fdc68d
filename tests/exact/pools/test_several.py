"""Folds over several pools and hands, against listing every case, icepool and play."""

import math
import random
import warnings
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest

import oddsbook as ob

d6 = ob.d(6)
TWO = ob.pool(2, d6)
MOVE = {"miss": 2, "partial": 4, "hit": None}
KINDS = [(1, 2), (1, 2, 3), (1, 2, 3, 4), (2, 3, 4), (0, 0, 3), (4,), (-1, 2, 2, 5)]


def scramble(state, face, *counts):
    """A fold that is changed by the order of faces and pools, and by the faces that nobody shows."""
    return (3 * state + sum(place * count for place, count in enumerate(counts, 1)) * (face + 2) + 1) % 13


def played(step, start, faces, hands):
    for face in faces:
        start = step(start, face, *(hand.count(face) for hand in hands))
    return start


def cut(pool, rng):
    """Return the pool, or else a random run of its ranks; and the part of a sorted throw that is kept."""
    low, high = sorted(rng.choices(range(len(pool) + 1), k=2)) if rng.random() < 0.6 else (0, len(pool))
    return pool.keep_lowest(high).drop_lowest(low), slice(low, high)


def random_dice(rng, most):
    """Return one pool, its faces, and its equally likely hands."""
    dice = rng.choices(KINDS, k=rng.randint(0, most))
    pool, part = cut(ob.pool(map(ob.die, dice)), rng)
    return [pool], set().union(*dice), [(tuple(sorted(throw))[part],) for throw in product(*dice)]


def random_hands(rng, number):
    """Return some hands of one deal, of which two may be views of the same cards."""
    cards, sizes = rng.choices(range(5), k=6), [rng.randint(1, 2) for _ in range(3)]
    hands, seats = ob.deck(cards).deal(*sizes), rng.choices(range(3), k=number)
    pools, parts = zip(*(cut(hands[seat], rng) for seat in seats), strict=True)
    places = [slice(sum(sizes[:seat]), sum(sizes[: seat + 1])) for seat in seats]
    deals = [
        tuple(tuple(sorted(order[place]))[part] for place, part in zip(places, parts, strict=True))
        for order in permutations(cards)
    ]
    return pools, set(cards), deals


@pytest.mark.parametrize("falling", [False, True])
@pytest.mark.parametrize("seed", range(80))
def test_a_fold_agrees_with_listing_every_case(seed, falling):
    rng, number = random.Random(seed), seed % 4 + 1
    dealt = rng.randint(0, number)
    sources = [random_dice(rng, 6 - number) for _ in range(number - dealt)]
    sources += [random_hands(rng, dealt)] if dealt else []
    pools = [pool for own, _, _ in sources for pool in own]
    faces = sorted(set().union(*(own for _, own, _ in sources)), reverse=falling)
    order = rng.sample(range(number), number)
    expected, possible, asked = Counter(), set(), set()
    for case in product(*(Counter(throws).items() for _, _, throws in sources)):
        hands = [hand for own, _ in case for hand in own]
        end = played(lambda *call: possible.add(call) or scramble(*call), 0, faces, [hands[i] for i in order])
        expected[end] += math.prod(ways for _, ways in case)
    ours = ob.fold(
        lambda *call: asked.add(call) or scramble(*call), 0, *(pools[i] for i in order), falling=falling
    )
    assert ours == ob.die(expected)
    assert asked == possible


@pytest.mark.parametrize("falling", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_a_fold_agrees_with_icepool(seed, falling):
    icepool, rng, number = pytest.importorskip("icepool"), random.Random(seed), seed % 4 + 1

    class Scramble(icepool.MultisetEvaluator):
        def initial_state(self, order, *_):
            if falling != (order == icepool.Order.Descending):
                raise icepool.UnsupportedOrder
            return 0

        def next_state(self, state, order, face, *counts):
            return scramble(state, face, *(counts[0] if isinstance(counts[0], tuple) else counts))

    sizes = tuple(rng.randint(2, 7 - number) for _ in range(number))
    if seed >= 8:
        cards = {card: rng.randint(2, 4) for card in range(7)}
        ours, theirs = [ob.deck(cards).deal(*sizes)], [icepool.Deck(cards).deal(sizes)]
    else:
        dice = [rng.choices([3, 4, 6], k=size) for size in sizes]
        ours = [ob.pool(map(ob.d, sides)).drop_lowest(seed // 4) for sides in dice]
        theirs = [icepool.Pool(list(map(icepool.d, sides)))[seed // 4 :] for sides in dice]
    assert ob.fold(scramble, 0, *ours, falling=falling) == ob.die(dict(Scramble().evaluate(*theirs).items()))


def pair(state, face, mine, yours):
    wins, lead = state
    return wins + min(max(lead, 0), yours), lead + mine - yours


def test_the_known_means_of_several_pools():
    def paired(mine, yours, die):
        return ob.fold(pair, (0, 0), ob.pool(mine, die), ob.pool(yours, die), falling=True).marginal(0)

    def cancelled(mine, yours):
        return ob.fold(
            lambda best, face, a, b: face if a > b else best, 0, ob.pool(mine, d6), ob.pool(yours, d6)
        )

    def ends(state, face, count):
        return (state[0] or face, face) if count else state

    assert paired(5, 5, ob.d(10)).mean() == Fraction(400043247, 200000000)
    assert paired(12, 11, d6).mean() == Fraction(366226315802839, 90275517038592)
    assert cancelled(3, 2).mean() == Fraction(5761, 1296)
    assert cancelled(11, 11).mean() == Fraction(13072037361238555, 2742118830047232)
    hands = ob.deck([*range(13)] * 4).deal(5, 5)
    assert ob.fold(lambda both, rank, a, b: both + bool(a and b), 0, hands).mean() == Fraction(61, 49)
    mixed = ob.pool(map(ob.d, [4, 6, 8, 10, 12] * 4))
    repeated = mixed.fold(lambda faces, face, count: faces + (count > 1), 0)
    assert repeated.mean() == Fraction(1602091255614481, 289910292480000)
    spread = ob.fold(ends, (0, 0), ob.pool(6, ob.d(40))).map(lambda two: two[1] - two[0])
    assert spread.mean() == Fraction(2923154819, 102400000)


def test_a_hundred_mixed_dice_merge_in_either_order():
    sides = [4, 6, 8, 10, 12] * 20
    none = math.prod(Fraction(n - 1, n) for n in sides)
    for falling in (False, True):
        ones = ob.pool(map(ob.d, sides)).fold(lambda seen, face, n: seen or (face == 1 and n > 0), 0, falling)
        assert ones.exactly(0) == none


def test_a_fold_is_checked_by_play():
    pools = ob.pool(12, d6).keep_highest(5), ob.pool([d6, ob.d(8)] * 2)
    exact = ob.fold(pair, (0, 0), *pools, falling=True).marginal(0)
    run = ob.simulate(
        lambda a, b: sum(x > y for x, y in zip(a[::-1], b[::-1], strict=False)), 5000, dice=pools, seed=1
    )
    assert ob.fit(run, exact).p_value > 1e-4


Size = Enum("Size", "small large huge")


@pytest.mark.parametrize(
    "first, second, order",
    [
        (ob.die(["miss", "hit"]), ob.die(["graze"]), ("graze", "hit", "miss")),
        (d6.bands(MOVE), ob.d(3).bands(MOVE), tuple(MOVE)),
        (ob.die(["hit"]), d6.bands(MOVE), tuple(MOVE)),
        (ob.die([Size.huge]), ob.die([Size.large, Size.small]), tuple(Size)),
        (ob.d(2), ob.die([Fraction(3, 2)]), (1, Fraction(3, 2), 2)),
    ],
)
def test_step_sees_every_face_in_its_order(first, second, order):
    for falling, seen in [(False, order), (True, order[::-1])]:
        pools = ob.pool(2, first), ob.pool(1, second)
        assert ob.fold(lambda faces, face, *_: (*faces, face), (), *pools, falling=falling).mode() == seen


def test_one_pool_still_folds_numbers_beside_names():
    assert ob.pool(1, ob.die(["skull", 2])).fold(lambda faces, face, _: (*faces, face), ()).mode() == (
        2,
        "skull",
    )


def test_a_deck_gains_cards_and_lists_them():
    deck = ob.deck({"b": 2, "c": 1}).without("c") + ob.deck(["b", "a"])
    assert (list(deck), deck) == (["a", "b", "b", "b"], ob.deck({"a": 1, "b": 3}))
    assert deck.deal(1).count("c").max() == 0


@dataclass(frozen=True)
class Card:
    value: int


@dataclass(frozen=True, order=True)
class Ranked:
    value: int


@dataclass(unsafe_hash=True)
class Score:
    points: int = 0

    def add(self, face, count):
        self.points += face * count
        return self


CARDS = ob.pool(2, ob.die(map(Card, [2, 9, 10])))


def test_objects_with_no_order_are_listed_and_counted_but_not_ranked():
    assert len(CARDS.weights()) == 6
    assert CARDS.largest_set() == ob.apply(lambda two: two.count(two[0]), CARDS) == ob.die([1, 1, 2])
    with pytest.warns(ob.ReadingWarning, match="no order"):
        CARDS.fold(lambda best, card, count: card.value if count else best, 0)
    assert list(ob.deck(map(Ranked, [2, 9, 10])).deal(3).keep_highest().weights()) == [(Ranked(10),)]


@pytest.mark.parametrize(
    "ask, said",
    [
        (lambda: ob.fold(scramble, 0), "pools or hands"),
        (lambda: ob.fold(scramble, 0, d6), r"pool\(1, die\)"),
        (lambda: ob.fold(scramble, 0, TWO, True), "falling=True"),
        (lambda: ob.fold(scramble, 0, TWO, falling="no"), "True or False"),
        (lambda: ob.fold(0, scramble, TWO), "then a start"),
        (lambda: ob.fold(lambda state, face, count: 0, 0, TWO, TWO), "each of the 2 pools"),
        (lambda: ob.fold(scramble, [], TWO, TWO), "hashable"),
        (lambda: ob.fold(scramble, 0, TWO, ob.pool(1, ob.die(["a"]))), "one order"),
        (lambda: ob.fold(scramble, 0, TWO, ob.pool(1, d6.bands(MOVE))), "one order"),
        (
            lambda: ob.fold(scramble, 0, *(ob.pool(1, d6.bands({a: 3, b: 6})) for a, b in ["xy", "yx"])),
            "one order",
        ),
        (lambda: ob.fold(scramble, 0, CARDS), "one order"),
        (lambda: ob.fold(scramble, 0, TWO, ob.pool(1, d6.explode())), "endless"),
        (lambda: ob.fold(scramble, 0, *[ob.pool(100, d6)] * 4), "too many states.*simulate"),
        (lambda: ob.apply(max, ob.pool(12, d6), ob.pool(11, d6)), "ob.fold.*simulate"),
        (lambda: ob.apply(max, ob.deck(range(52)).deal(5, 5)), "ob.fold.*simulate"),
        (lambda: ob.deck([*range(100)] * 1000).deal(50_000).keep_highest(2).weights(), "too many states"),
        (lambda: ob.deck([1]) + [2], "only a deck"),  # noqa: RUF005
        (lambda: ob.deck({1: 60_000}) + ob.deck({2: 60_000}), "100,000 cards"),
        (lambda: CARDS.keep_highest(1), "no highest or lowest.*order=True"),
        (lambda: ob.deck([(Card(2), "x"), (Card(10), "x")]).deal(2).drop_lowest(), "no highest or lowest"),
        (lambda: TWO.fold(Score.add, Score()), "in place"),
        (lambda: ob.fold(lambda state, *shown: (state[0].add(*shown),), (Score(),), TWO), "in place"),
        (lambda: TWO.fold(lambda state, face, count: random.random() < 0.001, 0), "random"),
        (lambda: ob.fold(lambda *_: np.random.randint(2), 0, TWO, TWO), "random"),
        (lambda: ob.apply(random.choice, TWO), "random"),
    ],
)
def test_bad_input_is_refused_by_name(ask, said):
    with pytest.raises(ob.OddsbookError, match=said):
        ask()


@pytest.mark.parametrize(
    "combine",
    [
        lambda a, b: ob.contest(a.sum(), b.sum()),
        lambda a, b: (a.sum() + 1) - 2 * b.count(1),
        lambda a, b: a.largest_set() * b.longest_straight(),
        lambda a, b: a.keep_highest().sum() // b.sum(),
        lambda a, b: ob.highest(a.sum(), b.sum()),
        lambda a, b: ob.lowest(a.sum().map(abs), 3, ob.apply(max, b)),
        lambda a, b: ob.apply(max, a.sum(), b.sum()),
        lambda a, b: ob.apply(lambda hand, total: total, a, b.sum()),
        lambda a, b: a.sum().map(lambda mine: b.sum() - mine),
        lambda a, b: ob.pool([a.sum(), b.sum()]),
        lambda a, b: a.sum().given(1) + b.sum().between(1, 2),
        lambda a, b: a.sum().reroll(1) + b.sum().explode(),
        lambda a, b: ob.apply(tuple, a).given([(1,)]) + 2 @ ob.apply(tuple, b).reroll([(1,)]),
        lambda a, b: ob.apply(tuple, a) + ob.fold(lambda _, card, count: (count,), 0, b),
        lambda a, b: ob.simulate(lambda x, y: x - y, 10, dice=[a.sum(), b.sum()], seed=1),
    ],
)
def test_results_of_one_deal_warn_when_they_are_combined_as_if_apart(combine):
    deck = ob.deck([1, 2])
    with pytest.warns(ob.ReadingWarning, match="hands of one deal") as caught:
        combine(*deck.deal(1, 1))
    assert {warning.filename for warning in caught} == {__file__}
    with warnings.catch_warnings(action="error"):
        combine(deck.deal(1), deck.deal(1, 1)[1])
