"""The length of a game in floating point, for boards too large for fractions, and where the counter goes."""

import math
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from oddsbook.errors import OddsbookError, OutOfReach, whole
from oddsbook.exact.chains.float_throws import EPSILON, FloatThrows
from oddsbook.exact.chains.floats import FloatChain
from oddsbook.limits import MAX_BOARD_ERROR
from oddsbook.model.moves import Ended
from oddsbook.rule import Rule, workings_of


class FloatTurns(FloatThrows):
    """What `Board.turns_float` returns: a rule's throws in floats, with a looser bound on the error."""

    def __init__(self, size: int, rule: Rule) -> None:
        self._size = size
        self._workings = workings_of(rule, exact=False)
        chain = cast(FloatChain, self._workings.chain)
        chain.tolerance = MAX_BOARD_ERROR
        self._rule = rule
        super().__init__(chain, self._workings.stopping_row())
        try:
            self.mean()
        except OutOfReach:
            raise OddsbookError(
                "games on this board can last so long that floating point cannot give the mean to one "
                f"part in {1 / MAX_BOARD_ERROR:,.0f}. Take out some snakes. Or use `board.turns()` on a "
                "small board."
            ) from None

    def __repr__(self) -> str:
        return f"<turns on {self._size:,} squares: mean {self.mean():.6g}, at least {self.min():,}>"

    def _by_square(self, numbers: Mapping[Any, float]) -> list[float]:
        return [numbers.get(square, 0.0) for square in [*range(self._size), Ended()]]

    def position(self, turn: int) -> list[float]:
        """Return the chance of standing on each square after `turn` turns. The list starts with square 0."""
        return self._by_square(self._rule.after(turn, exact=False))

    def visits(self, turns: int | None = None) -> list[float]:
        """Return how many turns end on each square, on average, in the first `turns` or in the whole game.

        The list starts with square 0. No turn ends on the head of a snake or the foot of a ladder.
        """
        if turns is None:  # A turn ends wherever the next one starts, and the last one at the finish.
            starts = self._rule.visits(exact=False)
            return self._by_square(starts | {0: max(starts[0] - 1, 0.0), Ended(): 1.0})
        _, sums, _ = self._stepper.walk(whole(turns, "the number of turns", low=0))
        return self._by_square(
            self._workings.by_state(dict(zip(self._stepper.places, sums.tolist(), strict=True)))
        )

    def _race(self, players: int) -> tuple[tuple[float, ...], float]:
        """Return each seat's chance to finish first, and a bound on the error of each."""
        most_turns = self._stepper.most_throws
        self._follow(most_turns, left=1e-16 ** (1 / players))
        ends = np.array(self._ends[1:])
        left = np.array(self._left)
        # A seat wins on a turn if those before it have failed that often, and those after it once less.
        terms = [ends * left[1:] ** seat * left[:-1] ** (players - 1 - seat) for seat in range(players)]
        undecided = self._left[-1] ** players
        odds = (1 - self._rate) ** np.arange(players)
        wins = np.array([math.fsum(each) for each in terms]) + undecided * odds / odds.sum()
        relative = players * (
            np.arange(1, len(left)) * self._stepper.errors.max() + (self._size + 4) * EPSILON
        )
        rounding = float(terms[0] @ relative) + undecided * float(relative[-1])
        tail = min(undecided, players * self._drift) if self._rate else undecided
        if rounding + tail > MAX_BOARD_ERROR:
            self._stepper.check(most_turns + 1)
        return tuple(wins.tolist()), rounding + tail
