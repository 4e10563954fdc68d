"""Plays one chunk of a function's run: throws its dice, deals its cards, and calls it once for each trial.

A die comes as a `Distribution` or a `Chances`, and is thrown by its exact chances. Pools are thrown die by
die, and decks are shuffled.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import accumulate, islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.errors import OddsbookError
from oddsbook.limits import MAX_FUNCTION_DICE, MAX_TOTAL
from oddsbook.model.faces import checked_result, in_order, is_die, scale_of
from oddsbook.model.one_deal import seats_of
from oddsbook.model.throwable import Handful, is_dealt
from oddsbook.montecarlo.calling_off import checkpoint
from oddsbook.montecarlo.tally import Ints

_CHUNK_TRIALS = 1 << 14
_CALLS_BETWEEN_CHECKS = 16
_TAIL = 1e-6


class Faces:
    """Draws the index of a face, however large the weights are.

    A throw is a point on a line that the faces share out, and `bits` random bits give its leading digits.
    In the rare case that a boundary has the same leading digits, more are drawn. So nothing is rounded.

    >>> Faces([1, 10**40]).draw(np.random.default_rng(1), 5).tolist()
    [1, 1, 1, 1, 1]
    """

    def __init__(self, weights: Collection[int], bits: int = 63) -> None:
        self._fair = len(set(weights)) == 1
        self._bits = bits
        self._ends = list(accumulate(weights))
        # The leading digits of each face's last point.
        self.leading = np.array(
            [max((end << bits) - 1, 0) // self._ends[-1] for end in self._ends], np.uint64
        )

    def draw(self, rng: np.random.Generator, count: int) -> Ints:
        """Return the indexes of `count` independent throws."""
        if self._fair:
            return rng.integers(len(self._ends), size=count)
        points = rng.bit_generator.random_raw(count) >> np.uint64(64 - self._bits)
        faces = np.searchsorted(self.leading, points)
        for i in np.flatnonzero(self.leading[faces] == points):
            faces[i] = self.settle(rng, int(points[i]))
        return faces

    def guide(self) -> Ints:
        """Return the first face in each of twice as many equal parts of the line (Chen and Asau, 1974)."""
        parts = 2 * len(self._ends)
        lowest = -(-(np.arange(parts) << 32) // parts) << (self._bits - 32)  # The top 32 bits pick the part.
        return np.searchsorted(self.leading, lowest.astype(np.uint64))

    def settle(self, rng: np.random.Generator, point: int) -> int:
        """Return the face of a throw whose leading digits are `point`, drawing more until they decide."""
        bits = self._bits
        total = self._ends[-1]
        while True:
            face = bisect_right(self._ends, (point * total) >> bits)
            if (point + 1) * total <= self._ends[face] << bits:
                return face
            point = point << 64 | int(rng.bit_generator.random_raw())
            bits += 64


def _array(faces: Collection[Any]) -> NDArray[Any]:
    """Return faces as the engine's integers, which sort quickly, or else as they are."""
    whole = all(type(face) is int and abs(face) <= MAX_TOTAL for face in faces)
    return np.fromiter(faces, np.int64 if whole else object)


class _Thrower:
    """Throws one die. An endless tail is one more face, which is then thrown as a die itself."""

    def __init__(self, die: Any) -> None:
        self._die = die
        self._tails = {}
        if die.is_finite:
            faces = die.weights()
            weights = faces.values()
        else:
            low, high = die.span(_TAIL)
            chances = [die.cdf(low - 1), *die.pmfs(low, high), die.at_least(high + 1)]
            scale = math.lcm(*(chance.denominator for chance in chances))
            faces = range(low - 1, high + 2)
            weights = [int(chance * scale) for chance in chances]
            self._tails = {low - 1: (None, low - 1), high + 1: (high + 1, None)}
        self._outcomes = _array(faces)
        self._faces = Faces(weights)

    def throw(self, rng: np.random.Generator, count: int) -> NDArray[Any]:
        """Return `count` independent throws."""
        thrown = self._outcomes[self._faces.draw(rng, count)]
        for face, ends in self._tails.items():
            if len(there := np.flatnonzero(thrown == face)):
                thrown[there] = _Thrower(self._die.between(*ends)).throw(rng, len(there))
        return thrown


class _Cup:
    """Throws one argument: a die, or a pool of dice."""

    def __init__(self, dice: Any) -> None:
        self._kept = dice.kept if isinstance(dice, Handful) else None
        groups = dice.groups if isinstance(dice, Handful) else ((dice, 1),)
        self._groups = [(_Thrower(die), count) for die, count in groups]
        self._scale = scale_of(die for die, _ in groups)
        self.size = sum(count for _, count in self._groups)

    def throw(self, rng: np.random.Generator, trials: int, _shuffles: object) -> list[Any]:
        """Return the argument for each of so many trials."""
        columns = [die.throw(rng, trials * count).reshape(trials, count) for die, count in self._groups]
        if self._kept is None:
            return columns[0].ravel().tolist()
        thrown = np.hstack([np.empty((trials, 0), np.int64), *columns])
        if thrown.dtype == object:
            return [tuple(in_order(faces, scale=self._scale)[self._kept]) for faces in thrown.tolist()]
        return list(map(tuple, np.sort(thrown)[:, self._kept].tolist()))


class _Seat:
    """Deals one argument: a hand. The hands of one deal take their cards from the same shuffles."""

    def __init__(self, hand: Any) -> None:
        self._cards = _array([card for card, _ in hand.deal.cards])
        self._deck = np.array(
            [i for i, (_, copies) in enumerate(hand.deal.cards) for _ in range(copies)], int
        )
        ends = [0, *accumulate(hand.deal.sizes)]
        self._place = slice(*ends[hand.seat : hand.seat + 2])
        self._deal = hand.deal
        self._kept = hand.kept
        self.size = len(self._deck)

    def throw(self, rng: np.random.Generator, trials: int, shuffles: dict[Hashable, Ints]) -> list[Any]:
        """Return the hand for each of so many trials. `shuffles` has the decks that are already shuffled."""
        if self._deal not in shuffles:
            shuffles[self._deal] = rng.permuted(np.tile(self._deck, (trials, 1)), axis=1)
        hands = np.sort(shuffles[self._deal][:, self._place])[:, self._kept]
        return list(map(tuple, self._cards[hands].tolist()))


class Caller:
    """The work of a function's run: `caller(seed_sequence, n)` counts what it returned."""

    def __init__(self, function: Callable[..., object], dice: Sequence[Any]) -> None:
        one_of_each = {each.deal if is_dealt(each) else place: each for place, each in enumerate(dice)}
        seats_of(one_of_each.values())  # Hands of one deal are dealt together, but their results are not.
        self._function = function
        self._arguments = [_Seat(each) if is_dealt(each) else _Cup(each) for each in dice]
        if (size := sum(argument.size for argument in self._arguments)) > MAX_FUNCTION_DICE:
            raise OddsbookError(
                f"one trial would throw {size:,} dice, past the limit of {MAX_FUNCTION_DICE:,}. Use fewer."
            )
        self.chunk_size = min(_CHUNK_TRIALS, MAX_FUNCTION_DICE // max(size, 1))

    def _throws(self, rng: np.random.Generator, trials: int) -> Iterable[tuple[Any, ...]]:
        shuffles: dict[Hashable, Ints] = {}
        columns = [argument.throw(rng, trials, shuffles) for argument in self._arguments]
        return zip(*columns, strict=True) if columns else repeat((), trials)

    def __call__(self, seed: np.random.SeedSequence, trials: int) -> Counter[Hashable]:
        rng = np.random.default_rng(seed)
        results = []
        throws = self._throws(rng, trials)
        while batch := list(islice(throws, _CALLS_BETWEEN_CHECKS)):
            checkpoint()
            for throw in batch:
                result = self._function(*throw)
                results.append(int(result) if isinstance(result, int) else checked_result(result, throw))
        # A die that was returned is thrown once for each time that it was.
        counts = Counter(results)
        for die in list(filter(is_die, counts)):
            again = Caller(self._function, [die])
            times = counts.pop(die)
            for done in range(0, times, again.chunk_size):
                counts.update(face for (face,) in again._throws(rng, min(again.chunk_size, times - done)))
        return counts
