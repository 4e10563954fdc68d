"""Iterative deepening: the kernel's yes-or-no probes, turned into values, best moves and best lines.

Closing in on a value by such probes is MTD, from Plaat, Schaeffer, Pijls and de Bruin, "Best-first
fixed-depth minimax algorithms", Artificial Intelligence 87 (1996).
"""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from time import perf_counter

import numpy as np

from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.games.wari import alphabeta
from oddsbook.games.wari.endgame import TABLE_SEEDS, endgames, table_size
from oddsbook.games.wari.judgement import STEPS, Weights, tabulated
from oddsbook.games.wari.packed import Integers, packed
from oddsbook.games.wari.rules import Position, in_progress
from oddsbook.limits import MAX_WARI_DEPTH, MAX_WARI_SEARCH_NODES
from oddsbook.montecarlo.calling_off import checkpoint

DEPTH = 12

_NODES_TO_JUDGE_GROWTH = 10**6
_NODES_AT_ONCE = 2000
_NODES_A_SECOND = 5 * 10**6

SEARCHED = "search"
ENDED = "end of the game"
TABLE = "table, endless play split evenly"


@dataclass(frozen=True)
class Verdict:
    """What one move is worth to its player: `value` seeds net from here on, if play follows `line`.

    `result` is `"win"`, `"draw"` or `"loss"` where that is proven, and otherwise `""`.
    """

    bin: int
    captures: int
    value: float
    result: str
    basis: str
    depth: int
    line: tuple[int, ...]

    @property
    def merit(self) -> tuple[int, float]:
        """A key that is greatest for the best move: a sure win comes before any number of seeds."""
        return {"win": 1, "loss": -1}.get(self.result, 0), self.value


def effort(depth: int | None, time: float | None) -> tuple[int, float | None]:
    """Return the greatest depth and the seconds allowed. The search stops at whichever is first."""
    if time is not None and (not isinstance(time, Real) or not 0 < time <= sys.float_info.max):
        raise OddsbookError(f"the time must be a number of seconds above 0, not {quoted(time)}.")
    if depth is None:
        depth = DEPTH if time is None else MAX_WARI_DEPTH
    return whole(depth, "the depth", low=1, high=MAX_WARI_DEPTH), None if time is None else float(time)


class _OutOfTime(Exception):
    pass


class Search:
    """One search of one position. It starts with an empty memory, so a depth always gives the same answer.

    `worth` is a judgement, or the lack of one, as `tabulated` returns it.
    """

    def __init__(
        self, position: Position, depth: int | None, time: float | None, table_seeds: int, worth: Integers
    ) -> None:
        self._position = in_progress(position)
        self._worth = worth
        self._guess = position.lead * (STEPS if len(worth) else 1)
        self._depth, self._time = effort(depth, time)
        self._table = endgames(position.rules, table_seeds)
        self._deadline = math.inf
        self._nodes = 0
        self._stack = np.zeros(self._depth + 1, alphabeta.NODE)
        self._root = root = self._stack[0]
        *board, self._abapa, self._history, self._now = packed(position, self._depth)
        root["mine"], root["theirs"], root["lead"], root["seeds"] = board
        bits = self._depth if time is None else int(math.log2(_NODES_A_SECOND * min(time, 60))) - 2
        self._memory = np.zeros(1 << min(max(bits, 6), 22), alphabeta.ENTRY)
        self._merit = np.zeros((2, 6 * 64), np.int64)
        self._favourite = position.moves()[0]

    def best_move(self) -> int:
        """Return a move of the greatest value. If time runs out, it is the best of the deepest attempt."""
        if len(self._position.moves()) > 1:
            guesses = [self._guess] * 2
            with suppress(_OutOfTime):
                for depth in self._depths():
                    guesses[depth % 2] = self._value(depth, (), guesses[depth % 2])
        return self._favourite

    def verdicts(self) -> list[Verdict]:
        """Return a verdict on every legal move, all from the same depth."""
        moves = self._position.moves()
        if self._position.seeds <= self._table.seeds:
            depth = self._depth if self._time is None else min(self._depth, DEPTH)
            return [self._solved(bin, depth) for bin in moves]
        guesses = [dict.fromkeys(moves, self._guess) for _ in range(2)]
        verdicts = []
        with suppress(_OutOfTime):
            for depth in self._depths():
                values = guesses[depth % 2]
                found = []
                for bin in moves:
                    values[bin] = self._value(depth, (bin,), values[bin])
                    if self._time is not None or depth == self._depth:
                        found.append(self._verdict(self._line(depth, bin, values[bin]), depth, values[bin]))
                verdicts = found
        return verdicts

    def _depths(self) -> Iterator[int]:
        """Yield the depths to search. The first runs off the clock, since it may have to compile."""
        if self._time is not None:
            yield 1
            self._deadline = perf_counter() + self._time
            yield from range(2, self._depth + 1)
            return
        # Values swing between odd and even depths, so a depth is best prepared for by the one two below.
        totals = []
        for depth in range(2 - self._depth % 2, self._depth + 1, 2):
            yield depth
            totals.append(self._nodes)
            if self._nodes > _NODES_TO_JUDGE_GROWTH:
                growth = (totals[-1] / totals[-3]) ** (1 / 4)
                reach = depth + int(math.log(MAX_WARI_SEARCH_NODES / self._nodes) / math.log(growth))
                if self._depth > max(reach, depth):
                    raise OddsbookError(
                        f"depth {self._depth} would pass the limit of {MAX_WARI_SEARCH_NODES:.0e} positions. "
                        f"About {reach} is within reach from here. To search for longer, give a time instead."
                    )

    def _value(self, depth: int, forced: Sequence[int], guess: int) -> int:
        """Close in on the value from a guess, in strides that lengthen while the guess proves far off."""
        low = -alphabeta.INFINITY
        high = alphabeta.INFINITY
        target = guess
        probes = 0
        while low < high:
            bound = self._probe(depth, forced, 0, target)
            stride = 1 << max(probes - 1, 0)
            probes += 1
            if bound >= target:
                low = bound
                target = min(bound + stride, (bound + high + 1) // 2)
                if not forced:
                    self._favourite = int(self._root["best_pit"]) + 1
            else:
                high = bound
                target = max(bound + 1 - stride, (low + bound + 1) // 2)
        return low

    def _line(self, depth: int, bin: int, value: int) -> list[int]:
        """Follow moves that keep `value`, until the depth, the end of the game or the table is reached."""
        line = [bin]
        here = self._position.play(bin)
        while len(line) < depth and not here.is_over() and here.seeds > self._table.seeds:
            # The opponent's best move is the one that refutes a target just above the value.
            self._probe(depth, line, len(line), value + len(line) % 2)
            line.append(int(self._stack["best_pit"][len(line)]) + 1)
            here = here.play(line[-1])
        return line

    def _verdict(self, line: list[int], depth: int, found: int = 0) -> Verdict:
        """Read a move's value off the position at the end of its line. A judged one is as it was `found`."""
        start = end = self._position
        for bin in line:
            end = end.play(bin)
        lead = end.lead
        basis = ENDED if end.is_over() else SEARCHED
        if basis == SEARCHED and end.seeds <= self._table.seeds:
            lead += self._table.value(end)
            basis = TABLE
        lead = lead if end.turn == start.turn else -lead
        value = found / STEPS if basis == SEARCHED and len(self._worth) else lead
        # A longer line to a draw proves nothing: either player may have had a level game that goes on.
        known = basis != SEARCHED and (lead != 0 or len(line) == 1)
        result = ""
        if known:
            result = "win" if lead > 0 else "loss" if lead < 0 else "draw"
        return Verdict(
            line[0], start.captures(line[0]), value - start.lead, result, basis, depth, tuple(line)
        )

    def _solved(self, bin: int, depth: int) -> Verdict:
        line = (bin, *self._table.line(self._position.play(bin), depth - 1))
        return replace(self._verdict([bin], depth), line=line)

    def _probe(self, depth: int, forced: Sequence[int], guided: int, target: int) -> int:
        stack = self._stack
        table = self._table
        stack["allowed"] = alphabeta.ANY
        stack["allowed"][: len(forced)] = [1 << bin - 1 for bin in forced]
        self._root["target"] = target
        ply = 0
        while ply != alphabeta.DONE:
            checkpoint()
            if perf_counter() > self._deadline:
                raise _OutOfTime
            ply, nodes = alphabeta.probe(
                stack, ply, depth, guided, self._abapa, self._history, self._now,
                self._memory, self._merit, table.array, table.seeds, self._worth, _NODES_AT_ONCE,
            )  # fmt: skip
            self._nodes += nodes
        return int(self._root["best"])


class SearchPlayer:
    """Searches `depth` plies (12 by default), which is reproducible, or for `time` seconds a move.

    At any depth it knows the endgames of at most `table_seeds` seeds. Give 0 to have it rely on search alone.
    It counts captured seeds, unless it is given a `judgement` such as `wari.JUDGEMENT`.

    >>> SearchPlayer(depth=4)(Position(a=(2, 1, 0, 0, 3, 1), b=(0, 2, 1, 0, 1, 1)))
    1
    """

    def __init__(
        self, depth: int | None = None, time: float | None = None, *,
        table_seeds: int = TABLE_SEEDS, judgement: Weights | None = None,
    ) -> None:  # fmt: skip
        self.depth, self.time = effort(depth, time)
        self.table_seeds = table_size(table_seeds)
        self._worth = tabulated(judgement)
        self._judgement = None if judgement is None else dict(judgement)
        self.name = f"depth {self.depth}" if self.time is None else f"{self.time:g} s a move"
        if judgement is not None:
            self.name += ", judged"

    def __repr__(self) -> str:
        judged = "" if self._judgement is None else f", judgement={self._judgement}"
        return f"SearchPlayer(depth={self.depth}, time={self.time}, table_seeds={self.table_seeds}{judged})"

    def __call__(self, position: Position) -> int:
        return Search(position, self.depth, self.time, self.table_seeds, self._worth).best_move()
