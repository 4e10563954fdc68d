"""The rules on a packed board, shared by every compiled loop.

A side is one integer with a byte for each bin, bin 1 lowest. A board is always seen by the player to move,
as `mine` and `theirs`, and a `pit` is a bin less 1. No byte exceeds 48, so one addition sows a whole side
and one multiplication adds it up.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numba import njit
from numpy.typing import NDArray

from oddsbook.games.wari.rules import SEEDS, Position

Integers = NDArray[np.int64]
Bytes = NDArray[np.int8]

SHORTEST_CYCLE = 12  # Every bin must be played before a board can recur.

ONES = 0x010101010101
GUARDS = 0x80 * ONES
_HAS_SEEDS = 0x7F * ONES
_REACHES_OVER = _HAS_SEEDS - 0x000102030405
_GATHER = 0x0102040810204080


def pack(side: Sequence[int]) -> int:
    """Return six bins as one integer."""
    return int.from_bytes(bytes(side), "little")


def packed(position: Position, room: int) -> tuple[int, int, int, int, bool, Integers, int]:
    """Return `mine`, `theirs`, the mover's lead, the seeds, whether the rules are abapa, and the history.

    The history is a row for each board since the last capture, with `room` more rows to fill, and then the
    number of the row that holds the present board.
    """
    boards = [(pack(a), pack(b)) if turn == "A" else (pack(b), pack(a)) for a, b, turn in position._sightings]
    rows = np.zeros((len(boards) + room, 2), np.int64)
    rows[: len(boards)] = boards
    mine, theirs = boards[-1]
    return mine, theirs, position.lead, position.seeds, position.rules == "abapa", rows, len(boards) - 1


def _sowings() -> Integers:
    """Tabulate, at row `64 * pit + seeds`, the change to each side and the bit at which the last seed lands.

    A sowing that ends on the mover's own side points past the opponent's bins, at a byte that is always 0.
    """
    table = np.zeros((6 * 64, 4), np.int64)
    for pit in range(6):
        ring = [0] * 12
        for seeds in range(1, SEEDS + 1):
            last = (pit + 1 + (seeds - 1) % 11) % 12
            ring[last] += 1
            landing = 8 * (last - 6) if last >= 6 else 56
            table[64 * pit + seeds, :3] = pack(ring[:6]) - (seeds << 8 * pit), pack(ring[6:]), landing
    return table


SOWINGS = _sowings()
_FIRST_PIT = np.array([(moves & -moves).bit_length() - 1 for moves in range(64)])
_CHOOSE = np.array([[math.comb(total + pit, pit + 1) for total in range(64)] for pit in range(12)], np.int64)

# Helpers allocate nothing, and counting references to their arrays would cost more than their work.
inline = njit(nogil=True, forceinline=True, _nrt=False)
# Numba tests a signed index for being negative, which costs more than the look-up itself.
at = np.uint64


@inline
def count(side: int) -> int:
    """Return the number of seeds on a side."""
    return (side * ONES >> 40) & 0xFF


@inline
def legal(mine: int, theirs: int, abapa: bool) -> int:
    """Return the playable pits, a bit each."""
    flags = (mine + (_REACHES_OVER if abapa and theirs == 0 else _HAS_SEEDS)) & GUARDS
    return ((flags >> 7) * _GATHER >> 56) & 63


@inline
def first_pit(moves: int) -> int:
    """Return the lowest of some playable pits."""
    return _FIRST_PIT[at(moves)]


@inline
def sowing(mine: int, pit: int) -> np.uint64:
    """Return the row of `SOWINGS` for a move."""
    return at(64 * pit + (mine >> 8 * pit & 63))


@inline
def sow(mine: int, theirs: int, pit: int, abapa: bool) -> tuple[int, int, int, bool]:
    """Return the board as the next player sees it, the seeds captured, and whether it was a grand slam."""
    row = sowing(mine, pit)
    mine += SOWINGS[row, 0]
    theirs += SOWINGS[row, 1]
    bit = SOWINGS[row, 2]
    if theirs >> bit & 62 != 2:
        return theirs, mine, 0, False
    left = theirs
    taken = 0
    while bit >= 0 and left >> bit & 62 == 2:
        taken += left >> bit & 3
        left &= ~(3 << bit)
        bit -= 8
    if abapa and left == 0:
        return theirs, mine, 0, True
    return left, mine, taken, left == 0


@inline
def repeats(history: Integers, since: int, now: int, mine: int, theirs: int) -> bool:
    """Return whether the board of row `now` also stands in a row from `since` on, with the same mover."""
    if now - since < SHORTEST_CYCLE:
        return False
    row = now - 2
    while row >= since:
        if history[at(row), 0] == mine and history[at(row), 1] == theirs:
            return True
        row -= 2
    return False


@inline
def scramble(mine: int, theirs: int) -> int:
    """Return a hash of a board, good in its high bits."""
    mixed = mine * 0x2545F4914F6CDD1D
    return (mixed ^ (mixed >> 29) ^ theirs) * 0x5851F42D4C957F2D


@inline
def rank(mine: int, theirs: int) -> int:
    """Return a board's place among all boards, those with fewer seeds first."""
    near = mine * ONES
    far = (theirs + (near >> 40 & 63)) * ONES
    index = 0
    for pit in range(6):
        index += _CHOOSE[pit, at(near >> 8 * pit & 63)] + _CHOOSE[pit + 6, at(far >> 8 * pit & 63)]
    return index


def rank_of(bins: Sequence[int]) -> int:
    """Return the `rank` of twelve bins, the mover's first, with no need to compile."""
    return sum(math.comb(total + pit, pit + 1) for pit, total in enumerate(accumulate(bins)))


@inline
def unrank(index: int, seeds: int) -> tuple[int, int]:
    """Return the board of `seeds` seeds that has a given rank."""
    mine = 0
    theirs = 0
    total = seeds
    index -= _CHOOSE[11, at(seeds)]
    for pit in range(11, 0, -1):
        before = 0
        for candidate in range(1, seeds + 1):
            before += _CHOOSE[pit - 1, at(candidate)] <= index
        index -= _CHOOSE[pit - 1, at(before)]
        if pit >= 6:
            theirs |= total - before << 8 * (pit - 6)
        else:
            mine |= total - before << 8 * pit
        total = before
    return mine | total, theirs
