"""What the modifiers do to a pool, exactly."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import comb, inf

from flint import fmpq, fmpq_poly, fmpz_poly

from oddsbook.errors import OutOfReach
from oddsbook.exact import timings
from oddsbook.exact.cost import check_seconds, check_size
from oddsbook.exact.generating_function import NOTHING, UNIT, Law, certain
from oddsbook.exact.pools.finite_ranks import Plan, dice_of
from oddsbook.exact.pools.hands import (
    Either,
    Hand,
    Together,
    cases,
    each,
    given,
    hand_of,
    kinds,
    size_of,
    sizes,
    sum_of,
)
from oddsbook.exact.pools.keep_and_drop import Worth, plan_kept, ranks_left
from oddsbook.limits import MAX_KEPT_HANDS
from oddsbook.notation.tree import DieType, Explode, Keep, Replace, Reroll, Roll, Step, Threshold


def law_of_die(die: DieType) -> Law:
    sides = len(die.faces)
    check_size(die.faces[-1] - die.faces[0])
    if isinstance(die.faces, tuple):
        return Law.of(Counter(die.faces), sides)
    law = Law(die.faces[0], fmpq_poly(fmpz_poly([1] * sides), sides))
    if not die.open_ended:
        return law
    run = _tries(fmpq(sides // 2, sides))
    ends = run.shifted(sides) + run.stretched(-1).shifted(1)
    return law.part(2, sides - 1) + ends.scaled(fmpq(1, sides))


def _tries(again: fmpq) -> Law:
    """Return the law of how many times in a row something happens that has this chance."""
    return Law(0, fmpq_poly([1 - again]), fmpq_poly([1, -again]))


def _passing(law: Law, threshold: Threshold) -> Law:
    if threshold.sign in ("even", "odd"):
        return Law.of({v: w for v, w in law.weights().items() if v % 2 == threshold.number}, law.num.denom())
    low, high = threshold.ends()
    return law.part(None if low == -inf else int(low), None if high == inf else int(high))


def _capped(count: int, step: Explode, plain: Law) -> Hand:
    """Look at the dice in turn, until none is left or `cap` have exploded. Those not looked at stay plain."""
    hit = _passing(plain, step.on)
    cap = step.cap
    once = step.once
    check_seconds((count + cap) * 10 * timings.multiplying((count + cap) * len(plain.num), count + cap))
    ends = [(h, count - h * once, comb(count if once else count + h - 1, h)) for h in range(cap) if count]
    ends += [(cap, m, comb(cap - 1 + m, m)) for m in range(count - (cap - 1) * once)]
    hands = []
    chances = []
    for hits, misses, ways in ends:
        if chance := ways and ways * hit.mass**hits * (1 - hit.mass) ** misses:
            groups = (hit, hits), (plain - hit, misses), (plain, count - misses)
            hands.append(hand_of([(given(die), n) for die, n in groups if n]))
            chances.append(chance)
    return Either(hands, chances) if count else Together([])


def _changed(hand: Hand, step: Step, plain: Law) -> Hand:
    """Return the hand after a modifier that works die by die. `plain` is what a new throw gives."""
    assert not isinstance(step, Keep)
    if isinstance(step, Explode) and step.cap:
        return _capped(sizes(hand)[0], step, plain)
    again = _passing(plain, step.on)
    stop = plain - again

    def new_dice(less: int) -> list[Hand]:
        """A throw that may explode comes to any number of dice that do, and one that does not."""
        return [Together([given(again).shifted(-less)], _tries(again.mass)), given(stop).shifted(-less)]

    def change(die: Law) -> Hand:
        if die is plain and isinstance(step, Explode) and step.mark == "!":
            return Together(new_dice(0))
        hit = _passing(die, step.on)
        if not hit:
            return die
        miss = die - hit
        if isinstance(step, Replace):
            return miss + hit.stretched(step.times).shifted(step.plus)
        if isinstance(step, Reroll):
            return miss + (plain if step.once else given(stop)).scaled(hit.mass)
        if step.mark == "!!":
            return miss + hit * (stop / (UNIT - again))
        extra = [plain] if step.once else new_dice(int(step.mark == "!p"))
        exploded = Together([given(hit), *extra])
        return Either([given(miss), exploded], [miss.mass, hit.mass]) if miss else exploded

    return each(hand, change)


class Modified:
    """A pool after its modifiers: a `hand`, `cuts` that keep or drop, then later steps on each kept die."""

    def __init__(self, hand: Hand, pool: Roll, plain: Law = NOTHING) -> None:
        self.hand = hand
        self._pool = pool
        self._plain = plain
        self.cuts: list[Keep] = []
        self._later: list[Step] = []
        for step in pool.steps:
            if isinstance(step, Keep):
                if self._later:
                    self.hand = self.loose()
                    self.cuts = []
                    self._later = []
                self.cuts.append(step)
            elif self._later or (self.cuts and not (isinstance(step, Replace) and step.clamps)):
                self._later.append(step)
            else:  # A clamp leaves the order of the dice alone, so it may come before the cuts.
                self.hand = _changed(self.hand, step, plain)

    def _finished(self, hand: Hand) -> Hand:
        for step in self._later:
            hand = _changed(hand, step, self._plain)
        return hand

    def counted(self, hand: Hand) -> Hand:
        """Return the hand with each die replaced by what it adds to the result."""
        success = self._pool.success
        failure = self._pool.failure
        if success is None:
            return hand

        def count(die: Law) -> Hand:
            hit = _passing(die, success)
            good = hit.mass
            bad = fmpq(0)
            if failure:
                both = _passing(hit, failure).mass
                good -= both
                bad = _passing(die, failure).mass - both
            return Law.of({-1: bad, 0: 1 - good - bad, 1: good})

        return each(hand, count)

    def plan(self) -> Plan:
        """Plan the result of a pool that has cuts."""
        if not (self._later or self._pool.success):
            return plan_kept(self.hand, self.cuts)
        tests = [self._pool.success, self._pool.failure]
        tests += [step.on for step in self._later if not isinstance(step, Keep)]
        edges = [test.number for test in tests if test]

        if self._later:  # Each value that a kept die can show is worked out with a whole die.
            plain = self._plain
            span = len(plain.num) + (0 if plain.is_finite else max(map(abs, edges)))
            check_seconds(timings.changing_kept_dice(span, len(self._later)))

        def worth(value: int) -> Law:
            return sum_of(self.counted(self._finished(certain(value))))

        return plan_kept(self.hand, self.cuts, Worth(worth, min(edges), max(edges)))

    def loose(self) -> Hand:
        """Return the dice that are left, as a hand that can be pooled or cut again."""
        if not self.cuts:
            return self.hand
        fewest, most = sizes(self.hand)
        if len(ranks_left(self.cuts, fewest)) == len(ranks_left(self.cuts, int(min(most, 10**18)))) == 1:
            return self._finished(plan_kept(self.hand, self.cuts).checked())
        chances = _kept_hands(self.hand, self.cuts)
        hands = [hand_of([(certain(value), n) for value, n in Counter(hand).items()]) for hand in chances]
        return self._finished(Either(hands, list(chances.values())))


def _kept_hands(hand: Hand, cuts: Sequence[Keep]) -> dict[tuple[int, ...], fmpq]:
    """Return each hand that the cuts can leave, with its chance."""
    from oddsbook.exact.pools.kept_hands import count_hands, list_hands

    most = sizes(hand)[1]
    dice = kinds(hand)
    too_many = OutOfReach(
        "to keep from dice that were already kept, their hands must be listed, and these are more than "
        f"the limit of {MAX_KEPT_HANDS:,}."
    )
    if not all(die.is_finite for die in dice):
        raise too_many
    result: dict[tuple[int, ...], fmpq] = defaultdict(fmpq)
    if pools := cases(hand, most):
        supplies = [dice_of(groups, ranks_left(cuts, size_of(groups))) for _, groups in pools]
        if sum(map(count_hands, supplies)) > MAX_KEPT_HANDS * min(len(pools), 10):
            raise too_many
        for (chance, _), supply in zip(pools, supplies, strict=True):
            hands = list_hands(supply)
            throws = sum(hands.values())
            for kept, ways in hands.items():
                result[kept] += chance * ways / throws
        return result

    # Let each value be one digit of a number. The sum of the kept dice then spells out their hand.
    values = sorted({value for die in dice for value in die.weights()})
    base = len(ranks_left(cuts, int(min(most, 10**18)))) + 1
    if len(values) > 20 or base ** len(values) > 20 * MAX_KEPT_HANDS:
        raise too_many
    digits = {value: base**place for place, value in enumerate(values)}
    spelt = each(hand, lambda die: die.mapped(digits.__getitem__))
    law = plan_kept(spelt, cuts).checked()
    for number in law.weights():
        result[tuple(v for v in values for _ in range(number // digits[v] % base))] = law.weight(number)
    return result
