"""The chain in floats, for rules too large for fractions. Every answer comes with a bound on its error.

The rows are solved in parts, each of some components and after those that it leads to.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import chain

import numpy as np
from flint import arb

from oddsbook._support.progress import Progress
from oddsbook.errors import OutOfReach
from oddsbook.exact.chains.absorbing import Chain, Goal
from oddsbook.exact.chains.balls import LONG, Array, Balls, Equations
from oddsbook.exact.generating_function import to_fmpq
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


class FloatChain(Chain):
    """A chain that is solved in floats. An answer whose error may pass the `tolerance` is refused."""

    def __init__(self, table: Transitions, tolerance: float = MAX_FLOAT_ERROR) -> None:
        super().__init__(table)
        self.tolerance = tolerance
        self.parts: list[Array] = []
        self.sums = cache(self._plain_sums)
        self._centred_sums = cache(self._sums_about_the_mean)

    def _admit(self, loops: list[list[int]]) -> None:
        self.parts += [np.fromiter(chain(*batch), int) for batch in batched(loops, PART_ROWS)]
        super()._admit(loops)

    def answer(self, number: arb) -> float:
        middle = float(number.mid())
        if not (number.is_finite() and number.rad() < self.tolerance * max(abs(middle), 1)):
            raise beyond_floats()
        return middle

    def moment(self, power: int, start: int, goal: Goal) -> arb:
        return self.sums(goal).solved(power).ball(start)

    def weight(self, number: arb) -> float:
        return min(max(self.answer(number), 0.0), 1.0)

    def chance(self, start: int, endings: frozenset[int]) -> float:
        return self.weight(self.moment(0, start, Goal(endings)))

    def var(self, start: int, goal: Goal) -> float:
        return self.answer(self._variance(start, goal))

    def std(self, start: int, goal: Goal) -> float:
        """Return the standard deviation, whose error near 0 is far larger than that of the variance."""
        return self.answer(self._variance(start, goal).sqrt())

    def _variance(self, start: int, goal: Goal) -> arb:
        centred = self._centred_sums(goal)
        chance, first, second = (centred.solved(power).ball(start) for power in range(3))
        mean = first / chance
        return (second / chance - mean * mean).nonnegative_part()

    def _plain_sums(self, goal: Goal) -> "_BallSums":
        return _BallSums(self, goal, partial(_amounts, goal))

    def _sums_about_the_mean(self, goal: Goal) -> "_BallSums":
        """Return the sums for a total that is shifted to lie near 0, so that its variance does not cancel.

        Each move adds its amount and the change that it makes to the mean still to come. Over a game those
        changes add up to a constant. The means are rounded to whole numbers, so the changes are exact.
        """
        plain = self.sums(goal)

        def means(rows: Array) -> Array:
            chances, firsts = (plain.solved(power).middle[rows] for power in range(2))
            return np.rint(np.divide(firsts, chances, out=np.zeros_like(firsts), where=chances > 0))

        def amounts(part: Part) -> Balls:
            after, before = means(part.targets), means(part.rows)[part.origin]
            if not max(abs(after).max(), abs(before).max()) <= _EXACTLY_ADDED:
                raise beyond_floats()
            return _amounts(goal, part) + Balls(after - before)

        return _BallSums(self, goal, amounts)

    def number(self, value: Fraction | int) -> arb:
        return arb(to_fmpq(value))

    def home_of(self, closed: list[int]) -> int:
        """Return a row that play comes to often. Returns to a rare one would take too long for floats."""
        part = Part(self.table, closed)
        fading = part.equations(part.chances.middle * (1 - 1e-8), forward=True)
        return closed[np.argmax(fading.roughly(np.ones(len(closed))))]

    def arrivals(self, starts: tuple[int, ...]) -> dict[int, arb]:
        arrivals = self._all_arrivals(starts)
        return {row: arrivals.ball(row) for row in self.table.reached_from(*starts)}

    def _all_arrivals(self, starts: tuple[int, ...]) -> Balls:
        arrivals = Balls(np.zeros(self.table.size, LONG))
        arrivals.middle[list(starts)] = 1
        with np.errstate(all="ignore"), Progress(sum(map(len, self.parts)), "Solving", "states") as progress:
            for rows in reversed(self.parts):
                part = Part(self.table, rows)
                arrivals[rows] = part.equations(part.chances.middle, forward=True).solve(arrivals[rows])
                leaves = part.inner < 0
                leaving = arrivals[rows][part.origin[leaves]] * part.chances[leaves]
                targets, places = np.unique(part.targets[leaves], return_inverse=True)
                arrivals[targets] += leaving.summed(places, len(targets))
                progress.update(len(rows))
        return arrivals


def _amounts(goal: Goal, part: Part) -> Balls:
    return Balls(np.ones(len(part.moves), LONG)) if goal.counts_throws else part.adds


class _BallSums:
    """For each row, the sum of `chance * total**power` over the paths to the endings of a goal."""

    def __init__(self, chain: FloatChain, goal: Goal, amounts: Callable[[Part], Balls]) -> None:
        self._chain = chain
        self._endings = goal.endings
        self._amounts = amounts
        # For each power: the sums, and how many parts they cover.
        self._solved: dict[int, tuple[Balls, int]] = {}

    def solved(self, power: int) -> Balls:
        """Return the sums for one power, for all the parts of the chain. The endings stand last."""
        table, parts = self._chain.table, self._chain.parts
        old, done = self._solved.get(power, (None, 0))
        if old is not None and done == len(parts):
            return old
        sums = Balls(np.zeros(table.size, LONG))
        if old is not None:
            rows = np.concatenate(parts[:done])
            sums[rows] = old[rows]
        if power == 0:
            sums.middle[slice(None) if self._endings is None else list(self._endings)] = 1
        if power > 0 or self._endings is not None:
            self._solve(power, sums, parts[done:])
        self._solved[power] = sums, len(parts)
        return sums

    def _solve(self, power: int, sums: Balls, parts: list[Array]) -> None:
        lower_sums = [self.solved(lower) for lower in range(power)]
        with np.errstate(all="ignore"), Progress(sum(map(len, parts)), "Solving", "states") as progress:
            for rows in parts:
                part = Part(self._chain.table, rows)
                worths = self._known_worths(part, sums, lower_sums)
                given = (part.chances * worths).summed(part.origin, len(rows))
                sums[rows] = part.equations(part.chances.middle).solve(given)
                progress.update(len(rows))

    def _known_worths(self, part: Part, sums: Balls, lower_sums: list[Balls]) -> Balls:
        """Return what each move is worth while the part's own sums are still 0, by the binomial theorem."""
        if not lower_sums:
            return sums[part.targets]
        amounts = self._amounts(part)
        gained = amounts * lower_sums[0][part.targets]
        if len(lower_sums) == 2:
            first = lower_sums[1][part.targets]
            gained = amounts * (gained + first + first)
        return gained + sums[part.targets]
