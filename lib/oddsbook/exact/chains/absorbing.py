"""A chain that surely stops, and adds to a total as it goes: the chances of its endings, and its moments.

Sum `chance * total**k` over all the paths between a row and some others. For k = 0 that is a chance, and with
k = 1 and 2 it gives the mean and the variance. Each sum is the solution of one linear system, whose constants
come from the lower powers by the binomial theorem (Kemeny and Snell, Finite Markov Chains, 1960, chapter 3).

The sums can run backward, from one set of endings to every row. Or they can run forward, from one row to
every ending. It is the same system, with the moves turned round.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

from oddsbook.errors import OutOfReach
from oddsbook.exact.chains.solve import FRACTIONS, Equation, Field, Values, Work, for_flint, metered, solve
from oddsbook.exact.chances import held
from oddsbook.model.graph import components
from oddsbook.model.transitions import Transitions

_GOALS_BEFORE_FORWARD = 3

Moves = Iterable[tuple[int, Any, Any]]
"""Each row that one row depends on, with the amount added and the weight of the move between them."""


class Goal(NamedTuple):
    """Which games a question is about, and what it adds up."""

    endings: frozenset[int] | None = None
    """None stands for all of them."""

    counts_throws: bool = False
    """If so, each throw adds 1, and not its own amount."""

    is_centred: bool = False
    """If so, a constant near the mean is taken off the total. Floats need that for a variance."""


class Chain(ABC):
    """The questions about a table, from any of its rows. A subclass brings the numbers and the solver.

    It answers in numbers of its own: FLINT's fractions, ratios of polynomials, or balls. `answer` and
    `chances` turn those into the user's.

    The table may grow. What has been solved stays true, since no old row leads to a new one.
    """

    def __init__(self, table: Transitions) -> None:
        self.table = table
        self._stopping: set[int] = set()  # The rows from which play is known to stop.

    def check_stops(self, start: int) -> None:
        """Refuse a start from which play may never stop."""
        if start not in self._stopping:
            loops = self.table.loops_from(start, self._stopping)
            self.table.check_stops(loops)
            self._admit(loops)

    def _admit(self, loops: list[list[int]]) -> None:
        """Take note of components from which play surely stops."""
        self._stopping.update(*loops)

    @abstractmethod
    def moment(self, power: int, start: int, goal: Goal) -> Any:
        """Return the sum of `chance * total**power` over the games from `start` that the goal is about."""

    @abstractmethod
    def arrivals(self, starts: tuple[int, ...]) -> dict[int, Any]:
        """Return the mean arrivals at each row and ending that is reached, in one game from each start."""

    def variance(self, start: int, goal: Goal) -> Any:
        """Return the variance over the games that the goal is about."""
        chance, first, second = (self.moment(power, start, goal) for power in range(3))
        mean = first / chance
        return second / chance - mean * mean

    def home_of(self, closed: list[int]) -> int:
        """Return the row of a closed set whose returns are counted, for the long run."""
        return closed[-1]

    # As the user gets them

    @abstractmethod
    def answer(self, number: Any) -> Any:
        """Return a number as a `Fraction`, a formula or a float."""

    @abstractmethod
    def root(self, number: Any) -> Any:
        """Return the square root of a number."""

    @abstractmethod
    def chances(self, numbers: Mapping[Hashable, Any]) -> Any:
        """Return chances that add up to 1 as an exact answer, or as a dict of floats."""

    def chance(self, start: int, endings: frozenset[int]) -> Any:
        """Return the chance of stopping at one of `endings`."""
        return self.answer(self.moment(0, start, Goal(endings)))


class Summary:
    """The mean and the spread of a total, over the games from the row `start` that the goal is about."""

    def __init__(self, chain: Chain, start: int, goal: Goal) -> None:
        self._chain = chain
        self._start = start
        self._goal = goal

    def mean(self) -> Any:
        """Return the mean."""
        chance, first = (self._chain.moment(power, self._start, self._goal) for power in range(2))
        return self._chain.answer(first / chance)

    def var(self) -> Any:
        """Return the variance."""
        return self._chain.answer(self._chain.variance(self._start, self._goal))

    def std(self) -> Any:
        """Return the standard deviation."""
        return self._chain.root(self._chain.variance(self._start, self._goal))


class ExactChain(Chain):
    """A chain that is solved with no rounding: in fractions, or in ratios of polynomials."""

    def __init__(self, table: Transitions) -> None:
        super().__init__(table)
        self._backward: dict[Goal, _PathSums] = {}
        self._forward = lru_cache(2)(partial(_forward_sums, table))
        self._goals_asked: Counter[int] = Counter()

    def arrivals(self, starts: tuple[int, ...]) -> dict[int, Any]:
        rows = self.table.reached_from(*starts)
        sums = self._forward(starts, False).solved(0, rows)
        return {row: sums[row] if row < 0 else sums[row] * self.table.dice[row].total for row in rows}

    def answer(self, number: Any) -> Any:
        return field_of(self.table).answer(number)

    def root(self, number: Any) -> Any:
        square = self.answer(number)
        return math.sqrt(square) if isinstance(square, Fraction) else square ** Fraction(1, 2)

    def chances(self, numbers: Mapping[Hashable, Any]) -> Any:
        field = field_of(self.table)
        return held({key: field.weight(number) for key, number in numbers.items()})

    def moment(self, power: int, start: int, goal: Goal) -> Any:
        ways = [self._moment_backward, self._moment_forward]
        if self._has_many_goals(start, goal):
            ways.reverse()
        try:
            return ways[0](power, start, goal)
        except OutOfReach:  # The numbers on the way can be far shorter in one direction than in the other.
            return ways[1](power, start, goal)

    def _has_many_goals(self, start: int, goal: Goal) -> bool:
        """A solve backward serves every start, and a solve forward every goal. Say if the latter will pay."""
        if goal in self._backward:
            return False
        self._goals_asked[start] += 1
        return self._goals_asked[start] > _GOALS_BEFORE_FORWARD

    def _moment_backward(self, power: int, start: int, goal: Goal) -> Any:
        if goal not in self._backward:
            self._backward[goal] = _PathSums(self.table, self.table.moves, goal.endings, goal.counts_throws)
        return self._backward[goal].solved(power, [start])[start]

    def _moment_forward(self, power: int, start: int, goal: Goal) -> Any:
        endings = self.table.endings if goal.endings is None else goal.endings
        values = self._forward((start,), goal.counts_throws).solved(power, endings)
        return sum((values[ending] for ending in endings), FRACTIONS.zero)


def field_of(table: Transitions) -> Field:
    """Return the numbers that a table needs. That can change as it grows."""
    if not table.has_symbols:
        return FRACTIONS
    from oddsbook.exact.chains.symbols import SYMBOLS  # Plain dice do without SymPy.

    return SYMBOLS


class _PathSums:
    """For each row, the sum of `chance * total**power` over the paths that its `moves` lead to an origin.

    Backward, the `moves` are the table's and the origins are endings. Forward, they are the moves that arrive
    at a row, and the origins are starts. If it counts `by_throws`, each move adds 1.
    """

    def __init__(
        self,
        table: Transitions,
        moves: Callable[[int], Moves],
        origins: Collection[int] | None,
        by_throws: bool,
    ) -> None:
        """With `origins` None, every path to an ending counts, so the sum of the chances is known to be 1."""
        self._table = table
        self._moves = moves
        self._origins = origins
        self._by_throws = by_throws
        self._values: list[Values] = [{}, {}, {}]  # For each power.
        if origins is None:
            self._values[0] = defaultdict(lambda: 1)

    def solved(self, power: int, rows: Iterable[int]) -> Values:
        """Return the sums for one power, having solved for `rows` and all that they depend on."""
        values = self._values[power]
        unsolved = [row for row in rows if row not in values]
        is_certain = power == 0 and self._origins is None
        if is_certain or not unsolved:
            return values
        loops = components(self._onward, self._table.size, unsolved, known=values)
        if power:
            self.solved(power - 1, unsolved)
        equation = partial(self._equation, power)
        work = Work(field_of(self._table))
        for loop in metered(loops, values, self._sums_in_a_row(loops), work):
            solve(loop, equation, values, work)
        return values

    def _onward(self, row: int) -> Collection[int]:
        return {other: None for other, _, _ in self._moves(row)}

    def _sums_in_a_row(self, loops: list[list[int]]) -> float:
        """Estimate how many different rows each one depends on, from a few of them."""
        some = loops[:: len(loops) // 20 + 1]
        return sum(len(self._onward(loop[0])) for loop in some) / len(some)

    def _equation(self, power: int, row: int) -> Equation:
        constant = 1 if power == 0 and self._origins and row in self._origins else 0
        for lower in range(power):
            sums = self._values[lower]
            gains = weights_of(self._moves(row), 0 if self._by_throws else power - lower)
            gained = sum(for_flint(gain) * sums[other] for other, gain in gains.items() if gain)
            constant += math.comb(power, lower) * gained
        return constant, weights_of(self._moves(row)), 1 if row < 0 else self._table.dice[row].total


def weights_of(moves: Moves, power: int = 0) -> dict[int, Any]:
    """Return the weight of all the moves to each row, with each move's times a `power` of its amount."""
    weights: dict[int, Any] = {}
    for other, add, weight in moves:
        weights[other] = weights.get(other, 0) + (weight * add**power if power else weight)
    return weights


def _forward_sums(table: Transitions, starts: tuple[int, ...], by_throws: bool) -> _PathSums:
    """Return the sums over all arrivals at each row. They come out divided by the `total` of its die."""
    arriving = defaultdict(list)
    for row in table.reached_from(*starts):
        for target, add, weight in table.moves(row):
            arriving[target].append((row, add, weight))
    return _PathSums(table, arriving.__getitem__, set(starts), by_throws)
