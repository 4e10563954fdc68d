"""Pools of dice in Python: keep, drop, add up and count, find sets and straights."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from enum import Enum
from typing import Any

from oddsbook.errors import OddsbookError, flag, is_iterable, quoted, warn_reading, whole
from oddsbook.exact.chances import Answer, added, mixture
from oddsbook.exact.distribution import Distribution, as_distribution, distribution_of, law_of, listed_faces
from oddsbook.exact.generating_function import Law, certain
from oddsbook.exact.odds import Odds
from oddsbook.exact.pools import folds
from oddsbook.exact.pools.hands import Hand, hand_of, sum_of
from oddsbook.exact.pools.keep_and_drop import Worth, after_cut, plan_kept
from oddsbook.exact.pools.kept_hands import Throw, count_hands, each_throw
from oddsbook.exact.pools.sweep import Dice, Kept, Supply
from oddsbook.exact.vectors import Vector, Vectors
from oddsbook.limits import MAX_SPAN
from oddsbook.model.faces import has_no_order, in_order, scale_of
from oddsbook.model.one_deal import follows_hands, seats_of
from oddsbook.model.picking import picked
from oddsbook.model.throwable import Handful

_RANKING = (
    "Use numbers, bands, a dataclass with order=True, or an Enum, whose members rise in the order written."
)


class Pool(Handful):
    """Dice thrown together, of which some may have been kept or dropped. Make one with `pool` or `deal`.

    It is immutable. `+` throws two pools together. `groups` lists each kind of die with how many are thrown,
    and `kept` is the slice that remains of a throw sorted lowest first. `deal` is None unless they are cards.

    No method lists every throw, except `weights`, so a pool can be large. `largest_set`, `longest_straight`
    and `fold` need finite dice.

    Keeping or dropping needs faces that have an order. Names are refused, since no name is higher than
    another: to rank them, use `bands` or an `Enum`. Objects with no order are refused too, so give a
    dataclass `order=True`.

    >>> from oddsbook import d
    >>> (pool(2, d(6)) + pool(1, d(8))).keep_highest(1).sum().pmf(8)
    Fraction(1, 8)
    """

    __slots__ = ("_groups", "_ranks", "_size")

    def __init__(self, groups: Iterable[tuple[Any, int]]) -> None:
        counts: Counter[Any] = Counter()
        for die, count in groups:
            die = die if isinstance(die, Odds) else as_distribution(die)
            counts[die] += whole(count, "the number of dice in a pool", low=0, high=10**12)
        # An empty pool still knows the shape of its tuples, so that its sum has it too.
        kinds = +counts or {die: 0 for die in counts if not isinstance(die, Distribution)}
        self._groups = tuple(kinds.items())
        self._size = counts.total()
        self._ranks = range(self._size)

    @property
    def groups(self) -> tuple[tuple[Any, int], ...]:
        return self._groups

    @property
    def kept(self) -> slice:
        return slice(self._size - self._ranks.stop, self._size - self._ranks.start)

    @property
    def _keeps_all(self) -> bool:
        return len(self) == self._size

    def __len__(self) -> int:
        """Return the number of dice that are kept."""
        return len(self._ranks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pool) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return frozenset(self._groups), self._ranks

    def __repr__(self) -> str:
        one, many = ("card", "cards") if self.deal else ("die", "dice")
        thrown = f"{self._size:,} {one if self._size == 1 else many}"
        if self._keeps_all:
            return f"<Pool of {thrown}>"
        ends = (self._ranks.start, "highest"), (self.kept.start, "lowest")
        return f"<Pool of {thrown}, without {' and '.join(f'the {n:,} {end}' for n, end in ends if n)}>"

    def __add__(self, other: "Pool") -> "Pool":
        if not isinstance(other, Pool):
            raise OddsbookError(
                f"a pool can be joined only to another pool, not to {quoted(other)}. To add to its total, "
                "call sum() first."
            )
        if self.deal or other.deal:
            raise OddsbookError("a hand cannot be joined. Deal a larger one, or pass both to apply.")
        if not (self._keeps_all and other._keeps_all):
            raise OddsbookError(
                "join pools before keeping or dropping. Notation can do it later: dice('{4d6kh3, d8}kh2')."
            )
        return Pool(self._groups + other._groups)

    def _cut(self, number: int, highest: bool, drop: bool) -> "Pool":
        verb = "drop" if drop else "keep"
        number = whole(number, f"the number of dice to {verb}", low=0)
        if number > len(self):
            raise OddsbookError(
                f"this cannot {verb} {quoted(number)} out of {len(self):,} dice. Throw more, or {verb} fewer."
            )
        if not (self._is_numbers() or self._scale_of_dice()):
            for face in self._supply().faces:
                _check_rank(face, verb)
        result = copy(self)
        result._ranks = after_cut(self._ranks, (number, highest, drop))
        return result

    def keep_highest(self, number: int = 1) -> "Pool":
        """Return the pool of the `number` highest dice."""
        return self._cut(number, highest=True, drop=False)

    def keep_lowest(self, number: int = 1) -> "Pool":
        """Return the pool of the `number` lowest dice."""
        return self._cut(number, highest=False, drop=False)

    def drop_highest(self, number: int = 1) -> "Pool":
        """Return the pool without its `number` highest dice."""
        return self._cut(number, highest=True, drop=True)

    def drop_lowest(self, number: int = 1) -> "Pool":
        """Return the pool without its `number` lowest dice."""
        return self._cut(number, highest=False, drop=True)

    def _is_numbers(self) -> bool:
        """Say whether each die is a `Distribution`. Those may be endless, with no list of their faces."""
        return not self.deal and all(isinstance(die, Distribution) for die, _ in self._groups)

    def _as_laws(self) -> Hand | None:
        """Return the dice as notation has them, if one `Distribution` could hold them all."""
        if not self._is_numbers():
            return None
        ends = [end for die, _ in self._groups for end in (die.min(), die.max())] or [0]
        if None not in ends and max(ends) - min(ends) > MAX_SPAN:
            return None
        return hand_of([(law_of(die), count) for die, count in self._groups])

    def _scale_of_dice(self) -> Sequence[Any]:
        return scale_of(die for die, _ in self._groups)

    def _kept(self) -> Kept:
        return Kept(self._size, self.kept.start, self.kept.stop, self.seat)

    def _supply(self, *_others: Any) -> Supply:
        """Return what this pool is thrown from, with the others that fall with it. Dice fall alone."""
        kinds = [die.weights() for die, _ in self._groups]
        faces = in_order(set().union(*kinds), scale=self._scale_of_dice())
        return Dice(faces, kinds, tuple(count for _, count in self._groups), [self._kept()])

    def _count_throws(self, *_others: Any) -> int:
        """Return at most how many `_throws` there are."""
        return count_hands(self._supply()) if len(self) else 1

    def _throws(self, *others: Any) -> Iterable[Throw]:
        """Return what this pool and those others can keep. If it keeps nothing, its dice may be endless."""
        return each_throw(self._supply(*others)) if others or len(self) else [(((),), 1)]

    def weights(self) -> dict[tuple[Any, ...], int]:
        """Return each hand that can be kept, as a tuple, lowest die first, with its whole-number weight."""
        self._count_throws()
        return {hand: ways for (hand,), ways in self._throws()}

    def _kept_sum(self, hand: Hand, worth: Worth | None = None) -> Distribution:
        cuts = [(self._ranks.stop, True, False), (self._ranks.start, True, True)]
        return Distribution(plan_kept(hand, cuts, worth).checked())

    @follows_hands
    def sum(self) -> Answer:
        """Return the chances of the sum of the kept dice. Tuples add place by place; no tail is cut off."""
        if hand := self._as_laws():
            return Distribution(sum_of(hand)) if self._keeps_all else self._kept_sum(hand)
        if self._keeps_all and not self.deal:
            return added([(die.weights(), count) for die, count in self._groups])
        supply = self._supply()
        vectors = Vectors(supply.faces or [0])

        def add(so_far: Vector, face: Any, count: int) -> Vector:
            return tuple([a + count * b for a, b in zip(so_far, vectors.of[face], strict=True)])

        sums = folds.last_states(add, vectors.zero, [supply])
        return mixture({vectors.outcome(parts): ways for parts, ways in sums.items()})

    @follows_hands
    def count(
        self, faces: Any = None, *, at_least: int | None = None, at_most: int | None = None
    ) -> Distribution:
        """Return the distribution of how many kept dice show one of `faces`, or lie within the given bounds.

        `faces` is a face, a list of them, or a test. A test needs finite dice.

        >>> from oddsbook import d
        >>> pool(10, d(10)).count(at_least=8).mean(), pool(3, d(6)).keep_lowest(2).count(6).exactly(2)
        (Fraction(3, 1), Fraction(1, 216))
        """
        if (faces is None) == (at_least is None and at_most is None):
            raise OddsbookError("say which dice to count: count(6), count([5, 6]) or count(at_least=5).")
        if faces is None:
            low, high = (None if end is None else whole(end, "a face") for end in (at_least, at_most))
            edges = [end for end in (low, high) if end is not None]

            def hit(value: Any) -> bool:
                value = whole(value, "a face that is counted by at_least or at_most")
                return (low is None or value >= low) and (high is None or value <= high)
        else:
            hits = self._picked(faces)
            hit = hits.__contains__  # type: ignore[assignment]
            edges = list(hits) or [0]
        if self._keeps_all and self.is_finite:
            return self._count_all(hit)
        if hand := self._as_laws():
            worth = Worth(lambda value: certain(int(hit(value))), min(edges), max(edges))
            return self._kept_sum(hand, worth)
        return self._number(lambda so_far, face, count: so_far + count if hit(face) else so_far)

    def _number(self, step: folds.Step) -> Distribution:
        """Return a fold whose state is a whole number, from 0."""
        return distribution_of(folds.last_states(step, 0, [self._supply()]))

    def _picked(self, faces: Any) -> set[Any]:
        if not self._is_numbers():
            return picked(set(self._supply().faces), faces, self._scale_of_dice())
        faces = list(faces) if is_iterable(faces) else faces
        return {face for die, _ in self._groups for face in listed_faces(die, faces)}

    def _count_all(self, hit: Callable[[Any], bool]) -> Distribution:
        counters = Pool((die.map(lambda face: int(hit(face))), count) for die, count in self._groups)
        return as_distribution(counters.sum())

    @follows_hands
    def fold(
        self, step: Callable[[Any, Any, int], Hashable], start: Hashable, falling: bool = False
    ) -> Answer:
        """Return the chances of the state that is left once `step(state, face, count)` has seen every face.

        Faces come once each, rising unless `falling`, with the count of kept dice that show them, which may
        be 0. No throw is listed, so the pool may be large as long as the states are few. The last state is
        the outcome. For several pools at once, see `oddsbook.fold`.

        Unlike `oddsbook.fold`, this accepts faces that cannot be set in one order. Numbers then come before
        names, and objects with no order draw a warning.

        >>> from oddsbook import d
        >>> pool(5, d(6)).fold(lambda pairs, face, count: pairs + count // 2, 0).exactly(0)
        Fraction(5, 54)
        """
        folds.check_step(step, 1)
        supply = self._supply()
        if not self._scale_of_dice() and any(map(has_no_order, supply.faces)):
            warn_reading(f"these faces have no order, so step meets them in that of their repr. {_RANKING}")
        return folds.folded(step, start, [supply], flag(falling, "falling"))

    @follows_hands
    def largest_set(self) -> Distribution:
        """Return the distribution of the most kept dice that show one face.

        To count the sets of a poker hand, make a deck of ranks alone, with no suits.

        >>> from oddsbook import d
        >>> pool(5, d(6)).largest_set().exactly(5)
        Fraction(1, 1296)
        """
        supply = self._supply()
        if self._keeps_all and self._size and len(supply.counts) == 1:
            return Distribution(Law.of(folds.largest_set(supply)))
        return self._number(lambda most, _face, count: max(most, count))

    @follows_hands
    def longest_straight(self) -> Distribution:
        """Return the distribution of the longest run of consecutive whole numbers among the kept dice.

        >>> from oddsbook import d
        >>> pool(5, d(6)).longest_straight().exactly(5)
        Fraction(5, 162)
        """
        faces = {whole(face, "each face of a straight") for face in self._supply().faces}

        def step(state: tuple[int, int], face: int, count: int) -> tuple[int, int]:
            run = state[1] + 1 if count else 0
            return max(state[0], run), run if face + 1 in faces else 0

        return as_distribution(self.fold(step, (0, 0)).map(lambda state: state[0]))


def _check_rank(face: Any, verb: str) -> None:
    """Refuse to keep or drop by a face that is listed in some order, but is not higher than another."""
    first = face[0] if isinstance(face, tuple) and face else face
    is_name = isinstance(first, str) and not isinstance(first, Enum)
    if is_name or has_no_order(first):
        kind = "names" if is_name else "objects"
        raise OddsbookError(f"{kind} such as {quoted(first)} have no highest or lowest to {verb}. {_RANKING}")


def pool(count: int | Iterable[Odds], die: Odds | None = None) -> Pool:
    """Return `count` dice like `die`, thrown together; or, given one list of dice, a pool of those.

    A die made by `explode` stays one die, as with `!!` in notation. For a random number of dice use `@`.

    >>> from oddsbook import d
    >>> pool(4, d(6)).keep_highest(3).sum().mean()
    Fraction(15869, 1296)
    >>> len(pool([d(6), d(6), d(8)]))
    3
    """
    if die is None and is_iterable(count) and not isinstance(count, str):
        dice = list(count)
        seats_of(dice)
        return Pool((each, 1) for each in dice)
    if isinstance(count, Odds):
        raise OddsbookError(
            "a pool has a fixed size, as in pool(4, d(6)). For a random one: dice('(d4)d6kh2')."
        )
    if not isinstance(die, Odds):
        raise OddsbookError(
            f"a pool needs a number of dice and a die, as in pool(4, d(6)), not {quoted(die)}."
        )
    return Pool([(die, count)])  # type: ignore[list-item]
