"""Plays one chunk of a rule: lays out its moves, feeds a kernel with random bits, and watches the limits.

Where all states throw one die, a row of the table is a state, and a column is one sequence of several throws.
The entry is what playing those throws in order does to a game. No chances are computed: every column is
equally likely, or is one face of the die. Small dice that change with the state share a row's columns in
the same way. Any other rule is played a throw at a time, from its ragged table.
"""

import math
import threading
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.errors import OddsbookError, quoted
from oddsbook.limits import MAX_GAME_THROWS, MAX_TOTAL
from oddsbook.model.transitions import Transitions
from oddsbook.montecarlo.calling_off import checkpoint
from oddsbook.montecarlo.kernels import rule as kernel
from oddsbook.montecarlo.kernels.rule import ROW_BITS, STOPPED, Columns, Words
from oddsbook.montecarlo.parallel import power_of_two
from oddsbook.montecarlo.play_function import Faces
from oddsbook.montecarlo.tally import Floats, Ints, Tally, merge_tallies, too_large

_TABLE_ENTRIES = 1 << 15  # Half a megabyte, which stays in a core's own cache.
_MAX_COLUMNS = 1 << 13  # A column comes from 16 random bits, which are then rejected less than once in 8.
_MAX_DEPTH = 12
_MOST_ENTRIES = 1 << 20
_LANES = 512
_BLOCK_STEPS = 1 << 18
_CHUNK_STEPS = 1 << 22
_NARROWEST = 1 << 10
_COUNT_CELLS = 1 << 19
_PILOT_GAMES = 32


class Moves(NamedTuple):
    """A rule's table as arrays: where each state's row starts, and each move's state, target and add."""

    starts: Ints
    states: Ints
    targets: Ints
    adds: Ints

    @property
    def size(self) -> int:
        """The number of states."""
        return len(self.starts) - 1


def moves_of(table: Transitions, sign: int = 1) -> Moves:
    """Return the moves, each adding `sign` times its amount, having checked that they fit the integers."""
    if (largest := max(max(table.adds), -min(table.adds))) > MAX_TOTAL:
        raise too_large(f"one throw of this rule moves the total by {quoted(largest)}")
    starts, targets, adds = (np.array(each, np.int64) for each in (table.starts, table.targets, table.adds))
    return Moves(starts, np.repeat(np.arange(len(table.dice)), np.diff(starts)), targets, sign * adds)


def _check_game(throws: int, total: int) -> None:
    """Refuse to go on with an unfinished game that is past a limit."""
    if throws > MAX_GAME_THROWS:
        raise OddsbookError(
            f"one game of this rule has passed {MAX_GAME_THROWS:,} throws, the limit for a simulation. Make "
            "it stop sooner, or ask the exact engine, as in rule.chance(tag) or rule.total().mean()."
        )
    if abs(total) > MAX_TOTAL:
        raise too_large(f"the total of one game has grown to {abs(total):.2g} in size")


class RaggedPlayer:
    """Plays a rule whose states each throw a die of their own, given by its weights.

    For loaded dice, each move has a cost, which a game sums. It is cut short in a state where
    `settled[state, total >= goal]`.
    """

    chunk_size = 1 << 16

    def __init__(
        self,
        moves: Moves,
        dice: Sequence[tuple[int, ...]],
        loading: tuple[Floats, NDArray[np.bool_], int] | None = None,
    ) -> None:
        self._dice = list(map(cache(Faces), dice))
        guide = np.concatenate(list(map(cache(Faces.guide), self._dice)))
        ends = np.concatenate([die.leading for die in self._dice])
        loading = loading or (np.zeros(len(ends)), np.zeros((len(dice), 2), bool), 0)
        self._table = (moves.starts, guide, ends, moves.targets, moves.adds, *loading)

    def play(self, rng: np.random.Generator, games: int) -> tuple[Ints, Floats]:
        """Return a row each of the games' last targets, totals and throws, and the sums of their costs."""
        game = np.array([0, 0, 0, 0, -1], np.int64)
        ended = np.empty((3, games), np.int64)
        log_weights = np.zeros(games + 1)
        words = np.empty(0, np.uint64)
        size = games
        while game[0] < games:
            checkpoint()
            if len(words):
                game[4] = self._dice[game[1]].settle(rng, int(words[0]) >> 1)
            else:
                size = min(2 * size, _BLOCK_STEPS // 8)
                words = rng.bit_generator.random_raw(size)
            words = words[kernel.walk_ragged(self._table, words, game, ended, log_weights) :]
            _check_game(throws=game[3], total=game[2])
        return ended, log_weights[:games]

    def __call__(self, seed: np.random.SeedSequence, games: int) -> tuple[Tally, ...]:
        (targets, totals, throws), _ = self.play(np.random.default_rng(seed), games)
        return Tally.of(totals, ~targets), Tally.of(throws, ~targets)


class Steps(NamedTuple):
    """`table[row, column]` is a pair: what to add to a game's position, and to its total.

    A row has `columns` of up to `depth` throws each. One more, which does nothing, stands for rejected bits.
    """

    table: Ints
    columns: int
    depth: int


def _one_more(one: Ints, rest: Ints) -> Ints:
    """Put `one` throw before the sequences in `rest`. A game that stops on it leaves the others unused.

    Each holds three tables, by row and column: the targets, the amounts added and the throws used.
    """
    targets, adds, _ = first = one[..., None]
    joined = rest.take(np.maximum(one[0], 0), axis=1)
    joined[1] += adds
    joined[2] += 1
    return np.where(targets >= 0, joined, first).reshape(3, len(targets), -1)


def _packed(played: Ints, width: int) -> Steps:
    """Write each entry as a change of position, among rows that lie `width` apart."""
    targets, adds, throws = played
    rows, columns = targets.shape
    arrival = np.where(targets >= 0, targets * width, STOPPED + ~targets)
    table = np.zeros((rows, columns + 1, 2), np.int64)
    table[:, :-1, 0] = (throws << ROW_BITS) + arrival - width * np.arange(rows)[:, None]
    table[:, :-1, 1] = adds
    return Steps(table, columns, throws.max())


def _small_dice_steps(table: Transitions, moves: Moves, columns: int) -> Ints:
    """Return steps of one throw, where each state's die fills as many of the columns as it can fill evenly.

    The other columns are rejected: they leave the game where it is, and count no throw.
    """
    picks = np.full((moves.size, columns), -1)
    for row, first, die in zip(picks, moves.starts, table.dice, strict=False):
        weights = np.array(list(die.values())) * (columns // sum(die.values()))
        row[: weights.sum()] = first + np.arange(len(die)).repeat(weights)
    thrown = picks >= 0
    targets = np.where(thrown, moves.targets[picks], np.arange(moves.size)[:, None])
    return np.array([targets, thrown * moves.adds[picks], thrown])


def _shared_die_steps(weights: Sequence[int], moves: Moves) -> tuple[Ints, Ints, Faces | None]:
    """Return the steps from the start and from every state, with as many throws to a step as fit the cache.

    Also return what draws a column, unless they are equally likely. The start's one row can be the longer.
    """
    one = np.array([moves.targets, moves.adds, np.ones_like(moves.adds)]).reshape(3, moves.size, -1)
    unit = math.gcd(*weights)
    sides = sum(weights) // unit
    room = min(_MAX_COLUMNS, max(len(weights), _TABLE_ENTRIES // moves.size))
    if sides > room:
        return one, one, Faces(weights)

    # A face of weight 3 becomes three sides of a fair die.
    later = one = one.repeat([weight // unit for weight in weights], axis=2)
    deepest = min(_MAX_DEPTH, _safe_repeats(moves.adds))
    for depth in range(2, deepest + 1):
        if sides**depth > _MAX_COLUMNS:
            break
        if sides**depth > room:
            return _one_more(one[:, :1], later), later, None
        later = _one_more(one, later)
    return later, later, None


def _safe_repeats(adds: Ints) -> int:
    """Return how many of these amounts can be added up, whichever they are, within the limit for a total."""
    return MAX_TOTAL // max(int(np.abs(adds).max()), 1)


class _Scratch(threading.local):
    """A thread's working space, kept from chunk to chunk. Fresh arrays would fragment a long run's heap."""

    def __init__(self) -> None:
        self.room = np.empty(_BLOCK_STEPS // 4, np.uint64)
        self.spill = np.empty((_BLOCK_STEPS, 4), np.int64)


_scratch = _Scratch()


def _source(rng: np.random.Generator) -> tuple[Words, Any, int]:
    """Return what a kernel needs to draw random bits: room for them, and the generator's C interface."""
    interface = rng.bit_generator.ctypes
    return _scratch.room, interface.next_uint64, interface.state_address


class LanePlayer:
    """Plays many games side by side, from a rectangular table of steps."""

    def __init__(self, first: Ints, later: Ints, faces: Faces | None, tags: int) -> None:
        """A game's first step comes from row 0 of `first`, and the others from `later`."""
        width = later.shape[2] + 1
        self._first = _packed(first[:, :1], width)
        self._later = _packed(later, width)
        self._faces = faces
        self._tags = tags
        self._safe_rounds = _safe_repeats(later[1])
        openings = self._first.table[0]
        self._stops = openings[:, 0] < 0
        self._over = openings[self._stops].ravel()
        self._going = openings[~self._stops].ravel()
        self._origin = 0
        self._width = 1
        self._later_steps = 8.0
        self._pilot()
        self.chunk_size = power_of_two(_CHUNK_STEPS / (1 + self._later_steps))

    def _pilot(self) -> None:
        """Play a few games from a fixed seed, to learn how long one takes and where the totals lie.

        They only size the chunks and place the window of counts. None of them is counted.
        """
        no_window = np.zeros((self._tags, 2, 0), np.int64)
        games = []
        steps = 0
        for size, spilt in self._blocks(np.random.default_rng(0), _PILOT_GAMES, no_window):
            games.append(spilt.repeat(spilt[:, 3], axis=0))
            steps += size
            if steps > _CHUNK_STEPS:
                break
        _, totals, throws, _ = np.concatenate(games).T
        if len(totals) == _PILOT_GAMES:
            later_throws = np.maximum(throws - self._first.depth, 0)
            steps = int(np.ceil(later_throws / self._later.depth).sum())
        if len(totals):
            spread = int(max(np.ptp(totals), throws.max()))
            self._width = power_of_two(min(max(16 * spread, _NARROWEST), _COUNT_CELLS / self._tags))
            self._origin = int(np.sort(totals)[len(totals) // 2]) - self._width // 2
        self._later_steps = steps / max(len(totals), 1)

    def _columns(self, rng: np.random.Generator, count: int) -> Columns:
        """Draw the columns of so many later steps."""
        if self._faces:
            return self._faces.draw(rng, count)
        return kernel.draw_columns(*_source(rng), count, self._later.columns)

    def _open(self, rng: np.random.Generator, waiting: Ints) -> None:
        """Move every game from the last column of `waiting` to that of its first step."""
        if self._faces:
            while size := min(waiting[-1], _BLOCK_STEPS):
                waiting[-1] -= size
                kernel.count_openings(self._faces.draw(rng, size), waiting)
        else:
            kernel.open_games(*_source(rng), waiting)

    def _blocks(self, rng: np.random.Generator, games: int, counts: Ints) -> Iterator[tuple[int, Ints]]:
        """Play into `counts`. After each block of steps, yield its size and the games that did not fit.

        The next block overwrites those rows. Every game is played to its end: dropping the ones still under
        way at some point would favour short ones.
        """
        columns = self._first.columns
        waiting = np.zeros(columns + 1, np.int64)
        waiting[-1] = games  # The column that does nothing holds the games that are still at the start.
        self._open(rng, waiting)
        spill = _scratch.spill if columns <= _BLOCK_STEPS else np.empty((columns, 4), np.int64)
        spilt = kernel.record(self._over, waiting[self._stops], counts, self._origin, spill, 0)
        yield 0, spill[:spilt]

        waiting = waiting[~self._stops]
        lanes = np.zeros(2 * _LANES, np.int64)
        live = 0
        pace = max(self._later_steps, 1.25)
        while True:
            checkpoint()
            # Draw about as many steps as are needed, and more for each game if that proves too few.
            size = min(int((waiting.sum() + live) * pace), _BLOCK_STEPS)
            pace *= 2 if size < _BLOCK_STEPS else 1
            live, spilt = kernel.walk(
                self._going,
                self._later.table.ravel(),
                self._columns(rng, size),
                waiting,
                lanes,
                live,
                counts,
                self._origin,
                spill,
                self._safe_rounds,
            )
            yield size, spill[:spilt]
            if not live:
                return
            positions, totals = lanes.reshape(-1, 2)[:live].T
            _check_game(positions.max() >> ROW_BITS, np.abs(totals).max())

    def __call__(self, seed: np.random.SeedSequence, games: int) -> tuple[Tally, ...]:
        counts = np.zeros((self._tags, 2, self._width), np.int64)
        beyond = []
        for _, spilt in self._blocks(np.random.default_rng(seed), games, counts):
            if len(spilt):
                tags, totals, throws, times = spilt.T
                beyond.append((Tally.of(totals, tags, times), Tally.of(throws, tags, times)))
        return reduce(merge_tallies, beyond, (_tally(counts[:, 0], self._origin), _tally(counts[:, 1], 0)))


def _tally(window: Ints, origin: int) -> Tally:
    tags, places = np.divmod(np.flatnonzero(window != 0), window.shape[1])
    return Tally(places + origin, tags, window[tags, places])


def player_of(table: Transitions) -> LanePlayer | RaggedPlayer:
    """Return the work of a rule's run: `player(seed_sequence, n)` tallies the totals and the throws."""
    moves = moves_of(table)
    if table.shared:
        return LanePlayer(*_shared_die_steps(table.weights, moves), len(table.tags))
    columns = max(2 * max(sum(die.values()) for die in table.dice), _TABLE_ENTRIES // moves.size // 4)
    if columns <= min(_MAX_COLUMNS, _MOST_ENTRIES // moves.size):
        steps = _small_dice_steps(table, moves, columns)
        return LanePlayer(steps, steps, None, len(table.tags))
    return RaggedPlayer(moves, [tuple(die.values()) for die in table.dice])
