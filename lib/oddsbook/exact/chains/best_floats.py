"""Best play in floats, for games too large for fractions: each policy is valued by the sparse solver.

If no equation of the game is off by more than e, and no nearly best way of playing takes more than n moves on
average, then no value is off by more than n * e. That gives the bound on the error.
"""

from itertools import chain

import numpy as np

from oddsbook._support.compiling import compiled
from oddsbook._support.progress import Progress
from oddsbook.exact.chains.balls import TINY, Array, Equations
from oddsbook.exact.chains.best_play import BestPlay, guess
from oddsbook.exact.chains.floats import PART_ROWS, Part, beyond_floats
from oddsbook.limits import MAX_BEST_PLAY_ERROR
from oddsbook.model.graph import batched

_CLOSE_ENOUGH = 1e-13  # For the guess, which is quicker than a sparse solve.
_compiled_guess = compiled(guess)


class FloatBestPlay(BestPlay):
    """Best play that trades fractions for speed, and keeps count of the `error`.

    Many components are solved as one `Part`, which is described anew for each.
    """

    _part: Part
    _row_sides: Array
    _patience: float
    """How many times its rounding an option must gain, to count as better. It grows, so that changes end."""

    # For each move of the part
    _choosers: Array
    """The side that picks it, or 0 for the face of a die."""
    _chances: Array
    _gains: Array
    _margins: Array
    """What it is worth under the policy, less the value of its row."""
    _is_safe: Array
    """Whether play surely leaves the part from its row."""

    # For the policy that was last valued
    _lengths: Array
    """From each row, the mean number of moves until play leaves the part."""
    _off: float
    """The most that any of its equations is off by."""
    _largest: float

    def value(self, row: int) -> float | None:
        return None if np.isnan(self._values[row]) else float(self._values[row])

    def solve(self) -> None:
        self._values = np.full(self._live.size, np.nan)
        self._values[self._live.endings] = 0
        self._values[list(self._endings or ())] = 1
        with Progress(sum(map(len, self._loops)), "Solving", "states and choices") as progress:
            for loops in batched(self._loops, PART_ROWS):
                rows = list(chain.from_iterable(loops))
                self._open_part(rows)
                sweeps = np.arange(len(rows)), np.cumsum([0, *map(len, loops)])
                self._guess(sweeps)
                self._solve_part(rows, self._suspects(sweeps))
                self.error += self._bound()
                progress.update(len(rows))

    def _open_part(self, rows: list[int]) -> None:
        self._part = part = Part(self._live, rows)
        self._row_sides = self._sign * np.asarray(self._live.sides)[part.rows].astype(int)
        self._choosers = self._row_sides[part.origin]
        self._chances = part.chances.middle.astype(float)
        self._gains = part.adds.middle.astype(float) if self._endings is None else np.zeros(len(part.moves))
        self._patience = 2.0

    def _known_worths(self) -> Array:
        """Return what each move is worth, apart from the values of the part's own rows."""
        part = self._part
        return self._gains + np.where(part.inner < 0, self._values[part.targets], 0)

    def _guess(self, sweeps: tuple[Array, Array]) -> None:
        """Pick a likely policy. The `sweeps` are the part's loops, as `guess` takes them."""
        part = self._part
        moves = part.starts, part.inner, self._chances, self._known_worths()
        values = np.zeros(len(part.rows) + 1)  # The last stays 0, for the moves that leave the part.
        picks = part.starts[:-1].copy()
        _compiled_guess(moves, sweeps, self._row_sides, values, picks, _CLOSE_ENOUGH)
        np.asarray(self.picks)[part.rows] = part.moves[picks]

    def _suspects(self, sweeps: tuple[Array, Array]) -> list[int]:
        """Return the rows from which play might be kept in the part for ever.

        The same sweeps find them, in a game where staying is worth 1, every chooser wants to stay, and every
        die wants to leave.
        """
        part = self._part
        moves = part.starts, part.inner, self._chances, np.zeros(len(part.moves))
        stays = np.append(np.ones(len(part.rows)), 0.0)
        _compiled_guess(moves, sweeps, np.where(self._row_sides, 1, -1), stays, part.starts.copy(), 0.0)
        return part.rows[stays[:-1] > 0].tolist()

    def _under(self, picks: Array) -> tuple[Array, Equations]:
        """Return the chance of each move if each row of the part has these picks, and their equations."""
        part = self._part
        chances = np.where(self._choosers, part.moves == picks[part.origin], self._chances)
        return chances, part.equations(chances)

    def _evaluate(self, _rows: list[int], risky: set[int]) -> None:
        part = self._part
        chances, equations = self._under(np.asarray(self.picks)[part.rows])
        values = equations.roughly(np.bincount(part.origin, chances * self._known_worths()))
        self._values[part.rows] = values
        self._lengths = equations.roughly(np.ones(len(part.rows)))
        onward = self._values[part.targets]
        self._margins = self._gains + onward - values[part.origin]
        self._largest = np.abs(self._gains).max() + np.abs(onward).max() + TINY
        rounding = (np.diff(part.starts).max() + 4) * np.spacing(self._largest)
        self._off = np.abs(np.bincount(part.origin, chances * self._margins)).max() + rounding
        # A change that is only rounding must not close a loop. Otherwise it is harmless, if such changes end.
        self._patience *= 1.1
        self._slack = self._error_of(self._off, self._lengths) if risky else self._off * self._patience
        self._is_safe = ~np.isin(part.rows, list(risky))[part.origin]

    def _improve(self, _rows: list[int], side: int, _risky: set[int]) -> bool:
        part = self._part
        better = np.flatnonzero((self._choosers == side) & (side * self._margins > self._slack))
        for move in better[np.argsort(side * self._margins[better])]:  # The best comes last, and stays.
            self.picks[part.rows[part.origin[move]]] = part.moves[move]
        return len(better) > 0

    def _error_of(self, off: float, lengths: Array) -> float:
        """Return how far values can be off, if their equations are, in games of these mean lengths."""
        error = float(2 * off * np.abs(lengths).max())
        if not error <= MAX_BEST_PLAY_ERROR * self._largest:
            raise beyond_floats()
        return error

    def _bound(self) -> float:
        """Return the part's error. An option that may be as good as the best counts, if it plays longer."""
        part = self._part
        picks = np.asarray(self.picks)[part.rows]
        lengths = self._lengths
        advantages = self._choosers * self._margins
        stays_by_choice = self._is_safe & (self._choosers != 0) & (part.inner >= 0)
        while True:
            error = self._error_of(self._off + advantages.max(), lengths)
            may_be_best = stays_by_choice & (advantages >= -error)
            is_longer = may_be_best & (lengths[part.inner] > lengths[part.origin] - 0.5)
            if not is_longer.any():
                return error
            picks[part.origin[is_longer]] = part.moves[is_longer]
            lengths = self._under(picks)[1].roughly(np.ones(len(picks)))
