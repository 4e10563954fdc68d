"""The chain in floats, for rules too large for fractions. Every answer comes with a bound on its error.

The rows are solved in parts, each of some components and after those that it leads to.
"""

from collections.abc import Hashable, Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import chain

import numpy as np
from flint import arb

from oddsbook._support.progress import Progress
from oddsbook.errors import OutOfReach
from oddsbook.exact.chains.absorbing import Chain, Goal
from oddsbook.exact.chains.balls import LONG, Array, Balls, Equations
from oddsbook.limits import MAX_FLOAT_ERROR
from oddsbook.model.description import Throw
from oddsbook.model.graph import batched
from oddsbook.model.transitions import Transitions

PART_ROWS = 20_000
"""How many rows are solved at once, unless one component has more."""

_LARGEST_AMOUNT = 1e200
_EXACTLY_ADDED = 2.0**50  # Whole numbers up to this add up with no rounding.


def beyond_floats() -> OutOfReach:
    """Return the error for an answer whose bound is too wide."""
    return OutOfReach(
        "floats cannot answer this closely: an amount is too large, an ending too rare, or play leaves a "
        "loop too seldom.",
        "Solve it in fractions, with exact=True, or simulate it.",
    )


class Part:
    """The moves of some `rows` of a table, as arrays with an entry for each move.

    A move starts from the place `origin` among the rows. It leads to `targets`, which is the place `inner`
    among them, or else `inner` is -1. `moves` has its index in the table.
    """

    def __init__(self, table: Transitions, rows: list[int] | Array) -> None:
        self._table = table
        self.rows = np.asarray(rows)
        first = np.asarray(table.starts)[self.rows]
        counts = np.asarray(table.starts)[self.rows + 1] - first
        self.starts = np.append(0, counts.cumsum())
        self.origin = np.repeat(np.arange(len(rows)), counts)
        self.moves = np.arange(len(self.origin)) + (first - self.starts[:-1])[self.origin]
        self.targets = np.asarray(table.targets)[self.moves]
        places = np.zeros(table.size, np.int32)  # Counted from 1, since zeros cost next to nothing.
        places[self.rows] = np.arange(len(rows)) + 1
        self.inner = places[self.targets] - 1

    @cached_property
    def chances(self) -> Balls:
        """The chance of each move, from its row."""
        dice = list(map(self._table.dice.__getitem__, self.rows.tolist()))
        # Equal dice are one object, so the chances of each kind are worked out once, and laid end to end.
        _, first_of_kind, kind_of_row = np.unique(list(map(id, dice)), return_index=True, return_inverse=True)
        shares = [_shares(dice[first]) for first in first_of_kind]
        kind_starts = np.cumsum([0, *map(len, shares)])
        faces = np.arange(len(self.origin)) - self.starts[self.origin]
        return Balls.rounded(np.concatenate(shares), roundings=3)[
            kind_starts[kind_of_row[self.origin]] + faces
        ]

    @cached_property
    def adds(self) -> Balls:
        """What each move adds. Only a fraction or a very large number is rounded."""
        adds = [self._table.adds[move] for move in self.moves.tolist()]
        if max(max(adds), -min(adds)) > _LARGEST_AMOUNT:
            raise beyond_floats()
        middle = np.array(adds, float)
        is_rounded = abs(middle) > _EXACTLY_ADDED
        if self._table.has_stakes:
            is_rounded |= [add.denominator > 1 for add in adds]
        return Balls(middle.astype(LONG), np.where(is_rounded, np.spacing(abs(middle)), 0).astype(LONG))

    def equations(self, chances: Array, forward: bool = False) -> Equations:
        """Return the equations for each row's value, or `forward` for the arrivals at it."""
        stays = (self.inner >= 0) & (chances > 0)
        ends = self.origin[stays], self.inner[stays]
        rows, columns = ends[::-1] if forward else ends
        return Equations(chances[stays], rows, columns, len(self.rows))


def _shares(die: Throw) -> Array:
    surplus = max(die.total.bit_length() - 1000, 0)  # No float could hold longer weights.
    return np.array([weight >> surplus for weight in die.values()], LONG) / LONG(die.total >> surplus)


def _each_part(table: Transitions, parts: list[Array]) -> Iterator[Part]:
    """Yield the parts for the caller to solve, and show how far it has come."""
    with Progress(sum(map(len, parts)), "Solving", "states") as progress:
        for rows in parts:
            yield Part(table, rows)
            progress.update(len(rows))


class FloatChain(Chain):
    """A chain that is solved in floats. An answer whose error may pass the `tolerance` is refused.

    `parts` has the rows from which play is known to stop, in the order for solving them.
    """

    def __init__(self, table: Transitions, tolerance: float = MAX_FLOAT_ERROR) -> None:
        super().__init__(table)
        self.tolerance = tolerance
        self.parts: list[Array] = []
        self.sums = cache(partial(_BallSums, self))

    def _admit(self, loops: list[list[int]]) -> None:
        self.parts += [np.fromiter(chain(*batch), int) for batch in batched(loops, PART_ROWS)]
        super()._admit(loops)

    def moment(self, power: int, start: int, goal: Goal) -> arb:
        return self.sums(goal).solved(power).ball(start)

    def variance(self, start: int, goal: Goal) -> arb:
        return super().variance(start, goal._replace(is_centred=True)).nonnegative_part()

    def home_of(self, closed: list[int]) -> int:
        """Return a row that play comes to often. Returns to a rare one would take too long for floats."""
        part = Part(self.table, closed)
        fading = part.equations(part.chances.middle * (1 - 1e-8), forward=True)
        return closed[np.argmax(fading.roughly(np.ones(len(closed))))]

    @np.errstate(all="ignore")
    def arrivals(self, starts: tuple[int, ...]) -> dict[int, arb]:
        arrivals = Balls(np.zeros(self.table.size, LONG))
        arrivals.middle[list(starts)] = 1
        for part in _each_part(self.table, self.parts[::-1]):
            own = part.equations(part.chances.middle, forward=True).solve(arrivals[part.rows])
            arrivals[part.rows] = own
            leaves = part.inner < 0
            leaving = own[part.origin[leaves]] * part.chances[leaves]
            targets, places = np.unique(part.targets[leaves], return_inverse=True)
            arrivals[targets] += leaving.summed(places, len(targets))
        return {row: arrivals.ball(row) for row in self.table.reached_from(*starts)}

    def answer(self, number: arb | int) -> float:
        ball = arb(number)
        middle = float(ball.mid())
        if not (ball.is_finite() and ball.rad() < self.tolerance * max(abs(middle), 1)):
            raise beyond_floats()
        return middle

    def root(self, number: arb) -> float:
        """Near 0 the error of a root is far larger than that of its square, so it is bounded anew."""
        return self.answer(number.sqrt())

    def chances(self, numbers: Mapping[Hashable, arb]) -> dict[Hashable, float]:
        return {key: _clipped(self.answer(number)) for key, number in numbers.items()}

    def chance(self, start: int, endings: frozenset[int]) -> float:
        return _clipped(super().chance(start, endings))


def _clipped(chance: float) -> float:
    return min(max(chance, 0.0), 1.0)


class _BallSums:
    """For each row, the sum of `chance * total**power` over the paths to the endings of a goal."""

    def __init__(self, chain: FloatChain, goal: Goal) -> None:
        self._chain = chain
        self._goal = goal
        # For each power: the sums, and how many parts they cover.
        self._solved: dict[int, tuple[Balls, int]] = {}

    @np.errstate(all="ignore")
    def solved(self, power: int) -> Balls:
        """Return the sums for one power, for all the parts of the chain. The endings stand last."""
        table = self._chain.table
        parts = self._chain.parts
        endings = self._goal.endings
        old, done = self._solved.get(power, (None, 0))
        if old is not None and done == len(parts):
            return old
        sums = Balls(np.zeros(table.size, LONG))
        if old is not None:
            rows = np.concatenate(parts[:done])
            sums[rows] = old[rows]
        if power == 0:
            sums.middle[slice(None) if endings is None else list(endings)] = 1
        if power > 0 or endings is not None:
            lower_sums = [self.solved(lower) for lower in range(power)]
            for part in _each_part(table, parts[done:]):
                worths = self._known_worths(part, sums, lower_sums)
                given = (part.chances * worths).summed(part.origin, len(part.rows))
                sums[part.rows] = part.equations(part.chances.middle).solve(given)
        self._solved[power] = sums, len(parts)
        return sums

    def _known_worths(self, part: Part, sums: Balls, lower_sums: list[Balls]) -> Balls:
        """Return what each move is worth while the part's own sums are still 0, by the binomial theorem."""
        if not lower_sums:
            return sums[part.targets]
        amounts = Balls(np.ones(len(part.moves), LONG)) if self._goal.counts_throws else part.adds
        if self._goal.is_centred:
            # Each move also adds the change that it makes to the mean still to come. Over a game those
            # changes add up to a constant, which leaves the total near 0: its variance does not cancel.
            amounts += Balls(self._whole_means(part.targets) - self._whole_means(part.rows)[part.origin])
        gained = amounts * lower_sums[0][part.targets]
        if len(lower_sums) == 2:
            first = lower_sums[1][part.targets]
            gained = amounts * (gained + first + first)
        return gained + sums[part.targets]

    def _whole_means(self, rows: Array) -> Array:
        """Return the mean total from each row, rounded to a whole number so that differences are exact."""
        plain = self._chain.sums(self._goal._replace(is_centred=False))
        chances, firsts = (plain.solved(power).middle[rows] for power in range(2))
        means = np.rint(np.divide(firsts, chances, out=np.zeros_like(firsts), where=chances > 0))
        if not abs(means).max() <= _EXACTLY_ADDED:
            raise beyond_floats()
        return means
