"""Best play in fractions: each policy is valued by the one exact solver."""

import operator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import accumulate, chain

from flint import fmpq

from oddsbook.exact.chains.best_play import BestPlay, guess
from oddsbook.exact.chains.solve import FRACTIONS, Equation, Work, for_flint, metered, solve

_BEST = {1: max, -1: min}
_CLOSE_ENOUGH = 1e-4  # For the guess. A policy that is not yet the best costs one more exact solve.


class ExactBestPlay(BestPlay):
    """Best play with no rounding."""

    def value(self, row: int) -> Fraction | None:
        return FRACTIONS.answer(self._values[row]) if row in self._values else None

    def solve(self) -> None:
        if self._live.has_stakes:
            self._live = replace(self._live, adds=list(map(for_flint, self._live.adds)))
        table = self._live
        wanted = self._endings or ()
        self._values = {ending: fmpq(1 if ending in wanted else 0) for ending in table.endings}
        self._work = Work(FRACTIONS)
        if any(len(loop) > 1 for loop in self._loops):
            with suppress(OverflowError):  # Amounts that no float can hold only cost the head start.
                self._guess()
        for loop in metered(self._loops, self._values, len(table.targets) / len(table.states), self._work):
            if len(loop) > 1 or loop[0] in table.onward(loop[0]):
                self._solve_part(loop, loop)
            else:
                self._settle(loop[0])

    def _settle(self, row: int) -> None:
        """Value a row that lies in no loop. It follows at once from its targets."""
        worths = self._worths(row)
        if side := self._sides[row]:
            self._values[row] = best = _BEST[side](worths)
            self.picks[row] = self._live.starts[row] + worths.index(best)
        else:
            die = self._live.dice[row]
            self._values[row] = reduce(operator.add, map(operator.mul, worths, die.values())) / die.total

    def _guess(self) -> None:
        table = self._live
        chances = [weight / die.total for die in table.dice for weight in die.values()]
        moves = list(table.starts), list(table.targets), chances, list(map(float, table.adds))
        loops = list(chain.from_iterable(self._loops)), [0, *accumulate(map(len, self._loops))]
        values = [0.0] * table.size
        for ending in self._endings or ():
            values[ending] = 1.0
        guess(moves, loops, self._sides, values, self.picks, _CLOSE_ENOUGH)

    def _evaluate(self, part: list[int], _risky: set[int]) -> None:
        """Only the throws need solving. A choice is then worth the move that it comes to."""
        solve([row for row in part if not self._sides[row]], self._equation, self._values, self._work)
        for row in part:
            if self._sides[row]:
                move = self.played(self.picks[row])
                self._values[row] = self._values[self._live.targets[move]] + self._live.adds[move]

    def _equation(self, row: int) -> Equation:
        table = self._live
        gain = 0
        weights: dict[int, int] = {}
        for thrown, weight in enumerate(table.dice[row].values(), table.starts[row]):
            move = self.played(thrown)
            target = table.targets[move]
            gain += weight * table.adds[move]
            weights[target] = weights.get(target, 0) + weight
        return gain, weights, table.dice[row].total

    def _improve(self, part: list[int], side: int, risky: set[int]) -> bool:
        changed = False
        for row in part:
            if self._sides[row] == side:
                worths = self._worths(row)
                best = _BEST[side](worths)
                if best != self._values[row]:
                    changed = True
                elif row in risky:  # Here a tie could be with waiting. Elsewhere it goes to the first.
                    continue
                self.picks[row] = self._live.starts[row] + worths.index(best)
        return changed
