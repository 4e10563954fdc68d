"""Following play throw by throw in floats: where it stands, and how long it lasts."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import arb
from scipy.sparse import csr_matrix

from oddsbook.errors import OddsbookError, OutOfReach, quoted, whole
from oddsbook.exact.chains.absorbing import Goal, Summary
from oddsbook.exact.chains.balls import Array
from oddsbook.exact.chains.floats import FloatChain, Part, beyond_floats
from oddsbook.exact.constructors import die
from oddsbook.exact.distribution import Distribution, as_share
from oddsbook.limits import MAX_FLOAT_LISTED, MAX_FLOAT_STEPPING
from oddsbook.model.picking import as_list
from oddsbook.model.transitions import Transitions

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

EPSILON = float(np.finfo(float).eps)

_COST_OF_A_THROW = 10_000  # NumPy's overhead, counted in moves.
_THROWS_BETWEEN_LOOKS = 32
_THROWS = Goal(counts_throws=True)


class Stepper:
    """Moves the chances on by one throw, in a game from the row `start`, for up to so many `throws`.

    Its `places` are first the rows that are thrown from, `rows` in number, and then all else that they lead
    to. What arrives there is moved no further.
    """

    def __init__(self, table: Transitions, start: int, throws: float = math.inf) -> None:
        distances = table.reached_from(start, throws=throws)
        self.shortest_game = next((distance for row, distance in distances.items() if row < 0), 0)
        rows = [row for row, distance in distances.items() if row >= 0 and distance < throws]
        self.rows = len(rows)
        self.places = [*rows, *distances.keys() - rows]
        size = len(self.places)
        place_of = np.zeros(table.size, int)
        place_of[self.places] = np.arange(size)
        part = Part(table, rows)
        arrives = place_of[part.targets]
        self.matrix = csr_matrix((part.chances.middle.astype(float), (arrives, part.origin)), (size, size))
        self.most_throws = MAX_FLOAT_STEPPING // (self.matrix.nnz + size + _COST_OF_A_THROW)
        widest = np.diff(part.starts).max()
        self.errors = EPSILON * (np.diff(self.matrix.indptr) + widest)
        """The most relative error that a throw adds to each chance. It only multiplies and adds them."""

    def walk(self, throws: int) -> tuple[Array, Array, float]:
        """Return the chances after so many throws, their sums on the way, and a bound on the error."""
        now = self.first()
        sums = np.zeros_like(now)
        for done in range(1, throws + 1):
            if not now.any():
                break
            # A game that has outlasted the rows is in a loop, and may go on to the last throw.
            self.check(throws if done > self.rows + 2 else done)
            now = self.matrix @ now
            sums += now
        now[self.rows :] = sums[self.rows :]  # A game that is over stays at its ending.
        return now, sums, float(self.errors @ sums) + EPSILON * min(throws, self.most_throws)

    def first(self) -> Array:
        """Return the chances before any throw, when play stands in the first row."""
        return np.eye(1, len(self.places))[0]

    def check(self, throws: int) -> None:
        """Refuse to follow play for so many throws."""
        if throws > self.most_throws:
            raise OutOfReach(
                f"this needs more than the {self.most_throws:,} throws that can be followed in this game.",
                "Ask about fewer, or simulate. A far quantile may be had with exact=True, and the far "
                "future with long_run.",
            )


def after_throws(table: Transitions, start: int, throws: int) -> dict[int, arb]:
    """Return the chance of each row and ending after so many throws."""
    if not throws:
        return {start: arb(1)}
    stepper = Stepper(table, start, throws)
    chances, _, error = stepper.walk(throws)
    return {stepper.places[place]: arb(chances[place], error) for place in np.flatnonzero(chances)}


class FloatThrows(Summary):
    """The number of throws in a game, in floats. It answers the questions that a `Distribution` does.

    `error` bounds the relative error of the mean. The chances come from following play throw by throw. Once
    its spread over the states stops changing, each further throw ends the same share of the games, and the
    endless tail is a geometric series.
    """

    _chain: FloatChain

    def __init__(
        self, chain: FloatChain, start: int, exact: Callable[[], Distribution] | None = None
    ) -> None:
        """`exact` gives the same throws in fractions, for a quantile that is too close to call."""
        super().__init__(chain, start, _THROWS)
        self._exact = exact
        self._ends = [0.0]  # For each throw, the chance of stopping with it.
        self._left = [1.0]  # For each throw, the chance of going on after it.
        self._rounding = 0.0  # The most chance that rounding has misplaced so far.
        self._rate = 0.0  # The share that each further throw ends, once that has settled.
        self._drift = 0.0  # The most chance that the geometric tail can misplace.

    def __repr__(self) -> str:
        return f"<Throws, in floats: mean {self.mean():.6g}, at least {self.min():,}>"

    # Summaries

    @property
    def error(self) -> float:
        """A bound on the relative error of the mean."""
        return float(self._chain.moment(1, self._start, _THROWS).rad()) / self.mean() + EPSILON

    def min(self) -> int:
        """Return the length of the shortest game, which is exact."""
        return self._stepper.shortest_game

    def quantile(self, share: float | Fraction) -> int:
        """Return the fewest throws within which at least `share` of the games stop."""
        wanted = as_share(share)
        if wanted == 1:
            raise OddsbookError(
                f"a quantile needs a share from 0 up to, not including, 1, not {quoted(share)}."
            )
        left = float(1 - wanted)
        self._follow(left=left)
        throws = range(self.min(), len(self._left) if self._left[-1] <= left else 2**62)
        found = self.min() + bisect_left(throws, True, key=lambda count: self._beyond(count) <= left)
        doubt = self._rounding + self._drift + EPSILON
        is_close = any(abs(self._beyond(count) - left) <= doubt for count in (found - 1, found))
        if wanted and is_close and self._exact:
            exact = self._exact()
            while exact.at_most(found - 1) >= wanted:
                found -= 1
            while exact.at_most(found) < wanted:
                found += 1
        return found

    # Chances

    def exactly(self, turn: int) -> float:
        """Return the chance of stopping with exactly this throw."""
        turn = whole(turn, "the number of throws")
        self._follow(turn)
        return self._ends[max(turn, 0)] if turn < len(self._ends) else self._beyond(turn - 1) * self._rate

    def at_most(self, turn: int) -> float:
        """Return the chance of stopping within this many throws."""
        turn = whole(turn, "the number of throws")
        beyond = self._beyond(turn)
        if beyond > 0.999 and turn < len(self._ends):  # A difference from 1 would lose a small chance.
            return math.fsum(self._ends[: max(turn, 0) + 1])
        return 1 - beyond

    def at_least(self, turn: int) -> float:
        """Return the chance of needing this many throws or more."""
        return self._beyond(whole(turn, "the number of throws") - 1)

    pmf = exactly
    cdf = at_most

    def chance(self, faces: Any) -> float:
        """Return the chance of a number of throws that is the one given, or is in a list."""
        if callable(faces):
            raise OddsbookError(
                "a test cannot be tried on every number of throws. Use at_least, or give a list."
            )
        if isinstance(faces, range) and faces.step == 1:
            return max(self.at_least(faces.start) - self.at_least(faces.stop), 0.0)
        return math.fsum(map(self.exactly, set(as_list((), faces))))

    def floats(self, low: int, high: int) -> list[float]:
        """Return the chance of each number of throws from `low` to `high`, both included."""
        low = whole(low, "the first turn")
        high = whole(high, "the last turn", high=low + MAX_FLOAT_LISTED)
        return [self.exactly(turn) for turn in range(low, high + 1)]

    # Other forms

    def table(self, low: int | None = None, high: int | None = None) -> pd.DataFrame:
        """Return a row for each number of throws, by default as far as all but 1 game in 10,000 go."""
        import pandas as pd

        low = self.min() if low is None else low
        chances = self.floats(low, self.quantile(0.9999) if high is None else high)
        turns = pd.RangeIndex(low, low + len(chances), name="outcome")
        columns = {
            "exactly": chances,
            "at least": turns.map(self.at_least),
            "at most": turns.map(self.at_most),
        }
        return pd.DataFrame(columns, index=turns)

    def plot(self, **options: Any) -> Figure:
        """Return a bar chart. The options are those of `oddsbook.plots.distribution`."""
        options.setdefault("axis", "Throws")
        high = options.setdefault("high", self.quantile(0.999))
        chances = [*self.floats(0, high), self.at_least(high + 1)]
        return die(dict(enumerate(map(Fraction, chances)))).plot(**options)

    # Following play

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self._chain.table, self._start)

    @cached_property
    def _now(self) -> Array:
        """Where play stands after the throws that have been followed."""
        return self._stepper.first()

    def _follow(self, turn: float = math.inf, left: float = 0.0) -> None:
        """Go on until `turn`, until at most `left` of the games remain, or until the tail has settled."""
        while len(self._left) <= turn and self._left[-1] > left and not self._rate:
            self._stepper.check(len(self._left))
            after = self._stepper.matrix @ self._now
            rounding = self._rounding + float(self._stepper.errors @ after)
            if rounding > self._chain.tolerance / 2:
                raise beyond_floats()
            self._rounding = rounding
            rows = self._stepper.rows
            self._ends.append(float(after[rows:].sum()))
            self._left.append(min(float(after[:rows].sum()), self._left[-1]))
            self._look_for_the_tail(self._now[:rows], after[:rows])
            self._now = after

    def _look_for_the_tail(self, before: Array, after: Array) -> None:
        """Take the tail for geometric if the last throw changed the spread by no more than rounding does."""
        was_left, left = self._left[-2:]
        if left < 1e-300:
            self._rate = 1.0
            self._drift = left
        elif self._ends[-1] and len(self._left) % _THROWS_BETWEEN_LOOKS == 0:
            rate = self._ends[-1] / was_left
            change = float(np.abs(after - (1 - rate) * before).sum())
            noise = float(self._stepper.errors.max()) * was_left
            # Each later throw misplaces a share of the change, for as long as the games go on.
            drift = (change + 2 * noise) * max(self._longest, 1 / rate)
            # A settled game lasts 1 / rate throws on average, so a rate far below that is still to rise.
            is_settled = change <= noise and rate * self._longest > 0.5
            if is_settled and drift < self._chain.tolerance / 2:
                self._rate = rate
                self._drift = drift

    @cached_property
    def _longest(self) -> float:
        """The mean number of throws from the row where it is highest."""
        return float(self._chain.sums(_THROWS).solved(1).middle[self._stepper.places].max())

    def _beyond(self, turn: int) -> float:
        """Return the chance of more than `turn` throws."""
        self._follow(turn)
        further = turn - (len(self._left) - 1)
        if further <= 0:
            return self._left[max(turn, 0)]
        if self._rate == 1:
            return 0.0
        return self._left[-1] * math.exp(min(further, 10**30) * math.log1p(-self._rate))
