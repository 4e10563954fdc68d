"""Every board with few seeds, solved by retrograde analysis and kept on disk.

Values spread backwards from captures and ends, one number of seeds at a time, as in Romein and Bal, "Solving
the game of awari using parallel retrograde analysis", IEEE Computer 36 (2003).

Within a layer of equal seeds, the values are settled from the largest size down. A board is worth `+level`
once some move is known to reach that. It is worth `-level` once every quiet move is known to lose at least
that and no capture does better. Whatever is left at the end can be kept circulating, and is worth 0.
"""

import hashlib
import math
import os
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from oddsbook._support.compiling import compiled
from oddsbook._support.progress import Progress
from oddsbook._support.saving import replace_file
from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.games.wari.packed import GUARDS, SOWINGS, Bytes, at, count, legal, rank, rank_of, sow, unrank
from oddsbook.games.wari.rules import Position, checked, rule_set
from oddsbook.limits import MAX_WARI_TABLE_SEEDS

TABLE_SEEDS = 12
CONVENTION = "Table values are exact if seeds that circulate for ever are split evenly."

_VERSION = 1
_BOARDS_AT_ONCE = 500_000
_NO_CAPTURE = -100
_SETTLED = -1

_solved: dict[str, Bytes] = {}
_solving = threading.Lock()


@dataclass(frozen=True, repr=False)
class Endgames:
    """The value of every board of at most `seeds` seeds: the mover's future seeds less his opponent's.

    Values are exact for one convention: seeds that circulate for ever are split evenly, and play goes on
    past a winning score. In a real game a repetition gives each player his own side, which can differ.
    """

    rules: str
    seeds: int
    array: Bytes = field(compare=False)

    def __len__(self) -> int:
        return len(self.array)

    def __repr__(self) -> str:
        boards = f"{len(self):,} boards of at most {self.seeds} seeds"
        return f"Endgames: {boards}, {self.rules} rules. {CONVENTION}"

    def value(self, position: Position) -> int:
        """Return the value of the board to the player to move. The scores play no part."""
        if checked(position).rules != self.rules or position.seeds > self.seeds:
            raise OddsbookError(
                f"this table has {self.rules} boards of at most {self.seeds} seeds, and the position is "
                f"{position.rules} with {position.seeds}. Ask endgames() for that table, or use analyse()."
            )
        return int(self.array[rank_of(position.mine + position.theirs)])

    def move_values(self, position: Position) -> dict[int, int]:
        """Return the value of each playable bin to the player to move."""
        self.value(position)
        return {bin: position.captures(bin) - self.value(position.sow(bin)) for bin in position.playable()}

    def line(self, position: Position, plies: int = 12) -> list[int]:
        """Return up to `plies` best moves, preferring a capture, then a position not seen before."""
        plies = whole(plies, "the number of plies", low=0)
        line: list[int] = []
        while len(line) < plies and not checked(position).is_over():
            merits = {
                bin: (value, position.captures(bin), position.play(bin).ending != "repetition")
                for bin, value in self.move_values(position).items()
            }
            line.append(max(merits, key=merits.__getitem__))
            position = position.play(line[-1])
        return line

    def counts(self, seeds: int) -> tuple[int, int, int]:
        """Return how many boards of exactly `seeds` seeds have a positive, a zero and a negative value."""
        layer = _layer(self.array, whole(seeds, "the number of seeds", low=0, high=self.seeds))
        positive = int(np.count_nonzero(layer > 0))
        negative = int(np.count_nonzero(layer < 0))
        return positive, len(layer) - positive - negative, negative


def endgames(rules: str = "abapa", seeds: int = TABLE_SEEDS) -> Endgames:
    """Return the solved boards of at most `seeds` seeds, from memory, from the cache or by solving them.

    >>> table = endgames("abapa", 4)
    >>> table.value(Position(a=(1, 1, 0, 0, 0, 0), b=(0, 0, 0, 0, 1, 1))), table.counts(4)
    (4, (577, 143, 645))
    """
    rules = rule_set(rules)
    seeds = table_size(seeds)
    size = math.comb(seeds + 12, 12)
    if len(_solved.get(rules, ())) < size:
        with _solving:
            if len(_solved.get(rules, ())) < size:
                _solved[rules] = _gather(rules, seeds)
    return Endgames(rules, seeds, _solved[rules][:size])


def table_size(seeds: int) -> int:
    """Return the number of seeds that an endgame table is to reach."""
    seeds = whole(seeds, "the number of seeds in the endgame table", low=0)
    if seeds > MAX_WARI_TABLE_SEEDS:
        raise OddsbookError(
            f"endgame tables go up to {MAX_WARI_TABLE_SEEDS} seeds, not {quoted(seeds)}. "
            "Use analyse() for a board with more."
        )
    return seeds


def _layer(values: Bytes, seeds: int) -> Bytes:
    return values[math.comb(seeds + 11, 12) : math.comb(seeds + 12, 12)]


def _gather(rules: str, most: int) -> Bytes:
    values = np.zeros(math.comb(most + 12, 12), np.int8)
    missing = [seeds for seeds in range(1, most + 1) if not _load(rules, seeds, _layer(values, seeds).data)]
    boards = sum(len(_layer(values, seeds)) for seeds in missing)
    with Progress(boards, "Solving endgames", unit="boards") as bar:
        for seeds in missing:
            _solve(values, seeds, rules == "abapa", bar.update)
            try:
                _save(rules, seeds, _layer(values, seeds).data)
            except OSError as error:
                # The default table takes a second to solve again, which is not worth a word.
                if seeds == missing[-1] > TABLE_SEEDS:
                    warnings.warn(
                        f"the endgame table could not be kept in {cache_folder()}: {error.strerror}. "
                        "Set ODDSBOOK_CACHE to a folder that can be written to.",
                        stacklevel=3,
                    )
    values.flags.writeable = False
    return values


def _solve(values: Bytes, seeds: int, abapa: bool, advance: Callable[[int], object]) -> None:
    """Solve one layer, given those below it, in steps short enough to interrupt."""
    layer = _layer(values, seeds)
    waiting = np.empty(len(layer), np.int8)
    queue = np.empty(len(layer), np.int32)
    for start in range(0, len(layer), _BOARDS_AT_ONCE):
        stop = min(start + _BOARDS_AT_ONCE, len(layer))
        _survey(values, waiting, seeds, abapa, start, stop)
        advance((stop - start) // 3)
    for level in range(seeds, 0, -1):
        head = 0
        tail = _open_level(layer, waiting, level, queue)
        while head < tail:
            head, tail = _settle(layer, waiting, seeds, abapa, level, queue, head, tail)
        advance(tail * 2 // 3)
    circulating = waiting != _SETTLED
    layer[circulating] = 0
    advance(int(np.count_nonzero(circulating)) * 2 // 3)


@compiled
def _survey(values: Bytes, waiting: Bytes, seeds: int, abapa: bool, start: int, stop: int) -> None:
    """Give the layer's boards from `start` to `stop` their best capture, and count their quiet moves."""
    base = rank(0, seeds << 40)
    for offset in range(start, stop):
        mine, theirs = unrank(base + offset, seeds)
        moves = legal(mine, theirs, abapa)
        best = _NO_CAPTURE if moves else count(mine) - count(theirs)
        quiet = 0
        for pit in range(6):
            if moves >> pit & 1:
                next_mine, next_theirs, taken, _ = sow(mine, theirs, pit, abapa)
                if taken:
                    best = max(best, taken - values[rank(next_mine, next_theirs)])
                else:
                    quiet += 1
        values[base + offset] = best
        waiting[offset] = quiet


@compiled
def _open_level(layer: Bytes, waiting: Bytes, level: int, queue: NDArray[np.int32]) -> int:
    """Settle and queue the boards already known to be worth `level` or `-level`, and return their number."""
    tail = 0
    for offset in range(len(layer)):
        value = layer[offset]
        quiet = waiting[offset]
        if (value == level and quiet != _SETTLED) or (value == -level and quiet == 0):
            waiting[offset] = _SETTLED
            queue[tail] = offset
            tail += 1
    return tail


@compiled
def _settle(
    layer: Bytes, waiting: Bytes, seeds: int, abapa: bool, level: int,
    queue: NDArray[np.int32], head: int, tail: int,
) -> tuple[int, int]:  # fmt: skip
    """Work back from boards at the head of the queue, add those that they settle, and return its ends."""
    base = rank(0, seeds << 40)
    stop = min(tail, head + _BOARDS_AT_ONCE)
    for settled in queue[head:stop]:
        mine, theirs = unrank(base + settled, seeds)
        lost = layer[settled] < 0
        # Take back each quiet move that leads here. It left its own pit empty.
        for pit in range(6):
            if theirs >> 8 * pit & 63:
                continue
            for sown in range(1, seeds + 1):
                row = at(64 * pit + sown)
                before_mine = theirs - SOWINGS[row, 0]
                before_theirs = mine - SOWINGS[row, 1]
                if (before_mine | before_theirs) & GUARDS:
                    break
                if (abapa and mine == 0) or sow(before_mine, before_theirs, pit, abapa)[2]:
                    continue
                offset = at(rank(before_mine, before_theirs) - base)
                if waiting[offset] == _SETTLED:
                    continue
                waiting[offset] -= 1
                if lost or (waiting[offset] == 0 and layer[offset] <= -level):
                    layer[offset] = level if lost else -level
                    waiting[offset] = _SETTLED
                    queue[tail] = offset
                    tail += 1
    return stop, tail


def cache_folder() -> Path:
    """Return the folder of the endgame tables, inside `$ODDSBOOK_CACHE` or else the user's cache folder."""
    chosen = os.environ.get("ODDSBOOK_CACHE")
    return (Path(os.path.expanduser(chosen)) if chosen else user_cache_path("oddsbook", False)) / "wari"


def _load(rules: str, seeds: int, layer: memoryview) -> bool:
    """Fill `layer` from its file, and return whether the file was there and whole. None is trusted."""
    try:
        with _path(rules, seeds).open("rb") as file:
            stamp = file.readline(200)
            is_whole = file.readinto(layer) == len(layer) and not file.read(1)
            return is_whole and stamp == _stamp(rules, seeds, layer)
    except OSError:
        return False


def _save(rules: str, seeds: int, layer: memoryview) -> None:
    """Write a layer so that a reader sees all of it or none, or raise `OSError`."""
    path = _path(rules, seeds)
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, _stamp(rules, seeds, layer), layer)


def _path(rules: str, seeds: int) -> Path:
    return cache_folder() / f"{rules}-{seeds:02}-seeds.v{_VERSION}.bin"


def _stamp(rules: str, seeds: int, layer: memoryview) -> bytes:
    digest = hashlib.sha256(layer).hexdigest()
    return f"oddsbook wari endgames version={_VERSION} rules={rules} seeds={seeds} sha256={digest}\n".encode()
