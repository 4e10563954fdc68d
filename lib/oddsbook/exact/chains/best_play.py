"""Best play, by policy iteration on one strongly connected part at a time.

A value is a row's mean gain from there on: what is added to the total, or 1 for a wanted ending. Start from a
policy that surely stops, find its values, and change every choice that another option strictly beats (Howard,
Dynamic Programming and Markov Processes, 1960). With two sides, one answers in full before the other changes
anything (Hoffman and Karp, Management Science 12, 1966). A strict change can close a loop only if going round
it pays, so every policy on the way stops, and an option that only waits is never taken.

Value iteration suggests the first policy. The result does not rest on it: it stands when no change is left.
"""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable, MutableSequence
from copy import copy
from dataclasses import replace
from typing import Any

from oddsbook.errors import OddsbookError, quoted
from oddsbook.model.graph import surely_reaching, trap, ways_to
from oddsbook.model.transitions import Transitions

_MOST_SWEEPS = 200


def guess(moves: Any, loops: Any, sides: Any, values: Any, picks: Any, tolerance: float) -> None:
    """Fill `picks` with a likely policy, by Gauss-Seidel value iteration. Numba can compile this.

    Loop `i` is `order[bounds[i]:bounds[i + 1]]`, and is swept until no value moves by a share `tolerance`.
    """
    starts, targets, chances, gains = moves
    order, bounds = loops
    for loop in range(len(bounds) - 1):
        for _ in range(_MOST_SWEEPS):
            settled = True
            for row in order[bounds[loop] : bounds[loop + 1]]:
                side = sides[row]
                value = 0.0
                for move in range(starts[row], starts[row + 1]):
                    worth = gains[move] + values[targets[move]]
                    if not side:
                        value += chances[move] * worth
                    elif move == starts[row] or side * worth > side * value:
                        value = worth
                        picks[row] = move
                settled = settled and abs(value - values[row]) <= tolerance * abs(value)
                values[row] = value
            if settled:
                break


class BestPlay(ABC):
    """Finds the value of each row of a table, and `picks` the move to take in each choice.

    The goal is the chance of `endings`, or else the mean total. A subclass brings the numbers and the solver.
    """

    error: float = 0
    """A bound on the error of every value."""

    _slack: float = 0
    """How much better an option must be, to count as better."""

    _values: Any
    """The value of each row and of each ending."""

    def __init__(
        self, table: Transitions, start: int, endings: frozenset[int] | None, minimise: bool
    ) -> None:
        self.gains = table.adds if endings is None else bytearray(len(table.adds))
        """What each move adds toward the goal. Toward a chance that is 0, which takes only a byte."""
        self.start = start
        self.picks: MutableSequence[int] = table.starts[:-1]
        self._endings = endings
        self._sign = -1 if minimise else 1
        self._two_sided = -1 in table.sides
        # 1 where the chooser wants a high value, -1 a low one, and 0 for a throw or an ending.
        self._sides = array("b", [self._sign * side for side in table.sides] + [0] * len(table.tags))
        # The table with gains for amounts, and less the options after which the game may never stop.
        self._live = replace(table, adds=self.gains)
        self._loops = table.loops_from(start)
        if closed := table.closed(self._loops):
            self._live = self._without_dead_ends(table.dead_end(closed[0]))
            self._loops = self._live.loops_from(start)

    def _without_dead_ends(self, dead_end: str) -> Transitions:
        """Turn each option after which the game may never stop into one that waits, and so is never taken."""
        if self._two_sided:
            raise OddsbookError(f"this game may never stop: {dead_end}.")
        table = self._live
        endings = set(table.endings)
        rows = [*endings, *range(len(table.states))]
        # An ending is taken to lead to itself.
        safe = surely_reaching(endings, rows, lambda row: table.onward(row) or [row], self._sides)
        if self.start not in safe:
            raise OddsbookError(f"no way of playing this game surely stops: {dead_end}.")
        targets = copy(table.targets)
        adds = copy(table.adds)
        for row in safe - endings:
            for move in range(table.starts[row], table.starts[row + 1]):
                if targets[move] not in safe:
                    targets[move] = row
                    adds[move] = 0
        return replace(table, targets=targets, adds=adds)

    # What depends on the kind of number

    @abstractmethod
    def solve(self) -> None:
        """Solve the game from its end backward."""

    @abstractmethod
    def value(self, row: int) -> Any:
        """Return a value as the user gets it. It is None if no play that surely stops comes there."""

    @abstractmethod
    def _evaluate(self, part: list[int], risky: set[int]) -> None:
        """Find the values of the part's rows under the policy. Only in `risky` could play stay for ever."""

    @abstractmethod
    def _improve(self, part: list[int], side: int, risky: set[int]) -> bool:
        """Change the choices that `side` can better, and say whether there were any."""

    # Policy iteration

    def played(self, move: int) -> int:
        """Return the move that a move comes to, once the policy has made any choices that it leads to."""
        targets = self._live.targets
        while self._sides[targets[move]]:
            move = self.picks[targets[move]]
        return move

    def _solve_part(self, part: list[int], suspects: list[int]) -> None:
        """Improve the policy until nothing beats it. Play surely leaves the part, except from `suspects`."""
        table = self._live
        risky = trap(suspects, table.onward, self._sides)  # Only in these rows could play go on for ever.
        stuck = self._stuck(risky)
        # Where the guess never stops, it is mended by the shortest way out.
        for row, target in ways_to(lambda target: target not in stuck, stuck, table.onward).items():
            self.picks[row] = table.targets.index(target, table.starts[row])
        self._evaluate(part, risky)
        while side := self._improve_a_side(part, risky):
            if stuck := self._stuck(risky):
                raise self._endless(stuck, side)
            self._evaluate(part, risky)
        if self._two_sided and risky:
            for side in (1, -1):
                self._check_for_stalling(side, risky)

    def _improve_a_side(self, part: list[int], risky: set[int]) -> int:
        """Let the low side change its choices, or else the high side. Return which did, or 0 for neither."""
        for side in (-1, 1):
            if self._improve(part, side, risky):
                return side
        return 0

    def _check_for_stalling(self, side: int, risky: set[int]) -> None:
        """Never ending is worth 0. Refuse the game if a side would prefer that, at no cost on the way."""
        own = (row for row in risky if self._sides[row] == side)
        losing = {row for row in own if side * self._values[row] < -self._slack}
        if stalling := losing & surely_reaching(losing, risky, self._best_targets, self._sides):
            raise self._endless(stalling, side)

    def _worths(self, row: int) -> list[Any]:
        """Return what each move of a row is worth."""
        table = self._live
        values = self._values
        worths = []
        for move in range(table.starts[row], table.starts[row + 1]):
            worth = values[table.targets[move]]
            worths.append(worth + table.adds[move] if table.adds[move] else worth)
        return worths

    def _played_targets(self, row: int) -> Iterable[int]:
        """Return where a row can lead under the policy."""
        return [self._live.targets[self.picks[row]]] if self._sides[row] else self._live.onward(row)

    def _best_targets(self, row: int) -> list[int]:
        """Return where the die can lead, or the options that are as good as the one picked."""
        costs = [self._sides[row] * (self._values[row] - worth) for worth in self._worths(row)]
        return [to for to, cost in zip(self._live.onward(row), costs, strict=True) if cost <= self._slack]

    def _stuck(self, risky: set[int]) -> set[int]:
        """Return the rows from which the policy never leaves `risky`."""
        return risky - ways_to(lambda target: target not in risky, risky, self._played_targets).keys()

    def _endless(self, rows: set[int], side: int) -> OddsbookError:
        """Return the error for a game in which `side` would stay among these rows for ever."""
        state = quoted(self._live.states[min(rows)])
        if self._two_sided:
            who = "player" if side == self._sign else "opponent"
            cause = f"the {who} gains by never letting this game end"
        else:
            cause = "the best mean total has no bound, since it pays to go round a loop again and again"
        return OddsbookError(f"{cause}, from the state {state}. Limit the number of turns, in the state.")
